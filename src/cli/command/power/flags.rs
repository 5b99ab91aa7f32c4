//! The flags of `reckon power`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::cli::command::{OUTPUT, one_of, trimmed};
use crate::cli::render::ending_in;
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::fairness_goal::Measure;

const EXAMPLES: &str = "\
Examples:
  reckon power --quota 17 --weights 1,7,3,12,9,1
  reckon power board.csv --quota '>50%' --chart power.svg
  reckon power board.csv --quota '>50%' --quota 2/3 --fairest-weights --within 2% --report plan.html
  reckon power council.csv --quota 65% --and members:55% --or members:24
  reckon power parliament.csv --quota '>50%' --coalitions --never Amber,Cobalt
  reckon power holders.csv --quota '>2/3' --method auto
  echo 17 1 7 3 12 9 1 | reckon power --contest";

const RULES: &str = "What passes a motion";
const VOTERS: &str = "The voters";

/// The built-in column that counts heads.
const MEMBERS: &str = "members";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("search").args(["fairest_quota", "fairest_weights"])))]
#[command(group(ArgGroup::new("columns").multiple(true).conflicts_with("weights")))]
#[command(group(ArgGroup::new("choices").multiple(true).conflicts_with("contest")))]
#[command(group(ArgGroup::new("files").multiple(true)))]
pub(in crate::cli) struct Arguments {
    /// A table of voters: CSV, a workbook, JSON lines or Parquet [default: standard input]
    #[arg(group = "columns")]
    pub(super) file: Option<PathBuf>,

    /// The votes needed to pass: 17, 65%, 2/3 or '>50%'. Repeat it for an answer to each
    #[arg(
        long,
        group = "choices",
        required_unless_present = "contest",
        allow_hyphen_values = true
    )]
    #[arg(help_heading = RULES)]
    pub(super) quota: Vec<String>,

    /// The voters' votes, instead of a table
    #[arg(long, group = "choices", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = trimmed, allow_hyphen_values = true, help_heading = VOTERS)]
    pub(super) weights: Vec<String>,

    /// The voters' names, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "weights", conflicts_with_all = ["columns", "contest"], help_heading = VOTERS)]
    pub(super) names: Vec<String>,

    /// The people that each voter represents, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "weights", conflicts_with_all = ["columns", "contest"], allow_hyphen_values = true)]
    #[arg(help_heading = VOTERS)]
    pub(super) populations: Vec<String>,

    /// How many like voters each stands for, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(requires = "weights", conflicts_with_all = ["columns", "contest"], help_heading = VOTERS)]
    pub(super) headcounts: Vec<u32>,

    /// The column of votes: its title, or its position from 1. Once, or once for each quota
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = VOTERS)]
    pub(super) weight_column: Vec<String>,

    /// The column of names
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = VOTERS)]
    pub(super) name_column: Option<String>,

    /// The column of populations, against which power is audited
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = VOTERS)]
    pub(super) population_column: Option<String>,

    /// The column that says how many members a row has, each with the row's votes
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = VOTERS)]
    pub(super) headcount_column: Option<String>,

    /// A rule that a motion must meet too. The column `members` counts heads
    #[arg(long, group = "choices", value_name = "COLUMN:QUOTA", value_parser = clause)]
    #[arg(help_heading = RULES)]
    pub(super) and: Vec<Clause>,

    /// Rules that together are another way to pass
    #[arg(long, group = "choices", value_name = "COLUMN:QUOTA[,COLUMN:QUOTA]", value_parser = clauses)]
    #[arg(help_heading = RULES)]
    pub(super) or: Vec<Clauses>,

    /// Work out the Shapley-Shubik index too
    #[arg(long, group = "choices")]
    pub(super) shapley_shubik: bool,

    /// Whether an estimate will do. `auto` estimates only what cannot be counted
    #[arg(long, group = "choices", default_value = "exact")]
    #[arg(value_parser = one_of("exact estimate auto", Method::from_str_name))]
    pub(super) method: Method,

    /// List every voter in the table and not only the largest, however many there are
    #[arg(long, group = "choices", help_heading = OUTPUT)]
    pub(super) all: bool,

    /// Draw power against share, or each deviation, and any quota curve
    #[arg(long, groups = ["choices", "files"], value_name = "FILE.svg", value_parser = ending_in("svg"))]
    #[arg(help_heading = OUTPUT)]
    pub(super) chart: Option<PathBuf>,

    /// Write a report to print and hand on: the finding, the tables, the charts and the method
    #[arg(long, groups = ["choices", "files"], value_name = "FILE.html", value_parser = ending_in("html"))]
    #[arg(help_heading = OUTPUT)]
    pub(super) report: Option<PathBuf>,

    /// The title of the chart and the report
    #[arg(long, value_name = "TEXT", requires = "files", help_heading = OUTPUT)]
    pub(super) title: Option<String>,

    /// Read contest text: one game a line, the quota and then the weights
    #[arg(long, help_heading = VOTERS)]
    pub(super) contest: bool,

    #[command(flatten)]
    pub(super) fairness: Fairness,

    #[command(flatten)]
    pub(super) politics: Politics,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Coalitions, blocs and what if")]
#[command(group(ArgGroup::new("listing").multiple(true)))]
pub(super) struct Politics {
    /// List the coalitions that can pass a motion and need every member
    #[arg(long, groups = ["choices", "listing"])]
    pub coalitions: bool,

    /// How many coalitions to list [default: 100]
    #[arg(long, groups = ["choices", "listing"], value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub most_coalitions: Option<u32>,

    /// List only the coalitions that hold this voter
    #[arg(long, groups = ["choices", "listing"], value_name = "NAME", value_parser = trimmed)]
    pub with: Vec<String>,

    /// The first of these will work with none of the others
    #[arg(long, group = "choices", value_name = "NAME,NAME...", conflicts_with_all = ["bloc", "bloc_column"])]
    pub never: Vec<String>,

    /// These vote as one
    #[arg(long, group = "choices", value_name = "NAME,NAME...")]
    pub bloc: Vec<String>,

    /// The column that names each voter's bloc, if it has one
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", conflicts_with = "bloc")]
    pub bloc_column: Option<String>,

    /// Work out these indices too
    #[arg(long, group = "choices", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = one_of("shapley-shubik holler deegan-packel johnston", Index::from_str_name))]
    pub index: Vec<Index>,

    /// Change a voter's votes, or add a voter, and show power before and after
    #[arg(long, group = "choices", value_name = "NAME=WEIGHT", value_parser = setting, conflicts_with = "compare_column")]
    pub set: Vec<(String, String)>,

    /// Treat a row, such as a free float, as many holders of this much each
    #[arg(long, group = "choices", value_name = "NAME=HOLDING", value_parser = setting)]
    #[arg(conflicts_with_all = ["compare_column", "listing", "never", "bloc", "bloc_column"])]
    pub spread: Vec<(String, String)>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Fairer plans")]
pub(super) struct Fairness {
    /// Compare power with the votes, where there are no populations to compare it with
    #[arg(long, group = "choices")]
    pub(super) audit: bool,

    /// The votes of another plan, to audit beside the present one. Once, or once for each quota
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN")]
    pub(super) compare_column: Vec<String>,

    /// Aim for power in proportion to the square root of population
    #[arg(long, group = "choices")]
    pub(super) square_root: bool,

    /// Keep the weights and find the fairest quota
    #[arg(long, group = "choices")]
    pub(super) fairest_quota: bool,

    /// The lowest quota to try [default: >50%]
    #[arg(long, value_name = "QUOTA", requires = "fairest_quota", conflicts_with_all = ["fairest_weights", "contest"])]
    pub(super) lowest_quota: Option<String>,

    /// The highest quota to try [default: 100%]
    #[arg(long, value_name = "QUOTA", requires = "fairest_quota", conflicts_with_all = ["fairest_weights", "contest"])]
    pub(super) highest_quota: Option<String>,

    /// Keep the quota as written and find fairer whole-number weights
    #[arg(long, group = "choices")]
    pub(super) fairest_weights: bool,

    /// The votes to hand out [default: the present total]
    #[arg(long, value_name = "N", requires = "fairest_weights", conflicts_with_all = ["fairest_quota", "contest"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) total_votes: Option<u64>,

    /// Find the fewest votes that are this fair, such as 2%. --total-votes is then a ceiling
    #[arg(long, value_name = "DEVIATION", value_parser = tolerance)]
    #[arg(requires = "fairest_weights", conflicts_with_all = ["fairest_quota", "contest"])]
    pub(super) within: Option<String>,

    /// The most votes that any one member may get
    #[arg(long, value_name = "N", requires = "fairest_weights", conflicts_with_all = ["fairest_quota", "contest"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) most_votes: Option<u64>,

    /// What a search minimises [default: worst-relative]
    #[arg(long, group = "choices", requires = "search")]
    #[arg(value_parser = one_of("worst-relative relative-range total-absolute absolute-range", Measure::from_str_name))]
    pub(super) measure: Option<Measure>,
}

/// One `COLUMN:QUOTA`. No column is the count of heads.
#[derive(Debug, Clone)]
pub(super) struct Clause {
    pub(super) column: Option<String>,
    pub(super) quota: String,
}

#[derive(Debug, Clone)]
pub(super) struct Clauses(pub Vec<Clause>);

fn clause(text: &str) -> Result<Clause, &'static str> {
    let (column, quota) = text.rsplit_once(':').ok_or("write COLUMN:QUOTA, as in members:55%")?;
    let column =
        Some(column.trim().to_owned()).filter(|column| !column.eq_ignore_ascii_case(MEMBERS));
    Ok(Clause { column, quota: quota.trim().to_owned() })
}

fn clauses(text: &str) -> Result<Clauses, &'static str> {
    text.split(',').map(clause).collect::<Result<_, _>>().map(Clauses)
}

/// Refuses "5", which would let any plan through.
fn tolerance(text: &str) -> Result<String, String> {
    match text.trim().parse::<f64>() {
        Ok(1.0..) => Err(format!("write it as a percentage, {text}%, or as a decimal below 1")),
        _ => Ok(text.trim().to_owned()),
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, number) = text.rsplit_once('=').ok_or("write a name, = and a number")?;
    Ok((name.trim().to_owned(), number.trim().to_owned()))
}
