//! Rows from Parquet. Nested columns are left out, and the rows are numbered from line 2.

use std::panic::{self, AssertUnwindSafe};

use parquet::basic::{LogicalType, Repetition};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use super::Rows;
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::{Source, decode};

pub(super) const SIGNATURE: &[u8] = b"PAR1";

pub(super) struct Parquet {
    origin: Origin,
    rows: RowIter<'static>,
    titles: Vec<String>,
    /// For each column. The library gives times in nanoseconds as plain numbers.
    is_time: Vec<bool>,
    line: u64,
}

impl Parquet {
    pub fn open(mut source: Source) -> Outcome<Self> {
        let origin = source.origin.clone();
        let file: Box<dyn FileReader> = match source.file.take() {
            Some(file) => Box::new(guarded(&origin, || SerializedFileReader::new(file))?),
            None => {
                let bytes = bytes::Bytes::from(source.read_whole()?);
                Box::new(guarded(&origin, || SerializedFileReader::new(bytes))?)
            }
        };
        let schema = file.metadata().file_metadata().schema_descr_ptr().root_schema_ptr();
        let flat: Vec<_> =
            schema.get_fields().iter().filter(|field| is_flat(field)).cloned().collect();
        let titles = flat.iter().map(|field| field.name().to_owned()).collect();
        let is_time = flat.iter().map(|field| is_time(field)).collect();

        let projection = Type::group_type_builder(schema.name()).with_fields(flat);
        let rows =
            guarded(&origin, || RowIter::from_file_into(file).project(Some(projection.build()?)))?;
        Ok(Self { origin, rows, titles, is_time, line: 1 })
    }
}

/// Whether a column has at most one plain value a row.
fn is_flat(field: &Type) -> bool {
    field.is_primitive() && field.get_basic_info().repetition() != Repetition::REPEATED
}

fn is_time(field: &Type) -> bool {
    let logical_type = field.get_basic_info().logical_type_ref();
    matches!(logical_type, Some(LogicalType::Timestamp { .. } | LogicalType::Time { .. }))
}

/// The library panics on some damaged files, and on types that it does not know.
fn guarded<T>(origin: &Origin, read: impl FnOnce() -> Result<T>) -> Outcome<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    let outcome =
        outcome.unwrap_or_else(|_| Err(ParquetError::General("it is damaged".to_owned())));
    outcome.map_err(|error| origin.wrong(format_args!("is not a readable Parquet file: {error}")))
}

impl Rows for Parquet {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.titles)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let Some(record) = guarded(&self.origin, || self.rows.next().transpose())? else {
            return Ok(false);
        };
        self.line += 1;
        row.clear();
        row.line = self.line;
        for ((_, field), &is_time) in record.get_column_iter().zip(&self.is_time) {
            match field {
                Field::Null => row.push("", Stored::Text),
                Field::Str(text) => row.push(text, Stored::Text),
                Field::Bytes(bytes) => row.push(&decode(bytes.data()), Stored::Text),
                Field::Float(real) => row.push(&format!("{real:?}"), Stored::Number),
                Field::Double(real) => row.push(&format!("{real:?}"), Stored::Number),
                Field::Date(_) | Field::TimestampMillis(_) | Field::TimestampMicros(_) => {
                    row.push(&field.to_string(), Stored::Date)
                }
                _ if is_time => row.push(&field.to_string(), Stored::Date),
                _ => row.push(&field.to_string(), Stored::Number),
            }
        }
        Ok(true)
    }
}
