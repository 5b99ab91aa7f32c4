//! What stays fixed while a search changes the districts' weights.

use super::tiers::Tiers;
use crate::power::engine::width;
use crate::power::model::Quota;
use crate::power::report::Deviation;
use crate::power::request::Measure;

/// One weight for each tier, ascending.
pub(super) type Weights = Vec<usize>;

/// The most that a thread's tables may take, where it has one for each tier.
pub(super) const MOST_TABLE_BYTES: f64 = 4e6;

/// Two figures are taken to be this part closer than they seem, so that rounding rules out no plan.
const ROUNDING: f64 = 1e-9;

/// The high bits are the best mixed.
#[inline(always)]
pub(super) fn hash(weights: &[usize]) -> u64 {
    weights.iter().fold(1, |hash: u64, &weight| {
        (hash.rotate_left(23) ^ weight as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

pub(super) struct Board {
    pub tiers: Tiers,
    /// The positive weights of the voters without a district.
    pub fixed: Vec<usize>,
    pub quota: Quota,
    pub measure: Measure,
    /// All of them, those with no weight included.
    pub voters: usize,
    /// The most votes of a voter with a population, at any total. `usize::MAX` is no limit.
    pub most_votes_each: usize,
    /// Whether no such voter may be able to block a motion alone.
    pub no_veto: bool,
}

impl Board {
    /// The votes needed where the districts have these votes, and the total.
    pub fn quota(&self, votes: usize) -> (usize, usize) {
        let total = votes + self.fixed.iter().sum::<usize>();
        (self.quota.threshold(total as u128, 0) as usize, total)
    }

    /// The most votes of one voter, where the districts have `votes`. It never falls as they rise.
    pub fn cap(&self, votes: usize) -> usize {
        if !self.no_veto {
            return self.most_votes_each;
        }
        // A voter has a veto when all the others together fall short of the quota.
        let (quota, total) = self.quota(votes);
        self.most_votes_each.min(total.saturating_sub(quota))
    }

    /// A plan near the target shares, with as many of `votes` as the limits allow. There must be
    /// at least one for each district. Nothing where every plan of no more votes gives a veto.
    pub fn apportion(&self, votes: usize) -> Option<Weights> {
        let districts = self.tiers.districts_from(0);
        let mut votes = votes.min(self.most_votes_each.saturating_mul(districts));
        // Each round lowers the total, until its plan keeps to its cap. No plan can once equal
        // weights are above the cap, since any unequal ones have a higher highest.
        while self.allows_level(votes.div_ceil(districts)) {
            let cap = self.cap(votes);
            if cap == 0 {
                return None;
            }
            let plan = self.tiers.apportion(votes, cap);
            // Where some votes could not be handed out, the cap may have fallen with the total.
            votes = self.tiers.total(&plan);
            if plan[plan.len() - 1] <= self.cap(votes) {
                return Some(plan);
            }
        }
        let level = self.highest_level_below(votes.div_ceil(districts))?;
        Some(vec![level; self.tiers.ascending.len()])
    }

    /// Whether the cap allows the plan that gives every district this weight.
    fn allows_level(&self, weight: usize) -> bool {
        weight <= self.cap(weight * self.tiers.districts_from(0))
    }

    /// The highest weight that every district may have, given one that is too high. The weight and
    /// its cap before rounding both grow in a straight line, so they cross only once.
    fn highest_level_below(&self, mut too_high: usize) -> Option<usize> {
        let mut allowed = 1;
        if !self.allows_level(allowed) {
            return None;
        }
        while allowed + 1 < too_high {
            let middle = allowed.midpoint(too_high);
            if self.allows_level(middle) {
                allowed = middle;
            } else {
                too_high = middle;
            }
        }
        Some(allowed)
    }

    /// The lower of the quota and its mirror image, which have the same swings. Zero where nobody
    /// has any.
    pub fn table_length(&self, votes: usize) -> usize {
        let (quota, total) = self.quota(votes);
        quota.min(total + 1 - quota)
    }

    /// Whether a table for each tier is within [`MOST_TABLE_BYTES`].
    pub fn prefix_tables_fit(&self, votes: usize) -> bool {
        const PADDING: usize = 32;
        let entries = (self.tiers.ascending.len() + 1) * (self.table_length(votes) + PADDING);
        entries as f64 * width::bytes(self.voters) <= MOST_TABLE_BYTES
    }

    /// In a plan that beats a figure, the least that one voter's power / target can be as a part of
    /// another's. Zero where the measure sets no such bound.
    #[inline(always)]
    pub fn least_ratio(&self, to_beat: f64) -> f64 {
        let ratio = match self.measure {
            _ if to_beat >= 1.0 => 0.0,
            Measure::WorstRelative => (1.0 - to_beat) / (1.0 + to_beat),
            // Some voter is at or above its share, so the range is at most that part of the highest.
            Measure::RelativeRange => 1.0 - to_beat,
            Measure::TotalAbsolute | Measure::AbsoluteRange => 0.0,
        };
        ratio * (1.0 - ROUNDING)
    }

    /// For each tier, how much more than the last it must weigh in a plan that beats a figure: 1
    /// where their targets are too far apart for equal power, and else 0. The first weighs at least 1.
    pub fn least_rises(&self, to_beat: f64) -> Vec<usize> {
        let may_tie = |low: f64, high: f64| match self.measure {
            Measure::WorstRelative | Measure::RelativeRange => {
                low >= self.least_ratio(to_beat) * high
            }
            Measure::TotalAbsolute | Measure::AbsoluteRange => {
                high - low * (1.0 + ROUNDING) <= to_beat
            }
        };
        let mut rises = vec![1];
        for pair in self.tiers.ascending.windows(2) {
            rises.push(if may_tie(pair[0].share, pair[1].share) { 0 } else { 1 });
        }
        rises
    }

    /// Turns each tier's swings into its power / target - 1. Nothing where no district has any.
    #[inline(always)]
    pub fn deviation(&self, figures: &mut [f64]) -> Option<Deviation> {
        let tiers = &self.tiers.ascending;
        let all: f64 =
            figures.iter().zip(tiers).map(|(swings, tier)| swings * tier.voters.len() as f64).sum();
        if all == 0.0 {
            return None;
        }
        let scale = 1.0 / all;
        let mut deviation = Deviation::EMPTY;
        for (figure, tier) in figures.iter_mut().zip(tiers) {
            deviation.include(*figure * scale, tier.share, tier.voters.len() as f64);
            *figure = *figure * scale / tier.share - 1.0;
        }
        Some(deviation.measured_by(self.measure))
    }
}
