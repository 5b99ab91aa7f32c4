//! Where a share falls among sorted values, and the exact decimal that stands there.

use std::cmp::Ordering;
use std::fmt::Display;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;

use crate::decimal::{Decimal, write_short};
use crate::error::{Error, Result, quoted};

/// Where share p falls among n sorted values. The names are NumPy's. All but `InvertedCdf` look at
/// position p (n - 1), counted from 0 and worked out exactly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuantileMethod {
    /// In proportion between the two neighbours, as in R and spreadsheets.
    #[default]
    Linear,
    /// The least value that at least p n values are at most: the nearest rank.
    InvertedCdf,
    /// The lower neighbour.
    Lower,
    /// The higher neighbour.
    Higher,
    /// The nearer neighbour; halfway, the one at an even position.
    Nearest,
    /// The mean of the two neighbours.
    Midpoint,
}

/// A number from 0 to 1, in units of `10^-places`.
#[derive(Debug, Clone)]
pub(crate) struct Share {
    units: BigUint,
    places: u32,
}

fn ten_to(power: u32) -> BigUint {
    BigUint::from(10u8).pow(power)
}

impl Share {
    const ZERO: Self = Self { units: BigUint::ZERO, places: 0 };

    /// Reads "0.95" or "95%". An error names `field`.
    pub fn parse(text: &str, field: impl Display) -> Result<Self> {
        let percentage = text.strip_suffix('%');
        let number = Decimal::parse_non_negative(percentage.unwrap_or(text), &field)?;
        let exponent = if percentage.is_some() { number.exponent - 2 } else { number.exponent };
        let places = (-exponent).max(0) as u32;
        let units = ten_to(exponent.max(0) as u32) * number.digits;
        if units <= ten_to(places) {
            return Ok(Self { units, places });
        }

        let mut problem = format!("{} is not a share from 0 to 1", quoted(text));
        let is_at_most_100 = units <= ten_to(places + 2);
        if percentage.is_none() && is_at_most_100 {
            problem += &format!("; for a percentage, write {text}%");
        }
        Err(Error::invalid(field, problem))
    }

    /// How many of the largest values decide this quantile by any method, among `count` or fewer.
    #[cfg(feature = "cli")]
    pub fn largest_needed(&self, count: usize) -> usize {
        count - self.spot(count.max(1), QuantileMethod::Lower).lower
    }

    /// Where this share falls among `count` sorted values.
    fn spot(&self, count: usize, method: QuantileMethod) -> Spot {
        let one = ten_to(self.places);
        let (whole, rest) = (&self.units * (count - 1)).div_rem(&one);
        let lower = position(whole);
        let is_between = rest != BigUint::ZERO;
        match method {
            QuantileMethod::InvertedCdf => {
                let rank = position((&self.units * count).div_ceil(&one));
                Spot::at(rank.saturating_sub(1))
            }
            _ if !is_between => Spot::at(lower),
            QuantileMethod::Linear => {
                Spot { lower, onward: Self { units: rest, places: self.places } }
            }
            QuantileMethod::Midpoint => {
                Spot { lower, onward: Self { units: 5u8.into(), places: 1 } }
            }
            QuantileMethod::Lower => Spot::at(lower),
            QuantileMethod::Higher => Spot::at(lower + 1),
            QuantileMethod::Nearest => match (rest * 2u8).cmp(&one) {
                Ordering::Less => Spot::at(lower),
                Ordering::Equal => Spot::at(lower.next_multiple_of(2)),
                Ordering::Greater => Spot::at(lower + 1),
            },
        }
    }

    /// The point this far from one number to another. Nothing between the two infinities.
    fn between(&self, lower: &str, upper: &str) -> Option<String> {
        match (lower, upper) {
            ("-inf", "inf") => return None,
            (infinite @ "-inf", _) | (_, infinite @ "inf") => return Some(infinite.to_owned()),
            _ => {}
        }
        let (low, low_places) = units_and_places(lower)?;
        let (high, high_places) = units_and_places(upper)?;

        let scale = |power| BigInt::from(ten_to(power));
        let places = low_places.max(high_places);
        let low = low * scale(places - low_places);
        let high = high * scale(places - high_places);
        let point = &low * scale(self.places) + (high - &low) * BigInt::from(self.units.clone());
        let sign = if point.sign() == Sign::Minus { "-" } else { "" };
        Some(format!("{sign}{}", write_short(point.magnitude(), places + self.places)))
    }
}

/// A place among sorted values: at a position, or part of the way from it to the next.
struct Spot {
    lower: usize,
    onward: Share,
}

impl Spot {
    fn at(position: usize) -> Self {
        Self { lower: position, onward: Share::ZERO }
    }

    fn upper(&self) -> usize {
        if self.onward.units == BigUint::ZERO { self.lower } else { self.lower + 1 }
    }
}

fn position(whole: BigUint) -> usize {
    usize::try_from(whole).expect("a share is at most 1")
}

/// Reads a decimal with no exponent, however long.
fn units_and_places(text: &str) -> Option<(BigInt, u32)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let units = [whole, fraction].concat().parse().ok()?;
    Some((units, fraction.len() as u32))
}

/// The quantiles of `count` values. `find` gives the values at some ascending positions, as text.
pub(crate) fn quantiles<E: From<Error>>(
    shares: &[Share],
    method: QuantileMethod,
    count: usize,
    check: &impl Fn() -> Result<()>,
    find: impl FnOnce(&[usize]) -> Result<Vec<String>, E>,
) -> Result<Vec<String>, E> {
    let mut spots = Vec::with_capacity(shares.len());
    for share in shares {
        check()?;
        spots.push(share.spot(count, method));
    }

    let mut positions: Vec<_> = spots.iter().flat_map(|spot| [spot.lower, spot.upper()]).collect();
    positions.sort_unstable();
    positions.dedup();
    let values = find(&positions)?;
    let value_at = |position| &values[positions.partition_point(|&other| other < position)];

    let mut quantiles = Vec::with_capacity(spots.len());
    for (i, spot) in spots.iter().enumerate() {
        check()?;
        let Some(value) = spot.onward.between(value_at(spot.lower), value_at(spot.upper())) else {
            let field = format_args!("quantiles[{i}]");
            return Err(Error::invalid(field, "falls between -inf and inf").into());
        };
        quantiles.push(value);
    }
    Ok(quantiles)
}
