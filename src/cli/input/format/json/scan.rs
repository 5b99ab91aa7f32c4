//! Finds where JSON values end, and checks them on the way, without building them.
//!
//! Each function takes the position at which something starts and gives the one after its end, or
//! nothing if it is not valid. Numbers thus stay as they are written, and none passes through a float.

use std::borrow::Cow;
use std::ops::Range;

use wide::{i8x16, u8x16};

use crate::cli::input::source::decode;

/// Deeper values are refused, so that the stack is bounded.
pub(super) const MOST_DEPTH: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
}

/// A key with its quotes, and where its value starts.
pub(super) struct Member {
    pub key: Range<usize>,
    pub value_start: usize,
}

impl<'a> Scanner<'a> {
    /// Past the end it is 0, which is valid nowhere.
    #[inline(always)]
    pub fn byte(self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn after_spaces(self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t' | b'\r' | b'\n') {
            at += 1;
        }
        at
    }

    #[inline(always)]
    pub fn value(self, at: usize, depth: usize) -> Option<usize> {
        match self.byte(at) {
            b'"' => self.string(at),
            b'-' | b'0'..=b'9' => self.number(at),
            _ => self.other_value(at, depth),
        }
    }

    fn other_value(self, at: usize, depth: usize) -> Option<usize> {
        let word = |word: &[u8]| self.text[at..].starts_with(word).then_some(at + word.len());
        match self.byte(at) {
            _ if depth >= MOST_DEPTH => None,
            b'{' => self.object(at, |member| self.value(member.value_start, depth + 1)),
            b'[' => self.list(at, |start| self.value(start, depth + 1)),
            b't' => word(b"true"),
            b'f' => word(b"false"),
            b'n' => word(b"null"),
            _ => None,
        }
    }

    /// `visit` is given each member, and finds the end of its value.
    #[inline(always)]
    pub fn object(
        self,
        at: usize,
        mut visit: impl FnMut(Member) -> Option<usize>,
    ) -> Option<usize> {
        self.items(
            at,
            *b"{}",
            #[inline(always)]
            |start| {
                let key = start..self.string(start)?;
                let colon = self.after_spaces(key.end);
                if self.byte(colon) != b':' {
                    return None;
                }
                visit(Member { key, value_start: self.after_spaces(colon + 1) })
            },
        )
    }

    /// `visit` is given the start of each element, and finds its end.
    pub fn list(self, at: usize, visit: impl FnMut(usize) -> Option<usize>) -> Option<usize> {
        self.items(at, *b"[]", visit)
    }

    #[inline(always)]
    fn items(
        self,
        at: usize,
        [open, close]: [u8; 2],
        mut visit: impl FnMut(usize) -> Option<usize>,
    ) -> Option<usize> {
        if self.byte(at) != open {
            return None;
        }
        let mut at = self.after_spaces(at + 1);
        if self.byte(at) == close {
            return Some(at + 1);
        }
        loop {
            at = self.after_spaces(visit(at)?);
            if self.byte(at) != b',' {
                return (self.byte(at) == close).then_some(at + 1);
            }
            at = self.after_spaces(at + 1);
        }
    }

    #[inline(always)]
    fn string(self, start: usize) -> Option<usize> {
        if self.byte(start) != b'"' {
            return None;
        }
        let mut at = start + 1;
        loop {
            at = self.next_special(at);
            match self.byte(at) {
                b'"' => return Some(at + 1),
                b'\\' => at = self.escape(at)?,
                _ => return None,
            }
        }
    }

    /// The next quote, backslash or control character, or the end of the text.
    #[inline(always)]
    fn next_special(self, mut at: usize) -> usize {
        while let Some(&bytes) = self.text[at..].first_chunk() {
            let bytes = u8x16::new(bytes);
            let equal_to = |byte| bytes.cmp_eq(u8x16::splat(byte));
            let controls = bytes.cmp_eq(bytes & u8x16::splat(0x1f));
            let special = equal_to(b'"') | equal_to(b'\\') | controls;
            let found = bytemuck::cast::<_, i8x16>(special).move_mask();
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 16;
        }
        while !matches!(self.byte(at), b'"' | b'\\' | 0..0x20) {
            at += 1;
        }
        at
    }

    fn escape(self, at: usize) -> Option<usize> {
        match self.byte(at + 1) {
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(at + 2),
            b'u' if (at + 2..at + 6).all(|at| self.byte(at).is_ascii_hexdigit()) => Some(at + 6),
            _ => None,
        }
    }

    #[inline(always)]
    fn number(self, mut at: usize) -> Option<usize> {
        at += usize::from(self.byte(at) == b'-');
        at = if self.byte(at) == b'0' { at + 1 } else { self.digits(at)? };
        if self.byte(at) == b'.' {
            at = self.digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            let has_sign = matches!(self.byte(at + 1), b'+' | b'-');
            at = self.digits(at + 1 + usize::from(has_sign))?;
        }
        Some(at)
    }

    /// At least one digit.
    #[inline(always)]
    fn digits(self, start: usize) -> Option<usize> {
        let mut at = start;
        while let Some(&bytes) = self.text[at..].first_chunk() {
            let values = u8x16::new(bytes) - u8x16::splat(b'0');
            let digits = values.cmp_eq(values.min(u8x16::splat(9)));
            let count = bytemuck::cast::<_, i8x16>(digits).move_mask().trailing_ones() as usize;
            at += count;
            if count < 16 {
                return (at > start).then_some(at);
            }
        }
        while self.byte(at).is_ascii_digit() {
            at += 1;
        }
        (at > start).then_some(at)
    }

    /// The text of a valid string, given with its quotes. Half a surrogate pair stays as it is written.
    pub fn unquoted(self, string: Range<usize>) -> Cow<'a, str> {
        let inner = decode(&self.text[string.start + 1..string.end - 1]);
        if !inner.contains('\\') {
            return inner;
        }
        serde_json::from_str(&format!("\"{inner}\"")).map_or(inner, Cow::Owned)
    }

    /// Whether the text is one object, and nothing else but spaces.
    pub fn is_one_object(self) -> bool {
        let start = self.after_spaces(0);
        let end = self.value(start, 0).map(|end| self.after_spaces(end));
        self.byte(start) == b'{' && end == Some(self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::value::RawValue;

    use super::*;

    const SAMPLE: &str = r#"{"a\n\u00e9": [1, -0.50e+3, true, null, {}, []], "sixteen bytes and more": {"é": "x\\", "n": 12345678901234567890}, "z": false}"#;

    proptest! {
        #![proptest_config(crate::oracle::seeded(3000))]

        #[test]
        fn what_is_valid_is_what_serde_reads(at in 0..SAMPLE.len(), cut in 0..3usize, put in r#"[\]\[{}:,"\\ \n0-9eu.+-]{0,2}"#) {
            let before = SAMPLE.chars().take(at);
            let text: String = before.chain(put.chars()).chain(SAMPLE.chars().skip(at + cut)).collect();
            let is_valid = serde_json::from_str::<&RawValue>(&text).is_ok();
            prop_assert_eq!(Scanner { text: text.as_bytes() }.is_one_object(), is_valid, "{}", text);
        }
    }
}
