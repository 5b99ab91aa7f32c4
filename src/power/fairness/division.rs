//! One voter being divided out of a table of coalitions by weight, which gives its swings at every quota.

use std::ops::Sub;

use super::double_double::DoubleDouble;
use crate::machine::vectorised;
use crate::power::engine::width::Count;

/// The entries that are divided at once, whose swings fit the nearest cache.
const STRETCH: usize = 256;

/// A number of coalitions in a table.
pub(super) trait Entry: Copy + Send + Sync + Sub<Output = Self> {
    /// A difference that is only ever turned into a double.
    type Swings: Copy + Default;

    const NONE: Self;

    fn minus(self, other: Self) -> Self::Swings;
    fn to_double(swings: Self::Swings) -> f64;
}

impl<N: Count> Entry for N {
    type Swings = N;

    const NONE: N = N::ZERO;

    #[inline(always)]
    fn minus(self, other: N) -> N {
        self - other
    }

    fn to_double(swings: N) -> f64 {
        swings.to_float()
    }
}

impl Entry for DoubleDouble {
    type Swings = f64;

    const NONE: Self = Self::ZERO;

    /// Rounding could make the result slightly negative.
    #[inline(always)]
    fn minus(self, other: Self) -> f64 {
        self.rounded_difference(other).abs()
    }

    fn to_double(swings: f64) -> f64 {
        swings
    }
}

pub(super) struct Division<E> {
    /// The others' coalitions that weigh at most `t`, at `t % weight`, for the latest such `t`.
    ring: Vec<E>,
    /// The entries of the table that have been divided.
    done: usize,
}

impl<E: Entry> Division<E> {
    pub fn new(weight: usize, len: usize) -> Self {
        Self { ring: vec![E::NONE; weight.min(len)], done: 0 }
    }

    /// Fills the start of `row` with the swings at the `quotas`, which ascend from one call to the
    /// next too.
    pub fn swings_at(&mut self, quotas: &[usize], at_most: &[E], row: &mut [f64]) {
        let Some(&last) = quotas.last().filter(|_| !self.ring.is_empty()) else { return };
        let mut next = 0;
        let mut swings = [E::Swings::default(); STRETCH];
        for stretch in at_most[self.done..last].chunks(STRETCH) {
            let first_quota = self.done + 1;
            vectorised(
                #[inline(always)]
                || self.divide(stretch, &mut swings),
            );
            while let Some(swings) = quotas.get(next).and_then(|it| swings.get(it - first_quota)) {
                row[next] = E::to_double(*swings);
                next += 1;
            }
        }
    }

    /// Divides the next entries, and gives the swings at the quota just above each.
    #[inline(always)]
    fn divide(&mut self, mut entries: &[E], mut swings: &mut [E::Swings]) {
        let mut start = self.done % self.ring.len();
        self.done += entries.len();
        while !entries.is_empty() {
            let slots = &mut self.ring[start..];
            let count = slots.len().min(entries.len());
            for ((slot, &all), swings) in slots.iter_mut().zip(entries).zip(&mut *swings) {
                let too_light = *slot;
                *slot = all - too_light;
                *swings = slot.minus(too_light);
            }
            entries = &entries[count..];
            swings = &mut swings[count..];
            start = 0;
        }
    }
}
