//! The fewest votes that are fair enough.
//!
//! More votes are not always fairer, so no total rules another out. Rising probes find one that
//! will do. The totals below it then get a short turn, or a sample of them does. The rest of the
//! work goes, round by round, to those that have come nearest for the least work.
//!
//! A turn scans the plans nearest to the ideal, and then anneals from the best of them. A scan needs
//! a forecast of power that fits the board. Without one, a turn only anneals, and the search takes
//! several times as long.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::annealing::{Chain, Stage};
use super::board::{Board, Weights};
use super::counter::StepPrice;
use super::forecasts::Forecasts;
use super::nearest::Scan;
use super::shell::Part;
use super::shortlist::Shortlist;
use crate::budget::Workers;
use crate::error::Result;

/// The share of its work that the search takes, where the totals that matter can be scanned.
const SCANNING_SHARE: f64 = 0.14;

/// Above this total, that share grows with the square of the total, since there are more totals to
/// try and each count takes longer.
const MODEST_VOTES: f64 = 1500.0;

/// The work that a total gets as a probe, and when it is screened, in steps of annealing.
const PROBE_STEPS: f64 = 2000.0;
const SCREEN_STEPS: f64 = 100.0;

/// A turn that scans gives this share of its work to annealing.
const ANNEALING_SHARE: f64 = 0.3;

/// The probes together, the screening, and the forecasts each take no more than one part in this
/// many of the work.
const PHASE_PARTS: f64 = 5.0;

/// The totals that get a turn in one round.
const ROUND: usize = 16;

/// Totals are tried in order of their best score times `steps_spent.powf(WORK_EXPONENT)`, so that one
/// total cannot take all the work.
const WORK_EXPONENT: f64 = 0.1;

/// What it takes to set a turn up, beside counting its start.
const TURN_START_NS: f64 = 30e3;

/// The fairest plan found at one total.
#[derive(Clone)]
struct Tried {
    score: f64,
    plan: Weights,
    /// The distance that its scans have reached. Infinite once they have tried every plan.
    reached: f64,
    work_ns: f64,
}

/// The totals that have been tried, and the work that they took.
struct TotalsSearch<'a> {
    board: &'a Board,
    tolerance: f64,
    /// By the districts' votes.
    tried: BTreeMap<usize, Tried>,
    /// The totals that have had a turn, including those that no plan has.
    asked: BTreeSet<usize>,
    forecasts: Forecasts<'a>,
    /// The most work, which only a search that cannot scan takes.
    max_ns: f64,
    spent_ns: f64,
    /// How many have run. Each takes the next number as its seed.
    turns: u64,
    workers: &'a Workers,
}

pub(super) struct Fewest {
    pub plan: Weights,
    pub spent_ns: f64,
}

/// The plan with the fewest of at most `max_votes` votes that is within the tolerance, or else the
/// fairest at any total. Some plan must have exactly `max_votes`.
pub(super) fn find(
    board: &Board,
    max_votes: usize,
    tolerance: f64,
    work_ns: f64,
    workers: &Workers,
) -> Result<Fewest> {
    let mut search = TotalsSearch {
        board,
        tolerance,
        tried: BTreeMap::new(),
        asked: BTreeSet::new(),
        forecasts: Forecasts::new(board, max_votes, work_ns / PHASE_PARTS),
        max_ns: work_ns,
        spent_ns: 0.0,
        turns: 0,
        workers,
    };
    let min_votes = lowest_total(board, max_votes, workers)?;
    search.probe(min_votes, max_votes)?;
    search.screen(min_votes..search.best_total().unwrap_or(max_votes + 1))?;

    while search.spent_ns < search.budget_ns() && search.best_total() != Some(min_votes) {
        let below = search.best_total().unwrap_or(max_votes + 1);
        let totals = search.most_promising(below);
        if totals.is_empty() {
            break;
        }
        let neighbours = search.new_neighbours(&totals, min_votes..below);
        let share_ns = (search.budget_ns() - search.spent_ns).max(search.small_ns()) / ROUND as f64;
        // Each total's work doubles.
        search.run(totals, |search, votes| search.tried[&votes].work_ns.min(share_ns))?;
        search.run(neighbours, |_, votes| (SCREEN_STEPS * step_ns(board, votes)).min(share_ns))?;
    }
    Ok(Fewest { plan: search.tried[&search.leader()].plan.clone(), spent_ns: search.spent_ns })
}

/// The ranges rule out every total below this one, which is no more than `max_votes`.
fn lowest_total(board: &Board, max_votes: usize, workers: &Workers) -> Result<usize> {
    let mut votes = board.tiers.districts_from(0);
    while votes < max_votes && !board.ranges(votes).may_add_up_to(&board.tiers, votes) {
        workers.check()?;
        votes += 1;
    }
    Ok(votes)
}

fn step_ns(board: &Board, votes: usize) -> f64 {
    let total = votes + board.fixed.iter().sum::<usize>();
    StepPrice::new(board, total as f64 / 2.0).typical_ns(board, votes as f64)
}

impl TotalsSearch<'_> {
    /// The fewest votes so far that are within the tolerance.
    fn best_total(&self) -> Option<usize> {
        self.tried.iter().find(|(_, tried)| tried.score <= self.tolerance).map(|(&votes, _)| votes)
    }

    /// The total that would be the answer now.
    fn leader(&self) -> usize {
        let fairest = || self.tried.iter().min_by(|(_, a), (_, b)| a.score.total_cmp(&b.score));
        self.best_total().unwrap_or_else(|| *fairest().expect("a total was tried").0)
    }

    /// The work for the whole search, as things stand.
    fn budget_ns(&self) -> f64 {
        let votes = self.leader();
        if self.forecasts.at(votes).is_none() {
            return self.max_ns;
        }
        let size = (votes as f64 / MODEST_VOTES).max(1.0);
        (SCANNING_SHARE * size * size).min(1.0) * self.max_ns
    }

    /// The most work for one screening turn, and the least for a round.
    fn small_ns(&self) -> f64 {
        self.budget_ns() / ROUND as f64
    }

    /// Tries totals that rise by a quarter each, two at a time, until one is good enough.
    fn probe(&mut self, min_votes: usize, max_votes: usize) -> Result<()> {
        let next =
            |&votes: &usize| (votes < max_votes).then(|| max_votes.min(votes + votes / 4 + 1));
        let probes: Vec<_> = std::iter::successors(Some(min_votes), next).collect();
        let max_ns = self.max_ns / PHASE_PARTS / probes.len() as f64;
        for totals in probes.chunks(2) {
            if self.best_total().is_some() {
                break;
            }
            self.run(totals.to_vec(), |search, votes| {
                (PROBE_STEPS * step_ns(search.board, votes)).min(max_ns)
            })?;
        }
        Ok(())
    }

    /// Gives a short turn to as many of these totals as the work allows, evenly spaced.
    fn screen(&mut self, totals: Range<usize>) -> Result<()> {
        let left_ns = self.budget_ns() - self.spent_ns;
        if left_ns <= 0.0 {
            return Ok(());
        }
        let board = self.board;
        let turn_ns = |votes| SCREEN_STEPS * step_ns(board, votes);
        let typical_ns = turn_ns(totals.start.midpoint(totals.end)) + TURN_START_NS;
        let stride = (PHASE_PARTS * totals.len() as f64 * typical_ns / left_ns).ceil().max(1.0);

        let is_new = |votes: &usize| !self.asked.contains(votes);
        let totals = totals.rev().step_by(stride as usize).filter(is_new).collect();
        self.run(totals, |search, votes| turn_ns(votes).min(search.small_ns()))
    }

    /// The totals for the next round. See [`WORK_EXPONENT`].
    fn most_promising(&self, below: usize) -> Vec<usize> {
        let mut ranked = Vec::new();
        for (&votes, tried) in self.tried.range(..below) {
            let steps_spent = tried.work_ns / step_ns(self.board, votes);
            let rank = tried.score * steps_spent.powf(WORK_EXPONENT);
            if rank.is_finite() && tried.reached.is_finite() {
                ranked.push((rank, votes));
            }
        }
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(ROUND).map(|(_, votes)| votes).collect()
    }

    /// The totals beside these that have had no turn. Good totals come in runs, since the smallest
    /// districts' ideal weights change slowly with the total.
    fn new_neighbours(&self, totals: &[usize], within: Range<usize>) -> Vec<usize> {
        let beside = totals.iter().flat_map(|&votes| [votes - 1, votes + 1]);
        let is_new = |votes: &usize| within.contains(votes) && !self.asked.contains(votes);
        Vec::from_iter(BTreeSet::from_iter(beside.filter(is_new)))
    }

    /// Gives each total a turn, of the length that `work` sets.
    fn run(&mut self, totals: Vec<usize>, work: impl Fn(&Self, usize) -> f64 + Sync) -> Result<()> {
        self.spent_ns += self.forecasts.fit(&totals, self.workers)?;
        self.asked.extend(&totals);
        let tasks: Vec<_> = totals.into_iter().zip(self.turns..).collect();
        let results =
            self.workers.map(&tasks, |&(votes, seed)| self.turn(votes, seed, work(self, votes)))?;
        self.turns += tasks.len() as u64;
        self.spent_ns += TURN_START_NS * tasks.len() as f64;
        for result in results.into_iter().flatten() {
            self.record(result);
        }
        Ok(())
    }

    /// Goes on from the best plan so far at this total, or at a slightly lower one if the limits
    /// allow no plan at this one. `None` if they allow neither. The result has the work of this
    /// turn alone.
    fn turn(&self, votes: usize, seed: u64, work_ns: f64) -> Result<Option<Tried>> {
        let mut tried = match self.tried.get(&votes) {
            Some(before) => Tried { work_ns: 0.0, ..before.clone() },
            None => {
                let nearby = votes.saturating_sub(self.board.tiers.districts_from(0))..=votes;
                let Some(plan) = self.board.apportion(nearby, self.workers)? else {
                    return Ok(None);
                };
                Tried { score: f64::INFINITY, plan, reached: 0.0, work_ns: 0.0 }
            }
        };
        let votes = self.board.tiers.total(&tried.plan);
        let step_ns = step_ns(self.board, votes);

        let mut annealing_ns = work_ns;
        if let Some(forecast) = self.forecasts.at(votes) {
            annealing_ns *= ANNEALING_SHARE;
            let scan = Scan {
                forecast,
                votes,
                part: Part::WHOLE,
                from: tried.reached,
                to_beat: tried.score,
                work_ns: work_ns - annealing_ns,
            };
            let scanned = scan.run(self.board, self.workers)?;
            tried.take_best(scanned.shortlist);
            tried.reached = scanned.reached;
            tried.work_ns += scanned.spent_ns;
        }

        // A chain counts its start, so even an empty one gives a score to a total that has none.
        if tried.score.is_infinite() || tried.reached.is_finite() {
            let chain =
                Chain { stage: Stage::Explore, start: &tried.plan, seed, work_ns: annealing_ns };
            tried.take_best(chain.run(self.board, self.workers)?);
            tried.work_ns += annealing_ns;
        }
        tried.work_ns += 2.0 * step_ns;
        Ok(Some(tried))
    }

    /// Files a result under its plan's own total.
    fn record(&mut self, mut result: Tried) {
        let votes = self.board.tiers.total(&result.plan);
        self.spent_ns += result.work_ns;
        if let Some(before) = self.tried.remove(&votes) {
            result.work_ns += before.work_ns;
            result.reached = result.reached.max(before.reached);
            if before.score <= result.score {
                result.score = before.score;
                result.plan = before.plan;
            }
        }
        self.tried.insert(votes, result);
    }
}

impl Tried {
    fn take_best(&mut self, found: Shortlist<Weights>) {
        if let Some((deviation, plan)) = found.entries.into_iter().next()
            && deviation.measured < self.score
        {
            self.score = deviation.measured;
            self.plan = plan;
        }
    }
}
