//! Each voter's chance to decide, with bounds, for games that are too large to count.
//!
//! [`spectrum`] gives the estimates, and bounds that always hold. Where those are wide, because
//! very many coalitions weigh almost exactly the quota, [`sampling`] narrows them.
//! `docs/estimates.md` has the argument. [`orders`] does the like for Shapley-Shubik.

mod effort;
pub(crate) mod orders;
mod sampling;
mod spectrum;
mod tilt;

pub(crate) use self::effort::Effort;
use self::tilt::Tilted;
use crate::budget::{Cost, Workers};
use crate::error::Result;
use crate::power::model::Reduced;

/// Bounds wider than this are worth sampling for.
const WIDE: f64 = 0.002;

/// The chance that any bound from random votes fails, and any from random orders. A reply may have
/// both, so they add up to the 0.1% that it promises.
const RISK_IN_VOTES: f64 = 0.0009;
const RISK_IN_ORDERS: f64 = 0.0001;

/// A figure and its bounds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bounded {
    pub low: f64,
    pub point: f64,
    pub high: f64,
}

pub(crate) struct Chances {
    /// The logarithm of the unit of every chance here, which may itself be too small for a float.
    pub log_scale: f64,
    /// For each distinct weight, ascending: the chance to decide.
    pub deciding: Vec<Bounded>,
    /// The chance that a motion fails in the reduced game.
    pub failing: f64,
}

pub(crate) fn cost(game: &Reduced, effort: Effort) -> Cost {
    spectrum::cost(game.classes().count(), effort).then(sampling::cost(game.weights.len(), effort))
}

pub(crate) fn chances(game: &Reduced, effort: Effort, workers: &Workers) -> Result<Chances> {
    let mut chances = spectrum::invert(&Tilted::new(game, workers)?, effort, workers)?;
    let certainty = (-chances.log_scale).exp();
    keep_order(&mut chances.deciding, certainty);
    let scale = chances.log_scale.exp();
    if chances.deciding.iter().any(|chance| (chance.high - chance.low) * scale > WIDE)
        && let Some(sample) = sampling::draw(game, effort, workers)?
    {
        for (chance, sampled) in chances.deciding.iter_mut().zip(sample.deciding) {
            chance.low = chance.low.max(sampled.low / scale);
            chance.high = chance.high.min(sampled.high / scale);
        }
        chances.failing = sample.failing / scale;
        keep_order(&mut chances.deciding, certainty);
    }
    Ok(chances)
}

/// A larger weight never has less power, so each bound holds for its neighbours too. No figure is
/// above `most`.
fn keep_order(figures: &mut [Bounded], most: f64) {
    let mut high = most;
    for figure in figures.iter_mut().rev() {
        high = high.min(figure.high);
        figure.high = high;
    }
    let mut low = 0.0f64;
    let mut point = 0.0f64;
    for figure in figures {
        low = low.max(figure.low).min(figure.high);
        point = point.max(figure.point).max(low).min(figure.high);
        figure.low = low;
        figure.point = point;
    }
}
