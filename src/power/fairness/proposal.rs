//! Writes out a plan that a search has found, with the results that an audit of it would give.

use super::shortlist::MAX_PLANS;
use super::target::Target;
use crate::budget::{Cost, Workers, rates};
use crate::decimal::write_short;
use crate::error::Result;
use crate::power::engine::counts::Counts;
use crate::power::index::{banzhaf, fewest};
use crate::power::model::{Game, Threshold};
use crate::power::report::Plan;

/// The most bytes of a voter's entries in a plan, less its weight's decimal places and its swings.
/// With a full shortlist, it also covers the voter's place in a notice.
const VOTER_BYTES: f64 = 67.0;

/// The most bytes of the fields that are not for each voter, less the quota and the winning coalitions.
const PLAN_BYTES: f64 = 100.0;

/// The price of writing a full shortlist out. The search pays for the counts.
pub(super) fn cost(game: &Game) -> Cost {
    let voters = game.voters() as f64;
    let digits = banzhaf::max_digits(game.voters());
    // The quota and the winning coalitions take no more room than one more voter.
    let bytes = PLAN_BYTES + (voters + 1.0) * (VOTER_BYTES + f64::from(game.places) + digits);
    let voter = rates::COUNTED_VOTER + rates::COUNTED_DIGIT_PAIR * (digits * digits);
    let audit = Cost { reply_bytes: 0.0, ..voter * (voters + 1.0) };
    (audit + rates::PLAN_BYTE * bytes) * MAX_PLANS as f64
}

/// The plan whose `rule`, in units of `10^-places`, has these counts. `None` if no voter with
/// a population has any power.
pub(super) fn write(
    rule: &Threshold,
    places: u32,
    counts: &Counts,
    target: &Target,
    workers: &Workers,
) -> Result<Option<Plan>> {
    let audit = banzhaf::report(counts, workers)?;
    let shares: Vec<f64> = audit.voters.iter().map(|voter| voter.banzhaf.unwrap_or(0.0)).collect();
    let Some(deviation) = target.deviation(&shares) else { return Ok(None) };
    let (fewest_to_pass, fewest_to_block) = fewest::to_pass_and_to_block(rule);
    Ok(Some(Plan {
        quota: write_short(rule.quota, places),
        weights: rule.weights.iter().map(|&weight| write_short(weight, places)).collect(),
        deviation,
        relative_deviations: target
            .relative_deviations(&shares)
            .map(Option::unwrap_or_default)
            .collect(),
        banzhaf: shares,
        proved_fairest: false,
        roles: audit.voters.iter().map(|voter| voter.role).collect(),
        swings: audit.voters.into_iter().map(|voter| voter.swings.unwrap_or_default()).collect(),
        winning_coalitions: audit.winning_coalitions.unwrap_or_default(),
        power_to_act: audit.power_to_act,
        fewest_to_pass,
        fewest_to_block,
    }))
}
