//! For few queries and many values: index the queries, and tally the values between them.
//!
//! A value is at most a query exactly when at least as many queries reach the value as reach
//! that query. The values are read once and never moved.

use super::CHUNK;
use super::index::Index;
use super::key::Key;
use crate::crew::Crew;
use crate::error::Result;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], crew: &Crew) -> Result<Vec<u32>> {
    // With the keys inverted, "at most" in the index means "at least".
    let inverted: Vec<u64> = queries.iter().map(|query| !query.key()).collect();
    let index = Index::new(&[&inverted]);

    let tallies = crew.fold(
        values.chunks(CHUNK),
        || vec![0u32; queries.len() + 1],
        |tally, values| {
            let keys = values.iter().map(|value| (!value.key(), ()));
            index.count_each(keys, |(), reaching| tally[reaching as usize] += 1);
            Ok(())
        },
    )?;
    let mut reached_by_at_least = vec![0; queries.len() + 2];
    for reaching in (0..=queries.len()).rev() {
        let exactly: u32 = tallies.iter().map(|tally| tally[reaching]).sum();
        reached_by_at_least[reaching] = reached_by_at_least[reaching + 1] + exactly;
    }

    let mut counts = vec![0; queries.len()];
    index.count_each(inverted.into_iter().zip(&mut counts), |slot, reaching| {
        *slot = reached_by_at_least[reaching as usize];
    });
    Ok(counts)
}
