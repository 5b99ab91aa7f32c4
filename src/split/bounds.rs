//! Caps and a minimum: who gets a fixed sum, and what the rest divide.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;

use super::payment::check_fits;
use super::{Bound, CHUNK, Request, Wide};
use crate::budget::{Cost, Workers, rates};
use crate::decimal::Decimal;
use crate::error::{Result, one_each_or_none};

#[derive(Default)]
pub(super) struct Bounds {
    /// In the payment's units. A cap too large for those is none.
    caps: Vec<Option<u128>>,
    minimum: Option<Minimum>,
}

/// A fraction of the payment's units, since a minimum may have more places than the payouts.
struct Minimum {
    numerator: BigUint,
    denominator: BigUint,
}

/// What a contributor gets where a bound decides it.
#[derive(Clone, Copy)]
pub(super) struct Fixed {
    pub units: u128,
    pub bound: Bound,
}

/// A payment, parted into the fixed sums and the rest.
pub(super) struct Division {
    pub payment: u128,
    /// One for each contributor, or none at all.
    fixed: Vec<Option<Fixed>>,
    /// What is left for those with no fixed sum.
    pub rest: u128,
    /// The sum of their claims.
    pub claims: Wide,
}

impl Division {
    pub fn fixed(&self, contributor: usize) -> Option<Fixed> {
        self.fixed.get(contributor).copied().flatten()
    }

    /// Holds to its cap each contributor who would reach it. Each that is held leaves more for
    /// the others, so `capped` must start with those whose caps are reached first.
    fn apply_caps(&mut self, capped: &[Capped]) {
        for &Capped { contributor, claim, cap } in capped {
            let reaches_cap = claim * Wide::from(self.rest) >= Wide::from(cap) * self.claims;
            if reaches_cap && self.fixed(contributor).is_none() {
                self.fixed[contributor] = Some(Fixed { units: cap, bound: Bound::Capped });
                self.rest -= cap;
                self.claims -= claim;
            }
        }
    }
}

/// A contributor with both a claim and a cap.
struct Capped {
    contributor: usize,
    claim: Wide,
    cap: u128,
}

impl Capped {
    /// Orders by `cap / claim`: the rate of payment at which the cap is reached.
    fn by_rate(&self, other: &Self) -> Ordering {
        (Wide::from(self.cap) * other.claim).cmp(&(Wide::from(other.cap) * self.claim))
    }
}

impl Bounds {
    pub fn parse(request: &Request, places: u32) -> Result<Self> {
        one_each_or_none("caps", request.caps.len(), request.contributions.len())?;
        let minimum = match &request.minimum {
            Some(text) => Some(Minimum::parse(text, places)?),
            None => None,
        };
        let mut caps = Vec::with_capacity(request.caps.len());
        for (contributor, text) in request.caps.iter().enumerate() {
            caps.push(parse_cap(text, contributor, places)?);
        }
        Ok(Self { caps, minimum })
    }

    pub fn cost(&self, contributors: usize) -> Cost {
        if self.caps.is_empty() && self.minimum.is_none() {
            return Cost::default();
        }
        let caps = self.caps.len() as f64;
        let sorting = rates::SPLIT_CAP * (caps * (caps + 1.0).log2());
        sorting + rates::SPLIT_BOUNDED * contributors as f64
    }

    /// Divides once under the caps. With a minimum, it then drops whoever fell short of that, and
    /// divides again.
    pub fn divide(
        &self,
        payment: u128,
        contributors: usize,
        claim: &impl Fn(usize) -> Wide,
        workers: &Workers,
    ) -> Result<Division> {
        let capped = self.capped_in_order(claim, workers)?;
        let divide_around = |fixed: Vec<Option<Fixed>>| {
            let mut division = Division { payment, fixed, rest: payment, claims: Wide::ZERO };
            let sharers = (0..contributors).filter(|&i| division.fixed(i).is_none());
            division.claims = sharers.map(claim).sum();
            division.apply_caps(&capped);
            division
        };

        let mut division = divide_around(vec![None; self.caps.len()]);
        if let Some(minimum) = &self.minimum {
            workers.check()?;
            division = divide_around(minimum.dropped(&division, contributors, claim));
        }
        workers.check()?;
        Ok(division)
    }

    fn capped_in_order(
        &self,
        claim: &impl Fn(usize) -> Wide,
        workers: &Workers,
    ) -> Result<Vec<Capped>> {
        let mut capped = Vec::new();
        for (contributor, &cap) in self.caps.iter().enumerate() {
            let Some(cap) = cap else { continue };
            let claim = claim(contributor);
            if !claim.is_zero() {
                capped.push(Capped { contributor, claim, cap });
            }
        }
        sort_by_rate(&mut capped, workers)?;
        Ok(capped)
    }
}

fn parse_cap(text: &str, contributor: usize, places: u32) -> Result<Option<u128>> {
    if text.is_empty() {
        return Ok(None);
    }
    let field = format_args!("caps[{contributor}]");
    let cap = Decimal::parse_non_negative(text, field)?;
    check_fits(cap, text, field, places)?;
    Ok(cap.in_units(places))
}

/// Sorts in steps, with a look at the cancel flag between them.
fn sort_by_rate(capped: &mut [Capped], workers: &Workers) -> Result<()> {
    if capped.len() <= CHUNK {
        capped.sort_unstable_by(Capped::by_rate);
        return workers.check();
    }
    let (lower, _, upper) = capped.select_nth_unstable_by(capped.len() / 2, Capped::by_rate);
    sort_by_rate(lower, workers)?;
    sort_by_rate(upper, workers)
}

impl Minimum {
    fn parse(text: &str, places: u32) -> Result<Self> {
        let minimum = Decimal::parse_non_negative(text, "minimum")?;
        let shift = minimum.exponent + places as i32;
        let ten_to = |power: i32| BigUint::from(10u8).pow(power.max(0) as u32);
        Ok(Self { numerator: ten_to(shift) * minimum.digits, denominator: ten_to(-shift) })
    }

    /// The minimum times `scale`, rounded up.
    fn times(&self, scale: Wide) -> Wide {
        let scale = BigUint::from_bytes_le(&scale.as_le_bytes());
        let product = (&self.numerator * scale).div_ceil(&self.denominator);
        Wide::try_from_le_slice(&product.to_bytes_le()).unwrap_or(Wide::MAX)
    }

    /// A fixed sum of nothing for each who has a claim, and gets less than this in `division`.
    fn dropped(
        &self,
        division: &Division,
        contributors: usize,
        claim: &impl Fn(usize) -> Wide,
    ) -> Vec<Option<Fixed>> {
        let least_units = self.times(Wide::ONE);
        // A part is `claim * rest / claims`. Both sides are multiplied by `claims`, to stay whole.
        let least_product = self.times(division.claims);
        let rest = Wide::from(division.rest);
        let is_dropped = |contributor| match division.fixed(contributor) {
            // A cap of zero leaves the minimum nothing to decide.
            Some(Fixed { units, .. }) => units > 0 && Wide::from(units) < least_units,
            None => {
                let claim = claim(contributor);
                !claim.is_zero() && claim * rest < least_product
            }
        };
        let nothing = Fixed { units: 0, bound: Bound::BelowMinimum };
        (0..contributors).map(|contributor| is_dropped(contributor).then_some(nothing)).collect()
    }
}
