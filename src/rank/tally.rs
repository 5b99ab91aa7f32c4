//! For few queries and many values: index the queries, and tally the values between them.
//!
//! Say that a query "reaches" each number that is at most it. A value is at most a query exactly
//! when at least as many queries reach the value as reach that query. So the values are read once,
//! tallied by how many queries reach them, and never moved.

use super::CHUNK;
use super::index::{BATCH, Index};
use super::key::Key;
use crate::budget::Workers;
use crate::error::Result;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
    // With the keys inverted, "at most" in the index means "at least".
    let inverted: Vec<u64> = queries.iter().map(|query| !query.key()).collect();
    let index = Index::new(&[&inverted], workers)?;

    let empty_tally = || vec![0u32; queries.len() + 1];
    let tallies = workers.fold(values.chunks(CHUNK), empty_tally, |tally, values| {
        add_to_tally(values, &index, tally);
        Ok(())
    })?;
    let mut reached_by_at_least = vec![0; queries.len() + 2];
    for reaching in (0..=queries.len()).rev() {
        let exactly: u32 = tallies.iter().map(|tally| tally[reaching]).sum();
        reached_by_at_least[reaching] = reached_by_at_least[reaching + 1] + exactly;
    }

    let mut counts = vec![0; queries.len()];
    index.count(&inverted, &mut counts);
    for count in &mut counts {
        *count = reached_by_at_least[*count as usize];
    }
    Ok(counts)
}

fn add_to_tally<K: Key>(values: &[K], queries: &Index, tally: &mut [u32]) {
    let mut inverted = [0; BATCH];
    let mut reaching = [0; BATCH];
    for values in values.chunks(BATCH) {
        for (key, value) in inverted.iter_mut().zip(values) {
            *key = !value.key();
        }
        queries.count(&inverted[..values.len()], &mut reaching);
        for &count in &reaching[..values.len()] {
            tally[count as usize] += 1;
        }
    }
}
