//! Settling up: from what each put in, or is owed, to balances and transfers.

use super::bounds::Bounds;
use super::payment::{check_fits, check_places};
use super::{Payout, Request, Split, Transfer, Wide, circles, rounding, transfers};
use crate::budget::{Cost, Grant, Limits, Workers, rates};
use crate::decimal::{Decimal, Scaled, write_fixed};
use crate::error::{Error, Result, one_each_or_none};

pub(crate) struct Settlement {
    amounts: Amounts,
    /// How much each used, where the amounts are contributions and not yet balances.
    portions: Option<Vec<u128>>,
    /// The most people among whom every subset is tried.
    most_tried: usize,
    pub grant: Grant,
}

impl Settlement {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let given =
            if request.balances.is_empty() { Given::Contributions } else { Given::Balances };
        let count = given.texts(request).len();
        if count == 0 {
            return Err(Error::invalid(
                "contributions",
                "is empty; give at least one, or balances",
            ));
        }
        Limits::check_length(given.field(), "contributors", count, limits.contributors)?;
        one_each_or_none("names", request.names.len(), count)?;
        one_each_or_none("portions", request.portions.len(), count)?;

        let amounts = Amounts::parse(request, given, limits)?;
        let portions = match given {
            Given::Contributions => Some(parse_portions(request, limits)?),
            Given::Balances => {
                amounts.check_they_cancel()?;
                None
            }
        };

        let fixed_cost = cost_besides_circles(&amounts, &request.names);
        let cost_of_trying = |people: usize| fixed_cost + circles::cost(people);
        let most_tried = (0..=count.min(circles::MOST_PEOPLE))
            .rfind(|&people| limits.allow(&cost_of_trying(people)))
            .unwrap_or(0);
        let advice = "send fewer people, or use fewer decimal places";
        let grant = limits.grant("settle", &cost_of_trying(most_tried), advice)?;
        Ok(Self { amounts, portions, most_tried, grant })
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Split> {
        let balances = self.balances(names, workers)?;
        let found = transfers::find(&balances, names, self.most_tried, workers)?;

        let payout = |&balance: &i128| Payout {
            amount: self.amounts.write(balance),
            share: 0.0,
            bound: None,
        };
        let transfer = |debt: &transfers::Debt| Transfer {
            sender: debt.sender as u32,
            receiver: debt.receiver as u32,
            amount: self.amounts.write(debt.units),
        };
        Ok(Split {
            payouts: balances.iter().map(payout).collect(),
            leftover: self.amounts.write(0),
            transfers: found.debts.iter().map(transfer).collect(),
            proved_fewest: found.is_proved_fewest,
        })
    }

    /// What each put in, less their part of all that was put in.
    fn balances(&self, names: &[String], workers: &Workers) -> Result<Vec<i128>> {
        let paid = &self.amounts.units;
        let Some(portions) = &self.portions else { return Ok(paid.clone()) };
        let pool = paid.iter().sum::<i128>() as u128;
        let portion = |person: usize| Wide::from(portions[person]);

        let division = Bounds::default().divide(pool, paid.len(), &portion, workers)?;
        let mut used = rounding::parts(&division, paid.len(), &portion, workers)?;
        let leftover = pool - rounding::total(&used);
        rounding::hand_out(leftover as usize, &portion, names, &mut used);
        Ok(paid.iter().zip(used).map(|(paid, used)| paid - used.units as i128).collect())
    }
}

/// Which list of the request has the amounts.
#[derive(Clone, Copy)]
enum Given {
    Contributions,
    Balances,
}

impl Given {
    fn field(self) -> &'static str {
        match self {
            Self::Contributions => "contributions",
            Self::Balances => "balances",
        }
    }

    fn texts(self, request: &Request) -> &[String] {
        match self {
            Self::Contributions => &request.contributions,
            Self::Balances => &request.balances,
        }
    }

    fn parse(self, text: &str, person: usize) -> Result<Decimal> {
        let entry = format_args!("{}[{person}]", self.field());
        match self {
            Self::Contributions => Decimal::parse_non_negative(text, entry),
            Self::Balances => Decimal::parse(text, entry),
        }
    }
}

/// One amount for each person, in units of `10^-places`. Their sizes add up to less than 10^38.
struct Amounts {
    units: Vec<i128>,
    places: u32,
}

impl Amounts {
    fn parse(request: &Request, given: Given, limits: &Limits) -> Result<Self> {
        let field = given.field();
        let texts = given.texts(request);
        let mut amounts = Vec::with_capacity(texts.len());
        for (person, text) in texts.iter().enumerate() {
            amounts.push(given.parse(text, person)?);
        }

        let written_places = amounts.iter().map(|amount| amount.written_places).max();
        let places = request.decimals.or(written_places).unwrap_or(0);
        check_places(places)?;
        for (person, amount) in amounts.iter_mut().enumerate() {
            check_fits(*amount, &texts[person], format_args!("{field}[{person}]"), places)?;
            amount.exponent += places as i32;
        }

        let sizes = Scaled::new(&amounts, field, limits)?.units;
        let signed = |(size, amount): (u128, Decimal)| {
            if amount.negative { -(size as i128) } else { size as i128 }
        };
        Ok(Self { units: sizes.into_iter().zip(amounts).map(signed).collect(), places })
    }

    fn check_they_cancel(&self) -> Result<()> {
        let sum: i128 = self.units.iter().sum();
        if sum == 0 {
            return Ok(());
        }
        let problem = format!("add up to {}, and not to zero", self.write(sum));
        Err(Error::invalid("balances", problem))
    }

    fn write(&self, units: i128) -> String {
        let sign = if units < 0 { "-" } else { "" };
        format!("{sign}{}", write_fixed(units.unsigned_abs(), self.places))
    }
}

fn parse_portions(request: &Request, limits: &Limits) -> Result<Vec<u128>> {
    if request.portions.is_empty() {
        return Ok(vec![1; request.contributions.len()]);
    }
    let portions = Scaled::parse(&request.portions, "portions", limits)?;
    if portions.total == 0 {
        return Err(Error::invalid("portions", "are all zero; someone must have used some"));
    }
    Ok(portions.units)
}

fn cost_besides_circles(amounts: &Amounts, names: &[String]) -> Cost {
    let people = amounts.units.len();
    let largest_debt: i128 = amounts.units.iter().map(|amount| amount.abs()).sum();
    let amount_bytes = amounts.write(-largest_debt).len() as f64;
    let name_bytes: usize = names.iter().map(String::len).sum();

    // Each person has a balance, and at most one transfer.
    let each = rates::SETTLED_PERSON + rates::SPLIT_DIGIT * (2.0 * amount_bytes);
    each * people as f64 + transfers::cost(people) + rates::REPLY_BYTE * name_bytes as f64
}
