//! A document as text, CSV or JSON on standard output, charts as SVG, and reports as HTML.

mod csv;
pub(super) mod html;
mod json;
pub(super) mod svg;
mod terminal;

use std::io::{self, BufWriter, Write};

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::document::{Block, Document};
use super::failure::{Failure, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
}

pub(super) fn print(
    Document { blocks, data, message, replies }: &Document,
    format: Format,
) -> Outcome<()> {
    to_stdout(|out| match format {
        Format::Table => terminal::write(blocks, out),
        Format::Json => json::write(message, replies, out),
        Format::Csv => {
            let first = blocks
                .iter()
                .find_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
            data.as_ref().or(first).map_or(Ok(()), |table| csv::write(table, out))
        }
    })
}

/// Takes a file name with this ending only, so that a slip such as `--chart board.csv` overwrites nothing.
pub(super) fn ending_in(ending: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| match Path::new(name).extension() {
        Some(given) if given.eq_ignore_ascii_case(ending) => Ok(name.into()),
        _ => Err(format!("this is {}, so its name must end in .{ending}", ending.to_uppercase())),
    }
}

pub(super) fn save(path: &Path, text: io::Result<String>) -> Outcome<()> {
    let saved = text.and_then(|text| std::fs::write(path, text));
    saved.map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}

pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    Ok(write(&mut out).and_then(|()| out.flush())?)
}
