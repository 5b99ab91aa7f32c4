//! Bare numbers, read quickly: digits with at most a minus sign, a decimal separator and an exponent.

use crate::cli::number::Number;
use crate::cli::options::Mark;

/// Each is exact as a double.
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Any whole number of so many digits fits in an `i64`.
const MAX_INTEGER_DIGITS: usize = 18;

/// Any whole number of so many digits is exact as a double.
const MAX_EXACT_DIGITS: usize = 15;

/// A little below 2^53, from where [`Number::parse`] keeps a whole number as an integer.
const LARGEST_REAL: f64 = 9e15;

/// "12.50" has the value 1250 and 2 places.
struct Digits {
    value: i64,
    /// How many digits follow the decimal separator, if there is one.
    places: Option<usize>,
}

/// Gives nothing for any other form. With no `mark`, it reads only whole numbers.
#[inline(always)]
pub(super) fn read(text: &[u8], mark: Option<Mark>) -> Option<Number> {
    let is_negative = *text.first()? == b'-';
    let unsigned = &text[usize::from(is_negative)..];
    // No separator is a digit.
    let symbol = mark.map_or(b'0', |mark| mark.symbol() as u8);
    let digits = match unsigned.len() {
        1..=8 => in_one_word(unsigned, symbol),
        _ => one_by_one(unsigned, symbol),
    };
    let real = match digits {
        Some(Digits { value, places: None }) if unsigned.len() <= MAX_INTEGER_DIGITS => {
            return Some(Number::Integer(if is_negative { -value } else { value }));
        }
        // Both parts of this quotient are exact, so it is the nearest double.
        Some(Digits { value, places: Some(places) }) if unsigned.len() <= MAX_EXACT_DIGITS + 1 => {
            value as f64 / POWERS_OF_TEN[places]
        }
        _ if mark == Some(Mark::Point) => long_real(unsigned)?,
        _ => return None,
    };
    Some(Number::Real(if is_negative { -real } else { real }))
}

/// One with many digits, or with an exponent.
fn long_real(text: &[u8]) -> Option<f64> {
    let is_bare = text.first()?.is_ascii_digit() && text.last()?.is_ascii_digit();
    if !is_bare || text.iter().all(u8::is_ascii_digit) {
        return None;
    }
    str::from_utf8(text).ok()?.parse().ok().filter(|&real| real < LARGEST_REAL)
}

/// Reads up to eight bytes at once, as one 64-bit word whose lowest byte is the first. Cells differ
/// in length at random, so this has almost no branch on it.
#[inline(always)]
fn in_one_word(text: &[u8], mark: u8) -> Option<Digits> {
    /// Times a byte, it gives that byte in each of the eight places.
    const EACH: u64 = 0x0101_0101_0101_0101;

    // The text goes at the top of the word. Its two halves may overlap.
    let len = text.len();
    let word = match (text.first_chunk(), text.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) << (64 - 8 * len)
                | u64::from(u32::from_le_bytes(last)) << 32
        }
        _ => {
            let byte = |at: usize| u64::from(text[at]) << (8 * (8 - len + at));
            byte(0) | byte(len / 2) | byte(len - 1)
        }
    };

    // Each digit becomes its value, and the bytes before the text become leading zeros.
    let in_text = u64::MAX << (64 - 8 * len);
    let mut values = (word ^ (EACH * b'0' as u64)) & in_text;

    // The top bit of each byte that is past 9, since 10 + 0x76 is 0x80.
    let non_digits = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    // This is 8 where all are digits.
    let mark_at = non_digits.trailing_zeros() as usize / 8;
    if non_digits != 0 {
        let is_mark = (word >> (8 * mark_at)) as u8 == mark;
        if !non_digits.is_power_of_two() || !is_mark || mark_at == 7 {
            return None;
        }
        // The digits before the mark move up by one byte, into its place.
        let before_mark = (1 << (8 * mark_at)) - 1;
        values = (values & before_mark) << 8 | values & (!before_mark << 8);
    }

    // Neighbours are joined three times: 1 2 3 4 5 6 7 8, then 12 34 56 78, 1234 5678, 12345678.
    let pairs = (values.wrapping_mul(10) + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = fours.wrapping_mul(10_000).wrapping_add(fours >> 32) as u32;
    Some(Digits { value: eight.into(), places: 7usize.checked_sub(mark_at) })
}

/// Reads text of any length. Past [`MAX_INTEGER_DIGITS`] the value wraps, and is not used.
fn one_by_one(text: &[u8], mark: u8) -> Option<Digits> {
    if !text.last()?.is_ascii_digit() {
        return None;
    }
    let mut value = 0i64;
    let mut places = None;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            _ if byte == mark && places.is_none() => places = Some(text.len() - 1 - at),
            _ => return None,
        }
    }
    Some(Digits { value, places })
}
