//! Delimited text, such as CSV.
//!
//! A quote opens a quoted field only at the start of a field, and is text anywhere else. A quoted
//! field that goes on after its closing quote is text with its quotes, as a nickname is.

use memchr::{memchr, memchr2, memrchr};
use wide::{i8x16, u8x16};

use super::batch::{Batch, Stored};
use super::blocks::{Block, Blocks, line_breaks, whole_lines};
use super::contents::{Chunk, Chunks, Contents, Kind, Visit, Wanted};
use super::source::Source;
use super::spaced;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Lines, Opt};
use crate::machine::vectorised;

/// A quote that is open on a `skipped` line, or in a comment, closes at the end of that line.
pub(in crate::cli) fn open(text: Source, delimiter: Delimiter, skipped: Lines) -> Contents {
    let last_record_end = move |lines: &[u8]| match delimiter {
        Delimiter::Space => Some(lines.len()),
        _ => last_record_end(lines, delimiter.byte()),
    };
    let chunks: Chunks = Box::new(Blocks::new(text.bytes, last_record_end).map(move |block| {
        Ok(Box::new(Records { block: block?, delimiter, skipped: skipped.clone() })
            as Box<dyn Chunk>)
    }));
    Contents { chunks, kind: Kind::Delimited(delimiter), notes: Vec::new() }
}

/// The rows of some text, up to any error.
pub(in crate::cli) fn split(lines: &[u8], delimiter: Delimiter) -> Batch<'_> {
    // The error shows again, with its line, when the table is read.
    rows(lines, 1, delimiter, &Lines::default()).0
}

struct Records {
    block: Block,
    delimiter: Delimiter,
    skipped: Lines,
}

impl Chunk for Records {
    fn decode(&self, _: Wanted, visit: &mut Visit) -> Outcome<()> {
        let Block { bytes, first_line } = &self.block;
        let (batch, end) = rows(bytes, *first_line, self.delimiter, &self.skipped);
        if visit(&batch).is_break() { Ok(()) } else { end }
    }
}

/// The rows up to any error, and that error.
fn rows<'a>(
    text: &'a [u8],
    first_line: u64,
    delimiter: Delimiter,
    skipped: &Lines,
) -> (Batch<'a>, Outcome<()>) {
    // With no quotes or carriage returns, each mark ends a field.
    if delimiter != Delimiter::Space && memchr2(b'"', b'\r', text).is_none() {
        let batch = vectorised(
            #[inline(always)]
            || Batch::of_lines(text, first_line, &Marks::new(text, delimiter.byte()).all()),
        );
        return (batch, Ok(()));
    }
    let mut batch = Batch::new(text);
    let end = add_rows(text, first_line, delimiter, skipped, &mut batch);
    (batch, end)
}

fn add_rows(
    text: &[u8],
    first_line: u64,
    delimiter: Delimiter,
    skipped: &Lines,
    batch: &mut Batch,
) -> Outcome<()> {
    let added = match delimiter {
        Delimiter::Space => spaced::add_rows(text, first_line, skipped, batch),
        _ => vectorised(
            #[inline(always)]
            || add_delimited_rows(text, first_line, delimiter.byte(), skipped, batch),
        ),
    };
    added.map_err(|line| {
        let text = "a quote opens on this line and is not closed properly; remove it, or double it";
        let skip = Suggestion::set(Opt::SkipLines, line).to("leave this line out");
        Message::error(Code::StrayQuote, text).at_line(line).suggest(skip).into()
    })
}

/// An error is the line of a row with a stray quote.
#[inline(always)]
fn add_delimited_rows(
    text: &[u8],
    mut line: u64,
    delimiter: u8,
    skipped: &Lines,
    batch: &mut Batch,
) -> Result<(), u64> {
    let mut marks = Marks::new(text, delimiter);
    let mut row_start = 0;
    let mut lines_in_quotes = 0;
    let mut start = 0;
    while let Some(mut end) = marks.next() {
        let mut quoted = None;
        while text[end] == b'"' {
            if quoted.is_none() && is_blank(&text[start..end]) {
                let is_one_line = text[row_start] == b'#' || skipped.contains(line);
                quoted = marks.quoted_field(end, is_one_line);
                if quoted.is_none() && !is_one_line {
                    return Err(line);
                }
            }
            let Some(next) = marks.next() else { return Ok(()) };
            end = next;
        }

        match quoted {
            Some(field) if is_blank(&text[field.close + 1..end]) => {
                let inside = field.open + 1..field.close;
                if field.has_line_break {
                    lines_in_quotes += line_breaks(&text[inside.clone()]);
                }
                if field.has_doubled_quote {
                    batch.push_copy(&with_single_quotes(&text[inside]), Stored::Text);
                } else {
                    batch.push(inside, Stored::Text);
                }
            }
            Some(field) if field.has_line_break => return Err(line),
            _ => batch.push(start..end, Stored::Text),
        }

        start = end + 1;
        if text[end] != delimiter {
            if text[end] == b'\r' && text.get(start) == Some(&b'\n') {
                marks.next();
                start += 1;
            }
            batch.end_row(line);
            line += 1 + std::mem::take(&mut lines_in_quotes);
            row_start = start;
        }
    }
    Ok(())
}

#[inline(always)]
fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b' ' | b'\t'))
}

fn with_single_quotes(mut doubled: &[u8]) -> Vec<u8> {
    let mut single = Vec::with_capacity(doubled.len());
    while let Some(quote) = memchr(b'"', doubled) {
        single.extend_from_slice(&doubled[..=quote]);
        doubled = &doubled[quote + 2..];
    }
    single.extend_from_slice(doubled);
    single
}

#[derive(Clone, Copy)]
struct QuotedField {
    open: usize,
    close: usize,
    has_doubled_quote: bool,
    has_line_break: bool,
}

/// The positions of the delimiters, quotes and line breaks in a text, found 64 bytes at a time.
#[derive(Clone, Copy)]
struct Marks<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// Where the next window starts.
    window_end: usize,
    /// A bit for each mark that is left in the present window.
    bits: u64,
}

impl<'a> Marks<'a> {
    fn new(text: &'a [u8], delimiter: u8) -> Self {
        Self { text, delimiter, window_end: 0, bits: 0 }
    }

    /// Moves on to the next window.
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        let rest = self.text.get(self.window_end..)?;
        self.bits = match rest.first_chunk() {
            Some(window) => self.marks_in(window),
            None => self.marks_in(&std::array::from_fn(|at| *rest.get(at).unwrap_or(&0))),
        };
        self.window_end += 64;
        Some(())
    }

    #[inline(always)]
    fn marks_in(&self, window: &[u8; 64]) -> u64 {
        let mut bits = 0;
        for &lane in window.as_chunks::<16>().0.iter().rev() {
            let equal_to = |byte| u8x16::new(lane).cmp_eq(u8x16::splat(byte));
            let found =
                equal_to(self.delimiter) | equal_to(b'"') | equal_to(b'\n') | equal_to(b'\r');
            bits = bits << 16 | bytemuck::cast::<_, i8x16>(found).move_mask() as u64;
        }
        bits
    }

    /// The positions in all later windows. Taking a fixed number at once, and dropping the surplus,
    /// saves a branch that would be mispredicted in each window.
    #[inline(always)]
    fn all(mut self) -> Vec<u32> {
        let mut positions = Vec::with_capacity(self.text.len() / 4);
        while self.advance().is_some() {
            let start = self.window_end as u32 - 64;
            let len = positions.len() + self.bits.count_ones() as usize;
            while positions.len() < len {
                let mut some = [0; 12];
                for position in &mut some {
                    *position = start + self.bits.trailing_zeros();
                    self.bits &= self.bits.wrapping_sub(1);
                }
                positions.extend_from_slice(&some);
            }
            positions.truncate(len);
        }
        positions
    }

    /// Moves past the quote that closes the one at `open`. Stays where it is if there is none.
    #[inline(always)]
    fn quoted_field(&mut self, open: usize, is_one_line: bool) -> Option<QuotedField> {
        let mut ahead = *self;
        let mut has_doubled_quote = false;
        let mut has_line_break = false;
        loop {
            let at = ahead.next()?;
            match self.text[at] {
                b'"' if self.text.get(at + 1) == Some(&b'"') => {
                    has_doubled_quote = true;
                    ahead.next();
                }
                b'"' => {
                    *self = ahead;
                    return Some(QuotedField {
                        open,
                        close: at,
                        has_doubled_quote,
                        has_line_break,
                    });
                }
                b'\n' | b'\r' if is_one_line => return None,
                b'\n' | b'\r' => has_line_break = true,
                _ => {}
            }
        }
    }
}

impl Iterator for Marks<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.advance()?;
        }
        let position = self.window_end - 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(position)
    }
}

/// The end of the last line that does not end inside a quoted field.
fn last_record_end(mut lines: &[u8], delimiter: u8) -> Option<usize> {
    while let Some(open) = open_quote(lines, delimiter) {
        lines = whole_lines(&lines[..open]);
    }
    (!lines.is_empty()).then_some(lines.len())
}

/// The quote that is still open at the end of `text`, found by reading backwards.
///
/// An even run of quotes changes nothing. An odd run in the middle of a field closes a quoted field
/// or is text, so no quote is open after it. An odd run at the start of a field opens or closes.
fn open_quote(text: &[u8], delimiter: u8) -> Option<usize> {
    let mut last_run = None;
    let mut is_open = false;
    let mut before = text;
    while let Some(last) = memrchr(b'"', before) {
        let length = before[..=last].iter().rev().take_while(|&&byte| byte == b'"').count();
        before = &before[..last + 1 - length];
        if length % 2 == 0 {
            continue;
        }
        let previous = before.iter().rfind(|&&byte| byte == delimiter || !is_blank(&[byte]));
        if previous.is_some_and(|byte| ![delimiter, b'\n', b'\r'].contains(byte)) {
            break;
        }
        last_run.get_or_insert(before.len());
        is_open = !is_open;
    }
    last_run.filter(|_| is_open)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cli::format::Value;

    fn fields(text: &[u8]) -> Vec<Vec<Vec<u8>>> {
        let batch = split(text, Delimiter::Comma);
        let field = |value| match value {
            Value::Written(text, _) => text.to_vec(),
            _ => unreachable!(),
        };
        let rows = (0..batch.rows()).map(|index| batch.row(index));
        rows.map(|row| (0..row.width()).map(|column| field(row.value(column))).collect()).collect()
    }

    proptest! {
        #![proptest_config(crate::oracle::seeded(2000))]

        #[test]
        fn what_the_csv_crate_writes_reads_back_wherever_it_is_cut(
            rows in prop::collection::vec(prop::collection::vec("[a,\" \n\ré]{0,5}", 2), 1..30),
            cut in 0..400usize,
        ) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            for row in &rows {
                writer.write_record(row).unwrap();
            }
            let text = writer.into_inner().unwrap();
            let end = last_record_end(whole_lines(&text[..cut.min(text.len())]), b',').unwrap_or(0);
            let read = [fields(&text[..end]), fields(&text[end..])].concat();
            let written: Vec<Vec<_>> =
                rows.into_iter().map(|row| row.into_iter().map(String::into_bytes).collect()).collect();
            prop_assert_eq!(read, written);
        }
    }
}
