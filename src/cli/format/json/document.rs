//! One JSON document, which is held whole.

use std::ops::Range;
use std::sync::Arc;

use memchr::memchr2;
use serde_json::value::RawValue;

use super::keys::{Level, Named, Survey};
use super::raw::{as_utf8, cause, each_entry, range_in};
use super::rows::Rows;
use super::shape::{Shape, shape_of};
use crate::cli::format::blocks::line_breaks;
use crate::cli::format::contents::{Chunk, Contents, Kind, Visit, Wanted};
use crate::cli::format::memory::Memory;
use crate::cli::format::source::Source;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::error::quoted;

const CHUNK_ROWS: usize = 1 << 12;

/// Where some values stand in the text, which the memory budget keeps under 4 GiB.
#[derive(Default)]
struct Spans(Vec<Range<u32>>);

impl Spans {
    fn push(&mut self, text: &str, value: &str, memory: &Memory) -> Outcome<()> {
        if self.0.len() == self.0.capacity() {
            let more = CHUNK_ROWS.max(self.0.len() / 2);
            memory.charge((more * size_of::<Range<u32>>()) as u64)?;
            self.0.reserve_exact(more);
        }
        let range = range_in(text, value);
        self.0.push(range.start as u32..range.end as u32);
        Ok(())
    }

    fn get(&self, index: usize) -> Range<usize> {
        self.0[index].start as usize..self.0[index].end as usize
    }
}

/// The rows of a document.
#[derive(Default)]
struct Table {
    values: Spans,
    /// The key of each value, in a map.
    map_keys: Option<Spans>,
    /// The keys that are columns, if the rows are objects.
    keys: Option<Level>,
    names: Vec<String>,
    /// Leads to the rows, if they are a list in an object.
    path: Option<String>,
}

impl Table {
    fn find(text: &str, start: usize, named: &Named, memory: &Memory) -> Outcome<Self> {
        let mut table = Self { values: top_values(text, start, memory)?, ..Self::default() };
        if table.values.0.len() != 1 {
            return Ok(table);
        }
        let mut holder = &text[table.values.get(0)];
        if holder.starts_with('{') {
            match shape_of(holder, named, memory)? {
                Shape::Row => return Ok(table),
                Shape::Map => table.map_keys = Some(Spans::default()),
                Shape::List(list) => {
                    holder = list.json;
                    table.path = Some(list.path);
                }
            }
        }
        table.values.0.clear();
        each_entry(holder, |key, value| {
            if let Some(keys) = &mut table.map_keys {
                keys.push(text, key, memory)?;
            }
            table.values.push(text, value, memory)
        })?;
        Ok(table)
    }

    fn find_columns(&mut self, text: &str, named: &Named, memory: &Memory) -> Outcome<()> {
        match self.values.0.first().map(|first| text.as_bytes()[first.start as usize]) {
            _ if self.map_keys.is_some() => self.names = vec!["name".into(), "value".into()],
            Some(b'[') => {
                let convert = Suggestion::run("jq -r '.[] | @csv' FILE").to("turn it into CSV");
                let error = Message::error(Code::UnsupportedFormat, "it is a list of lists");
                return Err(error.suggest(convert).into());
            }
            Some(b'{') => {
                let mut survey = Survey::new(named);
                for row in 0..self.rows() {
                    if survey.is_complete() {
                        break;
                    }
                    memory.check_cancelled()?;
                    survey.add(&text[self.values.get(row)])?;
                }
                let (keys, names) = survey.finish();
                self.keys = Some(keys);
                self.names = names;
            }
            _ => self.names = vec![self.path.clone().unwrap_or_else(|| "value".into())],
        }
        Ok(())
    }

    fn rows(&self) -> usize {
        self.values.0.len()
    }

    fn start_of(&self, row: usize) -> usize {
        self.map_keys.as_ref().unwrap_or(&self.values).get(row).start
    }
}

/// The values that follow each other from `start` on. There are several in what `jq` prints.
fn top_values(text: &str, start: usize, memory: &Memory) -> Outcome<Spans> {
    let mut values = Spans::default();
    for value in serde_json::Deserializer::from_str(&text[start..]).into_iter::<&RawValue>() {
        let value = value.map_err(|error| {
            let line = line_breaks(&text.as_bytes()[..start]) + error.line() as u64;
            let text = format!("this is not valid JSON: {}", cause(&error));
            Message::error(Code::DamagedFile, text).at_line(line)
        })?;
        values.push(text, value.get(), memory)?;
    }
    Ok(values)
}

struct Document {
    bytes: Vec<u8>,
    table: Table,
    /// Whether some rows start on the same line. Then each counts as a line, so that messages and
    /// options can tell them apart.
    shares_lines: bool,
    _memory: Memory,
}

impl Document {
    /// How many lines further down one row is than another.
    fn lines_between(&self, rows: Range<usize>) -> u64 {
        if self.shares_lines {
            return rows.len() as u64;
        }
        line_breaks(&self.bytes[self.table.start_of(rows.start)..self.table.start_of(rows.end)])
    }
}

/// The document starts at the byte `start`.
pub(super) fn open(mut source: Source, start: usize, named: &Named) -> Outcome<Contents> {
    let bytes = source.read_whole()?;
    let memory = source.memory;
    if str::from_utf8(&bytes).is_err() {
        memory.charge(bytes.len() as u64)?;
    }
    let text = as_utf8(&bytes);
    let mut table = Table::find(&text, start, named, &memory)?;
    table.find_columns(&text, named, &memory)?;

    let names = table.names.clone();
    let kind =
        if table.map_keys.is_some() { Kind::Map } else { Kind::Records { names, rows: None } };
    let note = |path| format!("the rows are in the list {}", quoted(path));
    let notes = table.path.iter().map(|path| Message::note(Code::ReadAs, note(path))).collect();

    let rows = table.rows();
    let mut gaps = (1..rows).map(|row| &bytes[table.start_of(row - 1)..table.start_of(row)]);
    let shares_lines = gaps.any(|gap| memchr2(b'\n', b'\r', gap).is_none());
    let mut line = if rows == 0 { 1 } else { 1 + line_breaks(&bytes[..table.start_of(0)]) };
    let document = Arc::new(Document { bytes, table, shares_lines, _memory: memory });
    let chunks = (0..rows).step_by(CHUNK_ROWS).map(move |first| {
        line += document.lines_between(first.saturating_sub(CHUNK_ROWS)..first);
        let rows = first..rows.min(first + CHUNK_ROWS);
        Ok(Box::new(Part { document: document.clone(), rows, first_line: line }) as Box<dyn Chunk>)
    });
    Ok(Contents { chunks: Box::new(chunks), kind, notes })
}

struct Part {
    document: Arc<Document>,
    rows: Range<usize>,
    first_line: u64,
}

impl Chunk for Part {
    fn decode(&self, wanted: Wanted, visit: &mut Visit) -> Outcome<()> {
        let table = &self.document.table;
        let start = table.start_of(self.rows.start);
        let input = &self.document.bytes[start..table.values.get(self.rows.end - 1).end];
        let text = as_utf8(input);
        let slice = |range: Range<usize>| &text[range.start - start..range.end - start];

        let no_keys = Level::default();
        let keys = table.keys.as_ref().unwrap_or(&no_keys);
        let mut rows = Rows::new(input, &text, keys, table.names.len(), wanted);
        let mut line = self.first_line;
        for row in self.rows.clone() {
            if row > self.rows.start {
                line += self.document.lines_between(row - 1..row);
            }
            let value = slice(table.values.get(row));
            if let Some(map_keys) = &table.map_keys {
                rows.set(0, slice(map_keys.get(row)));
                rows.set(1, value);
            } else if table.keys.is_none() {
                rows.set(0, value);
            } else if value.starts_with('{') {
                // Any other entry has no keys, so its row is empty.
                rows.read_object(value).map_err(|error| {
                    Message::error(Code::DamagedFile, cause(&error)).at_line(line)
                })?;
            }
            if rows.end_row(line, visit).is_break() {
                return Ok(());
            }
        }
        let _ = rows.finish(visit);
        Ok(())
    }
}
