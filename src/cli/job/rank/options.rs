//! What a job about ranks may ask. Each option is a flag of `reckon rank`.

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};

use crate::cli::job::parsers::one_of;
use crate::cli::number::Number;
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::Percentile;
use crate::rank::quantile::Share;

pub(in crate::cli) const VALUES: &str = "The values";
pub(in crate::cli) const COUNTS: &str = "Counts and ranks";
const QUANTILES: &str = "Quantiles";

const METHODS: &[&str] = &["linear", "inverted-cdf", "lower", "higher", "nearest", "midpoint"];

const DEFAULT_BATCH_SIZE: usize = 1_000_000;

#[derive(Debug, Default, Args)]
pub(in crate::cli) struct RankOptions {
    /// The values, instead of a table
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = value)]
    #[arg(allow_hyphen_values = true, help_heading = VALUES)]
    pub values: Vec<Number>,

    /// The column of values: its title, or its position from 1
    #[arg(long, help_heading = VALUES)]
    pub column: Option<String>,

    /// Answer for each group of rows that share this column, or `file`. May be repeated
    #[arg(long, value_name = "COLUMN", help_heading = VALUES)]
    pub by: Vec<String>,

    /// Leave out values that are NaN, n/a or empty, instead of refusing them
    #[arg(long, help_heading = VALUES)]
    pub skip_nan: bool,

    /// The most values, and queries, in one message. Each takes 8 bytes [default: 1000000]
    #[arg(long, value_name = "N", help_heading = VALUES)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub batch_size: Option<usize>,

    /// The numbers to count up to
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = query)]
    #[arg(allow_hyphen_values = true, help_heading = COUNTS)]
    pub queries: Vec<Number>,

    /// The column of queries in --queries-file
    #[arg(long, value_name = "COLUMN", help_heading = COUNTS)]
    pub query_column: Option<String>,

    /// Rank every row against its column, or against its group
    #[arg(long, help_heading = COUNTS)]
    pub each: bool,

    /// The column of names, for --each
    #[arg(long, value_name = "COLUMN", help_heading = COUNTS)]
    pub name_column: Option<String>,

    /// Copy this column into each row of the answer, for --each. May be repeated
    #[arg(long, value_name = "COLUMN", help_heading = COUNTS)]
    pub keep: Vec<String>,

    /// Count the values below each query, leaving out those equal to it
    #[arg(long, help_heading = COUNTS)]
    pub exclude_ties: bool,

    /// Give percentile ranks too, of one of SciPy's kinds
    #[arg(long, value_name = "KIND", help_heading = COUNTS)]
    pub percentile: Option<PercentileKind>,

    /// Give the value at each of these shares, such as 50%,99%, p99 or 0.999 [default, with no query: a summary]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = share)]
    #[arg(help_heading = QUANTILES)]
    pub quantiles: Vec<String>,

    /// Where a share falls between two values, by NumPy's names [default: linear]
    #[arg(long, value_name = "METHOD", help_heading = QUANTILES)]
    #[arg(value_parser = one_of(METHODS, QuantileMethod::from_str_name))]
    pub quantile_method: Option<QuantileMethod>,
}

impl RankOptions {
    /// Every option that bears on the answer, and whether it is set.
    pub(in crate::cli::job) fn listed(&self) -> Vec<(&'static str, bool)> {
        vec![
            ("--values", !self.values.is_empty()),
            ("--column", self.column.is_some()),
            ("--by", !self.by.is_empty()),
            ("--skip-nan", self.skip_nan),
            ("--queries", !self.queries.is_empty()),
            ("--query-column", self.query_column.is_some()),
            ("--each", self.each),
            ("--name-column", self.name_column.is_some()),
            ("--keep", !self.keep.is_empty()),
            ("--exclude-ties", self.exclude_ties),
            ("--percentile", self.percentile.is_some()),
            ("--quantiles", !self.quantiles.is_empty()),
            ("--quantile-method", self.quantile_method.is_some()),
        ]
    }

    pub fn batch_size(&self) -> usize {
        self.batch_size.unwrap_or(DEFAULT_BATCH_SIZE)
    }

    pub(super) fn percentile(&self) -> Option<Percentile> {
        match self.percentile {
            Some(PercentileKind::Weak) => Some(Percentile::Weak),
            Some(PercentileKind::Strict) => Some(Percentile::Strict),
            Some(PercentileKind::Mean) => Some(Percentile::Mean),
            Some(PercentileKind::Rank) => Some(Percentile::Rank),
            None if self.each => Some(Percentile::Weak),
            None => None,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(in crate::cli) enum PercentileKind {
    Weak,
    Strict,
    Mean,
    Rank,
}

fn value(text: &str) -> Result<Number, String> {
    Number::parse(text.trim())
}

fn query(text: &str) -> Result<Number, String> {
    Number::parse_not_nan(text.trim())
}

fn share(text: &str) -> Result<String, String> {
    let text = text.trim();
    let share = match text.strip_prefix(['p', 'P']) {
        Some(percentile) => as_percentage(percentile),
        None => text.to_owned(),
    };
    Share::parse(&share, "quantile").map_err(|error| error.to_string())?;
    Ok(share)
}

/// What follows the "p" of p50 or p99.5. By custom p999 is 99.9%, and p9999 is 99.99%.
fn as_percentage(percentile: &str) -> String {
    match percentile.strip_prefix("99") {
        Some(places) if places.starts_with(|c: char| c.is_ascii_digit()) => format!("99.{places}%"),
        _ => format!("{percentile}%"),
    }
}
