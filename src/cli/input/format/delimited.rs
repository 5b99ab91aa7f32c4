//! Rows from delimited text.
//!
//! csv-core finds the cells. It forgives every stray quote, so each quoted cell is held against
//! the bytes that it came from.

use std::io::{self, Read};

use csv_core::ReadFieldResult;
use memchr::memchr2;

use super::Rows;
use super::blocks::{Block, Blocks, MOST_LINE_BYTES, line_breaks};
use super::plain::{self, Pattern, Run};
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::options::{Delimiter, TableOptions};
use crate::cli::input::row::{Cell, Row, Stored};
use crate::cli::input::source::decode;

pub(super) struct Delimited {
    origin: Origin,
    delimiter: Delimiter,
    options: TableOptions,
    blocks: Box<dyn Iterator<Item = io::Result<Block>> + Send>,
    block: Block,
    /// Where in the block the next record starts, and on which line.
    at: usize,
    line: u64,
    scanner: Scanner,
    /// The most cells in any row so far.
    widest: usize,
    has_warned: bool,
}

impl Delimited {
    pub fn new(
        text: impl Read + Send + 'static,
        delimiter: Delimiter,
        options: TableOptions,
        origin: Origin,
    ) -> Self {
        let core = csv_core::ReaderBuilder::new().delimiter(delimiter.byte()).build();
        let scanner = Scanner { core, delimiter: delimiter.byte(), cell: Vec::new() };
        let (blocks, block) = (Box::new(Blocks::new(text)), Block::default());
        Self {
            origin,
            delimiter,
            options,
            blocks,
            block,
            at: 0,
            line: 1,
            scanner,
            widest: 0,
            has_warned: false,
        }
    }

    /// Moves on to the next block, keeping what is left of this one.
    fn advance(&mut self) -> Outcome<bool> {
        let Some(next) = self.blocks.next() else { return Ok(false) };
        let mut next = next.map_err(|error| self.origin.wrong_at(self.line, error))?;
        let left = &self.block.bytes[self.at..];
        next.runs
            .iter_mut()
            .for_each(|run| run.bytes = run.bytes.start + left.len()..run.bytes.end + left.len());
        next.bytes.splice(..0, left.iter().copied());
        (self.block, self.at) = (next, 0);
        Ok(true)
    }

    /// Reads one record, blank or not, and returns its length.
    fn record(&mut self, row: &mut Row) -> Outcome<usize> {
        loop {
            let text = &self.block.bytes[self.at..];
            let one_line = &text[..line_length(text)];
            // A quote in a comment, or in a line that is to be left out, may well be open.
            let is_loose = text.starts_with(b"#") || self.options.skips(self.line..=self.line);
            let is_cut = !self.block.is_last && text.len() <= MOST_LINE_BYTES;
            let is_comment = text.starts_with(b"#") && !text.get(1).is_some_and(u8::is_ascii_digit);
            let problem = match self.scanner.record(if is_comment { one_line } else { text }, row) {
                Ok(len) => return Ok(len),
                Err(Flaw::Open) if is_cut && !is_comment => {
                    self.advance()?;
                    continue;
                }
                Err(_) if is_loose => {
                    row.clear();
                    row.push(&decode(one_line), Stored::Text);
                    return Ok(one_line.len());
                }
                Err(Flaw::Open) => "a quote opens and is never closed",
                Err(Flaw::Stray) => {
                    "a quote opens, and runs over other rows to a quote that does not close it"
                }
            };
            return Err(self
                .origin
                .wrong_at(self.line, format_args!("{problem}; remove it, or double it")));
        }
    }

    fn warn_once(&mut self, line: u64, doubt: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.origin.warn_at(line, doubt);
        }
    }
}

impl Rows for Delimited {
    fn delimiter(&self) -> Option<Delimiter> {
        Some(self.delimiter)
    }

    fn look_ahead(&mut self, pattern: &Pattern) {
        if !self.block.is_last {
            let blocks = std::mem::replace(&mut self.blocks, Box::new(std::iter::empty()));
            self.blocks = Box::new(plain::in_parallel(blocks, pattern));
            pattern.find_runs(&mut self.block, self.at);
        }
    }

    fn take_run(&mut self, wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        if self.at == self.block.bytes.len() {
            self.advance()?;
        }
        let runs = &mut self.block.runs;
        runs.drain(..runs.partition_point(|run| run.bytes.start < self.at));
        // A blank line is no row, so the careful reader would go on past it and into the run.
        let between = runs.front().map(|next| &self.block.bytes[self.at..next.bytes.start]);
        let Some(blank) =
            between.filter(|between| between.iter().all(|byte| b"\r\n".contains(byte)))
        else {
            return Ok(None);
        };
        let line = self.line + line_breaks(blank);
        let Some(run) = runs.pop_front().filter(|run| wanted(run, line)) else { return Ok(None) };
        (self.at, self.line) = (run.bytes.end, line + run.lines);
        Ok(Some((run, line)))
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let expected = self.line;
        while self.at < self.block.bytes.len() || self.advance()? {
            let len = self.record(row)?;
            let raw = &self.block.bytes[self.at..self.at + len];
            let (lines, is_empty_cell) = (line_breaks(raw), raw.trim_ascii() == b"\"\"");
            (row.line, row.after_gap) = (self.line, self.line > expected);
            (self.at, self.line) = (self.at + len, self.line + lines);
            let has_number = |line: &str| {
                let mut pieces = line.split(char::from(self.delimiter.byte())).skip(1);
                pieces.any(|text| Cell { text: text.trim(), stored: Stored::Text }.is_number())
            };
            if lines > 1 && row.cells().any(|cell| cell.text.lines().rev().skip(1).any(has_number))
            {
                let doubt = "a quoted cell holds what look like other rows; if its quotes are stray, remove them, or give --skip-lines";
                self.warn_once(row.line, doubt);
            } else if is_empty_cell && self.widest == 1 && !self.options.skip_empty {
                self.warn_once(row.line, "skipped an empty value, and any others like it; --skip-empty does so without a word");
            }
            // The fences around a pasted block are no part of it.
            if row.span() > 0 && !(row.len() == 1 && row.cell(0).text.starts_with("```")) {
                self.widest = self.widest.max(row.len());
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// With its line break.
fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text)
        .map_or(text.len(), |end| end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

enum Flaw {
    Open,
    Stray,
}

struct Scanner {
    core: csv_core::Reader,
    delimiter: u8,
    cell: Vec<u8>,
}

impl Scanner {
    /// Fills `row` from the first record of `text`, and returns that record's length.
    fn record(&mut self, text: &[u8], row: &mut Row) -> Result<usize, Flaw> {
        self.core.reset();
        self.cell.resize(self.cell.len().max(text.len()), 0);
        row.clear();
        let mut at = 0;
        loop {
            // After padding, the library would take a quote for part of the text.
            at += text[at..]
                .iter()
                .take_while(|&&byte| matches!(byte, b' ' | b'\t') && byte != self.delimiter)
                .count();
            if row.len() == 0 && matches!(text.get(at), Some(b'\n' | b'\r')) {
                return Ok(at + line_length(&text[at..]));
            }
            let (result, read, written) = self.core.read_field(&text[at..], &mut self.cell);
            let ReadFieldResult::Field { record_end } = result else { return Err(Flaw::Open) };
            let (raw, mut cell) =
                (text[at..at + read.saturating_sub(1)].trim_ascii_end(), &self.cell[..written]);
            let quotes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'"').count();
            if raw.starts_with(b"\"")
                && !(raw.ends_with(b"\"") && quotes(raw) == 2 + 2 * quotes(cell))
            {
                // Within a line the quotes are text, as in a nickname, and never part of a number.
                cell = Some(raw).filter(|raw| line_breaks(raw) == 0).ok_or(Flaw::Stray)?;
            }
            row.push(&decode(cell), Stored::Text);
            at += read;
            if record_end {
                return Ok(at + usize::from(text[at - 1..].starts_with(b"\r\n")));
            }
        }
    }
}
