//! Shows the answer to `reckon rank`.

mod chart;

pub(in crate::cli) use self::chart::Sample;
use crate::cli::document::{Block, Cell, Document, Table};
use crate::cli::number::Number;
use crate::cli::text::counted;
use crate::proto::ComputeRanksResponse;

pub(in crate::cli) struct RankView<'a> {
    pub queries: &'a [Number],
    pub exclude_ties: bool,
    pub reply: &'a ComputeRanksResponse,
}

impl RankView<'_> {
    /// The share of the values that a query counts.
    fn share(&self, query: usize) -> f64 {
        f64::from(self.reply.counts[query]) / f64::from(self.reply.value_count.max(1))
    }

    pub fn document(&self) -> Document<'_> {
        let mut table = Table::new(self.queries.len(), "");
        table.add("query", "Query", |i| Cell::exact(self.queries[i]));
        let title = if self.exclude_ties { "Below" } else { "At most" };
        table.add("count", title, |i| Cell::exact(self.reply.counts[i]));
        table.add("", "Share", |i| Cell::Share(Some(self.share(i))));
        if !self.reply.percentiles.is_empty() {
            table.add("percentile", "Percentile", |i| Cell::Real(Some(self.reply.percentiles[i])));
        }
        let count = format!("Of {}.", counted(self.reply.value_count as usize, "value"));
        let blocks = vec![Block::Table(table), Block::Sentences(vec![count])];
        Document::new("reckon.v1.ComputeRanksResponse", self.reply, blocks)
    }
}
