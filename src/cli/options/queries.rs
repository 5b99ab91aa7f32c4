//! What several options say together.

use super::list::{Opt, Options};
use super::values::{Clause, MEMBERS};

const DEFAULT_BATCH_SIZE: usize = 1_000_000;

impl Options {
    /// Whether the numbers come from a table, and not from a list in an option.
    pub fn reads_table(&self) -> bool {
        self.weights.is_empty() && self.values.is_empty() && self.contributions.is_empty()
    }

    /// The columns that the options name, which help to find a table's header.
    pub fn named_columns(&self) -> Vec<&str> {
        let named = self.given.iter().filter(|(option, _)| option.declaration().names_a_column());
        let conditions = self.conditions.iter().chain(&self.negate).map(|it| &it.column);
        // The columns of a later table are named by what was found in the first.
        let others = conditions.chain(self.rule_columns()).chain(&self.column).map(String::as_str);
        named.filter_map(|(_, value)| value.as_deref()).chain(others).collect()
    }

    /// The same, with these options unset.
    pub fn without(mut self, options: &[Opt]) -> Self {
        self.given.retain(|(option, _)| !options.contains(option));
        for &option in options {
            self.unset(option);
        }
        self
    }

    pub fn batch_size(&self) -> usize {
        self.batch_size.unwrap_or(DEFAULT_BATCH_SIZE)
    }

    /// The headers of the columns that the further rules count.
    pub fn rule_columns(&self) -> impl Iterator<Item = &String> {
        self.clauses().filter_map(|clause| clause.column.as_ref())
    }

    /// What each further rule counts.
    pub fn rule_names(&self) -> Vec<String> {
        self.clauses().map(|clause| clause.column.as_deref().unwrap_or(MEMBERS).into()).collect()
    }

    fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.and.iter().chain(self.or.iter().flat_map(|way| &way.0))
    }
}
