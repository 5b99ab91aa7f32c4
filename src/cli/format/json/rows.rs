//! From JSON values to batches of rows.

use std::fmt;
use std::ops::ControlFlow;

use serde::Deserializer as _;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::flat;
use super::keys::Level;
use super::raw::{range_in, unescaped};
use crate::cli::format::batch::{Batch, Stored};
use crate::cli::format::contents::{Visit, Wanted};

/// Absent keys take no text, so it is the count of fields that bounds a batch.
const MAX_BATCH_FIELDS: usize = 1 << 18;

/// One column of the row that is being read.
#[derive(Clone, Default)]
struct Slot<'a> {
    is_wanted: bool,
    /// Whether a key nested in this one is wanted.
    is_parent: bool,
    /// Empty if the key is absent.
    value: &'a str,
    is_repeated: bool,
}

impl<'a> Slot<'a> {
    #[inline(always)]
    fn fill(&mut self, value: &'a str) {
        if self.is_wanted {
            self.is_repeated |= !self.value.is_empty() && self.value != value;
            self.value = value;
        }
    }
}

pub(super) struct Rows<'a> {
    input: &'a [u8],
    /// The input as valid UTF-8. Every value is a slice of it.
    text: &'a str,
    keys: &'a Level,
    slots: Vec<Slot<'a>>,
    /// Up to the last column that is wanted.
    width: usize,
    rows_left: usize,
    batch: Batch<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(
        input: &'a [u8],
        text: &'a str,
        keys: &'a Level,
        columns: usize,
        wanted: Wanted,
    ) -> Self {
        let is_wanted = !matches!(wanted, Wanted::Columns(_));
        let mut slots = vec![Slot { is_wanted, ..Slot::default() }; columns];
        if let Wanted::Columns(wanted) = wanted {
            for &column in wanted.iter().filter(|&&column| column < columns) {
                slots[column].is_wanted = true;
            }
        }
        mark_parents(keys, &mut slots);
        let width = slots.iter().rposition(|slot| slot.is_wanted).map_or(0, |last| last + 1);
        let rows_left = if let Wanted::Sample(rows) = wanted { rows } else { usize::MAX };
        Self { input, text, keys, slots, width, rows_left, batch: Batch::new(input) }
    }

    /// Takes the row's values from an object.
    #[inline]
    pub fn read_object(&mut self, json: &'a str) -> serde_json::Result<()> {
        let mut expected = 0;
        let read = flat::each_entry(
            json,
            #[inline(always)]
            |key, value| {
                if let Some(index) = (FindKey { keys: self.keys, expected }).find(key) {
                    expected = index + 1;
                    self.slots[self.keys[index].column].fill(value);
                }
            },
        );
        if read.is_some() {
            return Ok(());
        }
        Object { keys: self.keys, slots: &mut self.slots }.read(json)
    }

    pub fn set(&mut self, column: usize, value: &'a str) {
        self.slots[column].value = value;
    }

    /// Breaks once the caller has all the rows that it wants.
    #[inline(always)]
    pub fn end_row(&mut self, line: u64, visit: &mut Visit) -> ControlFlow<()> {
        for slot in &mut self.slots[..self.width] {
            let value = std::mem::take(&mut slot.value);
            let stored = match value.as_bytes().first() {
                None => {
                    self.batch.push(0..0, Stored::Text);
                    continue;
                }
                _ if std::mem::take(&mut slot.is_repeated) => Stored::Repeated,
                Some(b'-' | b'0'..=b'9') => Stored::Number,
                Some(b'[') => Stored::List,
                _ => Stored::Text,
            };
            let range = range_in(self.text, value);
            match value.as_bytes() {
                [b'"', inside @ ..] if inside.contains(&b'\\') => {
                    self.batch.push_copy(&unescaped(&self.input[range]), stored);
                }
                [b'"', ..] => self.batch.push(range.start + 1..range.end - 1, stored),
                b"null" if stored == Stored::Text => self.batch.push(0..0, stored),
                _ => self.batch.push(range, stored),
            }
        }
        self.batch.end_row(line);

        self.rows_left = self.rows_left.saturating_sub(1);
        if self.rows_left == 0 {
            visit(&self.batch)?;
            return ControlFlow::Break(());
        }
        if self.batch.rows() * self.width >= MAX_BATCH_FIELDS {
            visit(&self.batch)?;
            self.batch = Batch::new(self.input);
        }
        ControlFlow::Continue(())
    }

    /// Hands over the last batch.
    pub fn finish(self, visit: &mut Visit) -> ControlFlow<()> {
        visit(&self.batch)
    }
}

/// Gives whether any key at this level or below is wanted.
fn mark_parents(keys: &Level, slots: &mut [Slot]) -> bool {
    let mut has_wanted = false;
    for key in keys.values() {
        let is_parent = mark_parents(&key.inner, slots);
        slots[key.column].is_parent |= is_parent;
        has_wanted |= is_parent || slots[key.column].is_wanted;
    }
    has_wanted
}

/// Puts an object's wanted values in their slots.
struct Object<'s, 'a> {
    keys: &'a Level,
    slots: &'s mut [Slot<'a>],
}

impl<'a> Object<'_, 'a> {
    #[inline]
    fn read(self, json: &'a str) -> serde_json::Result<()> {
        let mut parser = Deserializer::from_str(json);
        parser.deserialize_map(self)?;
        parser.end()
    }
}

impl<'a> Visitor<'a> for Object<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        let mut expected = 0;
        while let Some(found) = object.next_key_seed(FindKey { keys: self.keys, expected })? {
            let Some(index) = found else {
                object.next_value::<IgnoredAny>()?;
                continue;
            };
            expected = index + 1;
            let key = &self.keys[index];
            let slot = &mut self.slots[key.column];
            if !slot.is_wanted && !slot.is_parent {
                object.next_value::<IgnoredAny>()?;
                continue;
            }

            let value = object.next_value::<&RawValue>()?.get();
            slot.fill(value);
            if slot.is_parent && value.starts_with('{') {
                let inner = Object { keys: &key.inner, slots: self.slots };
                inner.read(value).map_err(serde::de::Error::custom)?;
            }
        }
        Ok(())
    }
}

/// Finds a key's index in its level. Keys mostly keep their order, so `expected` is tried first.
struct FindKey<'a> {
    keys: &'a Level,
    expected: usize,
}

impl FindKey<'_> {
    #[inline(always)]
    fn find(self, key: &str) -> Option<usize> {
        match self.keys.get_index(self.expected) {
            // For a short key, this loop is quicker than a call of memcmp.
            Some((expected, _))
                if expected.len() == key.len() && expected.bytes().eq(key.bytes()) =>
            {
                Some(self.expected)
            }
            _ => self.keys.get_index_of(key),
        }
    }
}

impl<'de> DeserializeSeed<'de> for FindKey<'_> {
    type Value = Option<usize>;

    #[inline(always)]
    fn deserialize<D: serde::Deserializer<'de>>(self, key: D) -> Result<Self::Value, D::Error> {
        key.deserialize_str(self)
    }
}

impl Visitor<'_> for FindKey<'_> {
    type Value = Option<usize>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    #[inline(always)]
    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.find(key))
    }
}
