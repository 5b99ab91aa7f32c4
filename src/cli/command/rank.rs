//! `reckon rank`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, Args, ValueEnum};

use super::{Context, contest, keep_inputs};
use crate::cli::client::Counter;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::{self, Sink, Skip};
use crate::cli::input::{Source, Wanted, words};
use crate::cli::number::{Number, Numbers};
use crate::cli::render::{self, svg};
use crate::cli::view::rank::{RankView, Sample};
use crate::rank::Percentile;

const EXAMPLES: &str = "\
Examples:
  reckon rank --values 2,4,6,8,10 --queries 7,5,3,9
  reckon rank latency.csv --column ms --queries 100,250,1000 --percentile weak --chart latency.svg
  reckon rank scores.xlsx --queries-file grades.csv --exclude-ties --format csv
  echo 5 4  2 4 6 8 10  7 5 3 9 | reckon rank --contest";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("asked").args(["queries", "queries_file", "contest"]).required(true)))]
#[command(group(ArgGroup::new("choices").multiple(true).conflicts_with("contest")))]
pub(in crate::cli) struct Arguments {
    /// A table of values, of any length: CSV, a workbook, JSON lines or Parquet [default: standard input]
    file: Option<PathBuf>,

    /// The values, instead of a table
    #[arg(
        long,
        group = "choices",
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    #[arg(value_parser = |text: &str| Number::parse(text.trim()), conflicts_with_all = ["file", "column"])]
    values: Vec<Number>,

    /// The column of values: its title, or its position from 1
    #[arg(long, group = "choices")]
    column: Option<String>,

    /// The numbers to count up to
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Number::parse_not_nan(text.trim()))]
    queries: Vec<Number>,

    /// A table of queries
    #[arg(long, value_name = "FILE")]
    queries_file: Option<PathBuf>,

    /// The column of queries in that table
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["queries", "contest"])]
    query_column: Option<String>,

    /// Count the values below each query, leaving out those equal to it
    #[arg(long, group = "choices")]
    exclude_ties: bool,

    /// Give percentile ranks too, of one of SciPy's kinds
    #[arg(long, group = "choices", value_name = "KIND")]
    percentile: Option<Kind>,

    /// Leave out values that are NaN, n/a or empty, instead of refusing them
    #[arg(long, group = "choices")]
    skip_nan: bool,

    /// Draw the distribution with the queries marked
    #[arg(long, group = "choices", value_name = "FILE.svg", value_parser = render::ending_in("svg"))]
    chart: Option<PathBuf>,

    /// The most values, and queries, in one message. Each takes 8 bytes
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    batch_size: usize,

    /// Read contest text: two counts, then the values, then the queries
    #[arg(long)]
    contest: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Kind {
    Weak,
    Strict,
    Mean,
    Rank,
}

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::rank(
            arguments.file.as_deref(),
            context.for_contest()?,
            arguments.batch_size,
        );
    }
    keep_inputs(
        arguments.chart.as_deref(),
        &[&arguments.file, &arguments.queries_file].map(Option::as_deref),
    )?;
    let percentile = arguments.percentile.map(|kind| match kind {
        Kind::Weak => Percentile::Weak,
        Kind::Strict => Percentile::Strict,
        Kind::Mean => Percentile::Mean,
        Kind::Rank => Percentile::Rank,
    });
    let (queries, exclude_ties) = (arguments.read_queries(context)?, arguments.exclude_ties);
    let mut counter =
        Counter::new(&context.connection, &queries, exclude_ties, percentile, arguments.batch_size);
    let mut sample = arguments.chart.as_ref().map(|path| (path, Sample::new()));
    arguments.read_values(
        context,
        &mut Sampled(&mut counter, sample.as_mut().map(|(_, sample)| sample)),
    )?;

    let view = RankView { queries: &queries, exclude_ties, reply: &counter.finish()? };
    let drawn = sample
        .map_or(Ok(()), |(path, sample)| render::save(path, svg::draw(&[sample.chart(&view)])));
    render::print(&view.document(), context.format).and(drawn)
}

/// Passes values on, and keeps a sample of them for a chart.
struct Sampled<'a, S>(&'a mut S, Option<&'a mut Sample>);

impl<S: Sink> Sink for Sampled<'_, S> {
    fn one(&mut self, line: u64, value: Number) -> Outcome<()> {
        self.1.iter_mut().for_each(|sample| sample.offer(value.roughly()));
        self.0.one(line, value)
    }

    fn many(&mut self, values: &Numbers) -> Outcome<()> {
        self.1
            .iter_mut()
            .for_each(|sample| values.iter().for_each(|value| sample.offer(value.roughly())));
        self.0.many(values)
    }
}

impl Arguments {
    fn read_queries(&self, context: &Context) -> Outcome<Vec<Number>> {
        let Some(path) = self.queries_file.as_deref() else { return Ok(self.queries.clone()) };
        if self.values.is_empty()
            && [Some(path), self.file.as_deref()].into_iter().all(Source::is_standard_input)
        {
            return Err(Failure::Input(
                "the values and the queries cannot both come from standard input".to_owned(),
            ));
        }
        let given = self.query_column.as_deref();
        let wanted = Wanted::new("queries", "--query-column", given, words::QUERY);
        let mut queries = Vec::new();
        let options = if self.values.is_empty() {
            context.tables.for_every_row()
        } else {
            context.tables.clone()
        };
        // The column of queries may be shorter than another beside it.
        measurements::read(Source::open(Some(path))?, &options, wanted, Skip::Empty, &mut queries)?;
        queries.sort_by_key(|&(line, _)| line);
        Ok(queries.into_iter().map(|(_, query)| query).collect())
    }

    fn read_values(&self, context: &Context, sink: &mut impl Sink) -> Outcome<()> {
        const ADVICE: &str = "; give --skip-nan to leave such values out";
        if self.values.is_empty() {
            let wanted = Wanted::new("values", "--column", self.column.as_deref(), words::VALUE);
            let skip = if self.skip_nan { Skip::Absent } else { Skip::Nothing };
            let source = Source::open(self.file.as_deref())?.with_progress();
            return measurements::read(source, &context.tables, wanted, skip, sink);
        }
        if self.queries_file.is_none() {
            context.reads_no_table();
        }
        let is_nan = |value: &Number| value.roughly().is_nan();
        match self.values.iter().position(is_nan) {
            Some(i) if !self.skip_nan => {
                Err(Failure::Input(format!("--values: entry {} is NaN{ADVICE}", i + 1)))
            }
            _ => self
                .values
                .iter()
                .copied()
                .filter(|value| !is_nan(value))
                .try_for_each(|value| sink.one(0, value)),
        }
    }
}
