//! JSON values as the text that they are written in, so that numbers keep their digits.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserializer as _;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::cli::message::{Failure, Outcome};

/// The text with `?` for each invalid byte. Positions stay the same, so a field can still refer to
/// the original bytes, and whoever uses it finds that they are invalid.
pub(super) fn as_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    Cow::Owned(text)
}

/// Where `part`, which is a slice of `text`, stands in it.
#[inline(always)]
pub(super) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// What is wrong, without serde_json's line number.
pub(super) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    format!("{cause} at character {}", error.column())
}

/// The contents of a valid JSON string.
pub(super) fn unescaped(string: &[u8]) -> Vec<u8> {
    struct Bytes;

    impl Visitor<'_> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.to_vec())
        }
    }
    Deserializer::from_slice(string).deserialize_bytes(Bytes).unwrap_or_else(|_| string.to_vec())
}

/// Likewise, as text.
pub(super) fn unquoted(string: &str) -> Cow<'_, str> {
    if string.contains('\\') {
        return String::from_utf8_lossy(&unescaped(string.as_bytes())).into_owned().into();
    }
    Cow::Borrowed(&string[1..string.len() - 1])
}

/// Calls `visit` with each key of an object, in its quotes, and its value. The entries of a list
/// have an empty key, and other values have no entries. Stops at any syntax error.
pub(super) fn each_entry<'a>(
    json: &'a str,
    visit: impl FnMut(&'a str, &'a str) -> Outcome<()>,
) -> Outcome<()> {
    let mut entries = Entries { visit, failure: None };
    let _ = Deserializer::from_str(json).deserialize_any(&mut entries);
    entries.failure.map_or(Ok(()), Err)
}

/// The first key and value, as [`each_entry`] gives them.
pub(super) fn first_entry(json: &str) -> Option<(&str, &str)> {
    let mut first = None;
    let _ = each_entry(json, |key, value| {
        first = Some((key, value));
        // Any failure ends the walk.
        Err(Failure::OutputClosed)
    });
    first
}

struct Entries<F> {
    visit: F,
    failure: Option<Failure>,
}

impl<'a, F: FnMut(&'a str, &'a str) -> Outcome<()>> Entries<F> {
    fn add<E: de::Error>(&mut self, key: &'a str, value: &'a RawValue) -> Result<(), E> {
        self.failure = (self.visit)(key, value.get()).err();
        if self.failure.is_some() { Err(E::custom("stopped")) } else { Ok(()) }
    }
}

impl<'a, F: FnMut(&'a str, &'a str) -> Outcome<()>> Visitor<'a> for &mut Entries<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((key, value)) = object.next_entry::<&RawValue, _>()? {
            self.add(key.get(), value)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(value) = list.next_element()? {
            self.add("", value)?;
        }
        Ok(())
    }
}
