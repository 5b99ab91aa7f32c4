//! `--each`: every row is a query among the values of its group.

use indexmap::IndexMap;

use super::{Counter, read};
use crate::cli::input::measurements::{RowLabels, Sink};
use crate::cli::job::{Context, Tables};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::number::Number;
use crate::cli::options::{Opt, Options};
use crate::cli::view::rank::Ranked;
use crate::cli::view::rank::each::{EachAnswer, Entry, QuerySlot};
use crate::rank::percentile::Ties;

/// The rows are held in memory, in about 1 GiB at this many.
const MOST_ROWS: usize = 10_000_000;

pub(super) fn answer(options: &Options, tables: Tables, context: &Context) -> Outcome<EachAnswer> {
    let mut entries = Vec::<Entry>::new();
    let described = read::values(options, tables, &mut entries)?;

    let mut values_by_group = IndexMap::<&[Box<str>], Vec<Number>>::new();
    for entry in &mut entries {
        let Some(value) = entry.value else { continue };
        let slot = values_by_group.entry(&entry.copied[..options.by.len()]);
        let group = slot.index();
        let values = slot.or_default();
        entry.query = Some(QuerySlot { group, place: values.len() });
        values.push(value);
    }
    if values_by_group.is_empty() {
        return Err(Failure::input(Code::NoRows, "there are no values to rank"));
    }

    let mut groups = Vec::new();
    for (labels, values) in values_by_group {
        let mut counter = Counter::new(context.connection, &values, options);
        for value in values {
            counter.one(0, value)?;
        }
        let labels = labels.iter().map(|label| label.to_string()).collect();
        groups.push(Ranked { labels, reply: counter.finish()?, sample: None });
    }
    Ok(EachAnswer { described, entries, groups, ties: Ties::excluded_if(options.exclude_ties) })
}

impl Sink for Vec<Entry> {
    const NEEDS_LINES: bool = true;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.row(line, &RowLabels::default(), Some(number))
    }

    fn row(&mut self, _: u64, labels: &RowLabels, value: Option<Number>) -> Outcome<()> {
        if self.len() == MOST_ROWS {
            let cause = format!("there are more rows than the limit of {MOST_ROWS}");
            let remedy = Suggestion::option(Opt::Where).to("pick some");
            return Err(Message::error(Code::TooLarge, cause)
                .about(Opt::Each)
                .suggest(remedy)
                .into());
        }
        let copied = labels.groups.iter().chain(&labels.kept).map(|&text| text.into()).collect();
        self.push(Entry { copied, name: labels.name.into(), value, query: None });
        Ok(())
    }
}
