//! Rows from JSON lines: an object a line, whose keys are the columns.

use std::ops::Range;

use memchr::memchr;

use super::cells::ObjectReader;
use super::plain::PlainObjects;
use super::scan::Scanner;
use super::survey::survey;
use crate::cli::input::Origin;
use crate::cli::input::format::blocks::Blocks;
use crate::cli::input::format::look_ahead::{self, BlockStream, RunFinder};
use crate::cli::input::format::plain::BlockWithRuns;
use crate::cli::input::format::{Named, Pattern, Rows, Run};
use crate::cli::input::row::Row;
use crate::cli::input::source::Source;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};

pub(crate) struct JsonLines {
    origin: Origin,
    options: Options,
    objects: ObjectReader,
    blocks: BlockStream,
    block: BlockWithRuns,
    /// Where in the block the next line starts.
    at: usize,
    /// The number of the next line.
    line: u64,
}

impl JsonLines {
    pub fn open(Source { origin, bytes, .. }: Source, options: &Options, named: &Named) -> Self {
        let mut blocks = Blocks::new(bytes);
        let (keys, surveyed) = survey(&mut blocks, options, named, &origin);
        let blocks = surveyed.into_iter().chain(blocks);
        Self {
            objects: ObjectReader::new(origin.clone(), keys),
            origin,
            options: options.clone(),
            blocks: Box::new(blocks.map(|block| block.map(BlockWithRuns::from))),
            block: BlockWithRuns::default(),
            at: 0,
            line: 1,
        }
    }

    /// Passes over blank lines, and gives the place in the block of the next other, if there is one.
    fn next_filled_line(&mut self) -> Outcome<Option<Range<usize>>> {
        loop {
            let rest = &self.block.bytes[self.at..];
            if rest.is_empty() {
                let Some(next) = self.blocks.next() else { return Ok(None) };
                self.block =
                    next.map_err(|error| self.origin.wrong_at(Code::CannotRead, self.line, error))?;
                self.at = 0;
                continue;
            }
            let length = memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            if !rest[..length].trim_ascii().is_empty() {
                return Ok(Some(self.at..self.at + length));
            }
            self.at += length;
            self.line += 1;
        }
    }

    fn refuse(&self, text: &[u8], line: u64) -> Failure {
        let text = text.trim_ascii_end();
        let fault = super::fault(text).filter(|_| text.trim_ascii_start().starts_with(b"{"));
        let fault = fault.map_or(String::new(), |(cause, _)| format!(" ({cause})"));
        let cause = format!(
            "this is not one JSON object on a line of its own{fault}; \
            `jq -cR 'fromjson? | objects'` keeps only the lines that are"
        );
        let skip = Suggestion::set(Opt::SkipLines, line).when("this line is no data");
        self.origin.refuse(Message::error(Code::DamagedFile, cause).at_line(line).suggest(skip))
    }
}

impl Rows for JsonLines {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.objects.titles)
    }

    fn look_ahead(&mut self, pattern: &Pattern) {
        // A table with no keys at all has one column, which is none of ours.
        if self.block.is_last || pattern.cells > self.objects.titles.len() {
            return;
        }
        let finder = PlainObjects { keys: self.objects.keys.clone(), pattern: pattern.clone() };
        let blocks = std::mem::replace(&mut self.blocks, Box::new(std::iter::empty()));
        self.blocks = look_ahead::with_runs(blocks, &finder);
        finder.find_runs(&mut self.block, self.at);
    }

    fn take_run(&mut self, is_wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        if self.options.skips_all_from(self.line) || self.next_filled_line()?.is_none() {
            return Ok(None);
        }
        let runs = &mut self.block.runs;
        let passed = runs.partition_point(|run| run.bytes.start < self.at);
        runs.drain(..passed);
        if runs.front().is_none_or(|run| run.bytes.start != self.at) {
            return Ok(None);
        }

        let first_line = self.line;
        match runs.pop_front() {
            Some(run) if is_wanted(&run, first_line) => {
                self.at = run.bytes.end;
                self.line += run.lines;
                Ok(Some((run, first_line)))
            }
            _ => Ok(None),
        }
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        while let Some(range) = self.next_filled_line()? {
            let line = self.line;
            if self.options.skips_all_from(line) {
                break;
            }
            self.at = range.end;
            self.line += 1;
            if self.options.skips(line..=line) {
                continue;
            }

            row.clear();
            row.line = line;
            let text = &self.block.bytes[range];
            return match self.objects.read(Scanner { text }, row) {
                Some(()) => Ok(true),
                None => Err(self.refuse(text, line)),
            };
        }
        Ok(false)
    }
}
