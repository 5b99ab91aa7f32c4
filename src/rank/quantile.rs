//! Where a share falls among sorted values, and the exact decimal that stands there.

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
    pub fn parse(text: &str, field: impl std::fmt::Display) -> Result<Self> {
        let (number, shift) = text.strip_suffix('%').map_or((text, 0), |number| (number, 2));
        let Decimal { digits, exponent, .. } = Decimal::parse_non_negative(number, &field)?;
        let places = (shift - exponent).max(0) as u32;
        let units = ten_to((exponent - shift).max(0) as u32) * digits;
        if units > ten_to(places) {
            let hint = if shift == 0 && units <= ten_to(places + 2) {
                format!("; for a percentage, write {text}%")
            } else {
                String::new()
            };
            return Err(Error::invalid(
                field,
                format_args!("{} is not a share from 0 to 1{hint}", quoted(text)),
            ));
        }
        Ok(Self { units, places })
    }

    /// The position at or before this share of `count` values, and how far it is on to the next.
    fn place(&self, count: usize, method: QuantileMethod) -> (usize, Self) {
        let (one, index) = (ten_to(self.places), |whole: BigUint| {
            usize::try_from(whole).expect("a share is at most 1")
        });
        let (lower, rest) = (&self.units * (count - 1)).div_rem(&one);
        let (lower, is_between) = (index(lower), rest != BigUint::ZERO);
        let at = |position| (position, Self { units: BigUint::ZERO, places: 0 });
        match method {
            QuantileMethod::Linear => (lower, Self { units: rest, places: self.places }),
            QuantileMethod::InvertedCdf => {
                at(index((&self.units * count).div_ceil(&one)).saturating_sub(1))
            }
            QuantileMethod::Lower => at(lower),
            QuantileMethod::Higher => at(lower + usize::from(is_between)),
            QuantileMethod::Nearest => at(lower + usize::from(rest * 2u8 + lower % 2 > one)),
            QuantileMethod::Midpoint => {
                (lower, Self { units: (5 * u8::from(is_between)).into(), places: 1 })
            }
        }
    }

    /// The point this far from one number to another. Nothing between the two infinities.
    fn between(&self, lower: &str, upper: &str) -> Option<String> {
        let ((low, low_places), (high, high_places)) = match (lower, upper) {
            ("-inf", "inf") => return None,
            (infinite @ "-inf", _) | (_, infinite @ "inf") => return Some(infinite.to_owned()),
            _ => (exactly(lower)?, exactly(upper)?),
        };
        let (places, scale) = (low_places.max(high_places), |power| BigInt::from(ten_to(power)));
        let (low, high) = (low * scale(places - low_places), high * scale(places - high_places));
        let point = &low * scale(self.places) + (high - &low) * BigInt::from(self.units.clone());
        let sign = if point.sign() == Sign::Minus { "-" } else { "" };
        Some(format!("{sign}{}", write_short(point.magnitude(), places + self.places)))
    }
}

/// The units and the places of a decimal with no exponent, however long.
fn exactly(text: &str) -> Option<(BigInt, u32)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    Some(([whole, fraction].concat().parse().ok()?, fraction.len() as u32))
}

/// The quantiles of `count` values. `find` gives the values at some ascending positions, as text.
pub(crate) fn quantiles<E: From<Error>>(
    shares: &[Share],
    method: QuantileMethod,
    count: usize,
    mut check: impl FnMut() -> Result<()>,
    find: impl FnOnce(&[usize]) -> Result<Vec<String>, E>,
) -> Result<Vec<String>, E> {
    let places: Vec<_> = shares
        .iter()
        .map(|share| check().map(|()| share.place(count, method)))
        .collect::<Result<_>>()?;
    let ends =
        |(lower, on): &(usize, Share)| [*lower, lower + usize::from(on.units != BigUint::ZERO)];
    let mut positions: Vec<_> = places.iter().flat_map(ends).collect();
    positions.sort_unstable();
    positions.dedup();
    let values = find(&positions)?;
    let value = |(i, place): (usize, &(usize, Share))| {
        check()?;
        let [lower, upper] =
            ends(place).map(|end| &values[positions.partition_point(|&position| position < end)]);
        let nowhere =
            || Error::invalid(format_args!("quantiles[{i}]"), "falls between -inf and inf");
        Ok(place.1.between(lower, upper).ok_or_else(nowhere)?)
    };
    places.iter().enumerate().map(value).collect()
}
