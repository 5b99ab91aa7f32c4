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
use crate::budget::workers::cores;
use crate::cli::input::guess::summaries::Sum;
use crate::cli::input::guess::words::may_be_total;
use crate::cli::input::options::{Condition, Mark};
use crate::cli::number::{Number, Numbers};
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
        // Where each cell of the line starts, and then the next line.
        let (mut starts, mut cells) = (vec![from; self.cells + 1], 0);
        let (mut is_quoted, mut is_plain) = (false, true);
        for (chunk, base) in text[from..].chunks(64).zip((from..).step_by(64)) {
            let mut marks = self.marks(chunk);
            while marks != 0 {
                let at = base + marks.trailing_zeros() as usize;
                marks &= marks - 1;
                if text[at] == b'"' {
                    let ends_cell =
                        || matches!(text[at + 1], b'\r' | b'\n') || text[at + 1] == self.delimiter;
                    is_plain &=
                        if is_quoted { ends_cell() } else { starts.get(cells) == Some(&at) };
                    is_quoted = !is_quoted;
                } else if !is_quoted || text[at] == b'\n' {
                    cells += 1;
                    if let Some(start) = starts.get_mut(cells) {
                        *start = at + 1;
                    }
                }
                if text[at] == b'\n' {
                    if is_plain
                        && !is_quoted
                        && cells == self.cells
                        && self.enter(text, &starts, &mut run).is_some()
                    {
                        (run.bytes.end, run.lines) = (at + 1, run.lines + 1);
                    } else {
                        let ended = std::mem::replace(
                            &mut run,
                            Run { bytes: at + 1..at + 1, ..Run::default() },
                        );
                        runs.extend((ended.lines > 0).then_some(ended));
                    }
                    (starts[0], cells, is_quoted, is_plain) = (at + 1, 0, false, true);
                }
            }
        }
        runs.extend((run.lines > 0).then_some(run));
        runs
    }

    /// A bit for each of up to 64 bytes that is a delimiter, a quote or a line feed.
    #[inline(always)]
    fn marks(&self, chunk: &[u8]) -> u64 {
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
    fn enter(&self, text: &[u8], starts: &[usize], run: &mut Run) -> Option<()> {
        let cell = |column: usize| match &text[starts[column]..starts[column + 1] - 1] {
            [b'"', inner @ .., b'"', b'\r'] | [b'"', inner @ .., b'"'] => inner.trim_ascii(),
            bare => bare.trim_ascii(),
        };
        if cell(0).starts_with(b"#") || self.label.is_some_and(|label| may_be_total(cell(label))) {
            return None;
        }
        let (number, place) = bare_number(cell(self.column), self.mark.symbol() as u8)?;
        for (column, Condition { value, is_equal, .. }) in &self.conditions {
            if (Some(cell(*column)).filter(|cell| cell.is_ascii())? == value.as_bytes())
                != *is_equal
            {
                return Some(());
            }
        }
        run.numbers.push(number);
        run.sum = run.sum + Sum { value: number.roughly(), rows: 1, slack: place };
        Some(())
    }
}

/// Digits with at most a minus sign and one decimal mark, and the value of the last decimal place.
#[inline(always)]
fn bare_number(cell: &[u8], mark: u8) -> Option<(Number, f64)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    let (mut digits, mut point) = (0i64, None);
    for (at, &byte) in unsigned.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            _ if byte == mark && point.is_none() && at > 0 => point = Some(at),
            _ => return None,
        }
    }
    let is_negative = unsigned.len() < cell.len();
    let Some(point) = point else {
        let integer = if is_negative { digits.wrapping_neg() } else { digits };
        return (1..=18).contains(&unsigned.len()).then_some((Number::Integer(integer), 0.0));
    };
    // Both parts of this quotient are exact, so it is the nearest double.
    let (real, place) = match POWERS.get(unsigned.len() - 1 - point) {
        Some(power) if unsigned.len() <= 16 => (digits as f64 / power, 1.0 / power),
        _ if point < 16 => (str::from_utf8(unsigned).ok()?.parse().ok()?, f64::MIN_POSITIVE),
        _ => return None,
    };
    Some((Number::Real(if is_negative { -real } else { real }), place))
}
