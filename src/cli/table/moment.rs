//! Dates and times that a filter can compare: those that are written from the largest unit down.

use std::cmp::Ordering;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

#[derive(Debug, Clone, Copy)]
pub(super) enum Moment {
    Instant(DateTime<FixedOffset>),
    /// With no time zone.
    Local(NaiveDateTime),
    Day(NaiveDate),
    Time(NaiveTime),
}

impl Moment {
    /// Reads "2031-05-02T09:30:00Z", "2031/5/2 9:30 +01:00", "2031-05-02" or "9:30".
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(instant) = DateTime::parse_from_rfc3339(text) {
            return Some(Self::Instant(instant));
        }
        let format = match text.as_bytes().get(4) {
            Some(b'-') => "%Y-%m-%d",
            Some(b'/') => "%Y/%m/%d",
            Some(b'.') => "%Y.%m.%d",
            _ => return text.parse().ok().map(Self::Time),
        };
        let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        if rest.is_empty() {
            return Some(Self::Day(day));
        }
        let rest = rest.strip_prefix(['T', ' '])?;
        let zone_start = rest.find(['Z', 'U', '+', '-']).unwrap_or(rest.len());
        let local = day.and_time(rest[..zone_start].trim().parse().ok()?);
        let offset = match &rest[zone_start..] {
            "" => return Some(Self::Local(local)),
            "Z" | "UTC" => FixedOffset::east_opt(0)?,
            hours if hours.len() == 3 => format!("{hours}:00").parse().ok()?,
            zone => zone.parse().ok()?,
        };
        local.and_local_timezone(offset).single().map(Self::Instant)
    }

    /// A `bound` with no time zone is in that of the cell, and a day stands for all its times.
    pub fn compare(self, bound: Self) -> Result<Ordering, &'static str> {
        let local = match (self, bound) {
            (Self::Instant(cell), Self::Instant(bound)) => return Ok(cell.cmp(&bound)),
            (Self::Time(cell), Self::Time(bound)) => return Ok(cell.cmp(&bound)),
            (Self::Time(_), _) => return Err("a time with no date"),
            (Self::Instant(instant), _) => instant.naive_local(),
            (Self::Local(local), _) => local,
            (Self::Day(day), _) => day.into(),
        };
        match bound {
            Self::Instant(_) => Err("written with no time zone, and the filter has one"),
            Self::Local(bound) => Ok(local.cmp(&bound)),
            Self::Day(day) => Ok(local.date().cmp(&day)),
            Self::Time(_) => Err("a date, and the filter has only a time"),
        }
    }
}

/// Whether text has the digits of a date in an order that does not sort: "5/1/31", "30 Apr 2031".
pub(super) fn is_other_date(text: &str) -> bool {
    let numbers: Vec<&str> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let is_year = |digits: &&str| digits.len() == 4 && matches!(&digits[..2], "19" | "20");
    let has_late_year = numbers.iter().any(is_year) && !text.starts_with(numbers[0])
        || numbers.iter().skip(1).any(is_year);
    has_late_year || numbers.len() > 2 && text.matches('/').count() == 2 && !text.starts_with('/')
}
