//! The way out, where a search's fairest plan gives a district a veto.

use num_bigint::BigUint;

use crate::budget::Limits;
use crate::cli::client::Connection;
use crate::cli::message::{Failure, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::view::power::Call;
use crate::decimal::{Scaled, write_short};
use crate::power::NoticeReason;
use crate::proto::fairness_goal::Search;
use crate::proto::{ComputePowerRequest, FairnessGoal};

pub(super) struct WayOut {
    /// The same search, among the plans with no veto.
    pub call: Call,
    /// The option that asks for that search alone.
    pub remedy: Suggestion,
}

/// Nothing where no veto is proposed, or where every plan gives one.
pub(super) fn find(first: &Call, connection: &Connection) -> Outcome<Option<WayOut>> {
    if first.notice(NoticeReason::PlanGivesVeto).is_none() {
        return Ok(None);
    }
    // Only the plans of this reply are shown, so nothing else is asked for again.
    let mut request = ComputePowerRequest {
        indices: Vec::new(),
        blocs: Vec::new(),
        coalitions: None,
        ..first.request.clone()
    };
    let Some(FairnessGoal { search: Some(search), .. }) = &mut request.fairness else {
        return Ok(None);
    };
    let remedy = match search {
        Search::WeightSearch(weights) => {
            weights.no_veto = true;
            Suggestion::option(Opt::NoVeto)
        }
        Search::QuotaSearch(quotas) => {
            quotas.highest = highest_quota_with_no_veto(first)?;
            Suggestion::set(Opt::HighestQuota, &quotas.highest)
        }
    };
    match connection.call(&request) {
        Ok(reply) if reply.plans.is_empty() => Ok(None),
        Ok(reply) => {
            let remedy = remedy.to("propose the fairest plan without one");
            Ok(Some(WayOut { call: Call { request, reply }, remedy }))
        }
        // The first request was sound, so what is refused is the new limit, which leaves no plan.
        Err(Failure::Field(_)) => Ok(None),
        Err(other) => Err(other),
    }
}

/// All the votes, less the most that any one voter with a population holds.
fn highest_quota_with_no_veto(call: &Call) -> Outcome<String> {
    let weights = Scaled::parse(&call.request.weights, "weights", &Limits::DEFAULT)?;
    let mut total = BigUint::ZERO;
    let mut largest = 0;
    for (row, &units) in weights.units.iter().enumerate() {
        total += BigUint::from(units) * call.request.headcounts.get(row).copied().unwrap_or(1);
        if call.reply.voters[row].target.is_some() {
            largest = largest.max(units);
        }
    }
    Ok(write_short(total - largest, weights.places))
}
