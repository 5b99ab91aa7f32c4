//! Which rows the flags leave in, and an account of those that they left out.

use super::Origin;
use super::condition::{Test, Verdict};
use super::format::Run;
use super::guess::{labels, words};
use super::row::Row;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Action, Condition, Opt, Relation};
use crate::cli::text::counted;
use crate::error::quoted;

/// A note lists the lines of this many rows without a number.
const LISTED_LINES: usize = 8;

pub(super) struct Selection {
    origin: Origin,
    pub tests: Vec<Test>,
    /// What to do with rows that start with "#", if that is not to be guessed.
    hash_rows: Option<Action>,
    /// The header, where it could come again, as it does in files that were joined.
    header: Option<Row>,
    comments: u64,
    repeated_headers: u64,
    absences: Absences,
    pub tally: Tally,
}

/// The rows that were left out for having no number.
#[derive(Debug, Default)]
pub(crate) struct Absences {
    pub count: u64,
    first_lines: Vec<u64>,
}

impl Absences {
    #[inline(always)]
    pub fn add(&mut self, line: u64) {
        if self.first_lines.len() < LISTED_LINES {
            self.first_lines.push(line);
        }
        self.count += 1;
    }
}

/// How the rows of one table, or of several, fared under the conditions.
#[derive(Clone, Default)]
pub(super) struct Tally {
    met: u64,
    unmet: u64,
    /// For each condition, whether any row failed it.
    was_failed: Vec<bool>,
    /// A value that failed a condition, to show if every row does.
    example: Option<String>,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.met += other.met;
        self.unmet += other.unmet;
        self.was_failed.resize(other.was_failed.len(), false);
        for (was_failed, also) in self.was_failed.iter_mut().zip(&other.was_failed) {
            *was_failed |= also;
        }
        if self.example.is_none() {
            self.example.clone_from(&other.example);
        }
    }

    /// Refuses conditions that no row met, and warns of an exclusion that excluded nothing.
    pub fn check<'a>(
        &self,
        conditions: impl IntoIterator<Item = &'a Condition>,
        origin: &Origin,
    ) -> Outcome<()> {
        if let Some(example) = &self.example
            && self.met == 0
        {
            return Err(
                origin.wrong(Code::NoMatch, format_args!("no row matches the filter; {example}"))
            );
        }
        for (condition, &was_failed) in conditions.into_iter().zip(&self.was_failed) {
            let Condition { column, relation, value } = condition;
            if *relation == Relation::Unequal && !was_failed && !value.is_empty() {
                origin.warn(Code::NoEffect, format_args!(
                    "no row has {} in column {}, so that condition left nothing out; values are \
                    compared as they are written",
                    quoted(value),
                    quoted(column)
                ));
            }
        }
        Ok(())
    }
}

impl Selection {
    pub fn new(
        origin: Origin,
        tests: Vec<Test>,
        hash_rows: Option<Action>,
        header: Option<Row>,
    ) -> Self {
        let tally = Tally { was_failed: vec![false; tests.len()], ..Tally::default() };
        Self {
            origin,
            tests,
            hash_rows,
            header,
            comments: 0,
            repeated_headers: 0,
            absences: Absences::default(),
            tally,
        }
    }

    /// The columns that the conditions are about.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.tests.iter().map(|test| test.column)
    }

    /// Whether a row is no comment or header, and meets the conditions. `column` holds the numbers.
    pub fn keeps(&mut self, row: &Row, column: usize) -> Outcome<bool> {
        if self.header.as_ref().is_some_and(|header| row.repeats_header(header)) {
            self.repeated_headers += 1;
            return Ok(false);
        }
        if self.is_comment(row, column)? {
            self.comments += 1;
            return Ok(false);
        }
        let is_met = self.meets_conditions(row, column)?;
        if is_met {
            self.tally.met += 1;
        } else {
            self.tally.unmet += 1;
        }
        Ok(is_met)
    }

    fn meets_conditions(&mut self, row: &Row, column: usize) -> Outcome<bool> {
        let mut has_failed = false;
        let mut doubt = None;
        for (test, was_failed) in self.tests.iter_mut().zip(&mut self.tally.was_failed) {
            let text = row.cell(test.column).text;
            match test.apply(row)? {
                Verdict::Met => {}
                Verdict::Failed => {
                    has_failed = true;
                    *was_failed = true;
                    let example = || format!("line {} has {}", row.line, quoted(text));
                    self.tally.example.get_or_insert_with(example);
                }
                Verdict::Incomparable(reason) => {
                    let condition = quoted(&test.condition.to_string());
                    let cause = format!("{condition} cannot be told: {} is {reason}", quoted(text));
                    doubt = Some(Message::error(Code::NotComparable, cause).in_column(test.column));
                }
            }
        }

        let Some(mut error) = doubt else { return Ok(!has_failed) };
        // A total or a footnote has words where the data has none, and is not wanted either way.
        let is_footnote = row.filled().count() == 1 && !row.cell(column).is_number();
        if has_failed || is_footnote || labels::is_total(row.label()) {
            return Ok(false);
        }
        // If no row has been compared yet, the fault is more likely the condition's.
        if self.tally.met + self.tally.unmet > 0 {
            error = error
                .suggest(Suggestion::set(Opt::SkipLines, row.line).when("this row is no data"));
        }
        Err(self.origin.refuse(error.at_line(row.line)))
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
        let error = Message::error(
            Code::CommentOrData,
            format_args!("{} may be a name or a comment", quoted(first)),
        )
        .at_line(row.line)
        .in_column(0)
        .suggest(Suggestion::set(Opt::HashRows, "keep").to("count such rows"))
        .suggest(Suggestion::set(Opt::HashRows, "skip").to("leave them out"));
        Err(self.origin.refuse(error))
    }

    /// Counts a run of plain rows, which were held against the conditions as they were found.
    pub fn count_run(&mut self, run: &Run, first_line: u64) {
        self.tally.met += run.selected();
        self.tally.unmet += run.lines - run.selected();
        for (place, was_failed) in self.tally.was_failed.iter_mut().enumerate() {
            *was_failed |= run.failed_conditions >> place & 1 == 1;
        }
        for line in &run.absences.first_lines {
            self.absences.add(first_line + line);
        }
        self.absences.count += run.absences.count - run.absences.first_lines.len() as u64;
    }

    /// Counts a row that was left out because its number is absent.
    pub fn skip_absent(&mut self, line: u64) {
        self.absences.add(line);
    }

    pub fn has_skipped_absent(&self) -> bool {
        self.absences.count > 0
    }

    /// Says what was left out, and checks the conditions.
    pub fn finish(&self) -> Outcome<()> {
        self.tally.check(self.tests.iter().map(|test| &test.condition), &self.origin)?;
        self.note_left_out();
        Ok(())
    }

    pub fn note_left_out(&self) {
        self.note_skipped(self.comments, "starting with #");
        self.note_skipped(self.repeated_headers, "with the header again");

        let lines: Vec<_> = self.absences.first_lines.iter().map(u64::to_string).collect();
        let more = if self.absences.count > LISTED_LINES as u64 { ", ..." } else { "" };
        let which = format!("with no number (line {}{more})", lines.join(", "));
        self.note_skipped(self.absences.count, &which);
        self.note_skipped(self.tally.unmet, "that the filter leaves out");
    }

    fn note_skipped(&self, count: u64, which: &str) {
        if count > 0 {
            self.origin.note(
                Code::RowsSkipped,
                format_args!("skipped {} {which}", counted(count as usize, "row")),
            );
        }
    }
}
