//! JSON: an object on each line, or one document. serde_json parses all but the simplest lines.

mod document;
mod flat;
mod keys;
mod lines;
mod raw;
mod rows;
mod shape;
#[cfg(test)]
mod tests;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use self::keys::Named;
use super::blocks::line_length;
use super::contents::Contents;
use super::source::Source;
use crate::cli::message::Outcome;
use crate::cli::options::{Lines, Opt};

/// This much text decides whether it is JSON lines or a document.
const HEAD_BYTES: u64 = 1 << 20;

/// This many lines decide whether most are objects.
const HEAD_LINES: usize = 100;

enum Framing {
    Lines,
    /// It starts at this byte, below any skipped lines.
    Document {
        start: usize,
    },
}

/// Whether the text that starts with `head` is JSON, or is clearly meant to be.
pub(super) fn is_json(head: &[u8], skipped: &Lines) -> bool {
    framing(head, skipped).is_some()
}

/// `named` are the columns that options name. A question about the main column suggests `option`.
pub(super) fn open(
    mut text: Source,
    named: &[&str],
    option: Opt,
    skipped: Lines,
) -> Outcome<Contents> {
    let named = Named::new(named, option);
    match framing(&text.peek(HEAD_BYTES)?, &skipped) {
        Some(Framing::Document { start }) => document::open(text, start, &named),
        _ => lines::open(text, &named, skipped),
    }
}

fn framing(head: &[u8], skipped: &Lines) -> Option<Framing> {
    if is_document(head) {
        return Some(Framing::Document { start: 0 });
    }

    let mut start = None;
    let mut are_objects = Vec::new();
    let mut at = 0;
    for line in 1.. {
        if at == head.len() || are_objects.len() == HEAD_LINES {
            break;
        }
        let text = &head[at..at + line_length(&head[at..])];
        if !skipped.contains(line) && !text.trim_ascii().is_empty() {
            start.get_or_insert(at);
            are_objects.push(is_object(text));
        }
        at += text.len();
    }
    let start = start?;
    let rest = &head[start..];

    // A program may print a banner before it logs, so the count starts at the first object.
    let banner = are_objects.iter().take_while(|&&is_object| !is_object).count();
    let objects = are_objects.iter().filter(|&&is_object| is_object).count();
    let is_mostly_objects = objects > 0 && 2 * objects >= are_objects.len() - banner;
    let is_in_a_log = are_objects[0] && head.trim_ascii_start().starts_with(b"{");

    if is_document(rest) && !is_in_a_log {
        Some(Framing::Document { start })
    } else if are_objects[0] || is_mostly_objects && !opens_with(rest, b"[{\"") {
        Some(Framing::Lines)
    } else if opens_with(rest, b"{\"") || opens_with(rest, b"[{\"") {
        // It is not valid, and the reader of documents will say where.
        Some(Framing::Document { start })
    } else {
        None
    }
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// Whether the text is valid as far as it goes, and is not an object on each of several lines.
fn is_document(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let first_line = &text[..line_length(text)];
    let is_log = first_line.len() < text.len() && is_object(first_line);
    if is_log || !matches!(text.first(), Some(b'[' | b'{')) {
        return false;
    }
    // The head may end inside a number.
    let text = raw::as_utf8(text);
    let text = text.trim_end_matches(['-', '+', '.', 'e', 'E']);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    values.all(|value| match value {
        Ok(value) => value.get().starts_with(['[', '{']),
        Err(error) => error.is_eof(),
    })
}

fn opens_with(text: &[u8], tokens: &[u8]) -> bool {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).take(tokens.len()).eq(tokens)
}
