//! For values that fit the cache: index them, and look each query up.

use super::CHUNK;
use super::index::Index;
use super::key::Key;
use crate::budget::Workers;
use crate::error::Result;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
    let index = Index::new(&[values], workers)?;
    let mut counts = vec![0; queries.len()];
    let chunks = queries.chunks(CHUNK).zip(counts.chunks_mut(CHUNK));
    workers.for_each(chunks, |(queries, counts)| index.count(queries, counts))?;
    Ok(counts)
}
