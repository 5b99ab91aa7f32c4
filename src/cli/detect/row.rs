//! One row as text that can be kept and shown, whatever it was read from.

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use super::number::{Evidence, Written};
use super::words;
use crate::cli::format::{Record, Stored, Value};
use crate::error::quoted;

/// What a cell turns out to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Content {
    Empty,
    Number,
    Date,
    Text,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::cli) struct Cell<'a> {
    pub text: &'a str,
    pub stored: Stored,
    /// The bytes are not UTF-8. `text` then has them as Windows-1252, to show in a question.
    pub is_undecoded: bool,
}

impl<'a> Cell<'a> {
    pub fn new(text: &'a str, stored: Stored) -> Self {
        Self { text, stored, is_undecoded: false }
    }

    pub fn value(self) -> Value<'a> {
        Value::Written(self.text.as_bytes(), self.stored)
    }

    pub fn number(self) -> Option<(Written<'a>, Evidence)> {
        match self.stored {
            Stored::Text => Written::parse(self.text),
            Stored::Number => {
                Some((Written::parse(self.text)?.0.with_a_point(), Evidence::Nothing))
            }
            _ => None,
        }
    }

    pub fn content(self) -> Content {
        match self.stored {
            // It stands where a number will be, and is refused when that is read.
            Stored::Uncalculated => Content::Number,
            Stored::Repeated => Self::new(self.text, Stored::Text).content(),
            Stored::Date => Content::Date,
            _ if self.text.is_empty() => Content::Empty,
            _ if self.number().is_some() => Content::Number,
            _ if self.looks_like_date() => Content::Date,
            _ => Content::Text,
        }
    }

    /// A date or a time in digits: "2031-05-01T12:00Z", "5/1/31", "3:30 PM".
    fn looks_like_date(self) -> bool {
        let text = self.text;
        self.starts_with_digit()
            && text.chars().all(|c| c.is_ascii_digit() || "-/.:, +TZAPM".contains(c))
            && (text.contains(':') || text.matches(['-', '/', '.']).count() > 1)
    }

    pub fn is_number(self) -> bool {
        self.content() == Content::Number
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty() && self.stored != Stored::Uncalculated
    }

    /// Whether it is empty, or says that there is no value.
    pub fn is_absent(self) -> bool {
        self.is_empty() || self.text.len() <= 6 && words::ABSENT.has(self.text)
    }

    pub fn starts_with_digit(self) -> bool {
        let first = self.text.bytes().find(|byte| !matches!(byte, b'-' | b'+'));
        first.is_some_and(|byte| byte.is_ascii_digit())
    }

    pub fn has_line_break(self) -> bool {
        self.text.bytes().any(|byte| byte == b'\n')
    }
}

#[derive(Debug, Clone, Copy)]
struct CellEnd {
    end: u32,
    stored: Stored,
    is_undecoded: bool,
}

#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Row {
    /// Where the row starts, counted from 1.
    pub line: u64,
    /// Whether a blank line stands above it.
    pub after_gap: bool,
    /// Of all the cells, run together.
    text: String,
    cells: Vec<CellEnd>,
}

impl Row {
    pub fn new<'a>(line: u64, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let values = values.into_iter();
        let cells = Vec::with_capacity(values.size_hint().0);
        let text = String::with_capacity(8 * cells.capacity());
        let mut row = Self { line, after_gap: false, text, cells };
        for value in values {
            row.push(value);
        }
        row
    }

    pub fn of(record: Record) -> Self {
        Self::new(record.line(), (0..record.width()).map(|column| record.value(column)))
    }

    /// Adds a cell, less the white space and invisible marks around it.
    pub fn push(&mut self, value: Value) {
        let mut is_undecoded = false;
        // Writing to a string cannot fail.
        let stored = match value {
            Value::Integer(integer) => write!(self.text, "{integer}").map(|()| Stored::Number),
            Value::Real(real) => write!(self.text, "{real:?}").map(|()| Stored::Number),
            Value::Written(bytes, stored) => {
                let text = str::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
                    is_undecoded = true;
                    WINDOWS_1252.decode_without_bom_handling(bytes).0
                });
                let text = trim(&text);
                self.text.push_str(narrowed_number(text).as_deref().unwrap_or(text));
                Ok(stored)
            }
        };
        let stored = stored.unwrap_or(Stored::Text);
        self.cells.push(CellEnd { end: self.text.len() as u32, stored, is_undecoded });
    }

    /// Cuts the row to this many cells, or fills it up with empty ones.
    pub fn resize(&mut self, cells: usize) {
        let end = self.text.len() as u32;
        self.cells.resize(cells, CellEnd { end, stored: Stored::Text, is_undecoded: false });
        self.text.truncate(self.cells.last().map_or(0, |last| last.end as usize));
    }

    /// A cell past the end is empty.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let Some(&CellEnd { end, stored, is_undecoded }) = self.cells.get(column) else {
            return Cell::new("", Stored::Text);
        };
        let start = column.checked_sub(1).map_or(0, |before| self.cells[before].end);
        Cell { text: &self.text[start as usize..end as usize], stored, is_undecoded }
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell<'_>> + ExactSizeIterator {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = Cell<'_>> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The cells that hold words.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| cell.content() == Content::Text).map(|cell| cell.text)
    }

    /// The first cell that holds words.
    pub fn label(&self) -> &str {
        self.texts().next().unwrap_or_default()
    }

    /// The row as messages show it.
    pub fn quoted(&self) -> String {
        quoted(&self.filled().take(20).map(|cell| cell.text).collect::<Vec<_>>().join(" "))
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The length, less the empty cells at the end.
    pub fn span(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        (size_of::<Self>() + self.text.capacity() + size_of_val(&self.cells[..])) as u64
    }

    /// Whether every cell is valid UTF-8, and has only one value.
    pub fn is_readable(&self) -> bool {
        self.cells.iter().all(|cell| !cell.is_undecoded && cell.stored != Stored::Repeated)
    }

    pub fn starts_with_hash(&self) -> bool {
        self.text.starts_with('#') && !self.cell(0).is_empty()
    }

    /// The fences around a block that was pasted from Markdown are no part of it.
    pub fn is_code_fence(&self) -> bool {
        self.len() == 1 && self.text.starts_with("```")
    }

    /// Whether it is the header over again. One with a number in it could be data, and never is.
    pub fn repeats_header(&self, header: &Self) -> bool {
        let texts = |row| Self::cells(row).take(Self::span(row)).map(|cell| cell.text);
        self.text == header.text && texts(self).eq(texts(header)) && !self.has_number()
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(Cell::is_number)
    }
}

/// Removes white space, byte order marks, zero-width spaces, left-to-right marks and Ctrl-Z.
pub(in crate::cli) fn trim(text: &str) -> &str {
    let is_visible = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_graphic());
    if is_visible(text.bytes().next()) && is_visible(text.bytes().next_back()) {
        return text;
    }
    let is_invisible = |c| matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{1a}');
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// The same for a cell that may not be UTF-8.
#[inline(always)]
pub(in crate::cli) fn trim_bytes(cell: &[u8]) -> &[u8] {
    if [cell.first(), cell.last()].into_iter().flatten().all(u8::is_ascii_graphic) {
        return cell;
    }
    str::from_utf8(cell).map_or(cell.trim_ascii(), |text| trim(text).as_bytes())
}

/// A number typed in full-width forms, as East Asian keyboards give them, in ASCII.
pub(super) fn narrowed_number(cell: &str) -> Option<String> {
    if cell.is_ascii() || !cell.contains(|c| ('０'..='９').contains(&c)) {
        return None;
    }
    let narrowed: String = cell.nfkc().collect();
    Written::parse(&narrowed).is_some().then_some(narrowed)
}
