//! The filled cells of one sheet, and their batches.

use std::ops::Range;
use std::sync::Arc;

use calamine::Data;

use super::archive::damaged;
use super::cells;
use super::details::{Area, Details, Place};
use super::number_format::NumberFormat;
use crate::cli::format::batch::{Batch, Stored};
use crate::cli::format::contents::{Chunk, Contents, Kind, MAX_COLUMNS, Markup, Visit, Wanted};
use crate::cli::format::memory::Memory;
use crate::cli::format::numeric::looks_numeric;
use crate::cli::message::{Code, Failure, Message, Outcome};

/// A chunk ends once its fields and their text come to this many bytes.
const CHUNK_BYTES: usize = 1 << 20;
const FIELD_BYTES: usize = 12;

/// Each row is filled out to its last cell, so a few far cells can cost much time.
const MAX_FIELDS: usize = 50_000_000;

#[derive(Clone)]
struct Cell {
    place: Place,
    /// In the sheet's text.
    text: Range<u32>,
    stored: Stored,
}

pub(super) struct Sheet {
    /// In reading order, once the details have been applied.
    cells: Vec<Cell>,
    text: String,
    markup: Markup,
    memory: Memory,
}

impl Sheet {
    pub fn new(memory: Memory) -> Self {
        Self { cells: Vec::new(), text: String::new(), markup: Markup::default(), memory }
    }

    pub fn push(
        &mut self,
        place: Place,
        value: &Data,
        format: Option<&NumberFormat>,
    ) -> Outcome<()> {
        let (text, stored) = cells::typed(value, format);
        if text.trim().is_empty() {
            return Ok(());
        }
        if let Some(places) = cells::shown_places(value, format) {
            let max = self.markup.shown_places.entry(place.column).or_default();
            *max = places.max(*max);
        }
        let start = self.text.len();
        self.add(Cell { place, text: start as u32..(start + text.len()) as u32, stored })?;
        self.text.push_str(&text);
        Ok(())
    }

    fn add(&mut self, cell: Cell) -> Outcome<()> {
        if cell.place.column as usize >= MAX_COLUMNS {
            return Err(damaged("a cell is past the last column"));
        }
        // A vector may take twice the room of what it holds.
        self.memory.charge(2 * (size_of::<Cell>() + cell.text.len()) as u64)?;
        self.cells.push(cell);
        Ok(())
    }

    /// Follows the last call of `push`.
    pub fn apply(&mut self, details: Details) -> Outcome<()> {
        self.markup.rows = details.markup.rows;
        self.markup.rows.sort_by_key(|rows| rows.start);
        self.markup.columns = details.markup.columns;

        // Of two cells in one place the first stays, so these take the place of any saved zero.
        let values = self.cells.len();
        for place in details.uncalculated {
            self.add(Cell { place, text: 0..0, stored: Stored::Uncalculated })?;
        }
        self.cells.rotate_left(values);
        self.sort();
        self.fill_merged(&details.merged)?;
        self.sort();

        if self.rows(0..self.cells.len()).map(width).sum::<usize>() > MAX_FIELDS {
            let text = "the sheet is past the limit of 50 million cells; save it as CSV";
            return Err(Failure::input(Code::TooLarge, text));
        }
        Ok(())
    }

    fn sort(&mut self) {
        self.cells.sort_by_key(|cell| cell.place);
        self.cells.dedup_by_key(|cell| cell.place);
    }

    /// Repeats merged text and dates in the rows below, unless those are blank. A number is not
    /// repeated, even if it is stored as text, since it would be counted twice.
    fn fill_merged(&mut self, merged: &[Area]) -> Outcome<()> {
        let filled = self.cells.len();
        let lines: Vec<u32> = self.rows(0..filled).map(|row| row[0].place.row).collect();
        for area in merged {
            let found = self.cells[..filled].binary_search_by_key(&area.first, |cell| cell.place);
            let Ok(index) = found else { continue };
            let first = self.cells[index].clone();
            if self.is_number(&first) {
                continue;
            }
            let below = &lines[lines.partition_point(|&row| row <= area.first.row)..];
            for &row in below.iter().take_while(|&&row| row <= area.last.row) {
                self.add(Cell { place: Place { row, ..first.place }, ..first.clone() })?;
            }
        }
        Ok(())
    }

    pub fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| self.is_number(cell))
    }

    fn is_number(&self, cell: &Cell) -> bool {
        match cell.stored {
            Stored::Text => looks_numeric(self.text_of(cell)),
            stored => stored == Stored::Number,
        }
    }

    fn text_of(&self, cell: &Cell) -> &str {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }

    fn rows(&self, cells: Range<usize>) -> impl Iterator<Item = &[Cell]> {
        self.cells[cells].chunk_by(|left, right| left.place.row == right.place.row)
    }

    pub fn into_contents(mut self, notes: Vec<Message>) -> Contents {
        let kind = Kind::Sheet(std::mem::take(&mut self.markup));
        let sheet = Arc::new(self);
        let mut end = 0;
        let chunks = std::iter::from_fn(move || {
            let start = end;
            let mut bytes = 0;
            for row in sheet.rows(start..sheet.cells.len()) {
                end += row.len();
                bytes += FIELD_BYTES * width(row);
                bytes += row.iter().map(|cell| cell.text.len()).sum::<usize>();
                if bytes >= CHUNK_BYTES {
                    break;
                }
            }
            let part = Part { sheet: sheet.clone(), cells: start..end };
            (start < end).then(|| Ok(Box::new(part) as Box<dyn Chunk>))
        });
        Contents { chunks: Box::new(chunks), kind, notes }
    }
}

fn width(row: &[Cell]) -> usize {
    row.last().map_or(0, |last| last.place.column as usize + 1)
}

/// Some whole rows.
struct Part {
    sheet: Arc<Sheet>,
    cells: Range<usize>,
}

impl Chunk for Part {
    fn decode(&self, _: Wanted, visit: &mut Visit) -> Outcome<()> {
        let mut batch = Batch::new(&[]);
        for row in self.sheet.rows(self.cells.clone()) {
            let mut next_column = 0;
            for cell in row {
                for _ in next_column..cell.place.column {
                    batch.push(0..0, Stored::Text);
                }
                batch.push_copy(self.sheet.text_of(cell).as_bytes(), cell.stored);
                next_column = cell.place.column + 1;
            }
            batch.end_row(u64::from(row[0].place.row) + 1);
        }
        let _ = visit(&batch);
        Ok(())
    }
}
