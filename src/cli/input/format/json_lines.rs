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
    let mut signs =
        head.iter().filter(|byte| !byte.is_ascii_whitespace()).skip_while(|&&byte| byte == b'[');
    signs.next() == Some(&b'{') && signs.next() == Some(&b'"')
}

impl JsonLines {
    pub fn new(Source { origin, bytes, .. }: Source) -> Self {
        Self { origin, text: BufReader::new(bytes), keys: Vec::new(), line: 0, buffer: Vec::new() }
    }
}

impl Rows for JsonLines {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.keys)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        self.buffer.clear();
        while self.buffer.trim_ascii().is_empty() {
            self.buffer.clear();
            self.line += 1;
            let read =
                self.text.by_ref().take(MOST_LINE_BYTES as u64).read_until(b'\n', &mut self.buffer);
            if read.map_err(|error| self.origin.wrong_at(self.line, error))? == 0 {
                return Ok(false);
            }
        }
        let problem = "this is not one JSON object on a line of its own, of at most 16 MiB; `jq -c '.[]'` turns a list into such lines";
        let mut object: Object = serde_json::from_slice(&self.buffer)
            .map_err(|_| self.origin.wrong_at(self.line, problem))?;
        row.clear();
        row.line = self.line;
        self.keys.iter().for_each(|key| push(row, object.remove(key)));
        let mut new = Vec::from_iter(object);
        new.sort_unstable_by_key(|(_, value)| value.get().as_ptr());
        for (key, value) in new {
            self.keys.push(key);
            push(row, Some(value));
        }
        Ok(true)
    }
}

fn push(row: &mut Row, value: Option<&RawValue>) {
    match value.map_or("null", RawValue::get) {
        "null" => row.push("", Stored::Text),
        raw if raw.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
            row.push(raw, Stored::Number)
        }
        raw => {
            row.push(serde_json::from_str::<String>(raw).as_deref().unwrap_or(raw), Stored::Text)
        }
    }
}
