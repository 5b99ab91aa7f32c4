//! Rows from delimited text.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::Rows;
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::options::Delimiter;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::decode;

/// A longer row is a sign of an open quote or of another format, and would be held whole.
const MOST_ROW_BYTES: usize = 1 << 20;

pub(crate) struct Delimited<R> {
    origin: Origin,
    reader: csv::Reader<Tidy<R>>,
    record: ByteRecord,
    delimiter: Delimiter,
}

impl<R: Read> Delimited<R> {
    pub fn new(text: R, delimiter: Delimiter, origin: Origin) -> Self {
        let tidy = Tidy { text: text.chain(&b"\n"[..]), scan: Scan::new(delimiter.byte()) };
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16);
        Self { origin, delimiter, reader: builder.from_reader(tidy), record: ByteRecord::new() }
    }
}

impl<R: Read> Rows for Delimited<R> {
    fn delimiter(&self) -> Option<Delimiter> {
        Some(self.delimiter)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let expected = self.reader.position().line();
        loop {
            match self.reader.read_byte_record(&mut self.record) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(error) => {
                    return Err(self.origin.wrong_at(self.reader.get_ref().scan.row_line, error));
                }
            }
            row.clear();
            self.record.iter().for_each(|cell| row.push(&decode(cell), Stored::Text));
            // The fences around a pasted block are no part of it.
            let is_fence = row.len() == 1 && row.cell(0).text.starts_with("```");
            if row.span() > 0 && !is_fence {
                // The reader's own start of a record is before any blank lines that it skipped.
                let inside = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
                row.line = self.reader.position().line() - 1 - inside as u64;
                row.after_gap = row.line > expected;
                return Ok(true);
            }
        }
    }
}

/// Prepares text for the CSV reader, which would miscount lines that end in a carriage return,
/// miss a quote that follows padding, and let an open quote swallow the rest of the file.
struct Tidy<R> {
    text: io::Chain<R, &'static [u8]>,
    scan: Scan,
}

impl<R: Read> Read for Tidy<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            let mut kept = 0;
            for i in 0..read {
                if let Some(byte) = self.scan.step(buffer[i]) {
                    buffer[kept] = byte;
                    kept += 1;
                }
            }
            let too_long = self.scan.row_bytes > MOST_ROW_BYTES;
            if self.scan.place == Place::Quoted && (read == 0 || too_long) {
                return Err(io::Error::other("a quote opens and is never closed"));
            } else if too_long {
                return Err(io::Error::other(
                    "the row is longer than 1 MiB; give one entry a line",
                ));
            } else if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    CellStart,
    Bare,
    Quoted,
    /// After a quote that either closes the cell or is the first of a pair.
    QuoteInQuoted,
}

struct Scan {
    delimiter: u8,
    place: Place,
    after_return: bool,
    line: u64,
    row_line: u64,
    row_bytes: usize,
}

impl Scan {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            place: Place::CellStart,
            after_return: false,
            line: 1,
            row_line: 1,
            row_bytes: 0,
        }
    }

    /// What to pass on for this byte, if anything.
    #[inline]
    fn step(&mut self, byte: u8) -> Option<u8> {
        if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
            return None;
        }
        let byte = if byte == b'\r' { b'\n' } else { byte };
        self.line += u64::from(byte == b'\n');
        self.row_bytes += 1;
        self.place = match (self.place, byte) {
            (Place::Quoted, b'"') => Place::QuoteInQuoted,
            (Place::Quoted, _) | (Place::CellStart | Place::QuoteInQuoted, b'"') => Place::Quoted,
            (_, b'\n') => {
                (self.row_line, self.row_bytes) = (self.line, 0);
                Place::CellStart
            }
            _ if byte == self.delimiter => Place::CellStart,
            (Place::CellStart, b' ' | b'\t') => return None,
            _ => Place::Bare,
        };
        Some(byte)
    }
}
