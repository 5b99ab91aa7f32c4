//! Order-keeping maps from keys to buckets, fitted to a sample so that buckets fill evenly.

use std::hint::select_unpredictable;

use super::key::Key;
use crate::machine::vectorised;

/// The keys whose searches take their steps together. One search alone waits on every load.
pub(super) const LANES: usize = 8;

/// A map from keys to buckets in which a greater key never has an earlier bucket.
pub(super) enum Scale {
    Even(Even),
    Curved(Box<Curved>),
}

impl Scale {
    /// Fits about `buckets` buckets to keys, of which there must be at least one.
    pub fn new<K: Key>(parts: &[&[K]], buckets: usize) -> Self {
        const CELLS: usize = 16;
        let mut sample = sample(parts);
        sample.sort_unstable();
        let (lowest, highest) = (sample[0], sample[sample.len() - 1]);

        let (coarse, mut filled) = (Even::new(lowest, highest, 0, CELLS), [0; CELLS]);
        sample.iter().for_each(|&key| filled[coarse.bucket(key) as usize] += 1);
        if filled.iter().all(|&count| count <= 8 + 2 * sample.len() / CELLS) {
            Self::Even(Even::new(lowest, highest, 0, buckets))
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

/// Keys from seeded random places, so that no pattern in the input's order misleads the fit.
fn sample<K: Key>(parts: &[&[K]]) -> Vec<u64> {
    let count: usize = parts.iter().map(|part| part.len()).sum();
    let stride = count.div_ceil((count / 128).clamp(128, 4096));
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
        let (span, kept_bits) = (highest - lowest, (buckets.ilog2() + 12).min(32));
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
        let last = sorted.len() - 1;
        // A segment across a gap would crowd its keys into two buckets, so it ends at the gap.
        let gaps: [Option<usize>; SEGMENTS] = std::array::from_fn(|i| {
            let (from, to) = (i * last / SEGMENTS, (i + 1) * last / SEGMENTS);
            (from..to).find(|&j| sorted[j + 1] - sorted[j] > (sorted[to] - sorted[from]) / 4 * 3)
        });
        // For each edge: the last sample of one segment, and the first of the next.
        let cut = |i: usize| match gaps.get(i) {
            Some(&Some(gap)) if i > 0 => (gap, gap + 1),
            _ => (i * last / SEGMENTS, i * last / SEGMENTS),
        };
        let first = |i: usize| cut(i).1 * buckets / sorted.len() + i;
        let segments: [Even; SEGMENTS] = std::array::from_fn(|i| {
            Even::new(sorted[cut(i).1], sorted[cut(i + 1).0], first(i), first(i + 1) - first(i))
        });
        Self { edges: segments.map(|segment| segment.lowest), segments }
    }

    #[inline(always)]
    fn buckets<const N: usize>(&self, keys: [u64; N]) -> [u32; N] {
        let (mut segments, mut buckets) = ([0; N], [0; N]);
        for level in (0..SEGMENTS.ilog2()).rev() {
            for (segment, &key) in segments.iter_mut().zip(&keys) {
                let next = *segment + (1 << level);
                *segment = select_unpredictable(self.edges[next] <= key, next, *segment);
            }
        }
        for lane in 0..N {
            buckets[lane] = self.segments[segments[lane]].bucket(keys[lane]);
        }
        buckets
    }
}
