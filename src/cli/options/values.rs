//! The types of the options' values, and their parsers.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use crate::cli::number::Number;
use crate::cli::unit::is_measure;
use crate::rank::Percentile;
use crate::rank::quantile::Share;

/// The built-in column that counts heads.
pub(in crate::cli) const MEMBERS: &str = "members";

/// More than half, as the protocol writes it.
pub(in crate::cli) const MAJORITY: &str = ">50%";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(in crate::cli) enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(in crate::cli) enum Mark {
    #[value(aliases = [".", "dot", "period"])]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl Mark {
    pub fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(in crate::cli) enum Delimiter {
    #[value(alias = ",")]
    Comma,
    #[value(alias = ";")]
    Semicolon,
    #[value(aliases = ["\t", "\\t"])]
    Tab,
    #[value(alias = "|")]
    Pipe,
    // Fields are separated by spaces, and "..." and [...] each hold one.
    #[value(alias = " ")]
    Space,
    None,
}

impl Delimiter {
    pub fn byte(self) -> u8 {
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
pub(in crate::cli) enum Action {
    Skip,
    Keep,
}

/// Some lines of a file, counted from 1.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Lines(pub Vec<RangeInclusive<u64>>);

impl Lines {
    #[inline]
    pub fn contains(&self, line: u64) -> bool {
        self.0.iter().any(|lines| lines.contains(&line))
    }

    /// The first line of a range that has no end, such as `22-`.
    pub fn all_from(&self) -> Option<u64> {
        self.0.iter().filter(|lines| *lines.end() == u64::MAX).map(|lines| *lines.start()).min()
    }
}

/// One `COLUMN:QUOTA`.
#[derive(Debug, Clone)]
pub(in crate::cli) struct Clause {
    /// There is none where heads are counted.
    pub column: Option<String>,
    pub quota: String,
}

#[derive(Debug, Clone)]
pub(in crate::cli) struct Clauses(pub Vec<Clause>);

#[derive(Debug, Clone)]
pub(in crate::cli) struct NameList(pub Vec<String>);

/// One `NAME=NUMBER`.
#[derive(Debug, Clone)]
pub(in crate::cli) struct Assignment {
    pub name: String,
    pub number: String,
}

/// Users' text, as it is.
pub(super) fn text(value: &str) -> Result<String, Infallible> {
    Ok(value.to_owned())
}

/// One entry of a list, where spaces after the commas are forgiven.
pub(super) fn trimmed(entry: &str) -> Result<String, Infallible> {
    Ok(entry.trim().to_owned())
}

/// Takes one of `names` as the value of the protocol that it spells: `worst-relative` for
/// WORST_RELATIVE.
pub(super) fn one_of<E: Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
    value: fn(&str) -> Option<E>,
) -> impl TypedValueParser<Value = E> {
    let read = move |name: String| value(&name.replace('-', "_").to_uppercase()).ok_or("unknown");
    PossibleValuesParser::new(names).try_map(read)
}

/// An unquoted `>50%` is a redirection in a shell, so it may be written as a word.
pub(super) fn quota(text: &str) -> Result<String, Infallible> {
    let text = text.trim();
    Ok(if text.eq_ignore_ascii_case("majority") { MAJORITY } else { text }.to_owned())
}

pub(super) fn clause(text: &str) -> Result<Clause, &'static str> {
    let (column, quota) = text.rsplit_once(':').ok_or("write COLUMN:QUOTA, as in members:55%")?;
    let column = column.trim();
    let column = if column.eq_ignore_ascii_case(MEMBERS) { None } else { Some(column.to_owned()) };
    let Ok(quota) = self::quota(quota);
    Ok(Clause { column, quota })
}

pub(super) fn clauses(text: &str) -> Result<Clauses, &'static str> {
    text.split(',').map(clause).collect::<Result<_, _>>().map(Clauses)
}

/// Refuses "5", which would let any plan through.
pub(super) fn tolerance(text: &str) -> Result<String, String> {
    match text.trim().parse::<f64>() {
        Ok(1.0..) => Err(format!("write it as a percentage, {text}%, or as a decimal below 1")),
        _ => Ok(text.trim().to_owned()),
    }
}

pub(super) fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (name, number) = text.rsplit_once('=').unwrap_or_default();
    if name.trim().is_empty() {
        return Err("write a name, = and a number");
    }
    Ok(Assignment { name: name.trim().to_owned(), number: number.trim().to_owned() })
}

pub(super) fn value(text: &str) -> Result<Number, String> {
    Number::parse(text.trim())
}

/// A number to count up to, and the unit that it was written with, if any.
#[derive(Debug, Clone)]
pub(in crate::cli) struct Query {
    pub number: Number,
    pub unit: String,
}

pub(super) fn query(text: &str) -> Result<Query, String> {
    let text = text.trim();
    let unit_start = text.rfind(|c: char| c.is_ascii_digit()).map_or(text.len(), |last| last + 1);
    let (number, unit) = match text.split_at(unit_start) {
        (number, unit) if is_measure(unit.trim()) || unit.trim() == "%" => (number, unit.trim()),
        _ => (text, ""),
    };
    Ok(Query { number: Number::parse_not_nan(number)?, unit: unit.to_owned() })
}

pub(super) fn share(text: &str) -> Result<String, String> {
    let text = text.trim();
    let share = match text.strip_prefix(['p', 'P']) {
        Some(percentile) => as_percentage(percentile),
        None if text.eq_ignore_ascii_case("median") => "50%".to_owned(),
        None => text.to_owned(),
    };
    Share::parse(&share, "").map_err(|error| error.problem())?;
    Ok(share)
}

/// What follows the "p" of p50 or p99.5. By custom p999 is 99.9%, and p9999 is 99.99%.
fn as_percentage(percentile: &str) -> String {
    match percentile.strip_prefix("99") {
        Some(places) if places.starts_with(|c: char| c.is_ascii_digit()) => format!("99.{places}%"),
        _ => format!("{percentile}%"),
    }
}

pub(super) fn percentile() -> impl TypedValueParser<Value = Percentile> {
    PossibleValuesParser::new(["weak", "strict", "mean", "rank"]).map(|kind| match kind.as_str() {
        "weak" => Percentile::Weak,
        "strict" => Percentile::Strict,
        "mean" => Percentile::Mean,
        _ => Percentile::Rank,
    })
}

/// Reads "2", "7-9" or "22-".
pub(super) fn line_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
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

pub(super) fn timeout(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let timeout = seconds.or_else(|| humantime::parse_duration(text).ok());
    match timeout {
        Some(timeout) if !timeout.is_zero() && timeout <= YEAR => Ok(timeout),
        _ => Err("use a time above zero and within a year, such as 30, 1.5 or 2m".to_owned()),
    }
}

/// Names with commas between them, or with semicolons where a name has a comma.
pub(super) fn name_list(text: &str) -> Result<NameList, &'static str> {
    let separator = if text.contains(';') { ';' } else { ',' };
    let names = text.split(separator).map(str::trim).filter(|name| !name.is_empty());
    Some(NameList(names.map(str::to_owned).collect()))
        .filter(|list| !list.0.is_empty())
        .ok_or("name at least one person")
}

pub(super) fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("use a name such as windows-1252, iso-8859-2, shift_jis or utf-16le")
}

/// Takes a file name with this ending only, so that a slip such as `--chart board.csv` overwrites
/// nothing.
pub(super) fn ending_in(ending: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| match Path::new(name).extension() {
        Some(given) if given.eq_ignore_ascii_case(ending) => Ok(name.into()),
        _ => Err(format!("this is {}, so its name must end in .{ending}", ending.to_uppercase())),
    }
}
