//! Drops the values that cannot be among the largest so many, which are all that a high quantile needs.
//!
//! The values that pass are counted in a coarse histogram. The cutoff is the start of the highest
//! bucket that has enough values in and above it, so it only rises.

use std::sync::{Mutex, MutexGuard};

use crate::machine::{MASK_BITS, bits, mask_of, vectorised};
use crate::rank::key::{Key, real_with_key};

/// A double's sign, exponent and first four binary digits choose its bucket, which is about 6% wide.
const BUCKET_BITS: u32 = 16;
const BUCKET_SHIFT: u32 = u64::BITS - BUCKET_BITS;

pub(super) struct Largest {
    wanted: usize,
    histogram: Mutex<Histogram>,
}

struct Histogram {
    counts: Vec<usize>,
    cutoff_bucket: usize,
    /// The values in the buckets above that one.
    above: usize,
}

impl Largest {
    /// `wanted` is at least one.
    pub fn new(wanted: usize) -> Self {
        let histogram = Histogram { counts: vec![0; 1 << BUCKET_BITS], cutoff_bucket: 0, above: 0 };
        Self { wanted, histogram: Mutex::new(histogram) }
    }

    /// The values that may be among the largest, or nothing if any is NaN. `as_real` keeps order.
    pub fn select<T: Copy>(&self, values: &[T], as_real: impl Fn(T) -> f64) -> Option<Vec<T>> {
        // The lowest buckets start at a NaN, which no value is below.
        let cutoff = real_with_key((self.histogram().cutoff_bucket as u64) << BUCKET_SHIFT);
        let (blocks, rest) = values.as_chunks::<MASK_BITS>();
        let mut selected = rest.to_vec();
        vectorised(
            #[inline(always)]
            || {
                for block in blocks {
                    let below = mask_of(block, |value| as_real(value) < cutoff);
                    selected.extend(bits(!below).map(|index| block[index]));
                }
            },
        );
        let reals = || selected.iter().map(|&value| as_real(value));
        if reals().any(f64::is_nan) {
            return None;
        }
        self.histogram().add(reals(), self.wanted);
        Some(selected)
    }

    fn histogram(&self) -> MutexGuard<'_, Histogram> {
        self.histogram.lock().expect("counting does not panic")
    }
}

impl Histogram {
    fn add(&mut self, reals: impl Iterator<Item = f64>, wanted: usize) {
        for real in reals {
            let bucket = (real.key() >> BUCKET_SHIFT) as usize;
            self.counts[bucket] += 1;
            self.above += usize::from(bucket > self.cutoff_bucket);
        }
        while self.above >= wanted {
            self.cutoff_bucket += 1;
            self.above -= self.counts[self.cutoff_bucket];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn real() -> impl Strategy<Value = f64> {
        let odd = prop::sample::select(vec![0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MIN]);
        prop_oneof![odd, (-40..40).prop_map(f64::from), -1e9..1e9, -1e9..0.0]
    }

    proptest! {
        #![proptest_config(crate::oracle::seeded(200))]

        #[test]
        fn the_largest_values_are_all_selected(
            batches in vec(vec(real(), 0..200), 1..8),
            wanted in 1..500usize,
        ) {
            let largest = Largest::new(wanted);
            let selected = batches.iter().flat_map(|batch| largest.select(batch, |it| it).unwrap());
            let top = |mut values: Vec<f64>| {
                values.sort_by(|a, b| b.total_cmp(a));
                values.truncate(wanted);
                values
            };
            prop_assert_eq!(top(selected.collect()), top(batches.concat()));
        }
    }

    #[test]
    fn small_values_are_dropped_and_a_nan_of_either_sign_is_not() {
        let largest = Largest::new(10);
        largest.select(&[500.0; MASK_BITS], |it| it);
        assert_eq!(largest.select(&[400.0; MASK_BITS], |it| it), Some(Vec::new()));
        for nan in [f64::NAN, -f64::NAN] {
            assert_eq!(largest.select(&[nan; MASK_BITS], |it| it), None);
        }
    }
}
