//! From bytes to rows of typed cells, a file for each format.

#[cfg(test)]
mod agreement;
mod blocks;
mod delimited;
mod delimiter;
pub(super) mod digits;
mod json;
mod label;
mod logs;
mod look_ahead;
mod named;
mod panics;
mod parquet;
mod plain;
mod record;
mod run;
mod spaced;
mod workbook;

use self::delimited::Delimited;
use self::json::{Document, Framing, JsonLines};
use self::named::Named;
pub(crate) use self::panics::is_panic_expected;
use self::parquet::Parquet;
pub(super) use self::run::{Pattern, Run};
pub(super) use self::workbook::Markup;
use self::workbook::Sheet;
use super::row::Row;
use super::source::Source;
use crate::cli::message::Outcome;
use crate::cli::options::{Delimiter, Opt, Options};

/// How much text is looked at to tell JSON from delimited text, and to find the delimiter.
const HEAD_BYTES: u64 = 1 << 18;

/// Gives the rows that are not blank, in order.
pub(super) trait Rows {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn read(&mut self, row: &mut Row) -> Outcome<bool>;

    /// The columns, in a format that names them apart from its rows.
    fn titles(&self) -> Option<&[String]> {
        None
    }

    /// What a workbook hides or merges.
    fn markup(&self) -> Option<&Markup> {
        None
    }

    /// What stands between the cells, in text.
    fn delimiter(&self) -> Option<Delimiter> {
        None
    }

    /// Starts to look ahead for runs of rows like this, where the format has them.
    fn look_ahead(&mut self, _: &Pattern) {}

    /// Takes the run that starts at the next line, and gives it with the number of that line.
    /// Gives nothing if there is no run, or `is_wanted` turns it down.
    fn take_run(&mut self, _is_wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        Ok(None)
    }
}

/// Tells the format by the first bytes. `titles` are the columns that the user named.
pub(super) fn open(source: Source, options: &Options, titles: &[&str]) -> Outcome<Box<dyn Rows>> {
    let origin = source.origin.clone();
    let mut source = source.unpacked()?;
    let signature = source.peek(4)?;
    let is_workbook = workbook::SIGNATURES.contains(&&signature[..]);
    if options.sheet.is_some() && !is_workbook && !origin.is_second_table {
        origin.does_not_apply("is no workbook", Opt::Sheet)?;
    }

    let named = Named::new(titles, options);
    let rows: Box<dyn Rows> = if is_workbook {
        Box::new(Sheet::open(source, options.sheet.as_deref())?)
    } else if signature == parquet::SIGNATURE {
        Box::new(Parquet::open(source, &named)?)
    } else {
        open_text(source.into_text()?, options, &named)?
    };

    if options.header_line.is_some() && rows.titles().is_some() {
        origin.does_not_apply("names its own columns", Opt::HeaderLine)?;
    }
    if options.delimiter.is_some() && rows.delimiter().is_none() {
        origin.does_not_apply("is not delimited text", Opt::Delimiter)?;
    }
    Ok(rows)
}

fn open_text(mut text: Source, options: &Options, named: &Named) -> Outcome<Box<dyn Rows>> {
    let head = text.peek(HEAD_BYTES)?;
    match json::framing(&head, (head.len() as u64) < HEAD_BYTES, options) {
        Some(Framing::Lines) => return Ok(Box::new(JsonLines::open(text, options, named))),
        Some(Framing::Document { start }) => {
            return Ok(Box::new(Document::open(text, start, named)?));
        }
        None => {}
    }
    let delimiter = delimiter::choose(&head, options, &text.origin)?;
    Ok(Box::new(Delimited::new(text.bytes, delimiter, options.clone(), text.origin)))
}
