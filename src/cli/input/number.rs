//! One cell as a number: "$1,200.50", "1.200,50 €", "(35)", "31%", "2.8e+03".

use super::options::Mark;

const CURRENCY_SIGNS: &str = "$€£¥￥₹₩₽₺₪₫₴₦₱฿¢";
const CURRENCY_WORDS: &[&str] = &[
    "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD", "CNY", "INR", "SEK", "NOK", "DKK",
    "PLN", "CZK", "HUF", "BRL", "MXN", "ZAR", "US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$",
    "kr.", "kr", "zł", "Kč", "Fr.", "Rs.",
];

/// Units that may follow a number. "k", "M" and "B" are not among them, since they may multiply it.
const MEASURES: &str = "ns us µs μs ms msec s sec secs seconds min mins minutes h hr hrs hours days \
    bytes kB KB MB GB TB KiB MiB GiB TiB mm cm km mg g kg ml kWh °C °F pts points votes seats shares";

/// A number taken apart, with its separators not yet given a meaning.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Written<'a> {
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
pub(crate) enum Evidence {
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

        let last_digit = cell.rfind(|c: char| c.is_ascii_digit())?;
        let mut start = cell.find(|c: char| c.is_ascii_digit())?;
        let after_word = |before: &str| before.ends_with(char::is_alphabetic);
        start -= usize::from(
            cell[..start].strip_suffix(['.', ',']).is_some_and(|rest| !after_word(rest)),
        );
        let end = last_digit + 1 + usize::from(cell[last_digit + 1..] == *".");
        let number = &cell[start..end];
        let (body, exponent) = number.split_at(number.find(['e', 'E']).unwrap_or(number.len()));
        let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
        let mut written = Self { body, exponent, ..Self::default() };
        (power.is_none_or(is_digits) && written.read_affixes(&cell[..start], &cell[end..]))
            .then_some(written)
    }

    /// Takes at most one sign and one unit from around the digits, and fails on anything else.
    fn read_affixes(&mut self, before: &'a str, after: &'a str) -> bool {
        let bracketed = before.contains('(') && after.contains(')');
        let is_sign = |c: char| matches!(c, '+' | '-' | '−' | '–');
        let is_bracket = |c: char| bracketed && matches!(c, '(' | ')');
        let signs = || before.chars().chain(after.chars()).filter(|&c| is_sign(c));
        self.negative = bracketed || signs().any(|sign| sign != '+');

        let trim = |affix: &'a str| {
            affix.trim_matches(|c: char| c.is_whitespace() || is_sign(c) || is_bracket(c))
        };
        let ((unit, "") | ("", unit)) = (trim(before), trim(after)) else { return false };
        self.unit = unit;
        // A token's ticker, or a currency that is not listed: "12 ETH".
        let is_ticker = || {
            after.starts_with(char::is_whitespace)
                && (3..=5).contains(&unit.len())
                && unit.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        let known = matches!(unit, "" | "%")
            || is_currency(unit)
            || trim(before).is_empty() && (is_measure(unit) || is_ticker());
        // "100+" is a range, not a number.
        known && signs().count() + usize::from(bracketed) <= 1 && !after.contains('+')
    }

    /// The whole part, with its group separators, and the fraction, if `mark` gives a number.
    fn split(&self, mark: Mark) -> Option<(&'a str, &'a str)> {
        let symbol = if self.has_a_point { '.' } else { mark.symbol() };
        let (whole, fraction) = self.body.split_once(symbol).unwrap_or((self.body, ""));
        let plain = |digits: &str| digits.is_empty() || is_digits(digits);
        let valid =
            plain(fraction) && (plain(whole) || self.exponent.is_empty() && is_grouped(whole));
        valid.then_some((whole, fraction))
    }

    /// The number as the protocol writes it, if `mark` fits.
    pub fn decimal(&self, mark: Mark) -> Option<String> {
        let (whole, fraction) = self.split(mark)?;
        let mut decimal = String::with_capacity(self.body.len() + self.exponent.len() + 2);
        decimal.extend(self.negative.then_some('-'));
        decimal.extend(whole.is_empty().then_some('0'));
        decimal.extend(whole.chars().filter(char::is_ascii_digit));
        decimal.extend((!fraction.is_empty()).then_some('.'));
        decimal.extend([fraction, self.exponent]);
        Some(decimal)
    }

    pub fn is_zero(&self) -> bool {
        !self.body.contains(|c| matches!(c, '1'..='9'))
    }

    /// The nearest float, and the value of its last written place. Only for spotting totals.
    pub fn roughly(&self, mark: Mark) -> Option<(f64, f64)> {
        let (decimal, (_, fraction)) = (self.decimal(mark)?, self.split(mark)?);
        let power = self.exponent.get(1..).map_or(Ok(0), str::parse::<i32>).ok()?;
        let exact = fraction.is_empty() && power == 0 && self.unit != "%";
        let place =
            if exact { 0.0 } else { 10f64.powi(power.saturating_sub(fraction.len() as i32)) };
        Some((decimal.parse().ok()?, place))
    }
}

pub(crate) fn is_currency(unit: &str) -> bool {
    unit.chars().count() == 1 && CURRENCY_SIGNS.contains(unit) || CURRENCY_WORDS.contains(&unit)
}

pub(crate) fn is_measure(unit: &str) -> bool {
    MEASURES.split(' ').any(|known| known == unit)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits stand in threes ("1,234,567"), or in the Indian manner ("12,34,567").
fn is_grouped(whole: &str) -> bool {
    let is_separator = |c: &char| matches!(c, ',' | '.' | '\'' | '’' | '_') || c.is_whitespace();
    let Some(separator) = whole.chars().find(is_separator) else { return false };
    let Some((upper, last)) = whole.rsplit_once(separator) else { return false };
    let fits = |size: usize| {
        let mut groups = upper.split(separator);
        let leads = groups.next().is_some_and(|first| is_digits(first) && first.len() <= size);
        leads && groups.all(|group| is_digits(group) && group.len() == size)
    };
    !whole.starts_with('0')
        && is_digits(last)
        && last.len() == 3
        && (fits(3) || separator == ',' && fits(2))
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
