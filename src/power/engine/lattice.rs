//! A bit for every coalition, which says whether it wins: any rules and rivals, and few voters.
//!
//! A word holds the subsets of the first six voters, and its index is the subset of the rest.
//! Time is O(n * 2^n / 64), and memory 2^n bits.

use num_bigint::BigUint;

use super::counts::{Counts, order_shares, subset_sums};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::{Buffer, bits, vectorised};
use crate::power::model::Threshold;

/// The voters whose subsets are the 64 bits of a word. The others are "outer" voters.
const INNER: usize = 6;
const MAX_VOTERS: usize = 36;

/// The words of one task, which fit a core's own cache.
const TASK: usize = 1 << 12;

/// The bits of a word whose subsets hold each inner voter.
const WITH_VOTER: [u64; INNER] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// The price of making the lattice, and of some passes over it.
pub(crate) fn cost(ways: &[Vec<Threshold>], passes: usize) -> Cost {
    let voters = ways[0][0].weights.len();
    let rules = ways.iter().flatten().count() as f64;
    if voters > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let words = (voters.saturating_sub(INNER) as f64).exp2();
    let word = rates::LATTICE_RULE * rules + rates::LATTICE_VOTER * (voters * (passes + 1)) as f64;
    let tables = rates::LATTICE_TABLE * (rules + 1.0) * (words.min(TASK as f64) + 200.0);
    tables
        + word * words
        + rates::SHARED_BYTE * Buffer::<u8>::bytes(8.0 * words)
        + rates::THREAD_BYTE * 2e4
}

pub(crate) struct Lattice {
    pub voters: usize,
    words: Buffer<u64>,
}

/// The coalitions of one word.
pub(crate) struct Word<'a> {
    /// The members that they share, as bits.
    pub outer: u64,
    pub winning: u64,
    /// For each voter, the winning coalitions that cannot do without it.
    pub critical: &'a [u64],
}

impl Word<'_> {
    /// The coalitions that hold this voter. For an outer voter that is all of them or none.
    #[inline(always)]
    pub fn with(&self, voter: usize) -> u64 {
        WITH_VOTER.get(voter).copied().unwrap_or((self.outer >> voter & 1).wrapping_neg())
    }

    /// The winning coalitions that need every member.
    #[inline(always)]
    pub fn minimal(&self) -> u64 {
        let needs = |(voter, critical): (usize, &u64)| critical | !self.with(voter);
        self.critical.iter().enumerate().map(needs).fold(self.winning, |all, these| all & these)
    }

    /// Each size of coalition, with the bits that have it.
    #[inline(always)]
    pub fn sizes(&self) -> impl Iterator<Item = (usize, u64)> + use<> {
        const OF_SIZE: [u64; INNER + 1] = {
            let mut masks = [0; INNER + 1];
            let mut subset = 0u64;
            while subset < 64 {
                masks[subset.count_ones() as usize] |= 1 << subset;
                subset += 1;
            }
            masks
        };
        (self.outer.count_ones() as usize..).zip(OF_SIZE)
    }
}

impl Lattice {
    pub fn new(ways: &[Vec<Threshold>], rivals: &[u64], workers: &Workers) -> Result<Self> {
        let voters = ways[0][0].weights.len();
        let mut words = Buffer::zeroed(1 << voters.saturating_sub(INNER));
        let inner = voters.min(INNER);
        let task = words.len().min(TASK);
        let tabulate = |rule| Tabulated::new(rule, inner, task);
        let ways: Vec<Vec<_>> = ways.iter().map(|way| way.iter().map(tabulate).collect()).collect();
        let allowed: Vec<u64> =
            (0..1 << inner).map(|shut| agreeing_subsets(inner, shut, rivals)).collect();
        let refused_within: Vec<_> =
            (0..task as u64).map(|index| refused_by(index << INNER, rivals)).collect();

        workers.for_each(words.chunks_mut(task).enumerate(), |(place, words)| {
            // The members that all coalitions of this task share.
            let top = ((place * task) as u64) << INNER;
            let lacking: Vec<Vec<_>> =
                ways.iter().map(|way| way.iter().map(|rule| rule.lacking(top)).collect()).collect();
            let refused_by_top = refused_by(top, rivals);
            for (index, word) in words.iter_mut().enumerate() {
                let outer = top | (index as u64) << INNER;
                let refused = refused_by_top | refused_within[index];
                if refused & outer == 0 {
                    *word = passing(&ways, &lacking, index) & allowed[refused as usize % 64];
                }
            }
        })?;
        let mut lattice = Self { voters, words };
        if !rivals.is_empty() {
            lattice.close_upward(workers)?;
        }
        Ok(lattice)
    }

    /// Lets every coalition win that holds a winning one.
    fn close_upward(&mut self, workers: &Workers) -> Result<()> {
        // First for the voters whose coalitions with and without them lie within one task.
        let inner = self.voters.min(INNER);
        workers.for_each(self.words.chunks_mut(TASK), |words| {
            for (voter, with) in WITH_VOTER[..inner].iter().enumerate() {
                for word in words.iter_mut() {
                    *word |= *word << (1 << voter) & with;
                }
            }
            for bit in 1..=words.len().ilog2() {
                for pair in words.chunks_mut(1 << bit) {
                    spread_upward(pair);
                }
            }
        })?;
        for bit in TASK.ilog2() + 1..=self.words.len().ilog2() {
            workers.for_each(self.words.chunks_mut(1 << bit), spread_upward)?;
        }
        Ok(())
    }

    pub fn wins(&self, coalition: u64) -> bool {
        self.words[(coalition >> INNER) as usize] >> (coalition % 64) & 1 == 1
    }

    /// Visits every word in which a coalition needs some member, and returns each thread's state.
    pub fn fold<S: Send>(
        &self,
        workers: &Workers,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Word) + Sync,
    ) -> Result<Vec<S>> {
        let words = &self.words[..];
        workers.fold((0..words.len()).step_by(TASK), start, |state, first| {
            let mut critical = [0; MAX_VOTERS];
            vectorised(
                #[inline(always)]
                || {
                    for index in first..words.len().min(first + TASK) {
                        let winning = words[index];
                        if winning == 0 {
                            continue;
                        }
                        let critical = self.find_critical(words, index, &mut critical);
                        if critical.iter().fold(0, |any, word| any | word) != 0 {
                            let outer = (index as u64) << INNER;
                            visit(state, &Word { outer, winning, critical });
                        }
                    }
                },
            );
            Ok(())
        })
    }

    /// For each voter, the coalitions of one word that win with it and lose without it.
    #[inline(always)]
    fn find_critical<'a>(
        &self,
        words: &[u64],
        index: usize,
        critical: &'a mut [u64; MAX_VOTERS],
    ) -> &'a [u64] {
        let winning = words[index];
        let (inner, outer) = critical.split_at_mut(INNER);
        // Without an inner voter, a coalition is a lower bit of the same word.
        for (voter, critical) in inner.iter_mut().enumerate() {
            *critical = winning & !(winning << (1 << voter)) & WITH_VOTER[voter];
        }
        // Without an outer voter, it is the same bit of an earlier word.
        for (bit, critical) in outer[..self.voters.saturating_sub(INNER)].iter_mut().enumerate() {
            *critical = winning & !words[index & !(1 << bit)];
        }
        &critical[..self.voters]
    }

    /// For each class up to the number of voters, and each voter: the coalitions of that class that
    /// need the voter. `classes` names a word's classes, each with its bits.
    pub fn tally<C: Iterator<Item = (usize, u64)>>(
        &self,
        workers: &Workers,
        classes: impl Fn(&Word) -> C + Sync,
    ) -> Result<Vec<Vec<u64>>> {
        let start = || vec![vec![0; self.voters]; self.voters + 1];
        let tallies = self.fold(
            workers,
            start,
            #[inline(always)]
            |tally, word| {
                let needing = word.critical.iter().fold(0, |any, word| any | word);
                for (class, members) in classes(word).filter(|&(_, members)| members & needing != 0)
                {
                    for (count, critical) in tally[class].iter_mut().zip(word.critical) {
                        *count += u64::from((critical & members).count_ones());
                    }
                }
            },
        )?;
        let mut all = start();
        for tally in &tallies {
            for (sum, count) in all.iter_mut().flatten().zip(tally.iter().flatten()) {
                *sum += count;
            }
        }
        Ok(all)
    }

    pub fn count(&self, workers: &Workers) -> Result<Counts> {
        let by_size = self.tally(workers, |word| word.sizes())?;
        let shares = order_shares(self.voters);
        let of = |voter: usize| by_size[1..].iter().map(move |counts| counts[voter]);
        let orders =
            |voter| of(voter).zip(&shares).map(|(swings, share)| swings as f64 * share).sum();
        Ok(Counts {
            swings: (0..self.voters).map(|voter| BigUint::from(of(voter).sum::<u64>())).collect(),
            winning: self.words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>().into(),
            orders: Some((0..self.voters).map(orders).collect()),
        })
    }
}

/// The voters whom any of these members refuses.
fn refused_by(members: u64, rivals: &[u64]) -> u64 {
    bits(members).filter_map(|voter| rivals.get(voter)).fold(0, |all, mask| all | mask)
}

/// The subsets of the inner voters that hold no two rivals, and nobody who is `shut` out.
fn agreeing_subsets(inner: usize, shut: u64, rivals: &[u64]) -> u64 {
    let agrees = |&subset: &u64| subset & (shut | refused_by(subset, rivals)) == 0;
    (0..1u64 << inner).filter(agrees).map(|subset| 1 << subset).sum()
}

/// The coalitions of a task's word that meet every rule of some way.
#[inline]
fn passing(ways: &[Vec<Tabulated>], lacking: &[Vec<u128>], word: usize) -> u64 {
    let mut passing = 0;
    for (way, lacking) in ways.iter().zip(lacking) {
        let mut meeting = u64::MAX;
        for (rule, &lacking) in way.iter().zip(lacking) {
            meeting &= rule.met_by(lacking, word);
        }
        passing |= meeting;
    }
    passing
}

/// The second half of `pair` has the coalitions of the first, with one more voter. Lets each of
/// them win if it wins without that voter.
#[inline]
fn spread_upward(pair: &mut [u64]) {
    let (without, with) = pair.split_at_mut(pair.len() / 2);
    for (with, without) in with.iter_mut().zip(without) {
        *with |= *without;
    }
}

/// One rule, ready to say which inner subsets meet it.
struct Tabulated<'a> {
    rule: &'a Threshold,
    /// Ascending, each with the subsets that weigh at least as much.
    inner_sums: Vec<(u128, u64)>,
    /// For each word of a task.
    middle_sums: Vec<u128>,
}

impl<'a> Tabulated<'a> {
    fn new(rule: &'a Threshold, inner: usize, task: usize) -> Self {
        let mut inner_sums: Vec<_> = subset_sums(&rule.weights[..inner])
            .into_iter()
            .zip((0..64).map(|subset| 1 << subset))
            .collect();
        inner_sums.sort_unstable();
        for i in (1..inner_sums.len()).rev() {
            inner_sums[i - 1].1 |= inner_sums[i].1;
        }
        Self {
            rule,
            inner_sums,
            middle_sums: subset_sums(&rule.weights[inner..][..task.ilog2() as usize]),
        }
    }

    /// The weight still needed beside these members.
    fn lacking(&self, members: u64) -> u128 {
        self.rule.quota.saturating_sub(bits(members).map(|voter| self.rule.weights[voter]).sum())
    }

    fn met_by(&self, lacking: u128, word: usize) -> u64 {
        let lacking = lacking.saturating_sub(self.middle_sums[word]);
        self.inner_sums
            .get(self.inner_sums.partition_point(|&(sum, _)| sum < lacking))
            .map_or(0, |&(_, subsets)| subsets)
    }
}
