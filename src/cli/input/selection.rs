//! Which rows the flags leave in, and an account of those that they left out.

use super::Origin;
use super::format::Run;
use super::guess::columns::Columns;
use super::guess::words;
use super::options::{Action, Condition, TableOptions};
use super::row::Row;
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::Outcome;
use crate::cli::text::counted;
use crate::error::quoted;

/// A note lists the lines of this many rows without a number.
const LISTED_LINES: usize = 8;

pub(super) struct Selection {
    origin: Origin,
    /// Each with the position of its column.
    pub conditions: Vec<(usize, Condition)>,
    hash_rows: Option<Action>,
    comments: usize,
    /// The rows that met the conditions.
    met: usize,
    /// The rows that failed a condition.
    unmet: usize,
    /// A value that failed a condition, to show if every row does.
    example: Option<String>,
    /// The rows that were left out for having no number.
    absent: usize,
    first_absent_lines: Vec<u64>,
}

impl Selection {
    pub fn new(origin: Origin, options: &TableOptions, columns: &Columns) -> Outcome<Self> {
        let mut conditions = Vec::new();
        for condition in &options.conditions {
            conditions.push((columns.named(&condition.column, "--where")?, condition.clone()));
        }
        Ok(Self {
            origin,
            conditions,
            hash_rows: options.hash_rows,
            comments: 0,
            met: 0,
            unmet: 0,
            example: None,
            absent: 0,
            first_absent_lines: Vec::new(),
        })
    }

    /// The columns that the conditions are about.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.conditions.iter().map(|&(column, _)| column)
    }

    /// Whether a row is no comment, and meets the conditions. `column` holds the numbers.
    pub fn keeps(&mut self, row: &Row, column: usize) -> Outcome<bool> {
        if self.is_comment(row, column)? {
            self.comments += 1;
            return Ok(false);
        }
        for (column, condition) in &self.conditions {
            let text = row.cell(*column).text;
            if !condition.is_met_by(text.as_bytes()) {
                self.example
                    .get_or_insert_with(|| format!("line {} has {}", row.line, quoted(text)));
                self.unmet += 1;
                return Ok(false);
            }
        }
        self.met += 1;
        Ok(true)
    }

    fn is_comment(&self, row: &Row, column: usize) -> Outcome<bool> {
        let first = row.cell(0).text;
        let Some(rest) = first.strip_prefix('#') else { return Ok(false) };
        if let Some(action) = self.hash_rows {
            return Ok(action == Action::Skip);
        }

        // A name such as "#1 Ward".
        let is_numbered =
            column > 0 && row.len() > 1 && rest.starts_with(|c: char| c.is_ascii_digit());
        if is_numbered || words::is_formula_error(first) {
            return Ok(false);
        }
        if rest.starts_with([' ', '#']) || !row.cell(column).is_number() {
            return Ok(true);
        }
        let error = Diagnostic::error(format_args!("{} may be a name or a comment", quoted(first)))
            .at_line(row.line)
            .in_column(0)
            .remedy(Remedy::set("--hash-rows", "keep").to("count such rows"))
            .remedy(Remedy::set("--hash-rows", "skip").to("leave them out"));
        Err(self.origin.refuse(error))
    }

    /// Counts a run of plain rows, which were held against the conditions as they were found.
    pub fn count_run(&mut self, run: &Run) {
        self.met += run.sum.rows as usize;
        self.unmet += (run.lines - run.sum.rows) as usize;
    }

    /// Counts a row that was left out because its number is absent.
    pub fn skip_absent(&mut self, line: u64) {
        if self.absent < LISTED_LINES {
            self.first_absent_lines.push(line);
        }
        self.absent += 1;
    }

    pub fn has_skipped_absent(&self) -> bool {
        self.absent > 0
    }

    /// Says what was left out, and refuses conditions that no row met.
    pub fn finish(&self) -> Outcome<()> {
        self.note_skipped(self.comments, "starting with #");

        let lines: Vec<_> = self.first_absent_lines.iter().map(u64::to_string).collect();
        let more = if self.absent > LISTED_LINES { ", ..." } else { "" };
        self.note_skipped(
            self.absent,
            &format!("with no number (line {}{more})", lines.join(", ")),
        );

        if self.met == 0 && self.unmet > 0 {
            let example =
                self.example.as_deref().unwrap_or("values are compared as they are written");
            return Err(self.origin.wrong(format_args!("no row meets --where; {example}")));
        }
        self.note_skipped(self.unmet, "by --where");
        Ok(())
    }

    fn note_skipped(&self, count: usize, which: &str) {
        if count > 0 {
            self.origin.note(format_args!("skipped {} {which}", counted(count, "row")));
        }
    }
}
