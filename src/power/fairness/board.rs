//! What stays fixed while a search changes the districts' weights.

use super::tiers::Tiers;
use crate::power::model::Quota;
use crate::power::report::Deviation;
use crate::power::request::Measure;

/// One weight for each tier, ascending.
pub(super) type Weights = Vec<usize>;

pub(super) struct Board {
    pub tiers: Tiers,
    /// The positive weights of the voters without a district.
    pub fixed: Vec<usize>,
    pub quota: Quota,
    pub measure: Measure,
    /// All of them, those with no weight included.
    pub voters: usize,
}

impl Board {
    /// The votes needed where the districts have these votes, and the total.
    pub fn quota(&self, votes: usize) -> (usize, usize) {
        let total = votes + self.fixed.iter().sum::<usize>();
        (self.quota.threshold(total as u128, 0) as usize, total)
    }

    /// The lower of the quota and its mirror image, which have the same swings. Zero where nobody
    /// has any.
    pub fn table_length(&self, votes: usize) -> usize {
        let (quota, total) = self.quota(votes);
        quota.min(total + 1 - quota)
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
