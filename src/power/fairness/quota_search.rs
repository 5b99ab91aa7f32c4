//! The fairest quota for the weights as they stand.

use super::proposal;
use super::shortlist::Shortlist;
use super::sweep::{self, Grid, Sweep, Tariff, Trial};
use super::table_sweep::{self, Table};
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

/// Which quotas will be tried, and how they will be counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct QuotaJob {
    pub grid: Grid,
    by_table: bool,
}

impl QuotaJob {
    /// Checks the range, and prices each way to sweep it.
    pub fn offers(range: &QuotaSearch, game: &Game, limits: &Limits) -> Result<[(Self, Cost); 2]> {
        const FIELD: &str = "fairness.quota_search";
        let (weights, total) = (&game.rule().weights, game.rule().total());
        let texts =
            [range.lowest.as_deref().unwrap_or(">50%"), range.highest.as_deref().unwrap_or("100%")];
        let lowest =
            Quota::parse(texts[0], &format!("{FIELD}.lowest"))?.threshold(total, game.places);
        let highest =
            Quota::parse(texts[1], &format!("{FIELD}.highest"))?.threshold(total, game.places);
        if lowest > highest {
            let [low, high] = texts.map(quoted);
            return Err(match (&range.lowest, total) {
                (None, 0) => {
                    Error::invalid("weights", "are all zero, so no quota gives anyone power")
                }
                (None, _) => Error::invalid(
                    format_args!("{FIELD}.highest"),
                    format_args!("{high} is below a majority; give the lowest quota too"),
                ),
                _ => Error::invalid(
                    format_args!("{FIELD}.lowest"),
                    format_args!("{low} is above the highest quota, {high}"),
                ),
            });
        }
        // Nobody swings at zero or above the total.
        let lowest = lowest.max(1);
        let quotas = (highest.min(total) + 1).saturating_sub(lowest);

        let offer = |by_table, Tariff { once, each }| {
            let by_work = TRIALS_NS.min(limits.work.as_nanos() as f64 / 3.0) / each.work_ns;
            let by_memory =
                (limits.memory_bytes as f64 * 0.8 - once.shared_bytes) / each.shared_bytes;
            let step = round_up(quotas.div_ceil(by_work.min(by_memory).max(20.0) as u128));
            let grid = Grid { lowest, step, count: quotas.div_ceil(step) as usize };
            let points = grid.count.min(CURVE_POINTS) as f64 * (120.0 + f64::from(game.places));
            let trials = each * (grid.count as f64 + 5.0) + rates::PLAN_BYTE * points;
            (Self { grid, by_table }, once + trials)
        };
        Ok([
            offer(true, table_sweep::tariff(weights)),
            offer(false, sweep::halves_tariff(weights.len())),
        ])
    }

    pub(super) fn run(
        &self,
        game: &Game,
        target: &Target,
        workers: &Workers,
    ) -> Result<(Vec<Plan>, QuotaCurve)> {
        let weights = &game.rule().weights;
        let sweep: Box<dyn Sweep> = match self.by_table {
            true => with_count!(weights.len(), N => Box::new(Table::<N>::new(weights, workers)?)),
            false => Box::new(Halves::new(weights, workers)?),
        };
        let trials = sweep.trials(self.grid, target, workers)?;
        let mut shortlist = Shortlist::EMPTY;
        for (index, trial) in trials.iter().enumerate() {
            trial.deviation.inspect(|&deviation| shortlist.offer(deviation, || index));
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
        let fairest = shortlist.places.first().map(|&(_, index)| index);
        let points = spread(trials.len(), fairest).into_iter().filter_map(point).collect();
        let mut plans = Vec::new();
        for &(_, index) in &shortlist.places {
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
