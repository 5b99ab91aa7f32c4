//! Values that come with counts: sort the entries, and search their running totals.

use super::key::{Key, Query};
use super::percentile::Ties;
use super::select::Value;
use super::{CHUNK, Numbers};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

/// Entries by ascending value, each with the sum of the counts up to and including its own.
pub(super) struct Histogram<V>(Vec<(V, u32)>);

/// The price of sorting so many entries, and of searching them so many times.
pub(super) fn cost(entries: usize, searches: usize) -> Cost {
    let levels = (entries as f64 + 2.0).log2();
    rates::SORTED_ENTRY * (entries as f64 * levels)
        + rates::SEARCHED_ENTRY * (searches as f64 * levels)
        + rates::SHARED_BYTE * (size_of::<(u64, u32)>() * entries) as f64
}

impl<V: Key + Value> Histogram<V>
where
    i64: Query<V>,
    f64: Query<V>,
{
    /// Leaves NaN out. The other values' counts must add up to at most `u32::MAX`.
    pub fn new(values: &[V], counts: &[u32]) -> Self {
        let mut entries = Vec::with_capacity(values.len());
        let all = values.iter().copied().zip(counts.iter().copied());
        // Only NaN fails this comparison.
        entries.extend(all.filter(|&(value, count)| count > 0 && value >= V::LEAST));
        entries.sort_unstable_by_key(|(value, _)| value.key());
        let mut total = 0;
        for (_, count) in &mut entries {
            total += *count;
            *count = total;
        }
        Self(entries)
    }

    pub fn count(&self, queries: Numbers, ties: Ties, workers: &Workers) -> Result<Vec<u32>> {
        match queries {
            Numbers::Integers(queries) => self.count_each(queries, ties, workers),
            Numbers::Reals(queries) => self.count_each(queries, ties, workers),
        }
    }

    fn count_each<Q: Query<V> + Sync>(
        &self,
        queries: &[Q],
        ties: Ties,
        workers: &Workers,
    ) -> Result<Vec<u32>> {
        let mut counts = vec![0; queries.len()];
        workers.for_each(
            queries.chunks(CHUNK).zip(counts.chunks_mut(CHUNK)),
            |(queries, counts)| {
                for (query, count) in queries.iter().zip(counts) {
                    let floor = query.floor_as_value(ties == Ties::Excluded);
                    *count = floor.map_or(0, |floor| self.at_most(floor));
                }
            },
        )?;
        Ok(counts)
    }

    fn at_most(&self, limit: V) -> u32 {
        let end = self.0.partition_point(|&(value, _)| value <= limit);
        self.0[..end].last().map_or(0, |&(_, total)| total)
    }

    /// The value at a position among the repeated values, counted from 0.
    pub fn value_at(&self, position: usize) -> V {
        self.0[self.0.partition_point(|&(_, total)| total as usize <= position)].0
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use crate::rank::Numbers::{Integers, Reals};
    use crate::rank::{self, Percentile, QuantileMethod, Request};
    use crate::{Budget, Error};

    const INTEGERS: [i64; 7] = [i64::MIN, -2, 0, 1, 3, (1 << 53) + 1, i64::MAX];
    const REALS: [f64; 8] = [f64::NAN, f64::NEG_INFINITY, -2.0, -0.0, 0.0, 0.1, 3.0, f64::INFINITY];

    fn repeated<V: Copy>(values: &[V], counts: &[u32]) -> Vec<V> {
        values.iter().zip(counts).flat_map(|(&value, &count)| vec![value; count as usize]).collect()
    }

    #[test]
    fn the_answer_is_that_for_the_values_repeated() {
        use Percentile::{Mean, Rank, Strict, Weak};
        use QuantileMethod::{Higher, InvertedCdf, Linear, Lower, Midpoint, Nearest};
        let mut random = Rng::with_seed(1);
        let shares = ["0", "0.37", "50%", "0.99", "1"].map(String::from);
        let answer = |request: Request| {
            rank::compute(&request, &Budget::default()).map_err(|it| it.to_string())
        };
        let mut answered = 0;
        for _ in 0..1000 {
            let counts: Vec<_> = (0..random.usize(1..12)).map(|_| random.u32(..5)).collect();
            let integers: Vec<_> = counts.iter().filter_map(|_| random.choice(INTEGERS)).collect();
            let reals: Vec<_> = counts.iter().filter_map(|_| random.choice(REALS)).collect();
            let all_integers = repeated(&integers, &counts);
            let all_reals = repeated(&reals, &counts);
            let (values, all) = if random.bool() {
                (Integers(&integers), Integers(&all_integers))
            } else {
                (Reals(&reals), Reals(&all_reals))
            };
            let queries = if random.bool() { Integers(&INTEGERS) } else { Reals(&REALS[1..]) };
            let methods = [Linear, InvertedCdf, Lower, Higher, Nearest, Midpoint];
            let request = Request::new(all, queries)
                .skip_nan(true)
                .exclude_ties(random.bool())
                .percentile(random.choice([Weak, Strict, Mean, Rank]).unwrap())
                .quantiles(&shares)
                .quantile_method(random.choice(methods).unwrap());
            let got = answer(Request { values, ..request }.value_counts(&counts));
            assert_eq!(got, answer(request), "{values:?} times {counts:?}");
            answered += usize::from(got.is_ok());
        }
        assert!(answered > 900, "{answered}");
    }

    #[test]
    fn a_nan_counts_only_as_often_as_it_occurs() {
        let request = Request::new(Reals(&[f64::NAN, 1.0]), Integers(&[1]));
        let answer = |request: Request| rank::compute(&request, &Budget::default());
        assert_eq!(answer(request.value_counts(&[0, 2])).unwrap().counts, [2]);
        assert!(matches!(answer(request.value_counts(&[1, 2])), Err(Error::Invalid { .. })));
        assert_eq!(answer(request.value_counts(&[5, 2]).skip_nan(true)).unwrap().value_count, 2);
    }
}
