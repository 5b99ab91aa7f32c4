//! Sends values to the server a batch at a time, and adds the counts up.

use crate::cli::client::Connection;
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::options::Options;

use crate::cli::number::{Number, Numbers};
use crate::proto::{ComputeRanksRequest, ComputeRanksResponse};
use crate::rank::Percentile;
use crate::rank::percentile::{Counts, Ties};

/// With few queries, a batch of this many values is copied and counted while it is in the cache.
const CACHED_VALUES: usize = 1 << 17;

/// With many queries, each batch of values is this many times as long, since all the queries are
/// sent again with it.
const VALUES_FOR_A_QUERY: usize = 8;

pub(in crate::cli) struct Counter<'a> {
    connection: &'a Connection,
    ties: Ties,
    percentile: Option<Percentile>,
    batch_size: usize,
    queries: Vec<QueryBatch>,
    /// The values not yet sent. They go once there are `max_values`.
    values: Numbers,
    max_values: usize,
    value_count: u32,
    counts: Counts,
}

/// Queries that are all integers or all reals, as one message needs.
struct QueryBatch {
    numbers: Numbers,
    /// Where each stands among all the queries.
    positions: Vec<usize>,
}

pub(super) fn too_many_values() -> Failure {
    Failure::input(
        Code::TooLarge,
        format_args!("more than {} values cannot be counted in 32 bits", u32::MAX),
    )
}

impl<'a> Counter<'a> {
    pub fn new(connection: &'a Connection, queries: &[Number], options: &Options) -> Self {
        let batch_size = options.batch_size();
        let (integers, reals): (Vec<_>, Vec<_>) =
            (0..queries.len()).partition(|&i| matches!(queries[i], Number::Integer(_)));
        let batch = |positions: &[usize]| QueryBatch {
            numbers: positions.iter().map(|&i| queries[i]).collect(),
            positions: positions.to_vec(),
        };
        Self {
            connection,
            ties: Ties::excluded_if(options.exclude_ties),
            percentile: options.percentile.or(options.each.then_some(Percentile::Weak)),
            batch_size,
            queries: integers
                .chunks(batch_size)
                .chain(reals.chunks(batch_size))
                .map(batch)
                .collect(),
            values: Numbers::default(),
            max_values: batch_size.min(CACHED_VALUES.max(VALUES_FOR_A_QUERY * queries.len())),
            value_count: 0,
            counts: Counts { at_most: vec![0; queries.len()], below: vec![0; queries.len()] },
        }
    }

    pub fn add(&mut self, values: &Numbers) -> Outcome<()> {
        let more = values.len() as u32;
        self.value_count = self.value_count.checked_add(more).ok_or_else(too_many_values)?;
        self.values.extend(values);
        if self.values.len() >= self.max_values {
            self.flush()?;
        }
        Ok(())
    }

    /// Adds the values of a request that says how often each occurs.
    pub fn add_histogram(&mut self, request: ComputeRanksRequest) -> Outcome<()> {
        for &count in &request.value_counts {
            self.value_count = self.value_count.checked_add(count).ok_or_else(too_many_values)?;
        }
        self.send(request)
    }

    /// The reply that one call with all the values would have had.
    pub fn finish(mut self) -> Outcome<ComputeRanksResponse> {
        if self.percentile.is_some() && self.value_count == 0 {
            return Err(Failure::input(Code::NoRows, "a percentile rank needs at least one value"));
        }
        self.flush()?;
        let percentiles = match self.percentile {
            Some(kind) => self.counts.percentiles(kind, self.value_count),
            None => Vec::new(),
        };
        Ok(ComputeRanksResponse {
            counts: std::mem::take(self.counts.with(self.ties)),
            percentiles,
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
        // The lists' memory serves the next batch.
        values.clear();
        self.values = values;
        Ok(())
    }

    /// Puts every query to the values in `request`.
    fn send(&mut self, mut request: ComputeRanksRequest) -> Outcome<()> {
        for batch in &self.queries {
            request.queries.clone_from(&batch.numbers.integers);
            request.real_queries.clone_from(&batch.numbers.reals);
            for &ties in self.ties.and_those_for(self.percentile) {
                request.exclude_ties = ties == Ties::Excluded;
                let reply = self.connection.call(&request)?;
                let totals = self.counts.with(ties);
                for (&position, count) in batch.positions.iter().zip(reply.counts) {
                    totals[position] += count;
                }
            }
        }
        Ok(())
    }
}
