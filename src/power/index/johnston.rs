//! The Johnston index: each winning coalition splits a point among those it cannot do without.

use super::points::{PointIndex, by_class, split};
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::lattice::Word;
use crate::power::engine::walk::{Rows, Walk};
use crate::power::engine::width::{Count, with_count};

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.johnston,
    field: |voter| &mut voter.johnston,
    rows: Rows::BySize,
    from_lattice: |lattice, workers| {
        Ok(by_class(&lattice.tally(workers, by_members_needed)?, split))
    },
    from_table: |quota, weights, workers| with_count!(weights.len(), N => from_table::<N>(quota, weights, workers)),
};

/// Groups a word's 64 coalitions by how many members they cannot do without.
///
/// All are counted at once: bit `c` of `digits[d]` is binary digit `d` of coalition `c`'s number.
fn by_members_needed(word: &Word) -> impl Iterator<Item = (usize, u64)> + use<> {
    let mut digits = [0u64; 6];
    for &(mut carry) in word.critical {
        for digit in &mut digits {
            let overflow = *digit & carry;
            *digit ^= carry;
            carry = overflow;
        }
    }
    let mut ungrouped = digits.iter().fold(0, |any, digit| any | digit);
    std::iter::from_fn(move || {
        if ungrouped == 0 {
            return None;
        }
        // Read the first coalition's number, and keep those that agree with it in every digit.
        let first = ungrouped.trailing_zeros();
        let mut needed = 0;
        let mut alike = ungrouped;
        for digit in digits.iter().rev() {
            let bit = digit >> first & 1;
            needed = needed << 1 | bit as usize;
            alike &= !(digit ^ bit.wrapping_neg());
        }
        ungrouped ^= alike;
        Some((needed, alike))
    })
}

/// A winning coalition's margin is its weight less the quota, and it needs just the members who
/// weigh more than that. The weights descend, so those are its first members.
///
/// After each voter, the walk therefore awards the coalitions whose margin is from the next voter's
/// weight up to this one's: every member so far is needed, and no later one.
fn from_table<N: Count>(quota: u128, weights: &[u128], workers: &Workers) -> Result<Vec<f64>> {
    let end = quota + weights[0];
    let quota = quota as usize;
    // How many coalitions of the later voters weigh less than each sum.
    let mut below = vec![N::ONE; end as usize + 1];
    below[0] = N::ZERO;
    Walk::new(weights.iter().copied(), end, Rows::BySize).points(workers, |passed, ahead| {
        let weight = weights[passed - 1] as usize;
        let next_weight = weights.get(passed).map_or(0, |&weight| weight as usize);
        if weight > next_weight {
            // For each sum so far: the ways for the later voters to bring the margin into that range.
            let below_margin =
                |margin: usize, sum: usize| below[(quota + margin).saturating_sub(sum)];
            let ways: Vec<f64> = (0..quota + weight)
                .map(|sum| (below_margin(weight, sum) - below_margin(next_weight, sum)).to_float())
                .collect();
            for (size, row) in ahead.iter_mut().enumerate().take(passed + 1).skip(1) {
                for (points, ways) in row.iter_mut().zip(&ways) {
                    *points += ways * split(size);
                }
            }
        }
        // The walk goes backward, so this voter now joins the later ones.
        for sum in (weight..below.len()).rev() {
            below[sum] = below[sum] + below[sum - weight];
        }
    })
}
