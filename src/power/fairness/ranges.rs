//! The limits on each member's votes, as a range of weights for each tier at one total.
//!
//! A cap, a ban on vetoes and a vote tolerance are all turned into ranges here. The searches see
//! only the ranges. For example, with 100 votes and a quota of 75, a town with 24% of the people has:
//!
//! ```text
//! at least one vote    1..=100
//! no veto              1..=25     the others must reach 75 without it
//! votes within 10%    22..=26
//! all three           22..=25
//! ```

use super::tiers::Tiers;

/// The limits on a plan, at any total.
#[derive(Clone, Copy)]
pub(super) struct VoteLimits {
    /// The cap on the votes of a voter with a population. `usize::MAX` is no cap.
    pub max_votes: usize,
    /// How far such a voter's share of the districts' votes may be from its target, relative to it.
    pub vote_tolerance: Option<f64>,
    /// How many tiers, from the lowest, may not have a veto. If a tier may not, neither may those
    /// below it, since they never have more votes.
    pub tiers_without_veto: usize,
    /// The largest weight among voters with no population who may not have a veto, or zero.
    pub kept_without_veto: usize,
}

impl VoteLimits {
    #[cfg(test)]
    pub const NONE: Self = Self {
        max_votes: usize::MAX,
        vote_tolerance: None,
        tiers_without_veto: 0,
        kept_without_veto: 0,
    };

    pub fn allowing_vetoes(self) -> Self {
        Self { tiers_without_veto: 0, kept_without_veto: 0, ..self }
    }

    /// The ranges where the districts have `votes`, and a motion can spare `spare` of all votes.
    /// A voter with more than `spare` has a veto.
    pub fn ranges(&self, tiers: &Tiers, votes: usize, spare: usize) -> Ranges {
        // No weights for the districts can take away the veto of a voter who keeps its votes.
        let cap = if self.kept_without_veto > spare { 0 } else { self.max_votes.min(votes) };
        let count = tiers.ascending.len();
        let mut ranges = Ranges { min: vec![1; count], max: vec![cap; count] };
        ranges.max[..self.tiers_without_veto].fill(cap.min(spare));
        if let Some(tolerance) = self.vote_tolerance {
            for (i, tier) in tiers.ascending.iter().enumerate() {
                let proportional = tier.share * votes as f64;
                let min = (proportional * (1.0 - tolerance)).ceil() as usize;
                let max = (proportional * (1.0 + tolerance)).floor() as usize;
                ranges.min[i] = ranges.min[i].max(min);
                ranges.max[i] = ranges.max[i].min(max);
            }
        }
        ranges
    }
}

/// The lowest and highest weight of each tier, both inclusive. A range may be empty.
///
/// Both lists ascend, so sorting weights that are within their ranges keeps them so. No bound
/// falls as the total rises.
pub(super) struct Ranges {
    pub min: Vec<usize>,
    pub max: Vec<usize>,
}

impl Ranges {
    /// Whether the weights ascend, and each is within its range.
    pub fn contains(&self, plan: &[usize]) -> bool {
        let is_within = |(i, weight)| (self.min[i]..=self.max[i]).contains(weight);
        plan.is_sorted() && plan.iter().enumerate().all(is_within)
    }

    /// How many weights a tier may have.
    pub fn width(&self, tier: usize) -> usize {
        (self.max[tier] + 1).saturating_sub(self.min[tier])
    }

    /// Whether no range is empty, and `votes` is between the lowest and the highest total. If so,
    /// and every tier has one voter, some plan has that total.
    pub fn may_add_up_to(&self, tiers: &Tiers, votes: usize) -> bool {
        (0..self.min.len()).all(|tier| self.width(tier) > 0)
            && (tiers.total(&self.min)..=tiers.total(&self.max)).contains(&votes)
    }

    /// These ranges, narrowed to within `radius` votes of a plan that they contain.
    pub fn around(&self, plan: &[usize], radius: usize) -> Self {
        let min = plan.iter().zip(&self.min).map(|(at, &min)| at.saturating_sub(radius).max(min));
        let max = plan.iter().zip(&self.max).map(|(at, &max)| (at + radius).min(max));
        Self { min: min.collect(), max: max.collect() }
    }
}
