//! Exact decimals, read and written without passing through a float.

use std::fmt::Display;

use crate::budget::Limits;
use crate::error::{Error, Excess, Result, quoted};

/// The longest text that is read as a decimal.
const MAX_CHARS: u32 = 200;

/// How far a digit may stand from the decimal point, on either side.
pub(crate) const MAX_PLACES: u32 = 100;

/// A number of the form `digits * 10^exponent`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Decimal {
    /// Never set for zero.
    pub negative: bool,
    /// Below 10^38, with no trailing zero.
    pub digits: u128,
    /// Within [`MAX_PLACES`] of zero, and zero for the number zero.
    pub exponent: i32,
    /// The places that the text was written with, less its exponent: 2 for "1.50" and "150e-2".
    pub written_places: u32,
}

impl Decimal {
    /// Reads text such as "12", "-0.25" or "1.5e18". An error names `field`.
    pub fn parse(text: &str, field: impl Display) -> Result<Self> {
        let past_limit = |problem: String, excess| {
            Error::limit(&field, format_args!("{} {problem}", quoted(text)), excess)
        };
        if text.is_empty() {
            let problem = "is empty; give a decimal such as \"12\" or \"0.25\"";
            return Err(Error::invalid(field, problem));
        }
        let Some(parts) = Parts::split(text) else {
            let problem = "is not a decimal such as \"12\", \"0.25\" or \"1.5e18\"";
            return Err(Error::invalid(field, format_args!("{} {problem}", quoted(text))));
        };
        if text.len() > MAX_CHARS as usize {
            let problem = format!("is longer than {MAX_CHARS} characters; round it");
            return Err(past_limit(
                problem,
                Excess::new("characters", MAX_CHARS.into(), text.len() as u64),
            ));
        }
        let Some((digits, zeros)) = parts.significant_digits() else {
            let most = Limits::MAX_DIGITS;
            let count = [parts.whole, parts.fraction].concat().trim_matches('0').len();
            let problem = format!("has more than {most} significant digits; round it");
            return Err(past_limit(problem, Excess::new("digits", most.into(), count as u64)));
        };

        // An exponent too long for an i32 is as far out of range as the largest that fits.
        let written_exponent = i64::from(parts.exponent.parse().unwrap_or(i32::MAX));
        // The power of ten of the last digit that is written: -2 for "1.50".
        let last_place = written_exponent - parts.fraction.len() as i64;
        let exponent = if digits == 0 { 0 } else { last_place + i64::from(zeros) };
        let reach = exponent.unsigned_abs().max(last_place.unsigned_abs());
        if reach > MAX_PLACES.into() {
            let problem =
                format!("reaches over {MAX_PLACES} places from the point; use another unit");
            return Err(past_limit(problem, Excess::new("places", MAX_PLACES.into(), reach)));
        }
        Ok(Self {
            negative: parts.negative && digits != 0,
            digits,
            exponent: exponent as i32,
            written_places: (-last_place).max(0) as u32,
        })
    }

    /// Reads the usual form quickly: a few digits, perhaps with a point among them.
    #[inline]
    fn parse_short(text: &str) -> Option<Self> {
        if text.len() > u64::MAX.ilog10() as usize || !text.as_bytes().last()?.is_ascii_digit() {
            return None;
        }
        let mut digits = 0;
        let mut places = 0;
        for (place, byte) in text.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => digits = 10 * digits + u64::from(byte - b'0'),
                b'.' if places == 0 => places = (text.len() - 1 - place) as u32,
                _ => return None,
            }
        }
        let mut exponent = if digits == 0 { 0 } else { -(places as i32) };
        while digits != 0 && digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Some(Self { negative: false, digits: digits.into(), exponent, written_places: places })
    }

    /// Like [`Self::parse`], and refuses a number below zero.
    pub fn parse_non_negative(text: &str, field: impl Display) -> Result<Self> {
        let decimal = Self::parse(text, &field)?;
        if decimal.negative {
            return Err(Error::invalid(field, format_args!("{} is negative", quoted(text))));
        }
        Ok(decimal)
    }

    /// The decimal places that the value needs.
    pub fn places(self) -> u32 {
        (-self.exponent).max(0) as u32
    }

    /// For a number that is past a limit of `most` digits, alone or in a sum, at so many places.
    pub fn too_many_digits(self, places: u32, most: u32) -> Excess {
        let own = (self.digits.max(1).ilog10() + 1 + places).saturating_add_signed(self.exponent);
        Excess::new("digits", most.into(), own.max(most + 1).into())
    }

    /// The magnitude in units of `10^-places`, if that is whole and fits.
    pub fn in_units(self, places: u32) -> Option<u128> {
        let shift = places.checked_add_signed(self.exponent)?;
        if self.digits == 0 || shift == 0 {
            return Some(self.digits);
        }
        self.digits.checked_mul(10u128.checked_pow(shift)?)
    }
}

/// The pieces of a well-formed decimal.
struct Parts<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: &'a str,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Option<Self> {
        let (whole, rest) = leading_digits(unsigned(text));
        let (fraction, rest) = match rest.strip_prefix('.') {
            Some(after_point) => leading_digits(after_point),
            None => ("", rest),
        };
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }

        let exponent = if rest.is_empty() { "0" } else { rest.strip_prefix(['e', 'E'])? };
        let (power, rest) = leading_digits(unsigned(exponent));
        if power.is_empty() || !rest.is_empty() {
            return None;
        }
        Some(Self { negative: text.starts_with('-'), whole, fraction, exponent })
    }

    /// The digits less their trailing zeros, and how many zeros those are.
    fn significant_digits(&self) -> Option<(u128, u32)> {
        const MAX_BEFORE_LAST: u128 = 10u128.pow(Limits::MAX_DIGITS - 1);
        let fraction = self.fraction.trim_end_matches('0');
        let whole = if fraction.is_empty() { self.whole.trim_end_matches('0') } else { self.whole };
        let mut digits = 0;
        for byte in whole.bytes().chain(fraction.bytes()) {
            if digits >= MAX_BEFORE_LAST {
                return None;
            }
            digits = 10 * digits + u128::from(byte - b'0');
        }
        let zeros = self.whole.len() + self.fraction.len() - whole.len() - fraction.len();
        Some((digits, zeros as u32))
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// The digits with which `text` starts, and the rest of it.
fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A list of non-negative decimals as whole numbers of one unit, `10^-places`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Scaled {
    pub units: Vec<u128>,
    /// The fewest places that make every entry whole.
    pub places: u32,
    /// The sum of `units`, below 10^38.
    pub total: u128,
}

impl Scaled {
    /// Reads the list called `field`, in which no entry may be empty.
    pub fn parse(texts: &[String], field: &str, limits: &Limits) -> Result<Self> {
        Self::new(&parse_list(texts.iter().map(String::as_str), field)?, field, limits)
    }

    pub fn new(decimals: &[Decimal], field: &str, limits: &Limits) -> Result<Self> {
        let places = decimals.iter().map(|decimal| decimal.places()).max().unwrap_or(0);
        let digits = limits.digits.min(Limits::MAX_DIGITS);
        let bound = 10u128.pow(digits);
        let mut list = Self { units: Vec::with_capacity(decimals.len()), places, total: 0 };
        for decimal in decimals {
            let Some(units) = decimal.in_units(places).filter(|&units| units < bound - list.total)
            else {
                let problem = format_args!(
                    "needs more than {digits} digits, counted to {places} decimal places and \
                     added up; round to fewer places, or use a larger unit"
                );
                return Err(Error::limit(field, problem, decimal.too_many_digits(places, digits)));
            };
            list.units.push(units);
            list.total += units;
        }
        Ok(list)
    }
}

/// Reads a list of non-negative decimals. An error names the entry: `field[3]`.
pub(crate) fn parse_list<'a>(
    texts: impl Iterator<Item = &'a str>,
    field: &str,
) -> Result<Vec<Decimal>> {
    let mut decimals = Vec::with_capacity(texts.size_hint().0);
    for (i, text) in texts.enumerate() {
        decimals.push(match Decimal::parse_short(text) {
            Some(decimal) => decimal,
            None => Decimal::parse_non_negative(text, format_args!("{field}[{i}]"))?,
        });
    }
    Ok(decimals)
}

/// Numbers or names, as the text that a request holds.
pub(crate) fn texts(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// Writes `units * 10^-places` with exactly that many places.
pub(crate) fn write_fixed(units: impl Display, places: u32) -> String {
    with_point(&units.to_string(), places)
}

/// Makes a fraction of the last `places` digits: "0.05" from "5" and 2.
pub(crate) fn with_point(digits: &str, places: u32) -> String {
    let places = places as usize;
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    let mut text = String::with_capacity(whole.len() + places + 2);
    text.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        text.push('.');
        text.extend(std::iter::repeat_n('0', places - fraction.len()));
        text.push_str(fraction);
    }
    text
}

/// Writes `units * 10^-places` with no more places than it needs.
pub(crate) fn write_short(units: impl Display, places: u32) -> String {
    let mut text = write_fixed(units, places);
    if places > 0 {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::seeded;

    #[test]
    fn every_spelling_is_read_exactly() {
        for (text, digits, exponent, written_places) in [
            ("12", 12, 0, 0),
            ("+1200", 12, 2, 0),
            ("0.250", 25, -2, 3),
            (".5", 5, -1, 1),
            ("5.", 5, 0, 0),
            ("1.5E18", 15, 17, 0),
            ("10000e-2", 1, 2, 2),
            ("-0.00", 0, 0, 2),
            ("000000000000000000000000000000000000000000102", 102, 0, 0),
        ] {
            let want = Decimal { negative: false, digits, exponent, written_places };
            assert_eq!(Decimal::parse(text, "x"), Ok(want), "{text}");
        }
    }

    #[test]
    fn malformed_text_is_invalid_and_huge_text_is_past_a_limit() {
        for text in
            ["", "-", ".", "1,5", "1e", "e5", "1e+", " 1", "NaN", "inf", "0x1", "1.2.3", "١"]
        {
            assert!(matches!(Decimal::parse(text, "x"), Err(Error::Invalid { .. })), "{text}");
        }
        for text in ["1e101", "1e-999999999999", "0e-101", &"9".repeat(39), &"0".repeat(201)] {
            assert!(
                matches!(Decimal::parse(text, "x"), Err(Error::LimitExceeded { .. })),
                "{text}"
            );
        }
    }

    #[test]
    fn a_list_must_sum_to_less_than_ten_to_the_38() {
        let scale =
            |texts: [&str; 2]| Scaled::parse(&texts.map(String::from), "x", &Limits::DEFAULT);
        assert_eq!(scale(["1.50", "2e1"]).unwrap().units, [15, 200]);
        assert_eq!(scale([&"9".repeat(38), "0"]).unwrap().total, 10u128.pow(38) - 1);
        assert!(scale([&"9".repeat(38), "1"]).is_err());
        assert!(scale(["1e37", "0.1"]).is_err());
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn what_is_written_reads_back(units in 0..10u128.pow(38), places in 0..60u32) {
            for text in [write_fixed(units, places), write_short(units, places)] {
                prop_assert_eq!(Decimal::parse(&text, "x").unwrap().in_units(places), Some(units));
            }
        }

        #[test]
        fn the_quick_parser_agrees_with_the_general_one(text in r"[0-9]{0,11}0{0,3}[.]{0,2}[0-9]{0,9}") {
            if let Some(quick) = Decimal::parse_short(&text) {
                prop_assert_eq!(Decimal::parse(&text, "x"), Ok(quick));
            }
        }

        #[test]
        fn whatever_is_accepted_is_the_number_that_a_float_reads(text in "[-+0-9.eE]{0,12}|.{0,9}") {
            if let Ok(decimal) = Decimal::parse(&text, "x") {
                let exact: f64 = format!("{}e{}", decimal.digits, decimal.exponent).parse().unwrap();
                prop_assert_eq!(exact, text.parse::<f64>().unwrap().abs());
            }
        }
    }
}
