//! Counts plan after plan of one board, each from the last where that is quicker.
//!
//! A table has how many coalitions weigh at most `t`, for each `t` below the quota. It is padded
//! with zeros in front and to a whole block behind, so that no pass has a ragged end.

use std::marker::PhantomData;

use super::board::Board;
use crate::budget::rates;
use crate::power::engine::cumulative::{self, TableShape};
use crate::power::engine::width::{self, Count, InFull};

pub(super) const BLOCK: usize = 16;

#[derive(Clone)]
pub(super) struct PaddedTable<N> {
    entries: Vec<N>,
    len: usize,
}

impl<N: Count> PaddedTable<N> {
    /// Of no voters.
    pub fn new(len: usize) -> Self {
        let mut entries = vec![N::ONE; BLOCK + len.next_multiple_of(BLOCK)];
        entries[..BLOCK].fill(N::ZERO);
        Self { entries, len }
    }

    #[inline(always)]
    fn copy_from(&mut self, other: &Self) {
        self.entries.copy_from_slice(&other.entries);
    }

    /// Sets a block to `merge` of itself and of the entries `weight` below it.
    #[inline(always)]
    fn merge_block(&mut self, block: usize, weight: usize, merge: impl Fn(N, N) -> N) {
        let start = BLOCK + block * BLOCK;
        let lower: [N; BLOCK] =
            *self.entries[start - weight..].first_chunk().expect("it is padded");
        let entries: &mut [N; BLOCK] =
            self.entries[start..].first_chunk_mut().expect("it is padded");
        for (entry, lower) in entries.iter_mut().zip(lower) {
            *entry = merge(*entry, lower);
        }
    }

    /// Adds a voter, as far as `reach`.
    #[inline(always)]
    fn add(&mut self, weight: usize, reach: usize) {
        for block in (weight / BLOCK..self.len.min(reach).div_ceil(BLOCK)).rev() {
            self.merge_block(block, weight, |without, with| without + with);
        }
    }

    /// Becomes `other` with one more voter.
    #[inline(always)]
    fn extend_from(&mut self, other: &Self, weight: usize) {
        let unchanged = (BLOCK + weight / BLOCK * BLOCK).min(self.entries.len());
        let (low, high) = self.entries.split_at_mut(unchanged);
        low.copy_from_slice(&other.entries[..unchanged]);
        let without = &other.entries[unchanged..];
        let with = &other.entries[unchanged.saturating_sub(weight)..];
        for ((sum, &without), &with) in high.iter_mut().zip(without).zip(with) {
            *sum = without + with;
        }
    }

    /// Takes out a voter that weighs at least a block.
    #[inline(always)]
    fn remove(&mut self, weight: usize) {
        debug_assert!(weight >= BLOCK, "each block needs the ones below it to be done");
        for block in weight / BLOCK..self.len.div_ceil(BLOCK) {
            self.merge_block(block, weight, |all, with| all - with);
        }
    }

    /// Counts afresh. Beyond the weights so far, every coalition is light enough.
    #[inline(always)]
    pub fn fill(&mut self, weights: &[usize]) {
        let mut total = 0;
        // The entries that are filled in, and the number of all coalitions of the voters so far.
        let mut known = 0;
        let mut everyone = N::ONE;
        for &weight in weights {
            total += weight;
            while known < self.len.min(total + 1) {
                self.entries[BLOCK + known..][..BLOCK].fill(everyone);
                known += BLOCK;
            }
            self.add(weight, known);
            everyone = everyone + everyone;
        }
    }

    /// The entries without their padding.
    pub fn at_most(&self) -> &[N] {
        &self.entries[BLOCK..BLOCK + self.len]
    }

    #[inline(always)]
    pub fn swings(&self, weight: usize) -> f64 {
        self.swings_at(self.len, weight)
    }

    /// At a quota from 1 to the table's length.
    #[inline(always)]
    pub fn swings_at(&self, quota: usize, weight: usize) -> f64 {
        cumulative::swings(InFull(PhantomData), &self.entries[BLOCK..BLOCK + quota], weight)
            .to_float()
    }
}

/// What counting costs at one length of table, in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct StepPrice {
    shape: TableShape,
    pub update_ns: f64,
    /// Of a step, less its updates and strides.
    pub step_ns: f64,
}

impl StepPrice {
    pub fn new(board: &Board, len: f64) -> Self {
        let shape = width::table(board.voters, len);
        let step = rates::SEARCH_STEP + rates::SEARCH_VOTER * board.voters as f64;
        Self { shape, update_ns: shape.updates(1.0).work_ns, step_ns: step.work_ns }
    }

    pub fn reading_ns(self, weights: impl IntoIterator<Item = f64>) -> f64 {
        weights.into_iter().map(|weight| self.shape.reading(weight).work_ns).sum()
    }

    /// At most, for a step near the target shares of so many votes.
    pub fn typical_ns(self, board: &Board, votes: f64) -> f64 {
        let ideal = board.tiers.ascending.iter().map(|tier| (tier.share * votes).max(1.0));
        self.step_ns
            + self.reading_ns(ideal)
            + self.update_ns * self.shape.len * board.voters as f64 / 2.0
    }
}

/// Counts plans that mostly start alike, each from the first tier in which it differs from the last.
pub(super) struct PrefixCounter<'a, N> {
    board: &'a Board,
    /// The table at each position holds the fixed voters, and the tiers before that position.
    tables: Vec<PaddedTable<N>>,
    plan: Vec<usize>,
}

impl<'a, N: Count> PrefixCounter<'a, N> {
    #[inline(always)]
    pub fn new(board: &'a Board, len: usize) -> Self {
        let tiers = board.tiers.ascending.len();
        let mut tables = vec![PaddedTable::new(len); tiers + 1];
        for &weight in &board.fixed {
            tables[0].add(weight, usize::MAX);
        }
        Self { board, tables, plan: vec![0; tiers] }
    }

    /// Counts a plan, and returns how many voters that had to add.
    #[inline(always)]
    pub fn count(&mut self, plan: &[usize]) -> usize {
        let shared = self.plan.iter().zip(plan).take_while(|(old, new)| old == new).count();
        let mut added = 0;
        for (tier, &weight) in plan.iter().enumerate().skip(shared) {
            let voters = self.board.tiers.ascending[tier].voters.len();
            let [before, table] =
                self.tables.get_disjoint_mut([tier, tier + 1]).expect("there is one for each tier");
            table.extend_from(before, weight);
            for _ in 1..voters {
                table.add(weight, usize::MAX);
            }
            self.plan[tier] = weight;
            added += voters;
        }
        added
    }

    /// Of the plan last counted.
    #[inline(always)]
    pub fn table(&self) -> &PaddedTable<N> {
        &self.tables[self.plan.len()]
    }
}

/// One plan, counted.
struct Counted<N> {
    table: PaddedTable<N>,
    /// One for each voter who has any.
    weights: Vec<usize>,
}

pub(super) struct Counter<'a, N> {
    board: &'a Board,
    /// The plan that the next count may start from.
    kept: Counted<N>,
    latest: Counted<N>,
}

impl<'a, N: Count> Counter<'a, N> {
    pub fn new(board: &'a Board, len: usize) -> Self {
        let empty = || Counted { table: PaddedTable::new(len), weights: Vec::new() };
        Self { board, kept: empty(), latest: empty() }
    }

    /// Counts a plan, and returns how many entries that updated.
    #[inline(always)]
    pub fn count(&mut self, plan: &[usize]) -> usize {
        /// A pass that takes a voter out waits for its own results, so it counts for more.
        const PASSES_A_CHANGE: usize = 3;

        let Counted { table: before, weights: old } = &self.kept;
        let Counted { table, weights: new } = &mut self.latest;
        new.clear();
        for (tier, &weight) in self.board.tiers.ascending.iter().zip(plan) {
            for _ in &tier.voters {
                new.push(weight);
            }
        }
        new.extend(&self.board.fixed);

        // The entries to update when counting afresh, and when changing the kept table.
        let mut afresh = table.len;
        let mut total = 0;
        for &weight in &*new {
            total += weight;
            afresh += table.len.min(total).saturating_sub(weight) + BLOCK;
        }
        let changes = || old.iter().zip(&*new).filter(|(old, new)| old != new);
        let changing = (1 + PASSES_A_CHANGE * changes().count()) * table.len;

        if old.is_empty() || afresh <= changing || changes().any(|(&old, _)| old < BLOCK) {
            table.fill(new);
            return afresh;
        }
        table.copy_from(before);
        for (&old, &new) in changes() {
            table.remove(old);
            table.add(new, usize::MAX);
        }
        changing
    }

    /// The swings of a voter with this weight, in the plan last counted.
    #[inline(always)]
    pub fn swings(&self, weight: usize) -> f64 {
        if weight == 0 { 0.0 } else { self.latest.table.swings(weight) }
    }

    /// Makes the plan last counted the one that the next start from.
    pub fn keep(&mut self) {
        std::mem::swap(&mut self.kept, &mut self.latest);
    }
}
