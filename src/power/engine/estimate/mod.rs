//! Each voter's chance to decide, with bounds, for games that are too large to count.
//!
//! [`spectrum`] gives the estimates, and bounds that always hold. Where those are wide, because
//! very many coalitions weigh almost exactly the quota, [`sampling`] narrows them.
//! `docs/estimates.md` has the argument.

mod sampling;
mod spectrum;
mod tilt;

use self::tilt::Tilted;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::reduced::{Reduced, Threshold};
use crate::power::report::{Interval, Report, Role, Voter};

/// Bounds wider than this are worth sampling for.
const WIDE: f64 = 0.002;

/// A chance and its bounds, as multiples of [`Chances::log_scale`].
#[derive(Debug, Clone, Copy, Default)]
struct Bounded {
    low: f64,
    point: f64,
    high: f64,
}

struct Chances {
    /// The logarithm of the unit of every chance here, which may itself be too small for a float.
    log_scale: f64,
    /// For each distinct weight, ascending: the chance to decide.
    deciding: Vec<Bounded>,
    /// The chance that a motion fails in the reduced game.
    failing: f64,
}

/// `voters` includes those with no weight.
pub(crate) fn cost(game: &Reduced, voters: usize) -> Cost {
    let finding = spectrum::cost(game.classes().count()).then(sampling::cost(game.weights.len()));
    finding.then(rates::ESTIMATED_VOTER * voters as f64 + rates::REPORT_START)
        + rates::SHARED_BYTE * (40.0 * voters as f64)
}

fn chances(game: &Reduced, workers: &Workers) -> Result<Chances> {
    let mut chances = spectrum::invert(&Tilted::new(game, workers)?, workers)?;
    chances.keep_order();
    let scale = chances.log_scale.exp();
    if chances.deciding.iter().any(|chance| (chance.high - chance.low) * scale > WIDE)
        && let Some(sample) = sampling::draw(game, workers)?
    {
        for (chance, sampled) in chances.deciding.iter_mut().zip(sample.deciding) {
            chance.low = chance.low.max(sampled.low / scale);
            chance.high = chance.high.min(sampled.high / scale);
        }
        chances.failing = sample.failing / scale;
        chances.keep_order();
    }
    Ok(chances)
}

impl Chances {
    /// A larger weight never has less power, so each bound holds for its neighbours too.
    fn keep_order(&mut self) {
        let mut high = (-self.log_scale).exp();
        for chance in self.deciding.iter_mut().rev() {
            high = high.min(chance.high);
            chance.high = high;
        }
        let (mut low, mut point) = (0.0f64, 0.0f64);
        for chance in &mut self.deciding {
            low = low.max(chance.low).min(chance.high);
            point = point.max(chance.point).max(low).min(chance.high);
            (chance.low, chance.point) = (low, point);
        }
    }
}

pub(crate) fn report(game: &Reduced, rule: &Threshold, workers: &Workers) -> Result<Report> {
    let Chances { log_scale, deciding, failing } = chances(game, workers)?;
    let deciding = game.restore_order(game.for_each_voter(deciding));
    let (scale, all) = (log_scale.exp(), deciding.iter().map(|chance| chance.point).sum::<f64>());
    // Nobody decides more often than twice the chance of failure.
    let failing = deciding.iter().fold(failing, |failing, chance| failing.max(chance.point / 2.0));
    let passing = (1.0 - failing * scale).max(0.0);
    let total = rule.total();

    let voter = |(chance, &weight): (&Bounded, &u128)| {
        let unscaled = |chance: f64| {
            Some((chance * scale).min(1.0)).filter(|&p| p >= f64::MIN_POSITIVE).unwrap_or(0.0)
        };
        let floor = if weight > 0 { f64::MIN_POSITIVE } else { 0.0 };
        let per_failure = Some((chance.point / (2.0 * failing)).min(1.0));
        let per_pass = Some((chance.point * scale / (2.0 * passing)).min(1.0));
        let has_veto = total - weight < rule.quota;
        Voter {
            banzhaf: (all > 0.0).then(|| chance.point / all),
            penrose: unscaled(chance.point),
            penrose_bounds: Some(Interval {
                low: unscaled(chance.low),
                high: unscaled(chance.high).max(floor),
            }),
            power_to_prevent: if game.mirrored { per_failure } else { per_pass },
            power_to_initiate: if game.mirrored { per_pass } else { per_failure },
            role: match weight {
                0 => Some(Role::Dummy),
                _ if has_veto && weight >= rule.quota => Some(Role::Dictator),
                _ => has_veto.then_some(Role::Veto),
            },
            ..Voter::default()
        }
    };
    let mut voters: Vec<Voter> = deciding.iter().zip(&rule.weights).map(voter).collect();
    if voters.iter().any(|voter| voter.role == Some(Role::Dictator)) {
        voters.iter_mut().for_each(settle_under_a_dictator);
    }
    let vanishes = voters
        .iter()
        .zip(&deciding)
        .any(|(voter, chance)| voter.penrose == 0.0 && chance.point > 1e-100);
    let warning = "The quota is so far from a majority that `penrose` is too small for a double; the shares still hold.";
    Ok(Report {
        voters,
        power_to_act: if game.mirrored { (failing * scale).min(1.0) } else { passing },
        estimated: true,
        warnings: vanishes.then(|| warning.to_owned()).into_iter().collect(),
        ..Report::default()
    })
}

/// With a dictator nothing is left to estimate.
fn settle_under_a_dictator(voter: &mut Voter) {
    let role = voter.role.filter(|&role| role == Role::Dictator).unwrap_or(Role::Dummy);
    let power = f64::from(role == Role::Dictator);
    (voter.banzhaf, voter.power_to_prevent, voter.power_to_initiate) =
        (Some(power), Some(power), Some(power));
    (voter.penrose, voter.penrose_bounds) = (power, Some(Interval { low: power, high: power }));
    voter.role = Some(role);
}

/// Presents exact figures as the estimate that was asked for, with only rounding in the bounds.
pub(crate) fn from_exact(mut report: Report) -> Report {
    for voter in &mut report.voters {
        let floor = if voter.role == Some(Role::Dummy) { 0.0 } else { f64::MIN_POSITIVE };
        let high = (voter.penrose * (1.0 + 1e-14)).clamp(floor, 1.0);
        let low = (voter.penrose * (1.0 - 1e-14) - floor).max(0.0);
        (voter.swings, voter.penrose_bounds) = (None, Some(Interval { low, high }));
    }
    Report { winning_coalitions: None, estimated: true, ..report }
}

#[cfg(test)]
mod tests;
