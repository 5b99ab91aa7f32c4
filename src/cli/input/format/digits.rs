//! Bare numbers, read quickly: digits with at most a minus sign and one decimal mark.

use std::ops::Range;

use crate::cli::number::Number;

const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Any whole number of so many digits fits in an `i64`.
const MOST_INTEGER_DIGITS: usize = 18;

/// Any whole number of so many digits is exact as a double.
const MOST_EXACT_DIGITS: usize = 15;

/// A little below 2^53, from where the careful reader keeps a whole number as an integer.
const LARGEST_REAL: f64 = 9e15;

/// "12.50" has the value 1250 and 2 places.
struct Digits {
    value: i64,
    /// How many digits follow the decimal mark, if there is one.
    places: Option<usize>,
}

/// The number at `cell` of `text`, and the value of its last decimal place.
#[inline(always)]
pub(crate) fn read(text: &[u8], cell: Range<usize>, mark: u8) -> Option<(Number, f64)> {
    let is_negative = text[cell.start] == b'-';
    let unsigned = text.get(cell.start + usize::from(is_negative)..cell.end)?;
    let Digits { value, places } = match text[..cell.end].last_chunk() {
        Some(&last) if (1..=8).contains(&unsigned.len()) => {
            in_one_word(last, unsigned.len(), mark)?
        }
        _ => one_by_one(unsigned, mark)?,
    };

    let Some(places) = places else {
        if unsigned.len() > MOST_INTEGER_DIGITS {
            return None;
        }
        return Some((Number::Integer(if is_negative { -value } else { value }), 0.0));
    };

    let signed = |real: f64| Number::Real(if is_negative { -real } else { real });
    let digit_count = unsigned.len() - 1;
    if digit_count <= MOST_EXACT_DIGITS {
        // Both parts of this quotient are exact, so it is the nearest double.
        let real = value as f64 / POWERS_OF_TEN[places];
        // 10^-places, without a second division.
        let last_place = POWERS_OF_TEN[15 - places] * 1e-15;
        return Some((signed(real), last_place));
    }
    if mark != b'.' {
        return None;
    }
    let real: f64 = str::from_utf8(unsigned).ok()?.parse().ok()?;
    (real < LARGEST_REAL).then_some((signed(real), f64::MIN_POSITIVE))
}

/// Reads the last `len` of eight bytes, all at once as one 64-bit word whose lowest byte is the
/// first. Cells differ in length at random, so this has no branch on it.
#[inline(always)]
fn in_one_word(bytes: [u8; 8], len: usize, mark: u8) -> Option<Digits> {
    /// Times a byte, it gives that byte in each of the eight places.
    const EACH: u64 = 0x0101_0101_0101_0101;

    // Each digit becomes its value, and the bytes before the cell become leading zeros.
    let in_cell = u64::MAX << (64 - 8 * len);
    let mut values = (u64::from_le_bytes(bytes) ^ (EACH * b'0' as u64)) & in_cell;

    // The top bit of each byte that is past 9, since 10 + 0x76 is 0x80.
    let non_digits = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    // This is 8 where all are digits.
    let mark_at = non_digits.trailing_zeros() as usize / 8;
    if non_digits != 0 {
        if !non_digits.is_power_of_two() || bytes[mark_at] != mark || len == 1 {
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

/// Reads a cell of any length. Past [`MOST_INTEGER_DIGITS`] the value wraps, and is not used.
fn one_by_one(bytes: &[u8], mark: u8) -> Option<Digits> {
    if bytes.is_empty() {
        return None;
    }
    let mut value = 0i64;
    let mut places = None;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            _ if byte == mark && places.is_none() && at > 0 => places = Some(bytes.len() - 1 - at),
            _ => return None,
        }
    }
    Some(Digits { value, places })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(5000))]

        #[test]
        fn whatever_is_read_is_what_the_careful_reader_reads(before in ".{0,9}", cell in "-?[0-9]{0,6}[.:/é]?[0-9]{0,5}|-?[0-9.]{7,22}") {
            let text = format!("{before}{cell}\n");
            let got = read(text.as_bytes(), before.len()..text.len() - 1, b'.').map(|(number, _)| number);
            let want = Number::parse(&cell).ok();
            prop_assert!(got == want || got.is_none() && (cell.len() > 16 || cell.trim_start_matches('-').starts_with('.')), "{got:?}");
        }
    }
}
