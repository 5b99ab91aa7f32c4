//! Settling up: from what each put in, or is owed, to balances and transfers.

use super::bounds::Bounds;
use super::{
    Basis, Payout, Request, Rounding, Split, Transfer, Wide, circles, rounding, transfers,
};
use crate::budget::{Grant, Limits, Workers, rates};
use crate::decimal::{Decimal, MOST_PLACES, Scaled, write_fixed};
use crate::error::{Error, Excess, Result, one_each_or_none, quoted};

pub(crate) struct Settlement {
    /// What each put in, or else is owed, in units of `10^-places`.
    amounts: Vec<i128>,
    /// How much each used, or none where the amounts are balances.
    portions: Vec<u128>,
    places: u32,
    /// The most people among whom every subset is tried.
    most_tried: usize,
    pub grant: Grant,
}

fn write(units: i128, places: u32) -> String {
    format!("{}{}", if units < 0 { "-" } else { "" }, write_fixed(units.unsigned_abs(), places))
}

impl Settlement {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let has_balances = !request.balances.is_empty();
        let unused = [
            ("payment", !request.payment.is_empty(), "settle_up"),
            ("payer_portion", request.payer_portion.is_some(), "settle_up"),
            ("basis", request.basis != Basis::Surplus, "settle_up"),
            ("rounding", request.rounding != Rounding::Down, "settle_up"),
            ("caps", !request.caps.is_empty(), "settle_up"),
            ("minimum", request.minimum.is_some(), "settle_up"),
            ("contributions", has_balances && !request.contributions.is_empty(), "balances"),
            ("portions", has_balances && !request.portions.is_empty(), "balances"),
        ];
        if let Some((field, _, other)) = unused.into_iter().find(|&(_, is_set, _)| is_set) {
            return Err(Error::invalid(
                field,
                format_args!("does not go with `{other}`; leave it unset"),
            ));
        }
        let (field, texts) = if has_balances {
            ("balances", &request.balances)
        } else {
            ("contributions", &request.contributions)
        };
        let count = texts.len();
        if count == 0 {
            return Err(Error::invalid(field, "is empty; give at least one, or `balances`"));
        }
        Limits::check_length(field, "contributors", count, limits.contributors)?;
        one_each_or_none("names", request.names.len(), count)?;
        one_each_or_none("portions", request.portions.len(), count)?;
        let (amounts, places) = amounts(texts, field, request.decimals, limits)?;
        let portions = match amounts.iter().sum() {
            0 if has_balances => Vec::new(),
            off if has_balances => {
                return Err(Error::invalid(
                    field,
                    format_args!("add up to {}, and not to zero", write(off, places)),
                ));
            }
            _ if request.portions.is_empty() => vec![1; count],
            _ => Scaled::parse(&request.portions, "portions", limits)?.units,
        };
        if !has_balances && portions.iter().all(|&portion| portion == 0) {
            return Err(Error::invalid("portions", "are all zero; someone must have used some"));
        }

        let digits =
            write(-amounts.iter().map(|amount| amount.abs()).sum::<i128>(), places).len() as f64;
        let names = rates::REPLY_BYTE * request.names.iter().map(String::len).sum::<usize>() as f64;
        let rest = (rates::SETTLED_PERSON + rates::SPLIT_DIGIT * (2.0 * digits)) * count as f64
            + transfers::cost(count)
            + names;
        let most_tried = (0..=count.min(circles::MOST_PEOPLE))
            .rfind(|&people| limits.allow(&(rest + circles::cost(people))))
            .unwrap_or(0);
        let grant = limits.grant(
            "settle",
            &(rest + circles::cost(most_tried)),
            "send fewer people, or use fewer decimal places",
        )?;
        Ok(Self { amounts, portions, places, most_tried, grant })
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Split> {
        let mut balances = self.amounts.clone();
        if !self.portions.is_empty() {
            let (total, count) = (balances.iter().sum::<i128>() as u128, balances.len());
            let portion = |i: usize| Wide::from(self.portions[i]);
            let mut used = rounding::parts(
                &Bounds::default().divide(total, count, &portion, workers)?,
                count,
                &portion,
                workers,
            )?;
            let leftover = total - used.iter().map(|part| part.units).sum::<u128>();
            rounding::hand_out(leftover as usize, &portion, names, &mut used);
            balances
                .iter_mut()
                .zip(used)
                .for_each(|(balance, used)| *balance -= used.units as i128);
        }
        let (transfers, proved_fewest) =
            transfers::find(&balances, names, self.most_tried, workers)?;
        let transfer = |(sender, receiver, units)| Transfer {
            sender: sender as u32,
            receiver: receiver as u32,
            amount: write(units, self.places),
        };
        Ok(Split {
            payouts: balances
                .iter()
                .map(|&balance| Payout { amount: write(balance, self.places), share: 0.0 })
                .collect(),
            leftover: write(0, self.places),
            transfers: transfers.into_iter().map(transfer).collect(),
            proved_fewest,
        })
    }
}

/// The amounts in whole units, whose sizes add up to less than 10^38, and the places of the unit.
fn amounts(
    texts: &[String],
    field: &str,
    decimals: Option<u32>,
    limits: &Limits,
) -> Result<(Vec<i128>, u32)> {
    let parse = |(i, text): (usize, &String)| match field {
        "balances" => Decimal::parse(text, format_args!("{field}[{i}]")),
        _ => Decimal::parse_non_negative(text, format_args!("{field}[{i}]")),
    };
    let amounts: Vec<_> = texts.iter().enumerate().map(parse).collect::<Result<_>>()?;
    let places = decimals.or(amounts.iter().map(|amount| amount.written_places).max()).unwrap_or(0);
    if places > MOST_PLACES {
        let problem = format_args!("{places} places, and the limit is {MOST_PLACES}; use fewer");
        return Err(Error::limit(
            "decimals",
            problem,
            Excess::new("places", MOST_PLACES.into(), places.into()),
        ));
    } else if let Some(i) = amounts.iter().position(|amount| amount.places() > places) {
        let problem = format_args!(
            "{} needs {} places, but `decimals` is {places}",
            quoted(&texts[i]),
            amounts[i].places()
        );
        return Err(Error::invalid(format_args!("{field}[{i}]"), problem));
    }
    let sizes: Vec<_> = amounts
        .iter()
        .map(|&amount| Decimal { exponent: amount.exponent + places as i32, ..amount })
        .collect();
    let signed = |(units, amount): (u128, Decimal)| {
        if amount.negative { -(units as i128) } else { units as i128 }
    };
    Ok((
        Scaled::new(&sizes, field, limits)?.units.into_iter().zip(amounts).map(signed).collect(),
        places,
    ))
}
