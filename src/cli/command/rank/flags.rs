//! The flags of `reckon rank`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, Args, ValueEnum};

use crate::cli::command::{OUTPUT, one_of};
use crate::cli::number::Number;
use crate::cli::render;
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::Percentile;
use crate::rank::quantile::Share;

const EXAMPLES: &str = "\
Examples:
  reckon rank log.csv --by endpoint --quantiles 50%,99%
  reckon rank class.xlsx --each --skip-empty
  reckon rank --values 2,4,6,8,10 --queries 7,5,3,9
  reckon rank latency.csv --column ms --queries 100,250,1000 --percentile weak --chart latency.svg
  reckon rank scores.xlsx --queries-file grades.csv --exclude-ties --format csv
  echo 5 4  2 4 6 8 10  7 5 3 9 | reckon rank --contest";

const VALUES: &str = "The values";
const COUNTS: &str = "Counts and ranks";
const QUANTILES: &str = "Quantiles";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("asked").args(["queries", "queries_file", "each", "contest"])))]
#[command(group(ArgGroup::new("choices").multiple(true).conflicts_with("contest")))]
pub(in crate::cli) struct Arguments {
    /// A table of values, of any length: CSV, a workbook, JSON lines or Parquet [default: standard input]
    pub(super) file: Option<PathBuf>,

    /// The values, instead of a table
    #[arg(
        long,
        group = "choices",
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    #[arg(value_parser = |text: &str| Number::parse(text.trim()), conflicts_with_all = ["file", "column"])]
    #[arg(help_heading = VALUES)]
    pub(super) values: Vec<Number>,

    /// The column of values: its title, or its position from 1
    #[arg(long, group = "choices", help_heading = VALUES)]
    pub(super) column: Option<String>,

    /// The numbers to count up to
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Number::parse_not_nan(text.trim()), help_heading = COUNTS)]
    pub(super) queries: Vec<Number>,

    /// A table of queries
    #[arg(long, value_name = "FILE", help_heading = COUNTS)]
    pub(super) queries_file: Option<PathBuf>,

    /// The column of queries in that table
    #[arg(long, value_name = "COLUMN", requires = "queries_file", conflicts_with_all = ["queries", "contest"])]
    #[arg(help_heading = COUNTS)]
    pub(super) query_column: Option<String>,

    /// Give the value at each of these shares, such as 50%,99% or 0.999 [default, with no query: a summary]
    #[arg(long, group = "choices", value_name = "LIST", value_delimiter = ',', value_parser = share, conflicts_with = "each")]
    #[arg(help_heading = QUANTILES)]
    pub(super) quantiles: Vec<String>,

    /// Where a share falls between two values, by NumPy's names [default: linear]
    #[arg(long, group = "choices", value_name = "METHOD", conflicts_with = "each")]
    #[arg(value_parser = one_of("linear inverted-cdf lower higher nearest midpoint", QuantileMethod::from_str_name))]
    #[arg(help_heading = QUANTILES)]
    pub(super) quantile_method: Option<QuantileMethod>,

    /// Answer for each group of rows that share this column
    #[arg(long, group = "choices", value_name = "COLUMN", conflicts_with = "values")]
    #[arg(help_heading = VALUES)]
    pub(super) by: Option<String>,

    /// Rank every row against its column, or against its group
    #[arg(long, conflicts_with_all = ["query_column", "chart"], help_heading = COUNTS)]
    pub(super) each: bool,

    /// The column of names, for --each
    #[arg(long, value_name = "COLUMN", requires = "each", conflicts_with_all = ["values", "queries", "queries_file", "contest"])]
    #[arg(help_heading = COUNTS)]
    pub(super) name_column: Option<String>,

    /// Count the values below each query, leaving out those equal to it
    #[arg(long, group = "choices", requires = "asked", help_heading = COUNTS)]
    pub(super) exclude_ties: bool,

    /// Give percentile ranks too, of one of SciPy's kinds
    #[arg(long, group = "choices", value_name = "KIND", requires = "asked", help_heading = COUNTS)]
    pub(super) percentile: Option<Kind>,

    /// Leave out values that are NaN, n/a or empty, instead of refusing them
    #[arg(long, group = "choices", help_heading = VALUES)]
    pub(super) skip_nan: bool,

    /// Draw the distribution of each group, with the queries and quantiles marked
    #[arg(long, group = "choices", value_name = "FILE.svg", value_parser = render::ending_in("svg"))]
    #[arg(help_heading = OUTPUT)]
    pub(super) chart: Option<PathBuf>,

    /// The most values, and queries, in one message. Each takes 8 bytes
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..), help_heading = VALUES)]
    pub(super) batch_size: usize,

    /// Read contest text: two counts, then the values, then the queries
    #[arg(long, help_heading = VALUES)]
    pub(super) contest: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum Kind {
    Weak,
    Strict,
    Mean,
    Rank,
}

impl Kind {
    pub(super) fn of_solver(self) -> Percentile {
        match self {
            Self::Weak => Percentile::Weak,
            Self::Strict => Percentile::Strict,
            Self::Mean => Percentile::Mean,
            Self::Rank => Percentile::Rank,
        }
    }
}

fn share(text: &str) -> Result<String, String> {
    Share::parse(text.trim(), "quantile")
        .map(|_| text.trim().to_owned())
        .map_err(|error| error.to_string())
}
