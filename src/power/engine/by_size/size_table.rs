//! Counting by size and total weight: many voters, a modest quota.
//!
//! Time is O(n^2 * quota) additions, and memory O(n * quota) counts.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use num_bigint::BigUint;

use super::{Sizes, binomials};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::counts::Counts;
use crate::power::engine::cumulative::TableShape;
use crate::power::engine::width::{self, Count, with_count};
use crate::power::model::{MAX_WIDE_VOTERS, Sliding};

pub(crate) fn cost(game: &Sliding) -> Cost {
    if game.weights.len() > MAX_WIDE_VOTERS {
        return Cost::HOPELESS;
    }
    let voters = game.weights.len();
    let n = voters as f64;
    let len = row_length(game) as f64;
    // The distinct weights sum to at least 0 + 1 + 2 + ...
    let classes = n.min((2.0 * game.weights.iter().sum::<u128>() as f64).sqrt() + 1.0);
    let addition = width::addition(voters) * 2.0;
    let table = TableShape { addition, ..width::table(voters, n * len) };
    let filling = (table.updates(len) + rates::BY_SIZE_ROW) * (n * n / 2.0);
    let reading = rates::BY_SIZE_COUNT + (rates::SCALAR_STEP * 2.0 + addition) * n;
    // Allocators round a row up by as much as a quarter. The counts are read a weight at a time.
    let rows =
        (rates::SHARED_BYTE + rates::FRESH_BYTE) * (1.25 * len * width::bytes(voters)) + reading;
    let again = Cost { shared_bytes: 0.0, ..reading * (classes * n) };
    filling + rows * (n + 1.0) + again
}

/// The greatest quota that is in reach.
fn row_length(game: &Sliding) -> u128 {
    let total = game.weights.iter().sum();
    game.quotas.iter().copied().filter(|&quota| quota <= total).max().unwrap_or(0)
}

pub(crate) fn count(game: &Sliding, workers: &Workers) -> Result<Counts> {
    with_count!(game.weights.len(), N => SizeTable::<N>::new(game, workers)?.counts(game, workers))
}

/// `rows[k][t]` is the number of coalitions of `k` voters that weigh at most `t`.
struct SizeTable<N> {
    rows: Vec<Vec<N>>,
}

impl<N: Count> SizeTable<N> {
    fn new(game: &Sliding, workers: &Workers) -> Result<Self> {
        let len = row_length(game) as usize;
        let mut rows = vec![vec![N::ONE; len]];
        for &weight in &game.weights {
            rows.push(vec![N::ZERO; len]);
            let shift = weight.min(len as u128) as usize;
            for size in (1..rows.len()).rev() {
                workers.check()?;
                let (smaller, larger) = rows.split_at_mut(size);
                for (count, &joined) in larger[0][shift..].iter_mut().zip(&smaller[size - 1]) {
                    *count = *count + joined;
                }
            }
        }
        Ok(Self { rows })
    }

    fn counts(&self, game: &Sliding, workers: &Workers) -> Result<Counts> {
        let voters = game.weights.len();
        let all = binomials(voters).collect();
        let sizes = Sizes::new(self.wins(game, all, |size, t| self.rows[size][t]));

        let with_voter: Vec<_> =
            std::iter::once(BigUint::ZERO).chain(binomials(voters - 1)).collect();
        let mut by_weight = BTreeMap::new();
        for &weight in &game.weights {
            workers.check()?;
            if let Entry::Vacant(entry) = by_weight.entry(weight) {
                let losing = |size, t| self.with_voter(weight, size, t);
                entry.insert(sizes.power(self.wins(game, with_voter.clone(), losing)));
            }
        }
        Ok(sizes.counts(game.weights.iter().map(|weight| by_weight[weight].clone())))
    }

    /// The wins of each size among some coalitions, of which there are `all[size]`, and
    /// `at_most(size, t)` that weigh at most `t`.
    fn wins(
        &self,
        game: &Sliding,
        all: Vec<BigUint>,
        at_most: impl Fn(usize, usize) -> N,
    ) -> Vec<BigUint> {
        let of_size = |(size, all): (usize, BigUint)| match game.quotas[size] {
            0 => all,
            quota if quota > self.rows[0].len() as u128 => BigUint::ZERO,
            quota => all - at_most(size, quota as usize - 1).to_big(),
        };
        all.into_iter().enumerate().map(of_size).collect()
    }

    /// The coalitions of `size` that weigh at most `t` and hold a given voter of this weight.
    ///
    /// They match those one smaller and that much lighter that do not hold it, and so on down.
    fn with_voter(&self, weight: u128, size: usize, t: usize) -> N {
        let weight = weight.min(t as u128 + 1) as usize;
        let steps = size.min(t.checked_div(weight).unwrap_or(size));
        (1..=steps)
            .rev()
            .fold(N::ZERO, |with, step| self.rows[size - step][t - step * weight] - with)
    }
}
