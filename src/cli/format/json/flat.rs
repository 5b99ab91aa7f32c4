//! A shortcut for the usual line of a log: an object with no escapes and nothing nested.
//!
//! It gives up at anything else, valid or not, and serde_json then reads the line.

use wide::u8x16;

/// Calls `visit` with each key, without its quotes, and its value as it is written.
#[inline(always)]
pub(super) fn each_entry<'a>(json: &'a str, mut visit: impl FnMut(&'a str, &'a str)) -> Option<()> {
    let bytes = json.as_bytes();
    let mut at = after(b'{', bytes, 0)?;
    loop {
        let key_end = string_end(bytes, at)?;
        let start = after(b':', bytes, key_end)?;
        let end = match bytes.get(start)? {
            b'"' => string_end(bytes, start)?,
            b'-' | b'0'..=b'9' => number_end(bytes, start)?,
            _ => {
                start
                    + ["null", "true", "false"]
                        .iter()
                        .find(|it| json[start..].starts_with(*it))?
                        .len()
            }
        };
        visit(&json[at + 1..key_end - 1], &json[start..end]);
        if bytes[end..] == *b"}" {
            return Some(());
        }
        at = after(b',', bytes, end)?;
    }
}

/// Steps over `symbol` and one space, if there is one.
#[inline(always)]
fn after(symbol: u8, bytes: &[u8], at: usize) -> Option<usize> {
    let &[found, next] = bytes[at..].first_chunk()?;
    (found == symbol).then_some(at + 1 + usize::from(next == b' '))
}

#[inline(always)]
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut rest = bytes[start..].strip_prefix(b"\"")?;
    // These end the plain part of a string: a quote, a backslash or a control character.
    let length = loop {
        let Some(&window) = rest.first_chunk() else {
            break rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | 0..0x20))?;
        };
        let window = u8x16::new(window);
        let is = |byte| window.cmp_eq(u8x16::splat(byte));
        let is_control = window.min(u8x16::splat(0x1f)).cmp_eq(window);
        match bytemuck::cast::<_, wide::i8x16>(is(b'"') | is(b'\\') | is_control).move_mask() {
            0 => rest = &rest[16..],
            found => break found.trailing_zeros() as usize,
        }
    };
    (rest[length] == b'"').then_some(bytes.len() - rest.len() + length + 1)
}

/// An exponent is left for the caller to stumble on.
#[inline(always)]
fn number_end(bytes: &[u8], start: usize) -> Option<usize> {
    let digits_end = |from: usize| {
        let count = bytes[from..].iter().position(|byte| !byte.is_ascii_digit())?;
        (count > 0).then_some(from + count)
    };
    let first = start + usize::from(bytes[start] == b'-');
    let end = digits_end(first)?;
    if bytes[first] == b'0' && end > first + 1 {
        return None;
    }
    if bytes[end] == b'.' { digits_end(end + 1) } else { Some(end) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Map, Value};

    proptest! {
        #![proptest_config(crate::oracle::seeded(5_000))]

        #[test]
        fn whatever_it_reads_serde_json_reads_alike(
            json in r#"\{("[ab]{1,2}": ?(-?[01]{0,2}(\.[05]?)?(e1)?|"(é{9})?[a\\\t"]?x{0,17}"|null|true|fals),? ?){1,2}\}"#,
        ) {
            let mut entries = Vec::new();
            if super::each_entry(&json, |key, value| entries.push((key, value))).is_some() {
                let parsed = |(key, value): (&str, &str)| (key.to_owned(), serde_json::from_str(value).unwrap());
                let found: Map<String, Value> = entries.into_iter().map(parsed).collect();
                prop_assert_eq!(found, serde_json::from_str::<Map<_, _>>(&json).unwrap());
            }
        }
    }
}
