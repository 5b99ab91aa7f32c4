//! Finds the rows in a JSON document that is one object.

use super::keys::{Named, path_of};
use super::raw::{each_entry, first_entry, unquoted};
use crate::cli::format::memory::Memory;
use crate::cli::format::numeric::looks_numeric;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

/// A list is looked for this far down.
const MAX_DEPTH: usize = 8;

/// A message names at most this many lists or numbers.
const MAX_LISTED: usize = 6;

pub(super) enum Shape<'a> {
    /// The object itself is the only row.
    Row,
    /// Names with their numbers.
    Map,
    List(List<'a>),
}

pub(super) struct List<'a> {
    pub path: String,
    pub json: &'a str,
    first: &'a str,
}

#[derive(Default)]
struct Found<'a> {
    lists: Vec<List<'a>>,
    /// The paths of the first few numbers that are in no list.
    numbers: Vec<String>,
}

pub(super) fn shape_of<'a>(object: &'a str, named: &Named, memory: &Memory) -> Outcome<Shape<'a>> {
    let mut found = Found::default();
    find_lists(object, "", 1, memory, &mut found)?;
    let Found { mut lists, numbers } = found;
    if lists.iter().any(|list| named.has(&list.path) && may_be_number(list.first)) {
        lists.retain(|list| named.has(&list.path));
    }

    let mut count = 0;
    let mut named_keys = Vec::new();
    let mut are_numbers = true;
    let mut are_records = true;
    let mut first_key = None;
    each_entry(object, |key, value| {
        count += 1;
        let key = unquoted(key);
        if named.reaches(&key) && !named_keys.contains(&key) {
            named_keys.push(key);
        }
        are_numbers = are_numbers && may_be_number(value);
        // Records of one kind start with the same key.
        are_records = are_records && value.starts_with('{') && {
            let key = first_entry(value).map(|(key, _)| key);
            *first_key.get_or_insert(key) == key
        };
        memory.check_cancelled()
    })?;

    // A named key makes the object a row, unless the key leads to a list or is in a list's rows too.
    for list in &lists {
        let is_asked_for = named.has(&list.path);
        named_keys.retain(|key| {
            let rest = list.path.strip_prefix(&**key);
            !rest.is_some_and(|rest| rest.is_empty() || is_asked_for && rest.starts_with('.'))
        });
        each_entry(list.first, |inner, _| {
            named_keys.retain(|key| inner.is_empty() || *key != unquoted(inner));
            Ok(())
        })?;
    }

    match lists.len() {
        _ if !named_keys.is_empty() => Ok(Shape::Row),
        1 if !numbers.is_empty() && may_be_number(lists[0].first) && !named.has(&lists[0].path) => {
            Err(list_or_number(&lists[0], &numbers, named.option))
        }
        1 => Ok(Shape::List(lists.remove(0))),
        2.. => Err(several_lists(&lists)),
        0 if count >= 2 && are_numbers => Ok(Shape::Map),
        0 if count >= 2 && are_records => {
            let convert = Suggestion::run("jq -c 'to_entries[] | {name: .key} + .value' FILE");
            let error = Message::error(Code::UnsupportedFormat, "it maps names to objects");
            Err(error.suggest(convert.to("make a row of each")).into())
        }
        0 => Ok(Shape::Row),
    }
}

/// Collects the lists that start with an object, a list or a number. Others, such as tags, hold no rows.
fn find_lists<'a>(
    object: &'a str,
    prefix: &str,
    depth: usize,
    memory: &Memory,
    found: &mut Found<'a>,
) -> Outcome<()> {
    each_entry(object, |key, json| {
        if json.starts_with('{') && depth < MAX_DEPTH {
            let prefix = path_of(prefix, &unquoted(key))? + ".";
            find_lists(json, &prefix, depth + 1, memory, found)?;
        } else if json.starts_with('[')
            && let Some((_, first)) = first_entry(json)
            && (first.starts_with(['{', '[']) || may_be_number(first))
        {
            let path = path_of(prefix, &unquoted(key))?;
            memory.charge((path.len() + 2 * size_of::<List>()) as u64)?;
            found.lists.push(List { path, json, first });
        } else if found.numbers.len() < MAX_LISTED && json != "null" && may_be_number(json) {
            found.numbers.push(path_of(prefix, &unquoted(key))?);
        }
        Ok(())
    })
}

fn list_or_number(list: &List, numbers: &[String], option: Opt) -> Failure {
    let text = format!("it holds the list {}, and other numbers beside it", quoted(&list.path));
    let whole_list = Suggestion::set(option, &list.path).to("read the list");
    let mut error = Message::error(Code::WhichColumn, text).suggest(whole_list);
    for path in numbers {
        error = error.suggest(Suggestion::set(option, path).to("read that one number"));
    }
    error.into()
}

fn several_lists(lists: &[List]) -> Failure {
    let paths: Vec<_> = lists.iter().take(MAX_LISTED).map(|list| quoted(&list.path)).collect();
    let more = if lists.len() > MAX_LISTED { ", ..." } else { "" };
    let text = format!("it holds several lists: {}{more}", paths.join(", "));
    let pick = Suggestion::run("jq '.NAME' FILE").to("pick one");
    Message::error(Code::UnsupportedFormat, text).suggest(pick).into()
}

/// Whether a value is a number, a string that holds one, or null.
fn may_be_number(json: &str) -> bool {
    match json.as_bytes().first() {
        Some(b'"') => looks_numeric(&unquoted(json)),
        first => matches!(first, Some(b'-' | b'0'..=b'9' | b'n')),
    }
}
