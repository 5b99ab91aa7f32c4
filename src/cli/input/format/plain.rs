//! Finds the runs of plain rows in a block of text, and their numbers, with no allocation a row.
//!
//! Here a plain row is one whole line with the usual number of cells, no quote but around a cell,
//! nothing that could make it a total or a comment, and bare digits in the wanted column.
//!
//! All that is called for each row is inlined into one function, which [`vectorised`] compiles
//! for the best instructions that the processor has.

use std::collections::VecDeque;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};
use wide::{i8x16, u8x16};

use super::blocks::Block;
use super::digits;
use super::look_ahead::RunFinder;
use super::run::{OpenRun, Pattern, Run};
use crate::cli::input::guess::labels::may_be_summary;
use crate::machine::{bits, vectorised};

/// Finds the rows of delimited text that fit a pattern.
#[derive(Debug, Clone)]
pub(super) struct Scanner {
    pub delimiter: u8,
    pub pattern: Pattern,
}

/// A [`Block`] and its plain rows, where they have been looked for.
#[derive(Default)]
pub(super) struct BlockWithRuns {
    pub bytes: Vec<u8>,
    pub is_last: bool,
    pub runs: VecDeque<Run>,
}

impl From<Block> for BlockWithRuns {
    fn from(Block { bytes, is_last }: Block) -> Self {
        Self { bytes, is_last, runs: VecDeque::new() }
    }
}

impl BlockWithRuns {
    pub fn prepend(&mut self, text: &[u8]) {
        self.bytes.splice(..0, text.iter().copied());
        for run in &mut self.runs {
            run.bytes.start += text.len();
            run.bytes.end += text.len();
        }
    }
}

/// What 64 bytes hold, as a bit for each. The lowest bit is for the first byte.
struct Window {
    delimiters: u64,
    /// Quotes and line feeds.
    stops: u64,
}

impl RunFinder for Scanner {
    fn find_runs(&self, block: &mut BlockWithRuns, from: usize) {
        let text = &block.bytes[..];
        // Here only a line feed ends a line.
        let has_lone_return =
            || memchr_iter(b'\r', text).any(|at| text.get(at + 1) != Some(&b'\n'));
        if block.is_last || has_lone_return() {
            return;
        }
        block.runs = vectorised(
            #[inline(always)]
            || self.runs(text, from),
        );
    }
}

impl Scanner {
    #[inline(always)]
    fn runs(&self, text: &[u8], from: usize) -> VecDeque<Run> {
        let mut runs = VecDeque::new();
        let mut open = OpenRun::default();
        let mut ends = vec![0; self.pattern.cells];
        let mut run_start = from;
        let mut start = from;

        while start < text.len() {
            if let Some(line_feed) = self.split(text, start, &mut ends)
                && self.add_if_plain(Line { text, start, ends: &ends }, &mut open)
            {
                start = line_feed + 1;
            } else {
                open.close(run_start..start, &mut runs);
                start = memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end + 1);
                run_start = start;
            }
        }
        open.close(run_start..start, &mut runs);
        runs
    }

    /// Sets `ends` to where the cells of a line end, and returns the last. Gives nothing unless
    /// there are just so many, and each quote opens or closes a cell.
    #[inline(always)]
    fn split(&self, text: &[u8], start: usize, ends: &mut [usize]) -> Option<usize> {
        let mut at = start;
        let mut cells = 0;
        loop {
            let Window { delimiters, stops } = self.window(text.get(at..)?);
            let before_first_stop = stops.wrapping_sub(1) & !stops;
            for place in bits(delimiters & before_first_stop) {
                *ends.get_mut(cells)? = at + place;
                cells += 1;
            }

            // On to the first stop, or past the window if it has none.
            at += stops.trailing_zeros() as usize;
            if stops == 0 {
                continue;
            }
            if text[at] == b'\n' {
                *ends.get_mut(cells)? = at;
                return (cells + 1 == ends.len()).then_some(at);
            }

            // The stop is a quote. It and the next must enclose a whole cell, within the line.
            let cell_start = cells.checked_sub(1).map_or(start, |last| ends[last] + 1);
            let close = at + 1 + memchr2(b'"', b'\n', &text[at + 1..])?;
            let ends_cell = text[close] == b'"'
                && [self.delimiter, b'\r', b'\n'].contains(text.get(close + 1)?);
            if at != cell_start || !ends_cell {
                return None;
            }
            at = close + 1;
        }
    }

    /// Looks at the first 64 bytes of `text`, 16 at a time.
    #[inline(always)]
    fn window(&self, text: &[u8]) -> Window {
        let bytes: [u8; 64] = match text.first_chunk() {
            Some(&bytes) => bytes,
            None => std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)),
        };
        let mut delimiters = 0;
        let mut stops = 0;
        for &lane in bytes.as_chunks::<16>().0.iter().rev() {
            let equal_to = |byte| u8x16::new(lane).cmp_eq(u8x16::splat(byte));
            let mask = |found: u8x16| bytemuck::cast::<_, i8x16>(found).move_mask() as u64;
            delimiters = delimiters << 16 | mask(equal_to(self.delimiter));
            stops = stops << 16 | mask(equal_to(b'"') | equal_to(b'\n'));
        }
        Window { delimiters, stops }
    }

    /// Adds a line to the run. Returns false, with nothing added, if it needs the careful reader.
    #[inline(always)]
    fn add_if_plain(&self, line: Line, open: &mut OpenRun) -> bool {
        let pattern = &self.pattern;
        if !self.is_surely_data(line) {
            return false;
        }
        let range = line.range(pattern.column);
        let is_empty = range.is_empty();
        let number = digits::read(line.text, range, pattern.mark.symbol() as u8);
        // A row that is blank but for its delimiters is no row at all.
        if number.is_none() && (!is_empty || line.is_blank()) {
            return false;
        }
        open.add(
            pattern,
            number,
            #[inline(always)]
            |column| line.cell(column),
        )
    }

    /// Whether the judge of rows would take this one for data, with no doubt.
    #[inline(always)]
    fn is_surely_data(&self, line: Line) -> bool {
        let Pattern { column, ref name_columns, ref digit_columns, .. } = self.pattern;
        if line.may_be_comment() {
            return false;
        }
        // Most cells show what they are by their outermost bytes, and need no trimming.
        let mut start = line.start;
        for (other, &end) in line.ends.iter().enumerate() {
            let first = line.text[start];
            let is_wordless =
                first == b'/' || first.is_ascii_digit() && line.text[end - 1].is_ascii_digit();
            if !is_wordless && other != column && may_be_summary(line.cell(other)) {
                return false;
            }
            start = end + 1;
        }
        for &id in digit_columns {
            let is_digits = line.first_byte(id).is_ascii_digit()
                || line.cell(id).first().is_none_or(u8::is_ascii_digit);
            if !is_digits {
                return false;
            }
        }
        for &name in name_columns {
            let first = line.first_byte(name);
            if first == b'/' || first.is_ascii_alphanumeric() || is_surely_filled(line.cell(name)) {
                return true;
            }
        }
        name_columns.is_empty()
    }
}

/// Whether something is left of a cell once it is trimmed.
#[inline(always)]
fn is_surely_filled(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_graphic)
        || str::from_utf8(cell).is_ok_and(|text| text.contains(char::is_alphanumeric))
}

#[derive(Clone, Copy)]
struct Line<'a, 'b> {
    /// The whole block.
    text: &'a [u8],
    start: usize,
    /// Where each cell ends.
    ends: &'b [usize],
}

impl<'a> Line<'a, '_> {
    /// Whether it starts with "#", or with padding and quotes that could hide one.
    #[inline(always)]
    fn may_be_comment(self) -> bool {
        matches!(
            self.text[self.start..],
            [b'#', ..] | [b' ' | b'\t' | b'"', b'#' | b' ' | b'\t' | b'"', ..]
        )
    }

    /// With any padding or quote. That of an empty cell is the delimiter or the line's end.
    #[inline(always)]
    fn first_byte(self, column: usize) -> u8 {
        self.text[self.cell_start(column)]
    }

    #[inline(always)]
    fn cell_start(self, column: usize) -> usize {
        column.checked_sub(1).map_or(self.start, |before| self.ends[before] + 1)
    }

    fn is_blank(self) -> bool {
        !(0..self.ends.len()).any(|column| is_surely_filled(self.cell(column)))
    }

    #[inline(always)]
    fn cell(self, column: usize) -> &'a [u8] {
        &self.text[self.range(column)]
    }

    /// Where a cell is, less its padding and its quotes.
    #[inline(always)]
    fn range(self, column: usize) -> Range<usize> {
        let mut start = self.cell_start(column);
        let mut end = self.ends[column];
        // The first comparison alone rules out digits and letters.
        let is_padding = |byte: u8| byte <= b'"' && (byte == b'"' || byte.is_ascii_whitespace());
        while start < end && is_padding(self.text[start]) {
            start += 1;
        }
        while start < end && is_padding(self.text[end - 1]) {
            end -= 1;
        }
        start..end
    }
}
