//! What an exact engine finds, and the arithmetic that several of them share.

use num_bigint::BigUint;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Counts {
    pub swings: Vec<BigUint>,
    pub winning: BigUint,
    /// From an engine that counts by size: the share of voting orders that each voter decides.
    pub orders: Option<Vec<f64>>,
}

/// The number of ways that `voters` can vote.
pub(crate) fn coalitions(voters: usize) -> BigUint {
    BigUint::from(1u8) << voters
}

/// The ways to choose 0, 1, ... `n` of `n`.
pub(crate) fn binomials(n: usize) -> impl Iterator<Item = BigUint> {
    (0..=n).scan(BigUint::from(1u8), move |ways, k| {
        let next = &*ways * (n - k) / (k + 1);
        Some(std::mem::replace(ways, next))
    })
}

/// The weight of every subset, indexed by its members' bits.
pub(crate) fn subset_sums(weights: &[u128]) -> Vec<u128> {
    let mut sums = vec![0];
    for weight in weights {
        sums.extend_from_within(..);
        let half = sums.len() / 2;
        for sum in &mut sums[half..] {
            *sum += weight;
        }
    }
    sums
}

/// `part / whole` as a float, however far both are beyond a float's range. Nothing over zero.
pub(crate) fn ratio(part: &BigUint, whole: &BigUint) -> Option<f64> {
    if let (Ok(part), Ok(whole)) = (u64::try_from(part), u64::try_from(whole)) {
        return (whole > 0).then(|| part as f64 / whole as f64);
    }
    let (part, part_words) = leading(part);
    let (whole, whole_words) = leading(whole);
    // The scale goes on in two halves, since it can underflow where the result does not.
    let half_scale = (32.0 * (part_words - whole_words)).exp2();
    (whole > 0.0).then(|| part / whole * half_scale * half_scale)
}

/// The top two 64-bit words of a number, and how many words lie below them.
fn leading(number: &BigUint) -> (f64, f64) {
    let words = number.iter_u64_digits();
    let below = words.len().saturating_sub(2);
    let top = words.rev().take(2).fold(0, |top, word| top << 64 | u128::from(word));
    (top as f64, below as f64)
}

/// For each `k` below `voters`: the share of voting orders in which a voter follows just `k` given others.
pub(crate) fn order_shares(voters: usize) -> Vec<f64> {
    let mut shares = Vec::with_capacity(voters);
    let mut share = 1.0 / voters as f64;
    for k in 0..voters {
        shares.push(share);
        share = share * (k + 1) as f64 / (voters - 1 - k) as f64;
    }
    shares
}
