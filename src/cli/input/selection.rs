//! Which rows the flags leave in, and an account of those that they left out.

use super::Origin;
use super::guess::columns::Columns;
use super::guess::words;
use super::options::{Action, Condition, TableOptions};
use super::row::Row;
use crate::cli::failure::Outcome;
use crate::cli::text::counted;
use crate::error::quoted;

pub(super) struct Selection {
    origin: Origin,
    /// Each with the position of its column.
    pub conditions: Vec<(usize, Condition)>,
    hash_rows: Option<Action>,
    comments: usize,
    /// The rows that met the conditions, and those that did not.
    pub met: usize,
    pub unmet: usize,
    /// A value that failed a condition, to show if every row does.
    example: Option<String>,
    /// The lines of the first rows without a number, and how many there were.
    absent: (Vec<String>, usize),
}

impl Selection {
    pub fn new(origin: Origin, options: &TableOptions, columns: &Columns) -> Outcome<Self> {
        let place = |condition: &Condition| {
            Ok((columns.named(&condition.column, "--where")?, condition.clone()))
        };
        let conditions = options.conditions.iter().map(place).collect::<Outcome<_>>()?;
        let (hash_rows, absent) = (options.hash_rows, Default::default());
        Ok(Self {
            origin,
            conditions,
            hash_rows,
            comments: 0,
            met: 0,
            unmet: 0,
            example: None,
            absent,
        })
    }

    /// Whether a row is no comment, and meets the conditions. `column` holds the numbers.
    pub fn keeps(&mut self, row: &Row, column: usize) -> Outcome<bool> {
        if self.is_comment(row, column)? {
            self.comments += 1;
            return Ok(false);
        }
        let fails = |(at, condition): &&(usize, Condition)| {
            (row.cell(*at).text == condition.value) != condition.is_equal
        };
        let failed = self.conditions.iter().find(fails);
        if let Some((at, _)) = failed {
            self.example.get_or_insert_with(|| {
                format!("line {} has {}", row.line, quoted(row.cell(*at).text))
            });
        }
        *if failed.is_none() { &mut self.met } else { &mut self.unmet } += 1;
        Ok(failed.is_none())
    }

    fn is_comment(&self, row: &Row, column: usize) -> Outcome<bool> {
        let first = row.cell(0).text;
        let Some(rest) = first.strip_prefix('#') else { return Ok(false) };
        if let Some(action) = self.hash_rows {
            return Ok(action == Action::Skip);
        }
        let numbered =
            column > 0 && row.len() > 1 && rest.starts_with(|c: char| c.is_ascii_digit());
        if numbered || words::is_formula_error(first) {
            Ok(false)
        } else if rest.starts_with([' ', '#']) || !row.cell(column).is_number() {
            Ok(true)
        } else {
            let problem = "may be a name or a comment; give --hash-rows keep or --hash-rows skip";
            Err(self.origin.wrong_at(row.line, format_args!("{} {problem}", quoted(first))))
        }
    }

    /// Enters a row that was left out because its number is absent.
    pub fn skip_absent(&mut self, line: u64) {
        self.absent.0.extend((self.absent.1 < 8).then(|| line.to_string()));
        self.absent.1 += 1;
    }

    /// Says what was left out, and refuses conditions that no row met.
    pub fn finish(&self) -> Outcome<()> {
        let skipped = |count, what: &str| {
            (count > 0)
                .then(|| self.origin.note(format!("skipped {} {what}", counted(count, "row"))))
        };
        let (lines, absent) = &self.absent;
        let more = if *absent > lines.len() { ", ..." } else { "" };
        skipped(self.comments, "starting with #");
        skipped(*absent, &format!("with no number (line {}{more})", lines.join(", ")));
        if self.met == 0 && self.unmet > 0 {
            let example =
                self.example.as_deref().unwrap_or("values are compared as they are written");
            return Err(self.origin.wrong(format_args!("no row meets --where; {example}")));
        }
        skipped(self.unmet, "by --where");
        Ok(())
    }
}
