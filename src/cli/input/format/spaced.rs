//! Cuts a line into cells at runs of spaces, as in an access log. `"..."` and `[...]` each hold
//! one cell.

use super::record::BadQuote;
use crate::cli::input::row::{Row, Stored};

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// Fills `row` from one line.
pub(super) fn read(line: &str, row: &mut Row) -> Result<(), BadQuote> {
    row.clear();
    let mut rest = line.trim_start_matches(SPACES);
    while !rest.is_empty() {
        let after_cell = if let Some(inside) = rest.strip_prefix('"') {
            let (text, after) = quoted(inside).ok_or(BadQuote::Unclosed)?;
            row.push(&text, Stored::Text);
            after
        } else {
            let (text, after) = bracketed(rest).unwrap_or_else(|| word(rest));
            row.push(text, Stored::Text);
            after
        };
        rest = after_cell.trim_start_matches(SPACES);
    }
    Ok(())
}

/// The text up to the closing quote, and what follows that. A quote inside is written `\"` by web
/// servers and `""` by writers of CSV. Any other that does not end a word is text too.
fn quoted(inside: &str) -> Option<(String, &str)> {
    let mut text = String::new();
    let mut rest = inside;
    loop {
        let (plain, from_sign) = rest.split_at(rest.find(['"', '\\'])?);
        text.push_str(plain);
        rest = match from_sign.as_bytes() {
            [b'\\', b'"' | b'\\', ..] | [b'"', b'"', ..] => {
                text.push_str(&from_sign[1..2]);
                &from_sign[2..]
            }
            [b'"', ..] if ends_cell(&from_sign[1..]) => return Some((text, &from_sign[1..])),
            _ => {
                text.push_str(&from_sign[..1]);
                &from_sign[1..]
            }
        };
    }
}

/// The text in brackets, and what follows them. An address such as `[::1]:80` is only a word.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let end = inside.find(['[', ']'])?;
    let after = inside[end..].strip_prefix(']')?;
    ends_cell(after).then_some((&inside[..end], after))
}

fn word(text: &str) -> (&str, &str) {
    text.split_at(text.find(SPACES).unwrap_or(text.len()))
}

fn ends_cell(after: &str) -> bool {
    after.is_empty() || after.starts_with(SPACES)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let mut row = Row::default();
            assert!(read(line, &mut row).is_ok(), "{line}");
            assert_eq!(Vec::from_iter(row.cells().map(|cell| cell.text)).join("|"), want);
        }
        assert!(read(r#"a "b \" 7"#, &mut Row::default()).is_err());
    }
}
