//! Shows counts and quantiles, of all the values or of each group.

mod answer;
mod chart;
pub(in crate::cli) mod each;
mod rounding;
mod sample;
mod scale;
mod units;

pub(in crate::cli) use self::answer::{Described, RankAnswer, Ranked};
pub(in crate::cli) use self::chart::MAX_CURVES;
pub(in crate::cli) use self::sample::Reservoir;
use crate::cli::document::{Answer, Block, Cell, Document, Table};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::counted;
use crate::rank::percentile::Ties;

/// Up to this many quantiles, people get a row for each group.
const MAX_ACROSS: usize = 12;

/// Adds a column for each that makes the groups. `label` takes a row, and the place of a column.
fn add_group_columns<'a>(
    table: &mut Table<'a>,
    headers: &[String],
    label: impl Fn(usize, usize) -> &'a str + Copy + Send + Sync + 'a,
) {
    for (place, header) in headers.iter().enumerate() {
        let key = if place == 0 { "group".to_owned() } else { format!("group_{}", place + 1) };
        let header = if headers.len() == 1 || header.is_empty() { "Group" } else { header };
        table.add(move |row| Cell::Text(label(row, place).into())).key(key).header(header);
    }
}

fn count_header(ties: Ties) -> &'static str {
    match ties {
        Ties::Included => "At most",
        Ties::Excluded => "Below",
    }
}

impl Answer for RankAnswer {
    fn document(&self) -> Document<'_> {
        let has_quantiles = !self.shares.is_empty();
        let mut blocks = Vec::new();
        if !self.queries.is_empty() || !has_quantiles {
            blocks.push(Block::Table(self.counts()));
        }
        if has_quantiles {
            let fits_across = self.is_grouped() && self.shares.len() <= MAX_ACROSS;
            let table = if fits_across { self.quantiles_across() } else { self.quantiles() };
            blocks.push(Block::Table(table));
        }
        blocks.push(Block::Sentences(self.sentences()));
        if self.rounding().is_lossy {
            let advice = Message::note(Code::ShownRounded, "They are shown rounded");
            blocks.push(Block::Advice(
                advice.suggest(Suggestion::set(Opt::Format, "csv").to("see every digit")),
            ));
        }

        let data = match (has_quantiles, self.queries.is_empty()) {
            (true, true) => self.quantiles(),
            (true, false) => {
                Table::stack("kind", vec![("quantile", self.quantiles()), ("count", self.counts())])
            }
            (false, _) => self.counts(),
        };
        let replies = self.groups.iter().map(Ranked::as_reply).collect();
        let mut document = Document::new(blocks, data, replies);
        if self.groups.iter().any(|group| group.sample.is_some()) {
            document.charts.push(self.chart());
        }
        document
    }
}

impl RankAnswer {
    fn sentences(&self) -> Vec<String> {
        let values = self.groups.iter().map(|group| group.reply.value_count as usize).sum();
        let mut counted_over = format!("Of {}", counted(values, "value"));
        if self.is_grouped() {
            counted_over += &format!(" in {}", counted(self.groups.len(), "group"));
        }
        let mut sentences = vec![counted_over + "."];
        if !self.shares.is_empty() {
            let method = self.method.as_str_name().to_lowercase().replace('_', "-");
            sentences.push(format!("The quantiles are exact, by the {method} method."));
        }
        sentences
    }

    /// A table with this many rows for each group.
    fn table(&self, each: usize) -> Table<'_> {
        let mut table = Table::new(self.groups.len() * each);
        let label = move |row: usize, place: usize| self.groups[row / each].labels[place].as_str();
        add_group_columns(&mut table, &self.described.group_headers, label);
        table
    }

    fn counts(&self) -> Table<'_> {
        let each = self.queries.len();
        let group = move |i: usize| &self.groups[i / each];
        let mut table = self.table(each);
        let query_header = self.header_with_unit("Query");
        table.add(move |i| Cell::exact(self.queries[i % each])).key("query").header(query_header);
        let count = move |i: usize| Cell::exact(group(i).reply.counts[i % each]);
        table.add(count).key("count").header(count_header(self.ties));
        let share = table.add(move |i| Cell::Share(group(i).share(i % each))).header("Share");
        if !self.shares.is_empty() {
            share.key("share");
        }
        if !self.groups[0].reply.percentiles.is_empty() {
            let percentile = move |i: usize| Cell::Real(group(i).reply.percentiles[i % each]);
            table.add(percentile).key("percentile").header("Percentile");
        }
        table
    }

    fn quantiles(&self) -> Table<'_> {
        let each = self.shares.len();
        let mut table = self.table(each);
        table.add(move |i| Cell::exact(&self.shares[i % each])).key("quantile").header("Quantile");
        let value = move |i: usize| &self.groups[i / each].reply.quantiles[i % each];
        table.add(move |i| Cell::exact(value(i))).key("value");
        let rounding = self.rounding();
        let rounded = move |i| Cell::exact(rounding.aligned(value(i)));
        table.add(rounded).header(self.measure_header("Value"));
        table
    }

    fn quantiles_across(&self) -> Table<'_> {
        let groups = &self.groups;
        let mut table = self.table(1);
        table.add(|i| Cell::exact(groups[i].reply.value_count)).header("Values");
        let first_quantile = table.columns.len();
        let rounding = self.rounding();
        for (place, share) in self.shares.iter().enumerate() {
            let rounded = move |i: usize| rounding.aligned(&groups[i].reply.quantiles[place]);
            table.add(move |i| Cell::exact(rounded(i))).header(share);
        }
        let heading = self.measure_header("");
        if !heading.is_empty() {
            table.head_columns_from(first_quantile, heading.trim_start());
        }
        table
    }
}
