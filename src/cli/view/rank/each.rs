//! Every row with its own rank.

use super::{Described, Ranked, add_group_columns, count_header};
use crate::cli::document::{Answer, Block, Cell, Document, Table};
use crate::cli::number::Number;
use crate::cli::text::name_or_position;
use crate::cli::texts::Texts;
use crate::proto::ComputeRanksResponse;
use crate::rank::percentile::Ties;

/// One row of the input.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Entry {
    pub group: u32,
    /// Among that group's queries. A row that was left out has none.
    pub place: Option<u32>,
}

pub(in crate::cli) struct EachAnswer {
    pub described: Described,
    pub entries: Vec<Entry>,
    /// For each entry, its name and then the cells that are kept.
    pub texts: Texts,
    /// The values of each group, which are its queries too.
    pub values: Vec<Vec<Number>>,
    pub groups: Vec<Ranked>,
    pub ties: Ties,
}

impl Answer for EachAnswer {
    fn document(&self) -> Document<'_> {
        let replies = self
            .groups
            .iter()
            .filter(|it| it.reply.value_count > 0)
            .map(Ranked::as_reply)
            .collect();
        let mut document = Document::new(vec![Block::Table(self.table())], self.table(), replies);
        if self.ties == Ties::Included {
            let mut ranks = self.table();
            for column in &mut ranks.columns {
                column.key.clone_from(&column.header);
            }
            document.more_data.push(("ranks", ranks));
        }
        document
    }
}

impl EachAnswer {
    fn table(&self) -> Table<'_> {
        let mut table = Table::new(self.entries.len());
        let Described { group_headers, kept_headers, .. } = &self.described;
        let group = |row: usize| self.entries[row].group as usize;
        add_group_columns(&mut table, group_headers, move |row, place| {
            &self.groups[group(row)].labels[place]
        });
        let text = |row: usize, place: usize| &self.texts[row * (1 + kept_headers.len()) + place];
        table
            .add(move |row| Cell::Text(name_or_position(text(row, 0), row)))
            .key("name")
            .header("Name");

        let value = move |row: usize| {
            Some(Cell::Number(self.values[group(row)][self.entries[row].place? as usize]))
        };
        table.add(move |row| value(row).unwrap_or(Cell::Absent)).key("value");
        table.add(move |row| value(row).unwrap_or(Cell::Exact("absent".into()))).header("Value");
        let from_top =
            self.figure(|reply, place| whole(reply.value_count - reply.counts[place] + 1));
        table.add(from_top).header_if(self.ties == Ties::Included, "Rank from top");
        let count = self.figure(|reply, place| whole(reply.counts[place]));
        table.add(count).key("count").header(count_header(self.ties));
        table.add(self.figure(|reply, _| whole(reply.value_count))).header("Of");
        let percentile = self.figure(|reply, place| Cell::Real(reply.percentiles[place]));
        table.add(percentile).key("percentile").header("Percentile");
        for (place, header) in (1..).zip(kept_headers) {
            table.add_kept(header, move |row| text(row, place));
        }
        table
    }

    /// A column whose cells are read from each row's reply, at the place of its query.
    fn figure<'a>(
        &'a self,
        read: impl Fn(&ComputeRanksResponse, usize) -> Cell<'static>,
    ) -> impl Fn(usize) -> Cell<'a> {
        move |row| {
            let Entry { group, place } = self.entries[row];
            place.map_or(Cell::Absent, |it| read(&self.groups[group as usize].reply, it as usize))
        }
    }
}

fn whole(count: u32) -> Cell<'static> {
    Cell::Number(Number::Integer(count.into()))
}
