//! The Johnston index: each winning coalition splits a point among those it cannot do without.

use super::further::{PointIndex, by_class, split};
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::lattice::Word;
use crate::power::engine::walk::Walk;
use crate::power::engine::width::{Count, with_count};

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.johnston,
    field: |voter| &mut voter.johnston,
    by_size: true,
    from_lattice: |lattice, workers| {
        Ok(by_class(&lattice.tally(workers, by_members_needed)?, split))
    },
    from_table: |quota, weights, workers| with_count!(weights.len(), N => from_table::<N>(quota, weights, workers)),
};

/// Counts the members needed by all 64 coalitions at once, with a word for each binary digit.
fn by_members_needed(word: &Word) -> impl Iterator<Item = (usize, u64)> + use<> {
    let mut digits = [0u64; 6];
    for &(mut carry) in word.critical {
        digits.iter_mut().for_each(|digit| (*digit, carry) = (*digit ^ carry, *digit & carry));
    }
    let mut rest = digits.iter().fold(0, |any, digit| any | digit);
    std::iter::from_fn(move || {
        let first = (rest != 0).then(|| rest.trailing_zeros())?;
        let needed =
            digits.iter().rfold(0, |above, digit| above << 1 | (digit >> first & 1) as usize);
        let alike = digits
            .iter()
            .fold(rest, |all, digit| all & !(digit ^ (digit >> first & 1).wrapping_neg()));
        rest ^= alike;
        Some((needed, alike))
    })
}

/// A coalition needs the members who outweigh its margin, and those come first. So a path earns its
/// point where the weights fall to its margin, once for each way that the lighter voters can vote.
fn from_table<N: Count>(quota: u128, weights: &[u128], workers: &Workers) -> Result<Vec<f64>> {
    let (end, quota) = (quota + weights[0], quota as usize);
    // How many coalitions of the lighter voters weigh less than each sum.
    let mut below = vec![N::ONE; end as usize + 1];
    below[0] = N::ZERO;
    Walk::new(weights.iter().copied(), end, true).points(workers, |passed, ahead| {
        let (heavier, lighter) = (
            weights[passed - 1] as usize,
            weights.get(passed).map_or(0, |&weight| weight as usize),
        );
        let below_margin = |margin: usize, sum: usize| below[(quota + margin).saturating_sub(sum)];
        let ways = (0..quota + heavier)
            .map(|sum| (below_margin(heavier, sum) - below_margin(lighter, sum)).to_float());
        let ways: Vec<_> = if heavier > lighter { ways.collect() } else { Vec::new() };
        for (size, row) in ahead.iter_mut().enumerate().take(passed + 1).skip(1) {
            row.iter_mut().zip(&ways).for_each(|(points, ways)| *points += ways * split(size));
        }
        (heavier..below.len()).rev().for_each(|sum| below[sum] = below[sum] + below[sum - heavier]);
    })
}
