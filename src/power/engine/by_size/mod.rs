//! Engines that count winning coalitions by their size: for several rules, and for Shapley-Shubik.

pub(crate) mod bitsets;
pub(crate) mod halves;
pub(crate) mod size_table;

use num_bigint::BigUint;

use super::halves::Wins;
use crate::power::engine::counts::{Counts, binomials, ratio};

impl Counts {
    /// From the wins of each size, in a game of fewer than 64 voters.
    fn from_wins(by_size: &[Wins]) -> Self {
        let sizes = Sizes::new(by_size.iter().map(|wins| wins.all.into()).collect());
        let voter =
            |i: usize| sizes.power(by_size.iter().map(|wins| wins.with_voter[i].into()).collect());
        sizes.counts((0..by_size.len() - 1).map(voter))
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
        let mut swings = BigUint::ZERO;
        let mut index = 0.0;
        for (others, orders) in self.orders.iter().enumerate() {
            // It turns the losing coalitions of this size that win once it joins them.
            let turned = &with_voter[others + 1] + &with_voter[others] - &self.winning[others];
            index += ratio(&turned, orders).unwrap_or_default();
            swings += turned;
        }
        (swings, index)
    }

    fn counts(&self, voters: impl Iterator<Item = (BigUint, f64)>) -> Counts {
        let (swings, orders) = voters.unzip();
        Counts { swings, winning: self.winning.iter().sum(), orders: Some(orders) }
    }
}
