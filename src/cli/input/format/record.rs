//! Cuts one record of delimited text into cells.
//!
//! csv-core finds the cells. It forgives every stray quote, so each quoted cell is compared with
//! the bytes that it came from.

use csv_core::ReadFieldResult;

use super::blocks::{line_breaks, line_length};
use super::spaced;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::decode;

pub(super) enum BadQuote {
    /// The text ends inside a quoted cell.
    Unclosed,
    /// A cell opens with a quote and spans lines, but is not quoted properly.
    Stray,
}

pub(super) struct RecordReader {
    core: csv_core::Reader,
    delimiter: u8,
    /// Where csv-core writes a cell, less its quotes.
    cell: Vec<u8>,
}

impl RecordReader {
    pub fn new(delimiter: u8) -> Self {
        let core = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self { core, delimiter, cell: Vec::new() }
    }

    /// Fills `row` from the first record of `text`, and returns that record's length in bytes.
    pub fn read(&mut self, text: &[u8], row: &mut Row) -> Result<usize, BadQuote> {
        if self.delimiter == b' ' {
            let line = &text[..line_length(text)];
            return spaced::read(&decode(line), row).map(|()| line.len());
        }
        self.core.reset();
        self.cell.resize(self.cell.len().max(text.len()), 0);
        row.clear();

        let mut at = 0;
        loop {
            // After padding, the library would take a quote for part of the text.
            at += self.padding_length(&text[at..]);
            let is_blank_line = row.len() == 0 && matches!(text.get(at), Some(b'\n' | b'\r'));
            if is_blank_line {
                return Ok(at + line_length(&text[at..]));
            }

            let (result, read, written) = self.core.read_field(&text[at..], &mut self.cell);
            let ReadFieldResult::Field { record_end } = result else {
                return Err(BadQuote::Unclosed);
            };
            // The last byte read is the delimiter or the line break.
            let raw = text[at..at + read.saturating_sub(1)].trim_ascii_end();
            let cell = cell_text(raw, &self.cell[..written])?;
            row.push(&decode(cell), Stored::Text);

            at += read;
            if record_end {
                let has_line_feed_left = text[at - 1..].starts_with(b"\r\n");
                return Ok(at + usize::from(has_line_feed_left));
            }
        }
    }

    fn padding_length(&self, text: &[u8]) -> usize {
        let is_padding = |byte: u8| matches!(byte, b' ' | b'\t') && byte != self.delimiter;
        text.iter().take_while(|&&byte| is_padding(byte)).count()
    }
}

/// Chooses between a cell's bytes as they stand, and what the library made of them.
fn cell_text<'a>(raw: &'a [u8], unquoted: &'a [u8]) -> Result<&'a [u8], BadQuote> {
    let quotes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'"').count();
    let is_well_quoted = || raw.ends_with(b"\"") && quotes(raw) == 2 + 2 * quotes(unquoted);

    if !raw.starts_with(b"\"") || is_well_quoted() {
        Ok(unquoted)
    } else if line_breaks(raw) == 0 {
        // Within a line the quotes are text, as in a nickname, and never part of a number.
        Ok(raw)
    } else {
        Err(BadQuote::Stray)
    }
}
