//! What stays fixed while a search changes the districts' weights.

use std::ops::RangeInclusive;

use super::apportion;
use super::ranges::{Ranges, VoteLimits};
use super::tiers::Tiers;
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::width;
use crate::power::model::Quota;
use crate::power::report::Deviation;
use crate::power::request::Measure;

/// One weight for each tier, ascending.
pub(super) type Weights = Vec<usize>;

/// The limit on a thread's tables, where it has one for each tier.
pub(super) const MAX_TABLE_BYTES: f64 = 4e6;

/// The relative margin on bounds, so that floating-point rounding rules out no plan.
const ROUNDING: f64 = 1e-9;

/// The high bits are the best mixed.
#[inline(always)]
pub(super) fn hash(weights: &[usize]) -> u64 {
    weights.iter().fold(1, |hash: u64, &weight| {
        (hash.rotate_left(23) ^ weight as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

#[derive(Clone)]
pub(super) struct Board {
    pub tiers: Tiers,
    /// The positive weights of the voters without a district.
    pub fixed: Vec<usize>,
    pub quota: Quota,
    pub measure: Measure,
    /// All of them, those with no weight included.
    pub voters: usize,
    pub limits: VoteLimits,
}

impl Board {
    /// The votes needed where the districts have these votes, and the total.
    pub fn quota(&self, votes: usize) -> (usize, usize) {
        let total = votes + self.fixed.iter().sum::<usize>();
        (self.quota.threshold(total as u128, 0) as usize, total)
    }

    /// The weights that each tier may have, where the districts have `votes`.
    pub fn ranges(&self, votes: usize) -> Ranges {
        let (quota, total) = self.quota(votes);
        self.limits.ranges(&self.tiers, votes, total.saturating_sub(quota))
    }

    /// Whether a plan is within the limits at its own total.
    pub fn allows(&self, plan: &[usize]) -> bool {
        self.ranges(self.tiers.total(plan)).contains(plan)
    }

    /// A plan near the target shares, with the highest of these numbers of votes for the districts
    /// that the limits allow. `None` if they allow none of them.
    pub fn apportion(
        &self,
        totals: RangeInclusive<usize>,
        workers: &Workers,
    ) -> Result<Option<Weights>> {
        let factor = self.tiers.common_factor();
        let mut votes = totals.end() / factor * factor;
        while votes > 0 && totals.contains(&votes) {
            workers.check()?;
            let ranges = self.ranges(votes);
            if let Some(plan) = apportion::exactly(&self.tiers, &ranges, votes, workers)? {
                return Ok(Some(plan));
            }
            // No maximum is higher at a lower total, so any total above their sum can be skipped.
            votes = (votes - factor).min(self.tiers.total(&ranges.max));
        }
        Ok(None)
    }

    /// The lower of the quota and its mirror image, which have the same swings. Zero where nobody
    /// has any.
    pub fn table_length(&self, votes: usize) -> usize {
        let (quota, total) = self.quota(votes);
        quota.min(total + 1 - quota)
    }

    /// Whether a table for each tier is within [`MAX_TABLE_BYTES`].
    pub fn prefix_tables_fit(&self, votes: usize) -> bool {
        const PADDING: usize = 32;
        let entries = (self.tiers.ascending.len() + 1) * (self.table_length(votes) + PADDING);
        entries as f64 * width::bytes(self.voters) <= MAX_TABLE_BYTES
    }

    /// The lowest ratio between two voters' power / target in a plan that scores `to_beat` or better.
    /// Zero if the measure sets no such bound.
    #[inline(always)]
    pub fn min_ratio(&self, to_beat: f64) -> f64 {
        let ratio = match self.measure {
            _ if to_beat >= 1.0 => 0.0,
            Measure::WorstRelative => (1.0 - to_beat) / (1.0 + to_beat),
            // Some voter is at or above its share, so the range is at most that part of the highest.
            Measure::RelativeRange => 1.0 - to_beat,
            Measure::TotalAbsolute | Measure::AbsoluteRange => 0.0,
        };
        ratio * (1.0 - ROUNDING)
    }

    /// How much more each tier must weigh than the one below, in a plan that scores `to_beat` or
    /// better: 1 if their targets are too far apart for equal power, else 0. The first gap is 1.
    pub fn min_gaps(&self, to_beat: f64) -> Vec<usize> {
        let may_tie = |low: f64, high: f64| match self.measure {
            Measure::WorstRelative | Measure::RelativeRange => {
                low >= self.min_ratio(to_beat) * high
            }
            Measure::TotalAbsolute | Measure::AbsoluteRange => {
                high - low * (1.0 + ROUNDING) <= to_beat
            }
        };
        let mut gaps = vec![1];
        for pair in self.tiers.ascending.windows(2) {
            gaps.push(if may_tie(pair[0].share, pair[1].share) { 0 } else { 1 });
        }
        gaps
    }

    /// Turns each tier's swings into its power / target - 1. `None` if no district has any.
    #[inline(always)]
    pub fn deviation(&self, values: &mut [f64]) -> Option<Deviation> {
        let tiers = &self.tiers.ascending;
        let all: f64 =
            values.iter().zip(tiers).map(|(swings, tier)| swings * tier.voters.len() as f64).sum();
        if all == 0.0 {
            return None;
        }
        let scale = 1.0 / all;
        let mut deviation = Deviation::EMPTY;
        for (value, tier) in values.iter_mut().zip(tiers) {
            deviation.include(*value * scale, tier.share, tier.voters.len() as f64);
            *value = *value * scale / tier.share - 1.0;
        }
        Some(deviation.measured_by(self.measure))
    }
}
