//! Rows from delimited text: one at a time with every check, or a run of plain ones at once.

use std::io::Read;

use super::Rows;
use super::blocks::{Blocks, MOST_LINE_BYTES, line_breaks, line_length};
use super::look_ahead::{self, BlockStream, RunFinder};
use super::plain::{BlockWithRuns, Scanner};
use super::record::{BadQuote, RecordReader};
use super::run::{Pattern, Run};
use crate::cli::input::Origin;
use crate::cli::input::row::{Cell, Row, Stored};
use crate::cli::input::source::decode;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Opt, Options};
use crate::cli::text::counted;

pub(super) struct Delimited {
    origin: Origin,
    delimiter: Delimiter,
    options: Options,
    blocks: BlockStream,
    block: BlockWithRuns,
    /// Where in the block the next record starts.
    at: usize,
    /// The line on which the next record starts.
    line: u64,
    records: RecordReader,
    /// The most cells in any row so far.
    widest: usize,
    /// The cells in the latest row with a number, where spaces part them.
    spaced_cells: usize,
    has_warned: bool,
}

impl Delimited {
    pub fn new(
        text: impl Read + Send + 'static,
        delimiter: Delimiter,
        options: Options,
        origin: Origin,
    ) -> Self {
        Self {
            origin,
            delimiter,
            options,
            blocks: Box::new(Blocks::new(text).map(|block| block.map(BlockWithRuns::from))),
            block: BlockWithRuns::default(),
            at: 0,
            line: 1,
            records: RecordReader::new(delimiter.byte()),
            widest: 0,
            spaced_cells: 0,
            has_warned: false,
        }
    }

    /// Moves on to the next block, if there is one, keeping what is left of this one.
    fn next_block(&mut self) -> Outcome<bool> {
        let Some(next) = self.blocks.next() else { return Ok(false) };
        let mut next =
            next.map_err(|error| self.origin.wrong_at(Code::CannotRead, self.line, error))?;
        next.prepend(&self.block.bytes[self.at..]);
        self.block = next;
        self.at = 0;
        Ok(true)
    }

    /// Reads one record, blank or not, and returns its length in bytes.
    fn read_record(&mut self, row: &mut Row) -> Outcome<usize> {
        loop {
            let text = &self.block.bytes[self.at..];
            let first_line = &text[..line_length(text)];
            let has_hash = text.starts_with(b"#");
            let is_comment = has_hash && !text.get(1).is_some_and(u8::is_ascii_digit);

            let bad_quote = match self.records.read(if is_comment { first_line } else { text }, row)
            {
                Ok(length) => return Ok(length),
                Err(bad_quote) => bad_quote,
            };

            let may_close_later = matches!(bad_quote, BadQuote::Unclosed)
                && !is_comment
                && self.delimiter != Delimiter::Space
                && !self.block.is_last
                && text.len() <= MOST_LINE_BYTES;
            if may_close_later {
                self.next_block()?;
                continue;
            }

            // A quote in a comment, or in a line that is to be left out, may well be open.
            if has_hash || self.options.skips(self.line..=self.line) {
                row.clear();
                row.push(&decode(first_line), Stored::Text);
                return Ok(first_line.len());
            }
            return Err(self.refuse_quote(bad_quote));
        }
    }

    fn refuse_quote(&self, bad_quote: BadQuote) -> Failure {
        let cause = match bad_quote {
            BadQuote::Unclosed => "a quote opens and is never closed",
            BadQuote::Stray => {
                "a quote opens, and runs over other rows to a quote that does not close it"
            }
        };
        self.origin.wrong_at(
            Code::StrayQuote,
            self.line,
            format_args!("{cause}; remove it, or double it"),
        )
    }

    /// A warning if quotes may have hidden data in `row`, which is the `raw` text of so many `lines`.
    fn doubt_about_quotes(&self, row: &Row, raw: &[u8], lines: u64) -> Option<Message> {
        if lines > 1
            && let Some(column) = row.cells().position(|cell| self.holds_rows(cell.text))
        {
            let cause = "a quoted cell holds what look like other rows; if its quotes are stray, \
                remove them";
            let skip = Suggestion::set(Opt::SkipLines, row.line).when("none of it is data");
            return Some(Message::warning(Code::StrayQuote, cause).in_column(column).suggest(skip));
        }
        if self.widest == 1 && raw.trim_ascii() == b"\"\"" && !self.options.skip_empty {
            let cause = "skipped an empty value, and any others like it";
            let skip = Suggestion::option(Opt::SkipEmpty).to("do so without a warning");
            return Some(Message::warning(Code::MissingNumber, cause).in_column(0).suggest(skip));
        }
        None
    }

    /// Between spaces an empty cell leaves no trace, and those after it move to the left.
    fn doubt_about_gaps(&mut self, row: &Row) -> Option<Message> {
        if self.delimiter != Delimiter::Space
            || row.len() == self.spaced_cells
            || row.starts_with_hash()
            || self.options.skips(row.line..=row.line)
            || !row.has_number()
        {
            return None;
        }
        let above = std::mem::replace(&mut self.spaced_cells, row.len());
        if row.len() > above {
            return None;
        }
        let cause = format!(
            "this row has {} where the one above has {above}, so they may be in the wrong columns",
            counted(row.len(), "cell")
        );
        let skip = Suggestion::set(Opt::SkipLines, row.line).to("leave it out");
        Some(Message::warning(Code::RowLength, cause).suggest(skip))
    }

    /// Whether a line of a cell, other than its last, has a number after a delimiter.
    fn holds_rows(&self, cell: &str) -> bool {
        let delimiter = char::from(self.delimiter.byte());
        let mut pieces = cell.lines().rev().skip(1).flat_map(|line| line.split(delimiter).skip(1));
        pieces.any(|piece| Cell { text: piece.trim(), stored: Stored::Text }.is_number())
    }
}

impl Rows for Delimited {
    fn delimiter(&self) -> Option<Delimiter> {
        Some(self.delimiter)
    }

    fn look_ahead(&mut self, pattern: &Pattern) {
        if !self.block.is_last && self.delimiter != Delimiter::Space {
            let blocks = std::mem::replace(&mut self.blocks, Box::new(std::iter::empty()));
            let scanner = Scanner { delimiter: self.delimiter.byte(), pattern: pattern.clone() };
            self.blocks = look_ahead::with_runs(blocks, &scanner);
            scanner.find_runs(&mut self.block, self.at);
        }
    }

    fn take_run(&mut self, is_wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        if self.at == self.block.bytes.len() {
            self.next_block()?;
        }
        let runs = &mut self.block.runs;
        let passed = runs.partition_point(|run| run.bytes.start < self.at);
        runs.drain(..passed);
        let Some(next) = runs.front() else { return Ok(None) };

        // A blank line is no row, so the careful reader would go on past it and into the run.
        let before_run = &self.block.bytes[self.at..next.bytes.start];
        if !before_run.iter().all(|byte| b"\r\n".contains(byte)) {
            return Ok(None);
        }

        let first_line = self.line + line_breaks(before_run);
        match runs.pop_front() {
            Some(run) if is_wanted(&run, first_line) => {
                self.at = run.bytes.end;
                self.line = first_line + run.lines;
                Ok(Some((run, first_line)))
            }
            _ => Ok(None),
        }
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let first_line = self.line;
        while self.at < self.block.bytes.len() || self.next_block()? {
            let length = self.read_record(row)?;
            let raw = &self.block.bytes[self.at..self.at + length];
            let lines = line_breaks(raw);
            row.line = self.line;
            row.after_gap = self.line > first_line;
            self.at += length;
            self.line += lines;

            if !self.has_warned
                && let Some(doubt) =
                    self.doubt_about_quotes(row, raw, lines).or_else(|| self.doubt_about_gaps(row))
            {
                self.origin.report(doubt.at_line(row.line));
                self.has_warned = true;
            }

            // The fences around a block pasted from Markdown are no part of it.
            let is_fence = row.len() == 1 && row.cell(0).text.starts_with("```");
            if row.span() > 0 && !is_fence {
                self.widest = self.widest.max(row.len());
                return Ok(true);
            }
        }
        Ok(false)
    }
}
