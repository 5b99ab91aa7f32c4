//! The weights that a search may propose.
//!
//! Districts with equal populations stand on one tier, and the tiers ascend. Every such plan is
//! one vote for each district, plus "lifts" that each add a vote to all tiers from some tier up.
//! Which totals can be reached is thus a question of making change, with lifts as the coins.

use std::iter::successors;
use std::ops::Range;

use num_integer::Integer;

use super::target::Target;

pub(super) struct Tier {
    pub voters: Vec<usize>,
    /// The target share of each of them.
    pub share: f64,
}

pub(super) struct Tiers {
    pub ascending: Vec<Tier>,
}

impl Tiers {
    pub fn new(target: &Target) -> Self {
        let mut districts: Vec<_> =
            (0..target.shares.len()).filter(|&i| target.shares[i] > 0.0).collect();
        districts.sort_by(|&a, &b| target.compare(a, b));
        let tier =
            |voters: &[usize]| Tier { voters: voters.to_vec(), share: target.shares[voters[0]] };
        Self {
            ascending: districts
                .chunk_by(|&a, &b| target.compare(a, b).is_eq())
                .map(tier)
                .collect(),
        }
    }

    /// The votes that a lift from this tier takes.
    pub fn districts_from(&self, tier: usize) -> usize {
        self.ascending[tier..].iter().map(|tier| tier.voters.len()).sum()
    }

    /// The votes in a plan that has one weight for each tier.
    pub fn total(&self, weights: &[usize]) -> usize {
        self.ascending.iter().zip(weights).map(|(tier, weight)| tier.voters.len() * weight).sum()
    }

    /// A plan near the target shares, with as many of `votes` as can be handed out. There must
    /// be at least one for each district. No voter gets more than `cap`, which is at least 1.
    pub fn apportion(&self, votes: usize, cap: usize) -> Vec<usize> {
        let votes = votes.min(cap.saturating_mul(self.districts_from(0)));
        let lifts: Vec<usize> =
            (0..self.ascending.len()).map(|tier| self.districts_from(tier)).collect();
        let change = Change::new(&lifts, votes);
        let votes =
            (lifts[0]..=votes).rfind(|total| change.can_pay(total - lifts[0])).unwrap_or(lifts[0]);
        // Whether a plan of this total can be brought up to `votes` by lifts.
        let leaves_change = |total: usize| total <= votes && change.can_pay(votes - total);

        let mut weights = self.round_down(votes, cap, leaves_change);
        while self.total(&weights) < votes {
            let raised = self.next_to_raise(&weights, votes, cap, &lifts, leaves_change);
            for weight in &mut weights[raised] {
                *weight += 1;
            }
        }
        if weights[weights.len() - 1] > cap {
            return self.with_fewest_lifts(votes, cap, &lifts);
        }
        debug_assert!(self.total(&weights) == votes && weights[0] > 0 && weights.is_sorted());
        weights
    }

    /// The plan for as many of `votes` as the cap allows. Each lift raises the highest tier, so
    /// the fewest lifts keep it lowest.
    fn with_fewest_lifts(&self, votes: usize, cap: usize, lifts: &[usize]) -> Vec<usize> {
        // The fewest lifts that hand out each amount beyond one vote for each district.
        let mut fewest = Vec::with_capacity(votes - lifts[0] + 1);
        fewest.push(0usize);
        for amount in 1..=votes - lifts[0] {
            let before = lifts
                .iter()
                .filter_map(|lift| amount.checked_sub(*lift))
                .map(|rest| fewest[rest])
                .min();
            fewest.push(before.unwrap_or(usize::MAX).saturating_add(1));
        }
        let mut amount = fewest.iter().rposition(|&count| count < cap).unwrap_or(0);
        let mut weights = vec![1; lifts.len()];
        while let Some(tier) =
            lifts.iter().position(|&lift| lift <= amount && fewest[amount - lift] < fewest[amount])
        {
            for weight in &mut weights[tier..] {
                *weight += 1;
            }
            amount -= lifts[tier];
        }
        weights
    }

    /// The votes for each unit of share that add up to `votes`, once the largest are capped.
    fn votes_per_share(&self, mut votes: f64, cap: usize) -> f64 {
        let mut shares = 1.0;
        for tier in self.ascending[1..].iter().rev() {
            if tier.share * votes / shares > cap as f64 {
                let size = tier.voters.len() as f64;
                votes -= size * cap as f64;
                shares -= size * tier.share;
            }
        }
        votes / shares
    }

    /// Rounds the ideal down, and further down until what is left can be handed out.
    fn round_down(
        &self,
        votes: usize,
        cap: usize,
        leaves_change: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let scaled = |cut: usize| -> Vec<usize> {
            let scale = self.votes_per_share((votes - cut) as f64, cap);
            let weight = |tier: &Tier| ((tier.share * scale) as usize).clamp(1, cap);
            self.ascending.iter().map(weight).collect()
        };
        let cuts = successors(Some(0), |&cut| (cut < votes).then(|| votes.min(2 * cut + 1)));
        let rounded = cuts.map(scaled).find(|plan| leaves_change(self.total(plan)));
        rounded.expect("one vote each leaves change")
    }

    /// The one tier that is furthest short of its share, or else a whole lift.
    fn next_to_raise(
        &self,
        weights: &[usize],
        votes: usize,
        cap: usize,
        lifts: &[usize],
        leaves_change: impl Fn(usize) -> bool,
    ) -> Range<usize> {
        let total = self.total(weights);
        let tiers = &self.ascending;
        debug_assert!(leaves_change(total), "so some lift leaves change too");
        let shortfall = |&i: &usize| tiers[i].share * votes as f64 - weights[i] as f64;
        let has_room =
            |&i: &usize| weights.get(i + 1).map_or(weights[i] < cap, |&above| weights[i] < above);
        let neediest = (0..weights.len())
            .filter(has_room)
            .filter(|&i| leaves_change(total + tiers[i].voters.len()))
            .max_by(|a, b| shortfall(a).total_cmp(&shortfall(b)));
        if let Some(tier) = neediest {
            return tier..tier + 1;
        }
        let first = lifts.iter().position(|lift| leaves_change(total + lift)).unwrap_or(0);
        first..weights.len()
    }
}

/// The amounts that some coins can pay.
struct Change {
    small_amounts: Vec<bool>,
    /// Beyond the square of the largest coin, every multiple of this can be paid.
    common_factor: usize,
}

impl Change {
    /// The coins descend. No amount above `most` will be asked about.
    fn new(coins: &[usize], most: usize) -> Self {
        let largest = most.min(coins[0] * coins[0]);
        let mut payable = Vec::with_capacity(largest + 1);
        payable.push(true);
        for amount in 1..=largest {
            payable.push(coins.iter().rev().any(|&coin| coin <= amount && payable[amount - coin]));
        }
        let common_factor = coins.iter().fold(0, |factor, coin| coin.gcd(&factor));
        Self { small_amounts: payable, common_factor }
    }

    fn can_pay(&self, amount: usize) -> bool {
        self.small_amounts.get(amount).copied().unwrap_or(amount.is_multiple_of(self.common_factor))
    }
}
