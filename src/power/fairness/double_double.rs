//! A number held as the sum of two doubles, which gives about 106 bits of precision (Dekker, 1971).

use std::ops::Sub;

use crate::power::engine::width::Count;

const DOUBLE_BITS: u32 = f64::MANTISSA_DIGITS;

#[derive(Debug, Clone, Copy)]
pub(super) struct DoubleDouble {
    high: f64,
    /// What `high` leaves out.
    low: f64,
}

impl DoubleDouble {
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };

    pub fn of(count: impl Count) -> Self {
        let (bits, shift) = count.leading_bits(2 * DOUBLE_BITS);
        let high = (bits >> DOUBLE_BITS) as u64 as f64;
        let low = (bits % (1 << DOUBLE_BITS)) as u64 as f64;
        Self::sum(high * power_of_two(shift + DOUBLE_BITS), low * power_of_two(shift))
    }

    /// `self - other`, rounded to one double.
    #[inline(always)]
    pub fn rounded_difference(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }

    /// The exact sum of two doubles, by Knuth's TwoSum.
    #[inline(always)]
    fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        let from_a = high - from_b;
        Self { high, low: (a - from_a) + (b - from_b) }
    }
}

/// The error is below 2^-102 of the larger operand.
impl Sub for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let highs = Self::sum(self.high, -other.high);
        let low = highs.low + (self.low - other.low);
        let high = highs.high + low;
        Self { high, low: low - (high - highs.high) }
    }
}

fn power_of_two(exponent: u32) -> f64 {
    f64::from_bits(1f64.to_bits() + (u64::from(exponent) << (DOUBLE_BITS - 1)))
}
