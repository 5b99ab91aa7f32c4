//! The numbers of plain rows, taken from their values where possible without writing them out.

use super::kind::Kind;
use super::values::Value;
use crate::cli::input::format::digits;
use crate::cli::input::row::Stored;
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number};
use crate::cli::options::Mark;
use crate::machine::vectorised;

/// Ten to any power up to this is exact as a double.
const MOST_EXACT_PLACES: usize = 22;

/// What the careful reader would make of a value in the column of the numbers.
#[derive(Debug, Clone, Copy)]
pub(super) enum Figure {
    /// With the value of its last decimal place, which for a double is left to [`last_places`].
    Number(Number, f64),
    Empty,
    /// It has to be asked.
    Unknown,
}

impl Figure {
    #[inline(always)]
    pub fn of_double(real: f64) -> Self {
        // A larger one is kept as an integer, and NaN fails the comparison too.
        let is_plain = real.abs() < EXACT_IN_A_DOUBLE as f64;
        if is_plain { Self::Number(Number::Real(real), 0.0) } else { Self::Unknown }
    }

    #[inline(always)]
    pub fn of_integer(integer: i64) -> Self {
        Self::Number(Number::Integer(integer), 0.0)
    }

    /// `mark` is that of numbers in text. `text` is room in which to write.
    #[inline]
    pub fn of(kind: Kind, value: Value, mark: Mark, text: &mut String) -> Self {
        let quick = match (kind, value) {
            (_, Value::Null | Value::Bytes([])) => Some(Self::Empty),
            (Kind::Bare, Value::Double(real)) => Some(Self::of_double(real)),
            (Kind::Bare, Value::Int32(integer)) => Some(Self::of_integer(integer.into())),
            (Kind::Bare, Value::Int64(integer)) => Some(Self::of_integer(integer)),
            (Kind::Unsigned, Value::Int32(bits)) => Some(Self::of_integer((bits as u32).into())),
            (Kind::Unsigned, Value::Int64(bits @ 0..)) => Some(Self::of_integer(bits)),
            (Kind::Decimal { places }, Value::Int32(units)) => of_decimal(units.into(), places),
            (Kind::Decimal { places }, Value::Int64(units)) => of_decimal(units, places),
            _ => None,
        };
        quick.unwrap_or_else(|| of_text(kind, value, mark, text))
    }
}

fn of_decimal(units: i64, places: usize) -> Option<Figure> {
    if places == 0 {
        return Some(Figure::of_integer(units));
    }
    if places > MOST_EXACT_PLACES || units.unsigned_abs() >= EXACT_IN_A_DOUBLE {
        return None;
    }
    // Both parts of this quotient are exact, so it is the nearest double.
    let power = (0..places).fold(1.0, |power, _| power * 10.0);
    Some(Figure::Number(Number::Real(units as f64 / power), 1.0 / power))
}

fn of_text(kind: Kind, value: Value, mark: Mark, text: &mut String) -> Figure {
    let mark = match kind.write(value, text) {
        _ if text.is_empty() => return Figure::Unknown,
        Stored::Number => Mark::Point,
        Stored::Text => mark,
        _ => return Figure::Unknown,
    };
    match digits::read(text.as_bytes(), 0..text.len(), mark.symbol() as u8) {
        Some((number, last_place)) => Figure::Number(number, last_place),
        None => Figure::Unknown,
    }
}

/// The values of the last decimal places of doubles, added up: 0.01 for 1.25, and 0.1 for 7.0. This
/// is how far a total may be from their sum, so places past the eighth hardly count and are left out.
pub(super) fn last_places(reals: &[f64]) -> f64 {
    let mut sum = 0.0;
    let mut counted = 0;
    // A double's last place is 1 / `power` for the first power that makes it whole.
    for power in [1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8] {
        let whole = count_whole(reals, power);
        if whole > counted {
            sum += (whole - counted) as f64 / power;
            counted = whole;
        }
        if counted == reals.len() {
            break;
        }
    }
    sum
}

/// How many of the doubles are whole numbers once multiplied by `power`.
fn count_whole(reals: &[f64], power: f64) -> usize {
    vectorised(
        #[inline(always)]
        || {
            let mut count = 0;
            for real in reals {
                let scaled = real.abs() * power;
                let fraction = (scaled - scaled.round_ties_even()).abs();
                count += usize::from(fraction <= scaled * f64::EPSILON);
            }
            count
        },
    )
}

/// Adds up a term for each number, several at once.
#[inline(always)]
pub(super) fn sum_of<T: Copy>(numbers: &[T], term: impl Fn(T) -> f64) -> f64 {
    const LANES: usize = 8;
    vectorised(
        #[inline(always)]
        || {
            let (whole, rest) = numbers.as_chunks::<LANES>();
            let mut sums = [0.0; LANES];
            for numbers in whole {
                for lane in 0..LANES {
                    sums[lane] += term(numbers[lane]);
                }
            }
            sums.into_iter().chain(rest.iter().map(|&number| term(number))).sum()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_place_is_that_of_the_shortest_decimal() {
        for (real, want) in [(7.0, 0.1), (-1.25, 0.01), (1234.567, 0.001), (1.0 / 3.0, 0.0)] {
            assert_eq!(last_places(&[real]), want, "{real}");
        }
    }

    #[test]
    fn each_double_adds_its_own_last_place() {
        let sum = last_places(&[7.0, -1.25, 0.5, 1.0 / 3.0, 1234.567]);
        assert!((sum - 0.211).abs() < 1e-12, "{sum}");
    }
}
