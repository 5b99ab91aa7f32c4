//! The sum to divide.

use super::Request;
use crate::budget::Limits;
use crate::decimal::{self, Decimal, MOST_PLACES};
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
        let text = || quoted(&request.payment);
        if places > MOST_PLACES {
            let problem =
                format_args!("{places} places, and the limit is {MOST_PLACES}; use fewer");
            return Err(Error::limit(
                "decimals",
                problem,
                Excess::new("places", MOST_PLACES.into(), places.into()),
            ));
        }
        if payment.places() > places {
            let (text, needed) = (text(), payment.places());
            let problem = format_args!("{text} needs {needed} places, but `decimals` is {places}");
            return Err(Error::invalid("payment", problem));
        }
        let digits = limits.digits.min(Limits::MOST_DIGITS);
        let Some(units) = payment.in_units(places).filter(|&units| units < 10u128.pow(digits))
        else {
            let (text, advice) = (text(), "use fewer places, or a larger unit");
            let problem = format!(
                "{text} needs more than {digits} digits at {places} decimal places; {advice}"
            );
            return Err(Error::limit("payment", problem, payment.too_many_digits(places, digits)));
        };
        Ok(Self { negative: payment.negative, units, places })
    }

    /// Writes a part of the payment, with its sign.
    pub fn write(&self, units: u128) -> String {
        let mut text = decimal::write_fixed(units, self.places);
        if self.negative && units > 0 {
            text.insert(0, '-');
        }
        text
    }
}
