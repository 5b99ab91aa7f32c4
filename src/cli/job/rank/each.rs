//! `--each`: every row is a query among the values of its group.

use indexmap::IndexMap;

use super::counter::too_many_values;
use super::store::Borrowed;
use super::{Counter, read};
use crate::cli::job::{Context, Tables};
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::cli::options::Options;
use crate::cli::table::measurements::{Measurement, Sink};
use crate::cli::texts::Texts;
use crate::cli::view::rank::Ranked;
use crate::cli::view::rank::each::{EachAnswer, Entry};
use crate::rank::percentile::Ties;

#[derive(Default)]
struct Rows {
    entries: Vec<Entry>,
    texts: Texts,
    /// From each group's labels to its values.
    groups: IndexMap<Vec<String>, Vec<Number>, foldhash::fast::RandomState>,
}

pub(super) fn answer(options: &Options, tables: Tables, context: &Context) -> Outcome<EachAnswer> {
    let mut rows = Rows::default();
    let described = read::values(tables, context, &mut rows)?;
    if rows.groups.values().all(Vec::is_empty) {
        return Err(Failure::input(Code::NoRows, "there are no values to rank"));
    }

    let (labels, values): (Vec<_>, Vec<_>) = rows.groups.into_iter().unzip();
    let mut groups = Vec::new();
    for (labels, values) in labels.into_iter().zip(&values) {
        let mut ranked = Ranked { labels, reply: Default::default(), sample: None };
        if !values.is_empty() {
            let mut counter = Counter::new(context.connection, values, options);
            counter.add(&values.iter().copied().collect())?;
            ranked.reply = counter.finish()?;
        }
        groups.push(ranked);
    }
    let ties = Ties::excluded_if(options.exclude_ties);
    Ok(EachAnswer { described, entries: rows.entries, texts: rows.texts, values, groups, ties })
}

impl Sink for Rows {
    fn numbers(&mut self, group: &[&str], numbers: Numbers) -> Outcome<()> {
        numbers.iter().try_for_each(|value| self.row(Measurement::of(group, value)))
    }

    fn row(&mut self, row: Measurement) -> Outcome<()> {
        if self.entries.len() == u32::MAX as usize {
            return Err(too_many_values());
        }
        let group = self.groups.get_index_of(&Borrowed(&row.group)).unwrap_or_else(|| {
            let labels = row.group.iter().map(|&label| label.to_owned()).collect();
            self.groups.insert_full(labels, Vec::new()).0
        });
        let values = &mut self.groups[group];
        let place = row.value.map(|_| values.len() as u32);
        values.extend(row.value);
        self.entries.push(Entry { group: group as u32, place });
        self.texts.push(row.name);
        for text in row.kept {
            self.texts.push(text);
        }
        Ok(())
    }
}
