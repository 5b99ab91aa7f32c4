//! Finds the runs of plain rows in a block of text, and their numbers, with no allocation a row.
//!
//! A plain row is one whole line with the usual number of cells, no quote but around a cell, no
//! label like a total's, and bare digits in the wanted column. It reads the same in any context.
//! So threads may look ahead for such rows, and leave every other to the careful reader.
//!
//! All that is called for each row is inlined into one function, which [`vectorised`] compiles
//! for the best instructions that the processor has.

use std::collections::VecDeque;
use std::ops::Range;

use indexmap::IndexMap;
use memchr::{memchr, memchr_iter, memchr2};
use wide::{i8x16, u8x16};

use super::blocks::Block;
use super::digits;
use crate::cli::input::guess::summaries::Sum;
use crate::cli::input::guess::words::may_be_total;
use crate::cli::input::options::{Condition, Mark};
use crate::cli::number::Numbers;
use crate::machine::vectorised;

/// What the head of a table has shown that its rows are like.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub delimiter: u8,
    /// How many cells a row has.
    pub cells: usize,
    /// The column of the numbers.
    pub column: usize,
    pub mark: Mark,
    /// The first column of text.
    pub label: Option<usize>,
    /// Each with the position of its column.
    pub conditions: Vec<(usize, Condition)>,
    /// The column that sorts the numbers into groups.
    pub group: Option<usize>,
}

/// Plain rows that follow each other.
#[derive(Debug, Default)]
pub(crate) struct Run {
    /// Where they are in their block.
    pub(super) bytes: Range<usize>,
    pub lines: u64,
    /// Of the rows that met the conditions, unless they are in groups.
    pub numbers: Numbers,
    /// Each label with its numbers, in order of first appearance.
    pub groups: Vec<(String, Numbers)>,
    pub sum: Sum,
}

impl Run {
    pub fn has_reals(&self) -> bool {
        !self.numbers.reals.is_empty()
            || self.groups.iter().any(|(_, numbers)| !numbers.reals.is_empty())
    }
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

/// A run that is still growing. Its groups' labels are ASCII, and borrowed from the block.
#[derive(Default)]
struct OpenRun<'a> {
    run: Run,
    groups: IndexMap<&'a [u8], Numbers, foldhash::fast::RandomState>,
}

impl OpenRun<'_> {
    /// Adds the run, which spans `bytes`, to `runs` unless it is empty. Then starts afresh.
    #[inline(always)]
    fn close(&mut self, bytes: Range<usize>, runs: &mut VecDeque<Run>) {
        if self.run.lines == 0 {
            return;
        }
        let mut run = std::mem::take(&mut self.run);
        run.bytes = bytes;
        for (label, numbers) in self.groups.drain(..) {
            run.groups.push((String::from_utf8_lossy(label).into_owned(), numbers));
        }
        runs.push_back(run);
    }
}

/// What 64 bytes hold, as a bit for each. The lowest bit is for the first byte.
struct Window {
    delimiters: u64,
    /// Quotes and line feeds.
    stops: u64,
}

impl Pattern {
    /// Sets the block's runs, from a position on. The last block has none, since totals stand there.
    pub(super) fn find_runs(&self, block: &mut BlockWithRuns, from: usize) {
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

    #[inline(always)]
    fn runs(&self, text: &[u8], from: usize) -> VecDeque<Run> {
        let mut runs = VecDeque::new();
        let mut open = OpenRun::default();
        let mut ends = vec![0; self.cells];
        let mut run_start = from;
        let mut start = from;

        while start < text.len() {
            if let Some(line_feed) = self.split(text, start, &mut ends)
                && self.add_if_plain(Line { text, start, ends: &ends }, &mut open)
            {
                open.run.lines += 1;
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
            let Window { mut delimiters, stops } = self.window(text.get(at..)?);
            let before_first_stop = stops.wrapping_sub(1) & !stops;
            delimiters &= before_first_stop;
            while delimiters != 0 {
                *ends.get_mut(cells)? = at + delimiters.trailing_zeros() as usize;
                cells += 1;
                // Clears the lowest bit.
                delimiters &= delimiters - 1;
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
            let bits = |found: u8x16| bytemuck::cast::<_, i8x16>(found).move_mask() as u64;
            delimiters = delimiters << 16 | bits(equal_to(self.delimiter));
            stops = stops << 16 | bits(equal_to(b'"') | equal_to(b'\n'));
        }
        Window { delimiters, stops }
    }

    /// Adds a line's number to the run, if it meets the conditions. Returns false, with nothing
    /// added, if the line needs the careful reader.
    #[inline(always)]
    fn add_if_plain<'a>(&self, line: Line<'a, '_>, open: &mut OpenRun<'a>) -> bool {
        if let Some(label) = self.label
            && may_be_total(line.cell(label))
        {
            return false;
        }
        if line.may_be_comment() {
            return false;
        }
        let mark = self.mark.symbol() as u8;
        let Some((number, slack)) = digits::read(line.text, line.range(self.column), mark) else {
            return false;
        };

        // Text beyond ASCII has to be decoded and trimmed before it can be compared.
        for (column, condition) in &self.conditions {
            let cell = line.cell(*column);
            if !cell.is_ascii() {
                return false;
            }
            if !condition.is_met_by(cell) {
                return true;
            }
        }

        if let Some(column) = self.group {
            let label = line.cell(column);
            match open.groups.get_mut(label) {
                Some(numbers) => numbers.push(number),
                None if label.is_ascii() => open.groups.entry(label).or_default().push(number),
                None => return false,
            }
        } else {
            open.run.numbers.push(number);
        }
        open.run.sum = open.run.sum + Sum { value: number.roughly(), rows: 1, slack };
        true
    }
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

    #[inline(always)]
    fn cell(self, column: usize) -> &'a [u8] {
        &self.text[self.range(column)]
    }

    /// Where a cell is, less its padding and its quotes.
    #[inline(always)]
    fn range(self, column: usize) -> Range<usize> {
        let mut start = column.checked_sub(1).map_or(self.start, |before| self.ends[before] + 1);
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
