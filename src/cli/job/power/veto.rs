//! The trade-off of a search that gives nobody a new veto: how fair a plan with one would be.

use crate::cli::client::Connection;
use crate::cli::message::Outcome;
use crate::cli::view::power::Call;
use crate::power::NoticeReason;
use crate::proto::fairness_goal::Search;
use crate::proto::{ComputePowerRequest, ComputePowerResponse};

/// A plan is clearly fairer if its worst deviation is at most this part of the other's, and is
/// lower by at least that much.
const CLEARLY_FAIRER: f64 = 2.0 / 3.0;
const MIN_GAIN: f64 = 0.01;

/// The same search with vetoes allowed, if its plan has one and is clearly fairer.
pub(super) fn fairer_plan(main: &Call, connection: &Connection) -> Outcome<Option<Call>> {
    // Only the plans of this reply are shown, so nothing else is asked for again.
    let mut request = ComputePowerRequest {
        indices: Vec::new(),
        blocs: Vec::new(),
        coalitions: None,
        ..main.request.clone()
    };
    let (Some(goal), Some(proposed)) = (&mut request.fairness, worst_deviation(&main.reply)) else {
        return Ok(None);
    };
    let meets_tolerance =
        !goal.tolerance.is_empty() && main.notice(NoticeReason::ToleranceNotMet).is_none();
    if goal.allow_veto || meets_tolerance || proposed < MIN_GAIN {
        return Ok(None);
    }
    goal.allow_veto = true;
    if let Some(Search::WeightSearch(search)) = &mut goal.search {
        search.no_veto = false;
    }

    let reply = connection.call(&request)?;
    let is_clearly_fairer = worst_deviation(&reply)
        .is_some_and(|worst| worst <= proposed * CLEARLY_FAIRER && worst <= proposed - MIN_GAIN);
    let has_veto = reply.plans.first().is_some_and(|plan| plan.fewest_to_block == Some(1));
    Ok((is_clearly_fairer && has_veto).then_some(Call { request, reply }))
}

fn worst_deviation(reply: &ComputePowerResponse) -> Option<f64> {
    let deviation = reply.plans.first()?.deviation?;
    Some(deviation.highest_relative.max(-deviation.lowest_relative))
}
