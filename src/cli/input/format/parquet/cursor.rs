//! The careful reader's place in one column. It moves only forward, and decodes only around the
//! rows that are asked for.

use parquet::errors::Result;

use super::chunk::{Chunk, Slice};
use super::file::File;
use super::values::Value;

const SLICE_ROWS: usize = 1 << 10;

pub(super) struct Cursor {
    chunk: Chunk,
    /// The row after the last of the row group.
    group_end: u64,
    slice: Slice,
    /// The row at which the slice starts.
    slice_start: u64,
}

impl Cursor {
    /// Opens a column at a row, which must be in the file.
    pub fn open(file: &File, column: usize, row: u64) -> Result<Self> {
        let row_group = file.row_groups.partition_point(|group| group.end <= row);
        let rows = &file.row_groups[row_group];
        let mut chunk = file.chunk(row_group, column)?;
        chunk.skip((row - rows.start) as usize)?;
        let slice = chunk.read(SLICE_ROWS)?;
        Ok(Self { chunk, group_end: rows.end, slice, slice_start: row })
    }

    /// Whether a later row is in the same row group.
    pub fn reaches(&self, row: u64) -> bool {
        row < self.group_end
    }

    pub fn value_at(&mut self, row: u64) -> Result<Value<'_>> {
        let slice_end = self.slice_start + self.slice.places.len() as u64;
        if row >= slice_end {
            self.chunk.skip((row - slice_end) as usize)?;
            self.slice = self.chunk.read(SLICE_ROWS)?;
            self.slice_start = row;
        }
        Ok(self.slice.get((row - self.slice_start) as usize))
    }
}
