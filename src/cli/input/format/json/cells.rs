//! From JSON values to the cells of a row.

use std::collections::HashSet;
use std::ops::Range;

use super::keys::{Cells, Keys};
use super::scan::Scanner;
use crate::cli::input::Origin;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::decode;
use crate::cli::message::Code;
use crate::error::quoted;

/// At most so many repeated keys get a warning each.
const MOST_WARNINGS: usize = 8;

/// Makes rows of objects.
pub(super) struct ObjectReader {
    origin: Origin,
    pub keys: Keys,
    pub titles: Vec<String>,
    cells: Cells,
    /// The columns whose key has been said to repeat.
    warned_of: HashSet<usize>,
}

impl ObjectReader {
    pub fn new(origin: Origin, mut keys: Keys) -> Self {
        keys.put_nested_last();
        let titles = keys.titles();
        Self { origin, keys, titles, cells: Cells::default(), warned_of: HashSet::new() }
    }

    /// Adds to `row` the cells of the object that is all of `json`. Gives nothing if it is not one.
    pub fn read(&mut self, json: Scanner, row: &mut Row) -> Option<()> {
        let end = self.keys.locate(json, json.after_spaces(0), &mut self.cells)?;
        if json.after_spaces(end) < json.text.len() {
            return None;
        }
        for range in &self.cells.ranges {
            push_cell(json, range.clone(), row);
        }
        for &column in &self.cells.repeated {
            if self.warned_of.len() < MOST_WARNINGS && self.warned_of.insert(column) {
                let key = quoted(&self.titles[column]);
                let cause = format!(
                    "the key {key} has two values in one object; here and below, the last is taken"
                );
                self.origin.warn_at(Code::RepeatedKey, row.line, cause);
            }
        }
        Some(())
    }
}

/// Adds the valid value at `range`, which is empty if there is none.
pub(super) fn push_cell(json: Scanner, range: Range<usize>, row: &mut Row) {
    match &json.text[range.clone()] {
        [] | b"null" => row.push("", Stored::Text),
        [b'"', ..] => row.push(&json.unquoted(range), Stored::Text),
        number @ [b'-' | b'0'..=b'9', ..] => row.push(&decode(number), Stored::Number),
        // A boolean, a list or an object stays as it is written.
        other => row.push(&decode(other), Stored::Text),
    }
}
