//! A document to print and hand on.

use super::Table;
use super::chart::Chart;
use crate::cli::message::Message;
use crate::cli::text::capitalised;

pub(in crate::cli) struct Report<'a> {
    pub title: String,
    /// The lines under the title: who made it, when, from which source.
    pub notes: Vec<String>,
    pub sections: Vec<Section<'a>>,
}

pub(in crate::cli) struct Section<'a> {
    pub heading: String,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Section<'a> {
    pub fn new(heading: impl Into<String>, parts: Vec<Part<'a>>) -> Self {
        Self { heading: heading.into(), parts }
    }

    /// There is none without a warning.
    pub fn of_warnings(warnings: &[Message]) -> Option<Self> {
        let alerts: Vec<_> = warnings.iter().map(without_suggestions).map(Part::Alert).collect();
        (!alerts.is_empty()).then(|| Self::new("Warnings", alerts))
    }
}

/// The report's reader has no flags to give.
fn without_suggestions(warning: &Message) -> String {
    let text = warning.to_string();
    // It may start with a file's name, or a voter's, which must stay as it is written.
    let has_place = warning.file.is_some() || warning.context.is_some();
    format!("{}.", if has_place { text } else { capitalised(&text) })
}

pub(in crate::cli) enum Part<'a> {
    Subheading(String),
    /// A paragraph of what matters most.
    Lead(String),
    /// A paragraph that must not be missed.
    Alert(String),
    Paragraph(String),
    /// Small print, on how to read what stands above it.
    Remark(String),
    Table(Table<'a>),
    /// A table that must fit even a phone.
    NarrowTable(Table<'a>),
    Chart(Chart),
    Command(String),
}
