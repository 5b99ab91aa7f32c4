//! Tries every plan that could beat a known one, to prove which is the fairest.
//!
//! Equal weights have equal power. So where two tiers' shares are too far apart for equal power to
//! beat the known figure, the higher must have more votes. Plans that start alike share a table.

use super::board::{Board, Weights};
use super::counter::{Table, Tariff};
use super::shortlist::Shortlist;
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::width::{self, Count, in_lanes, with_count};
use crate::power::request::Measure;

/// The most that a thread's tables, one for each tier, may take.
pub(super) const MOST_BYTES: f64 = 4e6;

pub(super) struct Proof<'a> {
    board: &'a Board,
    votes: usize,
    /// For each tier, how much more than the last it must weigh: 0 or 1. The first weighs at least 1.
    steps: Vec<usize>,
}

impl<'a> Proof<'a> {
    pub fn new(board: &'a Board, votes: usize, to_beat: f64) -> Self {
        let may_tie = |low: f64, high: f64| match board.measure {
            Measure::WorstRelative => high * (1.0 - to_beat) <= low * (1.0 + to_beat),
            // Some voter is at or above its share, so none is further below than the range.
            Measure::RelativeRange => (1.0 - to_beat) * (high / low - 1.0) <= to_beat,
            Measure::TotalAbsolute | Measure::AbsoluteRange => high - low <= to_beat,
        };
        let steps = board
            .tiers
            .ascending
            .windows(2)
            .map(|pair| usize::from(!may_tie(pair[0].share * (1.0 + 1e-9), pair[1].share)));
        Self { board, votes, steps: std::iter::once(1).chain(steps).collect() }
    }

    /// The work of trying every plan, if their tables fit. A cap only makes it less.
    pub fn work_ns(&self) -> Option<f64> {
        let (board, tiers, len) =
            (self.board, &self.board.tiers, self.board.table_length(self.votes) as f64);
        if (tiers.ascending.len() + 1) as f64 * (len + 32.0) * width::bytes(board.voters)
            > MOST_BYTES
            || self.votes as f64 * 8.0 > MOST_BYTES
        {
            return None;
        }
        // The ways to make each amount from the lifts, beyond those that the steps force.
        let forced: usize = self
            .steps
            .iter()
            .enumerate()
            .map(|(tier, step)| step * tiers.districts_from(tier))
            .sum();
        let Some(free) = self.votes.checked_sub(forced) else { return Some(0.0) };
        let mut ways = vec![0.0; free + 1];
        ways[0] = 1.0;
        // The weight of the highest tier follows from the rest, if the votes divide among its voters.
        for lift in (0..self.steps.len() - 1).map(|tier| tiers.districts_from(tier)) {
            (lift..=free).for_each(|amount| ways[amount] += ways[amount - lift]);
        }
        let (tariff, plans) = (Tariff::new(board, len), ways.iter().sum::<f64>());
        let highest: usize =
            tiers.ascending.iter().rev().take(3).map(|tier| tier.voters.len() + 1).sum();
        // Most plans give the lowest tiers very few votes, which are slow to take out.
        let weights = (1..=self.steps.len())
            .map(|rank| (self.votes * rank * rank) as f64 / self.steps.len().pow(3) as f64);
        let reading_ns = tariff.reading_ns(weights.map(|weight| weight.max(1.0))) / 2.0;
        Some(plans * (tariff.step_ns / 2.0 + reading_ns + tariff.update_ns * len * highest as f64))
    }

    pub fn run(&self, workers: &Workers) -> Result<Shortlist<Weights>> {
        let (mut starts, mut shortlist) = (vec![Vec::new()], Shortlist::EMPTY);
        while starts.len() < 64
            && starts.first().is_some_and(|start| start.len() + 2 < self.steps.len())
        {
            starts = starts
                .iter()
                .flat_map(|start| self.choices(start).map(|weight| [start, &[weight][..]].concat()))
                .collect();
        }
        let try_all = |start| with_count!(self.board.voters, N => in_lanes::<N, _>(#[inline(always)] || self.try_all::<N>(start, workers)));
        workers.map(starts, try_all)?.into_iter().for_each(|other| shortlist.merge(other));
        Ok(shortlist)
    }

    /// The weights that the next tier may have, after those of `plan`.
    #[inline(always)]
    fn choices(&self, plan: &[usize]) -> std::ops::Range<usize> {
        let (tiers, at) = (&self.board.tiers, plan.len());
        let (mut above, mut districts, mut forced) = (0, 0, 0);
        for (offset, tier) in tiers.ascending[at..].iter().enumerate() {
            above += if offset > 0 { self.steps[at + offset] } else { 0 };
            (districts, forced) =
                (districts + tier.voters.len(), forced + above * tier.voters.len());
        }
        let left = self.votes - tiers.total(plan);
        let (least, most) = (
            plan.last().unwrap_or(&0) + self.steps[at],
            (left.saturating_sub(forced) / districts).min(tiers.cap),
        );
        // The highest tier takes all that is left.
        (if at + 1 == self.steps.len() { least.max(left.div_ceil(districts)) } else { least })
            ..most + 1
    }

    /// Tries every plan that starts with `plan`, depth first.
    #[inline(always)]
    fn try_all<N: Count>(
        &self,
        mut plan: Weights,
        workers: &Workers,
    ) -> Result<Shortlist<Weights>> {
        let (board, tiers, mut shortlist) =
            (self.board, &self.board.tiers.ascending, Shortlist::EMPTY);
        let mut tables = vec![Table::<N>::new(board.table_length(self.votes)); tiers.len() + 1];
        board.fixed.iter().for_each(|&weight| tables[0].add(weight, usize::MAX));
        let mut pending: Vec<_> = plan.drain(..).map(|weight| weight..weight + 1).collect();
        let (mut figures, given) = (vec![0.0; tiers.len()], pending.len());
        loop {
            let depth = plan.len();
            if pending.len() == depth {
                pending.push(self.choices(&plan));
            }
            let Some(weight) = pending[depth].next() else {
                pending.pop();
                if plan.pop().is_none() || depth <= given {
                    return Ok(shortlist);
                }
                workers.check()?;
                continue;
            };
            let [before, table] =
                tables.get_disjoint_mut([depth, depth + 1]).expect("there is one for each tier");
            table.copy_from(before);
            tiers[depth].voters.iter().for_each(|_| table.add(weight, usize::MAX));
            plan.push(weight);
            if plan.len() == tiers.len() {
                figures
                    .iter_mut()
                    .zip(&plan)
                    .for_each(|(figure, &weight)| *figure = table.swings(weight));
                board
                    .deviation(&mut figures)
                    .inspect(|&deviation| shortlist.offer(deviation, || plan.clone()));
                plan.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::target::Target;
    use super::super::tiers::Tiers;
    use super::*;
    use crate::oracle::seeded;
    use crate::power::model::Quota;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn pruning_by_any_figure_that_can_be_beaten_keeps_the_fairest(
            people in prop::collection::vec(1..40u128, 1..8),
            votes in 8..40usize,
            measure in prop::sample::select(vec![Measure::WorstRelative, Measure::RelativeRange, Measure::TotalAbsolute, Measure::AbsoluteRange]),
        ) {
            let shares = people.iter().map(|&each| each as f64 / people.iter().sum::<u128>() as f64).collect();
            let target = Target { populations: people.iter().map(|&each| (each, 1)).collect(), shares, measure };
            let (tiers, quota) = (Tiers::new(&target, usize::MAX), Quota::parse("3/5", "quota")?);
            let board = Board { tiers, fixed: vec![2], quota, measure, voters: people.len() + 1 };
            let best = |to_beat| Proof::new(&board, votes, to_beat).run(&Workers::for_tests()).unwrap().best();
            let Some(fairest) = best(1e9) else { return Ok(()) };
            prop_assert!((best(fairest).unwrap() - fairest).abs() < 1e-12);
        }
    }
}
