//! What the stored values of a column mean, and how each is written as a cell.

use std::io::{self, Write};

use chrono::DateTime;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::schema::types::Type;

use crate::cli::format::batch::Stored;

const DAY_SECONDS: i64 = 86_400;

/// Arrow's widest decimal has 76 digits. Past this scale a decimal is written with an exponent.
const MAX_PLACES: usize = 76;

/// A value in its physical type.
#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Null,
    Boolean(bool),
    Int32(i32),
    Int64(i64),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// Just what is stored: a signed integer, a float, a boolean or text.
    Plain,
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
        is_utc: bool,
    },
    /// Months, days and milliseconds.
    Interval,
    Uuid,
    HalfFloat,
}

impl Meaning {
    pub fn of(leaf: &Type) -> Self {
        let places = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 6,
            TimeUnit::NANOS => 9,
        };
        if leaf.get_physical_type() == Physical::INT96 {
            return Self::Timestamp { places: 6, is_utc: false };
        }
        let info = leaf.get_basic_info();
        match (info.logical_type_ref(), info.converted_type()) {
            (Some(LogicalType::Time(time)), _) => Self::Time { places: places(&time.unit) },
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Timestamp { places: places(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::HalfFloat,
            // The crate gives every other logical type its older equivalent.
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            (_, ConvertedType::DECIMAL) => {
                Self::Decimal { places: leaf.get_scale().max(0) as usize }
            }
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::TIME_MILLIS) => Self::Time { places: 3 },
            (_, ConvertedType::TIME_MICROS) => Self::Time { places: 6 },
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Timestamp { places: 3, is_utc: true },
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Timestamp { places: 6, is_utc: true },
            (_, ConvertedType::INTERVAL) => Self::Interval,
            _ => Self::Plain,
        }
    }

    /// Appends a value to `text`, and says what kind of cell that is.
    pub fn write(self, value: Scalar, text: &mut Vec<u8>) -> Stored {
        self.try_write(value, text).expect("writing to a vector cannot fail")
    }

    /// `serde_json` writes numbers several times as fast as `write!` does.
    fn try_write(self, value: Scalar, text: &mut Vec<u8>) -> io::Result<Stored> {
        use Scalar::{Boolean, Bytes, Double, Float, Int32, Int64, Null};
        match (self, value) {
            (_, Null) => return Ok(Stored::Text),
            (Self::Unsigned, Int32(bits)) => serde_json::to_writer(text, &(bits as u32))?,
            (Self::Unsigned, Int64(bits)) => serde_json::to_writer(text, &(bits as u64))?,
            (_, Int32(integer)) => return self.try_write(Int64(integer.into()), text),
            (Self::Decimal { places }, _) => write_decimal(value, places, text)?,
            (Self::HalfFloat, Bytes(&[low, high])) => {
                let real = half::f16::from_le_bytes([low, high]).to_f32();
                return self.try_write(Float(real), text);
            }
            (Self::Date, Int64(days)) => {
                write_date(days, text)?;
                return Ok(Stored::Date);
            }
            (Self::Time { places }, Int64(ticks)) => return write_time(ticks, places, text),
            (Self::Timestamp { places, is_utc }, Int64(ticks)) => {
                return write_timestamp(ticks, places, is_utc, text);
            }
            (Self::Interval, Bytes(bytes)) => return write_interval(bytes, text),
            (Self::Uuid, Bytes(bytes)) => return Ok(write_uuid(bytes, text)),
            (_, Int64(integer)) => serde_json::to_writer(text, &integer)?,
            (_, Float(real)) if real.is_finite() => serde_json::to_writer(text, &real)?,
            (_, Double(real)) if real.is_finite() => serde_json::to_writer(text, &real)?,
            (_, Float(real)) => write!(text, "{real}")?,
            (_, Double(real)) => write!(text, "{real}")?,
            (_, Boolean(truth)) => {
                serde_json::to_writer(text, &truth)?;
                return Ok(Stored::Text);
            }
            (_, Bytes(bytes)) => {
                text.extend_from_slice(bytes);
                return Ok(Stored::Text);
            }
        }
        Ok(Stored::Number)
    }
}

fn write_decimal(units: Scalar, places: usize, text: &mut Vec<u8>) -> io::Result<()> {
    let start = text.len();
    match units {
        Scalar::Bytes(bytes @ [first, ..]) if bytes.len() <= 16 => {
            let sign = -i128::from(first >> 7);
            let units = bytes.iter().fold(sign, |high, &byte| high << 8 | i128::from(byte));
            serde_json::to_writer(&mut *text, &units)?;
        }
        Scalar::Bytes(bytes) => write!(text, "{}", BigInt::from_signed_bytes_be(bytes))?,
        _ => _ = Meaning::Plain.try_write(units, text)?,
    }
    if places > MAX_PLACES {
        return write!(text, "e-{places}");
    }
    let first_digit = start + usize::from(text[start] == b'-');
    while text.len() - first_digit <= places {
        text.insert(first_digit, b'0');
    }
    if places > 0 {
        text.insert(text.len() - places, b'.');
    }
    Ok(())
}

/// Writers store an infinite date as the largest integer. Any other that is past the calendar's
/// 262,000 years is written likewise. Says whether the date is finite.
fn write_date(days: i64, text: &mut Vec<u8>) -> io::Result<bool> {
    let midnight = DateTime::from_timestamp(days.saturating_mul(DAY_SECONDS), 0);
    match midnight {
        Some(midnight) => write!(text, "{}", midnight.date_naive())?,
        None if days < 0 => text.extend_from_slice(b"-infinity"),
        None => text.extend_from_slice(b"infinity"),
    }
    Ok(midnight.is_some())
}

fn write_time(ticks: i64, places: u32, text: &mut Vec<u8>) -> io::Result<Stored> {
    let second_ticks = 10i64.pow(places);
    let seconds = ticks / second_ticks;
    write!(text, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    write!(text, ".{:0width$}", ticks % second_ticks, width = places as usize)?;
    Ok(Stored::Date)
}

fn write_timestamp(
    ticks: i64,
    places: u32,
    is_utc: bool,
    text: &mut Vec<u8>,
) -> io::Result<Stored> {
    let day_ticks = DAY_SECONDS * 10i64.pow(places);
    let is_infinite = ticks.unsigned_abs() >= i64::MAX as u64;
    let days = if is_infinite { ticks } else { ticks.div_euclid(day_ticks) };
    if write_date(days, text)? {
        text.push(b' ');
        write_time(ticks.rem_euclid(day_ticks), places, text)?;
        if is_utc {
            text.extend_from_slice(b" +00:00");
        }
    }
    Ok(Stored::Date)
}

/// As a number of milliseconds, unless it has months, which vary in length.
fn write_interval(bytes: &[u8], text: &mut Vec<u8>) -> io::Result<Stored> {
    let &[months, days, milliseconds] = bytes.as_chunks::<4>().0 else { return Ok(Stored::Text) };
    let months = u32::from_le_bytes(months);
    let days = i64::from(u32::from_le_bytes(days));
    let milliseconds = days * DAY_SECONDS * 1000 + i64::from(u32::from_le_bytes(milliseconds));
    if months == 0 {
        write!(text, "{milliseconds}")?;
        return Ok(Stored::Number);
    }
    write!(text, "{months} months and {milliseconds} ms")?;
    Ok(Stored::Text)
}

fn write_uuid(bytes: &[u8], text: &mut Vec<u8>) -> Stored {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for (index, &byte) in bytes.iter().enumerate() {
        if matches!(index, 4 | 6 | 8 | 10) {
            text.push(b'-');
        }
        text.push(DIGITS[usize::from(byte >> 4)]);
        text.push(DIGITS[usize::from(byte & 15)]);
    }
    Stored::Text
}
