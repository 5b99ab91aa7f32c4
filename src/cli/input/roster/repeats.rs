//! Warnings that the rows may not be one person each, since names repeat.

use foldhash::{HashMap, HashMapExt};

use super::Roster;
use crate::cli::input::guess::columns::Column;
use crate::cli::input::guess::words;
use crate::cli::input::sample::SAMPLE_ROWS;
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

/// A row whose name an earlier row has too.
struct Repeat<'a> {
    name: &'a str,
    first_line: u64,
    line: u64,
}

impl Roster {
    fn repeats(&self) -> Vec<Repeat<'_>> {
        let mut first_lines = HashMap::with_capacity(self.names.len());
        let mut repeats = Vec::new();
        for (name, row) in self.names.iter().zip(&self.rows) {
            let first_line = *first_lines.entry(name).or_insert(row.line);
            if first_line != row.line && !name.is_empty() {
                repeats.push(Repeat { name, first_line, line: row.line });
            }
        }
        repeats
    }

    pub(super) fn warn_of_repeats(&self, column: usize, is_guessed: bool) {
        let repeats = self.repeats();
        let Some(&Repeat { name, first_line, line }) = repeats.first() else { return };
        let columns = self.columns();
        let others = repeats.len() - 1;
        let more = if others > 0 { format!(" (and {others} more)") } else { String::new() };
        let cause = format!(
            "duplicate name {} on lines {first_line} and {line}{more}; each row counts by itself",
            quoted(name)
        );
        let mut warning =
            Message::warning(Code::RepeatedName, cause).at_line(line).in_column(column);

        let tells_rows_apart = |other: &Column| {
            other.could_be_names() && other.distinct == other.texts + other.numbers
        };
        if let Some(&other) = columns.matching(&[column], tells_rows_apart).first()
            && is_guessed
        {
            let rename = Suggestion::set(Opt::NameColumn, columns.for_a_flag(other));
            warning = warning.suggest(rename.when("the names are there"));
        }
        if columns.all[column].could_be_names() || !is_guessed {
            let title = columns.for_a_flag(column);
            warning = warning.suggest(Suggestion::set(Opt::SumBy, &title).when("they are one"));
            if !words::WEIGHT.occur_in(&columns.all[self.main].title)
                && !words::AMOUNT.occur_in(&columns.all[self.main].title)
            {
                let count = Suggestion::set(Opt::CountBy, title).when("each row counts as 1");
                warning = warning.suggest(count);
            }
        } else if warning.suggestions.is_empty() {
            warning = warning.suggest(Suggestion::option(Opt::NameColumn).to("take other names"));
        }
        self.table.origin.report(warning);
    }

    /// In a list of payments, names that were guessed may be the things bought, with the people in
    /// a column that repeats.
    pub fn warn_of_other_names(&self) {
        let columns = self.columns();
        let Some(column) = self.name_column else { return };
        if self.entries.is_some() || columns.is_titled_as_names(column) {
            return;
        }
        let sampled = self.rows.len().min(SAMPLE_ROWS);
        let repeats = |other: &Column| {
            other.could_be_names()
                && !words::THING.occur_in(&other.title)
                && (2..other.texts.min(sampled)).contains(&other.distinct)
        };
        let Some(&other) = columns.matching(&[column], repeats).first() else { return };
        if !self.repeats().is_empty() {
            return;
        }

        let cause = format!(
            "the names are taken from {}, and {} repeats",
            columns.describe(column),
            columns.describe(other)
        );
        let add_up =
            Suggestion::set(Opt::SumBy, columns.for_a_flag(other)).when("that has the people");
        let confirm = Suggestion::set(Opt::NameColumn, columns.for_a_flag(column));
        let warning = Message::warning(Code::WhichColumn, cause)
            .in_column(other)
            .suggest(add_up)
            .suggest(confirm.when("the names are right"));
        self.table.origin.report(warning);
    }
}
