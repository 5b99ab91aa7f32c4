//! Order-keeping maps from keys to buckets, fitted to a sample so that buckets fill evenly.

use std::hint::select_unpredictable;

use super::key::Key;
use crate::machine::vectorised;

/// The keys whose searches take their steps together. One search alone waits on every load.
pub(super) const LANES: usize = 8;

/// A scale is fitted to one key in this many, within the next two limits.
const KEYS_FOR_A_SAMPLE: usize = 128;
const MIN_SAMPLE: usize = 128;
const MAX_SAMPLE: usize = 4096;

/// A map from keys to buckets in which a greater key never has an earlier bucket.
pub(super) enum Scale {
    Even(Even),
    Curved(Box<Curved>),
}

impl Scale {
    /// Fits about `buckets` buckets to keys, of which there must be at least one.
    pub fn new<K: Key>(parts: &[&[K]], buckets: usize) -> Self {
        let mut sample = sample(parts);
        sample.sort_unstable();
        if is_evenly_spread(&sample) {
            Self::Even(Even::new(sample[0], sample[sample.len() - 1], 0, buckets))
        } else {
            Self::Curved(Box::new(Curved::new(&sample, buckets)))
        }
    }

    pub fn buckets(&self) -> usize {
        let highest = match self {
            Self::Even(even) => even,
            Self::Curved(curved) => &curved.segments[SEGMENTS - 1],
        };
        highest.bucket(u64::MAX) as usize + 1
    }

    /// Writes each number's bucket to `places`.
    pub fn place<K: Key>(&self, numbers: &[K], places: &mut [u32]) {
        match *self {
            Self::Even(even) => vectorised(
                #[inline(always)]
                move || {
                    for (number, place) in numbers.iter().zip(places) {
                        *place = even.bucket(number.key());
                    }
                },
            ),
            // In vector code these searches become gathers, which took twice as long.
            Self::Curved(ref curved) => {
                let (whole, rest) = numbers.as_chunks::<LANES>();
                let (whole_places, rest_places) = places[..numbers.len()].as_chunks_mut();
                for (numbers, places) in whole.iter().zip(whole_places) {
                    *places = curved.buckets(numbers.map(K::key));
                }
                for (number, place) in rest.iter().zip(rest_places) {
                    [*place] = curved.buckets([number.key()]);
                }
            }
        }
    }
}

/// Whether no sixteenth of the span holds much more than twice its share of the sorted keys.
fn is_evenly_spread(sorted: &[u64]) -> bool {
    const CELLS: usize = 16;
    /// Keeps chance from deciding for a small sample.
    const SLACK: usize = 8;
    let cells = Even::new(sorted[0], sorted[sorted.len() - 1], 0, CELLS);
    let mut filled = [0; CELLS];
    for &key in sorted {
        filled[cells.bucket(key) as usize] += 1;
    }
    filled.iter().all(|&count| count <= SLACK + 2 * sorted.len() / CELLS)
}

/// Keys from seeded random places, so that no pattern in the input's order misleads the fit.
fn sample<K: Key>(parts: &[&[K]]) -> Vec<u64> {
    let count: usize = parts.iter().map(|part| part.len()).sum();
    let size = (count / KEYS_FOR_A_SAMPLE).clamp(MIN_SAMPLE, MAX_SAMPLE);
    let stride = count.div_ceil(size);
    let mut random = fastrand::Rng::with_seed(0);
    let stretches = parts.iter().flat_map(|part| part.chunks(stride));
    stretches.map(|stretch| stretch[random.usize(..stretch.len())].key()).collect()
}

/// Buckets of equal width. Keys beyond either end go to the bucket at that end.
#[derive(Clone, Copy)]
pub(super) struct Even {
    lowest: u64,
    span: u64,
    /// The low bits of a key that are left out, so that the product fits a vector lane.
    shift: u32,
    /// Buckets for each step of what is left, in units of 2^-32.
    slope: u32,
    first: u32,
}

impl Even {
    fn new(lowest: u64, highest: u64, first: usize, buckets: usize) -> Self {
        let span = highest - lowest;
        // Thousands of steps to a bucket keep the buckets' widths nearly equal.
        let kept_bits = (buckets.ilog2() + 12).min(32);
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(kept_bits);
        let slope = ((buckets as u64) << 32) / ((span >> shift) + 1);
        Self {
            lowest,
            span,
            shift,
            slope: slope.try_into().unwrap_or(u32::MAX),
            first: first as u32,
        }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> u32 {
        let steps = (key.saturating_sub(self.lowest).min(self.span) >> self.shift) as u32;
        self.first + ((u64::from(steps) * u64::from(self.slope)) >> 32) as u32
    }
}

const SEGMENTS: usize = 64;

/// Segments that each hold about the same share of the sample, with even buckets inside.
pub(super) struct Curved {
    edges: [u64; SEGMENTS],
    segments: [Even; SEGMENTS],
}

impl Curved {
    fn new(sorted: &[u64], buckets: usize) -> Self {
        let cuts: [Cut; SEGMENTS + 1] = std::array::from_fn(|i| Cut::before_segment(i, sorted));
        // Each segment has one bucket, and its share of `buckets` besides.
        let first_bucket = |i: usize| cuts[i].first_after * buckets / sorted.len() + i;
        let segments: [Even; SEGMENTS] = std::array::from_fn(|i| {
            let lowest = sorted[cuts[i].first_after];
            let highest = sorted[cuts[i + 1].last_before];
            Even::new(lowest, highest, first_bucket(i), first_bucket(i + 1) - first_bucket(i))
        });
        Self { edges: segments.map(|segment| segment.lowest), segments }
    }

    #[inline(always)]
    fn buckets<const N: usize>(&self, keys: [u64; N]) -> [u32; N] {
        // A binary search of the edges, for all the keys in step.
        let mut segments = [0; N];
        for level in (0..SEGMENTS.ilog2()).rev() {
            for (segment, &key) in segments.iter_mut().zip(&keys) {
                let next = *segment + (1 << level);
                *segment = select_unpredictable(self.edges[next] <= key, next, *segment);
            }
        }
        let mut buckets = [0; N];
        for lane in 0..N {
            buckets[lane] = self.segments[segments[lane]].bucket(keys[lane]);
        }
        buckets
    }
}

/// Where one segment ends and the next starts, as places in the sorted sample.
#[derive(Clone, Copy)]
struct Cut {
    last_before: usize,
    first_after: usize,
}

impl Cut {
    /// Cuts fall at even steps, but for gaps. A segment across a gap would crowd its keys into two
    /// buckets, so its cut moves on to the gap.
    fn before_segment(segment: usize, sorted: &[u64]) -> Self {
        let last = sorted.len() - 1;
        let start = segment * last / SEGMENTS;
        if 0 < segment && segment < SEGMENTS {
            let end = (segment + 1) * last / SEGMENTS;
            let widest_step = (sorted[end] - sorted[start]) / 4 * 3;
            if let Some(gap) = (start..end).find(|&i| sorted[i + 1] - sorted[i] > widest_step) {
                return Self { last_before: gap, first_after: gap + 1 };
            }
        }
        Self { last_before: start, first_after: start }
    }
}
