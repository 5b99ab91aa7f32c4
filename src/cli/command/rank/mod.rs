//! `reckon rank`.

mod each;
mod flags;

pub(in crate::cli) use self::flags::Arguments;
use self::flags::Kind;
use super::{Context, contest, keep_inputs};
use crate::cli::client::{Counter, Quantiles, Store};
use crate::cli::console::files;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::{self, Labels, Sink, Skip};
use crate::cli::input::{Wanted, words};
use crate::cli::number::{Number, Numbers};
use crate::cli::render::{self, Format, svg};
use crate::cli::view::rank::{Answer, MOST_CURVES, RankView, Sample};
use crate::proto::compute_ranks_request::QuantileMethod;

const SUMMARY: [&str; 8] = ["0%", "25%", "50%", "75%", "90%", "95%", "99%", "100%"];

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::rank(
            arguments.file.as_deref(),
            context.for_contest()?,
            arguments.batch_size,
        );
    } else if arguments.each {
        return each::run(arguments, context);
    }
    keep_inputs(
        arguments.chart.as_deref(),
        &[&arguments.file, &arguments.queries_file].map(Option::as_deref),
    )?;
    let has_queries = !arguments.queries.is_empty() || arguments.queries_file.is_some();
    let shares = match (&arguments.quantiles[..], has_queries) {
        ([], false) => SUMMARY.map(String::from).to_vec(),
        ([], true) if arguments.quantile_method.is_some() => {
            return Err(Failure::input("--quantile-method needs --quantiles".to_owned()));
        }
        ([_, ..], true) if context.format == Format::Csv => {
            return Err(Failure::input(
                "CSV holds one table; give queries or --quantiles, and not both".to_owned(),
            ));
        }
        (shares, _) => shares.to_vec(),
    };
    let (queries, method) = (
        arguments.read_queries(context)?,
        arguments.quantile_method.unwrap_or(QuantileMethod::Linear),
    );
    let answers = if shares.is_empty() && arguments.by.is_none() {
        let (mut counter, mut sample) =
            (arguments.counter(context, &queries), arguments.chart.as_ref().map(|_| Sample::new()));
        arguments.read_values(context, &mut Sampled(&mut counter, sample.as_mut()))?;
        vec![Answer { label: None, reply: counter.finish()?, sample }]
    } else {
        let quantiles = Quantiles {
            connection: &context.connection,
            shares: &shares,
            method,
            batch_size: arguments.batch_size,
        };
        for_each_group(arguments, context, &queries, &quantiles)?
    };
    let view = RankView {
        queries: &queries,
        exclude_ties: arguments.exclude_ties,
        shares: &shares,
        method,
        answers: &answers,
    };
    let drawn = arguments
        .chart
        .as_ref()
        .map_or(Ok(()), |path| render::save(path, svg::draw(&[view.chart()])));
    render::print(&view.document(), context.format).and(drawn)
}

fn for_each_group(
    arguments: &Arguments,
    context: &Context,
    queries: &[Number],
    quantiles: &Quantiles,
) -> Outcome<Vec<Answer>> {
    let mut store = Store::default();
    arguments.read_values(context, &mut store)?;
    let groups = store.finish()?;
    if groups.is_empty() {
        return Err(Failure::input(
            "there are no values, and quantiles and groups need at least one".to_owned(),
        ));
    }
    let mut largest = Vec::from_iter(0..groups.len());
    largest.sort_by_key(|&group| std::cmp::Reverse(groups[group].count));
    largest.truncate(if arguments.chart.is_some() { MOST_CURVES } else { 0 });
    let mut answers = Vec::new();
    for (place, group) in groups.iter().enumerate() {
        let (mut counter, mut sample) =
            (arguments.counter(context, queries), largest.contains(&place).then(Sample::new));
        if !queries.is_empty() || sample.is_some() {
            store.replay(group, |numbers| Sampled(&mut counter, sample.as_mut()).many(numbers))?;
        }
        let mut reply = counter.finish()?;
        reply.value_count = group.count as u32;
        if !quantiles.shares.is_empty() {
            reply.quantiles = quantiles.of(&store, group)?;
        }
        answers.push(Answer {
            label: arguments.by.as_ref().map(|_| group.label.clone()),
            reply,
            sample,
        });
    }
    Ok(answers)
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
    fn counter<'a>(&self, context: &'a Context, queries: &[Number]) -> Counter<'a> {
        let percentile = self.percentile.or(self.each.then_some(Kind::Weak)).map(Kind::of_solver);
        Counter::new(&context.connection, queries, self.exclude_ties, percentile, self.batch_size)
    }

    fn read_queries(&self, context: &Context) -> Outcome<Vec<Number>> {
        let Some(path) = self.queries_file.as_deref() else { return Ok(self.queries.clone()) };
        if self.values.is_empty()
            && [Some(path), self.file.as_deref()].into_iter().all(files::is_standard_input)
        {
            return Err(Failure::input(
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
        measurements::read(
            files::open(Some(path))?,
            &options,
            wanted,
            Labels::default(),
            Skip::Empty,
            &mut queries,
        )?;
        queries.sort_by_key(|&(line, _)| line);
        Ok(queries.into_iter().map(|(_, query)| query).collect())
    }

    fn read_values(&self, context: &Context, sink: &mut impl Sink) -> Outcome<()> {
        const ADVICE: &str = "; give --skip-nan to leave such values out";
        if self.values.is_empty() {
            let wanted = Wanted::new("values", "--column", self.column.as_deref(), words::VALUE);
            let skip = if self.skip_nan { Skip::Absent } else { Skip::Nothing };
            let source = files::with_progress(files::open(self.file.as_deref())?);
            let labels = Labels {
                group: self.by.as_deref(),
                has_names: self.each,
                name: self.name_column.as_deref(),
            };
            return measurements::read(source, &context.tables, wanted, labels, skip, sink);
        }
        if self.queries_file.is_none() {
            context.reads_no_table();
        }
        let is_nan = |value: &Number| value.roughly().is_nan();
        match self.values.iter().position(is_nan) {
            Some(i) if !self.skip_nan => {
                Err(Failure::input(format!("--values: entry {} is NaN{ADVICE}", i + 1)))
            }
            _ => (0..).zip(&self.values).try_for_each(|(place, value)| {
                sink.row(place, [""; 2], Some(*value).filter(|value| !is_nan(value)))
            }),
        }
    }
}
