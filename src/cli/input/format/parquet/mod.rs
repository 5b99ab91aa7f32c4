//! Rows from Parquet, numbered from line 2, as they would be below a header.

mod answers;
mod arrow;
mod chunk;
mod cursor;
mod facts;
mod figures;
mod file;
mod guard;
mod kind;
mod look_ahead;
mod plain;
mod schema;
mod storage;
mod values;

use std::sync::{Arc, Mutex};

use parquet::errors::{ParquetError, Result};

use self::cursor::Cursor;
use self::file::File;
use self::guard::guarded;
use self::look_ahead::Runs;
use self::schema::Collection;
use self::storage::Storage;
use super::{Named, Pattern, Rows, Run};
use crate::cli::input::Origin;
use crate::cli::input::guess::judge::FOOTER_ROWS;
use crate::cli::input::row::Row;
use crate::cli::input::source::Source;
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::options::shell_word;
use crate::error::quoted;

pub(super) const SIGNATURE: &[u8] = b"PAR1";

const FIRST_LINE: u64 = 2;

/// The rows at the end, where a total would stand, are left to the careful reader.
const TAIL_ROWS: u64 = 2 * FOOTER_ROWS as u64;

pub(super) struct Parquet {
    origin: Origin,
    file: Arc<File>,
    titles: Vec<String>,
    /// Counted from 0.
    next_row: u64,
    /// One for each column, all in the same row group. There are none before the first row is read.
    cursors: Vec<Cursor>,
    /// Where a cell is written, before it is added to its row.
    text: String,
    runs: Option<Runs>,
}

impl Parquet {
    pub fn open(mut source: Source, named: &Named) -> Outcome<Self> {
        let origin = source.origin.clone();
        let storage = match (source.file.take(), source.size) {
            (Some(file), Some(size)) => Storage::File { file: Arc::new(Mutex::new(file)), size },
            _ => Storage::Memory(source.read_whole()?.into()),
        };
        let file = guarded(|| File::open(storage)).map_err(|error| unreadable(&origin, error))?;
        if let Some(compression) = file.unread_compression() {
            let pipe = through_duckdb("*");
            let cause = format!("is Parquet packed with {compression}, which is not read; {pipe}");
            return Err(origin.wrong(Code::UnsupportedFormat, cause));
        }

        let titles: Vec<_> = file.schema.columns.iter().map(|it| it.title.clone()).collect();
        check_collections(&file.schema.collections, &titles, named, &origin)?;
        Ok(Self {
            origin,
            file: Arc::new(file),
            titles,
            next_row: 0,
            cursors: Vec::new(),
            text: String::new(),
            runs: None,
        })
    }

    fn read_cells(&mut self, row: &mut Row) -> Result<()> {
        if !self.cursors.first().is_some_and(|cursor| cursor.reaches(self.next_row)) {
            self.cursors.clear();
            for column in 0..self.titles.len() {
                self.cursors.push(Cursor::open(&self.file, column, self.next_row)?);
            }
        }
        for (cursor, column) in self.cursors.iter_mut().zip(&self.file.schema.columns) {
            let stored = column.kind.write(cursor.value_at(self.next_row)?, &mut self.text);
            row.push(&self.text, stored);
        }
        Ok(())
    }
}

impl Rows for Parquet {
    fn titles(&self) -> Option<&[String]> {
        Some(&self.titles)
    }

    fn look_ahead(&mut self, pattern: &Pattern) {
        let rows = self.next_row..self.file.rows().saturating_sub(TAIL_ROWS);
        if !rows.is_empty() {
            self.runs = Some(Runs::find(&self.file, rows, pattern));
        }
    }

    fn take_run(&mut self, is_wanted: &dyn Fn(&Run, u64) -> bool) -> Outcome<Option<(Run, u64)>> {
        let line = FIRST_LINE + self.next_row;
        match self.runs.as_mut().and_then(|runs| runs.take_at(self.next_row)) {
            Some(run) if is_wanted(&run, line) => {
                self.next_row += run.lines;
                Ok(Some((run, line)))
            }
            _ => Ok(None),
        }
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        if self.next_row >= self.file.rows() {
            return Ok(false);
        }
        row.clear();
        row.line = FIRST_LINE + self.next_row;
        guarded(|| self.read_cells(row)).map_err(|error| unreadable(&self.origin, error))?;
        self.next_row += 1;
        Ok(true)
    }
}

fn unreadable(origin: &Origin, error: ParquetError) -> Failure {
    let cause = match error {
        ParquetError::General(cause) | ParquetError::EOF(cause) => cause,
        other => other.to_string(),
    };
    origin.wrong(
        Code::DamagedFile,
        format_args!("is not a readable Parquet file, and may be damaged: {cause}"),
    )
}

/// Refuses a list or a map that is asked for, or is all that there is. Of the others it gives notice.
fn check_collections(
    collections: &[Collection],
    titles: &[String],
    named: &Named,
    origin: &Origin,
) -> Outcome<()> {
    let lacking = named.not_among(titles);
    let mut left_out = Vec::new();
    for collection in collections {
        let title = collection.path.join(".");
        if titles.is_empty() || lacking.has(&title) || lacking.has_part_of(&title) {
            return Err(refuse_collection(collection, origin));
        }
        left_out.push(quoted(&title));
    }
    if titles.is_empty() {
        return Err(origin.wrong(Code::NoRows, "holds no table"));
    }
    if !left_out.is_empty() {
        origin.note(
            Code::UnusedColumn,
            format_args!("lists and maps are not read: {}", left_out.join(", ")),
        );
    }
    Ok(())
}

fn refuse_collection(collection: &Collection, origin: &Origin) -> Failure {
    let title = quoted(&collection.path.join("."));
    let path: Vec<_> = collection.path.iter().map(|name| sql_name(name)).collect();
    let path = path.join(".");
    let (what, entries) =
        if collection.is_map { ("map", format!("map_values({path})")) } else { ("list", path) };
    let pipe = through_duckdb(&format!("unnest({entries}, recursive := true)"));
    origin.wrong(
        Code::UnsupportedFormat,
        format_args!("column {title} holds a {what} in each row, and not one value; {pipe}"),
    )
}

fn sql_name(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

fn through_duckdb(selected: &str) -> String {
    let query = shell_word(&format!("select {selected} from read_parquet('FILE')"));
    format!("DuckDB can pass it on: duckdb -csv -c {query} | reckon ...")
}
