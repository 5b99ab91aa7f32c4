//! Between the messages of `ComputePower` and the types of [`power`].

use std::time::Duration;

use super::{if_set, known, padded};
use crate::budget::{Limits, Workers};
use crate::error::{Error, Result, one_each_or_none};
use crate::power::{self, Report};
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::fairness_goal::{Measure, Search};
use crate::proto::voter_power::Role;
use crate::proto::{self, ComputePowerRequest, ComputePowerResponse};
use crate::server::admission::{Solve, Task};
use crate::server::intake::PARSED_FIELD_BYTES;

/// A request whose job is yet to be built, which may take far more memory than its message did.
pub(in crate::server) struct Unbuilt {
    request: power::Request,
    names: Vec<String>,
    /// The server's, less any time that the request gives up.
    limits: Limits,
}

impl Unbuilt {
    pub fn new(mut message: ComputePowerRequest, mut limits: Limits) -> Result<Self> {
        if message.max_work_ms > 0 {
            limits.work = limits.work.min(Duration::from_millis(message.max_work_ms.into()));
        }
        let names = std::mem::take(&mut message.names);
        if !message.weights.is_empty() {
            one_each_or_none("names", names.len(), message.weights.len())?;
        }
        Ok(Self { request: request(message)?, names, limits })
    }

    /// An upper bound on what [`Self::prepare`] takes beyond the message's own lease.
    pub fn unpaid_bytes(&self) -> u64 {
        let request = &self.request;
        let populations = request.fairness.as_ref().map_or(0, |goal| goal.populations.len());
        let paid = PARSED_FIELD_BYTES * (request.weights.len() + populations) as u64;
        power::footprint::bytes_to_build(request, &self.limits).saturating_sub(paid)
    }

    pub fn prepare(self) -> Result<Task<impl Solve<ComputePowerResponse> + use<>>> {
        let Self { request, names, limits } = self;
        let name_bytes = names.iter().map(String::len).sum();
        let job = power::Job::new(&request, name_bytes, &limits)?;
        Ok(Task {
            grant: job.grant,
            solve: move |workers: &Workers| Ok(response(job.solve(workers)?, names)),
        })
    }
}

fn request(message: ComputePowerRequest) -> Result<power::Request> {
    let indices = indices(&message.indices)?;
    Ok(power::Request {
        quota: message.quota,
        weights: message.weights,
        also_required: rules(message.also_required),
        alternatives: message.alternatives.into_iter().map(|way| rules(way.rules)).collect(),
        shapley_shubik: indices.contains(&Index::ShapleyShubik),
        holler: indices.contains(&Index::Holler),
        deegan_packel: indices.contains(&Index::DeeganPackel),
        johnston: indices.contains(&Index::Johnston),
        coalitions: message.coalitions.map(coalition_query),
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

fn indices(numbers: &[i32]) -> Result<Vec<Index>> {
    let mut indices = Vec::new();
    for (i, &number) in numbers.iter().enumerate() {
        let field = format_args!("indices[{i}]");
        match known(number, field)? {
            Index::Unspecified => return Err(Error::invalid(field, "names no index")),
            index => indices.push(index),
        }
    }
    Ok(indices)
}

fn rules(rules: Vec<proto::Rule>) -> Vec<power::Rule> {
    rules.into_iter().map(|rule| power::Rule { quota: rule.quota, weights: rule.weights }).collect()
}

fn coalition_query(query: proto::CoalitionQuery) -> power::CoalitionQuery {
    let most = (query.most > 0).then_some(query.most);
    power::CoalitionQuery {
        most,
        must_include: query.must_include,
        must_exclude: query.must_exclude,
    }
}

fn goal(message: proto::FairnessGoal) -> Result<power::Goal> {
    Ok(power::Goal {
        populations: message.populations,
        square_root: message.square_root,
        tolerance: if_set(message.tolerance),
        allow_veto: message.allow_veto,
        vote_tolerance: if_set(message.vote_tolerance),
        measure: match known(message.measure, "fairness.measure")? {
            Measure::Unspecified => None,
            Measure::WorstRelative => Some(power::Measure::WorstRelative),
            Measure::RelativeRange => Some(power::Measure::RelativeRange),
            Measure::TotalAbsolute => Some(power::Measure::TotalAbsolute),
            Measure::AbsoluteRange => Some(power::Measure::AbsoluteRange),
        },
        search: message.search.map(search),
    })
}

fn search(search: Search) -> power::Search {
    match search {
        Search::QuotaSearch(range) => power::Search::Quota(power::QuotaSearch {
            lowest: if_set(range.lowest),
            highest: if_set(range.highest),
        }),
        Search::WeightSearch(proto::WeightSearch { total_votes, most_votes_each, no_veto }) => {
            power::Search::Weights(power::WeightSearch {
                total_votes: (total_votes > 0).then_some(total_votes),
                most_votes_each: (most_votes_each > 0).then_some(most_votes_each),
                no_veto,
            })
        }
    }
}

fn response(report: Report, names: Vec<String>) -> ComputePowerResponse {
    ComputePowerResponse {
        blocs: report.blocs.into_iter().map(|each| bloc(each, &names)).collect(),
        voters: voters(report.voters, names),
        quota: report.quota,
        winning_coalitions: report.winning_coalitions.unwrap_or_default(),
        power_to_act: report.power_to_act,
        estimated: report.estimated,
        deviation: report.deviation.map(deviation),
        plans: report.plans.into_iter().map(plan).collect(),
        quota_curve: report.quota_curve.map(quota_curve),
        warnings: report.warnings,
        notices: report.notices.into_iter().map(notice).collect(),
        fewest_to_pass: report.fewest_to_pass,
        fewest_to_block: report.fewest_to_block,
        coalitions: report.coalitions.map(coalition_list),
    }
}

/// The one list shrinks as the other grows, since a million voters would not fit in memory twice.
fn voters(mut pending: Vec<power::Voter>, names: Vec<String>) -> Vec<proto::VoterPower> {
    const SHRINK_EVERY: usize = 1 << 17;

    let mut converted = Vec::with_capacity(pending.len());
    pending.reverse();
    for name in padded(names) {
        let Some(next) = pending.pop() else { break };
        converted.push(voter(next, name));
        if converted.len() % SHRINK_EVERY == 0 {
            pending.shrink_to_fit();
        }
    }
    converted
}

/// A voter by itself lends the bloc its name.
fn bloc(bloc: power::Bloc, names: &[String]) -> proto::Bloc {
    let name = match names.get(bloc.voters[0] as usize) {
        Some(name) if bloc.label.is_empty() => name.clone(),
        _ => bloc.label,
    };
    proto::Bloc { power: Some(voter(bloc.power, name)), voters: bloc.voters }
}

fn plan(plan: power::Plan) -> proto::Plan {
    proto::Plan {
        quota: plan.quota,
        weights: plan.weights,
        banzhaf: plan.banzhaf,
        deviation: Some(deviation(plan.deviation)),
        relative_deviations: plan.relative_deviations,
        proved_fairest: plan.proved_fairest,
        swings: plan.swings,
        roles: plan.roles.into_iter().map(role).collect(),
        winning_coalitions: plan.winning_coalitions,
        power_to_act: plan.power_to_act,
        fewest_to_pass: plan.fewest_to_pass,
        fewest_to_block: plan.fewest_to_block,
    }
}

fn quota_curve(curve: power::QuotaCurve) -> proto::QuotaCurve {
    let point = |point: power::QuotaPoint| proto::QuotaPoint {
        quota: point.quota,
        deviation: Some(deviation(point.deviation)),
        power_to_act: point.power_to_act,
    };
    proto::QuotaCurve { step: curve.step, points: curve.points.into_iter().map(point).collect() }
}

fn notice(notice: power::Notice) -> proto::Notice {
    proto::Notice { reason: notice.reason.as_str().into(), voters: notice.voters }
}

fn coalition_list(list: power::CoalitionList) -> proto::CoalitionList {
    proto::CoalitionList {
        coalitions: list.coalitions.into_iter().map(coalition).collect(),
        count: list.count,
        included: list.included.map(coalition),
        included_pass: list.included_pass,
    }
}

fn coalition(coalition: power::Coalition) -> proto::Coalition {
    let power::Coalition { voters, votes, further_votes } = coalition;
    proto::Coalition { voters, votes, further_votes }
}

fn role(role: Option<power::Role>) -> i32 {
    let role = match role {
        None => Role::Unspecified,
        Some(power::Role::Dummy) => Role::Dummy,
        Some(power::Role::Veto) => Role::Veto,
        Some(power::Role::Dictator) => Role::Dictator,
    };
    role.into()
}

fn voter(voter: power::Voter, name: String) -> proto::VoterPower {
    let interval = |power::Interval { low, high }| proto::Interval { low, high };
    proto::VoterPower {
        name,
        swings: voter.swings.unwrap_or_default(),
        banzhaf: voter.banzhaf,
        penrose: Some(voter.penrose),
        power_to_prevent: voter.power_to_prevent,
        power_to_initiate: voter.power_to_initiate,
        shapley_shubik: voter.shapley_shubik,
        role: role(voter.role),
        holler: voter.holler,
        deegan_packel: voter.deegan_packel,
        johnston: voter.johnston,
        banzhaf_owen: voter.banzhaf_owen,
        owen: voter.owen,
        target: voter.target,
        relative_deviation: voter.relative_deviation,
        penrose_bounds: voter.penrose_bounds.map(interval),
        banzhaf_bounds: voter.banzhaf_bounds.map(interval),
        shapley_shubik_bounds: voter.shapley_shubik_bounds.map(interval),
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
