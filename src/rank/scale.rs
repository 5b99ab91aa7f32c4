//! Order-keeping maps from keys to buckets, fitted to a sample so that buckets fill evenly.

use super::key::Key;

/// A map from keys to buckets in which a greater key never has an earlier bucket.
pub(super) trait Scale: Sync {
    fn buckets(&self) -> usize;
    fn bucket(&self, key: u64) -> usize;
}

pub(super) enum Fitted {
    Even(Even),
    Curved(Box<Curved>),
}

/// Runs `$body` with `$scale` as its own type, so that hot loops are compiled for each.
macro_rules! with_scale {
    ($fitted:expr, |$scale:ident| $body:expr) => {
        match $fitted {
            $crate::rank::scale::Fitted::Even($scale) => $body,
            $crate::rank::scale::Fitted::Curved(curved) => {
                let $scale = &**curved;
                $body
            }
        }
    };
}
pub(super) use with_scale;

impl Fitted {
    /// Fits about `buckets` buckets to keys, of which there must be at least one.
    pub fn new<K: Key>(parts: &[&[K]], buckets: usize) -> Self {
        const CELLS: usize = 16;
        let mut sample = sample(parts);
        sample.sort_unstable();
        let (lowest, highest) = (sample[0], sample[sample.len() - 1]);

        let (coarse, mut filled) = (Even::new(lowest, highest, 0, CELLS), [0; CELLS]);
        sample.iter().for_each(|&key| filled[coarse.bucket(key)] += 1);
        if filled.iter().all(|&count| count <= 8 + 2 * sample.len() / CELLS) {
            Self::Even(Even::new(lowest, highest, 0, buckets))
        } else {
            Self::Curved(Box::new(Curved::new(&sample, buckets)))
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
    first: usize,
    last: usize,
}

impl Even {
    fn new(lowest: u64, highest: u64, first: usize, buckets: usize) -> Self {
        let slope = ((buckets as u128) << 64) / (u128::from(highest - lowest) + 1);
        Self { lowest, slope: slope.try_into().unwrap_or(u64::MAX), first, last: buckets - 1 }
    }
}

impl Scale for Even {
    fn buckets(&self) -> usize {
        self.first + self.last + 1
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> usize {
        let offset = (u128::from(key.saturating_sub(self.lowest)) * u128::from(self.slope)) >> 64;
        self.first + self.last.min(offset as usize)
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
}

impl Scale for Curved {
    fn buckets(&self) -> usize {
        self.segments[SEGMENTS - 1].buckets()
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> usize {
        let mut segment = 0;
        for level in (0..SEGMENTS.ilog2()).rev() {
            let next = segment | 1 << level;
            segment = std::hint::select_unpredictable(self.edges[next] <= key, next, segment);
        }
        self.segments[segment].bucket(key)
    }
}

/// Writes the keys to `grouped` bucket by bucket, and returns where each bucket starts and then
/// where the last one ends.
#[inline(always)]
pub(super) fn group<K: Key>(scale: &impl Scale, parts: &[&[K]], grouped: &mut [u64]) -> Vec<u32> {
    let mut starts = vec![0u32; scale.buckets() + 1];
    for part in parts {
        for number in *part {
            starts[scale.bucket(number.key())] += 1;
        }
    }
    let mut end = 0;
    for start in &mut starts {
        end += *start;
        *start = end;
    }
    // Filling each bucket from its end leaves the cursor on its start, and the keys in order.
    for part in parts.iter().rev() {
        for number in part.iter().rev() {
            let start = &mut starts[scale.bucket(number.key())];
            *start -= 1;
            grouped[*start as usize] = number.key();
        }
    }
    starts
}
