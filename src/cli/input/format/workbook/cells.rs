//! A workbook's values as typed cells, as its user sees them.

use calamine::{Data, ExcelDateTime};

use crate::cli::input::row::Stored;

pub(super) fn typed(value: Data, is_percent: bool) -> (String, Stored) {
    match value {
        Data::Int(number) => (shown(number as f64, is_percent), Stored::Number),
        Data::Float(number) => (shown(number, is_percent), Stored::Number),
        // A date is held as a count of days, which must not pass for a number.
        Data::DateTime(date) => (written(&date), Stored::Date),
        Data::DateTimeIso(text) | Data::DurationIso(text) => (text, Stored::Date),
        Data::String(text) => (text, Stored::Text),
        other => (other.to_string(), Stored::Text),
    }
}

/// Whether a number format multiplies by 100. A sign that is quoted, escaped, or that follows
/// `_` or `*` as padding, does not (ECMA-376, 18.8.31).
pub(super) fn is_percent(format: &str) -> bool {
    let mut rest = format.chars();
    while let Some(c) = rest.next() {
        match c {
            '%' => return true,
            '\\' | '_' | '*' => _ = rest.next(),
            '"' => _ = rest.find(|&c| c == '"'),
            '[' => _ = rest.find(|&c| c == ']'),
            _ => {}
        }
    }
    false
}

fn written(date: &ExcelDateTime) -> String {
    match date.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, h, m, s, _) => {
            format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}")
        }
    }
}

/// A number as the formula bar shows it: to 15 significant digits, and 0.31 as 31% if so formatted.
fn shown(number: f64, is_percent: bool) -> String {
    let (number, sign) = if is_percent { (number * 100.0, "%") } else { (number, "") };
    let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    let rounded =
        if is_whole { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    format!("{rounded}{sign}")
}
