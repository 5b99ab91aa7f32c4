//! A workbook's values as typed cells, as its user sees them.

use calamine::{Data, ExcelDateTime};

use super::percent::NumberFormat;
use crate::cli::input::row::Stored;

/// Whether `format` shows the value as a percentage.
pub(super) fn is_percent(value: &Data, format: Option<&NumberFormat>) -> bool {
    let number = match *value {
        Data::Int(number) => number as f64,
        Data::Float(number) => number,
        _ => return false,
    };
    format.is_some_and(|format| format.is_percent(number))
}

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

fn written(date: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
    if hour == 0 && minute == 0 && second == 0 {
        format!("{year}-{month:02}-{day:02}")
    } else {
        format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
    }
}

/// A number as the formula bar shows it: 0.31 as 31% if it is so formatted.
fn shown(number: f64, is_percent: bool) -> String {
    if is_percent { format!("{}%", rounded(number * 100.0)) } else { rounded(number).to_string() }
}

/// To 15 significant digits, but for a whole number that a double holds exactly.
fn rounded(number: f64) -> f64 {
    let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    if is_whole { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}
