//! Slow, plainly correct answers. The engines' unit tests share this file with the suite.

#![allow(dead_code, reason = "each of the two test crates uses a part")]

use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1995), failure_persistence: None, ..Config::default() }
}

/// Weights of many sizes, zeros among them.
pub fn weights(voters: usize) -> impl Strategy<Value = Vec<u128>> {
    prop::sample::select(vec![1, 3, 50, 5000, 1 << 64, 10u128.pow(36)]).prop_flat_map(move |top| {
        prop::collection::vec(prop_oneof![1 => Just(0), 6 => 1..=top], voters)
    })
}

/// Weights, with a quota at or beside a coalition's weight: zero and out of reach included.
pub fn rules(voters: usize) -> impl Strategy<Value = (u128, Vec<u128>)> {
    (weights(voters), any::<usize>(), 0..3u128).prop_map(|(weights, mask, step)| {
        ((weigh(&weights, mask) + step).saturating_sub(1), weights)
    })
}

pub fn games(most_voters: usize) -> impl Strategy<Value = (u128, Vec<u128>)> {
    (1..=most_voters).prop_flat_map(rules)
}

pub fn weigh(weights: &[u128], mask: usize) -> u128 {
    (0..weights.len()).filter(|i| mask >> i & 1 == 1).map(|i| weights[i]).sum()
}

pub struct Power {
    pub swings: Vec<BigUint>,
    pub winning: BigUint,
    pub shapley_shubik: Vec<f64>,
}

/// Tries every coalition.
pub fn by_definition(voters: usize, passes: impl Fn(usize) -> bool) -> Power {
    let factorial = |n: usize| (1..=n as u64).product::<u64>();
    let wins: Vec<bool> = (0..1 << voters).map(passes).collect();
    let mut swings = vec![0u64; voters];
    let mut orders = vec![0; voters];
    for mask in (0..1usize << voters).filter(|&mask| !wins[mask]) {
        let before = mask.count_ones() as usize;
        for i in (0..voters).filter(|i| wins[mask | 1 << i]) {
            swings[i] += 1;
            orders[i] += factorial(before) * factorial(voters - 1 - before);
        }
    }
    Power {
        swings: swings.into_iter().map(BigUint::from).collect(),
        winning: wins.iter().filter(|&&wins| wins).count().into(),
        shapley_shubik: orders.iter().map(|&n| n as f64 / factorial(voters) as f64).collect(),
    }
}

/// Counts the other voters' coalitions by weight, afresh for each distinct weight.
pub fn swings_by_sum(quota: u128, weights: &[u128]) -> Vec<BigUint> {
    let swings = |voter: usize| -> BigUint {
        let mut ways = vec![BigUint::ZERO; quota as usize];
        ways[0] += 1u8;
        for (_, &weight) in weights.iter().enumerate().filter(|&(other, _)| other != voter) {
            for sum in (weight as usize..ways.len()).rev() {
                ways[sum] = &ways[sum] + &ways[sum - weight as usize];
            }
        }
        ways.iter().rev().take(weights[voter] as usize).sum()
    };
    let mut known = std::collections::HashMap::new();
    (0..weights.len())
        .map(|i| known.entry(weights[i]).or_insert_with(|| swings(i)).clone())
        .collect()
}

/// The lowest and highest relative deviation, and the total absolute one.
pub fn deviation(swings: &[BigUint], populations: &[f64]) -> Option<[f64; 3]> {
    let float = |count: &BigUint| count.to_string().parse::<f64>().unwrap();
    let districts =
        || swings.iter().map(float).zip(populations).filter(|&(_, &people)| people > 0.0);
    let all = districts().map(|(s, _)| s).sum::<f64>();
    let everyone = populations.iter().sum::<f64>();
    let relative = || districts().map(|(s, people)| s / all / (people / everyone) - 1.0);
    let absolute = districts().map(|(s, people)| (s / all - people / everyone).abs()).sum();
    (all > 0.0).then(|| {
        [relative().fold(f64::MAX, f64::min), relative().fold(f64::MIN, f64::max), absolute]
    })
}

pub fn ranks<T: Ord + Copy>(values: &[T], queries: &[T], exclude_ties: bool) -> Vec<u32> {
    let mut sorted = values.to_vec();
    sorted.sort();
    let count =
        |query| sorted.partition_point(|value| value < query || value == query && !exclude_ties);
    queries.iter().map(|query| count(query) as u32).collect()
}

/// Payouts in whole units, where `portions` ends with the payer's. Nothing if nobody has a claim.
pub fn split(
    contributions: &[u128],
    portions: Option<&[u128]>,
    payment: u128,
    largest_remainder: bool,
) -> Option<Vec<BigInt>> {
    let sum = |list: &[u128]| BigInt::from(list.iter().sum::<u128>());
    let claim = |i: usize| match portions {
        Some(used) => {
            (contributions[i] * sum(used) - used[i] * sum(contributions)).max(BigInt::ZERO)
        }
        None => contributions[i].into(),
    };
    let mut everyone: Vec<usize> = (0..contributions.len()).collect();
    let all: BigInt = everyone.iter().map(|&i| claim(i)).sum();
    if all == BigInt::ZERO {
        return None;
    }
    let mut paid: Vec<BigInt> = everyone.iter().map(|&i| payment * claim(i) / &all).collect();
    everyone.sort_by_key(|&i| (-(payment * claim(i) % &all), -claim(i)));
    for i in everyone {
        if largest_remainder && paid.iter().sum::<BigInt>() < payment.into() {
            paid[i] += 1;
        }
    }
    Some(paid)
}
