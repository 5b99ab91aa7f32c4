//! A document to print and hand on.

use super::Table;
use super::chart::Chart;

pub(in crate::cli) struct Report<'a> {
    pub title: String,
    /// The lines under the title: who made it, when, from which source.
    pub notes: Vec<String>,
    pub sections: Vec<Section<'a>>,
}

pub(in crate::cli) struct Section<'a> {
    pub heading: String,
    /// Whether it starts a page on paper.
    pub starts_page: bool,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Section<'a> {
    pub fn new(heading: impl Into<String>, parts: Vec<Part<'a>>) -> Self {
        Self { heading: heading.into(), starts_page: false, parts }
    }

    pub fn on_a_new_page(self) -> Self {
        Self { starts_page: true, ..self }
    }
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
