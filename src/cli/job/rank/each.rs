//! `--each`: every row is a query among the values of its group.

use indexmap::IndexMap;

use super::{Counter, RankOptions, read};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Source;
use crate::cli::input::measurements::Sink;
use crate::cli::job::Context;
use crate::cli::number::Number;
use crate::cli::view::rank::Ranked;
use crate::cli::view::rank::each::{EachAnswer, Entry, QuerySlot};
use crate::rank::percentile::Ties;

/// The rows are held in memory, in about 1 GiB at this many.
const MOST_ROWS: usize = 10_000_000;

pub(super) fn answer(
    options: &RankOptions,
    table: Option<Source>,
    context: &Context,
) -> Outcome<EachAnswer> {
    let mut entries = Vec::<Entry>::new();
    read::values(options, table, context.job, &mut entries)?;
    entries.sort_by_key(|entry| entry.line);

    let mut values_by_group = IndexMap::<&str, Vec<Number>>::new();
    for entry in &mut entries {
        let Some(value) = entry.value else { continue };
        let slot = values_by_group.entry(&entry.group);
        let group = slot.index();
        let values = slot.or_default();
        entry.query = Some(QuerySlot { group, place: values.len() });
        values.push(value);
    }
    if values_by_group.is_empty() {
        return Err(Failure::input("--each needs at least one value"));
    }

    let mut groups = Vec::new();
    for (label, values) in values_by_group {
        let mut counter = Counter::new(context.connection, &values, options);
        for value in values {
            counter.one(0, value)?;
        }
        let label = options.by.is_some().then(|| label.to_owned());
        groups.push(Ranked { label, reply: counter.finish()?, sample: None });
    }
    Ok(EachAnswer { entries, groups, ties: Ties::excluded_if(options.exclude_ties) })
}

impl Sink for Vec<Entry> {
    const NEEDS_LINES: bool = true;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.row(line, [""; 2], Some(number))
    }

    fn row(&mut self, line: u64, [group, name]: [&str; 2], value: Option<Number>) -> Outcome<()> {
        if self.len() == MOST_ROWS {
            let cause = format!("there are more rows than the limit of {MOST_ROWS}");
            let remedy = Remedy::give("--where").to("pick some");
            return Err(Diagnostic::error(cause).about("--each").remedy(remedy).into());
        }
        self.push(Entry { line, group: group.into(), name: name.into(), value, query: None });
        Ok(())
    }
}
