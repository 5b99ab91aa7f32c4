//! Some rows of cells, as every format gives them.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

/// What the file itself says that a field is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Stored {
    /// As someone wrote it, so it may be a number in any style.
    Text,
    /// A number with a decimal point and no separators. A unit may follow it: "31%", "12.5 s".
    Number,
    /// A date or a time, in ISO 8601.
    Date,
    /// A list of values, as a JSON array.
    List,
    /// A formula whose result was not saved.
    Uncalculated,
    /// A JSON key that has two values in one object.
    Repeated,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::cli) enum Value<'a> {
    /// The bytes may have spaces around them, and may not be valid UTF-8.
    Written(&'a [u8], Stored),
    Integer(i64),
    Real(f64),
}

impl<'a> Value<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Written(text.as_bytes(), Stored::Text)
    }

    pub const EMPTY: Self = Self::Written(b"", Stored::Text);
}

/// A column of binary numbers with no gaps, one for each row of its batch.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Array<'a> {
    Integers(&'a [i64]),
    Reals(&'a [f64]),
}

/// A column that a format has decoded apart from the others.
pub(super) trait Cells: Sync {
    fn value(&self, row: usize) -> Value<'_>;

    /// The same values, if they are binary numbers with no gaps.
    fn array(&self) -> Option<Array<'_>> {
        None
    }
}

#[derive(Clone, Copy)]
struct Field {
    /// Positions in the batch's `input`, and past its end in the batch's `copied`.
    start: u32,
    end: u32,
    stored: Stored,
}

/// Rows on consecutive lines, or a line for each row.
enum Lines {
    From(u64),
    Each(Vec<u64>),
}

/// A format adds the fields of each row from left to right, and then ends the row. It may leave
/// a column empty that was not asked for. A batch holds less than 4 GiB of text.
pub(in crate::cli) struct Batch<'a> {
    input: &'a [u8],
    /// The text of the fields that do not stand in the input as they are.
    copied: Vec<u8>,
    fields: Vec<Field>,
    /// Where the fields of each row start, and where those of the last one end.
    row_starts: Vec<u32>,
    lines: Lines,
    rows: usize,
    /// These take the place of fields. A column that was not asked for has none.
    columns: Vec<Option<&'a dyn Cells>>,
}

impl<'a> Batch<'a> {
    /// `input` is the text that the fields may refer to.
    pub(super) fn new(input: &'a [u8]) -> Self {
        let mut row_starts = Vec::with_capacity(input.len() / 16);
        row_starts.push(0);
        Self {
            input,
            copied: Vec::new(),
            // A field seldom takes fewer bytes than this, or a row than that.
            fields: Vec::with_capacity(input.len() / 6),
            row_starts,
            lines: Lines::Each(Vec::with_capacity(input.len() / 16)),
            rows: 0,
            columns: Vec::new(),
        }
    }

    /// Rows on consecutive lines. No field is added to them.
    pub(super) fn of_columns(
        first_line: u64,
        rows: usize,
        columns: Vec<Option<&'a dyn Cells>>,
    ) -> Self {
        Self { lines: Lines::From(first_line), rows, columns, ..Self::new(&[]) }
    }

    /// Rows on consecutive lines, whose fields end at `ends`: at a delimiter or a line feed.
    #[inline(always)]
    pub(super) fn of_lines(input: &'a [u8], first_line: u64, ends: &[u32]) -> Self {
        let mut next_start = 0;
        let field = |&end: &u32| {
            let start = std::mem::replace(&mut next_start, end + 1);
            Field { start, end, stored: Stored::Text }
        };
        let fields = ends.iter().map(field).collect();

        let ends_a_row = |fields: &u32| input[ends[*fields as usize - 1] as usize] == b'\n';
        let count = ends.len() as u32;
        let width = (1..=count).find(ends_a_row).unwrap_or(1);
        let rows = memchr_iter(b'\n', input).count();
        // Rows are usually as wide as the first, and then only their last fields need a look.
        let mut row_starts: Vec<_> = (0..=count / width).map(|row| row * width).collect();
        if row_starts.len() != rows + 1 || !row_starts[1..].iter().all(ends_a_row) {
            row_starts.truncate(1);
            row_starts.extend((1..=count).filter(ends_a_row));
        }
        Self { input, fields, row_starts, lines: Lines::From(first_line), rows, ..Self::new(&[]) }
    }

    /// Adds a field that stands in the input.
    #[inline(always)]
    pub(super) fn push(&mut self, range: Range<usize>, stored: Stored) {
        self.fields.push(Field { start: range.start as u32, end: range.end as u32, stored });
    }

    /// Adds a field with a copy of `text`.
    pub(super) fn push_copy(&mut self, text: &[u8], stored: Stored) {
        let start = self.input.len() + self.copied.len();
        self.copied.extend_from_slice(text);
        self.push(start..start + text.len(), stored);
    }

    /// `line` is where the row starts, counted from 1.
    #[inline(always)]
    pub(super) fn end_row(&mut self, line: u64) {
        self.row_starts.push(self.fields.len() as u32);
        if let Lines::Each(lines) = &mut self.lines {
            lines.push(line);
            self.rows += 1;
        }
    }

    #[inline(always)]
    fn text(&self, field: &Field) -> &[u8] {
        let (start, end) = (field.start as usize, field.end as usize);
        match self.input.get(start..end) {
            Some(text) => text,
            None => &self.copied[start - self.input.len()..end - self.input.len()],
        }
    }

    /// The text of every field of every row.
    #[inline(always)]
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().map(|field| self.text(field))
    }

    /// Whether this byte is anywhere in the text that the fields come from.
    pub fn contains(&self, byte: u8) -> bool {
        memchr(byte, self.input).or(memchr(byte, &self.copied)).is_some()
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> Record<'_> {
        let fields = match self.row_starts.get(index..index + 2) {
            Some(&[start, end]) => &self.fields[start as usize..end as usize],
            _ => &[],
        };
        Record { batch: self, index, fields }
    }

    /// Whether each row starts on the line after the start of the one before it.
    pub fn has_a_row_on_each_line(&self) -> bool {
        let Some(last) = self.rows.checked_sub(1) else { return true };
        self.row(last).line() - self.row(0).line() == last as u64
    }

    pub fn array(&self, column: usize) -> Option<Array<'a>> {
        self.columns.get(column).copied()??.array()
    }
}

/// One row of a batch.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Record<'a> {
    batch: &'a Batch<'a>,
    index: usize,
    fields: &'a [Field],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn line(self) -> u64 {
        match &self.batch.lines {
            Lines::From(first) => first + self.index as u64,
            Lines::Each(lines) => lines[self.index],
        }
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        self.fields.len().max(self.batch.columns.len())
    }

    /// The text of each field. Columns that a format has decoded apart have none.
    #[inline(always)]
    pub fn texts(self) -> impl Iterator<Item = &'a [u8]> {
        self.fields.iter().map(|field| self.batch.text(field))
    }

    /// A value past the end of the row is empty.
    #[inline(always)]
    pub fn value(self, column: usize) -> Value<'a> {
        match self.fields.get(column) {
            Some(field) => Value::Written(self.batch.text(field), field.stored),
            None => match self.batch.columns.get(column) {
                Some(Some(cells)) => cells.value(self.index),
                _ => Value::EMPTY,
            },
        }
    }
}
