//! For each query, how many values are at most it; and the inverse, quantiles.
//!
//! ```
//! use reckon::rank::{self, Numbers};
//!
//! let request = rank::Request::new(Numbers::Integers(&[2, 4, 6, 8]), Numbers::Reals(&[6.5, 1.0]));
//! assert_eq!(rank::compute(&request, &reckon::Budget::default())?.counts, [3, 0]);
//! # Ok::<(), reckon::Error>(())
//! ```

mod group;
mod index;
mod key;
mod lookup;
mod partition;
pub(crate) mod quantile;
mod scale;
mod scan;
pub(crate) mod select;
mod strategy;
mod tally;

use self::key::{Key, Query};
pub use self::quantile::QuantileMethod;
use self::quantile::Share;
use self::strategy::Strategy;
use crate::budget::{Budget, Grant, Limits, Workers, rates};
use crate::error::{Error, Result};

/// The numbers that a thread takes at a time, between two looks at the cancel flag.
const CHUNK: usize = 1 << 14;

/// One side of a request. An integer and a real are compared exactly.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Numbers<'a> {
    /// Whole numbers.
    Integers(&'a [i64]),
    /// Reals. Infinities are allowed, and -0 equals 0.
    Reals(&'a [f64]),
}

impl Numbers<'_> {
    fn len(self) -> usize {
        match self {
            Self::Integers(integers) => integers.len(),
            Self::Reals(reals) => reals.len(),
        }
    }

    /// The positions that hold NaN.
    fn nans(self) -> impl Iterator<Item = usize> {
        let reals = if let Self::Reals(reals) = self { reals } else { &[] };
        // A search that may stop early is not vectorised, and mostly there is none to find.
        let reals =
            if reals.iter().fold(false, |any, real| any | real.is_nan()) { reals } else { &[] };
        reals.iter().enumerate().filter(|(_, real)| real.is_nan()).map(|(position, _)| position)
    }
}

/// Values and queries, in any order, duplicates allowed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The numbers to count. NaN is refused, unless `skip_nan` is set.
    pub values: Numbers<'a>,
    /// The numbers to count up to. NaN is refused.
    pub queries: Numbers<'a>,
    /// Count the values below each query, leaving out those equal to it.
    pub exclude_ties: bool,
    /// Leave NaN values out instead of refusing them.
    pub skip_nan: bool,
    /// Set to get percentile ranks too. That needs at least one value.
    pub percentile: Option<Percentile>,
    /// The inverse question: the value at each of these shares, written as a decimal from 0 to 1
    /// ("0.95") or a percentage ("95%"). That needs at least one value.
    pub quantiles: &'a [String],
    /// Defaults to [`QuantileMethod::Linear`]. Only with `quantiles`.
    pub quantile_method: Option<QuantileMethod>,
}

impl<'a> Request<'a> {
    /// Asks how many of `values` are at most each of `queries`.
    pub fn new(values: Numbers<'a>, queries: Numbers<'a>) -> Self {
        Self {
            values,
            queries,
            exclude_ties: false,
            skip_nan: false,
            percentile: None,
            quantiles: &[],
            quantile_method: None,
        }
    }
}

/// How a percentile rank treats ties. The kinds are SciPy's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Percentile {
    /// The percentage of values at most the query: the empirical distribution.
    Weak,
    /// The percentage of values below the query.
    Strict,
    /// The mean of `Weak` and `Strict`.
    Mean,
    /// The mean percentage rank of the values equal to the query; `Weak` if none is.
    Rank,
}

impl Percentile {
    /// Each setting of `exclude_ties` whose counts are needed, for this kind or by the caller.
    pub(crate) fn counts_needed(
        kind: Option<Self>,
        exclude_ties: bool,
    ) -> impl Iterator<Item = bool> {
        let needed = move |strict: &bool| match kind {
            None => *strict == exclude_ties,
            Some(Self::Weak) => *strict == exclude_ties || !strict,
            Some(Self::Strict) => *strict == exclude_ties || *strict,
            Some(Self::Mean | Self::Rank) => true,
        };
        [false, true].into_iter().filter(needed)
    }

    /// The percentile ranks, from the counts that [`Self::counts_needed`] asks for.
    pub(crate) fn of_counts(self, [at_most, below]: &[Vec<u32>; 2], values: u32) -> Vec<f64> {
        let (lower, upper) = match self {
            Self::Weak => (at_most, at_most),
            Self::Strict => (below, below),
            Self::Mean | Self::Rank => (below, at_most),
        };
        let percentile = |(&lower, &upper): (&u32, &u32)| {
            let tied = self == Self::Rank && upper > lower;
            (f64::from(lower) + f64::from(upper) + f64::from(tied)) * 50.0 / f64::from(values)
        };
        lower.iter().zip(upper).map(percentile).collect()
    }
}

/// The answers, in the order of the queries.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ranks {
    /// How many values are at most each query, or below it with `exclude_ties`.
    pub counts: Vec<u32>,
    /// A figure from 0 to 100 for each query. Empty unless asked for.
    pub percentiles: Vec<f64>,
    /// How many values were counted.
    pub value_count: u32,
    /// For each of the request's quantiles: an exact decimal, "inf" or "-inf". A real counts as the
    /// shortest decimal that reads back as it.
    pub quantiles: Vec<String>,
}

/// Counts the values at most each query.
///
/// # Errors
///
/// When the request holds a NaN or is past a limit, or the job is cancelled.
pub fn compute(request: &Request, budget: &Budget) -> Result<Ranks> {
    let job = Job::new(request, &budget.limits)?;
    job.solve(request, &job.grant.workers(&budget.cancel)?)
}

/// The plan for a request that has been checked and priced.
pub(crate) struct Job {
    value_count: u32,
    strategy: Strategy,
    shares: Vec<Share>,
    pub grant: Grant,
}

impl Job {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let Request { values, queries, .. } = *request;
        if let Some(i) = values.nans().next().filter(|_| !request.skip_nan) {
            let problem = "is NaN; set `skip_nan` to leave such values out";
            return Err(Error::invalid(format_args!("real_values[{i}]"), problem));
        }
        if let Some(i) = queries.nans().next() {
            return Err(Error::invalid(format_args!("real_queries[{i}]"), "is NaN"));
        }
        // Positions are held in 32 bits, with a little room for padding.
        Limits::check_length("values", "values", values.len(), u32::MAX as usize - CHUNK)?;
        let skipped = if request.skip_nan { values.nans().count() } else { 0 };
        let value_count = values.len() - skipped;
        if request.percentile.is_some() && value_count == 0 {
            return Err(Error::invalid("percentile", "needs at least one value"));
        }

        if !request.quantiles.is_empty() && value_count == 0 {
            return Err(Error::invalid("quantiles", "needs at least one value"));
        } else if request.quantiles.is_empty() && request.quantile_method.is_some() {
            return Err(Error::invalid("quantile_method", "needs `quantiles`"));
        }
        let wanted = request.quantiles.len() as f64;
        let depth = if wanted > 0.0 { (2.0 * wanted).log2() } else { 0.0 };
        let selecting = rates::QUANTILE * wanted
            + rates::SELECTED_VALUE * (value_count as f64 * depth)
            + rates::SHARED_BYTE * (8.0 * value_count as f64 * depth.min(1.0));
        limits.check(&selecting, "ask for fewer quantiles, or send fewer values")?;
        let share =
            |(i, text): (usize, &String)| Share::parse(text, format_args!("quantiles[{i}]"));
        let shares = request.quantiles.iter().enumerate().map(share).collect::<Result<_>>()?;
        let strategy = Strategy::choose(value_count, queries.len());
        let (n, m) = (value_count as f64, queries.len() as f64);
        let mut cost = strategy.cost(n, m);
        if Percentile::counts_needed(request.percentile, request.exclude_ties).count() == 2 {
            cost = cost.then(cost);
        }
        let held = rates::SHARED_BYTE * (16.0 * m + if skipped > 0 { 8.0 * n } else { 0.0 });
        let reply = 32.0 + m * if request.percentile.is_some() { 12.0 } else { 4.0 };
        let cost = cost.then(selecting) + held + rates::REPLY_BYTE * reply;
        let grant =
            limits.grant(strategy.name(), &cost, "send the values or the queries in batches")?;
        Ok(Self { value_count: value_count as u32, strategy, shares, grant })
    }

    fn count(
        &self,
        values: Numbers,
        queries: Numbers,
        strict: bool,
        workers: &Workers,
    ) -> Result<Vec<u32>> {
        use Numbers::{Integers, Reals};
        match (values, queries) {
            (Integers(v), Integers(q)) if !strict => self.strategy.count(v, q, workers),
            (Reals(v), Reals(q)) if !strict => self.strategy.count(v, q, workers),
            (Integers(v), Integers(q)) => self.count_to_floors(v, q, strict, workers),
            (Integers(v), Reals(q)) => self.count_to_floors(v, q, strict, workers),
            (Reals(v), Integers(q)) => self.count_to_floors(v, q, strict, workers),
            (Reals(v), Reals(q)) => self.count_to_floors(v, q, strict, workers),
        }
    }

    /// Replaces each query with the greatest possible value that it would count.
    fn count_to_floors<V: Key + Default, Q: Query<V>>(
        &self,
        values: &[V],
        queries: &[Q],
        strict: bool,
        workers: &Workers,
    ) -> Result<Vec<u32>> {
        let floors: Vec<V> =
            queries.iter().map(|q| q.floor_as_value(strict).unwrap_or_default()).collect();
        let mut counts = self.strategy.count(values, &floors, workers)?;
        for (count, query) in counts.iter_mut().zip(queries) {
            if query.floor_as_value(strict).is_none() {
                *count = 0;
            }
        }
        Ok(counts)
    }

    /// Answers the request that this job was made for.
    pub fn solve(&self, request: &Request, workers: &Workers) -> Result<Ranks> {
        let Request { mut values, queries, exclude_ties, percentile, .. } = *request;
        let mut without_nans;
        if let Numbers::Reals(reals) = values
            && reals.len() > self.value_count as usize
        {
            without_nans = Vec::with_capacity(self.value_count as usize);
            without_nans.extend(reals.iter().filter(|real| !real.is_nan()));
            values = Numbers::Reals(&without_nans);
        }

        let mut counts = [Vec::new(), Vec::new()];
        for strict in
            Percentile::counts_needed(percentile, exclude_ties).filter(|_| queries.len() > 0)
        {
            counts[usize::from(strict)] = self.count(values, queries, strict, workers)?;
        }
        let percentiles = percentile.map(|kind| kind.of_counts(&counts, self.value_count));
        let find = |positions: &[usize]| match values {
            _ if positions.is_empty() => Ok(Vec::new()),
            Numbers::Integers(values) => select::in_memory(values, positions, workers),
            Numbers::Reals(values) => select::in_memory(values, positions, workers),
        };
        let (method, count) =
            (request.quantile_method.unwrap_or_default(), self.value_count as usize);
        Ok(Ranks {
            quantiles: quantile::quantiles(&self.shares, method, count, || workers.check(), find)?,
            counts: std::mem::take(&mut counts[usize::from(exclude_ties)]),
            percentiles: percentiles.unwrap_or_default(),
            value_count: self.value_count,
        })
    }
}
