//! One row of a table, whatever it was read from.

use super::number::Written;
use crate::cli::failure::Outcome;

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// Where the row starts, counted from 1.
    pub line: u64,
    /// Whether a blank row stands above it.
    pub(crate) after_gap: bool,
    text: String,
    ends: Vec<usize>,
}

/// Gives the rows that are not blank, in order.
pub(crate) trait Rows {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn read(&mut self, row: &mut Row) -> Outcome<bool>;
}

impl Row {
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Adds a cell, less the white space and invisible marks around it.
    pub(crate) fn push(&mut self, cell: &str) {
        let padding = |c: char| {
            c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{1a}')
        };
        let cell = cell.trim_matches(padding);
        self.text.push_str(narrowed_number(cell).as_deref().unwrap_or(cell));
        self.ends.push(self.text.len());
    }

    /// A cell past the end is empty.
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The cells that are not empty.
    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length, less the empty cells at the end.
    pub(crate) fn span(&self) -> usize {
        self.ends.partition_point(|&end| end < self.text.len()) + usize::from(!self.is_blank())
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The first cell that is not empty.
    pub(crate) fn label(&self) -> &str {
        self.filled().next().unwrap_or_default()
    }

    pub(crate) fn starts_with_hash(&self) -> bool {
        self.cell(0).starts_with('#')
    }

    pub(crate) fn has_number(&self) -> bool {
        self.cells().any(Written::is_number)
    }
}

/// A number typed in full-width forms, as East Asian keyboards give them, in ASCII.
fn narrowed_number(cell: &str) -> Option<String> {
    let narrow = |c: char| {
        if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
    };
    let is_wide = !cell.is_ascii() && cell.contains(|c| ('０'..='９').contains(&c));
    is_wide
        .then(|| cell.chars().map(narrow).collect())
        .filter(|cell: &String| Written::is_number(cell))
}
