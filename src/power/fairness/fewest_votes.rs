//! The fewest votes that are fair enough.
//!
//! More votes are not always fairer, so no total rules another out. Rising probes find one that
//! will do. Every total below it then gets a short chain, and the rest of the work goes, round by
//! round, to those that have come nearest for the least work.

use std::collections::BTreeMap;

use super::annealing::{Chain, Stage};
use super::board::{Board, Weights};
use super::counter::StepPrice;
use crate::budget::Workers;
use crate::decimal::Decimal;
use crate::error::{Error, Result, quoted};

/// The steps of annealing that a total gets as a probe, and when it is screened.
const PROBE_STEPS: f64 = 10_000.0;
const SCREEN_STEPS: f64 = 600.0;

/// The probes together, and one screening, each take no more than one part in this many of the work.
const PHASE_PARTS: f64 = 5.0;

/// One part in this many of the work is the most for one screening chain, and the least for a round.
const SMALL_PARTS: f64 = 50.0;

/// The totals that get a chain in one round.
const ROUND: usize = 8;

/// A total's next chain is this many times as long as all of its earlier ones.
const GROWTH: f64 = 1.5;

/// Totals are tried in order of their best figure times `steps_spent.powf(IMPATIENCE)`, so that one
/// total cannot take all the work.
const IMPATIENCE: f64 = 0.1;

/// Once a total is good enough, that order is also weighted by `votes.powf(THRIFT)`, since a much
/// lower total is then worth more than a near one.
const THRIFT: f64 = 0.3;

/// What it takes to set a chain up, beside counting its start.
const CHAIN_START_NS: f64 = 50e3;

/// Reads a tolerance such as "0.05" or "5%".
pub(super) fn parse_tolerance(text: &str) -> Result<f64> {
    const FIELD: &str = "fairness.tolerance";
    /// A figure that is exactly the tolerance may come out this much above it.
    const ROUNDING: f64 = 1e-13;

    let (number, shift) = match text.strip_suffix('%') {
        Some(percentage) => (percentage, 2),
        None => (text, 0),
    };
    let Ok(Decimal { digits, exponent, .. }) = Decimal::parse_non_negative(number, FIELD) else {
        let problem = format!("{} is not a figure such as \"0.05\" or \"5%\"", quoted(text));
        return Err(Error::invalid(FIELD, problem));
    };
    let nearest: f64 = format!("{digits}e{}", exponent - shift).parse().expect("that is a float");
    Ok(nearest + ROUNDING)
}

/// The fairest plan found at one total.
struct Tried {
    figure: f64,
    plan: Weights,
    work_ns: f64,
}

/// The totals that have been tried, and the work that is left for more.
struct Race<'a> {
    board: &'a Board,
    tolerance: f64,
    /// By the districts' votes.
    tried: BTreeMap<usize, Tried>,
    all_ns: f64,
    left_ns: f64,
    /// How many have run. Each takes the next number as its seed.
    chains: u64,
    workers: &'a Workers,
}

/// The plan with the fewest of at most `most` votes that is within the tolerance, or else the
/// fairest at any total.
pub(super) fn find(
    board: &Board,
    most: usize,
    tolerance: f64,
    work_ns: f64,
    workers: &Workers,
) -> Result<Weights> {
    let tried = BTreeMap::new();
    let mut race =
        Race { board, tolerance, tried, all_ns: work_ns, left_ns: work_ns, chains: 0, workers };
    let least = board.tiers.districts_from(0);
    race.probe(least, most)?;

    // Where there are too many totals to screen, only every `stride`-th is. Screening is repeated,
    // more finely, whenever the totals that are left have halved.
    let mut screened_below = None;
    let mut stride = usize::MAX;
    while race.left_ns > 0.0 && race.enough() != Some(least) {
        let below = race.enough().unwrap_or(most + 1);
        if stride > 1 && screened_below.is_none_or(|before: usize| below < before / 2) {
            stride = race.screen(least, below)?;
            screened_below = Some(below);
            continue;
        }
        let totals = race.most_promising(below, if below <= most { THRIFT } else { 0.0 });
        if totals.is_empty() {
            break;
        }
        let share_ns = race.left_ns.max(work_ns / SMALL_PARTS) / ROUND as f64;
        race.run(totals, |_, before_ns| (GROWTH * before_ns).min(share_ns))?;
    }

    let winner = match race.enough() {
        Some(votes) => race.tried.get(&votes),
        None => race.tried.values().min_by(|a, b| a.figure.total_cmp(&b.figure)),
    };
    Ok(winner.expect("a total was tried").plan.clone())
}

fn step_ns(board: &Board, votes: usize) -> f64 {
    let total = votes + board.fixed.iter().sum::<usize>();
    StepPrice::new(board, total as f64 / 2.0).typical_ns(board, votes as f64)
}

impl Race<'_> {
    /// The fewest votes so far that are within the tolerance.
    fn enough(&self) -> Option<usize> {
        self.tried.iter().find(|(_, tried)| tried.figure <= self.tolerance).map(|(&votes, _)| votes)
    }

    /// Tries totals that rise by a quarter each, two at a time, until one is good enough.
    fn probe(&mut self, least: usize, most: usize) -> Result<()> {
        let next = |&votes: &usize| (votes < most).then(|| most.min(votes + votes / 4 + 1));
        let probes: Vec<_> = std::iter::successors(Some(least), next).collect();
        let board = self.board;
        let most_ns = self.all_ns / PHASE_PARTS / probes.len() as f64;
        for totals in probes.chunks(2) {
            if self.enough().is_some() {
                break;
            }
            self.run(totals.iter().copied(), |votes, _| {
                (PROBE_STEPS * step_ns(board, votes)).min(most_ns)
            })?;
        }
        Ok(())
    }

    /// Gives a short chain to as many new totals in `least..below` as the work allows. Returns the
    /// distance between them.
    fn screen(&mut self, least: usize, below: usize) -> Result<usize> {
        let board = self.board;
        let screening_ns = (below - least) as f64 * SCREEN_STEPS * step_ns(board, below);
        let stride = (PHASE_PARTS * screening_ns / self.left_ns).ceil().max(1.0) as usize;
        let is_new = |votes: &usize| !self.tried.contains_key(votes);
        let totals: Vec<_> = (least..below).rev().step_by(stride).filter(is_new).collect();
        let most_ns = self.all_ns / SMALL_PARTS;
        self.run(totals, |votes, _| (SCREEN_STEPS * step_ns(board, votes)).min(most_ns))?;
        Ok(stride)
    }

    /// The totals for the next round. See [`IMPATIENCE`] and [`THRIFT`].
    fn most_promising(&self, below: usize, thrift: f64) -> Vec<usize> {
        let mut ranked = Vec::new();
        for (&votes, tried) in self.tried.range(..below) {
            let steps_spent = tried.work_ns / step_ns(self.board, votes);
            let rank = tried.figure * steps_spent.powf(IMPATIENCE) * (votes as f64).powf(thrift);
            if rank.is_finite() {
                ranked.push((rank, votes));
            }
        }
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(ROUND).map(|(_, votes)| votes).collect()
    }

    /// Gives each total a chain. `work` sets its length from the total and its work so far.
    fn run(
        &mut self,
        totals: impl IntoIterator<Item = usize>,
        work: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Result<()> {
        let tasks: Vec<_> = totals.into_iter().zip(self.chains..).collect();
        let results = self.workers.map(&tasks, |&(votes, seed)| {
            let before_ns = self.tried.get(&votes).map_or(0.0, |tried| tried.work_ns);
            self.anneal(votes, seed, work(votes, before_ns))
        })?;
        self.chains += tasks.len() as u64;
        for result in results.into_iter().flatten() {
            self.record(result);
        }
        Ok(())
    }

    /// Runs one chain from the best plan so far at this total. Nothing where every plan gives a veto.
    fn anneal(&self, votes: usize, seed: u64, work_ns: f64) -> Result<Option<Tried>> {
        let start = match self.tried.get(&votes) {
            Some(tried) => Some(tried.plan.clone()),
            None => self.board.apportion(votes),
        };
        let Some(start) = start else { return Ok(None) };
        let chain = Chain { stage: Stage::Explore, start: &start, seed, work_ns };
        let shortlist = chain.run(self.board, self.workers)?;
        Ok(Some(match shortlist.places.into_iter().next() {
            Some((deviation, plan)) => Tried { figure: deviation.measured, plan, work_ns },
            None => Tried { figure: f64::INFINITY, plan: start, work_ns },
        }))
    }

    /// Files a result under its plan's own total, which is lower where the one asked for cannot be made.
    fn record(&mut self, mut result: Tried) {
        let votes = self.board.tiers.total(&result.plan);
        self.left_ns -= result.work_ns + 2.0 * step_ns(self.board, votes) + CHAIN_START_NS;
        if let Some(before) = self.tried.remove(&votes) {
            result.work_ns += before.work_ns;
            if before.figure <= result.figure {
                result.figure = before.figure;
                result.plan = before.plan;
            }
        }
        self.tried.insert(votes, result);
    }
}
