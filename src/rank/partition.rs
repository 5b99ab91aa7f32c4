//! For many values and many queries: cut both into ranges that fit the cache, and index each.
//!
//! Both sides are grouped a block at a time, so the threads share nothing. A range is then one
//! short run from each block.

use super::group::group;
use super::index::{BATCH, Index};
use super::key::Key;
use super::scale::Scale;
use crate::budget::Workers;
use crate::error::Result;
use crate::machine::Buffer;

/// The numbers grouped at a time: a block and its grouped copy fit a second-level cache.
const BLOCK: usize = 1 << 16;

/// The values in a range, on average: their index fits a second-level cache of 512 KiB.
const RANGE: usize = 1 << 15;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
    let scale = Scale::new(&[values], values.len().div_ceil(RANGE).next_multiple_of(4));
    let mut grouped_values = Grouped::new(&scale, values, None, workers)?;
    // Until the last step, each count holds the position of its query in the grouped block.
    let mut counts = vec![0; queries.len()];
    let mut grouped_queries = Grouped::new(&scale, queries, Some(&mut counts), workers)?;

    let mut before = 0;
    let ranges = grouped_values.ranges().into_iter().zip(grouped_queries.ranges());
    let tasks = ranges.map(|(values, queries)| {
        let start = before;
        before += values.iter().map(|run| run.len() as u64).sum::<u64>();
        (start, values, queries)
    });
    let alone = workers.alone();
    workers.map(tasks, |(before, values, queries)| {
        answer_in_place(before, &values, queries, &alone)
    })?;
    drop(grouped_values);

    let blocks = counts.chunks_mut(BLOCK).zip(grouped_queries.keys.chunks(BLOCK));
    workers.for_each(blocks, |(counts, answers)| {
        for count in counts {
            *count = answers[*count as usize] as u32;
        }
    })?;
    Ok(counts)
}

/// Overwrites each query in one range with its count, given the values `before` the range.
fn answer_in_place(
    before: u64,
    values: &[&mut [u64]],
    queries: Vec<&mut [u64]>,
    workers: &Workers,
) -> Result<()> {
    if values.is_empty() || queries.is_empty() {
        for run in queries {
            run.fill(before);
        }
        return Ok(());
    }
    // A value that is common enough has a range to itself.
    let only = values[0][0];
    if values.iter().all(|run| run.iter().all(|&key| key == only)) {
        let count: u64 = values.iter().map(|run| run.len() as u64).sum();
        for run in queries {
            for query in run {
                *query = before + count * u64::from(only <= *query);
            }
        }
        return Ok(());
    }

    let runs: Vec<&[u64]> = values.iter().map(|run| &**run).collect();
    let index = Index::new(&runs, workers)?;
    let mut counts = [0; BATCH];
    for batch in queries.into_iter().flat_map(|run| run.chunks_mut(BATCH)) {
        index.count(batch, &mut counts);
        for (query, &count) in batch.iter_mut().zip(&counts) {
            *query = before + u64::from(count);
        }
    }
    Ok(())
}

/// Keys, grouped by range within each block.
struct Grouped {
    keys: Buffer<u64>,
    /// For each block, where its ranges start, and then its length.
    starts: Vec<Vec<u32>>,
}

impl Grouped {
    /// With `positions`, also says where in its block each number went.
    fn new<K: Key>(
        scale: &Scale,
        numbers: &[K],
        positions: Option<&mut [u32]>,
        workers: &Workers,
    ) -> Result<Self> {
        let mut keys = Buffer::zeroed(numbers.len());
        let mut positions = positions.unwrap_or_default().chunks_mut(BLOCK);
        let blocks = numbers.chunks(BLOCK).zip(keys.chunks_mut(BLOCK));
        let starts = workers.map_with(
            blocks.map(|(numbers, keys)| (numbers, keys, positions.next())),
            || vec![0; BLOCK],
            |scratch, (numbers, keys, positions)| {
                let places = positions.unwrap_or(&mut scratch[..numbers.len()]);
                scale.place(numbers, places);
                Ok(group(&[numbers], places, scale.buckets(), keys))
            },
        )?;
        Ok(Self { keys, starts })
    }

    /// For each range, its runs that are not empty.
    fn ranges(&mut self) -> Vec<Vec<&mut [u64]>> {
        let mut ranges: Vec<_> = self.starts[0][1..].iter().map(|_| Vec::new()).collect();
        for (mut block, starts) in self.keys.chunks_mut(BLOCK).zip(&self.starts) {
            for (range, edges) in ranges.iter_mut().zip(starts.windows(2)) {
                let length = (edges[1] - edges[0]) as usize;
                if length > 0 {
                    range.push(block.split_off_mut(..length).expect("the runs fill the block"));
                }
            }
        }
        ranges
    }
}
