//! For many values and many queries: cut both into ranges that fit the cache, and index each.
//!
//! Both sides are grouped a block at a time, so the threads share nothing. A range is then one
//! short run from each block.

use super::index::Index;
use super::key::Key;
use super::scale::{Fitted, Scale, group, with_scale};
use crate::crew::Crew;
use crate::error::Result;
use crate::machine::Buffer;

/// The numbers grouped at a time: a block and its grouped copy fit a second-level cache.
const BLOCK: usize = 1 << 16;

/// The values in a range, on average: their index fits a second-level cache of 512 KiB.
const RANGE: usize = 1 << 15;

pub(super) fn count<K: Key>(values: &[K], queries: &[K], crew: &Crew) -> Result<Vec<u32>> {
    let fitted = Fitted::new(&[values], values.len().div_ceil(RANGE).next_multiple_of(4));
    with_scale!(&fitted, |scale| count_by_ranges(scale, values, queries, crew))
}

fn count_by_ranges<K: Key>(
    scale: &impl Scale,
    values: &[K],
    queries: &[K],
    crew: &Crew,
) -> Result<Vec<u32>> {
    let mut grouped_values = Grouped::new(scale, values, crew)?;
    let mut grouped_queries = Grouped::new(scale, queries, crew)?;

    let mut before = 0;
    let ranges = grouped_values.ranges().into_iter().zip(grouped_queries.ranges());
    let tasks = ranges.map(|(values, queries)| {
        let start = before;
        before += values.iter().map(|run| run.len() as u64).sum::<u64>();
        (start, values, queries)
    });
    crew.for_each(tasks, |(before, values, queries)| answer_in_place(before, &values, queries))?;
    drop(grouped_values);

    // Grouping kept each range in order, so walking the queries again finds their answers.
    let Grouped { keys: answers, starts } = grouped_queries;
    let mut counts = vec![0; queries.len()];
    let blocks = queries.chunks(BLOCK).zip(counts.chunks_mut(BLOCK));
    let grouped_blocks = answers.chunks(BLOCK).zip(starts);
    crew.for_each(blocks.zip(grouped_blocks), |((queries, counts), (answers, mut cursors))| {
        for (query, count) in queries.iter().zip(counts) {
            let cursor = &mut cursors[scale.bucket(query.key())];
            *count = answers[*cursor as usize] as u32;
            *cursor += 1;
        }
    })?;
    Ok(counts)
}

/// Overwrites each query in one range with its count, given the values `before` the range.
fn answer_in_place(before: u64, values: &[&mut [u64]], queries: Vec<&mut [u64]>) {
    if values.is_empty() || queries.is_empty() {
        return queries.into_iter().for_each(|run| run.fill(before));
    }
    // A value that is common enough has a range to itself.
    let only = values[0][0];
    if values.iter().all(|run| run.iter().all(|&key| key == only)) {
        let count: u64 = values.iter().map(|run| run.len() as u64).sum();
        let answer = |slot: &mut u64| *slot = before + count * u64::from(only <= *slot);
        return queries.into_iter().flatten().for_each(answer);
    }
    let index = Index::new(&values.iter().map(|run| &**run).collect::<Vec<_>>());
    for run in queries {
        let slots = run.iter_mut().map(|slot| (*slot, slot));
        index.count_each(slots, |slot, count| *slot = before + u64::from(count));
    }
}

/// Keys, grouped by range within each block.
struct Grouped {
    keys: Buffer<u64>,
    /// For each block, where its ranges start, and then its length.
    starts: Vec<Vec<u32>>,
}

impl Grouped {
    fn new<K: Key>(scale: &impl Scale, numbers: &[K], crew: &Crew) -> Result<Self> {
        let mut keys = Buffer::zeroed(numbers.len());
        let blocks = numbers.chunks(BLOCK).zip(keys.chunks_mut(BLOCK));
        let starts = crew.map(blocks, |(numbers, keys)| Ok(group(scale, &[numbers], keys)))?;
        Ok(Self { keys, starts })
    }

    /// For each range, its runs that are not empty.
    fn ranges(&mut self) -> Vec<Vec<&mut [u64]>> {
        let mut ranges: Vec<_> = self.starts[0][1..].iter().map(|_| Vec::new()).collect();
        for (mut block, starts) in self.keys.chunks_mut(BLOCK).zip(&self.starts) {
            for (range, edges) in ranges.iter_mut().zip(starts.windows(2)) {
                let run = block.split_off_mut(..(edges[1] - edges[0]) as usize);
                range.extend(run.filter(|run| !run.is_empty()));
            }
        }
        ranges
    }
}
