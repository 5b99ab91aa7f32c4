//! An answer's amounts as whole numbers of its smallest unit, such as cents.
//!
//! Every amount of an answer has the same decimal places, and fits. So these give nothing only for a
//! field that is not set, or that the caller has overwritten.

use super::{Payout, Split, Transfer};

/// "-12.50" is -1250.
fn in_units(amount: &str) -> Option<i128> {
    amount.replacen('.', "", 1).parse().ok()
}

impl Split {
    /// The decimal places of every amount: 2 where the smallest unit is a cent.
    pub fn decimal_places(&self) -> u32 {
        self.leftover.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32)
    }

    /// [`Self::leftover`] in the smallest unit.
    pub fn leftover_in_units(&self) -> Option<i128> {
        in_units(&self.leftover)
    }
}

impl Payout {
    /// [`Self::amount`] in the smallest unit: 1250 for "12.50".
    pub fn amount_in_units(&self) -> Option<i128> {
        in_units(&self.amount)
    }

    /// [`Self::paid`] in the smallest unit.
    pub fn paid_in_units(&self) -> Option<i128> {
        in_units(self.paid.as_ref()?)
    }

    /// [`Self::used`] in the smallest unit.
    pub fn used_in_units(&self) -> Option<i128> {
        in_units(self.used.as_ref()?)
    }
}

impl Transfer {
    /// [`Self::amount`] in the smallest unit.
    pub fn amount_in_units(&self) -> Option<i128> {
        in_units(&self.amount)
    }
}
