//! The columns that the user named, for the formats whose columns depend on what is asked for.

use crate::cli::input::layout::FILE;
use crate::cli::options::Options;

/// Titles in lower case, since a flag may give one in any case.
pub(crate) struct Named(Vec<String>);

impl Named {
    /// `titles` are those that the subcommand's own flags give. A position is no title, and the
    /// built-in column need not be looked for.
    pub fn new(titles: &[&str], options: &Options) -> Self {
        let in_conditions = options.conditions.iter().map(|condition| condition.column.as_str());
        let summed = options.sum_by.as_deref().into_iter().chain(options.count_by.as_deref());
        let all = titles.iter().copied().chain(in_conditions).chain(summed).map(folded);
        Self(all.filter(|title| title != FILE && title.parse::<usize>().is_err()).collect())
    }

    pub fn first(&self) -> Option<&str> {
        self.0.first().map(String::as_str)
    }

    pub fn has(&self, title: &str) -> bool {
        self.0.contains(&folded(title))
    }

    /// Whether one is a path into this column, as "request.ms" is into "request".
    pub fn has_part_of(&self, title: &str) -> bool {
        let start = folded(title) + ".";
        self.0.iter().any(|named| named.starts_with(&start))
    }

    pub fn not_among(&self, titles: &[String]) -> Self {
        let mut lacking = self.0.clone();
        lacking.retain(|named| !titles.iter().any(|title| folded(title) == *named));
        Self(lacking)
    }
}

fn folded(title: &str) -> String {
    title.trim().to_lowercase()
}
