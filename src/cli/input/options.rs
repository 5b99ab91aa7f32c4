//! What the options say about the rows of a table.

use crate::cli::message::Suggestion;
use crate::cli::options::{Opt, Options};
use std::ops::RangeInclusive;

/// A remedy lists at most this many lines to skip.
pub(super) const MOST_LISTED_LINES: usize = 100;

/// The options that say nothing about a second table, and so can be no remedy there.
pub(super) const FIRST_TABLE_ONLY: &[Opt] = &[
    Opt::Where,
    Opt::SkipLines,
    Opt::SumBy,
    Opt::CountBy,
    Opt::By,
    Opt::Delimiter,
    Opt::HeaderLine,
    Opt::TotalRow,
    Opt::HashRows,
];

impl Options {
    /// Whether `--skip-lines` names any of these lines.
    pub(super) fn skips(&self, lines: RangeInclusive<u64>) -> bool {
        self.skip_lines
            .iter()
            .any(|skipped| skipped.start() <= lines.end() && lines.start() <= skipped.end())
    }

    /// Whether `--skip-lines` names this line and all after it, so that reading may stop.
    pub(super) fn skips_all_from(&self, line: u64) -> bool {
        self.skip_lines.iter().any(|skipped| skipped.contains(&line) && *skipped.end() == u64::MAX)
    }

    /// Whether the user picks among the rows, so that no total need add up.
    pub(super) fn leaves_rows_out(&self) -> bool {
        !self.conditions.is_empty() || !self.skip_lines.is_empty()
    }

    /// For a second table, such as that of the queries. The options that choose rows or describe a
    /// layout are about the first, and could misread this one in silence. It shares only how numbers
    /// are written, and the sheet if it is a workbook.
    pub fn for_a_second_table(&self) -> Self {
        Self {
            skip_empty: self.skip_empty,
            decimal_mark: self.decimal_mark,
            sheet: self.sheet.clone(),

            ..Self::default()
        }
    }
}

/// The remedy that leaves these lines out, or the first of them if they are very many.
pub(super) fn skip_lines(lines: impl Iterator<Item = u64>) -> Suggestion {
    let listed: Vec<_> = lines.take(MOST_LISTED_LINES).map(|line| line.to_string()).collect();
    Suggestion::set(Opt::SkipLines, listed.join(","))
}
