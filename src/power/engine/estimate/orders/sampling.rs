//! Bounds from random voting orders, added up in exact integers, for weights that no blur can
//! separate.

use fastrand::Rng;

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::estimate::sampling::chernoff;
use crate::power::engine::estimate::{Bounded, Effort, RISK_IN_ORDERS};
use crate::power::model::Reduced;

/// With more voters the sample would be too small to help.
const MAX_VOTERS: usize = 100_000;

/// The most orders to draw, and the most places in all of them together.
const MAX_DRAWS: usize = 1 << 23;
const MAX_PLACES: usize = 600_000_000;

/// Each batch of this many orders has a seed of its own.
const BATCH: usize = 128;

fn batches(voters: usize, effort: Effort) -> usize {
    effort.of((MAX_PLACES / voters).min(MAX_DRAWS) / BATCH)
}

pub(super) fn cost(voters: usize, effort: Effort) -> Cost {
    if voters > MAX_VOTERS {
        return Cost::default();
    }
    let draws = (batches(voters, effort) * BATCH) as f64;
    let n = voters as f64;
    // The quota is at most a bare majority, so on average an order meets it by the middle.
    rates::ORDERS_PLACE * (draws * (n / 2.0 + 8.0)) + rates::ORDERS_SAMPLED_VOTER * (n + 150.0)
}

/// For each distinct weight, ascending: one voter's index.
pub(super) fn draw(
    game: &Reduced,
    effort: Effort,
    workers: &Workers,
) -> Result<Option<Vec<Bounded>>> {
    let voters = game.weights.len();
    if voters > MAX_VOTERS {
        return Ok(None);
    }
    let tallies = workers.fold(
        0..batches(voters, effort),
        || vec![0u64; voters],
        |decided, batch| {
            let mut random = Rng::with_seed(batch as u64).fork();
            let mut order = Vec::from_iter(0..voters as u32);
            for _ in 0..BATCH {
                decided[next_pivot(game, &mut order, &mut random)] += 1;
            }
            Ok(())
        },
    )?;

    let draws = (batches(voters, effort) * BATCH) as f64;
    let divergence = (2.0 * game.classes().count() as f64 / RISK_IN_ORDERS).ln() / draws;
    let mut shares = Vec::new();
    let mut first = 0;
    for (_, size) in game.classes() {
        workers.check()?;
        // Equal weights have equal power, so a class is counted as one and then divided.
        let decided: u64 = tallies.iter().flat_map(|tally| &tally[first..first + size]).sum();
        let Bounded { low, point, high } = chernoff(decided as f64 / draws, divergence);
        let members = size as f64;
        shares.push(Bounded { low: low / members, point: point / members, high: high / members });
        first += size;
    }
    Ok(Some(shares))
}

/// Shuffles `order` as far as the voter whose weight meets the quota, and returns that voter.
fn next_pivot(game: &Reduced, order: &mut [u32], random: &mut Rng) -> usize {
    let mut votes = 0;
    for place in 0..order.len() {
        order.swap(place, random.usize(place..order.len()));
        let voter = order[place] as usize;
        votes += game.weights[voter];
        if votes >= game.quota {
            return voter;
        }
    }
    unreachable!("all voters together meet the quota of a reduced game")
}
