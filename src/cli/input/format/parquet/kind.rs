//! What the values of a column mean, and how each is written as a cell.

use std::fmt::{self, Display, Write};

use chrono::DateTime;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::schema::types::Type;

use super::values::Value;
use crate::cli::input::row::Stored;
use crate::cli::input::source::decode;

const SECONDS_IN_A_DAY: i64 = 86_400;

/// Arrow's widest decimal has 76 digits. Past this scale a decimal is written with an exponent.
const MOST_WRITTEN_PLACES: usize = 76;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Just what is stored: a signed integer, a float, a boolean or text.
    Bare,
    Unsigned,
    /// The stored integer times 10^-places.
    Decimal {
        places: usize,
    },
    Date,
    /// Since midnight, in units of 10^-places seconds.
    Time {
        places: u32,
    },
    /// Likewise since 1970.
    Timestamp {
        places: u32,
    },
    /// Months, days and milliseconds.
    Interval,
    Uuid,
    HalfFloat,
}

impl Kind {
    pub fn of(field: &Type) -> Self {
        let places_in = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 6,
            TimeUnit::NANOS => 9,
        };
        let about = field.get_basic_info();
        match about.logical_type_ref() {
            Some(LogicalType::Time(time)) => Self::Time { places: places_in(&time.unit) },
            Some(LogicalType::Timestamp(time)) => Self::Timestamp { places: places_in(&time.unit) },
            Some(LogicalType::Uuid) => Self::Uuid,
            Some(LogicalType::Float16) => Self::HalfFloat,
            // The library gives every other logical type its older equivalent.
            _ => Self::of_converted_type(about.converted_type(), field),
        }
    }

    fn of_converted_type(converted: ConvertedType, field: &Type) -> Self {
        match converted {
            ConvertedType::UINT_32 | ConvertedType::UINT_64 => Self::Unsigned,
            ConvertedType::DECIMAL => Self::Decimal { places: field.get_scale().max(0) as usize },
            ConvertedType::DATE => Self::Date,
            ConvertedType::TIME_MILLIS => Self::Time { places: 3 },
            ConvertedType::TIME_MICROS => Self::Time { places: 6 },
            ConvertedType::TIMESTAMP_MILLIS => Self::Timestamp { places: 3 },
            ConvertedType::TIMESTAMP_MICROS => Self::Timestamp { places: 6 },
            ConvertedType::INTERVAL => Self::Interval,
            _ => Self::Bare,
        }
    }

    /// Overwrites `text` with a value, and says what kind of cell that is.
    pub fn write(self, value: Value, text: &mut String) -> Stored {
        text.clear();
        // Writing to a string cannot fail.
        self.try_write(value, text).unwrap_or(Stored::Text)
    }

    fn try_write(self, value: Value, text: &mut String) -> Result<Stored, fmt::Error> {
        use Value::{Boolean, Bytes, Double, Float, Int32, Int64, Int96, Null};
        let mut stored = Stored::Number;
        match (self, value) {
            (_, Null) => stored = Stored::Text,
            (Self::Unsigned, Int32(bits)) => write!(text, "{}", bits as u32)?,
            (Self::Unsigned, Int64(bits)) => write!(text, "{}", bits as u64)?,
            (Self::Decimal { places }, Int32(units)) => write_decimal(units, places, text)?,
            (Self::Decimal { places }, Int64(units)) => write_decimal(units, places, text)?,
            (Self::Decimal { places }, Bytes(units)) => {
                write_decimal(BigInt::from_signed_bytes_be(units), places, text)?;
            }
            (Self::HalfFloat, Bytes(&[low, high])) => {
                write!(text, "{:?}", half::f16::from_le_bytes([low, high]).to_f32())?;
            }
            (Self::Date, Int32(days)) => return write_date(days, text),
            (Self::Time { places }, Int32(ticks)) => return write_time(ticks.into(), places, text),
            (Self::Time { places }, Int64(ticks)) => return write_time(ticks, places, text),
            (Self::Timestamp { places }, Int64(ticks)) => {
                return write_timestamp(ticks, places, text);
            }
            (_, Int96(time)) => return write_timestamp(time.to_millis(), 3, text),
            (Self::Interval, Bytes(bytes)) => return write_interval(bytes, text),
            (Self::Uuid, Bytes(bytes)) => return write_uuid(bytes, text),
            (_, Int32(integer)) => write!(text, "{integer}")?,
            (_, Int64(integer)) => write!(text, "{integer}")?,
            (_, Float(real)) => write!(text, "{real:?}")?,
            (_, Double(real)) => write!(text, "{real:?}")?,
            (_, Boolean(truth)) => {
                write!(text, "{truth}")?;
                stored = Stored::Text;
            }
            (_, Bytes(bytes)) => {
                text.push_str(&decode(bytes));
                stored = Stored::Text;
            }
        }
        Ok(stored)
    }
}

fn write_decimal(units: impl Display, places: usize, text: &mut String) -> fmt::Result {
    write!(text, "{units}")?;
    if places > MOST_WRITTEN_PLACES {
        return write!(text, "e-{places}");
    }
    let first_digit = usize::from(text.starts_with('-'));
    while text.len() - first_digit <= places {
        text.insert(first_digit, '0');
    }
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    Ok(())
}

/// Writers store an infinite date as the largest integer. Any other that is past the calendar's
/// 262,000 years is written likewise.
fn infinity(is_negative: bool) -> &'static str {
    if is_negative { "-infinity" } else { "infinity" }
}

fn write_date(days: i32, text: &mut String) -> Result<Stored, fmt::Error> {
    match DateTime::from_timestamp(i64::from(days) * SECONDS_IN_A_DAY, 0) {
        Some(midnight) => write!(text, "{}", midnight.date_naive())?,
        None => text.push_str(infinity(days < 0)),
    }
    Ok(Stored::Date)
}

fn write_time(ticks: i64, places: u32, text: &mut String) -> Result<Stored, fmt::Error> {
    let ticks_in_a_second = 10i64.pow(places);
    let seconds = ticks / ticks_in_a_second;
    let fraction = ticks % ticks_in_a_second;
    write!(text, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    write!(text, ".{fraction:0width$}", width = places as usize)?;
    Ok(Stored::Date)
}

fn write_timestamp(ticks: i64, places: u32, text: &mut String) -> Result<Stored, fmt::Error> {
    let ticks_in_a_day = SECONDS_IN_A_DAY * 10i64.pow(places);
    let midnight = DateTime::from_timestamp(ticks.div_euclid(ticks_in_a_day) * SECONDS_IN_A_DAY, 0);
    match midnight {
        Some(midnight) if ticks.unsigned_abs() < i64::MAX as u64 => {
            write!(text, "{} ", midnight.date_naive())?;
            write_time(ticks.rem_euclid(ticks_in_a_day), places, text)?;
            text.push_str(" +00:00");
        }
        _ => text.push_str(infinity(ticks < 0)),
    }
    Ok(Stored::Date)
}

/// As a number of milliseconds, unless it has months, which are of no one length.
fn write_interval(bytes: &[u8], text: &mut String) -> Result<Stored, fmt::Error> {
    let &[months, days, milliseconds] = bytes.as_chunks::<4>().0 else { return Ok(Stored::Text) };
    let months = u32::from_le_bytes(months);
    let days = i64::from(u32::from_le_bytes(days));
    let milliseconds = days * SECONDS_IN_A_DAY * 1000 + i64::from(u32::from_le_bytes(milliseconds));
    if months == 0 {
        write!(text, "{milliseconds}")?;
        return Ok(Stored::Number);
    }
    write!(text, "{months} months and {milliseconds} ms")?;
    Ok(Stored::Text)
}

fn write_uuid(bytes: &[u8], text: &mut String) -> Result<Stored, fmt::Error> {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for (place, &byte) in bytes.iter().enumerate() {
        if matches!(place, 4 | 6 | 8 | 10) {
            text.push('-');
        }
        text.push(DIGITS[usize::from(byte >> 4)].into());
        text.push(DIGITS[usize::from(byte & 15)].into());
    }
    Ok(Stored::Text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_written_exactly() {
        use Value::{Bytes, Int32, Int64};
        let wide = (-123_456_789_012_345_678_901_234_567i128).to_be_bytes();
        let uuid = 0x0011_2233_4455_6677_8899_aabb_ccdd_eeffu128.to_be_bytes();
        for (kind, value, want) in [
            (Kind::Unsigned, Int64(-1), "18446744073709551615"),
            (Kind::Unsigned, Int32(-1), "4294967295"),
            (Kind::Decimal { places: 3 }, Int32(-5), "-0.005"),
            (Kind::Decimal { places: 0 }, Int64(70), "70"),
            (Kind::Decimal { places: 18 }, Bytes(&wide), "-123456789.012345678901234567"),
            (Kind::Date, Int32(-1), "1969-12-31"),
            (Kind::Date, Int32(i32::MAX), "infinity"),
            (Kind::Time { places: 3 }, Int32(3_723_004), "01:02:03.004"),
            (Kind::Timestamp { places: 6 }, Int64(-1), "1969-12-31 23:59:59.999999 +00:00"),
            (Kind::Timestamp { places: 9 }, Int64(-i64::MAX), "-infinity"),
            (Kind::Timestamp { places: 3 }, Int64(i64::MIN), "-infinity"),
            (Kind::Interval, Bytes(&[0, 0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0]), "86400005"),
            (Kind::Interval, Bytes(&[2, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 0]), "2 months and 5 ms"),
            (Kind::Uuid, Bytes(&uuid), "00112233-4455-6677-8899-aabbccddeeff"),
            (Kind::HalfFloat, Bytes(&[0, 0x3e]), "1.5"),
        ] {
            let mut text = String::new();
            kind.write(value, &mut text);
            assert_eq!(text, want);
        }
    }
}
