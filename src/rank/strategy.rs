//! Chooses how to count from the sizes of the two sides, and prices the choice.

use super::index::Index;
use super::key::Key;
use super::{lookup, partition, scan, tally};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::Buffer;

/// The most keys whose index stays in the cache.
const CACHED_KEYS: usize = 1 << 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Scan,
    Lookup,
    Tally,
    Partition,
}

impl Strategy {
    pub fn choose(values: usize, queries: usize) -> Self {
        if queries <= scan::MAX_QUERIES {
            Self::Scan
        } else if queries <= CACHED_KEYS && queries < values / 4 {
            Self::Tally
        } else if values <= CACHED_KEYS {
            Self::Lookup
        } else {
            Self::Partition
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Scan => "scan",
            Self::Lookup => "lookup",
            Self::Tally => "tally",
            Self::Partition => "partition",
        }
    }

    /// The price of one count, less its result.
    pub fn cost(self, values: f64, queries: f64) -> Cost {
        let work = rates::RANK_NUMBER * (values + queries);
        match self {
            Self::Scan => {
                rates::RANK_COMPARISON * (values * (queries + 4.0)) + rates::THREAD_BYTE * 1e3
            }
            Self::Lookup => Cost { shared_bytes: Index::bytes(values), thread_bytes: 0.0, ..work },
            Self::Tally => Cost {
                shared_bytes: Index::bytes(queries) + 12.0 * queries,
                thread_bytes: 4.0 * queries,
                ..work
            },
            Self::Partition => {
                let grouped = Buffer::<u64>::bytes(values) + Buffer::<u64>::bytes(queries);
                Cost {
                    // At worst one range holds every value.
                    shared_bytes: 1.05 * grouped + Index::bytes(values),
                    thread_bytes: Index::bytes(CACHED_KEYS as f64),
                    ..work
                }
            }
        }
    }

    /// For each query, the number of values at most it.
    pub fn count<K: Key>(self, values: &[K], queries: &[K], workers: &Workers) -> Result<Vec<u32>> {
        match self {
            _ if values.is_empty() || queries.is_empty() => Ok(vec![0; queries.len()]),
            Self::Scan => scan::count(values, queries, workers),
            Self::Lookup => lookup::count(values, queries, workers),
            Self::Tally => tally::count(values, queries, workers),
            Self::Partition => partition::count(values, queries, workers),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::oracle;

    const SHAPES: [fn(&mut Rng) -> i64; 9] = [
        |random| random.i64(-1_000_000_000..1_000_000_000),
        |random| random.i64(..),
        |random| random.i64(-3..3),
        |_| 7,
        |random| random.i64(..) >> random.u32(..64),
        |random| (random.i64(-8..8) << 50) + random.i64(0..5000),
        |random| (random.i64(-150..150) << 50) + random.i64(0..40),
        |random| if random.u32(..3000) == 0 { i64::MAX } else { random.i64(0..100_000) },
        |random| [i64::MIN, i64::MIN + 1, 0, i64::MAX - 1, i64::MAX][random.usize(..5)],
    ];

    fn check_every_strategy(values: &[i64], queries: &[i64]) {
        let want = oracle::ranks(values, queries, false);
        let mut strategies = vec![Strategy::Lookup, Strategy::Tally, Strategy::Partition];
        if queries.len() < 2000 {
            strategies.push(Strategy::Scan);
        }
        for strategy in strategies {
            let got = strategy.count(values, queries, &Workers::for_tests()).unwrap();
            assert!(
                got == want,
                "{strategy:?}, {} values, {} queries",
                values.len(),
                queries.len()
            );
        }
    }

    #[test]
    fn every_pair_of_shapes_at_sizes_around_the_window() {
        let mut random = Rng::with_seed(1);
        for (value, query) in SHAPES.iter().flat_map(|value| SHAPES.map(|query| (value, query))) {
            for size in [0, 1, 2, 7, 8, 9, 17, 127, 129, 3000] {
                let values: Vec<_> = (0..size).map(|_| value(&mut random)).collect();
                let mut queries: Vec<_> =
                    (0..random.usize(..50)).map(|_| query(&mut random)).collect();
                queries.extend(values.iter().step_by(3));
                check_every_strategy(&values, &queries);
            }
        }
    }

    #[test]
    fn every_shape_across_several_blocks_shuffled_and_sorted() {
        let mut random = Rng::with_seed(2);
        for shape in SHAPES {
            let mut values: Vec<_> = (0..(2 << 16) + 1).map(|_| shape(&mut random)).collect();
            let mut queries: Vec<_> = (0..70_000).map(|_| shape(&mut random)).collect();
            check_every_strategy(&values, &queries);
            values.sort_unstable();
            queries.sort_unstable_by(|a, b| b.cmp(a));
            check_every_strategy(&values, &queries);
        }
    }

    #[test]
    fn the_smaller_side_is_the_one_indexed() {
        assert_eq!(Strategy::choose(10_000_000, 3), Strategy::Scan);
        assert_eq!(Strategy::choose(100, 10_000_000), Strategy::Lookup);
        assert_eq!(Strategy::choose(10_000_000, 100), Strategy::Tally);
        assert_eq!(Strategy::choose(10_000_000, 10_000_000), Strategy::Partition);
    }
}
