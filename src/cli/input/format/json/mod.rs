//! Rows from JSON: an object a line, or one document.

mod cells;
mod document;
mod keys;
mod lines;
mod plain;
mod scan;
mod shape;
mod survey;

use serde_json::value::RawValue;

pub(super) use self::document::Document;
pub(super) use self::lines::JsonLines;
use self::scan::Scanner;
use crate::cli::options::Options;

/// So many lines are looked at, to tell whether most are objects.
const TELLING_LINES: usize = 100;

pub(super) enum Framing {
    Lines,
    /// It starts at this byte, below any lines that are skipped.
    Document {
        start: usize,
    },
}

/// How the text that starts with `head` is laid out, if it is JSON. `is_whole` says that it ends there.
pub(super) fn framing(head: &[u8], is_whole: bool, options: &Options) -> Option<Framing> {
    if is_document(head, is_whole) {
        return Some(Framing::Document { start: 0 });
    }

    let mut start = None;
    let mut at = 0;
    let mut are_objects = Vec::new();
    for (number, line) in (1..).zip(head.split_inclusive(|&byte| byte == b'\n')) {
        if !options.skips(number..=number) && !line.trim_ascii().is_empty() {
            start.get_or_insert(at);
            are_objects.push(Scanner { text: line }.is_one_object());
        }
        if are_objects.len() == TELLING_LINES {
            break;
        }
        at += line.len();
    }
    let start = start?;
    let rest = &head[start..];

    // A program may greet before it logs, so the count starts at the first object.
    let greeting = are_objects.iter().take_while(|&&is_object| !is_object).count();
    let objects = are_objects.iter().filter(|&&is_object| is_object).count();
    let is_mostly_objects = objects > 0 && 2 * objects >= are_objects.len() - greeting;

    if are_objects[0] {
        Some(Framing::Lines)
    } else if start > 0 && is_document(rest, is_whole) {
        Some(Framing::Document { start })
    } else if is_mostly_objects && options.delimiter.is_none() && !opens_list_of_objects(rest) {
        Some(Framing::Lines)
    } else if opens_object(rest) || opens_list_of_objects(rest) {
        // It is not valid, and the reader of documents will say where.
        Some(Framing::Document { start })
    } else {
        None
    }
}

/// Whether the text is valid as far as it goes, and is other than an object on each of several lines.
fn is_document(text: &[u8], is_whole: bool) -> bool {
    let text = text.trim_ascii();
    if !matches!(text.first(), Some(b'[' | b'{')) {
        return false;
    }
    if let Some(end) = memchr::memchr(b'\n', text)
        && (Scanner { text: &text[..end] }).is_one_object()
    {
        return false;
    }
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>();
    values.all(|value| match value {
        Ok(value) => value.get().starts_with(['[', '{']),
        // Where the head cuts a number short, the fault is on its last line, and no early end.
        Err(error) => error.is_eof() || !is_whole && is_at_end(&error, text),
    })
}

fn is_at_end(error: &serde_json::Error, text: &[u8]) -> bool {
    let last_line = text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let lines = 1 + memchr::memchr_iter(b'\n', text).count();
    error.line() == lines && error.column() >= last_line.len()
}

fn opens_object(text: &[u8]) -> bool {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).take(2).eq(b"{\"")
}

fn opens_list_of_objects(text: &[u8]) -> bool {
    text.trim_ascii_start().strip_prefix(b"[").is_some_and(opens_object)
}

/// Why text is no JSON, and on which of its lines, counted from 1. The scanner does not say.
fn fault(text: &[u8]) -> Option<(String, u64)> {
    let text = String::from_utf8_lossy(text);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
    let error = values.find_map(Result::err)?;
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Some((format!("{cause} at character {}", error.column()), error.line() as u64))
}
