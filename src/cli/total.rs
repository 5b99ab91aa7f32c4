//! Adds written numbers up exactly.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use crate::decimal::{Decimal, write_fixed};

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
        let ten_to = |power: u32| BigInt::from(10).pow(power);
        let old_places = self.places.unwrap_or(0);
        let places = old_places.max(term.written_places);
        if places > old_places {
            self.units *= ten_to(places - old_places);
        }
        self.places = Some(places);

        let magnitude = ten_to(places.saturating_add_signed(term.exponent)) * term.digits * times;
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
