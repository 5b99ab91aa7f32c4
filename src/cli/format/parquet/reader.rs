//! Decodes one column of one row group to Arrow arrays, and charges for each page first.
//!
//! The crate is given a schema without logical types, so values arrive as they are stored. Its own
//! conversions would drop an interval's months, and copy a dictionary's text for every row.

use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field, Fields, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type};

use super::storage::{Storage, damaged};
use crate::cli::format::memory::Memory;
use crate::cli::message::{Failure, Outcome};

/// The name of every field in the schema that the crate is given.
const NAME: &str = "item";

pub(super) struct ColumnReader {
    batches: ParquetRecordBatchReader,
    pages: Arc<Metered>,
}

impl ColumnReader {
    pub fn open(
        storage: &Storage,
        metadata: &ParquetMetaData,
        group: usize,
        leaf: usize,
        batch_rows: usize,
        memory: &Memory,
    ) -> Outcome<Self> {
        let group = metadata.row_group(group);
        let memory = memory.scope();
        memory.charge((batch_rows * value_bytes(group.column(leaf).column_descr())) as u64)?;
        let pages = Arc::new(Metered { storage: storage.clone(), memory, usage: Mutex::default() });
        let chunk = ColumnChunk { pages: &pages, metadata, group, leaf };
        let batches = chunk.batches(batch_rows).map_err(damaged)?;
        Ok(Self { batches, pages })
    }

    /// The next batch, which must have so many rows.
    pub fn read(&mut self, rows: usize) -> Outcome<ArrayRef> {
        self.pages.usage().in_batch = 0;
        match self.batches.next() {
            Some(Ok(batch)) if batch.num_rows() == rows => Ok(innermost(batch.column(0)).clone()),
            Some(Err(error)) => {
                Err(self.pages.usage().refusal.take().unwrap_or_else(|| damaged(error)))
            }
            _ => Err(damaged("a column has the wrong number of rows")),
        }
    }
}

/// Looks through the structs that `bare_field` adds. What they hold is null wherever they are.
pub(super) fn innermost(array: &ArrayRef) -> &ArrayRef {
    array.as_struct_opt().map_or(array, |fields| innermost(fields.column(0)))
}

/// The most that one decoded value takes, apart from the text that a view refers to.
pub(super) fn value_bytes(column: &ColumnDescriptor) -> usize {
    match column.physical_type() {
        Physical::FIXED_LEN_BYTE_ARRAY => 4 + column.type_length().max(0) as usize,
        Physical::BYTE_ARRAY | Physical::INT96 => 20,
        _ => 12,
    }
}

/// A field with the column's physical type and its definition levels past `level`, and the Arrow
/// type to read it as.
fn bare_field(column: &ColumnDescriptor, mut level: i16) -> Result<(Type, Field)> {
    let starts_list =
        |level| column.max_rep_level() > 0 && level + 1 == column.repeated_ancestor_def_level();
    let is_optional = level < column.max_def_level() && !starts_list(level);
    let repetition = if is_optional { Repetition::OPTIONAL } else { Repetition::REQUIRED };
    level += i16::from(is_optional);

    let group = Type::group_type_builder(NAME).with_repetition(repetition);
    let (field, arrow) = if level == column.max_def_level() {
        let leaf = Type::primitive_type_builder(NAME, column.physical_type());
        let leaf = leaf.with_repetition(repetition).with_length(column.type_length());
        // The crate ignores a hint that does not fit the physical type.
        let hint = match column.physical_type() {
            Physical::INT96 => DataType::Timestamp(TimeUnit::Microsecond, None),
            _ => DataType::BinaryView,
        };
        (leaf.build()?, hint)
    } else if starts_list(level) {
        let (item, arrow) = bare_field(column, level + 1)?;
        let items = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
        let items = items.with_fields(vec![item.into()]).build()?;
        let list = group.with_converted_type(ConvertedType::LIST).with_fields(vec![items.into()]);
        (list.build()?, DataType::List(arrow.into()))
    } else {
        let (inner, arrow) = bare_field(column, level)?;
        (group.with_fields(vec![inner.into()]).build()?, DataType::Struct(vec![arrow].into()))
    };
    Ok((field, Field::new(NAME, arrow, is_optional)))
}

/// One column of one row group, which the crate takes for a whole file.
struct ColumnChunk<'a> {
    pages: &'a Arc<Metered>,
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    leaf: usize,
}

impl ColumnChunk<'_> {
    fn batches(&self, batch_rows: usize) -> Result<ParquetRecordBatchReader> {
        let (field, arrow) = bare_field(self.group.column(self.leaf).column_descr(), 0)?;
        let root = Type::group_type_builder(NAME).with_fields(vec![field.into()]).build()?;
        let schema = SchemaDescriptor::new(root.into());
        let hint = Fields::from(vec![arrow]);
        let levels = parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), Some(&hint))?;
        ParquetRecordBatchReader::try_new_with_row_groups(&levels, self, batch_rows, None)
    }
}

impl RowGroups for ColumnChunk<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, _: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.group.column(self.leaf);
        let column = chunk.column_descr();
        let pages = Pages {
            reader: SerializedPageReader::new(self.pages.clone(), chunk, self.num_rows(), None)?,
            meter: self.pages.clone(),
            item_bytes: if column.max_rep_level() > 0 { value_bytes(column) } else { 0 },
        };
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Pages>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}

/// Charges for the items of lists, of which one row can have any number.
struct Pages {
    reader: SerializedPageReader<Metered>,
    meter: Arc<Metered>,
    item_bytes: usize,
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let page = self.reader.get_next_page()?;
        let values = page.as_ref().map_or(0, Page::num_values);
        self.meter.add(u64::from(values) * self.item_bytes as u64)?;
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.reader.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.reader.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.reader.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// Storage that charges for a page when the crate turns to its header.
struct Metered {
    storage: Storage,
    memory: Memory,
    usage: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    /// The bytes of the pages that the current batch has read.
    in_batch: u64,
    peak: u64,
    /// Kept here because the crate turns errors into text.
    refusal: Option<Failure>,
}

impl Metered {
    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps twice the largest batch charged, since a dictionary or a page outlives its batch.
    fn add(&self, bytes: u64) -> Result<()> {
        let mut usage = self.usage();
        usage.in_batch += bytes;
        if let Err(refusal) = self.memory.charge(2 * usage.in_batch.saturating_sub(usage.peak)) {
            usage.refusal = Some(refusal);
            return Err(ParquetError::General("a page was refused".into()));
        }
        usage.peak = usage.peak.max(usage.in_batch);
        Ok(())
    }
}

impl Length for Metered {
    fn len(&self) -> u64 {
        self.storage.len()
    }
}

impl ChunkReader for Metered {
    type T = <Storage as ChunkReader>::T;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = [0; 8];
        self.storage.get_read(start)?.read_exact(&mut header)?;
        let size = uncompressed_size(&header);
        self.add(size.ok_or_else(|| ParquetError::General("a page has no size".into()))?)?;
        self.storage.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.storage.get_bytes(start, length)
    }
}

/// The crate tells a page's size only after decompressing it. In Thrift's compact encoding, a
/// header starts with two tagged integers: the page's type, and that size as a zigzag varint.
fn uncompressed_size(header: &[u8]) -> Option<u64> {
    const NEXT_INTEGER: u8 = 0x15;
    let [NEXT_INTEGER, _, NEXT_INTEGER, size @ ..] = header else { return None };
    prost::encoding::decode_varint(&mut &size[..]).ok().map(|zigzag| zigzag >> 1)
}
