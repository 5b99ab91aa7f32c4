//! Bare numbers, read quickly: digits with at most a minus sign and one decimal mark.

use std::ops::Range;

use crate::cli::number::Number;

const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The number at `cell` of `text`, and the value of its last decimal place.
#[inline(always)]
pub(super) fn read(text: &[u8], cell: Range<usize>, mark: u8) -> Option<(Number, f64)> {
    let is_negative = text[cell.start] == b'-';
    let unsigned = text.get(cell.start + usize::from(is_negative)..cell.end)?;
    let (digits, places) = match text[..cell.end].last_chunk() {
        Some(&last) if (1..=8).contains(&unsigned.len()) => {
            in_one_word(last, unsigned.len(), mark)?
        }
        _ => one_by_one(unsigned, mark)?,
    };
    let Some(places) = places else {
        return (unsigned.len() <= 18)
            .then(|| (Number::Integer(if is_negative { -digits } else { digits }), 0.0));
    };
    let (real, place) = if unsigned.len() <= 16 {
        // Both parts of this quotient are exact, so it is the nearest double.
        (digits as f64 / POWERS[places], POWERS[15 - places] * 1e-15)
    } else {
        // From 2^53 on, the careful reader keeps a whole number exactly.
        let real = str::from_utf8(unsigned).ok().filter(|_| mark == b'.')?.parse().ok();
        (real.filter(|&real: &f64| real < 9e15)?, f64::MIN_POSITIVE)
    };
    Some((Number::Real(if is_negative { -real } else { real }), place))
}

/// The digits of the last `len` of eight bytes, and how many follow the mark. Cells differ in
/// length at random, so this has no branch on it.
#[inline(always)]
fn in_one_word(bytes: [u8; 8], len: usize, mark: u8) -> Option<(i64, Option<usize>)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut values = (u64::from_le_bytes(bytes) ^ (EACH * 0x30)) & (u64::MAX << (64 - 8 * len));
    // The top bit of each byte that is past 9.
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let at = others.trailing_zeros() as usize / 8;
    if others != 0 {
        if !others.is_power_of_two() || bytes[at] != mark || len == 1 {
            return None;
        }
        let before = (1 << (8 * at)) - 1;
        values = (values & before) << 8 | values & (!before << 8);
    }
    let pairs = (values.wrapping_mul(10) + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let digits = fours.wrapping_mul(10_000).wrapping_add(fours >> 32) as u32;
    Some((digits.into(), 7usize.checked_sub(at)))
}

/// Likewise for any length. Past 18 digits the value is of no use.
fn one_by_one(bytes: &[u8], mark: u8) -> Option<(i64, Option<usize>)> {
    let (mut digits, mut places) = (0i64, None);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            _ if byte == mark && places.is_none() && at > 0 => places = Some(bytes.len() - 1 - at),
            _ => return None,
        }
    }
    (!bytes.is_empty()).then_some((digits, places))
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
