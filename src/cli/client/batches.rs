//! Sends values to the server a batch at a time, and adds the counts up.

use super::{Client, Connection};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::number::Number;
use crate::proto::{ComputeRanksRequest, ComputeRanksResponse};
use crate::rank::Percentile;

/// A side of a request holds integers or reals, so the two kinds travel apart and neither is rounded.
#[derive(Default)]
struct Batch {
    integers: Vec<i64>,
    reals: Vec<f64>,
}

impl Batch {
    fn push(&mut self, number: Number) {
        match number {
            Number::Integer(integer) => self.integers.push(integer),
            Number::Real(real) => self.reals.push(real),
        }
    }

    fn len(&self) -> usize {
        self.integers.len() + self.reals.len()
    }
}

pub(in crate::cli) struct Counter<'a> {
    connection: &'a Connection,
    exclude_ties: bool,
    percentile: Option<Percentile>,
    batch_size: usize,
    /// Each batch is of one kind, and comes with its queries' positions.
    queries: Vec<(Batch, Vec<usize>)>,
    values: Batch,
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
            let mut batch = Batch::default();
            positions.iter().for_each(|&i| batch.push(queries[i]));
            (batch, positions.to_vec())
        };
        let counts = [vec![0; queries.len()], vec![0; queries.len()]];
        let queries =
            integers.chunks(batch_size).chain(reals.chunks(batch_size)).map(batch).collect();
        Self {
            connection,
            exclude_ties,
            percentile,
            batch_size,
            queries,
            values: Batch::default(),
            value_count: 0,
            counts,
        }
    }

    pub fn add(&mut self, value: Number) -> Outcome<()> {
        let too_many = || {
            Failure::Input(format!("more than {} values cannot be counted in 32 bits", u32::MAX))
        };
        self.value_count = self.value_count.checked_add(1).ok_or_else(too_many)?;
        self.values.push(value);
        if self.values.len() == self.batch_size { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Outcome<ComputeRanksResponse> {
        if self.percentile.is_some() && self.value_count == 0 {
            return Err(Failure::Input("--percentile needs at least one value".to_owned()));
        }
        self.flush()?;
        let percentiles =
            self.percentile.map(|kind| kind.of_counts(&self.counts, self.value_count));
        Ok(ComputeRanksResponse {
            counts: std::mem::take(&mut self.counts[usize::from(self.exclude_ties)]),
            percentiles: percentiles.unwrap_or_default(),
            value_count: self.value_count,
        })
    }

    fn flush(&mut self) -> Outcome<()> {
        let Batch { integers, reals } = std::mem::take(&mut self.values);
        if !integers.is_empty() {
            self.send(ComputeRanksRequest { values: integers, ..Default::default() })?;
        }
        if !reals.is_empty() {
            self.send(ComputeRanksRequest { real_values: reals, ..Default::default() })?;
        }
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
