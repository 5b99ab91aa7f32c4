//! Shows the answer to `reckon rank`.

use std::io::{self, Write};

use anstyle::Style;

use super::View;
use super::grid::Grid;
use super::records::Records;
use crate::cli::number::Number;
use crate::cli::text::{counted, percent};
use crate::proto::ComputeRanksResponse;

pub(in crate::cli) struct RankView<'a> {
    pub queries: &'a [Number],
    pub exclude_ties: bool,
    pub reply: &'a ComputeRanksResponse,
}

impl RankView<'_> {
    /// The share of the values that a query counts.
    pub(super) fn share(&self, query: usize) -> f64 {
        f64::from(self.reply.counts[query]) / f64::from(self.reply.value_count.max(1))
    }
}

impl View for RankView<'_> {
    const MESSAGE: &'static str = "reckon.v1.ComputeRanksResponse";

    fn reply(&self) -> &impl prost::Message {
        self.reply
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut grid = Grid::new();
        grid.figures("Query", |i: usize| self.queries[i].to_string());
        grid.figures(if self.exclude_ties { "Below" } else { "At most" }, |i| {
            self.reply.counts[i].to_string()
        });
        grid.figures("Share", |i| percent(self.share(i), 2));
        if !self.reply.percentiles.is_empty() {
            grid.figures("Percentile", |i| format!("{:.4}", self.reply.percentiles[i]));
        }
        grid.write(&Vec::from_iter(0..self.queries.len()), |_| Style::new(), out)?;
        writeln!(out, "\nOf {}.", counted(self.reply.value_count as usize, "value"))
    }

    fn records(&self) -> Records<'_> {
        let mut records = Records::new(self.queries.len());
        records.plain("query", |i| self.queries[i]);
        records.plain("count", |i| self.reply.counts[i]);
        if !self.reply.percentiles.is_empty() {
            records.real("percentile", |i| Some(self.reply.percentiles[i]));
        }
        records
    }
}
