//! Adds written numbers up exactly, for `--sum-by`.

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
    pub fn add(&mut self, term: Decimal) {
        let ten_to = |power: u32| BigInt::from(10).pow(power);
        let before = self.places.unwrap_or(0);
        let places = before.max(term.written_places);
        let units = ten_to(places.saturating_add_signed(term.exponent)) * term.digits;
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
