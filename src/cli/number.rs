//! A number to rank, as a flag or a cell gives it.

use crate::decimal::Decimal;
use crate::error::quoted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::cli) enum Number {
    Integer(i64),
    Real(f64),
}

/// Up to here a double holds every whole number.
pub(in crate::cli) const EXACT_IN_A_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;

impl Number {
    /// A whole number is kept exactly, however it is written. Any other is the nearest float.
    pub fn parse(text: &str) -> Result<Self, String> {
        if let Ok(integer) = text.parse() {
            return Ok(Self::Integer(integer));
        }
        let Ok(real) = text.parse::<f64>() else {
            return Err(format!("{} is not a number", quoted(text)));
        };
        if real.is_nan() || real.abs() < EXACT_IN_A_DOUBLE as f64 {
            return Ok(Self::Real(real));
        }

        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!("{} is outside the 64-bit range of whole numbers", quoted(text)));
        }
        if real.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) {
            return Err(format!("{} is outside the range of a double", quoted(text)));
        }
        Ok(whole_value(text).map_or(Self::Real(real), Self::Integer))
    }

    pub fn parse_not_nan(text: &str) -> Result<Self, String> {
        let number = Self::parse(text)?;
        if number.roughly().is_nan() {
            Err(format!("{} is not a number", quoted(text)))
        } else {
            Ok(number)
        }
    }

    #[inline]
    pub fn roughly(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }
}

/// A decimal as a number of things.
pub(in crate::cli) fn parse_count(decimal: &str) -> Option<u32> {
    Decimal::parse_non_negative(decimal, "").ok()?.in_units(0)?.try_into().ok()
}

fn whole_value(text: &str) -> Option<i64> {
    let decimal = Decimal::parse(text, "").ok()?;
    let magnitude = i128::try_from(decimal.in_units(0)?).ok()?;
    let value = if decimal.negative { -magnitude } else { magnitude };
    value.try_into().ok()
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

/// Numbers in no order. The two kinds are kept apart, as a request has them, so neither is rounded.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Numbers {
    pub integers: Vec<i64>,
    pub reals: Vec<f64>,
}

impl Numbers {
    #[inline(always)]
    pub fn push(&mut self, number: Number) {
        match number {
            Number::Integer(integer) => self.integers.push(integer),
            Number::Real(real) => self.reals.push(real),
        }
    }

    pub fn extend(&mut self, more: &Self) {
        self.integers.extend(&more.integers);
        self.reals.extend(&more.reals);
    }

    pub fn len(&self) -> usize {
        self.integers.len() + self.reals.len()
    }

    pub fn clear(&mut self) {
        self.integers.clear();
        self.reals.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = Number> {
        let integers = self.integers.iter().copied().map(Number::Integer);
        integers.chain(self.reals.iter().copied().map(Number::Real))
    }
}

impl FromIterator<Number> for Numbers {
    fn from_iter<I: IntoIterator<Item = Number>>(numbers: I) -> Self {
        let mut all = Self::default();
        for number in numbers {
            all.push(number);
        }
        all
    }
}
