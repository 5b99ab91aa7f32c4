//! The flags that settle what a table leaves in doubt.

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};

use super::condition::Condition;
use crate::cli::diagnostic::Remedy;

/// A remedy lists at most this many lines to skip.
pub(super) const MOST_LISTED_LINES: usize = 100;

/// The options that say nothing about a second table, and so can be no remedy there.
pub(super) const FIRST_TABLE_ONLY: &[&str] = &[
    "--where",
    "--skip-lines",
    "--sum-by",
    "--count-by",
    "--by",
    "--delimiter",
    "--header-line",
    "--total-row",
    "--hash-rows",
];

#[derive(Debug, Clone, Default, PartialEq, Args)]
#[command(next_help_heading = "Reading tables")]
pub(crate) struct TableOptions {
    /// Keep only the rows with this value in this column. Also !=, <, <=, > and >=. May be repeated
    #[arg(long = "where", global = true, value_name = "COLUMN=VALUE", value_parser = Condition::parse)]
    pub conditions: Vec<Condition>,

    /// Leave these lines out, as in 2,7-9,22-
    #[arg(long, global = true, value_name = "LINES", value_delimiter = ',', value_parser = line_range)]
    pub skip_lines: Vec<RangeInclusive<u64>>,

    /// Leave out the rows whose number is absent: empty, NA, ":" or "-"
    #[arg(long, global = true)]
    pub skip_empty: bool,

    /// Add up the rows that share this column, which then names them
    #[arg(long, global = true, value_name = "COLUMN")]
    pub sum_by: Option<String>,

    /// Count the rows that share this column, which then names them
    #[arg(long, global = true, value_name = "COLUMN")]
    pub count_by: Option<String>,

    /// The decimal mark in the table. Numbers in flags always use a point
    #[arg(long, global = true, value_name = "MARK")]
    pub decimal_mark: Option<Mark>,

    /// What stands between cells
    #[arg(long, global = true, value_name = "KIND")]
    pub delimiter: Option<Delimiter>,

    /// The line of the header, or 0 if there is none. The lines above it are skipped
    #[arg(long, global = true, value_name = "LINE")]
    pub header_line: Option<u64>,

    /// What rows that look like totals are. With `skip` and none so labelled, the last row is one
    #[arg(long, global = true, value_name = "ACTION")]
    pub total_row: Option<Action>,

    /// What to do with rows that start with #
    #[arg(long, global = true, value_name = "ACTION")]
    pub hash_rows: Option<Action>,

    /// The sheet of a workbook
    #[arg(long, global = true, value_name = "NAME")]
    pub sheet: Option<String>,

    /// Set by [`Self::for_a_second_table`].
    #[arg(skip)]
    pub is_second_table: bool,
}

impl TableOptions {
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
            is_second_table: true,
            ..Self::default()
        }
    }
}

/// The remedy that leaves these lines out, or the first of them if they are very many.
pub(super) fn skip_lines(lines: impl Iterator<Item = u64>) -> Remedy {
    let listed: Vec<_> = lines.take(MOST_LISTED_LINES).map(|line| line.to_string()).collect();
    Remedy::set("--skip-lines", listed.join(","))
}

/// Reads "2", "7-9" or "22-".
fn line_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    const ADVICE: &str = "write lines counted from 1, as in 2,7-9,22-";
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let first: u64 = first.trim().parse().map_err(|_| ADVICE)?;
    let last = match last.trim() {
        "" => u64::MAX,
        last => last.parse().map_err(|_| ADVICE)?,
    };
    if first == 0 || first > last {
        return Err(ADVICE);
    }
    Ok(first..=last)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mark {
    #[value(aliases = [".", "dot", "period"])]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl Mark {
    pub(crate) fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Delimiter {
    #[value(alias = ",")]
    Comma,
    #[value(alias = ";")]
    Semicolon,
    #[value(aliases = ["\t", "\\t"])]
    Tab,
    #[value(alias = "|")]
    Pipe,
    // Runs of spaces part the cells, and "..." and [...] each hold one.
    #[value(alias = " ")]
    Space,
    None,
}

impl Delimiter {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
            // The ASCII unit separator, which no ordinary text holds.
            Self::None => 0x1f,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Action {
    Skip,
    Keep,
}
