//! From the flags and the body to a request.

use super::body::Body;
use super::flags::{Arguments, Clause, Fairness};
use crate::cli::failure::Outcome;
use crate::cli::input::Total;
use crate::proto::compute_power_request::Index;
use crate::proto::fairness_goal::Search;
use crate::proto::{ComputePowerRequest, FairnessGoal, QuotaSearch, Rule, RuleSet, WeightSearch};

/// With `--within` alone, the ceiling is this many votes for each member, and at least the second.
const CEILING: (u64, u64) = (200, 10_000);

/// The request for the first quota.
pub(super) fn request(arguments: &Arguments, body: &Body) -> Outcome<ComputePowerRequest> {
    let rule = |clause: &Clause| {
        let column = |title| body.column(title, "--and or --or", "weights of a further rule");
        let weights = clause.column.as_deref().map_or(Ok(Vec::new()), column)?;
        Ok(Rule { quota: clause.quota.clone(), weights })
    };
    let rules = |clauses: &[Clause]| clauses.iter().map(rule).collect::<Outcome<Vec<_>>>();
    let alternatives = arguments.or.iter().map(|way| Ok(RuleSet { rules: rules(&way.0)? }));
    Ok(ComputePowerRequest {
        quota: arguments.quota[0].clone(),
        weights: body.weights[0].clone(),
        names: body.names.clone(),
        headcounts: body.headcounts.clone(),
        also_required: rules(&arguments.and)?,
        alternatives: alternatives.collect::<Outcome<_>>()?,
        indices: Vec::from_iter(arguments.shapley_shubik.then_some(Index::ShapleyShubik.into())),
        method: arguments.method.into(),
        fairness: goal(&arguments.fairness, body),
        ..Default::default()
    })
}

fn goal(flags: &Fairness, body: &Body) -> Option<FairnessGoal> {
    let search = if flags.fairest_quota {
        let [lowest, highest] = [&flags.lowest_quota, &flags.highest_quota]
            .map(|quota| quota.clone().unwrap_or_default());
        Some(Search::QuotaSearch(QuotaSearch { lowest, highest }))
    } else {
        let members = body
            .headcounts
            .iter()
            .map(|&count| u64::from(count))
            .sum::<u64>()
            .max(body.weights[0].len() as u64);
        let ceiling = flags.within.is_some().then(|| (CEILING.0 * members).max(CEILING.1));
        flags.fairest_weights.then_some(Search::WeightSearch(WeightSearch {
            total_votes: flags.total_votes.or(ceiling).unwrap_or_default(),
            most_votes_each: flags.most_votes.unwrap_or_default(),
        }))
    };
    let is_wanted =
        flags.audit || flags.square_root || search.is_some() || !body.populations.is_empty();
    is_wanted.then(|| FairnessGoal {
        populations: body.populations.clone(),
        square_root: flags.square_root,
        measure: flags.measure.unwrap_or_default().into(),
        tolerance: flags.within.clone().unwrap_or_default(),
        search,
    })
}

/// The same request with other votes, and no search or list.
pub(super) fn audit(request: &ComputePowerRequest, weights: &[String]) -> ComputePowerRequest {
    let goal = |mut goal: FairnessGoal| {
        // Where the present votes stand in for populations, they still do.
        if goal.populations.is_empty() {
            let times = request.headcounts.iter().chain(std::iter::repeat(&1));
            let people = request
                .weights
                .iter()
                .zip(times)
                .map(|(weight, &times)| Total::of([(weight, times)]));
            goal.populations = people.collect();
        }
        FairnessGoal { search: None, tolerance: String::new(), ..goal }
    };
    ComputePowerRequest {
        weights: weights.to_vec(),
        fairness: request.fairness.clone().map(goal),
        coalitions: None,
        ..request.clone()
    }
}
