//! Keys grouped into tiny buckets, so that a query is one lookup and one vector comparison.
//!
//! Building takes O(n) and a query O(1) wherever the scale fits. A bucket that overflows is
//! sorted and searched instead, so no distribution costs more than O(log n) for each key.

use std::hint::select_unpredictable;

use super::CHUNK;
use super::group::group;
use super::key::Key;
use super::scale::{LANES, Scale};
use crate::budget::Workers;
use crate::error::Result;
use crate::machine::{Buffer, vectorised};

/// The queries that go through each step together, so that their loads from memory overlap.
pub(super) const BATCH: usize = 256;

/// The keys that one query is compared with.
const WINDOW: usize = 8;

/// At three keys a bucket, one bucket in 260 overflows the window by chance.
const KEYS_PER_BUCKET: usize = 3;

pub(super) struct Index {
    scale: Scale,
    starts: Vec<u32>,
    /// Padded with a window of the greatest key.
    keys: Buffer<u64>,
}

impl Index {
    /// Indexes the keys of all parts together. There must be at least one.
    pub fn new<K: Key>(parts: &[&[K]], workers: &Workers) -> Result<Self> {
        let count: usize = parts.iter().map(|part| part.len()).sum();
        let scale = Scale::new(parts, count.div_ceil(KEYS_PER_BUCKET));
        let mut places = vec![0; count];
        let mut unplaced = &mut places[..];
        let chunks = parts.iter().flat_map(|part| part.chunks(CHUNK));
        let tasks = chunks.map_while(|chunk| Some((chunk, unplaced.split_off_mut(..chunk.len())?)));
        // Collected so that the workers know their number, and start no thread for a small index.
        let tasks: Vec<_> = tasks.collect();
        workers.for_each(tasks, |(chunk, places)| scale.place(chunk, places))?;

        let mut keys = Buffer::zeroed(count + WINDOW);
        keys[count..].fill(u64::MAX);
        let starts = group(parts, &mut places, scale.buckets(), &mut keys);
        sort_overflowing(&mut keys, &starts, workers)?;
        Ok(Self { scale, starts, keys })
    }

    /// An upper bound on the memory of an index, while it is built. Beside the keys there are
    /// four bytes for each key's place and four for each bucket's start.
    pub fn bytes(count: f64) -> f64 {
        Buffer::<u64>::bytes(count + WINDOW as f64) + 5.5 * count + 16384.0
    }

    /// Writes to `counts` the number of keys that are at most each query.
    pub fn count<K: Key>(&self, queries: &[K], counts: &mut [u32]) {
        let mut searches = Vec::new();
        for (queries, counts) in queries.chunks(BATCH).zip(counts.chunks_mut(BATCH)) {
            vectorised(
                #[inline(always)]
                || self.count_in_windows(queries, counts, &mut searches),
            );
            for lanes in searches.chunks_mut(LANES) {
                search_together(&self.keys, lanes);
            }
            for search in searches.drain(..) {
                counts[search.slot] = search.start as u32;
            }
        }
    }

    /// Answers one batch, except for the queries that it adds to `searches`.
    #[inline(always)]
    fn count_in_windows<K: Key>(
        &self,
        queries: &[K],
        counts: &mut [u32],
        searches: &mut Vec<BucketSearch>,
    ) {
        let starts = &self.starts[..];
        let keys = &self.keys[..];

        // For now, each count holds the start of its query's bucket.
        let buckets = &mut [0; BATCH][..queries.len()];
        self.scale.place(queries, buckets);
        for (count, &bucket) in counts.iter_mut().zip(&*buckets) {
            *count = starts[bucket as usize];
        }

        // This loop has no branch on what it loads, so it runs far ahead of the cache.
        let above = &mut [0; BATCH][..queries.len()];
        for ((query, &start), above) in queries.iter().zip(&*counts).zip(&mut *above) {
            // Later buckets hold only greater keys, so the window may run on into them.
            let window = &keys[start as usize..][..WINDOW];
            let key = query.key();
            *above = window.iter().map(|&other| u64::from(other > key)).sum::<u64>() as u8;
        }

        for (slot, (&above, count)) in above.iter().zip(counts).enumerate() {
            let start = *count as usize;
            *count += WINDOW as u32 - u32::from(above);
            if above == 0 {
                // The bucket may go on past the window. If it does, it has been sorted.
                let key = queries[slot].key();
                *count = starts[buckets[slot] as usize + 1];
                if keys[*count as usize - 1] > key {
                    searches.push(BucketSearch { slot, key, start, len: *count as usize - start });
                }
            }
        }
    }
}

/// Sorts each bucket that is longer than a window.
fn sort_overflowing(mut keys: &mut [u64], edges: &[u32], workers: &Workers) -> Result<()> {
    let starts = edges[..edges.len() - 1].chunks(CHUNK);
    let ends = edges[1..].chunks(CHUNK);
    let stretches = starts.zip(ends).map_while(|(starts, ends)| {
        let length = (ends.last()? - starts[0]) as usize;
        Some((starts, ends, keys.split_off_mut(..length)?))
    });
    workers.for_each(stretches, |(starts, ends, keys)| {
        let offset = starts[0];
        for (start, end) in starts.iter().zip(ends) {
            if (end - start) as usize > WINDOW {
                keys[(start - offset) as usize..(end - offset) as usize].sort_unstable();
            }
        }
    })
}

/// A query in a sorted bucket. The first key above it is among the `len` keys from `start`.
struct BucketSearch {
    slot: usize,
    key: u64,
    start: usize,
    len: usize,
}

/// Halves every search until it is down to one key.
fn search_together(keys: &[u64], searches: &mut [BucketSearch]) {
    let longest = searches.iter().map(|search| search.len).max().unwrap_or(1);
    for _ in 0..longest.next_power_of_two().ilog2() {
        for BucketSearch { key, start, len, .. } in &mut *searches {
            let half = *len / 2;
            let below = keys[*start + half.saturating_sub(1)] <= *key;
            *start = select_unpredictable(below, *start + half, *start);
            *len -= half;
        }
    }
}
