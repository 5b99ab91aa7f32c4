//! A workbook's values as text, as its user sees them.

use calamine::{Data, ExcelDateTime};

use super::number_format::{NumberFormat, Shows};
use crate::cli::format::batch::Stored;

const DAY_SECONDS: f64 = 86_400.0;

pub(super) fn typed(value: &Data, format: Option<&NumberFormat>) -> (String, Stored) {
    let is_duration = format.is_some_and(|format| format.is_duration);
    match value {
        Data::Int(number) => (shown(*number as f64, format), Stored::Number),
        Data::Float(number) => (shown(*number, format), Stored::Number),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 || is_duration => {
            time_or_duration(time.as_f64() * DAY_SECONDS, is_duration || time.is_duration())
        }
        Data::DateTime(date) => (written(date), Stored::Date),
        Data::DateTimeIso(text) => {
            let text = text.strip_suffix("T00:00:00").unwrap_or(text);
            (text.replacen('T', " ", 1), Stored::Date)
        }
        Data::DurationIso(text) => match iso_seconds(text) {
            Some(seconds) => time_or_duration(seconds, is_duration),
            None => (text.clone(), Stored::Text),
        },
        other => (other.to_string(), Stored::Text),
    }
}

/// The decimal places of a number whose format shows a fixed count.
pub(super) fn shown_places(value: &Data, format: Option<&NumberFormat>) -> Option<u32> {
    match *value {
        Data::Int(number) => format?.section_for(number as f64)?.places,
        Data::Float(number) => format?.section_for(number)?.places,
        _ => None,
    }
}

/// A number with the unit and at least the places that its format shows. No digit is dropped.
fn shown(number: f64, format: Option<&NumberFormat>) -> String {
    let section = format.and_then(|format| format.section_for(number));
    let is_percent = section.is_some_and(|section| section.shows == Shows::Percentage);
    let mut text = rounded(if is_percent { number * 100.0 } else { number }).to_string();

    let places = section.and_then(|section| section.places).unwrap_or(0) as usize;
    let written = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    if written < places && number.is_finite() {
        text.push_str(if written == 0 { "." } else { "" });
        text.push_str(&"0".repeat(places - written));
    }
    match format.and_then(|format| format.currency.as_ref()) {
        _ if is_percent => text + "%",
        Some(currency) => format!("{text} {currency}"),
        None => text,
    }
}

/// To 15 significant digits, but for a whole number that a double holds exactly.
fn rounded(number: f64) -> f64 {
    let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    if is_whole { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

fn written(date: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = date.to_ymd_hms_milli();
    let date = format!("{year}-{month:02}-{day:02}");
    let seconds = (u32::from(hour) * 60 + u32::from(minute)) * 60 + u32::from(second);
    match seconds * 1000 + u32::from(milli) {
        0 => date,
        millis => format!("{date} {}", clock(millis)),
    }
}

/// What does not fit in a day is a duration, whatever its format.
fn time_or_duration(seconds: f64, is_duration: bool) -> (String, Stored) {
    let millis = (seconds * 1e3).round();
    if !is_duration && (0.0..DAY_SECONDS * 1e3).contains(&millis) {
        return (clock(millis as u32), Stored::Date);
    }
    // The file holds a fraction of a day, whose digits below a microsecond are rounding error.
    (format!("{} s", (seconds * 1e6).round() / 1e6), Stored::Number)
}

fn clock(millis: u32) -> String {
    let seconds = millis / 1000;
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match millis % 1000 {
        0 => time,
        fraction => format!("{time}.{fraction:03}"),
    }
}

/// Reads a duration such as "PT08H30M00S" or "-P1DT2H".
fn iso_seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (days, mut time) = text.strip_prefix('P')?.split_once('T')?;
    let days: f64 = if days.is_empty() { 0.0 } else { days.strip_suffix('D')?.parse().ok()? };
    let mut seconds = days * DAY_SECONDS;
    for (letter, unit) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, rest)) = time.split_once(letter) {
            seconds += unit * count.parse::<f64>().ok()?;
            time = rest;
        }
    }
    time.is_empty().then_some(sign * seconds)
}
