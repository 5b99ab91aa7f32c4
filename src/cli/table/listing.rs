//! Rows of plain data in their order, with a few cells each, and no allocation for any one row.

use crate::cli::detect::Row;
use crate::cli::format::{Record, Stored};
use crate::cli::number::Number;

#[derive(Default)]
pub(super) struct Listing {
    /// The line and the number of each row.
    numbers: Vec<(u64, Number)>,
    /// The cells of all the rows, one row after another.
    cells: Row,
}

/// A row of data. It has no number if it was left out for that.
pub(super) struct Listed<'a> {
    pub line: u64,
    pub number: Option<Number>,
    pub cells: &'a Row,
    /// Where its own start among those.
    pub first_cell: usize,
}

impl Listing {
    /// Returns false, and adds nothing, if one of the cells needs a question.
    #[inline]
    pub fn push(&mut self, record: Record, number: Number, columns: &[usize]) -> bool {
        let first_cell = self.cells.len();
        for &column in columns {
            self.cells.push(record.value(column));
            let cell = self.cells.cell(self.cells.len() - 1);
            if cell.is_undecoded || cell.stored == Stored::Repeated {
                self.cells.resize(first_cell);
                return false;
            }
        }
        self.numbers.push((record.line(), number));
        true
    }

    pub fn rows(&self) -> impl Iterator<Item = Listed<'_>> {
        let width = self.cells.len() / self.numbers.len().max(1);
        self.numbers.iter().enumerate().map(move |(place, &(line, number))| Listed {
            line,
            number: Some(number),
            cells: &self.cells,
            first_cell: place * width,
        })
    }

    pub fn bytes(&self) -> u64 {
        if self.numbers.is_empty() {
            0
        } else {
            size_of_val(&self.numbers[..]) as u64 + self.cells.bytes()
        }
    }
}

impl<'a> Listed<'a> {
    /// The text in the column at this place among those that were listed.
    pub fn text(&self, place: usize) -> &'a str {
        self.cells.cell(self.first_cell + place).text
    }
}
