//! Parquet: a chunk for each row group, whose columns are decoded only if they are wanted.

mod cells;
mod reader;
mod schema;
mod storage;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;

use arrow_array::ArrayRef;
use parquet::basic::Compression;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use self::cells::{Unread, text_bytes};
use self::reader::ColumnReader;
use self::schema::{Column, Shape};
use self::storage::{Storage, damaged};
use super::batch::{Batch, Cells};
use super::contents::{Chunk, Contents, Kind, Visit, Wanted};
use super::memory::Memory;
use super::panics::caught;
use super::source::Source;
use crate::budget::Workers;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};

pub(super) const SIGNATURE: &[u8] = b"PAR1";

const MAX_BATCH_ROWS: usize = 1 << 15;

/// A batch has fewer rows where its pages, or its text, would be larger than this.
const BATCH_BYTES: usize = 4 << 20;

struct File {
    storage: Storage,
    metadata: ParquetMetaData,
    columns: Vec<Column>,
    memory: Memory,
}

struct RowGroup {
    file: Arc<File>,
    index: usize,
    first_line: u64,
    rows: usize,
}

pub(super) fn open(mut source: Source) -> Outcome<Contents> {
    let storage = Storage::of(&mut source)?;
    let memory = source.memory;
    let metadata =
        guarded(|| ParquetMetaDataReader::new().parse_and_finish(&storage).map_err(damaged))?;
    memory.charge(metadata.memory_size() as u64)?;
    let columns = guarded(|| schema::columns(metadata.file_metadata(), &memory))?;
    let names = columns.iter().map(|column| column.name.clone()).collect();
    let file = Arc::new(File { storage, metadata, columns, memory });

    let mut chunks: Vec<Outcome<Box<dyn Chunk>>> = Vec::new();
    let mut first_line = 2u64;
    for (index, group) in file.metadata.row_groups().iter().enumerate() {
        let rows = u32::try_from(group.num_rows());
        let rows = rows.map_err(|_| damaged("a row group has an impossible length"))? as usize;
        chunks.push(Ok(Box::new(RowGroup { file: file.clone(), index, first_line, rows })));
        first_line += rows as u64;
    }
    let chunks = Box::new(chunks.into_iter());
    let rows = usize::try_from(first_line - 2).ok();
    Ok(Contents { chunks, kind: Kind::Records { names, rows }, notes: Vec::new() })
}

impl Chunk for RowGroup {
    fn decode(&self, wanted: Wanted, visit: &mut Visit) -> Outcome<()> {
        let File { storage, metadata, columns, memory } = &*self.file;
        let mut indexes = Vec::from_iter(0..columns.len());
        indexes.retain(|&index| columns[index].shape != Shape::Nested);
        let mut rows = self.rows;
        match wanted {
            Wanted::Sample(sample) => rows = rows.min(sample),
            Wanted::Columns(wanted) => indexes.retain(|index| wanted.contains(index)),
            Wanted::All => {}
        }
        if rows == 0 {
            return Ok(());
        }
        // Past the sample, the other cores are busy with other row groups.
        let all = Workers::on_every_core();
        let workers = if matches!(wanted, Wanted::Sample(_)) { all } else { all.alone() };
        let step = self.batch_rows(&indexes)?.min(rows);
        let open = |&index: &usize| {
            ColumnReader::open(storage, metadata, self.index, columns[index].leaf, step, memory)
        };
        let mut readers: Vec<_> = guarded(|| indexes.iter().map(open).collect())?;

        for start in (0..rows).step_by(step) {
            let length = step.min(self.rows - start);
            let end = rows.min(start + length);
            let read = |mut reader: ColumnReader| -> Outcome<_> {
                let array = guarded(|| reader.read(length))?;
                // A wide file's sample need not hold a page of every column. Text refers to its page.
                let is_needed = end < rows || text_bytes(&array) > 0;
                Ok((array, is_needed.then_some(reader)))
            };
            let mut arrays = Vec::with_capacity(readers.len());
            for column in workers.map(std::mem::take(&mut readers), |reader| Ok(read(reader)))? {
                let (array, reader) = column?;
                arrays.push(array);
                readers.extend(reader);
            }
            let mut row = start;
            let mut count = end - row;
            while row < end {
                count = rows_that_fit(&arrays, count.min(end - row));
                if !self.visit_rows(&indexes, &arrays, row, count, visit)? {
                    return Ok(());
                }
                for array in &mut arrays {
                    *array = array.slice(count, array.len() - count);
                }
                row += count;
            }
        }
        Ok(())
    }
}

impl RowGroup {
    /// How many rows of these columns to decode at once. Fails if their compression is not read.
    fn batch_rows(&self, indexes: &[usize]) -> Outcome<usize> {
        let group = self.file.metadata.row_group(self.index);
        let mut bytes = 0usize;
        for &index in indexes {
            let chunk = group.columns().get(self.file.columns[index].leaf);
            let chunk = chunk.ok_or_else(|| damaged("a row group lacks a column"))?;
            match chunk.compression() {
                Compression::BROTLI(_) => return Err(unsupported("Brotli")),
                Compression::LZO => return Err(unsupported("LZO")),
                _ => {}
            }
            let width = reader::value_bytes(chunk.column_descr());
            let decoded = (chunk.num_values() as usize).saturating_mul(width);
            bytes = bytes.saturating_add(decoded.max(chunk.uncompressed_size() as usize));
        }
        let row_bytes = (bytes / self.rows).max(1);
        Ok((BATCH_BYTES / row_bytes).clamp(1, MAX_BATCH_ROWS))
    }

    /// Visits the first `count` values of `arrays`, which start at `row`. Says whether to go on.
    fn visit_rows(
        &self,
        indexes: &[usize],
        arrays: &[ArrayRef],
        row: usize,
        count: usize,
        visit: &mut Visit,
    ) -> Outcome<bool> {
        let File { columns, memory, .. } = &*self.file;
        let memory = memory.scope();
        memory.check_cancelled()?;
        let convert = |(&index, array): (&usize, &ArrayRef)| {
            cells::of(&array.slice(0, count), columns[index].meaning, &memory)
        };
        let converted: Vec<_> = guarded(|| indexes.iter().zip(arrays).map(convert).collect())?;

        let unread = |it: &Column| (it.shape == Shape::Nested).then_some(&Unread as &dyn Cells);
        let mut all: Vec<_> = columns.iter().map(unread).collect();
        for (&index, cells) in indexes.iter().zip(&converted) {
            all[index] = Some(cells.as_ref());
        }
        let batch = Batch::of_columns(self.first_line + row as u64, count, all);
        Ok(visit(&batch).is_continue())
    }
}

/// Halves `rows` until their text is small, since every row may repeat one huge dictionary entry.
fn rows_that_fit(arrays: &[ArrayRef], mut rows: usize) -> usize {
    let bytes = |rows| arrays.iter().map(|array| text_bytes(&array.slice(0, rows))).sum::<usize>();
    while rows > 1 && bytes(rows) > BATCH_BYTES {
        rows /= 2;
    }
    rows
}

fn guarded<T>(read: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    caught(read).unwrap_or_else(|| Err(damaged("its data cannot be decoded")))
}

fn unsupported(compression: &str) -> Failure {
    let text = format!("Parquet compressed with {compression} is not supported");
    let pipe = r#"duckdb -csv -c "select * from read_parquet('FILE')" | reckon ..."#;
    let suggestion = Suggestion::run(pipe).to("convert it");
    Message::error(Code::UnsupportedFormat, text).suggest(suggestion).into()
}
