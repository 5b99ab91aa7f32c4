//! Users' text made safe to show, and numbers made easy to read.

use std::borrow::{Borrow, Cow};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a character could steer a terminal, reorder the text around it, or break XML.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The text, with any unsafe character spelled out as `\n` or `\u{1b}`.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe.into()
}

/// Printable, and cut to a width in terminal columns.
pub(super) fn fitted(text: &str, most: usize) -> String {
    let text = printable(text);
    if text.width() <= most {
        return text.into_owned();
    }
    let mut cut = String::new();
    let mut width = 0;
    for c in text.chars() {
        width += c.width().unwrap_or(0);
        if width >= most {
            break;
        }
        cut.push(c);
    }
    cut + "…"
}

/// A name, or else the position counted from 1.
pub(super) fn name_or_position(name: &str, index: usize) -> Cow<'_, str> {
    if name.is_empty() { (index + 1).to_string().into() } else { name.into() }
}

/// "1 row", "2 rows".
pub(in crate::cli) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "A", "A and B", "A, B and C".
pub(super) fn listed(items: &[impl Borrow<str>]) -> String {
    match items {
        [] => String::new(),
        [only] => only.borrow().to_owned(),
        [others @ .., last] => format!("{} and {}", others.join(", "), last.borrow()),
    }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// A decimal with commas between its thousands. Any other text is left as it is.
pub(super) fn separated(decimal: &str) -> String {
    let unsigned = decimal.strip_prefix('-').unwrap_or(decimal);
    if !unsigned.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return decimal.to_owned();
    }
    let first_digit = decimal.len() - unsigned.len();
    let mut text = decimal.to_owned();
    let mut at = decimal.find('.').unwrap_or(decimal.len());
    while at > first_digit + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

/// Whether a decimal with no exponent, as the server writes them, is zero.
pub(super) fn is_zero(decimal: &str) -> bool {
    !decimal.contains(|digit| matches!(digit, '1'..='9'))
}

/// A share as a percentage. Only exactly none and exactly all look like it.
pub(super) fn percent(share: f64, places: usize) -> String {
    let percent = 100.0 * share;
    let least = 10f64.powi(-(places as i32));
    if share > 0.0 && percent < least / 2.0 {
        format!("<{least:.places$}%")
    } else if share < 1.0 && percent > 100.0 - least / 2.0 {
        format!(">{:.places$}%", 100.0 - least)
    } else {
        format!("{percent:.places$}%")
    }
}

/// A chance of any size as a percentage, taken to four significant digits by `round`.
pub(super) fn significant_percent(chance: f64, round: fn(f64) -> f64) -> String {
    let percent = 100.0 * chance;
    let power = percent.log10().floor();
    match percent {
        ..=0.0 => "0%".to_owned(),
        ..1e-300 => "<1e-300%".to_owned(),
        ..1e-3 => format!("{:.3}e{power}%", round(percent / 10f64.powf(power - 3.0)) / 1e3),
        _ => {
            let places = (3.0 - power) as usize;
            let scale = 10f64.powi(places as i32);
            format!("{:.places$}%", round(percent * scale) / scale)
        }
    }
}

/// A relative deviation, with its sign.
pub(super) fn signed_percent(deviation: f64) -> String {
    format!("{:+.2}%", 100.0 * deviation).replace("-0.00%", "+0.00%")
}

/// A count in full where that is readable, and else its leading digits: "~2.16045e54".
pub(super) fn short_count(digits: &str) -> String {
    const MAX_DIGITS: usize = 18;
    if digits.len() <= MAX_DIGITS {
        return digits.to_owned();
    }
    let leading: String = digits.chars().skip(1).take(5).collect();
    format!("~{:.1}.{leading}e{}", digits, digits.len() - 1)
}

/// A number to four significant digits, for an axis.
pub(super) fn brief(number: f64) -> String {
    // Adding zero turns -0 into 0.
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub(super) fn brief_percent(share: f64) -> String {
    format!("{}%", brief(100.0 * share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_part_of_a_plain_decimal_is_separated() {
        let written = ["7", "999", "1000", "-123456", "1234567.12345", ".5", "1e9000", "2/3", ""];
        let wanted =
            ["7", "999", "1,000", "-123,456", "1,234,567.12345", ".5", "1e9000", "2/3", ""];
        assert_eq!(written.map(separated), wanted);
    }
}
