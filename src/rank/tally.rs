//! For few queries and many values: index the queries, and tally the values between them.
//!
//! A value is at most a query exactly when at least as many queries reach the value as reach
//! that query. The values are read once and never moved.

use super::CHUNK;
use super::index::{BATCH, Index};
use super::key::Key;
use crate::budget::Workers;
use crate::error::Result;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
    // With the keys inverted, "at most" in the index means "at least".
    let inverted: Vec<u64> = queries.iter().map(|query| !query.key()).collect();
    let index = Index::new(&[&inverted], workers)?;

    let tallies = workers.fold(
        values.chunks(CHUNK),
        || vec![0u32; queries.len() + 1],
        |tally, values| {
            let (mut keys, mut reaching) = ([0; BATCH], [0; BATCH]);
            for values in values.chunks(BATCH) {
                keys.iter_mut().zip(values).for_each(|(key, value)| *key = !value.key());
                index.count(&keys[..values.len()], &mut reaching);
                reaching[..values.len()].iter().for_each(|&count| tally[count as usize] += 1);
            }
            Ok(())
        },
    )?;
    let mut reached_by_at_least = vec![0; queries.len() + 2];
    for reaching in (0..=queries.len()).rev() {
        let exactly: u32 = tallies.iter().map(|tally| tally[reaching]).sum();
        reached_by_at_least[reaching] = reached_by_at_least[reaching + 1] + exactly;
    }

    let mut counts = vec![0; queries.len()];
    index.count(&inverted, &mut counts);
    counts.iter_mut().for_each(|count| *count = reached_by_at_least[*count as usize]);
    Ok(counts)
}
