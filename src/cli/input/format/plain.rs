//! Finds the runs of plain rows in a block of text, and their numbers, with no allocation a row.
//!
//! A plain row is one whole line with the usual number of cells, no quote but around a cell, no
//! label like a total's, and bare digits in the wanted column. It reads the same in any context.
//! So threads may look ahead for such rows, and leave every other to the careful reader.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, mpsc};

use memchr::memchr_iter;

use super::blocks::Block;
use super::digits;
use crate::budget::workers::cores;
use crate::cli::input::guess::summaries::Sum;
use crate::cli::input::guess::words::may_be_total;
use crate::cli::input::options::{Condition, Mark};
use crate::cli::number::Numbers;
use crate::machine::vectorised;

/// What the head of a table has shown that its rows are like.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub delimiter: u8,
    pub cells: usize,
    pub column: usize,
    pub mark: Mark,
    /// The first column of text.
    pub label: Option<usize>,
    pub conditions: Vec<(usize, Condition)>,
}

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(super) bytes: Range<usize>,
    pub lines: u64,
    /// Of the rows that met the conditions.
    pub numbers: Numbers,
    pub sum: Sum,
}

/// Reads blocks ahead on other threads, and gives them back in order with their runs.
pub(super) fn in_parallel(
    blocks: impl Iterator<Item = io::Result<Block>> + Send + 'static,
    pattern: &Pattern,
) -> impl Iterator<Item = io::Result<Block>> + Send + 'static {
    /// Enough for the threads to go on while a batch is being counted.
    const BLOCKS_AHEAD: usize = 32;
    const MOST_THREADS: usize = 8;

    let (queue, promised) = mpsc::sync_channel(BLOCKS_AHEAD);
    let shared = Arc::new(Mutex::new((blocks, queue)));
    for _ in 0..cores().min(MOST_THREADS) {
        let (shared, pattern) = (Arc::clone(&shared), pattern.clone());
        let take = move || {
            let (blocks, queue) = &mut *shared.lock().ok()?;
            let (block, (keep, promise)) = (blocks.next()?, mpsc::sync_channel(1));
            queue.send(promise).ok().map(|()| (block, keep))
        };
        // Where no thread can be had, the consumer below does the reading.
        let _ = std::thread::Builder::new().spawn(move || {
            while let Some((mut block, keep)) = take() {
                block.iter_mut().for_each(|block| pattern.find_runs(block, 0));
                let _ = keep.send(block);
            }
        });
    }
    let alone =
        Arc::into_inner(shared).and_then(|alone| alone.into_inner().ok()).map(|(blocks, _)| blocks);
    let lost = || Err(io::Error::other("a reading thread failed"));
    promised
        .into_iter()
        .map(move |promise| promise.recv().unwrap_or_else(|_| lost()))
        .chain(alone.into_iter().flatten())
}

impl Pattern {
    /// Sets the block's runs, from a position on. The last block has none, since totals stand there.
    pub(super) fn find_runs(&self, block: &mut Block, from: usize) {
        let text = &block.bytes[..];
        if !block.is_last && memchr_iter(b'\r', text).all(|at| text.get(at + 1) == Some(&b'\n')) {
            block.runs = vectorised(
                #[inline(always)]
                || self.runs(text, from),
            )
            .into();
        }
    }

    #[inline(always)]
    fn runs(&self, text: &[u8], from: usize) -> Vec<Run> {
        let (mut runs, mut run) = (Vec::new(), Run { bytes: from..from, ..Run::default() });
        let (marks, mut unquoted) = (self.marks(text, from), Vec::new());
        let (mut marks, mut start) = (&marks[..], from);
        while !marks.is_empty() {
            let is = |byte: u8| move |&at: &u32| text[at as usize] == byte;
            let (ends, count) = match marks.get(..self.cells) {
                Some(ends @ [inner @ .., last])
                    if is(b'\n')(last) && inner.iter().all(is(self.delimiter)) =>
                {
                    (ends, self.cells)
                }
                _ => {
                    let count =
                        marks.iter().position(is(b'\n')).map_or(marks.len(), |last| last + 1);
                    self.unquote(text, start, &marks[..count], &mut unquoted);
                    (&unquoted[..], count)
                }
            };
            let next = marks[count - 1] as usize + 1;
            if ends.len() == self.cells
                && self.enter(Line { text, start, ends }, &mut run).is_some()
            {
                (run.bytes.end, run.lines) = (next, run.lines + 1);
            } else {
                let ended =
                    std::mem::replace(&mut run, Run { bytes: next..next, ..Run::default() });
                runs.extend((ended.lines > 0).then_some(ended));
            }
            (marks, start) = (&marks[count..], next);
        }
        runs.extend((run.lines > 0).then_some(run));
        runs
    }

    /// Sets `ends` to where the cells of a line end, or to nothing unless each of its quotes
    /// opens or closes a cell.
    fn unquote(&self, text: &[u8], mut start: usize, marks: &[u32], ends: &mut Vec<u32>) {
        ends.clear();
        let mut is_quoted = false;
        for &mark in marks {
            let at = mark as usize;
            let ends_cell = || {
                text.get(at + 1).is_some_and(|next| [self.delimiter, b'\r', b'\n'].contains(next))
            };
            match (text[at], is_quoted) {
                (b'"', false) if at == start => is_quoted = true,
                (b'"', true) if ends_cell() => is_quoted = false,
                (b'"', _) | (b'\n', true) => return ends.clear(),
                (_, true) => {}
                (_, false) => {
                    ends.push(mark);
                    start = at + 1;
                }
            }
        }
    }

    /// Where the delimiters, the quotes and the line feeds are.
    #[inline(always)]
    fn marks(&self, text: &[u8], from: usize) -> Vec<u32> {
        let mut marks = Vec::with_capacity(text.len() / 4);
        for (chunk, base) in text[from..].chunks(64).zip((from as u32..).step_by(64)) {
            let mut bits = self.mark_bits(chunk);
            let count = marks.len() + bits.count_ones() as usize;
            // Taking too many and dropping the rest is quicker than a branch for each.
            while bits != 0 {
                let mut next = [base; 12];
                for at in &mut next {
                    *at += bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                marks.extend_from_slice(&next);
            }
            marks.truncate(count);
        }
        marks
    }

    /// A bit for each of up to 64 bytes that is a mark.
    #[inline(always)]
    fn mark_bits(&self, chunk: &[u8]) -> u64 {
        let mut padded = [0; 64];
        let bytes: &[u8; 64] = chunk.try_into().unwrap_or_else(|_| {
            padded[..chunk.len()].copy_from_slice(chunk);
            &padded
        });
        let mut flags = [0u8; 64];
        for (flag, &byte) in flags.iter_mut().zip(bytes) {
            *flag = u8::from((byte == self.delimiter) | (byte == b'"') | (byte == b'\n'));
        }
        // The product gathers the low bit of each of eight bytes into its top byte.
        let gather =
            |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |marks, flags| marks << 8 | gather(flags))
    }

    /// Adds a line to the run, unless it needs the careful reader.
    #[inline(always)]
    fn enter(&self, line: Line, run: &mut Run) -> Option<()> {
        let is_total = match self.label {
            Some(label) => may_be_total(&line.text[line.cell(label)]),
            None => false,
        };
        if is_total
            || matches!(
                line.text[line.start..],
                [b'#', ..] | [b' ' | b'\t' | b'"', b'#' | b' ' | b'\t' | b'"', ..]
            )
        {
            return None;
        }
        let (number, place) =
            digits::read(line.text, line.cell(self.column), self.mark.symbol() as u8)?;
        for (column, Condition { value, is_equal, .. }) in &self.conditions {
            let cell = Some(&line.text[line.cell(*column)]).filter(|cell| cell.is_ascii())?;
            if (cell == value.as_bytes()) != *is_equal {
                return Some(());
            }
        }
        run.numbers.push(number);
        run.sum = run.sum + Sum { value: number.roughly(), rows: 1, slack: place };
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// The whole block.
    text: &'a [u8],
    start: usize,
    ends: &'a [u32],
}

impl Line<'_> {
    /// Where a cell is, less its padding and its quotes.
    #[inline(always)]
    fn cell(self, column: usize) -> Range<usize> {
        let mut start =
            column.checked_sub(1).map_or(self.start, |before| self.ends[before] as usize + 1);
        let mut end = self.ends[column] as usize;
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
