//! Adds up each person's shares in fixed point, and rounds the totals once.
//!
//! Exact fractions would need the common denominator of all the expenses, which grows with their
//! number. Here each share is truncated 256 bits below the unit, so after `n` divisions a total is
//! less than `n` steps of 2^-256 from its exact value. Rounding allows for that error:
//!
//! - A whole total that falls just short has a remainder of almost 1, and so gets its unit back.
//! - Remainders within `2n` steps of the smallest one that earns a unit are tied with it.
//!
//! Unequal remainders come that close only if their common denominator is above 2^254 / `n`.

use std::cmp::Reverse;

use super::Wide;

const FRACTION_BITS: usize = 256;

pub(super) struct Tally {
    /// Counted up from `i128::MIN` units, so that refunds need no sign.
    totals: Vec<Wide>,
    divisions: u64,
}

impl Tally {
    pub fn new(people: usize) -> Self {
        let zero = Wide::from(i128::MIN.unsigned_abs()) << FRACTION_BITS;
        Self { totals: vec![zero; people], divisions: 0 }
    }

    /// Divides `amount` among distinct people, each with a part. The parts must not all be zero.
    /// Their sum must be below 2^127, and so must the sum of the sizes of all the amounts.
    pub fn divide(&mut self, amount: i128, parts: impl Iterator<Item = (usize, u128)> + Clone) {
        let all_parts = Wide::from(parts.clone().map(|(_, part)| part).sum::<u128>());
        let size = Wide::from(amount.unsigned_abs()) << FRACTION_BITS;
        // `size * part` could overflow, so the division comes first.
        let (rate, rest) = size.div_rem(all_parts);
        for (person, part) in parts {
            let part = Wide::from(part);
            let share = rate * part + rest * part / all_parts;
            if amount < 0 {
                self.totals[person] -= share;
            } else {
                self.totals[person] += share;
            }
        }
        self.divisions += 1;
    }

    /// Rounds each total toward minus infinity, and gives the odd units to the largest remainders.
    /// Ties go by name, and then by position.
    pub fn round(&self, names: &[String]) -> Vec<i128> {
        let unit = Wide::ONE << FRACTION_BITS;
        let fraction_mask = unit - Wide::ONE;
        let remainder = |person: usize| self.totals[person] & fraction_mask;
        let floor =
            |&total: &Wide| i128::MIN.saturating_add_unsigned((total >> FRACTION_BITS).to());
        let mut rounded: Vec<i128> = self.totals.iter().map(floor).collect();

        // The exact remainders add up to a whole number, which is the nearest one.
        let remainders: Wide = (0..rounded.len()).map(remainder).sum();
        let odd_units: usize = ((remainders + (unit >> 1usize)) >> FRACTION_BITS).to();
        let Some(last) = odd_units.checked_sub(1) else { return rounded };

        let mut order = Vec::from_iter(0..rounded.len());
        order.select_nth_unstable_by_key(last, |&person| Reverse(remainder(person)));
        let cutoff = remainder(order[last]);
        let tolerance = Wide::from(2 * self.divisions);
        order.select_nth_unstable_by_key(last, |&person| {
            let own = remainder(person);
            let is_tied = own.abs_diff(cutoff) < tolerance;
            (Reverse(if is_tied { cutoff } else { own }), names.get(person), person)
        });
        for &person in &order[..odd_units] {
            rounded[person] += 1;
        }
        rounded
    }
}
