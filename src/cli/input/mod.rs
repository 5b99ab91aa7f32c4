//! Tables as people save them.
//!
//! [`source`] opens the bytes, and a [`format`] makes rows of typed cells of them. [`guess`] works
//! out the header, the columns, the numbers' style and which rows are no data. Where two readings
//! remain, the reader stops or warns, and gives the line and the remedies that settle it.

mod across;
#[cfg(test)]
mod both_paths;
mod condition;
mod excerpt;
mod format;
#[cfg(test)]
mod gathered;
mod guess;
mod hidden;
mod kept;
mod layout;
pub(super) mod ledger;
pub(super) mod measurements;
mod moment;
mod number;
mod options;
mod packing;
mod places;
mod roster;
mod row;
mod sample;
mod selection;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;

pub(super) use self::across::Across;

pub(super) use self::excerpt::rows_on;
pub(super) use self::format::is_panic_expected;
pub(super) use self::guess::columns::Wanted;
pub(super) use self::guess::words;
pub(super) use self::layout::Labels;
pub(super) use self::number::sure_decimal;

pub(super) use self::places::Places;
pub(super) use self::roster::Roster;
pub(super) use self::source::Source;
pub(super) use self::table::Table;
pub(super) use self::tokens::Tokens;
pub(super) use super::total::Total;
use crate::cli::message::{Code, Failure, Log, Message};
use crate::cli::options::Opt;
use crate::error::quoted;

/// Where input came from, which every message about it names.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    name: Rc<str>,
    log: Log,
    /// The options that do not apply to this input, and are never offered as its remedies.
    unusable_options: &'static [Opt],
    is_one_of_several: bool,
    /// The options about rows and layout are meant for another table.
    is_second_table: bool,
}

impl Origin {
    pub fn new(name: impl Display, log: &Log) -> Self {
        Self {
            name: name.to_string().into(),
            log: log.clone(),
            unusable_options: &[],
            is_one_of_several: false,
            is_second_table: false,
        }
    }

    /// For a trial reading, whose notes and warnings go nowhere.
    fn muted(name: &str) -> Self {
        Self::new(name, &Log::default())
    }

    /// Stops the job with an error about this input.
    pub fn refuse(&self, error: Message) -> Failure {
        self.complete(error).into()
    }

    /// Passes on a note or a warning about this input.
    pub fn report(&self, message: Message) {
        self.log.report(self.complete(message));
    }

    fn complete(&self, mut message: Message) -> Message {
        message.suggestions.retain(|it| !it.uses_any(self.unusable_options));
        Message { file: Some(self.to_string()), ..message }
    }

    pub fn wrong(&self, code: Code, cause: impl Display) -> Failure {
        self.refuse(Message::error(code, cause))
    }

    pub fn wrong_at(&self, code: Code, line: u64, cause: impl Display) -> Failure {
        self.refuse(Message::error(code, cause).at_line(line))
    }

    /// Refuses an option that does not suit this input, unless it may be meant for another.
    fn does_not_apply(&self, reason: &str, option: Opt) -> Result<(), Failure> {
        let cause = format!("it does not apply, since the file {reason}");
        if !self.is_one_of_several {
            return Err(self.refuse(Message::error(Code::OptionConflict, cause).about(option)));
        }
        self.report(Message::note(Code::NoEffect, cause).about(option));
        Ok(())
    }

    /// Says what was skipped or chosen.
    pub fn note(&self, code: Code, what: impl Display) {
        self.report(Message::note(code, what));
    }

    /// Says what is in doubt, where that does not stop the run.
    pub fn warn(&self, code: Code, what: impl Display) {
        self.report(Message::warning(code, what));
    }

    pub fn warn_at(&self, code: Code, line: u64, what: impl Display) {
        self.report(Message::warning(code, what).at_line(line));
    }

    /// Says so if two of these different names are likely meant as one.
    fn warn_of_lookalikes<'a>(&self, names: impl IntoIterator<Item = &'a String>) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(earlier) = seen.insert(normalised(name), name) {
                self.warn(Code::SimilarNames, format_args!(
                    "{} and {} differ only in case or in how they are typed, and are kept apart",
                    quoted(earlier),
                    quoted(name)
                ));
                return;
            }
        }
    }
}

impl Source {
    /// Marks a table, such as that of the queries, that is read beside the main one.
    pub fn second_table(mut self) -> Self {
        self.origin.unusable_options = options::FIRST_TABLE_ONLY;
        self.origin.is_second_table = true;
        self
    }

    /// Marks one of several tables, where a flag may be meant for another of them.
    pub fn one_of_several(mut self) -> Self {
        self.origin.unusable_options = &[Opt::SkipLines, Opt::SumBy, Opt::CountBy];
        self.origin.is_one_of_several = true;
        self
    }
}

/// A name without its case, its spaces, the punctuation around it, or its way of encoding accents.
fn normalised(name: &str) -> String {
    let lower = name.nfkc().collect::<String>().to_lowercase();
    lower.trim_matches(['.', ',', '\'', '"']).split_whitespace().collect()
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.fmt(formatter)
    }
}
