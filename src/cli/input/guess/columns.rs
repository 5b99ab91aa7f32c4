//! Chooses the columns to read, by flag, by title, or because there is only one.

use super::words::{self, INDEX, NAME, PERCENT, Words};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::number::Written;
use crate::cli::input::row::Row;
use crate::error::quoted;

/// A column of numbers that a subcommand looks for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted<'a> {
    /// What the numbers are, in the plural.
    pub what: &'static str,
    pub flag: &'static str,
    /// The flag's value: a title, or a position counted from 1.
    pub given: Option<&'a str>,
    pub words: Words,
}

struct Column {
    title: String,
    numbers: usize,
    texts: usize,
    /// Whether every number could be a count of seconds, or of finer units, since 1970.
    all_clock_times: bool,
}

pub(crate) struct Columns {
    origin: Origin,
    /// The line of the header, or of the first row.
    line: u64,
    columns: Vec<Column>,
}

impl Columns {
    pub(crate) fn new(origin: Origin, header: Option<&Row>, sample: &[Row]) -> Self {
        let rows = || sample.iter().filter(|row| !row.starts_with_hash() || row.has_number());
        let describe = |index: usize| {
            let cells =
                || rows().map(|row| row.cell(index)).filter(|cell| !words::is_missing(cell));
            let numbers = || cells().filter(|cell| Written::is_number(cell));
            Column {
                title: header.map_or("", |header| header.cell(index)).to_owned(),
                numbers: numbers().count(),
                texts: cells().count() - numbers().count(),
                all_clock_times: numbers().all(is_clock_time),
            }
        };
        let width = header.into_iter().chain(rows()).map(Row::span).max().unwrap_or(0).max(1);
        let line = header.or(sample.first()).map_or(1, |row| row.line);
        Self { origin, line, columns: (0..width).map(describe).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.columns.len()
    }

    /// A column as messages name it.
    pub fn describe(&self, index: usize) -> String {
        match self.columns[index].title.as_str() {
            "" => format!("column {}", index + 1),
            title => format!("column {}", quoted(title)),
        }
    }

    fn list(&self, indices: &[usize]) -> String {
        let names: Vec<_> = indices.iter().take(12).map(|&index| self.describe(index)).collect();
        names.join(", ") + if indices.len() > names.len() { ", ..." } else { "" }
    }

    fn matching(&self, taken: &[usize], test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.len())
            .filter(|index| !taken.contains(index) && test(&self.columns[*index]))
            .collect()
    }

    /// The column that a flag names.
    pub fn named(&self, given: &str, flag: &str) -> Outcome<usize> {
        let wanted = given.trim().to_lowercase();
        let position = wanted.parse().ok().filter(|position| (1..=self.len()).contains(position));
        let problem = match (
            &self.matching(&[], |column| column.title.to_lowercase() == wanted)[..],
            position,
        ) {
            ([only], _) => return Ok(*only),
            ([], Some(position)) => return Ok(position - 1),
            ([], None) => format!("is not among {}", self.list(&self.matching(&[], |_| true))),
            _ => "is the title of several columns; give its position, counted from 1".to_owned(),
        };
        Err(self.origin.wrong_at(self.line, format_args!("{flag}: {} {problem}", quoted(given))))
    }

    /// The column that the flag names, or whose title has a known word.
    pub fn titled(&self, wanted: Wanted, taken: &[usize]) -> Outcome<Option<usize>> {
        if let Some(given) = wanted.given {
            return self.named(given, wanted.flag).map(Some);
        }
        let mut found = self
            .matching(taken, |column| column.numbers > 0 && wanted.words.occur_in(&column.title));
        // "Votes" is meant rather than "% of votes", and "Vote ID" is no weight at all.
        found.retain(|&index| {
            !self.is_index(index) || wanted.words.make_up(&self.columns[index].title)
        });
        if found.iter().any(|&index| !self.is_percentage(index)) {
            found.retain(|&index| !self.is_percentage(index));
        }
        self.at_most_one(&found, wanted)
    }

    /// Like [`Self::titled`], or else the only other column of numbers.
    pub fn titled_or_only(&self, wanted: Wanted, taken: &[usize]) -> Outcome<Option<usize>> {
        if let Some(index) = self.titled(wanted, taken)? {
            return Ok(Some(index));
        }
        let mut found =
            self.matching(taken, |column| column.numbers > 0 && column.numbers >= column.texts);
        let labels =
            |&index: &usize| self.is_index(index) || NAME.make_up(&self.columns[index].title);
        if self.len() > 1 {
            found.retain(|index| !labels(index));
        }
        // A column with the right title and no numbers is wrong in its cells, not missing.
        let titled = self
            .matching(taken, |column| wanted.words.make_up(&column.title) && column.numbers == 0);
        let is_blank = |&index: &usize| self.columns[index].texts == 0;
        match titled.first() {
            Some(index) if found.is_empty() || is_blank(index) => Ok(Some(*index)),
            _ if self.len() == 1 && taken.is_empty() => Ok(Some(0)),
            _ => self.at_most_one(&found, wanted),
        }
    }

    pub fn required(&self, wanted: Wanted, taken: &[usize]) -> Outcome<usize> {
        self.titled_or_only(wanted, taken)?.ok_or_else(|| self.missing(wanted))
    }

    pub fn missing(&self, wanted: Wanted) -> Failure {
        let (Wanted { what, flag, .. }, all) = (wanted, self.list(&self.matching(&[], |_| true)));
        self.origin.wrong_at(
            self.line,
            format_args!("found no {what} in {all}; name their column with {flag}"),
        )
    }

    /// The column of names: the one named, or titled so, or the first with text.
    pub fn names(&self, given: Option<&str>, taken: &[usize]) -> Outcome<Option<usize>> {
        if let Some(given) = given {
            return self.named(given, "--name-column").map(Some);
        }
        let is_text = |column: &Column| column.texts > column.numbers;
        let is_title = |column: &Column| NAME.occur_in(&column.title);
        let preferences: [&dyn Fn(&Column) -> bool; 5] = [
            &|column| is_text(column) && column.title.to_lowercase().contains("name"),
            &|column| is_text(column) && is_title(column),
            &|column| is_text(column) && !INDEX.occur_in(&column.title),
            &|column| NAME.make_up(&column.title),
            &is_text,
        ];
        Ok(preferences.iter().find_map(|test| self.matching(taken, test).first().copied()))
    }

    fn at_most_one(&self, found: &[usize], wanted: Wanted) -> Outcome<Option<usize>> {
        if found.len() <= 1 {
            return Ok(found.first().copied());
        }
        let untitled =
            self.columns.iter().all(|column| column.title.is_empty() && column.texts == 0);
        let hint =
            if untitled { ", or give --delimiter none if each line is one number" } else { "" };
        let (Wanted { what, flag, .. }, found) = (wanted, self.list(found));
        let problem = format_args!("the {what} could be in {found}; choose one with {flag}{hint}");
        Err(self.origin.wrong_at(self.line, problem))
    }

    fn is_index(&self, index: usize) -> bool {
        let Column { title, all_clock_times, .. } = &self.columns[index];
        let has_header = self.columns.iter().any(|column| !column.title.is_empty());
        INDEX.occur_in(title)
            && !title.to_lowercase().contains(" of ")
            && words::title_score(title) < 2
            || title == "#"
            || title.is_empty() && has_header && index == 0
            || *all_clock_times
                && (title.to_lowercase().contains("time") || title.to_lowercase().ends_with("at"))
    }

    fn is_percentage(&self, index: usize) -> bool {
        let title = &self.columns[index].title;
        title.contains('%') || PERCENT.occur_in(title) || title.to_lowercase().ends_with(" share")
    }
}

/// From 2001 to 2033, in seconds, milliseconds, microseconds or nanoseconds.
fn is_clock_time(cell: &str) -> bool {
    let digits = cell.bytes().take_while(u8::is_ascii_digit).count();
    cell.starts_with('1') && matches!(digits, 10 | 13 | 16 | 19)
}
