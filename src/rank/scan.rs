//! For a handful of queries: compare every value with each, in vector lanes.

use super::CHUNK;
use super::key::Key;
use crate::budget::Workers;
use crate::error::Result;
use crate::machine::vectorised;

/// Up to here that is quicker than an index of the queries.
pub(super) const MAX_QUERIES: usize = 16;

/// The keys of this many values stay in the nearest cache.
const NEAR: usize = 1024;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
    let count_chunk = |counts: &mut Vec<u32>, values: &[K]| {
        vectorised(
            #[inline(always)]
            || add_counts(values, queries, counts),
        );
        Ok(())
    };
    let parts = workers.fold(values.chunks(CHUNK), || vec![0; queries.len()], count_chunk)?;
    let total = |query: usize| parts.iter().map(|counts| counts[query]).sum();
    Ok((0..queries.len()).map(total).collect())
}

#[inline(always)]
fn add_counts<K: Key>(values: &[K], queries: &[K], counts: &mut [u32]) {
    let mut keys = [0; NEAR];
    for values in values.chunks(NEAR) {
        for (key, value) in keys.iter_mut().zip(values) {
            *key = value.key();
        }
        for (count, query) in counts.iter_mut().zip(queries) {
            let at_most = keys[..values.len()].iter().map(|&key| u64::from(key <= query.key()));
            *count += at_most.sum::<u64>() as u32;
        }
    }
}
