//! The flags that settle what a table leaves in doubt.

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};

#[derive(Debug, Clone, Default, PartialEq, Args)]
#[command(next_help_heading = "Reading tables")]
pub(crate) struct TableOptions {
    /// Keep only the rows with this value in this column, or with != those without it. May be repeated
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

    /// The decimal mark in the table. Numbers in flags always use a point
    #[arg(long, global = true, value_name = "MARK")]
    pub decimal_mark: Option<Mark>,

    /// What stands between cells
    #[arg(long, global = true, value_name = "KIND")]
    pub delimiter: Option<Delimiter>,

    /// The line of the header, or 0 if there is none. The lines above it are skipped
    #[arg(long, global = true, value_name = "LINE")]
    pub header_line: Option<u64>,

    /// What rows that look like totals are. With `skip`, the last row with a number is one
    #[arg(long, global = true, value_name = "ACTION")]
    pub total_row: Option<Action>,

    /// What to do with rows that start with #
    #[arg(long, global = true, value_name = "ACTION")]
    pub hash_rows: Option<Action>,

    /// The sheet of a workbook
    #[arg(long, global = true, value_name = "NAME")]
    pub sheet: Option<String>,
}

impl TableOptions {
    /// Whether `--skip-lines` names any of these lines.
    pub(super) fn skips(&self, lines: RangeInclusive<u64>) -> bool {
        self.skip_lines
            .iter()
            .any(|skipped| skipped.start() <= lines.end() && lines.start() <= skipped.end())
    }

    /// For a second table, whose rows the flags do not choose.
    pub fn for_every_row(&self) -> Self {
        Self { conditions: Vec::new(), skip_lines: Vec::new(), sum_by: None, ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Condition {
    pub column: String,
    pub value: String,
    pub is_equal: bool,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (left, value) = text.split_once('=').ok_or("write COLUMN=VALUE or COLUMN!=VALUE")?;
        let column = left.strip_suffix('!').unwrap_or(left).trim().to_owned();
        Ok(Self { column, value: value.trim().to_owned(), is_equal: !left.ends_with('!') })
    }
}

fn line_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() { Ok(u64::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write lines counted from 1, as in 2,7-9,22-"),
    }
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
    None,
}

impl Delimiter {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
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
