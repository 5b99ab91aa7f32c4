//! What a payment is in proportion to, and the rate that follows, in whole numbers throughout.

use num_bigint::BigUint;

use crate::cli::arithmetic::{divide_rounded, in_units, ten_to};
use crate::decimal::{Decimal, write_fixed, write_short};
use crate::proto::payout::Bound;
use crate::proto::split_payment_request::Basis;
use crate::proto::{Payout, SplitPaymentRequest};

/// A rate has at least this many significant digits, unless fewer state it exactly.
const RATE_DIGITS: usize = 10;

/// Each person's contribution or surplus, as a fraction.
pub(in crate::cli) struct Claims {
    numerators: Vec<BigUint>,
    denominator: BigUint,
}

/// What is paid for each unit of claim.
pub(super) struct Rate {
    pub decimal: String,
    pub is_exact: bool,
}

impl Claims {
    /// `request` is one that the server has accepted.
    pub fn new(request: &SplitPaymentRequest) -> Self {
        let (contributions, unit) = in_one_unit(request.contributions.iter().map(String::as_str));
        if request.basis() == Basis::Contribution {
            return Self { numerators: contributions, denominator: unit };
        }
        let portion = |person: usize| request.portions.get(person).map_or("1", String::as_str);
        let of_payer = if request.payer_portion.is_empty() { "1" } else { &request.payer_portion };
        let (portions, _) = in_one_unit((0..contributions.len()).map(portion).chain([of_payer]));
        let pool: BigUint = contributions.iter().sum();
        let all_portions: BigUint = portions.iter().sum();

        // Each used `portion / all_portions` of the pool. Times `all_portions`, that is whole.
        let mut numerators = Vec::with_capacity(contributions.len());
        for (contribution, portion) in contributions.iter().zip(&portions) {
            let given = contribution * &all_portions;
            let used = portion * &pool;
            numerators.push(if given > used { given - used } else { BigUint::ZERO });
        }
        Self { numerators, denominator: unit * all_portions }
    }

    pub fn is_nothing(&self, person: usize) -> bool {
        self.numerators[person] == BigUint::ZERO
    }

    /// The sum of these people's claims, to the nearest of so many decimal places.
    pub(super) fn rounded_sum(&self, people: &[usize], places: u32) -> String {
        let sum: BigUint = people.iter().map(|&person| &self.numerators[person]).sum();
        write_fixed(divide_rounded(sum * ten_to(places), &self.denominator), places)
    }

    /// The rate at which `sum` pays those whom no bound holds. There is none if they have no claims.
    pub(super) fn rate(&self, sum: &str, payouts: &[Payout]) -> Option<Rate> {
        let mut claimed = BigUint::ZERO;
        for (claim, payout) in self.numerators.iter().zip(payouts) {
            if payout.bound() == Bound::Unspecified {
                claimed += claim;
            }
        }
        if claimed == BigUint::ZERO {
            return None;
        }
        let (units, unit) = in_one_unit([sum]);
        let numerator = units.first()? * &self.denominator;
        let denominator = claimed * unit;

        let length = |number: &BigUint| number.to_string().len();
        let places = (RATE_DIGITS + length(&denominator)).saturating_sub(length(&numerator)) as u32;
        let scaled = numerator * ten_to(places);
        let is_exact = &scaled % &denominator == BigUint::ZERO;
        let nearest = divide_rounded(scaled, &denominator);
        let digits =
            if is_exact { write_short(nearest, places) } else { write_fixed(nearest, places) };
        let sign = if sum.starts_with('-') { "-" } else { "" };
        Some(Rate { decimal: format!("{sign}{digits}"), is_exact })
    }
}

/// The magnitudes of some decimals as whole numbers of one unit, and how many of it make 1.
fn in_one_unit<'a>(texts: impl IntoIterator<Item = &'a str>) -> (Vec<BigUint>, BigUint) {
    let decimals: Vec<_> = texts.into_iter().map(|text| Decimal::parse(text, "").ok()).collect();
    let places = decimals.iter().flatten().map(|decimal| decimal.places()).max().unwrap_or(0);
    let units = |decimal| in_units(decimal, places);
    let all = decimals.into_iter().map(|decimal| decimal.map(units).unwrap_or_default());
    (all.collect(), ten_to(places))
}
