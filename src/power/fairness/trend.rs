//! The trend of power as weights change, without the jitter of any one plan.
//!
//! Exact power jumps whenever a coalition crosses the quota. Rounding the weights decides which
//! coalitions do, so the finest jumps say nothing about other plans. To leave them out, a plan is
//! scaled to a large total, and each voter's swings are averaged over the quotas near the true one.

use super::board::Board;
use super::counter::{PaddedTable, StepPrice};
use crate::power::engine::width::{Count, in_lanes, with_count};

/// The total that every plan is scaled to.
const FINE_TOTAL: f64 = 12_000.0;

/// The most entries of the table that a count needs.
pub(super) const MAX_ENTRIES: f64 = 0.6 * FINE_TOTAL;

/// The quotas that are averaged on each side of the true one. The further ones count for less.
const QUOTAS_EACH_SIDE: usize = 8;

/// Those quotas are `SPACING / sqrt(2^voters)` votes apart: a third of a vote for 17 voters. Fewer
/// voters have fewer coalitions, so their jumps are larger and further apart.
const SPACING: f64 = 125.0;

/// They are no further apart than this share of the total.
const WIDEST_SPACING: f64 = 0.005;

/// A board at one total, scaled to [`FINE_TOTAL`]. Its counts must fit 64 bits.
pub(super) struct Trend<'a> {
    board: &'a Board,
    /// The districts' part of the fine total.
    pub votes: f64,
    fixed: Vec<usize>,
    /// The lower of the quota and its mirror image, as a share of the total.
    quota_share: f64,
    spacing: usize,
}

impl<'a> Trend<'a> {
    /// For plans in which the districts have about `votes`.
    pub fn new(board: &'a Board, votes: usize) -> Self {
        let (_, total) = board.quota(votes);
        let scale = FINE_TOTAL / total as f64;
        let spacing = scale * SPACING / (board.voters as f64).exp2().sqrt();
        Self {
            board,
            votes: votes as f64 * scale,
            fixed: board.fixed.iter().map(|&weight| (weight as f64 * scale) as usize).collect(),
            // The line between passing and failing is half a vote below the quota.
            quota_share: (board.table_length(votes) as f64 - 0.5) / total as f64,
            spacing: spacing.clamp(1.0, WIDEST_SPACING * FINE_TOTAL).round() as usize,
        }
    }

    /// About the work of one call of [`Self::excess`].
    pub fn count_ns(&self) -> f64 {
        let price = StepPrice::new(self.board, FINE_TOTAL / 2.0);
        let tiers = &self.board.tiers.ascending;
        let reading_ns =
            price.reading_ns(tiers.iter().map(|tier| (tier.share * self.votes).max(1.0)));
        price.typical_ns(self.board, self.votes) + reading_ns * (2 * QUOTAS_EACH_SIDE) as f64
    }

    /// Each tier's power / target - 1, given its weight out of about [`Self::votes`]. `None` if
    /// the districts have no power, or the quota is too near to none or all of the votes.
    pub fn excess(&self, plan: &[usize]) -> Option<Vec<f64>> {
        let mut weights = self.fixed.clone();
        for (tier, &weight) in self.board.tiers.ascending.iter().zip(plan) {
            weights.extend(std::iter::repeat_n(weight, tier.voters.len()));
        }
        weights.sort_unstable();
        let quota = (self.quota_share * weights.iter().sum::<usize>() as f64 + 1.0) as usize;
        if quota <= QUOTAS_EACH_SIDE * self.spacing {
            return None;
        }

        let mut figures = with_count!(
            self.board.voters,
            N => in_lanes::<N, _>(#[inline(always)] || self.swings::<N>(&weights, quota, plan));
            0..32 => u32,
            _ => u64
        );
        self.board.deviation(&mut figures)?;
        Some(figures)
    }

    /// The swings of each weight in `plan`, added up over the quotas near `quota`.
    #[inline(always)]
    fn swings<N: Count>(&self, weights: &[usize], quota: usize, plan: &[usize]) -> Vec<f64> {
        let reach = QUOTAS_EACH_SIDE * self.spacing;
        let mut table = PaddedTable::<N>::new(quota + reach);
        table.fill(weights);

        let mut sums = vec![0.0; plan.len()];
        for near in (quota - reach..=quota + reach).step_by(self.spacing) {
            let importance = (reach + self.spacing - near.abs_diff(quota)) as f64;
            for (sum, &weight) in sums.iter_mut().zip(plan) {
                *sum += importance * table.swings_at(near, weight);
            }
        }
        sums
    }
}
