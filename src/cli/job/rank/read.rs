//! The values and the queries, from tables or from lists in options.

use crate::cli::input::measurements::{self, RowLabels, Sink, Skip};
use crate::cli::input::{Labels, Source, Wanted, words};
use crate::cli::job::Tables;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::number::Number;
use crate::cli::options::{Opt, Options};
use crate::cli::view::rank::Described;

pub(super) fn queries(options: &Options, table: Option<Source>) -> Outcome<Vec<Number>> {
    let Some(source) = table else { return Ok(options.queries.clone()) };
    let given = options.query_column.as_deref();
    let wanted = Wanted::new("queries", Opt::QueryColumn, given, words::QUERY);
    // Where there are two tables, the options that choose rows are about that of the values.
    let (source, tables) = if options.reads_table() {
        (source.second_table(), options.for_a_second_table())
    } else {
        (source, options.clone())
    };

    // The column of queries may be shorter than another beside it, so empty cells are skipped.
    let mut queries = Vec::new();
    measurements::read(
        [Ok(source)],
        &tables,
        wanted,
        Labels::default(),
        Skip::Empty,
        &mut queries,
    )?;
    Ok(queries.into_iter().map(|(_, query)| query).collect())
}

pub(super) fn values(
    options: &Options,
    tables: Tables,

    sink: &mut impl Sink,
) -> Outcome<Described> {
    if !options.reads_table() {
        listed_values(options, sink)?;
        return Ok(Described::default());
    }
    let wanted = Wanted::new("values", Opt::Column, options.column.as_deref(), words::VALUE);
    let skip = if options.skip_nan { Skip::Absent } else { Skip::Nothing };
    let labels = Labels {
        groups: &options.by,
        kept: &options.keep,
        has_names: options.each,
        name: options.name_column.as_deref(),
    };
    let columns = measurements::read(tables, options, wanted, labels, skip, sink)?;
    Ok(Described {
        value_header: columns.titles.values,
        group_headers: columns.titles.groups,
        kept_headers: columns.titles.kept,
        unit: columns.unit,
    })
}

fn listed_values(options: &Options, sink: &mut impl Sink) -> Outcome<()> {
    for (entry, &value) in (1..).zip(&options.values) {
        let is_nan = value.roughly().is_nan();
        if is_nan && !options.skip_nan {
            let error = Message::error(Code::NotANumber, format_args!("entry {entry} is NaN"))
                .about(Opt::Values);
            return Err(error
                .suggest(Suggestion::option(Opt::SkipNan).to("leave such values out"))
                .into());
        }
        sink.row(entry, &RowLabels::default(), if is_nan { None } else { Some(value) })?;
    }
    Ok(())
}
