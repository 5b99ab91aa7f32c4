//! One row of typed cells, whatever it was read from.

use super::guess::words;
use super::number::{Evidence, Written};
use crate::error::quoted;

/// What the file itself says that a cell is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stored {
    /// As someone wrote it, so it may be a number in any style.
    Text,
    /// A number with a decimal point and no separators.
    Number,
    Date,
    /// A formula whose result was not saved.
    Uncalculated,
}

/// What a cell turns out to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Empty,
    Number,
    Date,
    Text,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub text: &'a str,
    pub stored: Stored,
}

impl<'a> Cell<'a> {
    pub fn number(self) -> Option<(Written<'a>, Evidence)> {
        match self.stored {
            Stored::Text => Written::parse(self.text),
            Stored::Number => {
                Some((Written::parse(self.text)?.0.with_a_point(), Evidence::Nothing))
            }
            Stored::Date | Stored::Uncalculated => None,
        }
    }

    pub fn content(self) -> Content {
        match self.stored {
            // It stands where a number will be, and is refused when that is read.
            Stored::Uncalculated => Content::Number,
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
        self.is_empty() || words::ABSENT.has(self.text)
    }

    pub fn starts_with_digit(self) -> bool {
        self.text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// Where the row starts, counted from 1.
    pub line: u64,
    /// Whether a blank row stands above it.
    pub after_gap: bool,
    /// Of all the cells, run together.
    text: String,
    /// Where each cell's text ends, and how it was stored.
    cells: Vec<(u32, Stored)>,
}

impl Row {
    /// A row with no cells yet.
    pub fn on_line(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    /// Adds a cell, less the white space and invisible marks around it.
    pub fn push(&mut self, text: &str, stored: Stored) {
        let text = text.trim_matches(is_padding);
        self.text.push_str(narrowed_number(text).as_deref().unwrap_or(text));
        self.cells.push((self.text.len() as u32, stored));
    }

    /// Cuts the row to this many cells, or fills it up with empty ones.
    pub fn resize(&mut self, cells: usize) {
        self.cells.resize(cells, (self.text.len() as u32, Stored::Text));
        self.text.truncate(self.cells.last().map_or(0, |&(end, _)| end as usize));
    }

    /// A cell past the end is empty.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let Some(&(end, stored)) = self.cells.get(column) else {
            return Cell { text: "", stored: Stored::Text };
        };
        let start = column.checked_sub(1).map_or(0, |before| self.cells[before].0);
        Cell { text: &self.text[start as usize..end as usize], stored }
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
        quoted(&self.filled().map(|cell| cell.text).collect::<Vec<_>>().join(" "))
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The length, less the empty cells at the end.
    pub fn span(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The memory that a copy takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&self.cells[..])
    }

    pub fn starts_with_hash(&self) -> bool {
        self.text.starts_with('#') && !self.cell(0).is_empty()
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

/// White space, a byte order mark, a zero-width space, a left-to-right mark, or Ctrl-Z.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{1a}')
}

/// A number typed in full-width forms, as East Asian keyboards give them, in ASCII.
fn narrowed_number(cell: &str) -> Option<String> {
    if cell.is_ascii() || !cell.contains(|c| ('０'..='９').contains(&c)) {
        return None;
    }
    let narrowed: String = cell.chars().map(narrow).collect();
    Written::parse(&narrowed).is_some().then_some(narrowed)
}

/// The full-width forms stand in the same order as ASCII.
fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from(b'!' + (c as u32 - '！' as u32) as u8),
        _ => c,
    }
}
