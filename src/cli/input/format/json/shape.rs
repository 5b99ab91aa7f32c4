//! Finds the rows in a JSON document.

use std::ops::Range;

use super::scan::{Member, Scanner};
use crate::cli::input::format::Named;
use crate::cli::input::guess::words::{AMOUNT, INDEX, VALUE, WEIGHT};
use crate::cli::input::row::{Cell, Stored};
use crate::error::quoted;

/// A list is looked for this far down in an object.
const MOST_DEPTH: usize = 8;

/// An object with more keys than this is no lone row of a log.
const MOST_KEYS_IN_A_ROW: usize = 32;

/// A message names at most this many lists.
const MOST_LISTED: usize = 6;

/// Where each row of a document is.
pub(super) enum Shape {
    /// A list, or values that follow each other. `path` leads to the list, if it is in an object.
    List { path: Option<String>, entries: Vec<Range<usize>> },
    /// Names with their numbers. Each is a key with its quotes, and its value.
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

/// A list in an object.
struct Inner {
    path: String,
    start: usize,
    has_objects: bool,
}

impl Shape {
    /// `values` are all the valid values at the top of the text. An error says what is not read.
    pub fn of(json: Scanner, values: Vec<Range<usize>>, named: &Named) -> Result<Self, String> {
        match &values[..] {
            [list] if json.byte(list.start) == b'[' => {
                Ok(Self::List { path: None, entries: elements(json, list.start) })
            }
            [object] => Self::of_object(json, object.clone(), named),
            _ => Ok(Self::List { path: None, entries: values }),
        }
    }

    fn of_object(json: Scanner, object: Range<usize>, named: &Named) -> Result<Self, String> {
        let entries = members(json, object.start);
        let mut lists = Vec::new();
        find_lists(json, &entries, "", 1, &mut lists);
        if lists.iter().any(|list| named.has(&list.path) && !list.has_objects) {
            lists.retain(|list| named.has(&list.path));
        }

        let is_row = is_lone_row(json, &entries, &lists, named);
        let is_map = entries.iter().all(|entry| may_be_number(json, entry.value.clone()));
        let has_only_objects = entries.iter().all(|entry| json.byte(entry.value.start) == b'{');
        match &lists[..] {
            _ if is_row => {}
            [list] => {
                let entries = elements(json, list.start);
                return Ok(Self::List { path: Some(list.path.clone()), entries });
            }
            [_, _, ..] => return Err(several_lists(&lists)),
            [] if entries.len() < 2 => {}
            [] if is_map => return Ok(Self::Map(entries)),
            [] if has_only_objects && are_alike(json, &entries) => {
                return Err("maps names to objects, which is not read; \
                    `jq -c 'to_entries[] | {name: .key} + .value'` makes a line of each"
                    .to_owned());
            }
            [] => {}
        }
        Ok(Self::List { path: None, entries: vec![object] })
    }
}

/// Whether an object is one row, as that of a log with one line, rather than the holder of rows.
fn is_lone_row(json: Scanner, entries: &[Entry], lists: &[Inner], named: &Named) -> bool {
    let keys = || entries.iter().map(|entry| json.unquoted(entry.key.clone()));
    let is_list = |key: &str| lists.iter().any(|list| list.path == key);
    let is_in_a_list = |key: &str| {
        let mut firsts = lists.iter().map(|list| members(json, json.after_spaces(list.start + 1)));
        firsts.any(|first| first.into_iter().any(|entry| json.unquoted(entry.key) == key))
    };
    let is_asked_for = |key: &str| named.has(key) || named.has_part_of(key);
    if keys().any(|key| is_asked_for(&key) && !is_list(&key) && !is_in_a_list(&key)) {
        return true;
    }
    if entries.len() > MOST_KEYS_IN_A_ROW {
        return false;
    }

    if lists.is_empty() {
        // "latency_ms" is a column's title, and "Value Fund" is a name.
        let is_field = |key: &str| !key.contains(' ') && key.starts_with(char::is_lowercase);
        let has_known_word =
            |key: &str| [VALUE, WEIGHT, AMOUNT, INDEX].iter().any(|words| words.occur_in(key));
        return keys().any(|key| is_field(&key) && has_known_word(&key));
    }
    // The row is `{"ms": 5, "retries": [1, 2]}`, and the holder is `{"mean_ms": 5, "ms": [4, 6]}`.
    lists.iter().all(|list| !list.has_objects && !named.has(&list.path))
        && keys().any(|key| VALUE.has(&key) && !is_list(&key))
}

/// Gathers the lists that start with an object or a number. Others, such as tags, hold no rows.
fn find_lists(
    json: Scanner,
    entries: &[Entry],
    prefix: &str,
    depth: usize,
    lists: &mut Vec<Inner>,
) {
    for Entry { key, value } in entries {
        let path = || format!("{prefix}{}", json.unquoted(key.clone()));
        let first = json.after_spaces(value.start + 1);
        match json.byte(value.start) {
            b'{' if depth < MOST_DEPTH => {
                find_lists(json, &members(json, value.start), &(path() + "."), depth + 1, lists);
            }
            b'[' => {
                let has_objects = matches!(json.byte(first), b'{' | b'[');
                let has_numbers =
                    json.value(first, 0).is_some_and(|end| may_be_number(json, first..end));
                if has_objects || has_numbers {
                    lists.push(Inner { path: path(), start: value.start, has_objects });
                }
            }
            _ => {}
        }
    }
}

fn several_lists(lists: &[Inner]) -> String {
    let paths: Vec<_> = lists.iter().take(MOST_LISTED).map(|list| quoted(&list.path)).collect();
    let more = if lists.len() > MOST_LISTED { ", ..." } else { "" };
    format!("holds several lists: {}{more}; `jq '.NAME'` picks one", paths.join(", "))
}

/// Whether objects all start with the same key, as records of one kind do.
fn are_alike(json: Scanner, objects: &[Entry]) -> bool {
    let first_key = |object: &Entry| {
        let members = members(json, object.value.start);
        members.first().map(|member| &json.text[member.key.clone()])
    };
    let expected = objects.first().and_then(first_key);
    objects.iter().all(|object| first_key(object) == expected)
}

/// Whether a value is a number, a string that holds one, or null.
fn may_be_number(json: Scanner, value: Range<usize>) -> bool {
    match json.byte(value.start) {
        b'"' => Cell { text: json.unquoted(value).trim(), stored: Stored::Text }.is_number(),
        first => matches!(first, b'-' | b'0'..=b'9' | b'n'),
    }
}

fn elements(json: Scanner, list: usize) -> Vec<Range<usize>> {
    let mut elements = Vec::new();
    json.list(list, |start| {
        let end = json.value(start, 0)?;
        elements.push(start..end);
        Some(end)
    });
    elements
}

/// There are none if the value at `object` is of another kind.
fn members(json: Scanner, object: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    json.object(object, |Member { key, value_start }| {
        let end = json.value(value_start, 0)?;
        entries.push(Entry { key, value: value_start..end });
        Some(end)
    });
    entries
}
