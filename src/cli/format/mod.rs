//! From bytes to batches of cells. A format knows nothing of headers, totals or what a column is for.

#![allow(dead_code, unused_imports)]

mod batch;
mod blocks;
mod contents;
pub(super) mod delimited;
mod json;
mod memory;
mod numeric;
mod panics;
mod parquet;
mod source;
mod spaced;
#[cfg(test)]
mod testing;
mod workbook;

pub(super) use self::batch::{Array, Batch, Record, Stored, Value};
pub(super) use self::contents::{Chunk, Chunks, Contents, Kind, MAX_COLUMNS, Markup, Wanted};
pub(super) use self::memory::{Memory, Pool};
pub(super) use self::panics::is_panic_expected;
pub(super) use self::source::{Source, cannot_read};
