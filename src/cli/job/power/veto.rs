//! A search that gives nobody a new veto: how fair a plan with one would be, and what to do where
//! every plan has one.

use super::voters::Voters;
use crate::cli::arithmetic::{roughly, weighted_sum};
use crate::cli::client::Connection;
use crate::cli::message::{Code, Message, Outcome, Suggestion, WrongField};
use crate::cli::options::{Opt, Options};
use crate::cli::text::name_or_position;
use crate::cli::view::power::Call;
use crate::power::NoticeReason;
use crate::proto::fairness_goal::Search;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, Deviation};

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
    let is_clearly_fairer =
        |worst: f64| worst <= proposed * CLEARLY_FAIRER && worst <= proposed - MIN_GAIN;
    // The curve of a quota search covers the quotas with a veto too, which saves a second sweep.
    if let Some(curve) = &main.reply.quota_curve
        && !curve
            .points
            .iter()
            .filter_map(|point| point.deviation)
            .map(worst)
            .any(is_clearly_fairer)
    {
        return Ok(None);
    }
    goal.allow_veto = true;
    if let Some(Search::WeightSearch(search)) = &mut goal.search {
        search.no_veto = false;
    }

    let reply = connection.call(&request)?;
    let is_fairer = worst_deviation(&reply).is_some_and(is_clearly_fairer);
    let has_veto = reply.plans.first().is_some_and(|plan| plan.fewest_to_block == Some(1));
    Ok((is_fairer && has_veto).then_some(Call { request, reply }))
}

fn worst_deviation(reply: &ComputePowerResponse) -> Option<f64> {
    reply.plans.first()?.deviation.map(worst)
}

fn worst(deviation: Deviation) -> f64 {
    deviation.highest_relative.max(-deviation.lowest_relative)
}

/// Whether a search was refused because every plan gives a veto.
pub(super) fn is_unavoidable(field: &WrongField) -> bool {
    let fields = ["fairness.allow_veto", "fairness.weight_search.no_veto"];
    field.conflicts_with.is_none() && fields.contains(&field.path.as_str())
}

pub(super) fn refusal(
    field: WrongField,
    request: &ComputePowerRequest,
    voters: &Voters,
    options: &Options,
) -> Message {
    let mut error = Message::error(Code::InvalidValue, field.problem);
    if options.quota.len() > 1 {
        error = error.in_context(format_args!("at {}", request.quota));
    }
    if let Some(new_total) = options.total_votes {
        error.suggestions = fewer_votes_for_chairs(request, voters, new_total);
    }
    if options.no_veto {
        return error.about(Opt::NoVeto);
    }
    error.suggest(Suggestion::option(Opt::AllowVeto).to("accept a plan with a veto"))
}

/// A member with no population keeps its votes, which are a larger share of a smaller total.
fn fewer_votes_for_chairs(
    request: &ComputePowerRequest,
    voters: &Voters,
    new_total: u64,
) -> Vec<Suggestion> {
    let total = roughly(&weighted_sum(&request.weights, &request.headcounts));

    let mut suggestions = Vec::new();
    for (row, population) in voters.populations.iter().enumerate() {
        let kept = roughly(&request.weights[row]);
        let scaled = (kept / total * new_total as f64).round().max(1.0);
        if population.is_empty() && scaled < kept {
            let name = name_or_position(voters.names.get(row).map_or("", String::as_str), row);
            let set = Suggestion::set(Opt::Set, format_args!("{name}={scaled}"));
            suggestions.push(set.to(format_args!("keep {name}'s share of the votes")));
        }
    }
    suggestions
}
