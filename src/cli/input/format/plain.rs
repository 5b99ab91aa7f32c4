//! Finds the runs of plain rows in a block of text, and their numbers, with no allocation a row.
//!
//! A plain row is one whole line with the usual number of cells, no quote but around a cell, no
//! label like a total's, and bare digits in the wanted column. It reads the same in any context.
//! So threads may look ahead for such rows, and leave every other to the careful reader.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, mpsc};

use memchr::{memchr, memchr_iter, memchr2};
use wide::{i8x16, u8x16};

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
    /// The column that sorts the numbers into groups.
    pub group: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(super) bytes: Range<usize>,
    pub lines: u64,
    /// Of the rows that met the conditions, unless they are in groups.
    pub numbers: Numbers,
    /// In order of first appearance.
    pub groups: Vec<(String, Numbers)>,
    pub sum: Sum,
}

impl Run {
    pub fn has_reals(&self) -> bool {
        self.groups
            .iter()
            .map(|(_, numbers)| numbers)
            .chain([&self.numbers])
            .any(|numbers| !numbers.reals.is_empty())
    }
}

/// Where each label stands among a run's groups.
type Places<'a> = foldhash::HashMap<&'a [u8], usize>;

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
        let (mut ends, mut start, mut places) = (vec![0; self.cells], from, Places::default());
        while start < text.len() {
            if let Some(end) = self.split(text, start, &mut ends)
                && self.enter(Line { text, start, ends: &ends }, &mut run, &mut places).is_some()
            {
                (start, run.lines) = (end + 1, run.lines + 1);
                continue;
            }
            run.bytes.end = start;
            start = memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end + 1);
            places.clear();
            let ended = std::mem::replace(&mut run, Run { bytes: start..start, ..Run::default() });
            runs.extend((ended.lines > 0).then_some(ended));
        }
        run.bytes.end = start;
        runs.extend((run.lines > 0).then_some(run));
        runs
    }

    /// Sets `ends` to where the cells of a line end, and returns the last. Gives nothing unless
    /// there are just so many, and each quote opens or closes a cell.
    #[inline(always)]
    fn split(&self, text: &[u8], start: usize, ends: &mut [usize]) -> Option<usize> {
        let (mut at, mut cells) = (start, 0);
        loop {
            let (mut delimiters, stops) = self.window(text.get(at..)?);
            delimiters &= stops.wrapping_sub(1) & !stops;
            while delimiters != 0 {
                *ends.get_mut(cells)? = at + delimiters.trailing_zeros() as usize;
                (cells, delimiters) = (cells + 1, delimiters & (delimiters - 1));
            }
            at += stops.trailing_zeros() as usize;
            if stops == 0 {
                continue;
            } else if text[at] == b'\n' {
                *ends.get_mut(cells)? = at;
                return (cells + 1 == ends.len()).then_some(at);
            }
            let close = at + 1 + memchr2(b'"', b'\n', &text[at + 1..])?;
            let opens = at == cells.checked_sub(1).map_or(start, |last| ends[last] + 1);
            let closes = text[close] == b'"'
                && [self.delimiter, b'\r', b'\n'].contains(text.get(close + 1)?);
            at = (opens && closes).then_some(close + 1)?;
        }
    }

    /// For the first 64 bytes, a bit for each delimiter, and one for each quote or line feed.
    #[inline(always)]
    fn window(&self, text: &[u8]) -> (u64, u64) {
        let bytes: [u8; 64] = match text.first_chunk() {
            Some(&bytes) => bytes,
            None => std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)),
        };
        let (mut delimiters, mut stops) = (0, 0);
        for &lane in bytes.as_chunks::<16>().0.iter().rev() {
            let is = |byte| u8x16::new(lane).cmp_eq(u8x16::splat(byte));
            let bits = |found: u8x16| bytemuck::cast::<_, i8x16>(found).move_mask() as u64;
            (delimiters, stops) = (
                delimiters << 16 | bits(is(self.delimiter)),
                stops << 16 | bits(is(b'"') | is(b'\n')),
            );
        }
        (delimiters, stops)
    }

    /// Adds a line to the run, unless it needs the careful reader.
    #[inline(always)]
    fn enter<'a>(&self, line: Line<'a, '_>, run: &mut Run, places: &mut Places<'a>) -> Option<()> {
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
        match self.group.map(|column| &line.text[line.cell(column)]) {
            None => run.numbers.push(number),
            Some(label) => {
                let place = places.get(label).copied().or_else(|| {
                    run.groups.push((
                        str::from_utf8(label).ok().filter(|label| label.is_ascii())?.to_owned(),
                        Numbers::default(),
                    ));
                    places.insert(label, run.groups.len() - 1);
                    Some(run.groups.len() - 1)
                })?;
                run.groups[place].1.push(number);
            }
        }
        run.sum = run.sum + Sum { value: number.roughly(), rows: 1, slack: place };
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Line<'a, 'b> {
    /// The whole block.
    text: &'a [u8],
    start: usize,
    ends: &'b [usize],
}

impl Line<'_, '_> {
    /// Where a cell is, less its padding and its quotes.
    #[inline(always)]
    fn cell(self, column: usize) -> Range<usize> {
        let mut start = column.checked_sub(1).map_or(self.start, |before| self.ends[before] + 1);
        let mut end = self.ends[column];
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
