//! Rows from one JSON document, which is held whole.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::cells::{ObjectReader, push_cell};
use super::keys::Keys;
use super::scan::{MOST_DEPTH, Scanner};
use super::shape::Shape;
use crate::cli::input::Origin;
use crate::cli::input::format::{Named, Rows};
use crate::cli::input::row::Row;
use crate::cli::input::sample::SAMPLE_ROWS;
use crate::cli::input::source::Source;
use crate::cli::message::{Code, Outcome};
use crate::cli::text::counted;
use crate::error::quoted;

pub(crate) struct Document {
    origin: Origin,
    text: Vec<u8>,
    shape: Shape,
    /// There is one if the rows are objects.
    objects: Option<ObjectReader>,
    titles: Vec<String>,
    /// Whether some rows start on the same line. Then each is counted as a line, so that a message
    /// or `--skip-lines` can tell them apart.
    shares_lines: bool,
    next_row: usize,
    /// The line of the first row, and later that of the latest.
    line: u64,
}

impl Document {
    /// The document starts at the byte `start`.
    pub fn open(source: Source, start: usize, named: &Named) -> Outcome<Self> {
        let origin = source.origin.clone();
        let text = source.read_whole()?;
        let json = Scanner { text: &text };
        let values = top_values(json, start, &origin)?;
        let shape = Shape::of(json, values, named)
            .map_err(|cause| origin.wrong(Code::UnsupportedFormat, cause))?;
        let mut document = Self {
            origin,
            text,
            shape,
            objects: None,
            titles: Vec::new(),
            shares_lines: false,
            next_row: 0,
            line: 0,
        };
        document.find_columns(named)?;
        document.find_lines();
        Ok(document)
    }

    fn find_columns(&mut self, named: &Named) -> Outcome<()> {
        let json = Scanner { text: &self.text };
        let (path, entries) = match &self.shape {
            Shape::List { path, entries } => (path, entries),
            Shape::Map(entries) => {
                let names = counted(entries.len(), "name");
                self.origin.note(Code::ReadAs, format_args!("read as a map of {names} to numbers"));
                self.titles = vec!["name".to_owned(), "value".to_owned()];
                return Ok(());
            }
        };
        if let Some(path) = path {
            self.origin
                .note(Code::ReadAs, format_args!("the rows are in the list {}", quoted(path)));
        }

        match entries.first().map(|first| json.byte(first.start)) {
            Some(b'[') => {
                let cause = "its rows are lists, which is not read; \
                    `jq -r '.[] | @csv'` turns a list of lists into a table";
                return Err(self.origin.wrong(Code::UnsupportedFormat, cause));
            }
            Some(b'{') => {
                let objects = ObjectReader::new(self.origin.clone(), keys_of(json, entries, named));
                self.titles = objects.titles.clone();
                self.objects = Some(objects);
            }
            _ => self.titles = vec![path.clone().unwrap_or_else(|| "value".to_owned())],
        }
        Ok(())
    }

    fn find_lines(&mut self) {
        let first = self.start_of(0).unwrap_or(0);
        self.line = 1 + line_feeds(&self.text[..first]);
        let mut gaps = (0..).map_while(|row| Some(self.start_of(row)?..self.start_of(row + 1)?));
        self.shares_lines = gaps.any(|gap| memchr(b'\n', &self.text[gap]).is_none());
    }

    fn start_of(&self, row: usize) -> Option<usize> {
        match &self.shape {
            Shape::List { entries, .. } => Some(entries.get(row)?.start),
            Shape::Map(entries) => Some(entries.get(row)?.key.start),
        }
    }
}

impl Rows for Document {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.titles)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let Some(start) = self.start_of(self.next_row) else { return Ok(false) };
        if let Some(previous) = self.next_row.checked_sub(1).and_then(|row| self.start_of(row)) {
            self.line +=
                if self.shares_lines { 1 } else { line_feeds(&self.text[previous..start]) };
        }
        row.clear();
        row.line = self.line;

        let json = Scanner { text: &self.text };
        match (&self.shape, &mut self.objects) {
            (Shape::Map(entries), _) => {
                push_cell(json, entries[self.next_row].key.clone(), row);
                push_cell(json, entries[self.next_row].value.clone(), row);
            }
            (Shape::List { entries, .. }, None) => {
                push_cell(json, entries[self.next_row].clone(), row);
            }
            (Shape::List { entries, .. }, Some(objects)) => {
                // An entry that is no object has no keys, so its row is empty.
                objects.read(Scanner { text: &self.text[entries[self.next_row].clone()] }, row);
            }
        }
        self.next_row += 1;
        Ok(true)
    }
}

/// The values that follow each other from `start` on. There are several in what `jq` prints.
fn top_values(json: Scanner, start: usize, origin: &Origin) -> Outcome<Vec<Range<usize>>> {
    let mut values = Vec::new();
    let mut at = json.after_spaces(start);
    while at < json.text.len() {
        let Some(end) = json.value(at, 0) else {
            let (cause, line) = super::fault(&json.text[at..])
                .unwrap_or_else(|| (format!("it is nested past the limit of {MOST_DEPTH}"), 1));
            let line = line_feeds(&json.text[..at]) + line;
            return Err(origin.wrong_at(
                Code::DamagedFile,
                line,
                format_args!("this JSON cannot be read: {cause}"),
            ));
        };
        values.push(at..end);
        at = json.after_spaces(end);
    }
    Ok(values)
}

/// The keys of the first objects, and those of any other that are named.
fn keys_of(json: Scanner, objects: &[Range<usize>], named: &Named) -> Keys {
    let (first, later) = objects.split_at(objects.len().min(SAMPLE_ROWS));
    let mut keys = Keys::default();
    for object in first {
        keys.learn(json, object.start, named);
    }
    let lacking = named.not_among(&keys.titles());
    if lacking.first().is_some() {
        for object in later {
            keys.learn_named(json, object.start, &lacking);
        }
    }
    keys
}

fn line_feeds(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}
