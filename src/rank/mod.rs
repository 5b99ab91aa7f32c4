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
mod histogram;
mod index;
mod job;
pub(crate) mod key;
mod lookup;
mod partition;
pub(crate) mod percentile;
pub(crate) mod quantile;
mod scale;
mod scan;
pub(crate) mod select;
mod strategy;
mod tally;

pub(crate) use self::job::Job;
pub use self::percentile::Percentile;
pub use self::quantile::QuantileMethod;
use crate::budget::Budget;
use crate::error::Result;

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
        // A search that may stop early is not vectorised, and mostly there is none to find.
        let has_nan = |reals: &[f64]| reals.iter().fold(false, |any, real| any | real.is_nan());
        let reals = match self {
            Self::Reals(reals) if has_nan(reals) => reals,
            _ => &[],
        };
        reals.iter().enumerate().filter(|(_, real)| real.is_nan()).map(|(position, _)| position)
    }
}

/// Values and queries, in any order, duplicates allowed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The numbers to count. NaN is refused, unless `skip_nan` is set.
    pub values: Numbers<'a>,
    /// How many times each value occurs: one entry for each value, or none for once each. A count
    /// may be zero, and the counts may add up to at most `u32::MAX`.
    pub value_counts: &'a [u32],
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
            value_counts: &[],
            queries,
            exclude_ties: false,
            skip_nan: false,
            percentile: None,
            quantiles: &[],
            quantile_method: None,
        }
    }

    /// Asks only for the value at each of these shares.
    ///
    /// ```
    /// use reckon::Budget;
    /// use reckon::rank::{self, Numbers, Request};
    ///
    /// let shares = ["50%", "0.75"].map(String::from);
    /// let request = Request::quantiles_of(Numbers::Integers(&[2, 4, 6, 8]), &shares);
    /// assert_eq!(rank::compute(&request, &Budget::default())?.rounded_quantiles(), [5.0, 6.5]);
    /// # Ok::<(), reckon::Error>(())
    /// ```
    pub fn quantiles_of(values: Numbers<'a>, shares: &'a [String]) -> Self {
        Self::new(values, Numbers::Integers(&[])).quantiles(shares)
    }

    /// Says how many times each value occurs. The cost does not depend on the counts.
    ///
    /// ```
    /// use reckon::Budget;
    /// use reckon::rank::{self, Numbers, Request};
    ///
    /// let request = Request::new(Numbers::Integers(&[10, 20]), Numbers::Integers(&[15]));
    /// let ranks = rank::compute(&request.value_counts(&[900, 100]), &Budget::default())?;
    /// assert_eq!((ranks.counts[0], ranks.value_count), (900, 1000));
    /// # Ok::<(), reckon::Error>(())
    /// ```
    #[must_use]
    pub fn value_counts(mut self, counts: &'a [u32]) -> Self {
        self.value_counts = counts;
        self
    }

    /// Says whether to leave out the values that equal a query.
    #[must_use]
    pub fn exclude_ties(mut self, yes: bool) -> Self {
        self.exclude_ties = yes;
        self
    }

    /// Says whether to leave NaN values out, instead of refusing them.
    #[must_use]
    pub fn skip_nan(mut self, yes: bool) -> Self {
        self.skip_nan = yes;
        self
    }

    /// Asks for percentile ranks of this kind too.
    #[must_use]
    pub fn percentile(mut self, kind: Percentile) -> Self {
        self.percentile = Some(kind);
        self
    }

    /// Asks for the value at each of these shares, such as "0.95" or "95%".
    #[must_use]
    pub fn quantiles(mut self, shares: &'a [String]) -> Self {
        self.quantiles = shares;
        self
    }

    /// Says where a share falls between two values.
    #[must_use]
    pub fn quantile_method(mut self, method: QuantileMethod) -> Self {
        self.quantile_method = Some(method);
        self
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

impl Ranks {
    /// The nearest double to each of [`Self::quantiles`].
    pub fn rounded_quantiles(&self) -> Vec<f64> {
        self.quantiles.iter().map(|quantile| quantile.parse().unwrap_or(f64::NAN)).collect()
    }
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
