//! Fields that are separated by spaces, as in an access log. `"..."` and `[...]` each hold one.

use memchr::memchr2;

use super::batch::{Batch, Stored};
use super::blocks::line_length;
use crate::cli::options::Lines;

/// An error is the line of a row with a quote that is not closed.
pub(super) fn add_rows(
    mut text: &[u8],
    mut line: u64,
    skipped: &Lines,
    batch: &mut Batch,
) -> Result<(), u64> {
    while !text.is_empty() {
        let (row, after) = text.split_at(line_length(text));
        if add_fields(row, batch).is_none() && !row.starts_with(b"#") && !skipped.contains(line) {
            return Err(line);
        }
        batch.end_row(line);
        line += 1;
        text = after;
    }
    Ok(())
}

fn add_fields(row: &[u8], batch: &mut Batch) -> Option<()> {
    let mut rest = row.trim_ascii_start();
    while !rest.is_empty() {
        let after_field = if let Some(inside) = rest.strip_prefix(b"\"") {
            let (text, after) = quoted(inside)?;
            batch.push_copy(&text, Stored::Text);
            after
        } else {
            let (text, after) = bracketed(rest).unwrap_or_else(|| word(rest));
            batch.push_copy(text, Stored::Text);
            after
        };
        rest = after_field.trim_ascii_start();
    }
    Some(())
}

/// The text up to the closing quote, and what follows that. A quote inside is written `\"` by web
/// servers and `""` by writers of CSV. Any other that does not end a word is text too.
fn quoted(inside: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut text = Vec::new();
    let mut rest = inside;
    loop {
        let (plain, from_sign) = rest.split_at(memchr2(b'"', b'\\', rest)?);
        text.extend_from_slice(plain);
        rest = match from_sign {
            [b'\\', b'"' | b'\\', ..] | [b'"', b'"', ..] => {
                text.extend_from_slice(&from_sign[1..2]);
                &from_sign[2..]
            }
            [b'"', ..] if ends_field(&from_sign[1..]) => return Some((text, &from_sign[1..])),
            _ => {
                text.extend_from_slice(&from_sign[..1]);
                &from_sign[1..]
            }
        };
    }
}

/// The text in brackets, and what follows them. An address such as `[::1]:80` is only a word.
fn bracketed(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let inside = text.strip_prefix(b"[")?;
    let end = memchr2(b'[', b']', inside)?;
    let after = inside[end..].strip_prefix(b"]")?;
    ends_field(after).then_some((&inside[..end], after))
}

fn word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
}

fn ends_field(after: &[u8]) -> bool {
    after.first().is_none_or(u8::is_ascii_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::format::Value;

    #[test]
    fn quotes_and_brackets_hold_one_cell() {
        for (line, want) in [
            ("  a   b\t3 \r\n", "a|b|3"),
            (
                r#"[01/Mar/2031:10:00:00 +0000] "GET /a HTTP/1.1" "" 7"#,
                "01/Mar/2031:10:00:00 +0000|GET /a HTTP/1.1||7",
            ),
            (r#""say \"hi\" 5 \"" "a\\" "\x16" 7"#, r#"say "hi" 5 "|a\|\x16|7"#),
            (r#""say ""hi"" now" "a"b c" 5'11" 7"#, r#"say "hi" now|a"b c|5'11"|7"#),
            ("[::1]:80 [open [a b] 7", "[::1]:80|[open|a b|7"),
        ] {
            let mut batch = Batch::new(b"");
            add_rows(line.as_bytes(), 1, &Lines::default(), &mut batch).unwrap();
            let row = batch.row(0);
            let want = want.split('|').map(|text| Value::Written(text.as_bytes(), Stored::Text));
            assert!((0..row.width()).map(|column| row.value(column)).eq(want), "{line}");
        }
        assert!(add_fields(br#"a "b \" 7"#, &mut Batch::new(b"")).is_none());
    }
}
