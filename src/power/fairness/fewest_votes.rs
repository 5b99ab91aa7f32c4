//! The fewest votes that are fair enough.
//!
//! More votes are not always fairer, so no total rules another out. Rising probes find one that
//! will do. Every total below it then gets a short chain, and the rest of the work goes, round by
//! round, to those that have come nearest for the least work.

use std::collections::BTreeMap;

use super::annealing::{Chain, Stage};
use super::board::{Board, Weights};
use super::counter::Tariff;
use crate::budget::Workers;
use crate::decimal::Decimal;
use crate::error::{Error, Result, quoted};

const PROBE_STEPS: f64 = 10_000.0;
const SCREEN_STEPS: f64 = 600.0;

/// The totals that get a chain in one round.
const ROUND: usize = 8;

/// A total's figure counts as this power of its work so far worse, so that others get their turn.
const IMPATIENCE: f64 = 0.1;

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

struct Race<'a> {
    board: &'a Board,
    tolerance: f64,
    /// By the districts' votes.
    tried: BTreeMap<usize, Tried>,
    left_ns: f64,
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
    let mut race =
        Race { board, tolerance, tried: BTreeMap::new(), left_ns: work_ns, chains: 0, workers };
    let least = board.tiers.districts_from(0);
    let probes: Vec<_> = std::iter::successors(Some(least), |&votes| {
        (votes < most).then(|| most.min(votes + votes / 4 + 1))
    })
    .collect();
    for totals in probes.chunks(2) {
        if race.enough().is_none() {
            race.run(totals.iter().copied(), |votes, _| {
                (PROBE_STEPS * step_ns(board, votes)).min(work_ns / 5.0 / probes.len() as f64)
            })?;
        }
    }
    // Where there are too many totals to screen, some are; and more as the ceiling falls.
    let (mut ceiling, mut stride) = (0, usize::MAX);
    while race.left_ns > 0.0 && race.enough() != Some(least) {
        let below = race.enough().unwrap_or(most + 1);
        if stride > 1 && (ceiling == 0 || below < ceiling / 2) {
            let screening_ns = (below - least) as f64 * SCREEN_STEPS * step_ns(board, below);
            (ceiling, stride) =
                (below, (5.0 * screening_ns / race.left_ns).ceil().max(1.0) as usize);
            let totals: Vec<_> = (least..below)
                .rev()
                .step_by(stride)
                .filter(|votes| !race.tried.contains_key(votes))
                .collect();
            race.run(totals, |votes, _| {
                (SCREEN_STEPS * step_ns(board, votes)).min(work_ns / 50.0)
            })?;
            continue;
        }
        // Once a total will do, a lower one is worth more than a near one.
        let bias = if below <= most { 0.3 } else { 0.0 };
        let promise = |(&votes, tried): (&usize, &Tried)| {
            (
                tried.figure
                    * (tried.work_ns / step_ns(board, votes)).powf(IMPATIENCE)
                    * (votes as f64).powf(bias),
                votes,
            )
        };
        let mut ranked: Vec<_> = race
            .tried
            .range(..below)
            .map(promise)
            .filter(|(promise, _)| promise.is_finite())
            .collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        if ranked.is_empty() {
            break;
        }
        let share_ns = race.left_ns.max(work_ns / 50.0) / ROUND as f64;
        race.run(ranked.iter().take(ROUND).map(|&(_, votes)| votes), |_, before_ns| {
            (1.5 * before_ns).min(share_ns)
        })?;
    }
    let fairest = race.tried.values().min_by(|a, b| a.figure.total_cmp(&b.figure));
    Ok(race
        .enough()
        .map(|votes| &race.tried[&votes])
        .or(fairest)
        .expect("a total was tried")
        .plan
        .clone())
}

fn step_ns(board: &Board, votes: usize) -> f64 {
    let total = votes + board.fixed.iter().sum::<usize>();
    Tariff::new(board, total as f64 / 2.0).typical_ns(board, votes as f64)
}

impl Race<'_> {
    /// The fewest votes so far that are within the tolerance.
    fn enough(&self) -> Option<usize> {
        self.tried.iter().find(|(_, tried)| tried.figure <= self.tolerance).map(|(&votes, _)| votes)
    }

    /// Gives each total a chain from its best plan. `work` sets its length from the total and its
    /// work so far.
    fn run(
        &mut self,
        totals: impl IntoIterator<Item = usize>,
        work: impl Fn(usize, f64) -> f64,
    ) -> Result<()> {
        let task = |(votes, seed)| {
            (votes, seed, work(votes, self.tried.get(&votes).map_or(0.0, |tried| tried.work_ns)))
        };
        let tasks: Vec<_> = totals.into_iter().zip(self.chains..).map(task).collect();
        let results = self.workers.map(&tasks, |&(votes, seed, work_ns)| {
            let plan = self
                .tried
                .get(&votes)
                .map_or_else(|| self.board.tiers.apportion(votes), |tried| tried.plan.clone());
            let best = Chain { stage: Stage::Explore, start: &plan, seed, work_ns }
                .run(self.board, self.workers)?
                .places
                .into_iter()
                .next();
            let (figure, plan) =
                best.map_or((f64::INFINITY, plan), |(deviation, plan)| (deviation.measured, plan));
            Ok(Tried { figure, plan, work_ns })
        })?;
        self.chains += tasks.len() as u64;
        for mut result in results {
            let votes = self.board.tiers.total(&result.plan);
            self.left_ns -= result.work_ns + 2.0 * step_ns(self.board, votes) + 50e3;
            if let Some(before) = self.tried.remove(&votes) {
                let work_ns = before.work_ns + result.work_ns;
                result = Tried {
                    work_ns,
                    ..if before.figure <= result.figure { before } else { result }
                };
            }
            self.tried.insert(votes, result);
        }
        Ok(())
    }
}
