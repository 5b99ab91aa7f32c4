//! Keys grouped into tiny buckets, so that a query is one lookup and one vector comparison.
//!
//! Building takes O(n) and a query O(1) wherever the scale fits. A bucket that overflows is
//! sorted and searched instead, so no distribution costs more than O(log n) for each key.

use super::key::Key;
use super::scale::{Fitted, Scale, group, with_scale};
use crate::machine::{Buffer, vectorised};

/// The keys that one query is compared with.
const WINDOW: usize = 8;

/// At two keys a bucket, one bucket in 4,000 overflows the window by chance.
const KEYS_PER_BUCKET: usize = 2;

pub(super) struct Index {
    scale: Fitted,
    starts: Vec<u32>,
    /// Padded with a window of the greatest key.
    keys: Buffer<u64>,
}

impl Index {
    /// Indexes the keys of all parts together. There must be at least one.
    pub fn new<K: Key>(parts: &[&[K]]) -> Self {
        let count: usize = parts.iter().map(|part| part.len()).sum();
        let scale = Fitted::new(parts, count.div_ceil(KEYS_PER_BUCKET));
        let mut buffer = Buffer::zeroed(count + WINDOW);
        let keys = &mut buffer[..];
        keys[count..].fill(u64::MAX);
        let starts = with_scale!(&scale, |scale| group(scale, parts, keys));
        for bucket in starts.windows(2).filter(|bucket| (bucket[1] - bucket[0]) as usize > WINDOW) {
            keys[bucket[0] as usize..bucket[1] as usize].sort_unstable();
        }
        Self { scale, starts, keys: buffer }
    }

    /// An upper bound on the memory of an index.
    pub fn bytes(count: f64) -> f64 {
        Buffer::<u64>::bytes(count + WINDOW as f64) + 2.0 * count + 8192.0
    }

    /// Calls `found` with each query's slot and the number of keys that are at most the query.
    #[inline(always)]
    pub fn count_each<S>(
        &self,
        queries: impl Iterator<Item = (u64, S)>,
        mut found: impl FnMut(S, u32),
    ) {
        let (starts, keys) = (&self.starts[..], &self.keys[..]);
        with_scale!(&self.scale, |scale| vectorised(
            #[inline(always)]
            || {
                for (query, slot) in queries {
                    let bucket = scale.bucket(query);
                    found(slot, count(keys, starts[bucket], starts[bucket + 1], query));
                }
            }
        ));
    }
}

/// The keys at most `query`, whose bucket is `keys[start..end]`.
#[inline(always)]
fn count(keys: &[u64], start: u32, end: u32, query: u64) -> u32 {
    let (first, last) = (start as usize, end as usize);
    if last - first <= WINDOW {
        // Later buckets hold only greater keys, so the window may run on into them.
        let window: &[u64; WINDOW] = keys[first..].first_chunk().expect("the keys are padded");
        let at_most: u64 = window.iter().map(|&key| u64::from(key <= query)).sum();
        end.min(start + at_most as u32)
    } else if keys[last - 1] <= query {
        end
    } else {
        start + keys[first..last].partition_point(|&key| key <= query) as u32
    }
}
