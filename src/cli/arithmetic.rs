//! Arithmetic on decimals that are written as text.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

use crate::decimal::{Decimal, write_fixed};

/// The exact sum, with as many decimal places as any of the terms has.
pub(super) fn sum_of<'a>(decimals: impl IntoIterator<Item = &'a String>) -> String {
    Total::of(decimals.into_iter().map(|decimal| (decimal, 1)))
}

/// Likewise, with each term taken as often as `times` says, or once.
pub(super) fn weighted_sum(decimals: &[String], times: &[u32]) -> String {
    Total::of(decimals.iter().zip(times.iter().copied().chain(std::iter::repeat(1))))
}

pub(super) fn negated(decimal: &str) -> String {
    decimal.strip_prefix('-').map_or_else(|| format!("-{decimal}"), str::to_owned)
}

/// For a decimal with no exponent.
pub(super) fn places_of(decimal: &str) -> usize {
    decimal.split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

/// For a share that is only shown, or to choose a suggestion. What is no decimal counts as zero.
pub(super) fn roughly(decimal: &str) -> f64 {
    decimal.parse().unwrap_or(0.0)
}

pub(super) fn ten_to(power: u32) -> BigUint {
    BigUint::from(10u8).pow(power)
}

/// The magnitude in units of `10^-places`, which must be at least the places that it needs.
pub(super) fn in_units(decimal: Decimal, places: u32) -> BigUint {
    ten_to(places.saturating_add_signed(decimal.exponent)) * decimal.digits
}

/// The nearest whole number to the quotient, with halves rounded up.
pub(super) fn divide_rounded(dividend: BigUint, divisor: &BigUint) -> BigUint {
    (dividend + divisor / 2u8) / divisor
}

/// A sum with as many decimal places as any of its terms is written with.
#[derive(Debug, Clone, Default)]
pub(crate) struct Total {
    /// In units of the last decimal place.
    units: BigInt,
    /// Nothing until there is a term.
    places: Option<u32>,
}

impl Total {
    /// The sum of some decimals, each taken a number of times. What is no decimal counts as nothing.
    pub fn of<'a>(terms: impl IntoIterator<Item = (&'a String, u32)>) -> String {
        let mut total = Self::default();
        for (text, times) in terms {
            if let Ok(term) = Decimal::parse(text, "") {
                total.add_times(term, times);
            }
        }
        total.write()
    }

    /// How one decimal compares with another. What is no decimal counts as nothing.
    pub fn order(one: &str, other: &str) -> Ordering {
        if one == other {
            return Ordering::Equal;
        }
        let mut total = Self::default();
        if let Ok(one) = Decimal::parse(one, "") {
            total.add(one);
        }
        Decimal::parse(other, "").map_or(Ordering::Greater, |other| total.compare(other))
    }

    pub fn add(&mut self, term: Decimal) {
        self.add_times(term, 1);
    }

    pub fn negated(&self) -> Self {
        Self { units: -&self.units, places: self.places }
    }

    pub fn is_zero(&self) -> bool {
        self.units.sign() == Sign::NoSign
    }

    pub fn compare(&self, number: Decimal) -> Ordering {
        let mut excess_of_number = self.negated();
        excess_of_number.add(number);
        BigInt::ZERO.cmp(&excess_of_number.units)
    }

    fn add_times(&mut self, term: Decimal, times: u32) {
        let old_places = self.places.unwrap_or(0);
        let places = old_places.max(term.written_places);
        if places > old_places {
            self.units *= BigInt::from(ten_to(places - old_places));
        }
        self.places = Some(places);

        let magnitude = BigInt::from(in_units(term, places) * times);
        if term.negative {
            self.units -= magnitude;
        } else {
            self.units += magnitude;
        }
    }

    /// Empty if there was no term.
    pub fn write(&self) -> String {
        let Some(places) = self.places else { return String::new() };
        let sign = if self.units.sign() == Sign::Minus { "-" } else { "" };
        format!("{sign}{}", write_fixed(self.units.magnitude(), places))
    }
}
