//! The amounts that are settled up, as whole numbers of one unit.

use std::fmt::Display;

use super::payment::{check_fits, check_places};
use crate::budget::Limits;
use crate::decimal::{Decimal, Scaled, write_fixed};
use crate::error::Result;

/// Amounts in units of `10^-places`. Their sizes add up to less than 10^38.
pub(super) struct Amounts {
    pub units: Vec<i128>,
    pub places: u32,
}

/// One of the request's lists of amounts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Contributions,
    Balances,
    Expenses,
}

impl List {
    pub fn field(self) -> &'static str {
        match self {
            Self::Contributions => "contributions",
            Self::Balances => "balances",
            Self::Expenses => "expenses",
        }
    }
}

/// The field that holds the amount at a position of a list.
struct Entry(List, usize);

impl Display for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self(list, position) = *self;
        let suffix = if list == List::Expenses { ".amount" } else { "" };
        write!(formatter, "{}[{position}]{suffix}", list.field())
    }
}

impl Amounts {
    /// `decimals` defaults to the most places that any of the `texts` is written with.
    pub fn parse<'a>(
        texts: impl ExactSizeIterator<Item = &'a String> + Clone,
        list: List,
        decimals: Option<u32>,
        limits: &Limits,
    ) -> Result<Self> {
        let mut amounts = Vec::with_capacity(texts.len());
        for (position, text) in texts.clone().enumerate() {
            let entry = Entry(list, position);
            amounts.push(match list {
                List::Contributions => Decimal::parse_non_negative(text, entry)?,
                List::Balances | List::Expenses => Decimal::parse(text, entry)?,
            });
        }

        let written_places = amounts.iter().map(|amount| amount.written_places).max();
        let places = decimals.or(written_places).unwrap_or(0);
        check_places(places)?;
        for (position, (amount, text)) in amounts.iter_mut().zip(texts).enumerate() {
            check_fits(*amount, text, Entry(list, position), places)?;
            amount.exponent += places as i32;
        }

        let sizes = Scaled::new(&amounts, list.field(), limits)?.units;
        let signed = |(size, amount): (u128, Decimal)| {
            if amount.negative { -(size as i128) } else { size as i128 }
        };
        Ok(Self { units: sizes.into_iter().zip(amounts).map(signed).collect(), places })
    }

    /// The most characters in a sum of these amounts, or in a balance that comes of them.
    pub fn longest_text(&self) -> usize {
        let sizes: i128 = self.units.iter().map(|amount| amount.abs()).sum();
        write(-sizes, self.places).len()
    }
}

/// Writes `units * 10^-places` with exactly that many places.
pub(super) fn write(units: i128, places: u32) -> String {
    let mut text = write_fixed(units.unsigned_abs(), places);
    if units < 0 {
        text.insert(0, '-');
    }
    text
}
