//! The command line: a job's options, and the paths that only this front end knows.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use crate::cli::client::Link;
use crate::cli::input::TableOptions;
use crate::cli::job::OUTPUT;
use crate::cli::job::power::PowerOptions;
use crate::cli::job::rank::RankOptions;
use crate::cli::job::rank::options::{COUNTS, VALUES};
use crate::cli::job::split::SplitOptions;
use crate::cli::job::split::options::PEOPLE;
use crate::cli::render::Format;
use crate::cli::web::WebOptions;

const EXAMPLES: &str = "\
Examples:
  reckon web
  reckon power --quota 17 --weights 1,7,3,12,9,1
  reckon rank --values 2,4,6,8,10 --queries 7,5,3,9
  reckon split --contributions 7,13 --payment 100.00

Each subcommand has more under --help. Exit status: 0; 2 for wrong input; 1 for the rest.";

const POWER_EXAMPLES: &str = "\
Examples:
  reckon power --quota 17 --weights 1,7,3,12,9,1
  reckon power board.csv --quota '>50%' --chart power.svg
  reckon power board.csv --quota '>50%' --quota 2/3 --fairest-weights --within 2% --report plan.html
  reckon power council.csv --quota 65% --and members:55% --or members:24
  reckon power parliament.csv --quota '>50%' --coalitions --never Amber,Cobalt
  reckon power holders.csv --quota '>2/3' --method auto
  echo 17 1 7 3 12 9 1 | reckon power --contest";

const RANK_EXAMPLES: &str = "\
Examples:
  reckon rank log.csv --by endpoint --quantiles 50%,99%
  reckon rank before.csv.gz after.parquet --by file --quantiles p50,p99
  reckon rank class.xlsx --each --skip-empty
  reckon rank --values 2,4,6,8,10 --queries 7,5,3,9
  reckon rank latency.csv --column ms --queries 100,250,1000 --percentile weak --chart latency.svg
  reckon rank scores.xlsx --queries-file grades.csv --exclude-ties --format csv
  echo 5 4  2 4 6 8 10  7 5 3 9 | reckon rank --contest";

const SPLIT_EXAMPLES: &str = "\
Examples:
  reckon split --contributions 7,13 --payment 100.00
  reckon split trip.csv --settle --for-column for
  reckon split claims.csv --payment 5000.00 --basis contribution --cap-column loss --minimum 10
  reckon split claims.csv --payment 5000.00 --basis contribution --keep id --report statement.html
  reckon split investors.xlsx --payment 1e6 --decimals 2 --basis contribution
  echo 3 10 10 10 | reckon split --contest";

const COMPLETIONS_EXAMPLE: &str = "\
Example:
  reckon completions bash > ~/.local/share/bash-completion/completions/reckon";

/// Exact voting power, ranks and payment splits.
#[derive(Debug, Parser)]
#[command(name = "reckon", version, after_help = EXAMPLES, max_term_width = 100)]
pub(super) struct Flags {
    #[command(subcommand)]
    pub command: Command,

    /// How to print the answer. JSON is the reply in canonical protobuf JSON
    #[arg(long, global = true, default_value = "table", help_heading = OUTPUT)]
    pub format: Format,

    #[command(flatten)]
    pub tables: TableOptions,

    #[command(flatten)]
    pub link: Link,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Each voter's real power in a weighted vote, who can govern, and a fairer plan
    #[command(after_help = POWER_EXAMPLES)]
    Power(PowerFlags),

    /// For each query, how many values are at most it; and quantiles
    #[command(after_help = RANK_EXAMPLES)]
    Rank(RankFlags),

    /// Divide a payment among those who put in more than they used, or settle up
    #[command(after_help = SPLIT_EXAMPLES)]
    Split(SplitFlags),

    /// Open a page in the browser that does all of these, with no flags to learn
    Web(WebOptions),

    /// Print a script of completions for a shell
    #[command(after_help = COMPLETIONS_EXAMPLE)]
    Completions { shell: Shell },
}

#[derive(Debug, Args)]
pub(super) struct PowerFlags {
    /// A table of voters: CSV, a workbook, JSON or Parquet [default: standard input]
    pub file: Option<PathBuf>,

    #[command(flatten)]
    pub options: Box<PowerOptions>,

    /// Draw power against share, or each deviation, and any blocs, coalitions or quota curve
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in("svg"), help_heading = OUTPUT)]
    pub chart: Option<PathBuf>,

    /// Write a report to print and hand on: the finding, the tables, the charts and the method
    #[arg(long, value_name = "FILE.html", value_parser = ending_in("html"), help_heading = OUTPUT)]
    pub report: Option<PathBuf>,

    /// Read contest text: one game a line, the quota and then the weights
    #[arg(long, help_heading = "The voters")]
    pub contest: bool,
}

#[derive(Debug, Args)]
pub(super) struct RankFlags {
    /// Tables of values, of any length: CSV, workbooks, JSON or Parquet [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub options: Box<RankOptions>,

    /// A table of queries
    #[arg(long, value_name = "FILE", help_heading = COUNTS)]
    pub queries_file: Option<PathBuf>,

    /// Draw the distribution of each group, with the queries and quantiles marked
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in("svg"), help_heading = OUTPUT)]
    pub chart: Option<PathBuf>,

    /// Read contest text: two counts, then the values, then the queries
    #[arg(long, help_heading = VALUES)]
    pub contest: bool,
}

#[derive(Debug, Args)]
pub(super) struct SplitFlags {
    /// A table of contributors: CSV, a workbook, JSON or Parquet [default: standard input]
    pub file: Option<PathBuf>,

    #[command(flatten)]
    pub options: Box<SplitOptions>,

    /// Write a statement to print and hand on: the rule, the totals, each person's line and the method
    #[arg(long, value_name = "FILE.html", value_parser = ending_in("html"), help_heading = OUTPUT)]
    pub report: Option<PathBuf>,

    /// Read contest text: a count, and then the amounts. The payment is 100
    #[arg(long, help_heading = PEOPLE)]
    pub contest: bool,
}

/// Takes a file name with this ending only, so that a slip such as `--chart board.csv` overwrites
/// nothing.
fn ending_in(ending: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| match Path::new(name).extension() {
        Some(given) if given.eq_ignore_ascii_case(ending) => Ok(name.into()),
        _ => Err(format!("this is {}, so its name must end in .{ending}", ending.to_uppercase())),
    }
}
