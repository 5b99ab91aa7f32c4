//! A document as text, CSV or JSON on standard output, and charts as SVG.

mod csv;
mod json;
pub(super) mod svg;
mod terminal;

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;

use super::document::Document;
use super::failure::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
}

pub(super) fn print(
    Document { blocks, message, replies }: &Document,
    format: Format,
) -> Outcome<()> {
    to_stdout(|out| match format {
        Format::Table => terminal::write(blocks, out),
        Format::Json => json::write(message, replies, out),
        Format::Csv => csv::write(blocks, out),
    })
}

pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    Ok(write(&mut out).and_then(|()| out.flush())?)
}
