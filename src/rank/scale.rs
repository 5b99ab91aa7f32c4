//! Order-keeping maps from keys to buckets, fitted to a sample so that buckets fill evenly.

use std::hint::select_unpredictable;

use super::key::Key;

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
        (highest.first + highest.last) as usize + 1
    }

    /// Writes each number's bucket to `places`.
    pub fn place<K: Key>(&self, numbers: &[K], places: &mut [u32]) {
        match self {
            Self::Even(even) => {
                for (number, place) in numbers.iter().zip(places) {
                    *place = even.bucket(number.key());
                }
            }
            Self::Curved(curved) => {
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
    /// Buckets for each key, in units of 2^-64.
    slope: u64,
    first: u32,
    last: u32,
}

impl Even {
    fn new(lowest: u64, highest: u64, first: usize, buckets: usize) -> Self {
        let slope = ((buckets as u128) << 64) / (u128::from(highest - lowest) + 1);
        let slope = slope.try_into().unwrap_or(u64::MAX);
        Self { lowest, slope, first: first as u32, last: buckets as u32 - 1 }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> u32 {
        let offset = (u128::from(key.saturating_sub(self.lowest)) * u128::from(self.slope)) >> 64;
        self.first + u64::from(self.last).min(offset as u64) as u32
    }
}

const SEGMENTS: usize = 64;

/// Segments that each hold the same share of the sample, with even buckets inside.
pub(super) struct Curved {
    edges: [u64; SEGMENTS],
    segments: [Even; SEGMENTS],
}

impl Curved {
    fn new(sorted: &[u64], buckets: usize) -> Self {
        let edge = |i: usize| sorted[i * (sorted.len() - 1) / SEGMENTS];
        let each = buckets.div_ceil(SEGMENTS);
        Self {
            edges: std::array::from_fn(edge),
            segments: std::array::from_fn(|i| Even::new(edge(i), edge(i + 1), i * each, each)),
        }
    }

    #[inline(always)]
    fn buckets<const N: usize>(&self, keys: [u64; N]) -> [u32; N] {
        let mut segments = [0; N];
        for level in (0..SEGMENTS.ilog2()).rev() {
            for (segment, &key) in segments.iter_mut().zip(&keys) {
                let next = *segment + (1 << level);
                *segment = select_unpredictable(self.edges[next] <= key, next, *segment);
            }
        }
        std::array::from_fn(|lane| self.segments[segments[lane]].bucket(keys[lane]))
    }
}
