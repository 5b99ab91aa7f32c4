//! Owen's index for the members of one bloc, who are the last voters of the game given.
//!
//! Some of the members are worth the chance that they win together with the blocs that come before
//! theirs in a random order. The index is each member's Shapley value in that worth.

use super::counts::{order_shares, subset_sums};
use super::lattice::{self, Lattice};
use super::walk::{self, Rows, Walk};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::{Game, Threshold};

/// The most voters whose subsets are listed.
const MAX_LISTED: usize = 24;

/// The most blocs whose subsets are sorted and searched.
const MAX_SEARCHED: usize = 20;

/// The subsets between two looks at the cancel flag: where each is a lookup, and where each is a search.
const LOOKUPS_PER_CHECK: u64 = 1 << 20;
const SEARCHES_PER_CHECK: usize = 1 << 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OwenEngine {
    /// Any rules, and few voters.
    Lattice,
    /// Any weights, and few members.
    Halves,
    /// Many members with a modest total, and few blocs.
    Subsets,
    /// A modest quota.
    Table,
}

impl OwenEngine {
    /// Each engine that takes this game, with its price.
    pub fn offers(game: &Game, members: usize) -> Vec<(Self, Cost)> {
        let rule = game.rule();
        let blocs = game.voters() - members;
        let valuing =
            (rates::OWEN_STEP * members as f64 + rates::SHARED_BYTE * 24.0) * subsets(members);
        let trying = rates::OWEN_STEP * (game.voters() as f64).exp2();
        let by_lattice = (Self::Lattice, lattice::cost(&game.ways, 0) + trying + valuing);
        if !game.is_plain() {
            return vec![by_lattice];
        }

        let own = &rule.weights[blocs..];
        let end = own.iter().sum::<u128>() + 1;
        let walking = walk::cost(own, end, Rows::BySize) + rates::SHARED_BYTE * (16.0 * end as f64);
        let pairing = rates::OWEN_STEP * (blocs as f64).exp2()
            + rates::SHARED_BYTE * (32.0 * subsets(blocs.div_ceil(2)));
        let rows = blocs as f64 + 1.0;
        let cell = rates::OWEN_STEP * (rows / 2.0) + rates::SHARED_BYTE * 8.0;
        let tabulating = cell * (rows * (rule.quota as f64 + 1.0));
        vec![
            by_lattice,
            (Self::Halves, halves_cost(blocs, members) + valuing),
            (Self::Subsets, walking + pairing),
            (Self::Table, walking + tabulating),
        ]
    }

    /// The index of each member.
    pub fn count(self, game: &Game, members: usize, workers: &Workers) -> Result<Vec<f64>> {
        let rule = game.rule();
        let blocs = game.voters() - members;
        let own = &rule.weights[blocs..];
        // For each `k`: the chance that just `k` given blocs come before this one.
        let before = order_shares(blocs + 1);
        match self {
            Self::Lattice => shapley(&worth_by_lattice(game, blocs, &before, workers)?, workers),
            Self::Halves => shapley(&worth_by_halves(rule, blocs, &before, workers)?, workers),
            Self::Subsets => {
                by_weight(own, needs_by_subsets(rule, blocs, &before, workers)?, workers)
            }
            Self::Table => by_weight(own, needs_by_table(rule, blocs, &before, workers)?, workers),
        }
    }
}

/// How many subsets so many voters have, or infinity where they are too many to list.
fn subsets(voters: usize) -> f64 {
    if voters > MAX_LISTED { f64::INFINITY } else { (voters as f64).exp2() }
}

/// The price of [`worth_by_halves`].
fn halves_cost(blocs: usize, members: usize) -> Cost {
    let searched = searched_blocs(blocs, members);
    let rest = blocs - searched;
    let listing =
        (rates::OWEN_SEARCH + rates::SHARED_BYTE * 48.0) * (subsets(searched) + subsets(rest));
    let summing = rates::OWEN_STEP * (subsets(searched) * blocs as f64);
    let searching = rates::OWEN_SEARCH * (subsets(members) * subsets(rest));
    listing + summing + searching
}

/// How many of the other blocs are in the half that is searched.
fn searched_blocs(blocs: usize, members: usize) -> usize {
    blocs.min((blocs + members) / 2).min(MAX_SEARCHED)
}

/// The worth of every subset of the members, by trying it with every subset of the other blocs.
fn worth_by_lattice(
    game: &Game,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let lattice = Lattice::new(&game.ways, &[], workers)?;
    let mut worth = Vec::new();
    for own in 0..1u64 << (game.voters() - blocs) {
        let mut wins_by_size = vec![0u64; blocs + 1];
        for others in 0..1u64 << blocs {
            if others % LOOKUPS_PER_CHECK == 0 {
                workers.check()?;
            }
            let wins = lattice.wins(own << blocs | others);
            wins_by_size[others.count_ones() as usize] += u64::from(wins);
        }
        worth.push(wins_by_size.iter().zip(before).map(|(&wins, share)| wins as f64 * share).sum());
    }
    Ok(worth)
}

/// Each member's Shapley value, from the worth of every subset.
fn shapley(worth: &[f64], workers: &Workers) -> Result<Vec<f64>> {
    let members = worth.len().ilog2() as usize;
    let shares = order_shares(members);
    workers.map(0..members, |member| {
        let gain = |others: usize| {
            (worth[others | 1 << member] - worth[others]) * shares[others.count_ones() as usize]
        };
        Ok((0..worth.len()).filter(|others| others >> member & 1 == 0).map(gain).sum())
    })
}

/// Every subset's weight and size.
fn sized_sums(weights: &[u128]) -> Vec<(u128, usize)> {
    subset_sums(weights)
        .into_iter()
        .zip((0usize..).map(|subset| subset.count_ones() as usize))
        .collect()
}

/// The worth of every subset of the members, by a search in the sorted sums of some of the other blocs.
fn worth_by_halves(
    rule: &Threshold,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let (others, own) = rule.weights.split_at(blocs);
    let (searched, rest) = others.split_at(searched_blocs(blocs, own.len()));
    let rest_sums = sized_sums(rest);
    let own = subset_sums(own);
    let mut searched = sized_sums(searched);
    searched.sort_unstable();

    let mut worth = vec![0.0; own.len()];
    // The chance that the blocs before are a searched subset from here on, and `size` given others.
    let mut from = vec![0.0; searched.len() + 1];
    for size in 0..=rest.len() {
        for (i, &(_, searched_size)) in searched.iter().enumerate().rev() {
            from[i] = from[i + 1] + before[size + searched_size];
        }
        for &(sum, _) in rest_sums.iter().filter(|&&(_, other)| other == size) {
            for (worth, own) in
                worth.chunks_mut(SEARCHES_PER_CHECK).zip(own.chunks(SEARCHES_PER_CHECK))
            {
                workers.check()?;
                for (worth, own) in worth.iter_mut().zip(own) {
                    let lacking = rule.quota.saturating_sub(sum + own);
                    *worth += from[searched.partition_point(|&(sum, _)| sum < lacking)];
                }
            }
        }
    }
    Ok(worth)
}

/// For each weight up to the bloc's own: the chance that the blocs before it lack just that much.
/// A last entry is for more.
fn needs_by_subsets(
    rule: &Threshold,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let (others, own) = rule.weights.split_at(blocs);
    let beyond = own.iter().sum::<u128>() + 1;
    let (first, second) = others.split_at(blocs / 2);
    let mut needs = vec![0.0; beyond as usize + 1];
    let mut second = sized_sums(second);
    second.sort_unstable();
    for (sum, size) in sized_sums(first) {
        workers.check()?;
        // Blocs that lack nothing, or too much, are worth the same to all subsets of the members.
        let from =
            |lacking: u128| second.partition_point(|&(more, _)| sum + more + lacking <= rule.quota);
        for &(more, others) in &second[from(beyond)..from(1)] {
            needs[(rule.quota - sum - more) as usize] += before[size + others];
        }
    }
    Ok(needs)
}

/// As [`needs_by_subsets`], from a table of the other blocs' coalitions by size and weight.
fn needs_by_table(
    rule: &Threshold,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let (others, own) = rule.weights.split_at(blocs);
    let quota = rule.quota as usize;
    let mut ways = vec![vec![0.0; quota + 1]; blocs + 1];
    ways[0][0] = 1.0;
    for (bloc, &weight) in others.iter().enumerate() {
        for size in (0..=bloc).rev() {
            workers.check()?;
            let (without, with) = ways.split_at_mut(size + 1);
            let shift = weight.min(rule.quota + 1) as usize;
            for (with, without) in with[0][shift..].iter_mut().zip(&without[size]) {
                *with += without;
            }
        }
    }
    let need = |lacking: usize| {
        quota
            .checked_sub(lacking)
            .map_or(0.0, |sum| ways.iter().zip(before).map(|(row, share)| row[sum] * share).sum())
    };
    Ok((0..=own.iter().sum::<u128>() as usize + 1).map(need).collect())
}

/// Each member's Shapley value, where a subset's worth depends on its weight alone.
fn by_weight(own: &[u128], needs: Vec<f64>, workers: &Workers) -> Result<Vec<f64>> {
    // A subset is worth the chance that the blocs before lack no more than it weighs.
    let mut worth = needs;
    for sum in 1..worth.len() {
        worth[sum] += worth[sum - 1];
    }
    let members = own.len();
    let total = own.iter().sum::<u128>();
    let shares = order_shares(members);
    let share = |size: usize| shares.get(size).unwrap_or(&0.0);

    // A Shapley value adds `worth * share(size - 1)` for each subset with the member, and takes away
    // `worth * share(size)` for each without. That equals adding both for each subset with it, and
    // taking away a sum that is common to all members. The values add up to the whole bloc's gain,
    // which gives that sum.
    let walk = Walk::new(own.iter().copied(), total + 1, Rows::BySize);
    let mut values = walk.points(workers, |passed, ahead| {
        if passed < members {
            return;
        }
        for (size, row) in ahead.iter_mut().enumerate().skip(1) {
            for (points, worth) in row.iter_mut().zip(&worth) {
                *points = worth * (share(size - 1) + share(size));
            }
        }
    })?;
    let common = (values.iter().sum::<f64>() - (worth[total as usize] - worth[0])) / members as f64;
    for value in &mut values {
        *value -= common;
    }
    Ok(values)
}
