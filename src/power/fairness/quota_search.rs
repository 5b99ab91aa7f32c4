//! The fairest quota for the weights as they stand.

use std::ops::Range;

use super::proposal;
use super::shortlist::{MAX_PLANS, Shortlist};
use super::sweep::{self, Grid, Sweep, SweepPrice, Trial};
use super::table_sweep::{self, TableSweep};
use super::target::Target;
use crate::budget::{Cost, Limits, Workers, rates};
use crate::decimal::write_short;
use crate::error::{Error, Result, quoted};
use crate::power::engine::halves::Halves;
use crate::power::engine::width::with_count;
use crate::power::model::{Game, Quota, Threshold};
use crate::power::report::{Plan, QuotaCurve, QuotaPoint};
use crate::power::request::QuotaSearch;

const CURVE_POINTS: usize = 1000;

/// The step grows until the quotas tried take no more than this, or a third of the limit.
const TRIALS_NS: f64 = 5e9;

/// The step also grows until the sweep takes no more than this share of the limit on memory.
const MEMORY_SHARE: f64 = 0.8;

/// The step does not grow so far that fewer quotas than this would fit.
const MIN_TRIALS: f64 = 20.0;

/// The most bytes of a point of the curve, less its quota's decimal places.
const POINT_BYTES: f64 = 120.0;

/// Which quotas will be tried, and how they will be counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct QuotaJob {
    pub grid: Grid,
    engine: SweepEngine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SweepEngine {
    Table,
    Halves,
}

impl QuotaJob {
    /// Checks the range, and prices each way to sweep it.
    pub fn offers(range: &QuotaSearch, game: &Game, limits: &Limits) -> Result<[(Self, Cost); 2]> {
        let weights = &game.rule().weights;
        let quotas = quotas_to_try(range, game)?;
        let number = quotas.end.saturating_sub(quotas.start);
        let offer = |engine, price: SweepPrice| {
            let step = round_up(number.div_ceil(affordable_trials(&price, limits)));
            let grid = Grid { lowest: quotas.start, step, count: number.div_ceil(step) as usize };
            // Each plan of the shortlist is counted once more.
            let trials = price.each * (grid.count + MAX_PLANS) as f64;
            let points = grid.count.min(CURVE_POINTS) as f64;
            let curve = rates::PLAN_BYTE * (points * (POINT_BYTES + f64::from(game.places)));
            (Self { grid, engine }, price.once + trials + curve)
        };
        Ok([
            offer(SweepEngine::Table, table_sweep::price(weights)),
            offer(SweepEngine::Halves, sweep::halves_price(weights.len())),
        ])
    }

    /// The curve covers every quota of the grid, and the plans only those up to `max_quota`.
    pub(super) fn run(
        &self,
        game: &Game,
        target: &Target,
        max_quota: u128,
        workers: &Workers,
    ) -> Result<(Vec<Plan>, QuotaCurve)> {
        let weights = &game.rule().weights;
        let sweep: Box<dyn Sweep> = match self.engine {
            SweepEngine::Table => {
                with_count!(weights.len(), N => Box::new(TableSweep::<N>::new(weights, workers)?))
            }
            SweepEngine::Halves => Box::new(Halves::new(weights, workers)?),
        };
        let trials = sweep.trials(self.grid, target, workers)?;
        let mut shortlist = Shortlist::EMPTY;
        for (index, trial) in trials.iter().enumerate() {
            if let Some(deviation) = trial.deviation
                && self.grid.quota(index) <= max_quota
            {
                shortlist.offer(deviation, || index);
            }
        }

        let write = |units: u128| write_short(units, game.places);
        let point = |index: usize| {
            let Trial { deviation, power_to_act } = trials[index];
            Some(QuotaPoint {
                quota: write(self.grid.quota(index)),
                deviation: deviation?,
                power_to_act,
            })
        };
        let fairest = shortlist.entries.first().map(|&(_, index)| index);
        let points = spread(trials.len(), fairest).into_iter().filter_map(point).collect();
        let mut plans = Vec::new();
        for &(_, index) in &shortlist.entries {
            workers.check()?;
            let rule = Threshold { quota: self.grid.quota(index), weights: weights.clone() };
            let counts = sweep.counts(rule.quota);
            if let Some(plan) = proposal::write(&rule, game.places, &counts, target, workers)? {
                plans.push(plan);
            }
        }
        if let Some(best) = plans.first_mut() {
            best.proved_fairest = self.grid.step == 1;
        }
        Ok((plans, QuotaCurve { step: write(self.grid.step), points }))
    }
}

/// The highest quota that gives no voter a veto that it lacks today. Fails if the whole range is
/// above that.
pub(super) fn max_without_new_veto(range: &QuotaSearch, game: &Game) -> Result<u128> {
    let rule = game.rule();
    let without_veto = rule.weights.iter().zip(rule.vetoes()).filter(|&(_, has_veto)| !has_veto);
    let heaviest = without_veto.map(|(&weight, _)| weight).max().unwrap_or(0);
    let max_quota = rule.total() - heaviest;

    let quotas = quotas_to_try(range, game)?;
    if quotas.is_empty() || quotas.start <= max_quota {
        return Ok(max_quota);
    }
    let problem = format_args!(
        "every quota in the range gives a new veto: above a quota of {}, a voter with {} of the {} \
         votes can block a motion alone",
        write_short(max_quota, game.places),
        write_short(heaviest, game.places),
        write_short(rule.total(), game.places)
    );
    Err(Error::invalid("fairness.allow_veto", problem))
}

/// The quotas in the range at which somebody may swing: none at zero, or above the total.
fn quotas_to_try(range: &QuotaSearch, game: &Game) -> Result<Range<u128>> {
    const LOWEST: &str = "fairness.quota_search.lowest";
    const HIGHEST: &str = "fairness.quota_search.highest";

    let total = game.rule().total();
    let lowest_text = range.lowest.as_deref().unwrap_or(">50%");
    let highest_text = range.highest.as_deref().unwrap_or("100%");
    let threshold = |text: &str, field: &str| -> Result<u128> {
        Ok(Quota::parse_for_total(text, field, total, game.places)?.threshold(total, game.places))
    };
    let lowest = threshold(lowest_text, LOWEST)?;
    let highest = threshold(highest_text, HIGHEST)?;
    if lowest <= highest {
        return Ok(lowest.max(1)..highest.min(total) + 1);
    }

    let low = quoted(lowest_text);
    let high = quoted(highest_text);
    Err(if range.lowest.is_some() {
        Error::invalid(LOWEST, format_args!("{low} is above the highest quota, {high}"))
    } else if total == 0 {
        Error::invalid("weights", "are all zero, so no quota gives anyone power")
    } else {
        Error::invalid(
            HIGHEST,
            format_args!("{high} is below a majority; give the lowest quota too"),
        )
    })
}

fn affordable_trials(price: &SweepPrice, limits: &Limits) -> u128 {
    let work_ns = TRIALS_NS.min(limits.work.as_nanos() as f64 / 3.0);
    let spare_bytes = limits.memory_bytes as f64 * MEMORY_SHARE - price.once.shared_bytes;
    let by_work = work_ns / price.each.work_ns;
    let by_memory = spare_bytes / price.each.shared_bytes;
    by_work.min(by_memory).max(MIN_TRIALS) as u128
}

/// The least of 1, 2, 5, 10, 20, 50, ... that reaches `step`.
fn round_up(step: u128) -> u128 {
    let power = 10u128.pow(step.max(1).ilog10());
    [1, 2, 5]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&round| round >= step)
        .unwrap_or(10 * power)
}

/// The trials to draw the curve through: both ends, the fairest, and others evenly between.
fn spread(trials: usize, fairest: Option<usize>) -> Vec<usize> {
    if trials <= CURVE_POINTS {
        return (0..trials).collect();
    }
    let gaps = CURVE_POINTS - 2;
    let mut indices: Vec<_> = (0..=gaps).map(|i| i * (trials - 1) / gaps).chain(fairest).collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}
