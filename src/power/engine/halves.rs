//! Meeting in the middle, in memory: few voters, any weights.
//!
//! Each half's subsets are listed in order of weight. One sweep up the first list and down the
//! second gives every subset its number of winning completions.
//!
//! Time and memory are O(2^(n/2)). [`quarters`](super::quarters) trades time for that memory.

use num_bigint::BigUint;

use super::counts::Counts;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::Reduced;

/// Beyond this a single sweep would hold up a cancel for too long.
const MAX_VOTERS: usize = 46;

pub(crate) fn cost(voters: usize) -> Cost {
    if voters > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let subsets = subsets_listed(voters);
    let subset = if subsets < 2e5 { rates::HALVES_NEAR_SUBSET } else { rates::HALVES_FAR_SUBSET };
    rates::HALVES_START + subset * subsets
}

/// The subsets of both halves together.
pub(crate) fn subsets_listed(voters: usize) -> f64 {
    ((voters / 2) as f64).exp2() + (voters.div_ceil(2) as f64).exp2()
}

pub(crate) fn count(game: &Reduced, workers: &Workers) -> Result<Counts> {
    let wins = Halves::new(&game.weights, workers)?.wins(game.quota);
    Ok(wins.into_counts())
}

/// The winning coalitions of a game of fewer than 64 voters.
#[derive(Debug, Clone)]
pub(crate) struct Wins {
    pub all: u64,
    /// For each voter, those that it belongs to.
    pub with_voter: Vec<u64>,
}

impl Wins {
    /// A voter swings once for each winning coalition with it, less one for each without it.
    pub fn swings(&self) -> impl Iterator<Item = u64> {
        self.with_voter.iter().map(|with| with - (self.all - with))
    }

    pub fn into_counts(self) -> Counts {
        Counts {
            swings: self.swings().map(BigUint::from).collect(),
            winning: self.all.into(),
            orders: None,
        }
    }
}

/// Both halves' subsets, ready for any quota.
pub(crate) struct Halves {
    voters: [usize; 2],
    subsets: [Subsets; 2],
}

impl Halves {
    pub fn new(weights: &[u128], workers: &Workers) -> Result<Self> {
        let (first, second) = weights.split_at(weights.len() / 2);
        let subsets = [Subsets::of(first, workers)?, Subsets::of(second, workers)?];
        Ok(Self { voters: [first.len(), second.len()], subsets })
    }

    pub fn wins(&self, quota: u128) -> Wins {
        let mut completions = Completions::new(self.voters);
        completions.sweep([&self.subsets[0], &self.subsets[1]], quota);
        completions.wins()
    }
}

/// Subsets of one half, in ascending order of weight.
#[derive(Default)]
pub(crate) struct Subsets {
    sums: Vec<u128>,
    /// Bit `i` says whether the half's voter `i` belongs.
    members: Vec<u32>,
}

impl Subsets {
    /// The empty subset alone.
    pub fn nobody() -> Self {
        Self { sums: vec![0], members: vec![0] }
    }

    /// Every subset of these voters.
    fn of(weights: &[u128], workers: &Workers) -> Result<Self> {
        let mut all = Self::with_capacity(1 << weights.len());
        let mut spare = Self::with_capacity(1 << weights.len());
        all.push(0, 0);
        for (voter, &weight) in weights.iter().enumerate() {
            workers.check()?;
            spare.set_doubled(&all, voter, weight);
            std::mem::swap(&mut all, &mut spare);
        }
        Ok(all)
    }

    fn with_capacity(len: usize) -> Self {
        Self { sums: Vec::with_capacity(len), members: Vec::with_capacity(len) }
    }

    fn push(&mut self, sum: u128, members: u32) {
        self.sums.push(sum);
        self.members.push(members);
    }

    /// These subsets as they are, merged with those of `joined` once `voter` has joined them.
    pub fn merged(&self, joined: &Self, voter: usize, weight: u128) -> Self {
        let mut merged = Self::with_capacity(self.sums.len() + joined.sums.len());
        let [i, j] = merged.merge_start([self, joined], voter, weight, usize::MAX);
        merged.sums.extend(&self.sums[i..]);
        merged.members.extend(&self.members[i..]);
        merged.sums.extend(joined.sums[j..].iter().map(|sum| sum + weight));
        merged.members.extend(joined.members[j..].iter().map(|members| members | 1 << voter));
        merged
    }

    /// From `all` subsets of the voters so far, makes those of one voter more. Only the lighter
    /// half is merged: the heavier half is their complements, in reverse.
    fn set_doubled(&mut self, all: &Self, voter: usize, weight: u128) {
        let half = all.sums.len();
        let total = all.sums[half - 1] + weight;
        let everyone = (2 << voter) - 1;
        self.sums.clear();
        self.members.clear();
        self.merge_start([all, all], voter, weight, half);
        for i in (0..half).rev() {
            self.push(total - self.sums[i], self.members[i] ^ everyone);
        }
    }

    /// Appends `most` subsets of the merge, or until either list ends. Returns how many came
    /// from each.
    fn merge_start(
        &mut self,
        [plain, joined]: [&Self; 2],
        voter: usize,
        weight: u128,
        most: usize,
    ) -> [usize; 2] {
        let mut i = 0;
        let mut j = 0;
        while i < plain.sums.len() && j < joined.sums.len() && i + j < most {
            let without = (plain.sums[i], plain.members[i]);
            let with = (joined.sums[j] + weight, joined.members[j] | 1 << voter);
            // Either list is as likely to be next, so this selects and never branches.
            let lighter = without.0 <= with.0;
            let (sum, members) = std::hint::select_unpredictable(lighter, without, with);
            self.push(sum, members);
            i += usize::from(lighter);
            j += usize::from(!lighter);
        }
        [i, j]
    }
}

/// Winning completions, summed by the low and by the high bits of each half's members.
///
/// Two small tables for a half stay in the cache, where one entry for each subset would not.
pub(crate) struct Completions {
    halves: [[Vec<u64>; 2]; 2],
}

impl Completions {
    pub fn new(voters: [usize; 2]) -> Self {
        let tables =
            |voters: usize| [voters / 2, voters.div_ceil(2)].map(|bits| vec![0; 1 << bits]);
        Self { halves: voters.map(tables) }
    }

    /// Enters every pair of subsets, one from each list, that reaches the quota.
    pub fn sweep(&mut self, lists: [&Subsets; 2], quota: u128) {
        let [first, second] = lists.map(|list| &list.sums[..]);
        let mut completions = [vec![second.len() as u32; first.len()], vec![0; second.len()]];
        // `second[j..]` are known to win with `first[i]`. Each step settles one side's entry; the
        // other is written too, to spare a branch, and is overwritten later.
        let mut i = 0;
        let mut j = second.len();
        while i < first.len() && j > 0 {
            completions[0][i] = (second.len() - j) as u32;
            completions[1][j - 1] = (first.len() - i) as u32;
            let wins = first[i] + second[j - 1] >= quota;
            i += usize::from(!wins);
            j -= usize::from(wins);
        }
        completions[0][i..].fill(second.len() as u32);
        completions[1][..j].fill(0);

        for (([low, high], list), completions) in self.halves.iter_mut().zip(lists).zip(completions)
        {
            let mask = low.len() - 1;
            let bits = low.len().ilog2();
            for (&members, count) in list.members.iter().zip(completions) {
                low[members as usize & mask] += u64::from(count);
                high[members as usize >> bits] += u64::from(count);
            }
        }
    }

    pub fn wins(&self) -> Wins {
        let with_voter =
            self.halves.iter().flatten().flat_map(|table| sums_by_bit(table)).collect();
        Wins { all: self.halves[0][0].iter().sum(), with_voter }
    }
}

/// For each bit of the table's index, the sum of the entries whose index has it set.
pub(crate) fn sums_by_bit(table: &[u64]) -> impl Iterator<Item = u64> {
    (0..table.len().ilog2()).map(|bit| table.chunks(1 << bit).skip(1).step_by(2).flatten().sum())
}
