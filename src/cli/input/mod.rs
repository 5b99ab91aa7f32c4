//! Tables as people save them.
//!
//! [`source`] opens the bytes, and a [`format`] makes rows of typed cells of them. [`guess`] works
//! out the header, the columns, the numbers' style and which rows are no data. Where two readings
//! remain, the reader stops or warns, and names the line and the flag that settles it.

mod format;
mod guess;
mod hidden;
pub(super) mod ledger;
pub(super) mod measurements;
mod number;
mod options;
mod places;
mod roster;
mod row;
mod selection;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod totals;

use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;

pub(super) use self::guess::columns::Wanted;
pub(super) use self::guess::words;
pub(super) use self::options::TableOptions;
pub(super) use self::places::Places;
pub(super) use self::roster::Roster;
pub(super) use self::source::Source;
pub(super) use self::table::Table;
pub(super) use self::tokens::Tokens;
pub(super) use self::totals::Total;
use super::console;
use super::failure::Failure;
use crate::error::quoted;

/// Where input came from, to put at the head of every message about it.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    name: Rc<str>,
    is_muted: bool,
}

impl Origin {
    pub fn new(name: impl Display) -> Self {
        Self { name: name.to_string().into(), is_muted: false }
    }

    /// For a trial reading, which neither notes nor warns.
    fn muted(name: &str) -> Self {
        Self { is_muted: true, ..Self::new(name) }
    }

    pub fn wrong(&self, problem: impl Display) -> Failure {
        Failure::Input(format!("{self}: {problem}"))
    }

    pub fn wrong_at(&self, line: u64, problem: impl Display) -> Failure {
        Failure::Input(format!("{self}, line {line}: {problem}"))
    }

    /// Says what was skipped or chosen.
    pub fn note(&self, what: impl Display) {
        self.say(console::note, format!("{self}: {what}"));
    }

    /// Says what is in doubt, where that does not stop the run.
    pub fn warn(&self, what: impl Display) {
        self.say(console::warning, format!("{self}: {what}"));
    }

    pub fn warn_at(&self, line: u64, what: impl Display) {
        self.say(console::warning, format!("{self}, line {line}: {what}"));
    }

    /// Says so if two of these different names are likely meant as one.
    fn warn_of_lookalikes(&self, names: &[String]) {
        let plain = |name: &str| {
            let lower = name.nfkc().collect::<String>().to_lowercase();
            lower.trim_matches(['.', ',', '\'', '"']).split_whitespace().collect::<String>()
        };
        let mut seen = HashMap::new();
        if let Some((one, other)) =
            names.iter().find_map(|name| Some((seen.insert(plain(name), name)?, name)))
        {
            let (one, other) = (quoted(one), quoted(other));
            self.warn(format_args!(
                "{one} and {other} differ only in case or in how they are typed, and are kept apart"
            ));
        }
    }

    fn say(&self, print: fn(String), what: String) {
        if !self.is_muted {
            print(what);
        }
    }
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.fmt(formatter)
    }
}
