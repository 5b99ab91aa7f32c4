//! One cell as a number: "$1,200.50", "1.200,50 €", "(35)", "31%", "2.8e+03".

use std::ops::Range;

use crate::cli::options::Mark;
use crate::cli::unit::is_measure;

const CURRENCY_SIGNS: &str = "$€£¥￥₹₩₽₺₪₫₴₦₱฿¢";
const CURRENCY_WORDS: &[&str] = &[
    "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD", "CNY", "INR", "SEK", "NOK", "DKK",
    "PLN", "CZK", "HUF", "BRL", "MXN", "ZAR", "US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$",
    "kr.", "kr", "zł", "Kč", "Fr.", "Rs.",
];

/// A number taken apart, with its separators not yet given a meaning.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::cli) struct Written<'a> {
    negative: bool,
    /// Digits and separators.
    body: &'a str,
    /// With its "e", or empty.
    exponent: &'a str,
    /// A currency, a measure, "%", or empty.
    pub unit: &'a str,
    /// Whether its decimal mark is a point, whatever that of its column is.
    has_a_point: bool,
}

/// What a cell says about the decimal mark of its column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Evidence {
    /// It has neither a point nor a comma.
    Nothing,
    /// Its one separator is a decimal mark, or else stands before the thousands: "1.234".
    Ambiguous(Mark),
    Only(Mark),
}

impl<'a> Written<'a> {
    /// Reads a cell that is a number under some decimal mark.
    pub fn parse(cell: &'a str) -> Option<(Self, Evidence)> {
        let unsigned = cell.strip_prefix('-').unwrap_or(cell);
        if is_digits(unsigned) {
            let negative = unsigned.len() < cell.len();
            return Some((Self { negative, body: unsigned, ..Self::default() }, Evidence::Nothing));
        }
        let written = Self::take_apart(cell)?;
        let evidence = match (written.split(Mark::Point), written.split(Mark::Comma)) {
            (Some(_), Some(_)) if written.body.contains('.') => Evidence::Ambiguous(Mark::Point),
            (Some(_), Some(_)) if written.body.contains(',') => Evidence::Ambiguous(Mark::Comma),
            (Some(_), Some(_)) => Evidence::Nothing,
            (Some(_), None) => Evidence::Only(Mark::Point),
            (None, Some(_)) => Evidence::Only(Mark::Comma),
            (None, None) => return None,
        };
        Some((written, evidence))
    }

    pub fn with_a_point(self) -> Self {
        Self { has_a_point: true, ..self }
    }

    fn take_apart(cell: &'a str) -> Option<Self> {
        // Two ways to make a spreadsheet keep a number as text.
        let formula = cell.strip_prefix("=\"").and_then(|inner| inner.strip_suffix('"'));
        let cell = formula.or(cell.strip_prefix('\'')).unwrap_or(cell);

        let digits = digit_span(cell)?;
        let number = &cell[digits.clone()];
        let (body, exponent) = number.split_at(number.find(['e', 'E']).unwrap_or(number.len()));
        if let Some(power) = exponent.get(1..)
            && !is_digits(power.strip_prefix(['+', '-']).unwrap_or(power))
        {
            return None;
        }

        let Affixes { negative, unit } = Affixes::read(&cell[..digits.start], &cell[digits.end..])?;
        Some(Self { negative, body, exponent, unit, has_a_point: false })
    }

    /// The whole part, with its group separators, and the fraction, if `mark` gives a number.
    fn split(&self, mark: Mark) -> Option<(&'a str, &'a str)> {
        let symbol = if self.has_a_point { '.' } else { mark.symbol() };
        let (whole, fraction) = self.body.split_once(symbol).unwrap_or((self.body, ""));
        let is_plain = |digits: &str| digits.is_empty() || is_digits(digits);
        let is_valid = is_plain(fraction)
            && (is_plain(whole) || self.exponent.is_empty() && is_grouped(whole));
        is_valid.then_some((whole, fraction))
    }

    /// The number as the protocol writes it, if `mark` fits.
    pub fn decimal(&self, mark: Mark) -> Option<String> {
        if !self.negative && self.exponent.is_empty() && is_digits(self.body) {
            return Some(self.body.to_owned());
        }
        let (whole, fraction) = self.split(mark)?;
        let mut decimal = String::with_capacity(self.body.len() + self.exponent.len() + 2);
        if self.negative {
            decimal.push('-');
        }
        if whole.is_empty() {
            decimal.push('0');
        }
        decimal.extend(whole.chars().filter(char::is_ascii_digit));
        if !fraction.is_empty() {
            decimal.push('.');
            decimal.push_str(fraction);
        }
        decimal.push_str(self.exponent);
        Some(decimal)
    }

    pub fn is_zero(&self) -> bool {
        !self.body.contains(|c| matches!(c, '1'..='9'))
    }

    /// The value of its last written place, as a float. It only serves to allow for rounding in a total.
    pub fn last_place(&self, mark: Mark) -> Option<f64> {
        let (_, fraction) = self.split(mark)?;
        let power: i32 = match self.exponent.get(1..) {
            Some(power) => power.parse().ok()?,
            None => 0,
        };
        // A whole number is taken as exact, unless it is a percentage.
        let is_exact = fraction.is_empty() && power == 0 && self.unit != "%";
        Some(if is_exact { 0.0 } else { 10f64.powi(power.saturating_sub(fraction.len() as i32)) })
    }
}

/// From the first digit to the last, with the mark of ".5" or of "5.", but not the point of "Rs.5".
fn digit_span(cell: &str) -> Option<Range<usize>> {
    let mut start = cell.find(|c: char| c.is_ascii_digit())?;
    let mut end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    if let Some(before_mark) = cell[..start].strip_suffix(['.', ','])
        && !before_mark.ends_with(char::is_alphabetic)
    {
        start -= 1;
    }
    if &cell[end..] == "." {
        end += 1;
    }
    Some(start..end)
}

/// What stands around the digits.
struct Affixes<'a> {
    negative: bool,
    unit: &'a str,
}

impl<'a> Affixes<'a> {
    /// Takes at most one sign and one unit, and fails on anything else.
    fn read(before: &'a str, after: &'a str) -> Option<Self> {
        // Accountants put a negative number in brackets.
        let is_bracketed = before.contains('(') && after.contains(')');
        let is_sign = |c: char| matches!(c, '+' | '-' | '−' | '–');
        let mut signs = before.chars().chain(after.chars()).filter(|&c| is_sign(c));
        let sign = signs.next();
        let has_two_signs = signs.next().is_some() || is_bracketed && sign.is_some();
        // "100+" is a range, not a number.
        if has_two_signs || after.contains('+') {
            return None;
        }

        let is_not_unit =
            |c: char| c.is_whitespace() || is_sign(c) || is_bracketed && matches!(c, '(' | ')');
        let is_on_either_side = |unit: &str| matches!(unit, "" | "%") || is_currency(unit);
        let is_spaced = after.starts_with(char::is_whitespace);
        let unit = match (before.trim_matches(is_not_unit), after.trim_matches(is_not_unit)) {
            (unit, "") | ("", unit) if is_on_either_side(unit) => unit,
            ("", unit) if is_measure(unit) || is_spaced && is_ticker(unit) => unit,
            _ => return None,
        };
        Some(Self { negative: is_bracketed || sign.is_some_and(|sign| sign != '+'), unit })
    }
}

/// A token's ticker, or a currency that is not listed: "ETH".
fn is_ticker(unit: &str) -> bool {
    (3..=5).contains(&unit.len()) && unit.bytes().all(|byte| byte.is_ascii_uppercase())
}

pub(in crate::cli) fn is_currency(unit: &str) -> bool {
    unit.chars().count() == 1 && CURRENCY_SIGNS.contains(unit) || CURRENCY_WORDS.contains(&unit)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits stand in threes ("1,234,567"), or in the Indian manner ("12,34,567").
fn is_grouped(whole: &str) -> bool {
    let is_separator = |c: &char| matches!(c, ',' | '.' | '\'' | '’' | '_') || c.is_whitespace();
    let Some(separator) = whole.chars().find(is_separator) else { return false };
    let Some((upper, last)) = whole.rsplit_once(separator) else { return false };
    if whole.starts_with('0') || last.len() != 3 || !is_digits(last) {
        return false;
    }
    let has_groups_of = |size: usize| {
        let mut groups = upper.split(separator);
        let first_fits = groups.next().is_some_and(|first| is_digits(first) && first.len() <= size);
        first_fits && groups.all(|group| is_digits(group) && group.len() == size)
    };
    has_groups_of(3) || separator == ',' && has_groups_of(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str, mark: Mark) -> Option<String> {
        Written::parse(cell)?.0.decimal(mark)
    }

    #[test]
    fn ordinary_ways_to_write_a_number() {
        for (cell, mark, decimal) in [
            ("$1,200.50", Mark::Point, "1200.50"),
            ("1.200,50\u{a0}€", Mark::Comma, "1200.50"),
            ("1\u{202f}234\u{202f}567,8", Mark::Comma, "1234567.8"),
            ("CHF 1'234.5", Mark::Point, "1234.5"),
            ("Rs.12,34,567", Mark::Point, "1234567"),
            ("($35.00)", Mark::Point, "-35.00"),
            ("-$.5", Mark::Point, "-0.5"),
            ("−7", Mark::Point, "-7"),
            ("7-", Mark::Point, "-7"),
            ("31 %", Mark::Point, "31"),
            ("2,8E+03", Mark::Comma, "2.8E+03"),
            ("=\"12\"", Mark::Point, "12"),
            ("12.5 ms", Mark::Point, "12.5"),
            ("40ms", Mark::Point, "40"),
            ("1,5 ETH", Mark::Comma, "1.5"),
        ] {
            assert_eq!(read(cell, mark).as_deref(), Some(decimal), "{cell}");
        }
    }

    #[test]
    fn things_that_only_look_like_numbers() {
        for cell in [
            "2024-01-05",
            "5.1.2024",
            "12:30",
            "1/2",
            "1,23,4",
            "12 34",
            "5k",
            "3rd",
            "ms 5",
            "Ward 1",
            "100+",
            "--5",
            "$5€",
            "(5",
            "1e",
            "1e5e5",
            "<5",
            "1.2,3",
            "0,123,456",
        ] {
            assert!(Written::parse(cell).is_none(), "{cell}");
        }
    }

    #[test]
    fn only_three_digits_after_a_short_lead_are_ambiguous() {
        let evidence = |cell| Written::parse(cell).unwrap().1;
        assert_eq!(evidence("1.234"), Evidence::Ambiguous(Mark::Point));
        assert_eq!(evidence("123,456"), Evidence::Ambiguous(Mark::Comma));
        for cell in ["0.234", "1234.567", "1.23", "1.234e3", "1,234,567"] {
            assert_eq!(evidence(cell), Evidence::Only(Mark::Point), "{cell}");
        }
    }
}
