//! Asks one question of every row of a column, and so only once of each entry of its dictionary.

use std::sync::Arc;

use parquet::errors::Result;

use super::chunk::Chunk;
use super::values::{Value, Values};

pub(super) struct Answers<T> {
    chunk: Chunk,
    /// The row at which the chunk stands, counted from the start of its row group.
    position: usize,
    /// The values that were last asked about.
    values: Option<Arc<Values>>,
    /// The answer for each of them, and last that for null.
    for_values: Vec<T>,
    for_rows: Vec<T>,
}

impl<T: Copy> Answers<T> {
    pub fn new(chunk: Chunk) -> Self {
        Self { chunk, position: 0, values: None, for_values: Vec::new(), for_rows: Vec::new() }
    }

    /// The answers for so many rows from `start`, which is past any that were asked for before.
    /// The question must be the same in each call.
    pub fn for_rows(
        &mut self,
        start: usize,
        rows: usize,
        mut question: impl FnMut(Value) -> T,
    ) -> Result<&[T]> {
        self.chunk.skip(start - self.position)?;
        self.position = start + rows;
        self.for_rows.clear();
        while self.for_rows.len() < rows {
            let slice = self.chunk.read(rows - self.for_rows.len())?;
            if !self.values.as_ref().is_some_and(|known| Arc::ptr_eq(known, &slice.values)) {
                let places = 0..=slice.values.len();
                self.for_values.clear();
                self.for_values.extend(places.map(|place| question(slice.values.get(place))));
                self.values = Some(slice.values);
            }
            let answers = &self.for_values[..];
            self.for_rows.extend(slice.places.iter().map(|&place| answers[place as usize]));
        }
        Ok(&self.for_rows)
    }
}
