//! Sends values to the server a batch at a time, and adds the counts up.

use super::{Client, Connection};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::number::{Number, Numbers};
use crate::proto::{ComputeRanksRequest, ComputeRanksResponse};
use crate::rank::Percentile;

/// With few queries, a batch of this many values is copied and counted while it is in the cache.
const CACHED_VALUES: usize = 1 << 17;

pub(in crate::cli) struct Counter<'a> {
    connection: &'a Connection,
    exclude_ties: bool,
    percentile: Option<Percentile>,
    batch_size: usize,
    /// The values to gather before they are sent.
    most_values: usize,
    /// Each batch is of one kind, and comes with its queries' positions.
    queries: Vec<(Numbers, Vec<usize>)>,
    values: Numbers,
    value_count: u32,
    /// For each query: the values at most it, and the values below it.
    counts: [Vec<u32>; 2],
}

impl<'a> Counter<'a> {
    pub fn new(
        connection: &'a Connection,
        queries: &[Number],
        exclude_ties: bool,
        percentile: Option<Percentile>,
        batch_size: usize,
    ) -> Self {
        let (integers, reals): (Vec<_>, Vec<_>) =
            (0..queries.len()).partition(|&i| matches!(queries[i], Number::Integer(_)));
        let batch = |positions: &[usize]| {
            let mut batch = Numbers::default();
            positions.iter().for_each(|&i| batch.push(queries[i]));
            (batch, positions.to_vec())
        };
        let counts = [vec![0; queries.len()], vec![0; queries.len()]];
        let most_values = batch_size.min(CACHED_VALUES.max(8 * queries.len()));
        let queries =
            integers.chunks(batch_size).chain(reals.chunks(batch_size)).map(batch).collect();
        Self {
            connection,
            exclude_ties,
            percentile,
            batch_size,
            most_values,
            queries,
            values: Numbers::default(),
            value_count: 0,
            counts,
        }
    }

    fn add(&mut self, integers: &[i64], reals: &[f64]) -> Outcome<()> {
        let too_many = || {
            Failure::input(format!("more than {} values cannot be counted in 32 bits", u32::MAX))
        };
        self.value_count = self
            .value_count
            .checked_add((integers.len() + reals.len()) as u32)
            .ok_or_else(too_many)?;
        self.values.integers.extend(integers);
        self.values.reals.extend(reals);
        if self.values.len() >= self.most_values { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Outcome<ComputeRanksResponse> {
        if self.percentile.is_some() && self.value_count == 0 {
            return Err(Failure::input("--percentile needs at least one value".to_owned()));
        }
        self.flush()?;
        let percentiles =
            self.percentile.map(|kind| kind.of_counts(&self.counts, self.value_count));
        Ok(ComputeRanksResponse {
            counts: std::mem::take(&mut self.counts[usize::from(self.exclude_ties)]),
            percentiles: percentiles.unwrap_or_default(),
            value_count: self.value_count,
            quantiles: Vec::new(),
        })
    }

    fn flush(&mut self) -> Outcome<()> {
        let mut values = std::mem::take(&mut self.values);
        for integers in values.integers.chunks(self.batch_size) {
            self.send(ComputeRanksRequest { values: integers.to_vec(), ..Default::default() })?;
        }
        for reals in values.reals.chunks(self.batch_size) {
            self.send(ComputeRanksRequest { real_values: reals.to_vec(), ..Default::default() })?;
        }
        values.integers.clear();
        values.reals.clear();
        self.values = values;
        Ok(())
    }

    /// Puts every query to the values in `request`.
    fn send(&mut self, mut request: ComputeRanksRequest) -> Outcome<()> {
        for (queries, positions) in &self.queries {
            (request.queries, request.real_queries) =
                (queries.integers.clone(), queries.reals.clone());
            for exclude_ties in Percentile::counts_needed(self.percentile, self.exclude_ties) {
                request.exclude_ties = exclude_ties;
                let reply = self.connection.call(Client::compute_ranks, &request)?;
                for (&position, count) in positions.iter().zip(reply.counts) {
                    self.counts[usize::from(exclude_ties)][position] += count;
                }
            }
        }
        Ok(())
    }
}

impl Sink for Counter<'_> {
    fn one(&mut self, _: u64, number: Number) -> Outcome<()> {
        match number {
            Number::Integer(integer) => self.add(&[integer], &[]),
            Number::Real(real) => self.add(&[], &[real]),
        }
    }

    fn many(&mut self, numbers: &Numbers) -> Outcome<()> {
        self.add(&numbers.integers, &numbers.reals)
    }
}
