//! Rows from JSON lines: an object a line, whose keys are the columns.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use serde_json::value::RawValue;

use super::Rows;
use super::blocks::MOST_LINE_BYTES;
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::Source;

/// Numbers stay as they are written, so that none passes through a float.
type Object<'a> = HashMap<String, &'a RawValue>;

pub(super) struct JsonLines {
    origin: Origin,
    text: BufReader<Box<dyn Read + Send>>,
    /// In the order of their first appearance.
    keys: Vec<String>,
    line: u64,
    buffer: Vec<u8>,
}

/// Whether text opens as JSON does, with an object or a list of them.
pub(super) fn is_json(head: &[u8]) -> bool {
    let visible = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    visible.skip_while(|&&byte| byte == b'[').take(2).eq(b"{\"")
}

impl JsonLines {
    pub fn new(Source { origin, bytes, .. }: Source) -> Self {
        Self { origin, text: BufReader::new(bytes), keys: Vec::new(), line: 0, buffer: Vec::new() }
    }

    /// Reads the next line that is not blank into the buffer, if there is one.
    fn next_line(&mut self) -> Outcome<bool> {
        loop {
            self.buffer.clear();
            self.line += 1;
            let mut limited = self.text.by_ref().take(MOST_LINE_BYTES as u64);
            match limited.read_until(b'\n', &mut self.buffer) {
                Err(error) => return Err(self.origin.wrong_at(self.line, error)),
                Ok(0) => return Ok(false),
                Ok(_) if self.buffer.trim_ascii().is_empty() => continue,
                Ok(_) => return Ok(true),
            }
        }
    }
}

impl Rows for JsonLines {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.keys)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        if !self.next_line()? {
            return Ok(false);
        }
        let Ok(mut object) = serde_json::from_slice::<Object>(&self.buffer) else {
            let cause = "this is not one JSON object on a line of its own, of at most 16 MiB; \
                `jq -c '.[]'` turns a list into such lines";
            return Err(self.origin.wrong_at(self.line, cause));
        };

        row.clear();
        row.line = self.line;
        for key in &self.keys {
            push_cell(row, object.remove(key));
        }

        // The keys that are left are new. Each value points into the line, which gives their order.
        let mut new_entries = Vec::from_iter(object);
        new_entries.sort_unstable_by_key(|(_, value)| value.get().as_ptr());
        for (key, value) in new_entries {
            self.keys.push(key);
            push_cell(row, Some(value));
        }
        Ok(true)
    }
}

fn push_cell(row: &mut Row, value: Option<&RawValue>) {
    let raw = value.map_or("null", RawValue::get);
    if raw == "null" {
        row.push("", Stored::Text);
    } else if raw.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        row.push(raw, Stored::Number);
    } else if let Ok(text) = serde_json::from_str::<String>(raw) {
        row.push(&text, Stored::Text);
    } else {
        // A boolean, a list or an object stays as it is written.
        row.push(raw, Stored::Text);
    }
}
