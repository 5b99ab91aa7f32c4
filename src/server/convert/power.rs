use super::{if_set, known, padded};
use crate::budget::{Limits, Workers};
use crate::error::{Error, Result, one_each_or_none};
use crate::power::{self, Report};
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::fairness_goal::{Measure, Search};
use crate::proto::voter_power::Role;
use crate::proto::{self, ComputePowerRequest, ComputePowerResponse};
use crate::server::admission::{Solve, Task};

pub(in crate::server) fn prepare(
    mut message: ComputePowerRequest,
    limits: &Limits,
) -> Result<Task<impl Solve<ComputePowerResponse> + use<>>> {
    let names = std::mem::take(&mut message.names);
    if !message.weights.is_empty() {
        one_each_or_none("names", names.len(), message.weights.len())?;
    }
    let job = power::Job::new(&request(message)?, names.iter().map(String::len).sum(), limits)?;
    Ok(Task {
        grant: job.grant,
        solve: move |workers: &Workers| Ok(response(job.solve(workers)?, names)),
    })
}

fn request(message: ComputePowerRequest) -> Result<power::Request> {
    let rules = |rules: Vec<proto::Rule>| -> Vec<_> {
        rules
            .into_iter()
            .map(|proto::Rule { quota, weights }| power::Rule { quota, weights })
            .collect()
    };
    let index = |(i, &index): (usize, &i32)| match known(index, format_args!("indices[{i}]"))? {
        Index::Unspecified => Err(Error::invalid(format_args!("indices[{i}]"), "names no index")),
        index => Ok(index),
    };
    let indices: Vec<_> = message.indices.iter().enumerate().map(index).collect::<Result<_>>()?;
    Ok(power::Request {
        quota: message.quota,
        weights: message.weights,
        also_required: rules(message.also_required),
        alternatives: message.alternatives.into_iter().map(|way| rules(way.rules)).collect(),
        shapley_shubik: indices.contains(&Index::ShapleyShubik),
        holler: indices.contains(&Index::Holler),
        deegan_packel: indices.contains(&Index::DeeganPackel),
        johnston: indices.contains(&Index::Johnston),
        coalitions: message.coalitions.map(|proto::CoalitionQuery { most, must_include }| {
            power::CoalitionQuery { most: (most > 0).then_some(most), must_include }
        }),
        method: match known(message.method, "method")? {
            Method::Unspecified | Method::Exact => power::Method::Exact,
            Method::Estimate => power::Method::Estimate,
            Method::Auto => power::Method::Auto,
        },
        fairness: message.fairness.map(goal).transpose()?,
        headcounts: message.headcounts,
        blocs: message.blocs,
        rivals: message
            .rivals
            .into_iter()
            .map(|rivals| power::Rivals::new(rivals.voter, rivals.refuses))
            .collect(),
    })
}

fn goal(message: proto::FairnessGoal) -> Result<power::Goal> {
    Ok(power::Goal {
        populations: message.populations,
        square_root: message.square_root,
        tolerance: if_set(message.tolerance),
        measure: match known(message.measure, "fairness.measure")? {
            Measure::Unspecified => None,
            Measure::WorstRelative => Some(power::Measure::WorstRelative),
            Measure::RelativeRange => Some(power::Measure::RelativeRange),
            Measure::TotalAbsolute => Some(power::Measure::TotalAbsolute),
            Measure::AbsoluteRange => Some(power::Measure::AbsoluteRange),
        },
        search: message.search.map(|search| match search {
            Search::QuotaSearch(proto::QuotaSearch { lowest, highest }) => {
                power::Search::Quota(power::QuotaSearch {
                    lowest: if_set(lowest),
                    highest: if_set(highest),
                })
            }
            Search::WeightSearch(proto::WeightSearch { total_votes, most_votes_each }) => {
                power::Search::Weights(power::WeightSearch {
                    total_votes: (total_votes > 0).then_some(total_votes),
                    most_votes_each: (most_votes_each > 0).then_some(most_votes_each),
                })
            }
        }),
    })
}

fn response(mut report: Report, names: Vec<String>) -> ComputePowerResponse {
    let plan = |plan: power::Plan| proto::Plan {
        quota: plan.quota,
        weights: plan.weights,
        banzhaf: plan.banzhaf,
        deviation: Some(deviation(plan.deviation)),
        relative_deviations: plan.relative_deviations,
        proved_fairest: plan.proved_fairest,
    };
    let point = |power::QuotaPoint { quota, deviation: figures, power_to_act }| proto::QuotaPoint {
        quota,
        deviation: Some(deviation(figures)),
        power_to_act,
    };
    let curve = |power::QuotaCurve { step, points }| proto::QuotaCurve {
        step,
        points: points.into_iter().map(point).collect(),
    };
    let bloc = |power::Bloc { label, voters, power }| {
        let own = names.get(voters[0] as usize).filter(|_| label.is_empty());
        proto::Bloc { power: Some(voter((power, own.cloned().unwrap_or(label)))), voters }
    };
    let blocs = report.blocs.into_iter().map(bloc).collect();
    // The one list shrinks as the other grows, since a million voters would not fit twice.
    let (mut voters, mut names) = (Vec::with_capacity(report.voters.len()), padded(names));
    report.voters.reverse();
    while let Some(next) = report.voters.pop().zip(names.next()) {
        voters.push(voter(next));
        if voters.len() % (1 << 17) == 0 {
            report.voters.shrink_to_fit();
        }
    }
    ComputePowerResponse {
        blocs,
        voters,
        quota: report.quota,
        winning_coalitions: report.winning_coalitions.unwrap_or_default(),
        power_to_act: report.power_to_act,
        estimated: report.estimated,
        deviation: report.deviation.map(deviation),
        plans: report.plans.into_iter().map(plan).collect(),
        quota_curve: report.quota_curve.map(curve),
        warnings: report.warnings,
        fewest_to_pass: report.fewest_to_pass,
        fewest_to_block: report.fewest_to_block,
        coalitions: report.coalitions.map(|power::CoalitionList { coalitions, count }| {
            let coalition = |power::Coalition { voters, votes }| proto::Coalition { voters, votes };
            proto::CoalitionList {
                coalitions: coalitions.into_iter().map(coalition).collect(),
                count,
            }
        }),
    }
}

fn voter((voter, name): (power::Voter, String)) -> proto::VoterPower {
    let role = match voter.role {
        None => Role::Unspecified,
        Some(power::Role::Dummy) => Role::Dummy,
        Some(power::Role::Veto) => Role::Veto,
        Some(power::Role::Dictator) => Role::Dictator,
    };
    let interval = |power::Interval { low, high }| proto::Interval { low, high };
    proto::VoterPower {
        name,
        swings: voter.swings.unwrap_or_default(),
        banzhaf: voter.banzhaf,
        penrose: Some(voter.penrose),
        power_to_prevent: voter.power_to_prevent,
        power_to_initiate: voter.power_to_initiate,
        shapley_shubik: voter.shapley_shubik,
        role: role.into(),
        holler: voter.holler,
        deegan_packel: voter.deegan_packel,
        johnston: voter.johnston,
        banzhaf_owen: voter.banzhaf_owen,
        owen: voter.owen,
        target: voter.target,
        relative_deviation: voter.relative_deviation,
        penrose_bounds: voter.penrose_bounds.map(interval),
        banzhaf_bounds: voter.banzhaf_bounds.map(interval),
    }
}

fn deviation(deviation: power::Deviation) -> proto::Deviation {
    proto::Deviation {
        lowest_relative: deviation.lowest_relative,
        highest_relative: deviation.highest_relative,
        total_absolute: deviation.total_absolute,
        lowest_absolute: deviation.lowest_absolute,
        highest_absolute: deviation.highest_absolute,
        measured: deviation.measured,
    }
}
