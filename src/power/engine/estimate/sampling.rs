//! Bounds from random votes, added up in exact integers, for weights that no blur can separate.

use fastrand::Rng;

use super::{Bounded, Effort, RISK_IN_VOTES};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::counts::subset_sums;
use crate::power::model::Reduced;

/// With more voters the sample would be too small to help, and no single weight is likely.
const MAX_VOTERS: usize = 100_000;

/// Votes are drawn this many at a time, so that each table is read while it is in the cache.
const BATCH: usize = 512;

pub(crate) struct Sample {
    /// For each distinct weight, ascending.
    pub deciding: Vec<Bounded>,
    pub failing: f64,
}

/// The most random votes to draw, and the most random bytes. One byte is the votes of eight voters.
const MAX_DRAWS: usize = 1 << 23;
const MAX_BYTES: usize = 2_000_000_000;

fn batches(voters: usize, effort: Effort) -> usize {
    effort.of((MAX_BYTES / voters.div_ceil(8)).min(MAX_DRAWS) / BATCH)
}

pub(crate) fn cost(voters: usize, effort: Effort) -> Cost {
    if voters > MAX_VOTERS {
        return Cost::default();
    }
    let draws = (batches(voters, effort) * BATCH) as f64;
    let n = voters as f64;
    let steps = draws * (20.0 + n / 8.0 + 2.0 * n.sqrt());
    rates::SAMPLING_STEP * steps + rates::SAMPLING_VOTER * (n + 150.0)
}

pub(crate) fn draw(game: &Reduced, effort: Effort, workers: &Workers) -> Result<Option<Sample>> {
    let voters = game.weights.len();
    if voters > MAX_VOTERS {
        return Ok(None);
    }
    let tables: Vec<Vec<u128>> = game.weights.chunks(8).map(subset_sums).collect();
    // Equal weights have equal power, so one voter stands for each class.
    let delegates: Vec<usize> =
        (0..voters).filter(|&i| i == 0 || game.weights[i - 1] < game.weights[i]).collect();

    let tallies = workers.fold(
        0..batches(voters, effort),
        || DrawTally {
            votes: vec![0; BATCH * tables.len()],
            decided: vec![0; delegates.len()],
            failed: 0,
        },
        |tally, batch| {
            tally.draw_batch(batch as u64, game, &tables, &delegates);
            Ok(())
        },
    )?;
    let draws = (batches(voters, effort) * BATCH) as f64;
    let rate =
        |count: &dyn Fn(&DrawTally) -> u64| tallies.iter().map(count).sum::<u64>() as f64 / draws;
    let divergence = (2.0 * delegates.len() as f64 / RISK_IN_VOTES).ln() / draws;
    let mut deciding = Vec::with_capacity(delegates.len());
    for class in 0..delegates.len() {
        workers.check()?;
        deciding.push(chernoff(rate(&|tally| tally.decided[class]), divergence));
    }
    Ok(Some(Sample { deciding, failing: rate(&|tally| tally.failed) }))
}

struct DrawTally {
    /// For each eight voters, their votes in every draw of the batch.
    votes: Vec<u8>,
    decided: Vec<u64>,
    failed: u64,
}

impl DrawTally {
    fn draw_batch(&mut self, seed: u64, game: &Reduced, tables: &[Vec<u128>], delegates: &[usize]) {
        Rng::with_seed(seed).fork().fill(&mut self.votes);
        let mut sums = [0; BATCH];
        for (table, votes) in tables.iter().zip(self.votes.chunks(BATCH)) {
            for (sum, &votes) in sums.iter_mut().zip(votes) {
                *sum += table[usize::from(votes) & (table.len() - 1)];
            }
        }
        for (draw, sum) in sums.into_iter().enumerate() {
            // A voter decides if it is on the winning side and weighs at least the margin.
            let passes = sum >= game.quota;
            let margin = if passes { sum - game.quota + 1 } else { game.quota - sum };
            self.failed += u64::from(!passes);
            let heaviest_first = delegates.iter().zip(&mut self.decided).rev();
            for (&voter, decided) in heaviest_first {
                if game.weights[voter] < margin {
                    break;
                }
                let yes = self.votes[voter / 8 * BATCH + draw] >> (voter % 8) & 1 == 1;
                *decided += u64::from(yes == passes);
            }
        }
    }
}

/// The chances from which a rate of `seen` is within this Kullback-Leibler divergence.
pub(super) fn chernoff(seen: f64, divergence: f64) -> Bounded {
    let part = |seen: f64, chance: f64| if seen == 0.0 { 0.0 } else { seen * (seen / chance).ln() };
    // Bisects between `seen` and a chance that is too far from it.
    let edge = |mut outside: f64| {
        let mut inside = seen;
        for _ in 0..32 {
            let middle = inside.midpoint(outside);
            let is_near = part(seen, middle) + part(1.0 - seen, 1.0 - middle) <= divergence;
            if is_near { inside = middle } else { outside = middle }
        }
        outside
    };
    Bounded { low: edge(0.0), point: seen, high: edge(1.0) }
}
