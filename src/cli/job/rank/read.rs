//! The values and the queries, from tables or from lists in options.

use crate::cli::format::Source;
use crate::cli::job::{Context, Tables};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::number::Number;
use crate::cli::options::Opt;
use crate::cli::table::measurements::{self, Measurement, Sink};
use crate::cli::unit::measure;
use crate::cli::view::rank::Described;

pub(super) fn queries(table: Option<Source>, context: &Context) -> Outcome<Vec<Number>> {
    match table {
        Some(source) => measurements::read_queries(source, context.options, context.log),
        None => Ok(context.options.queries.iter().map(|query| query.number).collect()),
    }
}

/// A query's unit must be that of the values, which their cells or their header may give.
pub(super) fn check_units_of_queries(described: &Described, context: &Context) -> Outcome<()> {
    let header = &described.value_header;
    let in_header = |word: &str| measure(word).or(measure(&word.to_lowercase()));
    let of_values = match &described.unit {
        Some(unit) => measure(unit).or(Some(unit)),
        None => header.rsplit([' ', '_', '-', '.', '(', ')', '[', ']']).find_map(in_header),
    };
    let units =
        context.options.queries.iter().map(|query| measure(&query.unit).unwrap_or(&query.unit));
    let mut units = units.filter(|unit| !unit.is_empty()).peekable();
    let Some(&first) = units.peek() else { return Ok(()) };
    let expected = of_values.unwrap_or(first);
    if let Some(other) = units.find(|&unit| unit != expected) {
        let text =
            format!("{other} and {expected} are different units; write each number in {expected}");
        return Err(Message::error(Code::MixedUnits, text).about(Opt::Queries).into());
    }
    if of_values.is_none() {
        let text = format!("the values have no unit, and are taken to be in {expected}");
        context.log.report(Message::note(Code::DefaultUsed, text));
    }
    Ok(())
}

pub(super) fn values(
    tables: Tables,
    context: &Context,
    sink: &mut impl Sink,
) -> Outcome<Described> {
    let options = context.options;
    if options.reads_table() {
        let headers = measurements::read_values(tables, options, context.log, sink)?;
        return Ok(Described {
            value_header: headers.values,
            group_headers: headers.groups,
            kept_headers: headers.kept,
            unit: Some(headers.unit).filter(|unit| !unit.is_empty()),
        });
    }
    for (entry, &value) in (1..).zip(&options.values) {
        let is_nan = value.roughly().is_nan();
        if is_nan && !options.skip_nan {
            let error = Message::error(Code::NotANumber, format_args!("entry {entry} is NaN"));
            let skip = Suggestion::option(Opt::SkipNan).to("leave such values out");
            return Err(error.about(Opt::Values).suggest(skip).into());
        }
        sink.row(Measurement { value: (!is_nan).then_some(value), ..Measurement::default() })?;
    }
    Ok(Described::default())
}
