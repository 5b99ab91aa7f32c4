//! Settling up: from what each paid, or is owed, to balances and transfers.

use super::amounts::{self, Amounts, List};
use super::expenses::Expenses;
use super::{CHUNK, Payout, Request, Solution, Transfer, circles, transfers};
use crate::budget::{Cost, Grant, Limits, Workers, rates};
use crate::decimal::Scaled;
use crate::error::{Error, Result, one_each_or_none};

pub(crate) struct Settlement {
    ledger: Ledger,
    /// Every amount is in units of `10^-places`.
    places: u32,
    /// The most people among whom every subset is tried.
    max_tried: usize,
    pub grant: Grant,
}

/// What the balances come from.
enum Ledger {
    Balances(Vec<i128>),
    Expenses(Expenses),
}

impl Settlement {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let list = list_given(request);
        let people = count_people(request, list, limits)?;
        let advice = match list {
            List::Expenses => "send fewer expenses or people, or use fewer decimal places",
            List::Contributions | List::Balances => {
                "send fewer people, or use fewer decimal places"
            }
        };
        let cost_of_adding_up = Expenses::cost_of_adding_up(&request.expenses);
        limits.check(&cost_of_adding_up, advice)?;

        let amounts = parse_amounts(request, list, limits)?;
        let places = amounts.places;
        let amount_bytes = amounts.longest_text();
        let ledger = Ledger::new(request, list, amounts, people, limits)?;

        let fixed_cost = cost_of_adding_up + ledger.cost(people, amount_bytes, &request.names);
        let cost_of_trying = |people: usize| fixed_cost + circles::cost(people);
        let max_tried = (0..=people.min(circles::MAX_PEOPLE))
            .rfind(|&people| limits.allow(&cost_of_trying(people)))
            .unwrap_or(0);
        let grant = limits.grant("settle", &cost_of_trying(max_tried), advice)?;
        Ok(Self { ledger, places, max_tried, grant })
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Solution<'_>> {
        let balances = self.ledger.balances(names, workers)?;
        let found = transfers::find(&balances, names, self.max_tried, workers)?;

        let mut payouts = Vec::with_capacity(balances.len());
        for (person, &balance) in balances.iter().enumerate() {
            if person % CHUNK == 0 {
                workers.check()?;
            }
            let paid = self.ledger.paid_by(person);
            payouts.push(Payout {
                amount: self.write(balance),
                share: 0.0,
                bound: None,
                paid: paid.map(|paid| self.write(paid)),
                used: paid.map(|paid| self.write(paid - balance)),
            });
        }
        let transfer = |debt: &transfers::Debt| Transfer {
            sender: debt.sender as u32,
            receiver: debt.receiver as u32,
            amount: self.write(debt.units),
        };
        Ok(Solution {
            payouts: Box::new(payouts.into_iter()),
            leftover: self.write(0),
            transfers: found.debts.iter().map(transfer).collect(),
            proved_fewest: found.is_proved_fewest,
        })
    }

    fn write(&self, units: i128) -> String {
        amounts::write(units, self.places)
    }
}

impl Ledger {
    fn new(
        request: &Request,
        list: List,
        amounts: Amounts,
        people: usize,
        limits: &Limits,
    ) -> Result<Self> {
        if list == List::Balances {
            check_they_cancel(&amounts)?;
            return Ok(Self::Balances(amounts.units));
        }
        let portions = parse_portions(request, people, limits)?;
        let expenses = if list == List::Contributions {
            Expenses::pooled(amounts.units, portions)
        } else {
            Expenses::add_up(&request.expenses, &amounts.units, portions, limits)?
        };
        Ok(Self::Expenses(expenses))
    }

    /// The price of the balances, the transfers and the reply, less the search of every subset.
    fn cost(&self, people: usize, amount_bytes: usize, names: &[String]) -> Cost {
        let name_bytes: usize = names.iter().map(String::len).sum();
        let two_amounts = rates::SPLIT_DIGIT * (2 * amount_bytes) as f64;

        // Each person has a balance, and at most one transfer.
        let settling = (rates::SETTLED_PERSON + two_amounts) * people as f64
            + transfers::cost(people)
            + rates::REPLY_BYTE * name_bytes as f64;
        let Self::Expenses(expenses) = self else { return settling };
        let paid_and_used = (rates::SETTLED_SPENDER + two_amounts) * people as f64;
        settling + paid_and_used + expenses.cost_of_dividing()
    }

    fn balances(&self, names: &[String], workers: &Workers) -> Result<Vec<i128>> {
        match self {
            Self::Balances(balances) => Ok(balances.clone()),
            Self::Expenses(expenses) => {
                let used = expenses.used(names, workers)?;
                Ok(expenses.paid.iter().zip(used).map(|(paid, used)| paid - used).collect())
            }
        }
    }

    fn paid_by(&self, person: usize) -> Option<i128> {
        match self {
            Self::Balances(_) => None,
            Self::Expenses(expenses) => Some(expenses.paid[person]),
        }
    }
}

fn list_given(request: &Request) -> List {
    if !request.expenses.is_empty() {
        List::Expenses
    } else if !request.balances.is_empty() {
        List::Balances
    } else {
        List::Contributions
    }
}

/// Also checks that the lists with an entry for each person agree.
fn count_people(request: &Request, list: List, limits: &Limits) -> Result<usize> {
    let (field, people) = match list {
        List::Contributions => (list.field(), request.contributions.len()),
        List::Balances => (list.field(), request.balances.len()),
        List::Expenses => ("names", request.names.len()),
    };
    if people == 0 {
        let problem = match list {
            List::Expenses => "is empty; expenses need an entry for each person, even an empty one",
            List::Contributions | List::Balances => {
                "is empty; give at least one, or balances, or expenses"
            }
        };
        return Err(Error::invalid(field, problem));
    }
    Limits::check_length(field, "contributors", people, limits.contributors)?;
    one_each_or_none("names", request.names.len(), people)?;
    one_each_or_none("portions", request.portions.len(), people)?;
    Ok(people)
}

fn parse_amounts(request: &Request, list: List, limits: &Limits) -> Result<Amounts> {
    let decimals = request.decimals;
    match list {
        List::Contributions => Amounts::parse(request.contributions.iter(), list, decimals, limits),
        List::Balances => Amounts::parse(request.balances.iter(), list, decimals, limits),
        List::Expenses => {
            let texts = request.expenses.iter().map(|expense| &expense.amount);
            Amounts::parse(texts, list, decimals, limits)
        }
    }
}

fn check_they_cancel(balances: &Amounts) -> Result<()> {
    let sum: i128 = balances.units.iter().sum();
    if sum == 0 {
        return Ok(());
    }
    let problem = format!("add up to {}, and not to zero", amounts::write(sum, balances.places));
    Err(Error::invalid("balances", problem))
}

fn parse_portions(request: &Request, people: usize, limits: &Limits) -> Result<Vec<u128>> {
    if request.portions.is_empty() {
        return Ok(vec![1; people]);
    }
    let portions = Scaled::parse(&request.portions, "portions", limits)?;
    if portions.total == 0 {
        return Err(Error::invalid("portions", "are all zero; someone must have used some"));
    }
    Ok(portions.units)
}
