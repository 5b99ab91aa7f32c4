//! From bytes to rows of typed cells, a file for each format.

mod blocks;
mod delimited;
mod delimiter;
mod digits;
mod json_lines;
mod parquet;
mod plain;
mod workbook;

use self::delimited::Delimited;
use self::json_lines::JsonLines;
use self::parquet::Parquet;
pub(super) use self::plain::{Pattern, Run};
pub(super) use self::workbook::Markup;
use self::workbook::Sheet;
use super::options::{Delimiter, TableOptions};
use super::row::Row;
use super::source::Source;
use crate::cli::failure::Outcome;

/// Gives the rows that are not blank, in order.
pub(super) trait Rows {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn read(&mut self, row: &mut Row) -> Outcome<bool>;

    /// The columns seen so far, in a format that names them apart from its rows.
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

    /// Takes the run that starts at the next line, if there is one and it is `wanted` on that line.
    fn take_run(&mut self, _wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        Ok(None)
    }
}

/// Tells the format by the first bytes.
pub(super) fn open(source: Source, options: &TableOptions) -> Outcome<Box<dyn Rows>> {
    let (origin, mut source) = (source.origin.clone(), source.unpacked()?);
    let signature = source.peek(4)?;
    let is_workbook = workbook::SIGNATURES.contains(&&signature[..]);
    if options.sheet.is_some() && !is_workbook {
        return Err(origin.wrong("is no workbook, so --sheet does not apply"));
    }
    let rows: Box<dyn Rows> = if is_workbook {
        Box::new(Sheet::open(source, options.sheet.as_deref())?)
    } else if signature == parquet::SIGNATURE {
        Box::new(Parquet::open(source)?)
    } else {
        let mut text = source.into_text()?;
        let head = text.peek(1 << 18)?;
        if json_lines::is_json(&head) {
            Box::new(JsonLines::new(text))
        } else {
            let delimiter =
                options.delimiter.unwrap_or_else(|| delimiter::detect(&head, options.decimal_mark));
            Box::new(Delimited::new(text.bytes, delimiter, options.clone(), text.origin))
        }
    };
    if options.header_line.is_some() && rows.titles().is_some() {
        return Err(origin.wrong("names its own columns, so --header-line does not apply"));
    }
    if options.delimiter.is_some() && rows.delimiter().is_none() {
        return Err(origin.wrong("is not delimited text, so --delimiter does not apply"));
    }
    Ok(rows)
}
