//! Meeting in the middle, with one sweep for each pair of sizes: few voters, any weights.
//!
//! Time is O(n * 2^(n/2)) and memory O(2^(n/2)).

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::counts::Counts;
use crate::power::engine::halves::{Completions, Subsets, subsets_listed};
use crate::power::model::Sliding;

/// Beyond this a single sweep would hold up a cancel for too long.
const MAX_VOTERS: usize = 48;

pub(crate) fn cost(voters: usize) -> Cost {
    if voters > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let subsets = subsets_listed(voters);
    let voters = voters as f64;
    let sweeps = (rates::BY_SIZE_SUBSET + rates::BY_SIZE_SWEEP * voters) * subsets;
    rates::BY_SIZE_START + rates::BY_SIZE_CELL * (voters * voters) + sweeps
}

pub(crate) fn count(game: &Sliding, workers: &Workers) -> Result<Counts> {
    let (first, second) = game.weights.split_at(game.weights.len() / 2);
    let lists = workers.map([first, second], |half| list_by_size(half, workers))?;
    let by_size = workers.map(game.quotas.iter().enumerate(), |(size, &quota)| {
        let mut completions = Completions::new([first.len(), second.len()]);
        for from_first in size.saturating_sub(second.len())..=size.min(first.len()) {
            workers.check()?;
            completions.sweep([&lists[0][from_first], &lists[1][size - from_first]], quota);
        }
        Ok(completions.wins())
    })?;
    Ok(Counts::from_wins(&by_size))
}

/// For each size, the subsets of that size.
fn list_by_size(weights: &[u128], workers: &Workers) -> Result<Vec<Subsets>> {
    let mut lists = vec![Subsets::nobody()];
    for (voter, &weight) in weights.iter().enumerate() {
        lists.push(Subsets::default());
        for size in (1..lists.len()).rev() {
            workers.check()?;
            lists[size] = lists[size].merged(&lists[size - 1], voter, weight);
        }
    }
    Ok(lists)
}
