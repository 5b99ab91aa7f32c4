//! `--each`: every row is a query among the values of its group.

use indexmap::IndexMap;

use super::{Counter, read};
use crate::cli::job::{Context, Tables};
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::cli::options::Options;
use crate::cli::table::measurements::{Measurement, Sink};
use crate::cli::view::rank::Ranked;
use crate::cli::view::rank::each::{EachAnswer, Entry, QuerySlot};
use crate::rank::percentile::Ties;

pub(super) fn answer(options: &Options, tables: Tables, context: &Context) -> Outcome<EachAnswer> {
    let mut entries = Vec::<Entry>::new();
    let described = read::values(tables, context, &mut entries)?;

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
        counter.add(&Numbers::from_iter(values))?;
        let labels = labels.iter().map(|label| label.to_string()).collect();
        groups.push(Ranked { labels, reply: counter.finish()?, sample: None });
    }
    Ok(EachAnswer { described, entries, groups, ties: Ties::excluded_if(options.exclude_ties) })
}

impl Sink for Vec<Entry> {
    fn numbers(&mut self, group: &[&str], numbers: Numbers) -> Outcome<()> {
        for value in numbers.iter() {
            self.row(Measurement {
                group: group.to_vec(),
                value: Some(value),
                ..Measurement::default()
            })?;
        }
        Ok(())
    }

    fn row(&mut self, row: Measurement) -> Outcome<()> {
        let copied = row.group.iter().chain(&row.kept).map(|&text| text.into()).collect();
        self.push(Entry { copied, name: row.name.into(), value: row.value, query: None });
        Ok(())
    }
}
