//! Integers and reals as keys of one kind, and exact comparison between the two.

/// A number whose order is that of an unsigned key.
pub(crate) trait Key: Copy + Sync {
    fn key(self) -> u64;
}

const SIGN: u64 = 1 << 63;

impl Key for u64 {
    #[inline(always)]
    fn key(self) -> u64 {
        self
    }
}

impl Key for i64 {
    #[inline(always)]
    fn key(self) -> u64 {
        self as u64 ^ SIGN
    }
}

impl Key for f64 {
    #[inline(always)]
    fn key(self) -> u64 {
        // Adding zero turns -0 into 0.
        let bits = (self + 0.0).to_bits();
        // The bits of negative numbers run backwards, so those are all flipped.
        let ones_if_negative = (bits as i64 >> 63) as u64;
        bits ^ (ones_if_negative | SIGN)
    }
}

#[cfg(feature = "cli")]
pub(crate) fn real_with_key(key: u64) -> f64 {
    f64::from_bits(if key < SIGN { !key } else { key ^ SIGN })
}

/// A query that can be put to values of type `V`.
pub(super) trait Query<V>: Copy {
    /// The greatest `V` that is at most this query, or below it if `strict`.
    fn floor_as_value(self, strict: bool) -> Option<V>;
}

impl Query<i64> for i64 {
    fn floor_as_value(self, strict: bool) -> Option<i64> {
        self.checked_sub(strict.into())
    }
}

impl Query<f64> for f64 {
    fn floor_as_value(self, strict: bool) -> Option<f64> {
        if strict { (self > f64::NEG_INFINITY).then(|| self.next_down()) } else { Some(self) }
    }
}

impl Query<i64> for f64 {
    fn floor_as_value(self, strict: bool) -> Option<i64> {
        let mut floor = self.floor() as i128;
        if strict && self.floor() == self {
            floor = floor.saturating_sub(1);
        }
        i64::try_from(floor.min(i64::MAX.into())).ok()
    }
}

impl Query<f64> for i64 {
    fn floor_as_value(self, strict: bool) -> Option<f64> {
        let nearest = self as f64;
        let too_high = nearest as i128 + i128::from(strict) > i128::from(self);
        Some(if too_high { nearest.next_down() } else { nearest })
    }
}
