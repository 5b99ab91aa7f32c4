//! The units of durations. Parquet has no such type, so writers that use Arrow store a bare integer,
//! and put Arrow's schema among the metadata: a FlatBuffers message, in Base64.
//!
//! The numbers below are those of `Message.fbs` and `Schema.fbs` in Arrow's specification.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parquet::file::metadata::FileMetaData;

const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const DURATION_UNIT: usize = 0;

const DURATION_TAG: u8 = 18;
const UNITS: [&str; 4] = ["s", "ms", "µs", "ns"];
const DEFAULT_UNIT: &str = "ms";

pub(super) struct ArrowSchema {
    message: Vec<u8>,
}

impl ArrowSchema {
    pub fn of(file: &FileMetaData) -> Option<Self> {
        let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
        let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
        // The message follows its length, and in newer files a marker before that.
        let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
        Some(Self { message: message.to_vec() })
    }

    /// The unit of a field, if it is a duration. `places` lead to it: `[2, 0]` is the first field of
    /// the struct that is the third column.
    pub fn duration_unit(&self, places: &[usize]) -> Option<&'static str> {
        let (&column, inner_places) = places.split_first()?;
        let message = self.follow(0)?;
        let schema = self.follow(self.member(message, MESSAGE_HEADER)?)?;
        let mut field = self.element(schema, SCHEMA_FIELDS, column)?;
        for &place in inner_places {
            field = self.element(field, FIELD_CHILDREN, place)?;
        }

        if self.bytes(self.member(field, FIELD_TYPE_TAG)?)? != [DURATION_TAG] {
            return None;
        }
        let duration = self.follow(self.member(field, FIELD_TYPE)?)?;
        match self.member(duration, DURATION_UNIT) {
            Some(unit) => UNITS.get(self.short(unit)?).copied(),
            None => Some(DEFAULT_UNIT),
        }
    }

    /// Where a table in a vector is, the vector being a member of `table`.
    fn element(&self, table: usize, member: usize, place: usize) -> Option<usize> {
        let vector = self.follow(self.member(table, member)?)?;
        if place >= self.word(vector)? {
            return None;
        }
        self.follow(vector + 4 + 4 * place)
    }

    /// Where a member of a table is, unless it is left at its default. A table starts with the
    /// distance back to its layout: two sizes, and then an offset for each member.
    fn member(&self, table: usize, member: usize) -> Option<usize> {
        let distance = i32::from_le_bytes(self.bytes(table)?);
        let layout = usize::try_from(table as i64 - i64::from(distance)).ok()?;
        let entry = 4 + 2 * member;
        if entry >= self.short(layout)? {
            return None;
        }
        let offset = self.short(layout + entry)?;
        (offset != 0).then_some(table + offset)
    }

    /// Where the offset that is stored at `at` points.
    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.word(at)?)
    }

    fn word(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    fn short(&self, at: usize) -> Option<usize> {
        Some(u16::from_le_bytes(self.bytes(at)?).into())
    }

    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.message.get(at..)?.first_chunk().copied()
    }
}
