//! A request, checked and priced, and then answered.

use super::histogram::{self, Histogram};
use super::key::{Key, Query};
use super::percentile::{Counts, Ties};
use super::quantile::{self, Share};
use super::select::Value;
use super::strategy::Strategy;
use super::{CHUNK, Numbers, Ranks, Request, select};
use crate::budget::{Cost, Grant, Limits, Workers, rates};
use crate::error::{Error, Excess, Result, one_each_or_none};

/// Positions are held in 32 bits, with a little room for padding.
const MAX_VALUES: usize = u32::MAX as usize - CHUNK;

/// The plan for a request that has been checked and priced.
pub(crate) struct Job {
    value_count: u32,
    strategy: Strategy,
    shares: Vec<Share>,
    pub grant: Grant,
}

impl Job {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        one_each_or_none("value_counts", request.value_counts.len(), request.values.len())?;
        check_for_nans(request)?;
        Limits::check_length("values", "values", request.values.len(), MAX_VALUES)?;
        let value_count = count_values(request)?;
        let has_counts = !request.value_counts.is_empty();
        check_fields_go_together(request, value_count)?;

        // Too many quantiles are refused before any is parsed.
        let selected_among = if has_counts { 0 } else { value_count };
        let selecting = cost_of_quantiles(request.quantiles.len(), selected_among);
        limits.check(&selecting, "ask for fewer quantiles, or send fewer values")?;
        let mut shares = Vec::with_capacity(request.quantiles.len());
        for (i, text) in request.quantiles.iter().enumerate() {
            shares.push(Share::parse(text, format_args!("quantiles[{i}]"))?);
        }

        let strategy = Strategy::choose(value_count, request.queries.len());
        let passes = ties_to_count(request).len();
        let (engine, counting) = if has_counts {
            let searches = passes * request.queries.len() + 2 * shares.len();
            ("histogram", histogram::cost(request.values.len(), searches))
        } else {
            let pass = strategy.cost(value_count as f64, request.queries.len() as f64);
            (strategy.name(), if passes == 2 { pass.then(pass) } else { pass })
        };
        let cost = counting.then(selecting) + cost_of_lists(request, value_count);
        let advice = "send the values or the queries in batches";
        let grant = limits.grant(engine, &cost, advice)?;
        Ok(Self { value_count: value_count as u32, strategy, shares, grant })
    }

    /// Answers the request that this job was made for.
    pub fn solve(&self, request: &Request, workers: &Workers) -> Result<Ranks> {
        if !request.value_counts.is_empty() {
            return match request.values {
                Numbers::Integers(values) => self.solve_histogram(values, request, workers),
                Numbers::Reals(values) => self.solve_histogram(values, request, workers),
            };
        }
        let value_count = self.value_count as usize;
        let mut without_nans;
        let values = match request.values {
            Numbers::Reals(reals) if reals.len() > value_count => {
                without_nans = Vec::with_capacity(value_count);
                without_nans.extend(reals.iter().filter(|real| !real.is_nan()));
                Numbers::Reals(&without_nans)
            }
            values => values,
        };

        let count = |ties| self.count(values, request.queries, ties, workers);
        let find = |positions: &[usize]| match values {
            _ if positions.is_empty() => Ok(Vec::new()),
            Numbers::Integers(values) => select::in_memory(values, positions, workers),
            Numbers::Reals(values) => select::in_memory(values, positions, workers),
        };
        self.answer(request, workers, count, find)
    }

    fn solve_histogram<V: Key + Value>(
        &self,
        values: &[V],
        request: &Request,
        workers: &Workers,
    ) -> Result<Ranks>
    where
        i64: Query<V>,
        f64: Query<V>,
    {
        workers.check()?;
        let histogram = Histogram::new(values, request.value_counts);
        let count = |ties| histogram.count(request.queries, ties, workers);
        let find = |positions: &[usize]| {
            Ok(positions.iter().map(|&position| histogram.value_at(position).text()).collect())
        };
        self.answer(request, workers, count, find)
    }

    /// `count` answers the queries, and `find` gives the values at some ascending positions.
    fn answer(
        &self,
        request: &Request,
        workers: &Workers,
        count: impl Fn(Ties) -> Result<Vec<u32>>,
        find: impl FnOnce(&[usize]) -> Result<Vec<String>>,
    ) -> Result<Ranks> {
        let mut counts = Counts::default();
        if request.queries.len() > 0 {
            for &ties in ties_to_count(request) {
                *counts.with(ties) = count(ties)?;
            }
        }
        let percentiles = match request.percentile {
            Some(kind) => counts.percentiles(kind, self.value_count),
            None => Vec::new(),
        };

        let method = request.quantile_method.unwrap_or_default();
        let check = || workers.check();
        let value_count = self.value_count as usize;
        let quantiles = quantile::quantiles(&self.shares, method, value_count, &check, find)?;

        let counts = std::mem::take(counts.with(Ties::excluded_if(request.exclude_ties)));
        Ok(Ranks { counts, percentiles, value_count: self.value_count, quantiles })
    }

    fn count(
        &self,
        values: Numbers,
        queries: Numbers,
        ties: Ties,
        workers: &Workers,
    ) -> Result<Vec<u32>> {
        use Numbers::{Integers, Reals};
        match (values, queries, ties) {
            (Integers(v), Integers(q), Ties::Included) => self.strategy.count(v, q, workers),
            (Reals(v), Reals(q), Ties::Included) => self.strategy.count(v, q, workers),
            (Integers(v), Integers(q), _) => self.count_to_floors(v, q, ties, workers),
            (Integers(v), Reals(q), _) => self.count_to_floors(v, q, ties, workers),
            (Reals(v), Integers(q), _) => self.count_to_floors(v, q, ties, workers),
            (Reals(v), Reals(q), _) => self.count_to_floors(v, q, ties, workers),
        }
    }

    /// Replaces each query with the greatest possible value that it would count.
    fn count_to_floors<V: Key + Default, Q: Query<V>>(
        &self,
        values: &[V],
        queries: &[Q],
        ties: Ties,
        workers: &Workers,
    ) -> Result<Vec<u32>> {
        let floor = |query: &Q| query.floor_as_value(ties == Ties::Excluded);
        let floors: Vec<V> = queries.iter().map(|query| floor(query).unwrap_or_default()).collect();
        let mut counts = self.strategy.count(values, &floors, workers)?;
        for (count, query) in counts.iter_mut().zip(queries) {
            if floor(query).is_none() {
                *count = 0;
            }
        }
        Ok(counts)
    }
}

fn ties_to_count(request: &Request) -> &'static [Ties] {
    Ties::excluded_if(request.exclude_ties).and_those_for(request.percentile)
}

fn occurrences(request: &Request, index: usize) -> u64 {
    request.value_counts.get(index).map_or(1, |&count| count.into())
}

/// How many values there are once each is repeated, and NaN is skipped.
fn count_values(request: &Request) -> Result<usize> {
    let total = match request.value_counts {
        [] => request.values.len() as u64,
        counts => counts.iter().copied().map(u64::from).sum(),
    };
    let max = u64::from(u32::MAX);
    if total > max {
        let problem = format_args!("add up to {total}, and the limit is {max}");
        return Err(Error::limit("value_counts", problem, Excess::new("values", max, total)));
    }
    let mut skipped = 0;
    if request.skip_nan {
        skipped = request.values.nans().map(|i| occurrences(request, i)).sum();
    }
    Ok((total - skipped) as usize)
}

fn check_for_nans(request: &Request) -> Result<()> {
    if !request.skip_nan
        && let Some(i) = request.values.nans().find(|&i| occurrences(request, i) > 0)
    {
        let problem = "is NaN; set `skip_nan` to leave such values out";
        return Err(Error::invalid(format_args!("real_values[{i}]"), problem));
    }
    match request.queries.nans().next() {
        Some(i) => Err(Error::invalid(format_args!("real_queries[{i}]"), "is NaN")),
        None => Ok(()),
    }
}

fn check_fields_go_together(request: &Request, value_count: usize) -> Result<()> {
    let has_quantiles = !request.quantiles.is_empty();
    if request.percentile.is_some() && value_count == 0 {
        return Err(Error::invalid("percentile", "needs at least one value"));
    }
    if has_quantiles && value_count == 0 {
        return Err(Error::invalid("quantiles", "needs at least one value"));
    }
    if request.quantile_method.is_some() && !has_quantiles {
        return Err(Error::invalid("quantile_method", "needs `quantiles`"));
    }
    Ok(())
}

fn cost_of_quantiles(quantiles: usize, values: usize) -> Cost {
    if quantiles == 0 {
        return Cost::default();
    }
    let quantiles = quantiles as f64;
    let values = values as f64;
    // A quantile has up to two positions, and each level of partitioning halves the positions.
    let levels = (2.0 * quantiles).log2();
    let copy_of_values = rates::SHARED_BYTE * (8.0 * values);
    rates::QUANTILE * quantiles + rates::SELECTED_VALUE * (values * levels) + copy_of_values
}

/// What is held beside a count's own memory, and the reply.
fn cost_of_lists(request: &Request, value_count: usize) -> Cost {
    let queries = request.queries.len() as f64;
    // Each query has a floor of 8 bytes, and two counts of 4.
    let mut held_bytes = 16.0 * queries;
    if request.value_counts.is_empty() && value_count < request.values.len() {
        held_bytes += 8.0 * value_count as f64;
    }
    let bytes_a_query = if request.percentile.is_some() { 12.0 } else { 4.0 };
    rates::SHARED_BYTE * held_bytes + rates::REPLY_BYTE * (32.0 + queries * bytes_a_query)
}
