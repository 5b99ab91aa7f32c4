//! Every row with its own rank.

use super::{Answer, count_title};
use crate::cli::document::{Block, Cell, Document, Table};
use crate::cli::number::Number;
use crate::cli::text::name_or_position;

pub(in crate::cli) struct Entry {
    pub line: u64,
    pub group: Box<str>,
    pub name: Box<str>,
    pub value: Option<Number>,
    /// Its group's answer, and its query in that.
    pub place: Option<(usize, usize)>,
}

pub(in crate::cli) fn document<'a>(
    entries: &'a [Entry],
    answers: &'a [Answer],
    exclude_ties: bool,
) -> Document<'a> {
    let mut table = Table::new(entries.len(), "");
    if answers[0].label.is_some() {
        table.add("group", "Group", |i| Cell::Text((*entries[i].group).into()));
    }
    let ranked = |i: usize| entries[i].place.map(|(group, query)| (&answers[group].reply, query));
    table.add("name", "Name", |i| Cell::Text(name_or_position(&entries[i].name, i)));
    table.add("value", "Value", |i| entries[i].value.map_or(Cell::Real(None), Cell::exact));
    table.add("count", count_title(exclude_ties), move |i| {
        ranked(i).map_or(Cell::Real(None), |(reply, query)| Cell::exact(reply.counts[query]))
    });
    table.add("", "Of", move |i| {
        ranked(i).map_or(Cell::Real(None), |(reply, _)| Cell::exact(reply.value_count))
    });
    table.add("percentile", "Percentile", move |i| {
        Cell::Real(ranked(i).map(|(reply, query)| reply.percentiles[query]))
    });
    super::document(answers, vec![Block::Table(table)], None)
}
