//! Seeded inputs.

use fastrand::Rng;
use reckon::proto::{ComputePowerRequest, ComputeRanksRequest, Expense, SplitPaymentRequest};

pub fn draw<T>(seed: u64, count: usize, shape: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..count).map(|_| shape(&mut random)).collect()
}

pub fn uniform(voters: usize, top: u128) -> Vec<u128> {
    draw(1, voters, |random| random.u128(1..=top))
}

pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// A heavy tail over a floor, as among the IMF's 190 members and their five million votes.
pub fn fund() -> Vec<u128> {
    (1..=190)
        .map(|rank| {
            1400 + (1.1e6 / f64::from(rank).powf(1.05) * (-f64::from(rank) / 90.0).exp()) as u128
        })
        .collect()
}

/// Balances with 18 decimals that span many orders of magnitude.
pub fn holders(count: usize) -> Vec<u128> {
    draw(2, count, |random| (1e20 * (3.0 * normal(random)).exp()) as u128 + random.u128(1..1 << 40))
}

pub fn texts(numbers: &[u128]) -> Vec<String> {
    numbers.iter().map(u128::to_string).collect()
}

pub fn majority(weights: &[u128]) -> ComputePowerRequest {
    ComputePowerRequest { quota: ">50%".into(), weights: texts(weights), ..Default::default() }
}

pub fn ranks(count: usize) -> ComputeRanksRequest {
    let side = |seed| draw(seed, count, |random| random.i64(-1_000_000_000..1_000_000_000));
    ComputeRanksRequest { values: side(1), queries: side(2), ..Default::default() }
}

pub fn split(contributors: usize) -> SplitPaymentRequest {
    SplitPaymentRequest {
        contributions: draw(1, contributors, |random| {
            format!("{}.{:02}", random.u32(..10_000), random.u32(..100))
        }),
        payment: "1000000000.00".into(),
        rounding: reckon::proto::split_payment_request::Rounding::LargestRemainder.into(),
        ..Default::default()
    }
}

/// Expenses among twelve people, each with four sharers and parts of its own.
pub fn expenses(count: usize) -> SplitPaymentRequest {
    let expense = |random: &mut Rng| Expense {
        payer: random.u32(..12),
        amount: format!("{}.{:02}", random.u32(..1000), random.u32(..100)),
        sharers: random.choose_multiple(0..12, 4),
        parts: (0..4).map(|_| random.u32(1..10_000).to_string()).collect(),
    };
    SplitPaymentRequest {
        settle_up: true,
        names: (0..12).map(|person| person.to_string()).collect(),
        expenses: draw(1, count, expense),
        ..Default::default()
    }
}
