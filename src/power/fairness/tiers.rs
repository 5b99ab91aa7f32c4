//! Districts grouped by population.
//!
//! Districts with equal populations form one tier and get equal votes. The tiers ascend, and so do
//! their weights in any plan.

use num_integer::Integer;

use super::target::Target;

#[derive(Clone)]
pub(super) struct Tier {
    pub voters: Vec<usize>,
    /// The target share of each of them.
    pub share: f64,
}

#[derive(Clone)]
pub(super) struct Tiers {
    pub ascending: Vec<Tier>,
}

impl Tiers {
    pub fn new(target: &Target) -> Self {
        let mut districts: Vec<_> =
            (0..target.shares.len()).filter(|&i| target.shares[i] > 0.0).collect();
        districts.sort_by(|&a, &b| target.compare(a, b));
        let mut ascending = Vec::new();
        let mut share = 0.0;
        for voters in districts.chunk_by(|&a, &b| target.compare(a, b).is_eq()) {
            // Rounding must not put the shares of two huge, nearly equal populations out of order.
            share = target.shares[voters[0]].max(share);
            ascending.push(Tier { voters: voters.to_vec(), share });
        }
        Self { ascending }
    }

    /// The number of districts in this tier and all above it.
    pub fn districts_from(&self, tier: usize) -> usize {
        self.ascending[tier..].iter().map(|tier| tier.voters.len()).sum()
    }

    /// The votes in a plan that has one weight for each tier.
    pub fn total(&self, weights: &[usize]) -> usize {
        self.ascending.iter().zip(weights).map(|(tier, weight)| tier.voters.len() * weight).sum()
    }

    /// Every plan's total is a multiple of this.
    pub fn common_factor(&self) -> usize {
        self.ascending.iter().fold(0, |factor, tier| tier.voters.len().gcd(&factor))
    }
}
