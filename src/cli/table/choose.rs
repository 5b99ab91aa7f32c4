//! Gives columns their roles: by an option, by a header, or because there is only one candidate.

use super::open::Table;
use crate::cli::detect::Column;
use crate::cli::detect::words::{self, Words};
use crate::cli::format::Kind;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Opt};

/// A question offers at most this many columns.
const MAX_OFFERED: usize = 12;

/// A column of numbers that a job looks for.
#[derive(Debug, Clone, Copy)]
pub(in crate::cli) struct Role<'a> {
    /// What the numbers are, in the plural.
    pub what: &'static str,
    pub option: Opt,
    /// The option's value: a header, or a position counted from 1.
    pub given: Option<&'a str>,
    pub words: Words,
}

impl<'a> Role<'a> {
    pub fn new(what: &'static str, option: Opt, given: Option<&'a str>, words: Words) -> Self {
        Self { what, option, given, words }
    }
}

impl Table {
    /// The column that an option names, if it is given.
    pub fn named(&self, given: Option<&str>, option: Opt) -> Outcome<Option<usize>> {
        let column = given.map(|given| self.columns.named(given, option)).transpose()?;
        Ok(column.map(|column| self.take(column, option)))
    }

    /// The columns that any option names. That settles a question about a column.
    pub fn settled_columns(&self) -> Vec<usize> {
        let names = self.options.named_columns().into_iter();
        names.filter_map(|given| self.columns.named(given, Opt::Column).ok()).collect()
    }

    /// Tells the front end which option would choose another column, and returns this one.
    pub fn take(&self, column: usize, option: Opt) -> usize {
        self.origin.log.took_column(option, column);
        column
    }

    /// The column that the option names, or whose header fits the role.
    pub fn optional(&self, role: Role, taken: &[usize]) -> Outcome<Option<usize>> {
        if role.given.is_some() {
            return self.named(role.given, role.option);
        }
        Ok(self.one_of(&self.columns.fitting(role.words, taken), role))
    }

    /// Like [`Self::optional`], or else the only candidate.
    pub fn required(&self, role: Role, taken: &[usize]) -> Outcome<usize> {
        if self.options.count_by.is_some() {
            return Ok(self.columns.len());
        }
        if let Some(column) = self.optional(role, taken)? {
            return Ok(column);
        }
        let columns = &self.columns;
        let mut candidates = columns.matching(taken, Column::is_candidate);
        // A column that a filter tests is more likely a key than the values.
        let settled = self.settled_columns();
        if candidates.iter().any(|column| !settled.contains(column)) {
            candidates.retain(|column| !settled.contains(column));
        }
        // A column with the right header and no numbers is wrong in its cells, and not missing.
        let headed = columns.matching(taken, |column| role.words.make_up(&column.header));
        if let Some(&column) = headed.first()
            && (candidates.is_empty() || columns.all[column].texts == 0)
        {
            return Ok(self.take(column, role.option));
        }
        if columns.len() == 1 && taken.is_empty() && !columns.all[0].is_ignored {
            return Ok(0);
        }
        // In an access log the only column of numbers may be the status.
        let is_log = self.delimiter() == Some(Delimiter::Space)
            && self.header.is_none()
            && self.sample.iter().any(|row| row.texts().any(|text| text.contains(" HTTP/")));
        let found =
            if is_log && candidates.len() == 1 { None } else { self.one_of(&candidates, role) };
        found.ok_or_else(|| self.missing(role).into())
    }

    /// Asks where there are several. The first then stands in, so that other questions can be found.
    pub fn one_of(&self, candidates: &[usize], role: Role) -> Option<usize> {
        let &first = candidates.first()?;
        if candidates.len() == 1 {
            return Some(self.take(first, role.option));
        }
        let text = format!("the {} could be in {}", role.what, self.columns.list(candidates));
        let mut question = self.offering(Message::error(Code::WhichColumn, text), candidates, role);
        if role.option == Opt::WeightColumn && candidates.len() > 2 {
            question =
                question.suggest(Suggestion::option(Opt::Across).when("each column is a voter"));
        }
        let is_bare = |column: &Column| column.header.is_empty() && column.texts == 0;
        if matches!(self.kind, Kind::Delimited(Delimiter::Comma))
            && self.columns.all.iter().all(is_bare)
        {
            question = question
                .suggest(Suggestion::set(Opt::Delimiter, "none").when("each line is one number"));
        }
        self.origin.report(question);
        self.origin.unsure_column.set(Some(first));
        Some(first)
    }

    fn offering(&self, mut question: Message, candidates: &[usize], role: Role) -> Message {
        for &column in candidates.iter().take(MAX_OFFERED) {
            let condition = format!("the {} are in {}", role.what, self.columns.describe(column));
            question = question.suggest(self.set_to(role.option, column).when(condition));
        }
        question.at_line(self.columns.line)
    }

    pub fn missing(&self, role: Role) -> Message {
        let columns = &self.columns;
        let text = format!("found no {} in {}", role.what, columns.list_all());
        let with_numbers = columns.matching(&[], Column::is_mostly_numbers);
        let mut error = self.offering(Message::error(Code::WhichColumn, text), &with_numbers, role);
        if with_numbers.is_empty() {
            error = error.suggest(Suggestion::option(role.option).to("name their column"));
        }
        let repeating =
            columns.matching(&[], |it| it.could_be_names() && (2..it.texts).contains(&it.distinct));
        if let Some(&column) = repeating.first()
            && role.words == words::WEIGHT
        {
            error = error.suggest(self.set_to(Opt::CountBy, column).when("each row is one seat"));
        }
        error
    }

    /// Suggests giving a column to an option.
    pub fn set_to(&self, option: Opt, column: usize) -> Suggestion {
        Suggestion::set(option, self.columns.for_an_option(column))
    }

    /// Asks about a column that has no role and may change the answer. `problem` follows its name.
    pub fn ask_about_column(
        &self,
        code: Code,
        column: usize,
        problem: &str,
        readings: Vec<Suggestion>,
    ) {
        let text = format!("{} {problem}", self.columns.describe(column));
        let question = Message { suggestions: readings, ..Message::error(code, text) };
        let skip =
            self.set_to(Opt::SkipColumn, column).when("the column has no bearing on the answer");
        self.origin.report(question.in_column(column).suggest(skip));
    }

    /// Says which column was taken for `what`.
    pub fn note_column(&self, what: &str, column: usize) {
        let text = match &self.options.count_by {
            Some(_) if column == self.columns.len() => format!("the {what} are counts of the rows"),
            _ => format!("the {what} are in {}", self.columns.describe(column)),
        };
        self.origin.report(Message::note(Code::ColumnUsed, text).in_column(column));
    }
}
