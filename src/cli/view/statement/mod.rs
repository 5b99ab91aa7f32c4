//! The statement of a payment or of settling up, for an auditor or a group, most likely on paper.
//!
//! It opens with the outcome and any warnings. The figures follow, and then the method and the command.

pub(super) mod payment;
pub(super) mod settlement;

use crate::cli::arithmetic::places_of;
use crate::cli::document::report::{Part, Report, Section};
use crate::cli::document::{Cell, Table};
use crate::cli::message::Message;
use crate::cli::text::separated;
use crate::decimal::write_fixed;

/// What a statement needs besides the figures.
pub(in crate::cli) struct Statement {
    pub title: Option<String>,
    pub notes: Vec<String>,
    /// The command line that makes it again.
    pub command: String,
    pub warnings: Vec<Message>,
    /// The line, the cells and the reason of each row that was not counted.
    pub left_out: Vec<(u64, String, &'static str)>,
}

/// What differs between the two kinds of statement.
struct Contents<'a> {
    default_title: &'static str,
    summary: Vec<Part<'a>>,
    figures: Vec<Section<'a>>,
    /// A paragraph each.
    method: Vec<String>,
}

impl Statement {
    fn rows_left_out(&self) -> Table<'_> {
        let rows = &self.left_out;
        let mut table = Table::new(rows.len());
        table.add(|i| Cell::Text(rows[i].0.to_string().into())).header("Line");
        table.add(|i| Cell::Names(rows[i].1.as_str().into())).header("Row");
        table.add(|i| Cell::Names(rows[i].2.into())).header("Reason");
        table
    }

    fn report<'a>(&'a self, contents: Contents<'a>) -> Report<'a> {
        let mut sections = vec![Section::new("Summary", contents.summary)];
        sections.extend(Section::of_warnings(&self.warnings));
        sections.extend(contents.figures);
        if !self.left_out.is_empty() {
            sections.push(Section::new(
                "Rows that were left out",
                vec![Part::NarrowTable(self.rows_left_out())],
            ));
        }

        let mut method: Vec<_> = contents.method.into_iter().map(Part::Paragraph).collect();
        method.push(Part::Subheading("To make this statement again".to_owned()));
        method.push(Part::Paragraph(format!(
            "With Reckon {} and the same input, this command gives the same figures:",
            env!("CARGO_PKG_VERSION")
        )));
        method.push(Part::Command(self.command.clone()));
        sections.push(Section::new("Method", method));

        let title = self.title.as_deref().unwrap_or(contents.default_title).to_owned();
        Report { title, notes: self.notes.clone(), sections }
    }
}

/// "1 person", "1,200 people".
fn people(count: usize) -> String {
    format!("{} {}", separated(&count.to_string()), if count == 1 { "person" } else { "people" })
}

/// The smallest step of an amount with these decimal places: "0.01" for "25.00".
fn smallest_unit(amount: &str) -> String {
    write_fixed(1, places_of(amount) as u32)
}
