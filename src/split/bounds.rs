//! Caps and a minimum: who gets a fixed sum, and what the rest divide.

use num_bigint::BigUint;
use num_integer::Integer;

use super::{CHUNK, Request, Wide};
use crate::budget::{Cost, Workers, rates};
use crate::decimal::Decimal;
use crate::error::{Error, Result, one_each_or_none, quoted};

#[derive(Default)]
pub(super) struct Bounds {
    /// In the payment's units. A cap too large for those is none.
    caps: Vec<Option<u128>>,
    /// In the same units, as a fraction.
    minimum: Option<(BigUint, BigUint)>,
}

pub(super) struct Division {
    pub payment: u128,
    /// For each contributor, or none: its cap if that binds, and nothing if it is dropped.
    fixed: Vec<Option<u128>>,
    /// What the others divide, and the sum of their claims.
    pub rest: u128,
    pub claims: Wide,
}

impl Division {
    pub fn fixed(&self, contributor: usize) -> Option<u128> {
        self.fixed.get(contributor).copied().flatten()
    }
}

impl Bounds {
    pub fn parse(request: &Request, places: u32) -> Result<Self> {
        one_each_or_none("caps", request.caps.len(), request.contributions.len())?;
        let cap = |(i, text): (usize, &String)| {
            let field = format_args!("caps[{i}]");
            match Some(text)
                .filter(|text| !text.is_empty())
                .map(|text| Decimal::parse_non_negative(text, field))
                .transpose()?
            {
                Some(cap) if cap.places() > places => {
                    let problem = format_args!(
                        "{} needs {} places, but `decimals` is {places}",
                        quoted(text),
                        cap.places()
                    );
                    Err(Error::invalid(field, problem))
                }
                cap => Ok(cap.and_then(|cap| cap.in_units(places))),
            }
        };
        let fraction = |Decimal { digits, exponent, .. }| {
            let (shift, ten_to) = (exponent + places as i32, |power: i32| {
                BigUint::from(10u8).pow(power.max(0) as u32)
            });
            (ten_to(shift) * digits, ten_to(-shift))
        };
        let minimum = request
            .minimum
            .as_ref()
            .map(|text| Decimal::parse_non_negative(text, "minimum"))
            .transpose()?;
        Ok(Self {
            caps: request.caps.iter().enumerate().map(cap).collect::<Result<_>>()?,
            minimum: minimum.map(fraction),
        })
    }

    pub fn cost(&self, count: usize) -> Cost {
        let (caps, is_bounded) =
            (self.caps.len() as f64, self.minimum.is_some() || !self.caps.is_empty());
        rates::SPLIT_CAP * (caps * (caps + 1.0).log2())
            + rates::SPLIT_BOUNDED * if is_bounded { count as f64 } else { 0.0 }
    }

    pub fn divide(
        &self,
        payment: u128,
        count: usize,
        claim: &impl Fn(usize) -> Wide,
        workers: &Workers,
    ) -> Result<Division> {
        // A cap binds once the rate reaches the cap over the claim, and each that binds raises the rate.
        let capped =
            self.caps.iter().enumerate().filter_map(|(i, cap)| Some((claim(i), (*cap)?, i)));
        let mut capped: Vec<_> = capped.filter(|(claim, ..)| !claim.is_zero()).collect();
        sort(&mut capped, &|a, b| (Wide::from(a.1) * b.0).cmp(&(Wide::from(b.1) * a.0)), workers)?;
        let fill = |fixed: Vec<Option<u128>>| {
            let mut division = Division { payment, fixed, rest: payment, claims: Wide::ZERO };
            division.claims = (0..count).filter(|&i| division.fixed(i).is_none()).map(claim).sum();
            for &(claim, cap, i) in &capped {
                if division.fixed(i).is_none()
                    && claim * Wide::from(division.rest) >= Wide::from(cap) * division.claims
                {
                    (division.fixed[i], division.rest, division.claims) =
                        (Some(cap), division.rest - cap, division.claims - claim);
                }
            }
            workers.check().map(|()| division)
        };
        let first = fill(vec![None; self.caps.len()])?;
        let Some((above, below)) = &self.minimum else { return Ok(first) };
        let least = |scale: Wide| {
            let least = (above * BigUint::from_bytes_le(&scale.as_le_bytes())).div_ceil(below);
            Wide::try_from_le_slice(&least.to_bytes_le()).unwrap_or(Wide::MAX)
        };
        let (least_cap, least_product, rest) =
            (least(Wide::ONE), least(first.claims), Wide::from(first.rest));
        let is_short = |i| {
            first
                .fixed(i)
                .map_or_else(|| claim(i) * rest < least_product, |cap| Wide::from(cap) < least_cap)
        };
        fill((0..count).map(|i| is_short(i).then_some(0)).collect())
    }
}

/// Sorts in steps, with a look at the cancel flag between them.
fn sort<T>(
    items: &mut [T],
    order: &impl Fn(&T, &T) -> std::cmp::Ordering,
    workers: &Workers,
) -> Result<()> {
    if items.len() <= CHUNK {
        items.sort_unstable_by(order);
        return workers.check();
    }
    let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, order);
    [lower, upper].into_iter().try_for_each(|half| sort(half, order, workers))
}
