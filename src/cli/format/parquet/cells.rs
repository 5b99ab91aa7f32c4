//! Arrow arrays as the columns of a batch. Numbers and strings are not copied.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float32Type, Float64Type, Int32Type, Int64Type, TimestampMicrosecondType,
};
use arrow_array::{Array as _, ArrayRef, BinaryViewArray, Float64Array, Int64Array, ListArray};
use arrow_schema::DataType;

use super::reader::innermost;
use super::text::{Meaning, Scalar};
use crate::cli::format::batch::{Array, Cells, Stored, Value};
use crate::cli::format::memory::Memory;
use crate::cli::message::Outcome;

/// Room for a value that is written as text, apart from its own bytes.
const WRITTEN_BYTES: usize = 64;

/// The most bytes that one byte becomes, which is as an escape in JSON.
const MAX_EXPANSION: usize = 6;

pub(super) fn of(array: &ArrayRef, meaning: Meaning, memory: &Memory) -> Outcome<Box<dyn Cells>> {
    let integers = || array.as_primitive::<Int64Type>();
    let narrow = || array.as_primitive::<Int32Type>();
    Ok(match (array.data_type(), meaning) {
        (DataType::Float64, _) => Box::new(array.as_primitive::<Float64Type>().clone()),
        (DataType::Int64, Meaning::Plain) => Box::new(integers().clone()),
        (DataType::Int64, Meaning::Unsigned) if integers().values().iter().all(|&it| it >= 0) => {
            Box::new(integers().clone())
        }
        (DataType::Int32, Meaning::Plain) => Box::new(narrow().unary::<_, Int64Type>(i64::from)),
        (DataType::Int32, Meaning::Unsigned) => {
            Box::new(narrow().unary::<_, Int64Type>(|bits| i64::from(bits as u32)))
        }
        (DataType::BinaryView, Meaning::Plain) => Box::new(array.as_binary_view().clone()),
        _ => Box::new(Written::of(array, meaning, memory)?),
    })
}

/// The length of an array's strings, with each dictionary entry counted as often as it is used.
pub(super) fn text_bytes(array: &ArrayRef) -> usize {
    match array.data_type() {
        DataType::BinaryView => array.as_binary_view().lengths().map(|it| it as usize).sum(),
        DataType::FixedSizeBinary(width) => array.len() * *width as usize,
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            let start = list.value_offsets()[0] as usize;
            let count = list.value_offsets()[list.len()] as usize - start;
            count * WRITTEN_BYTES / MAX_EXPANSION
                + text_bytes(&innermost(list.values()).slice(start, count))
        }
        _ => 0,
    }
}

impl Cells for Int64Array {
    fn value(&self, row: usize) -> Value<'_> {
        if self.is_null(row) { Value::EMPTY } else { Value::Integer(self.values()[row]) }
    }

    fn array(&self) -> Option<Array<'_>> {
        (self.null_count() == 0).then(|| Array::Integers(self.values()))
    }
}

impl Cells for Float64Array {
    fn value(&self, row: usize) -> Value<'_> {
        if self.is_null(row) { Value::EMPTY } else { Value::Real(self.values()[row]) }
    }

    fn array(&self) -> Option<Array<'_>> {
        (self.null_count() == 0).then(|| Array::Reals(self.values()))
    }
}

impl Cells for BinaryViewArray {
    fn value(&self, row: usize) -> Value<'_> {
        if self.is_null(row) {
            return Value::EMPTY;
        }
        Value::Written(BinaryViewArray::value(self, row), Stored::Text)
    }
}

/// A column of maps or of deeper lists.
pub(super) struct Unread;

impl Cells for Unread {
    fn value(&self, _: usize) -> Value<'_> {
        Value::Written(b"[...]", Stored::List)
    }
}

/// A column whose values have been written as text, one after another.
struct Written {
    text: Vec<u8>,
    /// Where each cell ends.
    ends: Vec<(usize, Stored)>,
}

impl Written {
    fn of(array: &ArrayRef, meaning: Meaning, memory: &Memory) -> Outcome<Self> {
        memory.charge((array.len() * WRITTEN_BYTES + text_bytes(array) * MAX_EXPANSION) as u64)?;
        let mut text = Vec::new();
        let mut ends = Vec::with_capacity(array.len());
        let lists = array.as_list_opt();
        for row in 0..array.len() {
            let stored = match lists {
                Some(lists) if lists.is_valid(row) => write_list(lists, row, meaning, &mut text),
                _ => meaning.write(scalar(array, row), &mut text),
            };
            ends.push((text.len(), stored));
        }
        Ok(Self { text, ends })
    }
}

impl Cells for Written {
    fn value(&self, row: usize) -> Value<'_> {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous].0);
        let (end, stored) = self.ends[row];
        Value::Written(&self.text[start..end], stored)
    }
}

fn scalar(array: &ArrayRef, row: usize) -> Scalar<'_> {
    if array.is_null(row) {
        return Scalar::Null;
    }
    match array.data_type() {
        DataType::Boolean => Scalar::Boolean(array.as_boolean().value(row)),
        DataType::Int32 => Scalar::Int32(array.as_primitive::<Int32Type>().values()[row]),
        DataType::Int64 => Scalar::Int64(array.as_primitive::<Int64Type>().values()[row]),
        DataType::Float32 => Scalar::Float(array.as_primitive::<Float32Type>().values()[row]),
        DataType::Float64 => Scalar::Double(array.as_primitive::<Float64Type>().values()[row]),
        DataType::Timestamp(..) => {
            Scalar::Int64(array.as_primitive::<TimestampMicrosecondType>().values()[row])
        }
        DataType::BinaryView => Scalar::Bytes(array.as_binary_view().value(row)),
        _ => Scalar::Bytes(array.as_fixed_size_binary().value(row)),
    }
}

/// As a JSON array.
fn write_list(lists: &ListArray, row: usize, meaning: Meaning, text: &mut Vec<u8>) -> Stored {
    let items = innermost(lists.values());
    let offsets = lists.value_offsets();
    let mut item = Vec::new();
    text.push(b'[');
    for index in offsets[row]..offsets[row + 1] {
        if index > offsets[row] {
            text.push(b',');
        }
        item.clear();
        let value = scalar(items, index as usize);
        let stored = meaning.write(value, &mut item);
        // JSON has no number for NaN or infinity.
        let is_number = stored == Stored::Number && item.last().is_some_and(u8::is_ascii_digit);
        match value {
            Scalar::Null => text.extend_from_slice(b"null"),
            Scalar::Boolean(_) => text.extend_from_slice(&item),
            _ if is_number => text.extend_from_slice(&item),
            _ => serde_json::to_writer(&mut *text, &String::from_utf8_lossy(&item))
                .expect("writing to a vector cannot fail"),
        }
    }
    text.push(b']');
    Stored::List
}
