//! Each voter's chance to decide, with bounds, for games that are too large to count.
//!
//! [`spectrum`] gives the estimates, and bounds that always hold. Where those are wide, because
//! very many coalitions weigh almost exactly the quota, [`sampling`] narrows them.
//! `docs/estimates.md` has the argument.

mod sampling;
mod spectrum;
mod tilt;

use self::tilt::Tilted;
use crate::budget::{Cost, Workers};
use crate::error::Result;
use crate::power::model::Reduced;

/// Bounds wider than this are worth sampling for.
const WIDE: f64 = 0.002;

/// A chance and its bounds, as multiples of [`Chances::log_scale`].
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

pub(crate) fn cost(game: &Reduced) -> Cost {
    spectrum::cost(game.classes().count()).then(sampling::cost(game.weights.len()))
}

pub(crate) fn chances(game: &Reduced, workers: &Workers) -> Result<Chances> {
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
        let mut low = 0.0f64;
        let mut point = 0.0f64;
        for chance in &mut self.deciding {
            low = low.max(chance.low).min(chance.high);
            point = point.max(chance.point).max(low).min(chance.high);
            chance.low = low;
            chance.point = point;
        }
    }
}
