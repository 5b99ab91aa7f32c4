//! Tries every plan that could beat a known one, to prove which is the fairest.
//!
//! The search is depth first, a tier at a time from the lowest, and plans that start alike share
//! their tables. Equal weights have equal power, so where two tiers' target shares are too far apart
//! for equal power to beat the best known score, only plans that give the higher one more votes are tried.

use super::board::{Board, MAX_TABLE_BYTES, Weights};
use super::counter::{PrefixCounter, StepPrice};
use super::ranges::Ranges;
use super::shortlist::Shortlist;
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::width::{Count, in_lanes, with_count};

/// The search is cut into at least this many tasks, where it has so many, to keep threads busy.
const MIN_TASKS: usize = 64;

pub(super) struct Proof<'a> {
    board: &'a Board,
    votes: usize,
    ranges: Ranges,
    /// See [`Board::min_gaps`].
    gaps: Vec<usize>,
}

impl<'a> Proof<'a> {
    pub fn new(board: &'a Board, votes: usize, to_beat: f64) -> Self {
        Self { board, votes, ranges: board.ranges(votes), gaps: board.min_gaps(to_beat) }
    }

    /// The work of trying every plan, if their tables fit.
    pub fn work_ns(&self) -> Option<f64> {
        let board = self.board;
        let tiers = &board.tiers.ascending;
        let len = board.table_length(self.votes) as f64;
        let counting_bytes = self.votes as f64 * 8.0;
        if !board.prefix_tables_fit(self.votes) || counting_bytes > MAX_TABLE_BYTES {
            return None;
        }

        let price = StepPrice::new(board, len);
        // From one plan to the next, mostly just the three highest tiers are added again.
        let passes: usize = tiers.iter().rev().take(3).map(|tier| tier.voters.len() + 1).sum();
        // Most plans give the lowest tiers very few votes, which are slow to take out.
        let typical_weight =
            |rank: usize| ((self.votes * rank * rank) as f64 / tiers.len().pow(3) as f64).max(1.0);
        let reading_ns = price.reading_ns((1..=tiers.len()).map(typical_weight)) / 2.0;
        let plan_ns = price.step_ns / 2.0 + reading_ns + price.update_ns * len * passes as f64;
        Some(self.ascending_plans().min(self.plans_within_ranges()) * plan_ns)
    }

    /// An upper bound on the plans to try, from the ranges alone. The highest tier has no choice.
    fn plans_within_ranges(&self) -> f64 {
        (0..self.gaps.len() - 1).map(|tier| self.ranges.width(tier) as f64).product()
    }

    /// An upper bound on the plans to try, from the order of the weights alone.
    ///
    /// An ascending plan is a sum of "lifts", each of which adds one vote to every tier from some
    /// tier up. So this counts the ways to make change for the free votes, with lifts as the coins.
    fn ascending_plans(&self) -> f64 {
        let tiers = &self.board.tiers;
        let forced_by = |(tier, gap): (usize, &usize)| gap * tiers.districts_from(tier);
        let forced: usize = self.gaps.iter().enumerate().map(forced_by).sum();
        let Some(free) = self.votes.checked_sub(forced) else { return 0.0 };
        let mut ways = vec![0.0; free + 1];
        ways[0] = 1.0;
        // The weight of the highest tier follows from the rest, if the votes divide among its voters.
        for tier in 0..self.gaps.len() - 1 {
            let lift = tiers.districts_from(tier);
            for amount in lift..=free {
                ways[amount] += ways[amount - lift];
            }
        }
        ways.iter().sum()
    }

    pub fn run(&self, workers: &Workers) -> Result<Shortlist<Weights>> {
        let try_all = |start| {
            with_count!(
                self.board.voters,
                N => in_lanes::<N, _>(#[inline(always)] || self.try_all::<N>(start, workers))
            )
        };
        let mut shortlist = Shortlist::EMPTY;
        for found in workers.map(self.starts(), try_all)? {
            shortlist.merge(found);
        }
        Ok(shortlist)
    }

    /// Every way to begin a plan, each of which is one task.
    fn starts(&self) -> Vec<Weights> {
        let mut starts = vec![Vec::new()];
        while starts.len() < MIN_TASKS
            && starts.first().is_some_and(|start| start.len() + 2 < self.gaps.len())
        {
            let mut longer = Vec::new();
            for start in &starts {
                for weight in self.choices(start) {
                    longer.push([start, &[weight][..]].concat());
                }
            }
            starts = longer;
        }
        starts
    }

    /// The weights that the next tier may have, after those of `plan`.
    #[inline(always)]
    fn choices(&self, plan: &[usize]) -> std::ops::Range<usize> {
        let tiers = &self.board.tiers;
        let next = plan.len();
        // The districts that have no weight yet, and the votes that the gaps above this tier take.
        let mut districts = 0;
        let mut forced = 0;
        let mut above_next = 0;
        // The votes that the ranges of the higher tiers need, and have room for.
        let mut min_above = 0;
        let mut max_above = 0;
        for (offset, tier) in tiers.ascending[next..].iter().enumerate() {
            if offset > 0 {
                above_next += self.gaps[next + offset];
                min_above += self.ranges.min[next + offset] * tier.voters.len();
                max_above += self.ranges.max[next + offset] * tier.voters.len();
            }
            districts += tier.voters.len();
            forced += above_next * tier.voters.len();
        }

        let left = self.votes - tiers.total(plan);
        let size = tiers.ascending[next].voters.len();
        let min = self.ranges.min[next]
            .max(plan.last().unwrap_or(&0) + self.gaps[next])
            .max(left.saturating_sub(max_above).div_ceil(size));
        let max = self.ranges.max[next]
            .min(left.saturating_sub(forced) / districts)
            .min(left.saturating_sub(min_above) / size);
        min..max + 1
    }

    /// Tries every plan that starts with `plan`, depth first.
    #[inline(always)]
    fn try_all<N: Count>(
        &self,
        mut plan: Weights,
        workers: &Workers,
    ) -> Result<Shortlist<Weights>> {
        let board = self.board;
        let tiers = &board.tiers.ascending;
        let mut shortlist = Shortlist::EMPTY;
        let mut swings = vec![0.0; tiers.len()];

        let mut counter = PrefixCounter::<N>::new(board, board.table_length(self.votes));

        // The weights that are still to be tried at each depth. The start leaves one choice each.
        let mut pending: Vec<_> = plan.drain(..).map(|weight| weight..weight + 1).collect();
        let given = pending.len();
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
            plan.push(weight);
            if plan.len() == tiers.len() {
                counter.count(&plan);
                for (entry, &weight) in swings.iter_mut().zip(&plan) {
                    *entry = counter.table().swings(weight);
                }
                if let Some(deviation) = board.deviation(&mut swings) {
                    shortlist.offer(deviation, || plan.clone());
                }
                plan.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::ranges::VoteLimits;
    use super::super::target::{Population, Target};
    use super::super::tiers::Tiers;
    use super::*;
    use crate::oracle::seeded;
    use crate::power::model::Quota;
    use crate::power::request::Measure;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn pruning_by_any_score_that_can_be_beaten_keeps_the_fairest(
            people in prop::collection::vec(1..40u128, 1..8),
            votes in 8..40usize,
            measure in prop::sample::select(vec![Measure::WorstRelative, Measure::RelativeRange, Measure::TotalAbsolute, Measure::AbsoluteRange]),
        ) {
            let shares = people.iter().map(|&each| each as f64 / people.iter().sum::<u128>() as f64).collect();
            let populations = people.iter().map(|&people| Population { people, voters: 1 }).collect();
            let target = Target { populations, shares, measure };
            let tiers = Tiers::new(&target);
            let quota = Quota::parse("3/5", "quota")?;
            let board = Board { tiers, fixed: vec![2], quota, measure, voters: people.len() + 1, limits: VoteLimits::NONE };
            let best = |to_beat| Proof::new(&board, votes, to_beat).run(&Workers::for_tests()).unwrap().best();
            let Some(fairest) = best(1e9) else { return Ok(()) };
            prop_assert!((best(fairest).unwrap() - fairest).abs() < 1e-12);
        }
    }
}
