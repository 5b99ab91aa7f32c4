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
const MOST_LISTED: usize = 24;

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
    pub fn offers(game: &Game, members: usize) -> Vec<(Self, Cost)> {
        let (rule, blocs) = (game.rule(), game.voters() - members);
        let subsets = |voters: usize| {
            if voters > MOST_LISTED { f64::INFINITY } else { (voters as f64).exp2() }
        };
        let valuing =
            (rates::OWEN_STEP * members as f64 + rates::SHARED_BYTE * 24.0) * subsets(members);
        let trying = rates::OWEN_STEP * (game.voters() as f64).exp2();
        let mut offers = vec![(Self::Lattice, lattice::cost(&game.ways, 0) + trying + valuing)];
        if game.is_plain() {
            let listed = listed(blocs, members);
            let listing = (rates::OWEN_SEARCH + rates::SHARED_BYTE * 48.0)
                * (subsets(listed) + subsets(blocs - listed));
            let halves = listing
                + rates::OWEN_STEP * (subsets(listed) * blocs as f64)
                + rates::OWEN_SEARCH * (subsets(members) * subsets(blocs - listed));
            let own = &rule.weights[blocs..];
            let total = own.iter().sum::<u128>() + 1;
            let walking =
                walk::cost(own, total, Rows::BySize) + rates::SHARED_BYTE * (16.0 * total as f64);
            let (rows, row) = (blocs as f64 + 1.0, rule.quota as f64 + 1.0);
            offers.extend([
                (Self::Halves, halves + valuing),
                (
                    Self::Subsets,
                    walking
                        + rates::OWEN_STEP * (blocs as f64).exp2()
                        + rates::SHARED_BYTE * (32.0 * subsets(blocs.div_ceil(2))),
                ),
                (
                    Self::Table,
                    walking
                        + (rates::OWEN_STEP * (rows / 2.0) + rates::SHARED_BYTE * 8.0)
                            * (rows * row),
                ),
            ]);
        }
        offers
    }

    pub fn count(self, game: &Game, members: usize, workers: &Workers) -> Result<Vec<f64>> {
        let (rule, blocs) = (game.rule(), game.voters() - members);
        let before = order_shares(blocs + 1);
        match self {
            Self::Lattice => {
                let lattice = Lattice::new(&game.ways, &[], workers)?;
                let worth = |own: u64| {
                    let mut wins = vec![0u64; blocs + 1];
                    for others in 0..1u64 << blocs {
                        (others % (1 << 20) == 0).then(|| workers.check()).transpose()?;
                        wins[others.count_ones() as usize] +=
                            u64::from(lattice.wins(own << blocs | others));
                    }
                    Ok(wins.iter().zip(&before).map(|(&wins, share)| wins as f64 * share).sum())
                };
                shapley(&(0..1 << members).map(worth).collect::<Result<Vec<_>>>()?, workers)
            }
            Self::Halves => shapley(&worth_by_halves(rule, blocs, &before, workers)?, workers),
            Self::Subsets => by_weight(
                &rule.weights[blocs..],
                needs_by_subsets(rule, blocs, &before, workers)?,
                workers,
            ),
            Self::Table => by_weight(
                &rule.weights[blocs..],
                needs_by_table(rule, blocs, &before, workers)?,
                workers,
            ),
        }
    }
}

/// The other blocs in the half that is searched.
fn listed(blocs: usize, members: usize) -> usize {
    blocs.min((blocs + members) / 2).min(20)
}

/// From the worth of every subset.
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

fn worth_by_halves(
    rule: &Threshold,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let (others, own) = rule.weights.split_at(blocs);
    let (searched, rest) = others.split_at(listed(blocs, own.len()));
    let (mut searched, rest_sums, own) = (sized_sums(searched), sized_sums(rest), subset_sums(own));
    searched.sort_unstable();
    let (mut worth, mut from) = (vec![0.0; own.len()], vec![0.0; searched.len() + 1]);
    for size in 0..=rest.len() {
        (0..searched.len())
            .rev()
            .for_each(|i| from[i] = from[i + 1] + before[size + searched[i].1]);
        for &(sum, _) in rest_sums.iter().filter(|&&(_, other)| other == size) {
            for (worth, own) in worth.chunks_mut(1 << 12).zip(own.chunks(1 << 12)) {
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
    let (beyond, (first, second)) = (own.iter().sum::<u128>() + 1, others.split_at(blocs / 2));
    let (mut needs, mut second) = (vec![0.0; beyond as usize + 1], sized_sums(second));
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

fn needs_by_table(
    rule: &Threshold,
    blocs: usize,
    before: &[f64],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let ((others, own), quota) = (rule.weights.split_at(blocs), rule.quota as usize);
    let mut ways = vec![vec![0.0; quota + 1]; blocs + 1];
    ways[0][0] = 1.0;
    for (bloc, &weight) in others.iter().enumerate() {
        for size in (0..=bloc).rev() {
            workers.check()?;
            let (without, with) = ways.split_at_mut(size + 1);
            with[0]
                .iter_mut()
                .skip(weight.min(rule.quota + 1) as usize)
                .zip(&without[size])
                .for_each(|(with, without)| *with += without);
        }
    }
    let need = |lacking: usize| {
        quota
            .checked_sub(lacking)
            .map_or(0.0, |sum| ways.iter().zip(before).map(|(row, share)| row[sum] * share).sum())
    };
    Ok((0..=own.iter().sum::<u128>() as usize + 1).map(need).collect())
}

/// The Shapley value where a subset's worth depends on its weight alone.
fn by_weight(own: &[u128], mut worth: Vec<f64>, workers: &Workers) -> Result<Vec<f64>> {
    (1..worth.len()).for_each(|sum| worth[sum] += worth[sum - 1]);
    let (members, total, shares) = (own.len(), own.iter().sum::<u128>(), order_shares(own.len()));
    let share = |size: usize| shares.get(size).unwrap_or(&0.0);
    // A member gains from each subset with it and loses from each without. So it has both from each
    // with it, less a sum that is the same for all, and the values add up to the whole bloc's gain.
    let mut values = Walk::new(own.iter().copied(), total + 1, Rows::BySize).points(
        workers,
        |passed, ahead| {
            for (size, row) in ahead.iter_mut().enumerate().skip(1).filter(|_| passed == members) {
                row.iter_mut()
                    .zip(&worth)
                    .for_each(|(points, worth)| *points = worth * (share(size - 1) + share(size)));
            }
        },
    )?;
    let common = (values.iter().sum::<f64>() - (worth[total as usize] - worth[0])) / members as f64;
    values.iter_mut().for_each(|value| *value -= common);
    Ok(values)
}
