//! Dates and times that can be put in order: those written in digits, from the largest unit down.

/// Year, month, day, hour, minute, second and nanosecond. What is left off is zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment([u32; 7]);

const HOUR: usize = 3;
const NANOSECOND: usize = 6;

/// What may stand before each field of a [`Moment`] but the first.
const SEPARATORS: [&[u8]; 6] = [b"-/.", b"-/.", b"T ", b":", b":", b".,"];

impl Moment {
    /// Reads "2031-05-02", "2031/5/2 9:30", "2031-05-02T09:30:00.25Z" or "9:30". Any time zone is
    /// passed over, so times compare as they are written.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let first_digits = count_digits(text);
        let first_field = match (first_digits, text.get(first_digits)?) {
            (4, b'-' | b'/' | b'.') => 0,
            (1 | 2, b':') => HOUR,
            _ => return None,
        };

        let mut fields = [0; 7];
        let mut rest = text;
        for field in first_field..fields.len() {
            let (digits, after) = rest.split_at(count_digits(rest));
            fields[field] = match field {
                _ if digits.is_empty() => return None,
                NANOSECOND => value(digits.iter().chain(b"000000000").take(9)),
                _ if field > 0 && digits.len() > 2 => return None,
                _ => value(digits.iter()),
            };
            match (after, SEPARATORS.get(field)) {
                ([next, more @ ..], Some(allowed))
                    if allowed.contains(next) && count_digits(more) > 0 =>
                {
                    rest = more
                }
                _ => return is_the_end(after, field).then_some(Self(fields)),
            }
        }
        None
    }

    pub fn has_a_date(self) -> bool {
        self.0[0] > 0
    }
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn value<'a>(digits: impl Iterator<Item = &'a u8>) -> u32 {
    digits.fold(0, |value, digit| 10 * value + u32::from(digit - b'0'))
}

/// Whether nothing follows this field, or only a time zone.
fn is_the_end(rest: &[u8], field: usize) -> bool {
    match rest.trim_ascii_start() {
        b"" => true,
        b"Z" | b"UTC" | [b'+' | b'-', b'0'..=b'9', ..] => field > HOUR,
        _ => false,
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
