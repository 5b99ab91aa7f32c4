//! The Banzhaf family from estimated chances, with their bounds.

pub(crate) mod shapley_shubik;

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::estimate::{self, Bounded, Chances, Effort};
use crate::power::model::{Reduced, Threshold};
use crate::power::report::{Interval, Report, Role, Voter};
use crate::power::warning::Warning;

/// The bounds on a share are widened by this part of it, for the rounding in long sums.
const SHARE_ROUNDING: f64 = 1e-9;

/// The bounds on an exact figure are this part of it away, for its rounding to a float.
const EXACT_ROUNDING: f64 = 1e-14;

/// A chance below this multiple of the scale is as good as none, so its loss needs no warning.
const NEGLIGIBLE_CHANCE: f64 = 1e-100;

/// The power to act is called rough where the scale is below this, and the bounds of the strongest
/// voter are further apart than a factor of [`ROUGH_SPREAD`].
const ROUGH_SCALE: f64 = 0.05;
const ROUGH_SPREAD: f64 = 1.2;

/// `voters` includes those with no weight.
pub(crate) fn cost(
    game: &Reduced,
    voters: usize,
    with_shapley_shubik: bool,
    effort: Effort,
) -> Cost {
    let mut writing = rates::REPORT_START + rates::ESTIMATED_VOTER * voters as f64;
    if with_shapley_shubik {
        writing = writing + shapley_shubik::cost(game, voters, effort);
    }
    estimate::cost(game, effort).then(writing) + rates::SHARED_BYTE * (40.0 * voters as f64)
}

pub(crate) fn report(
    game: &Reduced,
    rule: &Threshold,
    effort: Effort,
    workers: &Workers,
) -> Result<Report> {
    let Chances { log_scale, deciding, failing } = estimate::chances(game, effort, workers)?;
    let deciding = game.restore_order(game.for_each_voter(deciding));
    let denominators = Denominators::new(&deciding, log_scale.exp(), failing, game.mirrored);

    let total_weight = rule.total();
    let mut voters = Vec::with_capacity(deciding.len());
    for (chance, &weight) in deciding.iter().zip(&rule.weights) {
        voters.push(denominators.voter(chance, certain_role(weight, total_weight, rule.quota)));
    }
    if voters.iter().any(|voter| voter.role == Some(Role::Dictator)) {
        for voter in &mut voters {
            settle_under_a_dictator(voter);
        }
    }

    let power_to_act = denominators.power_to_act();
    let mut report = Report { voters, power_to_act, estimated: true, ..Report::default() };
    let underflows = |(voter, chance): (&Voter, &Bounded)| {
        voter.penrose == 0.0 && chance.point > NEGLIGIBLE_CHANCE
    };
    if report.voters.iter().zip(&deciding).any(underflows) {
        report.warn(Warning::PenroseUnderflow);
    }
    if let Some(warning) = denominators.doubt_about_power_to_act(&deciding) {
        report.warn(warning);
    }
    Ok(report)
}

/// What one voter's chance to decide is measured against.
struct Denominators {
    /// The unit of the engine's chances.
    scale: f64,
    /// The sums over all voters, in that unit.
    deciding: Bounded,
    /// The chance that a motion fails in the reduced game, in that unit.
    failing: f64,
    /// The plain chance that it passes there.
    passing: f64,
    /// Whether passing in the reduced game is failing in the real one.
    mirrored: bool,
}

impl Denominators {
    fn new(chances: &[Bounded], scale: f64, mut failing: f64, mirrored: bool) -> Self {
        let mut deciding = Bounded::default();
        for chance in chances {
            deciding.low += chance.low;
            deciding.point += chance.point;
            deciding.high += chance.high;
            // Nobody decides more often than twice the chance of failure.
            failing = failing.max(chance.point / 2.0);
        }
        let passing = (1.0 - failing * scale).max(0.0);
        Self { scale, deciding, failing, passing, mirrored }
    }

    fn voter(&self, chance: &Bounded, role: Option<Role>) -> Voter {
        let all = self.deciding;
        let per_failure = Some((chance.point / (2.0 * self.failing)).min(1.0));
        let per_pass = Some((chance.point * self.scale / (2.0 * self.passing)).min(1.0));
        Voter {
            banzhaf: (all.point > 0.0).then(|| chance.point / all.point),
            penrose: self.unscaled(chance.point),
            penrose_bounds: Some(Interval {
                low: self.unscaled(chance.low),
                high: self.unscaled(chance.high).max(least_upper_bound(role)),
            }),
            // A share is least where the voter's own chance is least and every other is greatest.
            banzhaf_bounds: Some(Interval {
                low: share(chance.low, all.high - chance.high) * (1.0 - SHARE_ROUNDING),
                high: (share(chance.high, all.low - chance.low) * (1.0 + SHARE_ROUNDING)).min(1.0),
            }),
            power_to_prevent: if self.mirrored { per_failure } else { per_pass },
            power_to_initiate: if self.mirrored { per_pass } else { per_failure },
            role,
            ..Voter::default()
        }
    }

    /// A plain chance, or zero where a float could not hold it in full.
    fn unscaled(&self, chance: f64) -> f64 {
        let plain = (chance * self.scale).min(1.0);
        if plain >= f64::MIN_POSITIVE { plain } else { 0.0 }
    }

    fn power_to_act(&self) -> f64 {
        if self.mirrored { (self.failing * self.scale).min(1.0) } else { self.passing }
    }

    /// A small power to act is at least half of any chance to decide, and at most the scale.
    fn doubt_about_power_to_act(&self, chances: &[Bounded]) -> Option<Warning> {
        let strongest = chances.iter().max_by(|a, b| a.high.total_cmp(&b.high))?;
        let is_rough = self.mirrored
            && (f64::MIN_POSITIVE..ROUGH_SCALE).contains(&self.scale)
            && strongest.high > ROUGH_SPREAD * strongest.low;
        // A hundredth to spare keeps the bounds true when they are written with three digits.
        let low = 0.99 * strongest.low / 2.0 * self.scale;
        let high = 1.01 * self.scale;
        is_rough.then_some(Warning::PowerToActRough { low, high })
    }
}

fn share(own: f64, others: f64) -> f64 {
    if own > 0.0 { own / (own + others.max(0.0)) } else { 0.0 }
}

/// Only a known dummy may have an upper bound of zero.
fn least_upper_bound(role: Option<Role>) -> f64 {
    if role == Some(Role::Dummy) { 0.0 } else { f64::MIN_POSITIVE }
}

/// The role that follows from a weight alone, with no count.
fn certain_role(weight: u128, total: u128, quota: u128) -> Option<Role> {
    if weight == 0 {
        Some(Role::Dummy)
    } else if total - weight >= quota {
        None
    } else if weight >= quota {
        Some(Role::Dictator)
    } else {
        Some(Role::Veto)
    }
}

/// With a dictator nothing is left to estimate.
fn settle_under_a_dictator(voter: &mut Voter) {
    let is_dictator = voter.role == Some(Role::Dictator);
    let power = f64::from(is_dictator);
    let bounds = Some(Interval { low: power, high: power });
    *voter = Voter {
        banzhaf: Some(power),
        penrose: power,
        power_to_prevent: Some(power),
        power_to_initiate: Some(power),
        penrose_bounds: bounds,
        banzhaf_bounds: bounds,
        role: Some(if is_dictator { Role::Dictator } else { Role::Dummy }),
        ..Voter::default()
    };
}

/// Presents exact figures as the estimate that was asked for, with only rounding in the bounds.
pub(crate) fn from_exact(mut report: Report, rule: &Threshold) -> Report {
    shapley_shubik::bound_exact(&mut report.voters, rule);
    for voter in &mut report.voters {
        let floor = least_upper_bound(voter.role);
        let around = |figure: f64| Interval {
            low: (figure * (1.0 - EXACT_ROUNDING) - floor).max(0.0),
            high: (figure * (1.0 + EXACT_ROUNDING)).clamp(floor, 1.0),
        };
        voter.swings = None;
        voter.penrose_bounds = Some(around(voter.penrose));
        voter.banzhaf_bounds = voter.banzhaf.map(around);
    }
    Report { winning_coalitions: None, estimated: true, ..report }
}

#[cfg(test)]
mod tests;
