//! Chooses the columns to read, by flag, by title, or because there is only one.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::words::{self, INDEX, NAME, PERCENT, THING, Words};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::row::{Kind, Row};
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

impl<'a> Wanted<'a> {
    pub fn new(
        what: &'static str,
        flag: &'static str,
        given: Option<&'a str>,
        words: Words,
    ) -> Self {
        Self { what, flag, given, words }
    }
}

/// What the first rows show of a column.
pub(crate) struct Column {
    pub title: String,
    pub numbers: usize,
    pub texts: usize,
    /// Of the texts.
    pub dates: usize,
    pub distinct: usize,
    /// Whether its numbers label or date the rows, and measure nothing.
    is_index: bool,
}

pub(crate) struct Columns {
    origin: Origin,
    /// The line of the header, or of the first row.
    line: u64,
    pub all: Vec<Column>,
}

impl Columns {
    pub fn new(origin: Origin, header: Option<&Row>, sample: &[Row]) -> Self {
        let rows: Vec<_> =
            sample.iter().filter(|row| !row.starts_with_hash() || row.has_number()).collect();
        let describe = |index: usize| {
            let title = header.map_or("", |header| header.cell(index).text);
            let cells = rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_absent());
            let dates = cells.clone().filter(|cell| cell.kind() == Kind::Date).count();
            let distinct = cells.clone().map(|cell| cell.text).collect::<HashSet<_>>().len();
            let (numbers, texts): (Vec<_>, Vec<_>) =
                cells.map(|cell| (cell.is_number(), cell.text)).partition(|cell| cell.0);
            // From 2001 to 2033, in seconds, milliseconds, microseconds or nanoseconds.
            let is_clock = |text: &str| {
                text.starts_with('1')
                    && matches!(text.split('.').next().map(str::len), Some(10 | 13 | 16 | 19))
            };
            let lower = title.to_lowercase();
            let is_index =
                INDEX.occur_in(title) && !lower.contains(" of ") && words::title_score(title) < 2
                    || title == "#"
                    || title.is_empty() && header.is_some() && index == 0
                    || (lower.contains("time") || lower.ends_with("at"))
                        && numbers.iter().all(|cell| is_clock(cell.1));
            Column {
                title: title.to_owned(),
                numbers: numbers.len(),
                texts: texts.len(),
                dates,
                distinct,
                is_index,
            }
        };
        let width = header.iter().chain(&rows).map(|row| row.span()).max().unwrap_or(0).max(1);
        let line = header.or(sample.first()).map_or(1, |row| row.line);
        Self { origin, line, all: (0..width).map(describe).collect() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// A column as messages name it.
    pub fn describe(&self, index: usize) -> String {
        match self.all[index].title.as_str() {
            "" => format!("column {}", index + 1),
            title => format!("column {}", quoted(title)),
        }
    }

    /// A column as a flag takes it.
    pub fn for_a_flag(&self, index: usize) -> String {
        Some(&self.all[index].title)
            .filter(|title| !title.is_empty())
            .map_or((index + 1).to_string(), |title| quoted(title))
    }

    fn list(&self, indices: &[usize]) -> String {
        let names: Vec<_> = indices.iter().take(12).map(|&index| self.describe(index)).collect();
        names.join(", ") + if indices.len() > names.len() { ", ..." } else { "" }
    }

    pub fn matching(&self, taken: &[usize], test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.len()).filter(|index| !taken.contains(index) && test(&self.all[*index])).collect()
    }

    /// The column that a flag names.
    pub fn named(&self, given: &str, flag: &str) -> Outcome<usize> {
        let wanted = given.trim().to_lowercase();
        let position = wanted.parse().ok().filter(|position| (1..=self.len()).contains(position));
        let titled = self.matching(&[], |column| column.title.to_lowercase() == wanted);
        let problem = match (&titled[..], position) {
            ([only], _) => return Ok(*only),
            ([], Some(position)) => return Ok(position - 1),
            ([], None) => format!("is not among {}", self.list(&self.matching(&[], |_| true))),
            _ => "is the title of several columns; give its position, counted from 1".to_owned(),
        };
        Err(self.origin.wrong_at(self.line, format_args!("{flag}: {} {problem}", quoted(given))))
    }

    /// The column that the flag names, or whose title has a known word. Of several, it is the one
    /// that is `preferred`.
    pub fn titled(
        &self,
        wanted: Wanted,
        taken: &[usize],
        preferred: Option<usize>,
    ) -> Outcome<Option<usize>> {
        if let Some(given) = wanted.given {
            return self.named(given, wanted.flag).map(Some);
        }
        let is_exact = |index: usize| wanted.words.make_up(&self.all[index].title);
        let is_share = |index: usize| {
            let title = &self.all[index].title;
            title.contains('%')
                || PERCENT.occur_in(title)
                || title.to_lowercase().ends_with(" share")
        };
        // "Vote ID" is no weight at all, and "Votes" is meant rather than "% of votes" or "Votes lost".
        let mut found = self
            .matching(taken, |column| column.numbers > 0 && wanted.words.occur_in(&column.title));
        found.retain(|&index| !self.all[index].is_index || is_exact(index));
        let fit = |index: usize| (!is_share(index), is_exact(index), Some(index) == preferred);
        let best = found.iter().map(|&index| fit(index)).max();
        found.retain(|&index| Some(fit(index)) == best);
        self.at_most_one(&found, wanted)
    }

    /// Like [`Self::titled`], or else the only other column of numbers.
    pub fn titled_or_only(&self, wanted: Wanted, taken: &[usize]) -> Outcome<Option<usize>> {
        if let Some(index) =
            self.titled(wanted, taken, None)?.or((self.len() == 1 && taken.is_empty()).then_some(0))
        {
            return Ok(Some(index));
        }
        let measures = |column: &Column| !column.is_index && !NAME.make_up(&column.title);
        let found = self
            .matching(taken, |column| column.numbers >= column.texts.max(1) && measures(column));
        // A column with the right title and no numbers is wrong in its cells, not missing.
        match self.matching(taken, |column| wanted.words.make_up(&column.title))[..] {
            [index, ..] if found.is_empty() || self.all[index].texts == 0 => Ok(Some(index)),
            _ => self.at_most_one(&found, wanted),
        }
    }

    pub fn required(&self, wanted: Wanted, taken: &[usize]) -> Outcome<usize> {
        self.titled_or_only(wanted, taken)?.ok_or_else(|| self.missing(wanted))
    }

    pub fn missing(&self, Wanted { what, flag, .. }: Wanted) -> Failure {
        let all = self.list(&self.matching(&[], |_| true));
        let problem = format_args!("found no {what} in {all}; name their column with {flag}");
        self.origin.wrong_at(self.line, problem)
    }

    /// The column of names: the one named, or titled so, or the first with text.
    pub fn names(&self, given: Option<&str>, taken: &[usize]) -> Outcome<Option<usize>> {
        if let Some(given) = given {
            return self.named(given, "--name-column").map(Some);
        }
        let fit = |&index: &usize| {
            let Column { title, numbers, texts, distinct, .. } = &self.all[index];
            let (lower, is_ours) =
                (title.to_lowercase(), texts > numbers && !THING.occur_in(title));
            let is_named = is_ours && lower.contains("name") && *distinct > 1;
            let is_titled = is_ours && self.is_titled_as_names(index);
            let is_plain = texts > numbers && !INDEX.occur_in(title);
            (
                is_named,
                is_titled.then_some(distinct),
                is_plain,
                NAME.make_up(title) && !is_plain,
                Reverse(index),
            )
        };
        let named = |column: &Column| column.texts > column.numbers || NAME.make_up(&column.title);
        Ok(self.matching(taken, named).into_iter().max_by_key(fit))
    }

    pub fn is_titled_as_names(&self, index: usize) -> bool {
        let title = &self.all[index].title;
        NAME.occur_in(title) || title.to_lowercase().ends_with(" by")
    }

    fn at_most_one(
        &self,
        found: &[usize],
        Wanted { what, flag, .. }: Wanted,
    ) -> Outcome<Option<usize>> {
        if found.len() <= 1 {
            return Ok(found.first().copied());
        }
        let is_bare = self.all.iter().all(|column| column.title.is_empty() && column.texts == 0);
        let hint =
            if is_bare { ", or give --delimiter none if each line is one number" } else { "" };
        let problem =
            format!("the {what} could be in {}; choose one with {flag}{hint}", self.list(found));
        Err(self.origin.wrong_at(self.line, problem))
    }
}
