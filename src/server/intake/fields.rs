//! Counts a message's fields without decoding it.

use bytes::{Buf, Bytes};
use prost::encoding::{WireType, decode_key, decode_varint};

use super::FIELD_BYTES;

/// An upper bound on the entries that a decoder makes, down to `depth` levels of nesting.
///
/// This knows no schema, so it counts a string's bytes as fields where they look like some.
pub(super) fn count_fields(mut bytes: &[u8], depth: u32) -> u64 {
    let mut fields = 0;
    while !bytes.is_empty()
        && let Ok((_, wire_type)) = decode_key(&mut bytes)
    {
        let len = field_len(wire_type, &mut bytes);
        let Some(field) = len.and_then(|len| bytes.split_off(..len)) else { break };
        if wire_type == WireType::LengthDelimited {
            // A packed list may grow fourfold, from one byte an entry.
            fields += 1 + 4 * field.len() as u64 / FIELD_BYTES;
            if depth > 0 {
                fields += count_fields(field, depth - 1);
            }
        }
    }
    fields
}

/// The strings and packed lists of a message that has no others nested in it.
pub(super) fn count_outer_fields(mut bytes: impl Buf) -> u64 {
    let mut fields = 0;
    while bytes.has_remaining()
        && let Ok((_, wire_type)) = decode_key(&mut bytes)
        && let Some(len) = field_len(wire_type, &mut bytes)
        && len <= bytes.remaining()
    {
        bytes.advance(len);
        if wire_type == WireType::LengthDelimited {
            fields += 1;
        }
    }
    fields
}

/// Reads the varint after a field's key, if it has one, and gives the length of what is left of it.
pub(super) fn field_len(wire_type: WireType, bytes: &mut impl Buf) -> Option<usize> {
    match wire_type {
        WireType::LengthDelimited => decode_varint(bytes).ok()?.try_into().ok(),
        WireType::Varint => decode_varint(bytes).ok().map(|_| 0),
        WireType::SixtyFourBit => Some(8),
        WireType::ThirtyTwoBit => Some(4),
        WireType::StartGroup | WireType::EndGroup => Some(0),
    }
}

/// Reads a message across its pieces, since joining a large one would copy it once more.
pub(super) struct Unread<'a> {
    current: &'a [u8],
    later: std::slice::Iter<'a, Bytes>,
    remaining: usize,
}

impl<'a> Unread<'a> {
    pub fn new(pieces: &'a [Bytes]) -> Self {
        let remaining = pieces.iter().map(Bytes::len).sum();
        let mut unread = Self { current: &[], later: pieces.iter(), remaining };
        unread.advance(0);
        unread
    }
}

impl Buf for Unread<'_> {
    fn remaining(&self) -> usize {
        self.remaining
    }

    fn chunk(&self) -> &[u8] {
        self.current
    }

    fn advance(&mut self, mut count: usize) {
        self.remaining -= count;
        while count >= self.current.len()
            && let Some(next) = self.later.next()
        {
            count -= self.current.len();
            self.current = next;
        }
        self.current = &self.current[count..];
    }
}
