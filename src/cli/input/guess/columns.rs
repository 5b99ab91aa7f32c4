//! Chooses the columns to read, by flag, by title, or because there is only one.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::HashSet;

use super::words::{self, BOOLEAN, INDEX, NAME, PERCENT, THING, Words};
use crate::cli::input::Origin;
use crate::cli::input::number::is_measure;
use crate::cli::input::row::{Content, Row};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

/// A message lists or offers at most this many columns.
const MOST_LISTED: usize = 12;

/// A front end is told of at most this many.
const MOST_OFFERED: usize = 200;

/// A column of numbers that a subcommand looks for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted<'a> {
    /// What the numbers are, in the plural.
    pub what: &'static str,
    pub flag: Opt,
    /// The flag's value: a title, or a position counted from 1.
    pub given: Option<&'a str>,
    pub words: Words,
}

impl<'a> Wanted<'a> {
    pub fn new(what: &'static str, flag: Opt, given: Option<&'a str>, words: Words) -> Self {
        Self { what, flag, given, words }
    }
}

/// What the first rows show of a column. Its counts leave out the cells that are absent.
#[derive(Default)]
pub(crate) struct Column {
    pub title: String,
    pub numbers: usize,
    /// The cells that are no numbers.
    pub texts: usize,
    /// Those of the texts that are dates.
    pub dates: usize,
    /// Those of the texts that say yes or no.
    booleans: usize,
    pub distinct: usize,
    /// Whether its numbers label or date the rows, and measure nothing.
    pub is_index: bool,
    /// Once the column is chosen: the flag that would choose another in its place.
    flag: Cell<Option<Opt>>,
}

impl Column {
    fn survey(position: usize, header: Option<&Row>, rows: &[&Row]) -> Self {
        let title = header.map_or("", |header| header.cell(position).text);
        let mut column = Self { title: title.to_owned(), ..Self::default() };
        let mut distinct = HashSet::new();
        let mut are_timestamps = true;

        for cell in rows.iter().map(|row| row.cell(position)).filter(|cell| !cell.is_absent()) {
            distinct.insert(cell.text);
            match cell.content() {
                Content::Number => {
                    column.numbers += 1;
                    are_timestamps &= is_timestamp(cell.text);
                }
                Content::Date => {
                    column.texts += 1;
                    column.dates += 1;
                }
                Content::Text | Content::Empty => {
                    column.texts += 1;
                    column.booleans += usize::from(BOOLEAN.has(cell.text));
                }
            }
        }
        column.distinct = distinct.len();

        let lower = title.to_lowercase();
        // "No. of votes" is no index.
        let is_titled_as_index =
            INDEX.occur_in(title) && !lower.contains(" of ") && !words::is_sure_title(title);
        // A data frame is saved with its row numbers first, under an empty title.
        let is_row_numbers = title == "#" || title.is_empty() && header.is_some() && position == 0;
        let is_clock = are_timestamps && (lower.contains("time") || lower.ends_with("at"));
        column.is_index = is_titled_as_index || is_row_numbers || is_clock;
        column
    }

    pub fn is_mostly_text(&self) -> bool {
        self.texts > self.numbers
    }

    /// Whether it mostly holds words, and not numbers, dates, or true and false.
    pub fn could_be_names(&self) -> bool {
        2 * (self.texts - self.dates - self.booleans) > self.texts + self.numbers
    }

    pub fn is_mostly_numbers(&self) -> bool {
        self.numbers > self.texts
    }

    /// Whether its title says that it holds shares of a whole.
    fn is_share(&self) -> bool {
        self.title.contains('%')
            || PERCENT.occur_in(&self.title)
            || self.title.to_lowercase().ends_with(" share")
    }

    /// Whether it holds numbers that measure something.
    fn is_measure(&self) -> bool {
        self.numbers >= self.texts.max(1) && !self.is_index && !NAME.make_up(&self.title)
    }
}

/// Whether a number is a Unix time from 2001 to 2033: in seconds, or in a thousandth, millionth or
/// billionth of one.
fn is_timestamp(number: &str) -> bool {
    let whole_digits = number.find('.').unwrap_or(number.len());
    number.starts_with('1') && matches!(whole_digits, 10 | 13 | 16 | 19)
}

/// How well a column suits as that of the names. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamesFit {
    has_name_in_title: bool,
    /// Of "region" and "town", the one with more distinct values tells the rows apart.
    distinct_if_titled: Option<usize>,
    is_plain_text: bool,
    /// A title such as "Ward" over numbers.
    has_only_its_title: bool,
    has_words: bool,
    leftmost: Reverse<usize>,
}

pub(crate) struct Columns {
    origin: Origin,
    /// The line of the header, or of the first row.
    line: u64,
    pub all: Vec<Column>,
    /// With `--count-by`: the column that is added, where each row has a 1.
    pub counts: Option<usize>,
    /// In an access log the only column of numbers may be the status, so none is taken unasked.
    pub is_access_log: bool,
    /// Whether a title with a dot is a path into a nested column.
    pub has_paths: bool,
}

impl Columns {
    pub fn new(origin: Origin, header: Option<&Row>, sample: &[Row]) -> Self {
        let mut rows = Vec::from_iter(sample);
        rows.retain(|row| !row.starts_with_hash() || row.has_number());
        rows.retain(|row| !header.is_some_and(|header| row.repeats_header(header)));
        let width = header.iter().chain(&rows).map(|row| row.span()).max().unwrap_or(0).max(1);
        let all = (0..width).map(|position| Column::survey(position, header, &rows)).collect();
        let line = header.or(sample.first()).map_or(1, |row| row.line);
        Self { origin, line, all, counts: None, is_access_log: false, has_paths: false }
    }

    /// Makes the first columns known, so that a front end can offer them.
    pub fn announce(&self) {
        let described = |index: usize| (self.all[index].title.clone(), self.for_a_flag(index));
        let offered = (0..self.len().min(MOST_OFFERED)).map(described).collect();
        self.origin.log.found_columns(offered);
    }

    /// Adds the column of counts, which then holds the table's main numbers.
    pub fn add_counts(&mut self) {
        self.counts = Some(self.len());
        self.all.push(Column { title: "Count".to_owned(), ..Column::default() });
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

    /// A column as a flag takes it, unquoted: its title, or its position if the title will not do.
    pub fn for_a_flag(&self, index: usize) -> String {
        let title = &self.all[index].title;
        if title.is_empty() || self.with_title(title).len() > 1 {
            (index + 1).to_string()
        } else {
            title.clone()
        }
    }

    /// The flag that would choose another column in place of this one.
    pub fn flag_of(&self, index: usize) -> Option<Opt> {
        self.all[index].flag.get()
    }

    /// The columns that pass `test`, less those that are `taken`.
    pub fn matching(&self, taken: &[usize], test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.len()).filter(|index| !taken.contains(index) && test(&self.all[*index])).collect()
    }

    /// The column that a flag names, by its title or else by its position.
    pub fn named(&self, given: &str, flag: Opt) -> Outcome<usize> {
        let position =
            given.trim().parse().ok().filter(|position| (1..=self.len()).contains(position));
        let problem = match (&self.with_title(given.trim())[..], position) {
            ([only], _) => return Ok(*only),
            ([], Some(position)) => return Ok(position - 1),
            ([], None) => format!("is not among {}", self.list_all()),
            _ => "is the title of several columns; give its position, counted from 1".to_owned(),
        };
        let error =
            Message::error(Code::UnknownColumn, format_args!("{} {problem}", quoted(given)));
        Err(self.origin.refuse(error.at_line(self.line).about(flag)))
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
            let named = self.named(given, wanted.flag)?;
            return Ok(self.choose(Some(named), wanted.flag));
        }
        let is_exact = |column: &Column| wanted.words.make_up(&column.title);

        // "Vote ID" is no weight at all.
        let mut found = self.matching(taken, |column| {
            let is_mentioned = column.numbers > 0 && wanted.words.occur_in(&column.title);
            is_mentioned && (!column.is_index || is_exact(column))
        });

        // "Votes" is meant rather than "% of votes" or "Votes lost".
        let fit = |index: usize| {
            let column = &self.all[index];
            (!column.is_share(), is_exact(column), Some(index) == preferred)
        };
        let best = found.iter().map(|&index| fit(index)).max();
        found.retain(|&index| Some(fit(index)) == best);
        self.at_most_one(&found, wanted)
    }

    /// Like [`Self::titled`], or else the only other column of numbers.
    pub fn titled_or_only(&self, wanted: Wanted, taken: &[usize]) -> Outcome<Option<usize>> {
        if self.counts.is_some() {
            return Ok(self.counts);
        }
        if let Some(index) = self.titled(wanted, taken, None)? {
            return Ok(Some(index));
        }
        if self.len() == 1 && taken.is_empty() {
            return Ok(Some(0));
        }
        let measures = self.matching(taken, Column::is_measure);

        // A column with the right title and no numbers is wrong in its cells, not missing.
        let titled = self.matching(taken, |column| wanted.words.make_up(&column.title));
        if let Some(&index) = titled.first()
            && (measures.is_empty() || self.all[index].texts == 0)
        {
            return Ok(self.choose(Some(index), wanted.flag));
        }
        if self.is_access_log && measures.len() == 1 {
            return Ok(None);
        }
        self.at_most_one(&measures, wanted)
    }

    pub fn required(&self, wanted: Wanted, taken: &[usize]) -> Outcome<usize> {
        self.titled_or_only(wanted, taken)?.ok_or_else(|| self.missing(wanted))
    }

    pub fn missing(&self, wanted: Wanted) -> Failure {
        let mut error = Message::error(
            Code::WhichColumn,
            format_args!("found no {} in {}", wanted.what, self.list_all()),
        )
        .at_line(self.line)
        .suggest(Suggestion::option(wanted.flag).to("name their column"));
        let repeating = self.matching(&[], |column| {
            column.could_be_names() && (2..column.texts).contains(&column.distinct)
        });
        if let Some(&column) = repeating.first()
            && wanted.words == words::WEIGHT
        {
            let count = Suggestion::set(Opt::CountBy, self.for_a_flag(column));
            error = error.suggest(count.when("each row is one seat"));
        }
        self.origin.refuse(error)
    }

    /// The column of names: the one named, or titled so, or the first with text.
    pub fn names(&self, given: Option<&str>, taken: &[usize]) -> Outcome<Option<usize>> {
        const FLAG: Opt = Opt::NameColumn;
        if let Some(given) = given {
            return Ok(self.choose(Some(self.named(given, FLAG)?), FLAG));
        }
        let candidates =
            self.matching(taken, |column| column.is_mostly_text() || NAME.make_up(&column.title));
        let best = candidates.into_iter().max_by_key(|&index| self.fit_as_names(index));
        Ok(self.choose(best, FLAG))
    }

    pub fn is_titled_as_names(&self, index: usize) -> bool {
        let title = &self.all[index].title;
        NAME.occur_in(title) || title.to_lowercase().ends_with(" by")
    }

    fn fit_as_names(&self, index: usize) -> NamesFit {
        let column = &self.all[index];
        let title = &column.title;
        let may_be_people = column.is_mostly_text() && !THING.occur_in(title);
        let is_titled = may_be_people && self.is_titled_as_names(index);
        let is_plain_text = column.could_be_names() && !INDEX.occur_in(title);
        NamesFit {
            has_name_in_title: may_be_people
                && title.to_lowercase().contains("name")
                && column.distinct > 1,
            distinct_if_titled: is_titled.then_some(column.distinct),
            is_plain_text,
            has_only_its_title: NAME.make_up(title) && !is_plain_text,
            has_words: column.could_be_names(),
            leftmost: Reverse(index),
        }
    }

    /// The columns with this title, in any case. A unit in brackets, as in "wait (ms)", may be left off.
    pub fn with_title(&self, title: &str) -> Vec<usize> {
        let title = title.to_lowercase();
        let exact = self.matching(&[], |column| column.title.to_lowercase() == title);
        if !exact.is_empty() {
            return exact;
        }
        self.matching(&[], |column| {
            let parts = column.title.strip_suffix(')').and_then(|open| open.rsplit_once(" ("));
            parts.is_some_and(|(bare, unit)| is_measure(unit) && bare.to_lowercase() == title)
        })
    }

    /// Remembers that `flag` is the one for this column, which it returns.
    pub fn choose(&self, index: Option<usize>, flag: Opt) -> Option<usize> {
        if let Some(index) = index {
            self.all[index].flag.set(Some(flag));
            self.origin.log.took_column(flag, index);
        }
        index
    }

    fn at_most_one(&self, found: &[usize], wanted: Wanted) -> Outcome<Option<usize>> {
        if found.len() <= 1 {
            return Ok(self.choose(found.first().copied(), wanted.flag));
        }
        let cause = format!("the {} could be in {}", wanted.what, self.list(found));
        let is_nested = |index: &usize| self.has_paths && self.all[*index].title.contains('.');
        let (nested, outer): (Vec<usize>, Vec<usize>) = found.iter().partition(|it| is_nested(it));
        if let [only] = outer[..] {
            let cause = format!("{cause}, and the one that is not nested was taken");
            let take = |index| Suggestion::set(wanted.flag, self.for_a_flag(index));
            let doubt = Message::warning(Code::WhichColumn, cause).in_column(only);
            self.origin.report(doubt.suggest(take(only).to("confirm it")).suggest(take(nested[0])));
            return Ok(self.choose(Some(only), wanted.flag));
        }
        let mut error = Message::error(Code::WhichColumn, cause).at_line(self.line);
        for &index in found.iter().take(MOST_LISTED) {
            error = error.suggest(Suggestion::set(wanted.flag, self.for_a_flag(index)));
        }
        if wanted.words == words::WEIGHT {
            error = error.suggest(Suggestion::option(Opt::Across).when("each column is a voter"));
        }
        let are_bare_numbers =
            self.all.iter().all(|column| column.title.is_empty() && column.texts == 0);
        if are_bare_numbers {
            error = error
                .suggest(Suggestion::set(Opt::Delimiter, "none").when("each line is one number"));
        }
        Err(self.origin.refuse(error))
    }

    fn list_all(&self) -> String {
        self.list(&Vec::from_iter(0..self.len()))
    }

    fn list(&self, indices: &[usize]) -> String {
        let mut names: Vec<_> =
            indices.iter().take(MOST_LISTED).map(|&index| self.describe(index)).collect();
        if indices.len() > MOST_LISTED {
            names.push("...".to_owned());
        }
        names.join(", ")
    }
}
