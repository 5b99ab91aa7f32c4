//! Engines that count winning coalitions by their size: for several rules, and for Shapley-Shubik.

pub(crate) mod bitsets;
pub(crate) mod halves;
pub(crate) mod size_table;

use num_bigint::BigUint;

use super::halves::Wins;
use crate::power::index::banzhaf::ratio;
use crate::power::model::reduced::{Counts, Threshold, common_factor};

/// A game in which a coalition's size sets the weight that it needs: any mix of head counts and
/// of rules on one list of weights.
#[derive(Debug, Clone)]
pub(crate) struct Sliding {
    pub weights: Vec<u128>,
    /// For each size from 0 to all. One more than the total where that size never wins.
    pub quotas: Vec<u128>,
}

impl Sliding {
    /// Returns nothing if the rules use two lists of weights.
    pub fn new(ways: &[Vec<Threshold>]) -> Option<Self> {
        let counts_heads =
            |rule: &Threshold| rule.weights.iter().all(|&weight| weight == rule.weights[0]);
        let mut lists =
            ways.iter().flatten().filter(|rule| !counts_heads(rule)).map(|rule| &rule.weights);
        let voters = ways[0][0].weights.len();
        let list = lists.next().cloned().unwrap_or_else(|| vec![0; voters]);
        if lists.any(|other| *other != list) {
            return None;
        }

        let factor = common_factor(&list);
        let weights: Vec<u128> = list.iter().map(|weight| weight / factor).collect();
        let never = weights.iter().sum::<u128>() + 1;
        let mut quotas = vec![never; voters + 1];
        for way in ways {
            let (heads, weighted): (Vec<_>, Vec<_>) =
                way.iter().partition(|rule| counts_heads(rule));
            let needed = weighted.iter().map(|rule| rule.quota.div_ceil(factor)).max().unwrap_or(0);
            for (size, quota) in (0..).zip(&mut quotas) {
                if heads.iter().all(|rule| size * rule.weights[0] >= rule.quota) {
                    *quota = needed.min(*quota);
                }
            }
        }
        Some(Self { weights, quotas })
    }
}

/// What these engines find.
#[derive(Debug, Clone)]
pub(crate) struct Joint {
    pub counts: Counts,
    pub shapley_shubik: Vec<f64>,
}

impl Joint {
    /// From the wins of each size, in a game of fewer than 64 voters.
    fn from_wins(by_size: &[Wins]) -> Self {
        let sizes = Sizes::new(by_size.iter().map(|wins| wins.all.into()).collect());
        let voter =
            |i: usize| sizes.power(by_size.iter().map(|wins| wins.with_voter[i].into()).collect());
        sizes.joint((0..by_size.len() - 1).map(voter))
    }
}

/// The winning coalitions of each size, from 0 to all.
struct Sizes {
    winning: Vec<BigUint>,
    /// For each `k`: `n` times the ways to choose `k` of the other voters.
    orders: Vec<BigUint>,
}

impl Sizes {
    fn new(winning: Vec<BigUint>) -> Self {
        let voters = winning.len() - 1;
        Self { winning, orders: binomials(voters - 1).map(|ways| ways * voters).collect() }
    }

    /// A voter's swings and Shapley-Shubik index, from the winning coalitions that it belongs to.
    fn power(&self, with_voter: Vec<BigUint>) -> (BigUint, f64) {
        let (mut swings, mut index) = (BigUint::ZERO, 0.0);
        for (others, orders) in self.orders.iter().enumerate() {
            let turned = &with_voter[others + 1] + &with_voter[others] - &self.winning[others];
            index += ratio(&turned, orders).unwrap_or_default();
            swings += turned;
        }
        (swings, index)
    }

    fn joint(&self, voters: impl Iterator<Item = (BigUint, f64)>) -> Joint {
        let (swings, shapley_shubik) = voters.unzip();
        Joint { counts: Counts { swings, winning: self.winning.iter().sum() }, shapley_shubik }
    }
}

/// The ways to choose 0, 1, ... `n` of `n`.
fn binomials(n: usize) -> impl Iterator<Item = BigUint> {
    (0..=n).scan(BigUint::from(1u8), move |ways, k| {
        let next = &*ways * (n - k) / (k + 1);
        Some(std::mem::replace(ways, next))
    })
}
