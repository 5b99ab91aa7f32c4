//! Every row with its own rank.

use super::{Described, Ranked, add_group_columns, count_title};
use crate::cli::document::{Answer, Block, Cell, Document, Table};
use crate::cli::number::Number;
use crate::cli::text::name_or_position;
use crate::proto::ComputeRanksResponse;
use crate::rank::percentile::Ties;

/// One row of the input.
pub(in crate::cli) struct Entry {
    /// The labels of its group, and then the cells that are kept.
    pub copied: Box<[Box<str>]>,
    pub name: Box<str>,
    /// A row that was left out has neither of these.
    pub value: Option<Number>,
    pub query: Option<QuerySlot>,
}

/// Where a row's figures are.
#[derive(Clone, Copy)]
pub(in crate::cli) struct QuerySlot {
    pub group: usize,
    /// Among that group's queries.
    pub place: usize,
}

pub(in crate::cli) struct EachAnswer {
    pub described: Described,
    pub entries: Vec<Entry>,
    /// At least one.
    pub groups: Vec<Ranked>,
    pub ties: Ties,
}

impl Answer for EachAnswer {
    fn document(&self) -> Document<'_> {
        let replies = self.groups.iter().map(Ranked::as_reply).collect();
        let mut document = Document::new(vec![Block::Table(self.table())], self.table(), replies);
        if self.ties == Ties::Included {
            let mut ranks = self.table();
            for column in &mut ranks.columns {
                column.key.clone_from(&column.title);
            }
            document.more_data.push(("ranks", ranks));
        }
        document
    }
}

impl EachAnswer {
    fn table(&self) -> Table<'_> {
        let entries = &self.entries;
        let mut table = Table::new(entries.len());
        let Described { group_headers, kept_headers, .. } = &self.described;
        let copied = |row: usize, place: usize| &*entries[row].copied[place];
        add_group_columns(&mut table, group_headers, copied);
        table.add(|i| Cell::Text(name_or_position(&entries[i].name, i))).key("name").title("Name");
        let value = |i: usize| entries[i].value.map_or(Cell::Absent, Cell::exact);
        table.add(value).key("value");
        let or_absent = |i: usize| entries[i].value.map_or(Cell::exact("absent"), Cell::exact);
        table.add(or_absent).title("Value");
        let from_top =
            self.figure(|reply, place| Cell::exact(reply.value_count - reply.counts[place] + 1));
        table.add(from_top).title_if(self.ties == Ties::Included, "Rank from top");

        let count = self.figure(|reply, place| Cell::exact(reply.counts[place]));
        table.add(count).key("count").title(count_title(self.ties));
        table.add(self.figure(|reply, _| Cell::exact(reply.value_count))).title("Of");
        let percentile = self.figure(|reply, place| Cell::Real(reply.percentiles[place]));
        table.add(percentile).key("percentile").title("Percentile");
        for (place, title) in (group_headers.len()..).zip(kept_headers) {
            table.add_kept(title, move |row| copied(row, place));
        }
        table
    }

    /// A column whose cells are read from each row's reply, at the place of its query.
    fn figure<'a>(
        &'a self,
        read: fn(&ComputeRanksResponse, usize) -> Cell<'static>,
    ) -> impl Fn(usize) -> Cell<'a> {
        move |row| match self.entries[row].query {
            Some(QuerySlot { group, place }) => read(&self.groups[group].reply, place),
            None => Cell::Absent,
        }
    }
}
