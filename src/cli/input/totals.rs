//! Adds written numbers up exactly.

use num_bigint::{BigInt, Sign};

use crate::decimal::{Decimal, write_fixed};

/// A sum with as many decimal places as any of its terms is written with.
#[derive(Debug, Clone, Default)]
pub(crate) struct Total {
    units: BigInt,
    /// Nothing until there is a term.
    places: Option<u32>,
}

impl Total {
    /// The sum of some decimals, each taken a number of times. What is no decimal counts as nothing.
    pub fn of<'a>(terms: impl IntoIterator<Item = (&'a String, u32)>) -> String {
        let mut total = Self::default();
        for (text, times) in terms {
            Decimal::parse(text, "").into_iter().for_each(|term| total.add_times(term, times));
        }
        total.write()
    }

    pub fn add(&mut self, term: Decimal) {
        self.add_times(term, 1);
    }

    pub fn negated(&self) -> Self {
        Self { units: -&self.units, places: self.places }
    }

    fn add_times(&mut self, term: Decimal, times: u32) {
        let ten_to = |power: u32| BigInt::from(10).pow(power);
        let before = self.places.unwrap_or(0);
        let places = before.max(term.written_places);
        let units = ten_to(places.saturating_add_signed(term.exponent)) * term.digits * times;
        self.units =
            &self.units * ten_to(places - before) + if term.negative { -units } else { units };
        self.places = Some(places);
    }

    /// Empty if there was no term.
    pub fn write(&self) -> String {
        let sign = if self.units.sign() == Sign::Minus { "-" } else { "" };
        self.places
            .map(|places| sign.to_owned() + &write_fixed(self.units.magnitude(), places))
            .unwrap_or_default()
    }
}
