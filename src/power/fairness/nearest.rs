//! Counts the plans of one total exactly, those nearest to the ideal first.
//!
//! The plans come from one [shell](super::shell) after another, each with about twice as many as the
//! last. Neighbours in a shell differ only in their highest tiers, so they share most of a count,
//! and the swings of a few districts are enough to reject most of them.

use super::board::{Board, Weights};
use super::counter::{PaddedTable, PrefixCounter, StepPrice};
use super::forecast::{Forecast, MAX_VOTERS};
use super::shell::{Part, Shell, Step};
use super::shortlist::Shortlist;
use crate::budget::{Workers, rates};
use crate::error::Result;
use crate::power::engine::width::{Count, in_lanes, with_count};

/// A shell ends `1 + GROWTH / tiers` times as far out as it starts, which about doubles the volume.
const GROWTH: f64 = 1.6;

/// The work between two checks of the cancel flag.
const BATCH_NS: f64 = 50e3;

/// One run of the search. Like a chain of annealing, it stops by counted work and not by the clock.
pub(super) struct Scan<'a> {
    pub forecast: &'a Forecast,
    pub votes: usize,
    pub part: Part,
    /// The distance that earlier scans have reached, or zero.
    pub from: f64,
    /// No plan with a worse score is wanted.
    pub to_beat: f64,
    pub work_ns: f64,
}

pub(super) struct Scanned {
    pub shortlist: Shortlist<Weights>,
    /// Every plan nearer than this has been tried. Infinite once none is left.
    pub reached: f64,
    pub spent_ns: f64,
}

impl Scan<'_> {
    /// Whether a scan at this total is worth making, and its tables fit.
    pub fn suits(board: &Board, forecast: &Forecast, votes: usize) -> bool {
        forecast.holds_at(board, votes) && board.prefix_tables_fit(votes)
    }

    pub fn run(&self, board: &Board, workers: &Workers) -> Result<Scanned> {
        debug_assert!(board.voters <= MAX_VOTERS, "a larger board has no forecast");
        with_count!(
            board.voters,
            N => in_lanes::<N, _>(#[inline(always)] || self.scan::<N>(board, workers));
            0..32 => u32,
            _ => u64
        )
    }

    #[inline(always)]
    fn scan<N: Count>(&self, board: &Board, workers: &Workers) -> Result<Scanned> {
        let tiers = board.tiers.ascending.len();
        let len = board.table_length(self.votes);
        let price = ScanPrice::new(board, self.votes);
        let mut counter = PrefixCounter::<N>::new(board, len);
        let mut shell = Shell::new(board, self.forecast, self.votes, self.part);
        let mut swings = vec![0.0; tiers];

        let mut shortlist = Shortlist::EMPTY;
        let mut to_beat = self.to_beat;
        let mut reached = self.from;
        let mut end = self.end_of_shell(reached);
        shell.start(reached..end, to_beat);

        let mut spent_ns = 0.0;
        while spent_ns < self.work_ns && reached.is_finite() {
            workers.check()?;
            let until_ns = self.work_ns.min(spent_ns + BATCH_NS);
            while spent_ns < until_ns {
                spent_ns += price.step_ns;
                match shell.step() {
                    Step::Between => {}
                    Step::Plan => {
                        let passes = counter.count(&shell.plan);
                        let read = read(board, counter.table(), &shell.plan, to_beat, &mut swings);
                        spent_ns += price.pass_ns * passes as f64 + price.reading_ns[read];
                        if read == tiers
                            && let Some(deviation) = board.deviation(&mut swings)
                            && deviation.measured <= to_beat
                        {
                            shortlist.offer(deviation, || shell.plan.clone());
                            to_beat = to_beat.min(shortlist.to_enter());
                        }
                    }
                    Step::Finished if shell.has_outside => {
                        reached = end;
                        end = self.end_of_shell(reached);
                        shell.start(reached..end, to_beat);
                        spent_ns += rates::SEARCH_STEP.work_ns;
                    }
                    Step::Finished => {
                        reached = f64::INFINITY;
                        break;
                    }
                }
            }
        }
        Ok(Scanned { shortlist, reached, spent_ns })
    }

    /// The first shell reaches only as far as half a vote for the highest tier but one.
    fn end_of_shell(&self, start: f64) -> f64 {
        let tiers = self.forecast.ideal.len();
        let half_a_vote =
            self.forecast.distance.scale(tiers - 2) * (0.5 / self.votes as f64).powi(2);
        half_a_vote.max(start * (1.0 + GROWTH / tiers as f64))
    }
}

/// Reads each tier's swings into `swings`, and stops early if two are too far apart for the plan
/// to reach `to_beat`. Returns how many tiers passed, which is all of them if it may reach it.
#[inline(always)]
fn read<N: Count>(
    board: &Board,
    table: &PaddedTable<N>,
    plan: &[usize],
    to_beat: f64,
    swings: &mut [f64],
) -> usize {
    let min_ratio = board.min_ratio(to_beat);
    let mut lowest = f64::INFINITY;
    let mut highest = 0f64;
    for (index, (tier, &weight)) in board.tiers.ascending.iter().zip(plan).enumerate() {
        swings[index] = table.swings(weight);
        let swings_per_share = swings[index] / tier.share;
        lowest = lowest.min(swings_per_share);
        highest = highest.max(swings_per_share);
        if lowest < min_ratio * highest {
            return index;
        }
    }
    plan.len()
}

/// What the parts of a scan cost at one total, in nanoseconds.
struct ScanPrice {
    step_ns: f64,
    /// Of adding one voter to a table.
    pass_ns: f64,
    /// Of judging a plan, for each result of [`read`].
    reading_ns: Vec<f64>,
}

impl ScanPrice {
    fn new(board: &Board, votes: usize) -> Self {
        let len = board.table_length(votes) as f64;
        let price = StepPrice::new(board, len);
        let mut reading_ns = Vec::new();
        let mut so_far_ns = rates::SCAN_PLAN.work_ns;
        for tier in &board.tiers.ascending {
            let weight = (tier.share * votes as f64).max(1.0);
            so_far_ns += rates::SCAN_TIER.work_ns + price.reading_ns([weight]);
            reading_ns.push(so_far_ns);
        }
        reading_ns.push(so_far_ns + rates::SCAN_TIER.work_ns * board.tiers.ascending.len() as f64);
        let pass_ns = rates::SCAN_TIER.work_ns + price.update_ns * len;
        Self { step_ns: rates::SCAN_STEP.work_ns, pass_ns, reading_ns }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::proof::Proof;
    use super::super::ranges::VoteLimits;
    use super::super::target::{Population, Target};
    use super::super::tiers::Tiers;
    use super::*;
    use crate::oracle::seeded;
    use crate::power::model::Quota;
    use crate::power::request::Measure;

    fn board(people: &[u128], measure: Measure, limits: VoteLimits) -> Board {
        let everyone = people.iter().sum::<u128>() as f64;
        let shares = people.iter().map(|&each| each as f64 / everyone).collect();
        let populations = people.iter().map(|&people| Population { people, voters: 1 }).collect();
        Board {
            tiers: Tiers::new(&Target { populations, shares, measure }),
            fixed: vec![2],
            quota: Quota::parse("3/5", "quota").unwrap(),
            measure,
            voters: people.len() + 1,
            limits,
        }
    }

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn scans_that_share_out_every_plan_and_pause_find_the_fairest(
            people in prop::collection::vec(1..20u128, 4..8),
            votes in 12..40usize,
            max_votes in 5..40usize,
            vote_tolerance in prop::option::of(0.2..0.9),
            measure in prop::sample::select(vec![Measure::WorstRelative, Measure::RelativeRange, Measure::TotalAbsolute, Measure::AbsoluteRange]),
        ) {
            let board = board(&people, measure, VoteLimits { max_votes, vote_tolerance, ..VoteLimits::NONE });
            let workers = Workers::for_tests();
            prop_assume!(Forecast::is_possible(&board));
            let forecast = Forecast::fit(&board, votes, &workers)?.expect("the districts have power");

            let mut found = Shortlist::EMPTY;
            for index in 0..3 {
                let mut from = 0.0;
                for work_ns in [3000.0, f64::INFINITY] {
                    let part = Part { index, of: 3 };
                    let scan = Scan { forecast: &forecast, votes, part, from, to_beat: found.to_enter(), work_ns };
                    let scanned = scan.run(&board, &workers)?;
                    from = scanned.reached;
                    found.merge(scanned.shortlist);
                }
            }
            let fairest = Proof::new(&board, votes, 1e9).run(&workers)?.best();
            prop_assert_eq!(found.best().is_some(), fairest.is_some());
            prop_assert!(found.best().zip(fairest).is_none_or(|(got, want)| (got - want).abs() < 1e-12));
        }
    }
}
