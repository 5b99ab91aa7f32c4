//! The fewest votes that are fair enough.
//!
//! More votes are not always fairer, so no total rules another out. Rising probes find one that
//! will do. Every total below it then gets a short turn, and the rest of the work goes, round by
//! round, to those that have come nearest for the least work.
//!
//! A turn scans the plans nearest to the ideal, and a long one anneals from the best of them too.
//! Where no forecast holds, a turn only anneals, and the search takes several times as long.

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

/// Beyond so many votes that share grows with their square, since there are more totals to try and
/// each count takes longer.
const MODEST_VOTES: f64 = 1500.0;

/// The most votes to take from one voter of a plan that is good enough, in case it still is.
const MAX_TRIMMED: usize = 4;

/// The work that a total gets as a probe, and when it is screened, in steps of annealing.
const PROBE_STEPS: f64 = 2000.0;
const SCREEN_STEPS: f64 = 100.0;

/// A turn that can only anneal needs this many times as many steps to show as much.
const ANNEALING_SLOWDOWN: f64 = 6.0;

/// A turn that scans gives this share of its work to annealing, if that makes so many steps.
const ANNEALING_SHARE: f64 = 0.3;
const MIN_ANNEALING_STEPS: f64 = 300.0;

/// From so many tiers on, the fairest plans are seldom among the nearest, so annealing gets more.
const MANY_TIERS: usize = 22;
const ANNEALING_SHARE_OF_MANY: f64 = 0.7;

/// The probes together, one screening, and the forecasts each take no more than one part in this
/// many of the work.
const PHASE_PARTS: f64 = 5.0;

/// One part in this many of the work is the most for one screening turn, and the least for a round.
const SMALL_PARTS: f64 = 50.0;

/// The totals that get a turn in one round.
const ROUND: usize = 16;

/// A total's next turn is this many times as long as all of its earlier ones.
const GROWTH: f64 = 1.5;

/// Totals are tried in order of their best score times `steps_spent.powf(WORK_EXPONENT)`, so that one
/// total cannot take all the work.
const WORK_EXPONENT: f64 = 0.1;

/// Once a total is good enough, that order is also weighted by `votes.powf(SIZE_EXPONENT)`, since a much
/// lower total is then worth more than a near one.
const SIZE_EXPONENT: f64 = 0.3;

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

    // Where there are too many totals to screen, only every `stride`-th is. Screening is repeated,
    // more finely, whenever the totals that are left have halved.
    let mut screened_below = None;
    let mut has_screened_all = false;
    while search.spent_ns < search.budget_ns() && search.best_total() != Some(min_votes) {
        let below = search.best_total().unwrap_or(max_votes + 1);
        if !has_screened_all && screened_below.is_none_or(|before: usize| below < before / 2) {
            let stride = search.screen(min_votes, below)?;
            has_screened_all = stride == 1;
            screened_below = Some(below);
            continue;
        }
        let totals =
            search.most_promising(below, if below <= max_votes { SIZE_EXPONENT } else { 0.0 });
        if totals.is_empty() {
            break;
        }
        let neighbours = search.new_neighbours(&totals, min_votes..below);
        let budget_ns = search.budget_ns();
        let share_ns = (budget_ns - search.spent_ns).max(budget_ns / SMALL_PARTS) / ROUND as f64;
        search
            .run(totals, |search, votes| (GROWTH * search.tried[&votes].work_ns).min(share_ns))?;
        search
            .run(neighbours, |search, votes| search.turn_ns(votes, SCREEN_STEPS).min(share_ns))?;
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

    /// The work of a turn that shows as much as a scan with the work of so many `steps`.
    fn turn_ns(&self, votes: usize, steps: f64) -> f64 {
        steps * self.slowdown(votes) * step_ns(self.board, votes)
    }

    fn slowdown(&self, votes: usize) -> f64 {
        if self.forecasts.at(votes).is_some() { 1.0 } else { ANNEALING_SLOWDOWN }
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
                search.turn_ns(votes, PROBE_STEPS).min(max_ns)
            })?;
        }
        Ok(())
    }

    /// Gives a short turn to as many new totals in `min_votes..below` as the work allows. Returns the
    /// distance between them.
    fn screen(&mut self, min_votes: usize, below: usize) -> Result<usize> {
        let budget_ns = self.budget_ns();
        let steps = SCREEN_STEPS * self.slowdown(self.leader());
        let turn_ns = steps * step_ns(self.board, min_votes.midpoint(below));
        let screening_ns = (below - min_votes) as f64 * (turn_ns + TURN_START_NS);
        let stride =
            (PHASE_PARTS * screening_ns / (budget_ns - self.spent_ns)).ceil().max(1.0) as usize;

        let is_new = |votes: &usize| !self.asked.contains(votes);
        let totals = (min_votes..below).rev().step_by(stride).filter(is_new).collect();
        let max_ns = budget_ns / SMALL_PARTS;
        self.run(totals, |search, votes| search.turn_ns(votes, SCREEN_STEPS).min(max_ns))?;
        Ok(stride)
    }

    /// The totals for the next round. See [`WORK_EXPONENT`] and [`SIZE_EXPONENT`].
    fn most_promising(&self, below: usize, size_exponent: f64) -> Vec<usize> {
        let mut ranked = Vec::new();
        for (&votes, tried) in self.tried.range(..below) {
            let steps_spent = tried.work_ns / step_ns(self.board, votes);
            let rank =
                tried.score * steps_spent.powf(WORK_EXPONENT) * (votes as f64).powf(size_exponent);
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
        let before = self.best_total();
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
        if let Some(votes) = self.best_total()
            && before != Some(votes)
        {
            self.trim(votes)?;
        }
        Ok(())
    }

    /// Tries the plan at this total with a few votes less for one tier. That often leaves the same
    /// coalitions winning, and so is as fair.
    fn trim(&mut self, votes: usize) -> Result<()> {
        let board = self.board;
        let winner = self.tried[&votes].plan.clone();
        for tier in 0..winner.len() {
            for cut in 1..=MAX_TRIMMED.min(winner[tier] - 1) {
                let mut plan = winner.clone();
                plan[tier] -= cut;
                let fewer = board.tiers.total(&plan);
                if !board.allows(&plan) || self.spent_ns >= self.max_ns {
                    break;
                }
                let chain = Chain { stage: Stage::Explore, start: &plan, seed: 0, work_ns: 0.0 };
                let score = chain.run(board, self.workers)?.best().unwrap_or(f64::INFINITY);
                self.spent_ns += TURN_START_NS + step_ns(board, fewer);
                if score > self.tolerance {
                    break;
                }
                self.record(Tried { score, plan, reached: 0.0, work_ns: 0.0 });
            }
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
            let is_large = self.board.tiers.ascending.len() >= MANY_TIERS;
            annealing_ns *= if is_large { ANNEALING_SHARE_OF_MANY } else { ANNEALING_SHARE };
            if annealing_ns < MIN_ANNEALING_STEPS * step_ns {
                annealing_ns = 0.0;
            }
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
        if tried.score.is_infinite() || (annealing_ns > 0.0 && tried.reached.is_finite()) {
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
