//! The sum to divide, and the decimal places of the payouts.

use std::fmt::Display;

use super::Request;
use crate::budget::Limits;
use crate::decimal::{self, Decimal, MAX_PLACES};
use crate::error::{Error, Excess, Result, quoted};

/// The sum to divide, in the smallest unit that is paid out.
pub(super) struct Payment {
    negative: bool,
    pub units: u128,
    pub places: u32,
}

impl Payment {
    pub fn parse(request: &Request, limits: &Limits) -> Result<Self> {
        let payment = Decimal::parse(&request.payment, "payment")?;
        let places = request.decimals.unwrap_or(payment.written_places);
        check_places(places)?;
        check_fits(payment, &request.payment, "payment", places)?;

        let digits = limits.digits.min(Limits::MAX_DIGITS);
        let units = payment.in_units(places).filter(|&units| units < 10u128.pow(digits));
        let Some(units) = units else {
            let problem = format!(
                "{} needs more than {digits} digits at {places} decimal places; \
                 use fewer places, or a larger unit",
                quoted(&request.payment)
            );
            return Err(Error::limit("payment", problem, payment.too_many_digits(places, digits)));
        };
        Ok(Self { negative: payment.negative, units, places })
    }

    /// Writes a part of the payment, with its sign.
    pub fn write(&self, units: u128) -> String {
        let mut text = decimal::with_point(itoa::Buffer::new().format(units), self.places);
        if self.negative && units > 0 {
            text.insert(0, '-');
        }
        text
    }
}

/// Refuses payouts with more decimal places than a decimal may have.
pub(super) fn check_places(places: u32) -> Result<()> {
    if places <= MAX_PLACES {
        return Ok(());
    }
    let problem = format!("{places} places, and the limit is {MAX_PLACES}; use fewer");
    let excess = Excess::new("places", MAX_PLACES.into(), places.into());
    Err(Error::limit("decimals", problem, excess))
}

/// Refuses an amount, written as `text`, that payouts with so many places cannot hold.
pub(super) fn check_fits(
    amount: Decimal,
    text: &str,
    field: impl Display,
    places: u32,
) -> Result<()> {
    let needed = amount.places();
    if needed <= places {
        return Ok(());
    }
    let problem = format!(
        "{} has more decimal places than the payouts, which have {places}; \
         ask for {needed} or more decimals",
        quoted(text)
    );
    Err(Error::invalid(field, problem))
}
