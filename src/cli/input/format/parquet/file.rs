//! What the footer of a Parquet file says, and the way from there to its columns.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, Type};
use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use super::chunk::Chunk;
use super::guard::damaged;
use super::kind::Kind;
use super::schema::Schema;
use super::storage::Storage;

pub(super) struct File {
    storage: Arc<Storage>,
    metadata: ParquetMetaData,
    pub schema: Schema,
    /// The rows of each row group, counted from 0 through the whole file.
    pub row_groups: Vec<Range<u64>>,
}

impl File {
    pub fn open(storage: Storage) -> Result<Self> {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&storage)?;
        let mut row_groups = Vec::new();
        let mut start = 0u64;
        for group in metadata.row_groups() {
            let end = start.checked_add_signed(group.num_rows());
            let Some(end) = end.filter(|end| (start..=i64::MAX as u64).contains(end)) else {
                return Err(damaged("a row group has an impossible length"));
            };
            row_groups.push(start..end);
            start = end;
        }
        let schema = Schema::of(metadata.file_metadata());
        Ok(Self { storage: Arc::new(storage), metadata, schema, row_groups })
    }

    pub fn rows(&self) -> u64 {
        self.row_groups.last().map_or(0, |group| group.end)
    }

    /// The name of a compression that a column uses and we do not read.
    pub fn unread_compression(&self) -> Option<&'static str> {
        let group = self.metadata.row_groups().first()?;
        let mut chunks = self.schema.columns.iter().filter_map(|it| group.columns().get(it.leaf));
        chunks.find_map(|chunk| match chunk.compression() {
            Compression::BROTLI(_) => Some("Brotli"),
            Compression::LZO => Some("LZO"),
            _ => None,
        })
    }

    /// Whether a column may hold any words at all.
    pub fn is_text(&self, column: usize) -> bool {
        let column = &self.schema.columns[column];
        let stored =
            self.metadata.file_metadata().schema_descr().column(column.leaf).physical_type();
        column.kind == Kind::Bare && matches!(stored, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY)
    }

    /// `column` is a place among those of the schema.
    pub fn chunk(&self, row_group: usize, column: usize) -> Result<Chunk> {
        let group = self.metadata.row_group(row_group);
        let about = group.column(self.schema.columns[column].leaf);
        Chunk::open(&self.storage, about, group.num_rows() as usize)
    }
}
