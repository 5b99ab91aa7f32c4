//! What each column holds, and which columns could have a role.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::row::{Cell, Content, Row};
use super::words::{self, BARE_INDEX, BOOLEAN, INDEX, NAME, PERCENT, THING, Words};
use crate::cli::message::{Code, Message, Outcome};
use crate::cli::options::Opt;
use crate::cli::unit::is_measure;
use crate::error::quoted;

/// A message lists at most this many columns.
const MAX_LISTED: usize = 12;

/// What the first rows show of a column. Its counts leave out the cells that are absent.
#[derive(Default)]
pub(in crate::cli) struct Column {
    pub header: String,
    pub numbers: usize,
    /// The cells that are no numbers.
    pub texts: usize,
    /// Those of the texts that are dates.
    pub dates: usize,
    /// Those of the texts that say yes or no.
    booleans: usize,
    pub distinct: usize,
    /// Whether its header or its numbers show that it holds ids, years, timestamps or a row counter.
    pub is_index: bool,
    /// Whether it is hidden or skipped, and so is used only where an option names it.
    pub is_ignored: bool,
}

impl Column {
    /// `header` is none where the table has no header.
    fn survey(header: Option<&str>, position: usize, cells: &[Cell]) -> Self {
        let mut column = Self { header: header.unwrap_or_default().to_owned(), ..Self::default() };
        let mut numbers = Vec::new();
        for cell in cells {
            let content = cell.content();
            if content == Content::Number {
                numbers.push(cell.text);
            } else {
                column.texts += 1;
                column.dates += usize::from(content == Content::Date);
                column.booleans += usize::from(BOOLEAN.has(cell.text));
            }
        }
        column.numbers = numbers.len();
        column.distinct = cells.iter().map(|cell| cell.text).collect::<HashSet<_>>().len();

        let name = &column.header;
        let lower = name.to_lowercase();
        // A data frame is saved with its row numbers first, under an empty header.
        let is_row_numbers =
            name == "#" || header == Some("") && position == 0 && is_counter(&numbers);
        let ends_as_index = words::words(name).last().is_some_and(|word| INDEX.has(word));
        let is_clock = (lower.contains("time") || lower.ends_with("at"))
            && !column.is_mostly_text()
            && numbers.iter().all(|it| is_timestamp(it));
        let looks_like_index =
            numbers.len() > 2 && (position == 0 && is_counter(&numbers) || are_years(&numbers));
        column.is_index = is_row_numbers
            || ends_as_index && !lower.contains(" of ") && !lower.contains(" per ")
            || BARE_INDEX.has(name)
            || is_clock
            || looks_like_index && !words::mentions_numbers(name);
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

    pub fn has_unique_values(&self) -> bool {
        self.distinct == self.texts + self.numbers
    }

    /// Whether its header says that it holds shares of a whole.
    pub fn is_share(&self) -> bool {
        self.header.contains('%')
            || PERCENT.occur_in(&self.header)
            || self.header.to_lowercase().ends_with(" share")
    }

    /// Whether it holds numbers that measure something.
    pub fn is_candidate(&self) -> bool {
        self.numbers >= self.texts.max(1) && !self.is_index && !NAME.are_all_of(&self.header)
    }

    pub fn has_header_of_names(&self) -> bool {
        NAME.occur_in(&self.header) || self.header.to_lowercase().ends_with(" by")
    }
}

/// Whether a number is a Unix time from 2001 to 2033: in seconds, or in a thousandth, millionth or
/// billionth of one.
fn is_timestamp(number: &str) -> bool {
    let whole_digits = number.find('.').unwrap_or(number.len());
    number.starts_with('1') && matches!(whole_digits, 10 | 13 | 16 | 19)
}

/// 1, 2, 3 or 0, 1, 2.
fn is_counter(numbers: &[&str]) -> bool {
    let first = usize::from(numbers.first() != Some(&"0"));
    (first..).zip(numbers).all(|(expected, number)| number.parse() == Ok(expected))
}

fn are_years(numbers: &[&str]) -> bool {
    numbers.iter().all(|number| number.len() == 4 && words::starts_with_year(number))
}

/// How well a column suits as that of the names. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamesFit {
    has_name_in_header: bool,
    /// Of "region" and "town", the one with more distinct values tells the rows apart.
    distinct_under_known_header: Option<usize>,
    is_plain_text: bool,
    /// A header such as "Ward" over numbers.
    has_only_its_header: bool,
    has_words: bool,
    has_unique_values: bool,
    leftmost: Reverse<usize>,
}

pub(in crate::cli) struct Columns {
    /// The line of the header, or of the first row.
    pub line: u64,
    pub all: Vec<Column>,
    /// The columns of each header, in lower case.
    by_header: HashMap<String, Vec<usize>>,
}

impl Columns {
    pub fn new(header: Option<&Row>, sample: &[Row]) -> Self {
        let mut rows = Vec::from_iter(sample);
        rows.retain(|row| !row.starts_with_hash() || row.has_number());
        rows.retain(|row| !header.is_some_and(|header| row.repeats_header(header)));
        let width = header.iter().chain(&rows).map(|row| row.span()).max().unwrap_or(0).max(1);

        let mut cells = vec![Vec::new(); width];
        for row in rows {
            for (cell, column) in row.cells().zip(&mut cells).filter(|(cell, _)| !cell.is_absent())
            {
                column.push(cell);
            }
        }
        let line = header.or(sample.first()).map_or(1, |row| row.line);
        let mut columns = Self { line, all: Vec::new(), by_header: HashMap::new() };
        for (position, cells) in cells.iter().enumerate() {
            let name = header.map(|header| header.cell(position).text);
            columns.all.push(Column::survey(name, position, cells));
            columns
                .by_header
                .entry(name.unwrap_or_default().to_lowercase())
                .or_default()
                .push(position);
        }
        columns
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn header(&self, index: usize) -> &str {
        &self.all[index].header
    }

    /// A column as messages name it.
    pub fn describe(&self, index: usize) -> String {
        match self.header(index) {
            "" => format!("column {}", index + 1),
            header => format!("column {}", quoted(header)),
        }
    }

    /// A column as an option takes it: its header, or its position if the header will not do.
    pub fn for_an_option(&self, index: usize) -> String {
        let header = self.header(index);
        if header.is_empty() || self.with_header(header).len() > 1 {
            (index + 1).to_string()
        } else {
            header.to_owned()
        }
    }

    /// The columns that pass `test`, less those that are ignored or `taken`.
    pub fn matching(&self, taken: &[usize], test: impl Fn(&Column) -> bool) -> Vec<usize> {
        let taken: HashSet<_> = taken.iter().collect();
        let is_free = |index: &usize| !self.all[*index].is_ignored && !taken.contains(index);
        (0..self.len()).filter(is_free).filter(|&index| test(&self.all[index])).collect()
    }

    /// The column that an option names, by its header or else by its position.
    pub fn named(&self, given: &str, option: Opt) -> Outcome<usize> {
        let position =
            given.trim().parse().ok().filter(|position| (1..=self.len()).contains(position));
        let text = match (&self.with_header(given.trim())[..], position) {
            ([only], _) => return Ok(*only),
            ([], Some(position)) => return Ok(position - 1),
            ([], None) => format!("there is no column {} among {}", quoted(given), self.list_all()),
            _ => format!(
                "several columns are called {}; use a position, counted from 1",
                quoted(given)
            ),
        };
        Err(Message::error(Code::UnknownColumn, text).at_line(self.line).about(option).into())
    }

    /// The columns with this header, in any case. A unit in brackets, as in "wait (ms)", may be left off.
    pub fn with_header(&self, header: &str) -> Vec<usize> {
        let header = header.to_lowercase();
        if let Some(exact) = self.by_header.get(&header) {
            return exact.clone();
        }
        self.matching(&[], |column| {
            let parts = column.header.strip_suffix(')').and_then(|open| open.rsplit_once(" ("));
            parts.is_some_and(|(bare, unit)| is_measure(unit) && bare.to_lowercase() == header)
        })
    }

    /// The columns of numbers whose headers fit these words best. An exact header wins: `votes` is
    /// chosen over `% of votes` and `votes last year`.
    pub fn fitting(&self, words: Words, taken: &[usize]) -> Vec<usize> {
        let is_exact = |column: &Column| words.make_up(&column.header);
        let mut found = self.matching(taken, |column| {
            let has_numbers =
                column.numbers >= column.texts.max(1) || column.numbers > 0 && is_exact(column);
            has_numbers && words.occur_in(&column.header) && (!column.is_index || is_exact(column))
        });
        let fit = |&index: &usize| (!self.all[index].is_share(), is_exact(&self.all[index]));
        let best = found.iter().map(fit).max();
        found.retain(|index| Some(fit(index)) == best);
        found
    }

    /// The column that most likely holds the names.
    pub fn names(&self, taken: &[usize]) -> Option<usize> {
        let candidates = self.matching(taken, |it| it.is_mostly_text() || NAME.make_up(&it.header));
        candidates.into_iter().max_by_key(|&index| self.fit_as_names(index))
    }

    fn fit_as_names(&self, index: usize) -> NamesFit {
        let column = &self.all[index];
        let header = &column.header;
        let may_be_people = column.is_mostly_text() && !THING.occur_in(header);
        let is_plain_text = column.could_be_names() && !INDEX.occur_in(header);
        NamesFit {
            has_name_in_header: may_be_people
                && header.to_lowercase().contains("name")
                && column.distinct > 1,
            distinct_under_known_header: (may_be_people && column.has_header_of_names())
                .then_some(column.distinct),
            is_plain_text,
            has_only_its_header: NAME.make_up(header) && !is_plain_text,
            has_words: column.could_be_names(),
            has_unique_values: column.has_unique_values(),
            leftmost: Reverse(index),
        }
    }

    pub fn list_all(&self) -> String {
        self.list(&Vec::from_iter(0..self.len()))
    }

    pub fn list(&self, indices: &[usize]) -> String {
        let mut names: Vec<_> =
            indices.iter().take(MAX_LISTED).map(|&it| self.describe(it)).collect();
        if indices.len() > MAX_LISTED {
            names.push("...".to_owned());
        }
        names.join(", ")
    }
}
