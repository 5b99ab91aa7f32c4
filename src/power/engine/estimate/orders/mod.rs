//! Each voter's Shapley-Shubik index, with bounds, for games that are too large to count.
//!
//! The index is the integral over `p` of the voter's chance to decide when each other voter says
//! yes with chance `p`. [`nodes`] turns that integral into a sum, [`schedule`] shares a fixed
//! amount of work among its terms, and [`inversion`] bounds them. Where those bounds are wide,
//! [`sampling`] narrows them. `docs/estimates.md` has the argument.

mod inversion;
mod nodes;
mod sampling;
mod schedule;
mod series;
mod tails;

use self::nodes::Quadrature;
use self::schedule::Schedule;
use super::{Bounded, Effort, WIDE};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::Reduced;

/// A bound that comes from a sum over all voters allows this much for the rounding in that sum.
const SUM_ROUNDING: f64 = 1e-9;

/// The voters with one weight.
struct Class {
    weight: f64,
    voters: u32,
}

/// A game whose unit is its threshold: a motion fails when the votes in favour are below 1.
struct Scaled {
    /// Ascending.
    classes: Vec<Class>,
    voters: usize,
    total: f64,
    /// Half a vote: no coalition is nearer to the threshold than this.
    clearance: f64,
}

impl Scaled {
    fn new(game: &Reduced) -> Self {
        let threshold = game.quota as f64 - 0.5;
        let mut total = game.total() as f64;
        let mut classes = Vec::with_capacity(game.classes().count());
        for (weight, voters) in game.classes() {
            // A voter who meets the quota alone would sit right on the threshold, where the blur
            // does most harm. More weight moves it away, and changes no outcome.
            let extra = if weight == game.quota { (weight / 4) as f64 } else { 0.0 };
            total += extra * voters as f64;
            classes
                .push(Class { weight: (weight as f64 + extra) / threshold, voters: voters as u32 });
        }
        Self {
            classes,
            voters: game.weights.len(),
            total: total / threshold,
            clearance: 0.5 / threshold,
        }
    }
}

pub(crate) fn cost(game: &Reduced, effort: Effort) -> Cost {
    let voters = game.weights.len();
    let classes = game.classes().count();
    schedule::cost(voters, classes, effort).then(sampling::cost(voters, effort))
        + rates::ORDERS_CLASS * classes as f64
}

/// For each distinct weight, ascending: one voter's index. All voters' points add up to 1.
pub(crate) fn shares(game: &Reduced, effort: Effort, workers: &Workers) -> Result<Vec<Bounded>> {
    let scaled = Scaled::new(game);
    let quadrature = Quadrature::new(&scaled, workers)?;
    let schedule = Schedule::new(&scaled, &quadrature, effort, workers)?;
    let mut shares = inversion::integrate(&scaled, &quadrature, &schedule, workers)?;
    drop(schedule);
    narrow(&mut shares, &scaled);

    if shares.iter().any(|share| share.high - share.low > WIDE)
        && let Some(sample) = sampling::draw(game, effort, workers)?
    {
        for (share, sampled) in shares.iter_mut().zip(sample) {
            if !(sampled.low..=sampled.high).contains(&share.point) {
                share.point = sampled.point;
            }
            share.low = share.low.max(sampled.low);
            share.high = share.high.min(sampled.high);
        }
        narrow(&mut shares, &scaled);
    }
    add_up_to_one(&mut shares, &scaled.classes);
    Ok(shares)
}

/// Uses what is known of the true shares: they add up to 1, and never fall as weight rises.
fn narrow(shares: &mut [Bounded], game: &Scaled) {
    super::keep_order(shares, 1.0);

    // A class and the heavier ones share what the lighter leave, and it has the least of them.
    let mut left = 1.0 + SUM_ROUNDING;
    let mut sharing = game.voters as f64;
    for (share, class) in shares.iter_mut().zip(&game.classes) {
        share.high = share.high.min(left / sharing);
        left -= f64::from(class.voters) * share.low;
        sharing -= f64::from(class.voters);
    }

    // A class and the lighter ones share what the heavier leave, and it has the most of them.
    let mut left = 1.0 - SUM_ROUNDING;
    let mut sharing = game.voters as f64;
    for (share, class) in shares.iter_mut().zip(&game.classes).rev() {
        share.low = share.low.max(left / sharing);
        left -= f64::from(class.voters) * share.high;
        sharing -= f64::from(class.voters);
    }
    super::keep_order(shares, 1.0);
}

/// Moves the points so that they add up to 1. They stay in order, and within their bounds.
fn add_up_to_one(shares: &mut [Bounded], classes: &[Class]) {
    const NEAR_ENOUGH: f64 = 1e-13;
    let sum = |shares: &[Bounded], figure: fn(&Bounded) -> f64| -> f64 {
        let terms = shares.iter().zip(classes);
        terms.map(|(share, class)| f64::from(class.voters) * figure(share)).sum()
    };

    let total = sum(shares, |share| share.point).max(f64::MIN_POSITIVE);
    for share in shares.iter_mut() {
        share.point = (share.point / total).clamp(share.low, share.high);
    }

    // Where a bound held some back, all go the same part of the way to their bounds.
    let total = sum(shares, |share| share.point);
    if (total - 1.0).abs() < NEAR_ENOUGH {
        return;
    }
    let bound: fn(&Bounded) -> f64 =
        if total < 1.0 { |share| share.high } else { |share| share.low };
    let part = ((1.0 - total) / (sum(shares, bound) - total)).clamp(0.0, 1.0);
    for share in shares {
        let moved = (1.0 - part) * share.point + part * bound(share);
        share.point = moved.clamp(share.low, share.high);
    }
}
