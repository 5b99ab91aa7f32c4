//! How the numbers of one column are written. It is decided once, and then reads every cell.

use super::digits;
use super::number::{Evidence, is_currency};
use super::row::{Cell, narrowed_number, trim};
use crate::cli::format::{Stored, Value};
use crate::cli::number::Number;
use crate::cli::options::{Delimiter, Mark};

#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Style {
    /// Where there is none, each cell must show its own.
    pub mark: Option<Mark>,
    /// A currency, a measure, "%", or empty.
    pub unit: String,
}

/// Why a cell gives no number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::cli) enum Problem {
    NoNumber,
    /// Its one separator may be a decimal separator or stand before the thousands.
    Ambiguous,
    OtherMark,
    OtherUnit,
}

impl Style {
    /// `asked` is the decimal separator that the user gave.
    pub fn of<'a>(
        cells: impl Iterator<Item = Cell<'a>>,
        delimiter: Option<Delimiter>,
        asked: Option<Mark>,
    ) -> Self {
        let mut unit = "";
        let mut sure = Vec::new();
        let mut ambiguous = Vec::new();
        let mut has_whole_numbers = false;
        let mut has_padding = false;
        for cell in cells {
            let Some((number, evidence)) = cell.number() else { continue };
            if unit.is_empty() {
                unit = number.unit;
            }
            match evidence {
                Evidence::Only(mark) => sure.push(mark),
                Evidence::Ambiguous(separator) => {
                    ambiguous.push(separator);
                    has_padding |= separator == Mark::Point && cell.text.ends_with('0');
                }
                Evidence::Nothing => has_whole_numbers |= !number.is_zero(),
            }
        }

        let is_comma_separated = delimiter == Some(Delimiter::Comma);
        let found = match (sure.first(), ambiguous.first()) {
            // One slip such as "2,80" must not turn "3,100" into 3.1.
            (Some(Mark::Comma), Some(Mark::Comma))
                if is_comma_separated && ambiguous.len() > sure.len() =>
            {
                None
            }
            (Some(&mark), _) => Some(mark),
            // Whoever writes 950 with no decimals would write 1.2, so "1.200" may be thousands.
            (None, Some(Mark::Point)) if has_padding && has_whole_numbers => None,
            (None, _) if is_comma_separated => Some(Mark::Point),
            (None, _) if delimiter == Some(Delimiter::Semicolon) => None,
            // Whole numbers beside such cells suggest that the separator marks the thousands.
            (None, Some(Mark::Comma)) => has_whole_numbers.then_some(Mark::Point),
            (None, Some(Mark::Point)) => (!has_whole_numbers).then_some(Mark::Point),
            (None, None) => None,
        };
        Self { mark: asked.or(found), unit: unit.to_owned() }
    }

    /// The cell's number as the protocol writes it.
    pub fn decimal(&self, cell: Cell) -> Result<String, Problem> {
        let (number, evidence) = cell.number().ok_or(Problem::NoNumber)?;
        // Only a currency goes without saying in some of the cells.
        let fits = match number.unit {
            "" => self.unit.is_empty() || number.is_zero() || is_currency(&self.unit),
            unit => unit == self.unit,
        };
        if !fits {
            return Err(Problem::OtherUnit);
        }
        let mark = match (self.mark, evidence) {
            (Some(mark), _) | (None, Evidence::Only(mark)) => mark,
            (None, Evidence::Nothing) => Mark::Point,
            (None, Evidence::Ambiguous(_)) => return Err(Problem::Ambiguous),
        };
        number.decimal(mark).ok_or(Problem::OtherMark)
    }

    /// The same number as [`Self::decimal`] gives, or an infinity, as a value to rank.
    #[inline(always)]
    pub fn number(&self, value: Value) -> Option<Number> {
        self.simple_number(value).or_else(|| match value {
            Value::Written(text, stored @ (Stored::Number | Stored::Text)) => {
                self.number_in_any_form(text, stored)
            }
            _ => None,
        })
    }

    /// The quick part of [`Self::number`]: a binary number, or bare digits and the column's unit.
    #[inline(always)]
    pub fn simple_number(&self, value: Value) -> Option<Number> {
        let (text, mark) = match value {
            Value::Integer(integer) => return Some(Number::Integer(integer)),
            Value::Real(real) => return (!real.is_nan()).then_some(Number::Real(real)),
            Value::Written(text, Stored::Number) => (text, Some(Mark::Point)),
            Value::Written(text, Stored::Text) => (text, self.mark),
            Value::Written(..) => return None,
        };
        digits::read(self.without_unit(text)?, mark)
    }

    #[inline(always)]
    fn without_unit<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let unit = self.unit.as_bytes();
        let text = text.trim_ascii();
        if unit.is_empty() {
            return Some(text);
        }
        let after_sign = || text.strip_prefix(unit).filter(|_| !unit[0].is_ascii_alphabetic());
        text.strip_suffix(unit).or_else(after_sign).map(<[u8]>::trim_ascii)
    }

    #[cold]
    fn number_in_any_form(&self, text: &[u8], stored: Stored) -> Option<Number> {
        let text = trim(str::from_utf8(text).ok()?);
        let narrowed = narrowed_number(text);
        let Ok(decimal) = self.decimal(Cell::new(narrowed.as_deref().unwrap_or(text), stored))
        else {
            return Number::parse(text).ok().filter(|number| number.roughly().is_infinite());
        };
        // A whole number past 64 bits is taken only where it is a stored double, written out.
        let is_a_double = |real: &f64| stored == Stored::Number && real.to_string() == decimal;
        Number::parse(&decimal)
            .ok()
            .or_else(|| decimal.parse().ok().filter(is_a_double).map(Number::Real))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(20_000))]

        #[test]
        fn the_quick_parser_agrees_with_the_general_one(
            text in r" ?\$?-?([0-9]{0,6}[.,:é]?[0-9]{0,5}|[0-9.]{7,22})([eE][-+]?[0-9]{1,3})?( ?ms)? ?",
            mark in prop::sample::select(vec![None, Some(Mark::Point), Some(Mark::Comma)]),
            unit in prop::sample::select(vec!["", "ms", "$"]),
        ) {
            let style = Style { mark, unit: unit.to_owned() };
            let quick = style.number(Value::Written(text.as_bytes(), Stored::Text));
            prop_assert_eq!(quick, style.number_in_any_form(text.as_bytes(), Stored::Text));
        }
    }
}
