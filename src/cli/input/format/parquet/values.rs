//! Values as Parquet stores them.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray, Int96};
use parquet::errors::Result;

use super::guard::damaged;

#[derive(Debug, Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Boolean(bool),
    Int32(i32),
    Int64(i64),
    /// A timestamp, as Spark and Hive write it.
    Int96(Int96),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

/// Values of one type, none of them null.
pub(super) enum Values {
    Boolean(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    FixedBytes(Vec<FixedLenByteArray>),
}

impl Values {
    /// Decodes so many rows. If the column may hold nulls, `levels` gets an entry for each row.
    pub fn decode(reader: &mut ColumnReader, rows: usize, levels: &mut Vec<i16>) -> Result<Self> {
        use ColumnReader::*;
        Ok(match reader {
            BoolColumnReader(reader) => Self::Boolean(decode(reader, rows, levels)?),
            Int32ColumnReader(reader) => Self::Int32(decode(reader, rows, levels)?),
            Int64ColumnReader(reader) => Self::Int64(decode(reader, rows, levels)?),
            Int96ColumnReader(reader) => Self::Int96(decode(reader, rows, levels)?),
            FloatColumnReader(reader) => Self::Float(decode(reader, rows, levels)?),
            DoubleColumnReader(reader) => Self::Double(decode(reader, rows, levels)?),
            ByteArrayColumnReader(reader) => Self::Bytes(decode(reader, rows, levels)?),
            FixedLenByteArrayColumnReader(reader) => {
                Self::FixedBytes(decode(reader, rows, levels)?)
            }
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Boolean(values) => values.len(),
            Self::Int32(values) => values.len(),
            Self::Int64(values) => values.len(),
            Self::Int96(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Double(values) => values.len(),
            Self::Bytes(values) => values.len(),
            Self::FixedBytes(values) => values.len(),
        }
    }

    /// A place past the end stands for null.
    #[inline]
    pub fn get(&self, place: usize) -> Value<'_> {
        let value = match self {
            Self::Boolean(values) => values.get(place).copied().map(Value::Boolean),
            Self::Int32(values) => values.get(place).copied().map(Value::Int32),
            Self::Int64(values) => values.get(place).copied().map(Value::Int64),
            Self::Int96(values) => values.get(place).copied().map(Value::Int96),
            Self::Float(values) => values.get(place).copied().map(Value::Float),
            Self::Double(values) => values.get(place).copied().map(Value::Double),
            Self::Bytes(values) => values.get(place).map(|bytes| Value::Bytes(bytes.data())),
            Self::FixedBytes(values) => values.get(place).map(|bytes| Value::Bytes(bytes.data())),
        };
        value.unwrap_or(Value::Null)
    }
}

/// Like [`Values::decode`], for a known type.
pub(super) fn decode<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    levels: &mut Vec<i16>,
) -> Result<Vec<T::T>> {
    let mut values = Vec::with_capacity(rows);
    let (rows_read, _, _) = reader.read_records(rows, Some(levels), None, &mut values)?;
    if rows_read != rows {
        return Err(damaged("a page has fewer values than it claims"));
    }
    Ok(values)
}
