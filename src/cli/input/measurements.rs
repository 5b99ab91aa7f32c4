//! A column of numbers to rank, streamed.

use std::num::IntErrorKind;

use super::columns::Wanted;
use super::options::TableOptions;
use super::source::Source;
use super::style::Style;
use super::table::Table;
use super::{Origin, words};
use crate::cli::failure::Outcome;
use crate::decimal::Decimal;
use crate::error::quoted;

/// The cells that the number style is decided from. A later cell that contradicts it is an error.
const STYLE_CELLS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::cli) enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    /// A whole number is kept exactly, however it is written. Any other is the nearest float.
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_too_long = match text.parse() {
            Ok(integer) => return Ok(Self::Integer(integer)),
            Err::<_, std::num::ParseIntError>(error) => {
                matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow)
            }
        };
        let real: f64 = text.parse().map_err(|_| format!("{} is not a number", quoted(text)))?;
        let has_digits = || text.contains(|c: char| c.is_ascii_digit());
        if is_too_long && text.bytes().skip(1).all(|byte| byte.is_ascii_digit()) {
            return Err(format!("{} is outside the 64-bit range of whole numbers", quoted(text)));
        } else if real.is_infinite() && has_digits() {
            return Err(format!("{} is outside the range of a double", quoted(text)));
        }
        // Below 2^53 a float holds every whole number.
        let whole = (real.abs() >= 2f64.powi(53)).then(|| whole_value(text)).flatten();
        Ok(whole.map_or(Self::Real(real), Self::Integer))
    }

    pub fn parse_not_nan(text: &str) -> Result<Self, String> {
        let number = Self::parse(text)?;
        if number.roughly().is_nan() {
            Err(format!("{} is not a number", quoted(text)))
        } else {
            Ok(number)
        }
    }

    pub fn roughly(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }
}

fn whole_value(text: &str) -> Option<i64> {
    let decimal = Decimal::parse(text, "").ok()?;
    let magnitude = i128::try_from(decimal.in_units(0)?).ok()?;
    (if decimal.negative { -magnitude } else { magnitude }).try_into().ok()
}

impl std::fmt::Display for Number {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Real(real) if real.fract() == 0.0 && real.abs() < 1e15 => real.fmt(formatter),
            Self::Real(real) => write!(formatter, "{real:?}"),
        }
    }
}

/// What to do with a cell that is empty, or says "NaN" or "n/a".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Missing {
    Skip,
    /// With advice to add to the error.
    Refuse(&'static str),
}

/// Calls `visit` with each number in the wanted column, in order.
pub(in crate::cli) fn read(
    source: Source,
    options: &TableOptions,
    wanted: Wanted,
    missing: Missing,
    visit: impl FnMut(Number) -> Outcome<()>,
) -> Outcome<()> {
    let mut table = Table::open(source, options, wanted.given.as_slice())?;
    let column = table.columns.required(wanted, &[])?;
    table.origin.note(format_args!(
        "the {} are in {}",
        wanted.what,
        table.columns.describe(column)
    ));

    let (origin, style) = (table.origin.clone(), table.style(column));
    let mut reader = Reader { origin, style, missing, skipped: 0, decimal: String::new(), visit };
    let mut undecided = Some(Vec::new());
    table.for_each_row(column, false, |row| {
        let Some(cells) = &mut undecided else { return reader.read(row.line, row.cell(column)) };
        cells.push((row.line, row.cell(column).to_owned()));
        undecided
            .take_if(|cells| cells.len() == STYLE_CELLS)
            .map_or(Ok(()), |cells| reader.start(&cells))
    })?;
    reader.start(&undecided.unwrap_or_default())?;
    if reader.skipped > 0 {
        reader.origin.note(format_args!("skipped missing values: {}", reader.skipped));
    }
    Ok(())
}

struct Reader<F> {
    origin: Origin,
    style: Style,
    missing: Missing,
    skipped: u64,
    decimal: String,
    visit: F,
}

impl<F: FnMut(Number) -> Outcome<()>> Reader<F> {
    fn start(&mut self, cells: &[(u64, String)]) -> Outcome<()> {
        self.style.decide(cells.iter().map(|(line, cell)| (*line, cell.as_str())))?;
        cells.iter().try_for_each(|(line, cell)| self.read(*line, cell))
    }

    fn read(&mut self, line: u64, cell: &str) -> Outcome<()> {
        if !cell.ends_with(|c: char| c.is_ascii_digit()) {
            match (self.missing, words::is_missing(cell), Number::parse(cell)) {
                (Missing::Skip, true, _) => {
                    self.skipped += 1;
                    return Ok(());
                }
                (Missing::Refuse(advice), true, _) => {
                    let cell =
                        if cell.is_empty() { "an empty cell".to_owned() } else { quoted(cell) };
                    let problem = format_args!("{cell} is not a number{advice}");
                    return Err(self.origin.wrong_at(line, problem));
                }
                (_, _, Ok(infinity)) if infinity.roughly().is_infinite() => {
                    return (self.visit)(infinity);
                }
                _ => {}
            }
        }
        self.style.read(line, cell, &mut self.decimal)?;
        (self.visit)(
            Number::parse(&self.decimal).map_err(|problem| self.origin.wrong_at(line, problem))?,
        )
    }
}
