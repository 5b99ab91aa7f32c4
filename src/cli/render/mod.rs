//! A document as text, CSV or JSON, its charts as SVG, and its report as HTML.

pub(super) mod csv;
pub(super) mod html;
mod json;
mod panels;
pub(super) mod svg;
mod terminal;

use std::io::{self, Write};

use super::document::Document;
use crate::cli::options::Format;

pub(super) fn write(document: &Document, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Table => terminal::write(&document.blocks, out),
        Format::Json => json::write(&document.replies, out),
        Format::Csv => csv::write(&document.data, out),
    }
}
