//! The flags that settle what a table leaves in doubt.

use clap::{Args, ValueEnum};

#[derive(Debug, Clone, Default, PartialEq, Args)]
#[command(next_help_heading = "Reading tables")]
pub(crate) struct TableOptions {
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

    /// The sheet of an .xlsx workbook
    #[arg(long, global = true, value_name = "NAME")]
    pub sheet: Option<String>,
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
