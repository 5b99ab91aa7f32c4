//! From expenses to what each person paid and used.
//!
//! Expenses that are shared alike are added up first, so a million expenses for everyone take one
//! division. Each person's shares go into a [`Tally`], which rounds the total once.
//!
//! No sum can overflow, since the sizes of all the amounts add up to less than 10^38.

use std::collections::HashMap;

use super::sharing::{Sharing, check_person};
use super::tally::Tally;
use super::{Expense, Wide, rounding};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::Result;

pub(super) struct Expenses {
    /// All that each person paid.
    pub paid: Vec<i128>,
    /// How much each person used of an expense that has no parts.
    portions: Vec<u128>,
    sums: HashMap<Sharing, i128>,
    /// Whether these are contributions, whose ties go to the larger portion before the name.
    is_pooled: bool,
}

impl Expenses {
    /// Contributions, which are expenses that everyone shared.
    pub fn pooled(paid: Vec<i128>, portions: Vec<u128>) -> Self {
        let sums = HashMap::from([(Sharing::default(), paid.iter().sum())]);
        Self { paid, portions, sums, is_pooled: true }
    }

    /// `amounts` has an entry for each expense, and `portions` one for each person.
    pub fn add_up(
        expenses: &[Expense],
        amounts: &[i128],
        portions: Vec<u128>,
        limits: &Limits,
    ) -> Result<Self> {
        let mut paid = vec![0; portions.len()];
        let mut sums = HashMap::new();
        for (position, (expense, amount)) in expenses.iter().zip(amounts).enumerate() {
            check_person(expense.payer, paid.len(), format_args!("expenses[{position}].payer"))?;
            let sharing = Sharing::parse(expense, position, &portions, limits)?;
            paid[expense.payer as usize] += amount;
            *sums.entry(sharing).or_default() += amount;
        }
        Ok(Self { paid, portions, sums, is_pooled: false })
    }

    /// The price of reading the expenses and adding them up.
    pub fn cost_of_adding_up(expenses: &[Expense]) -> Cost {
        let sharers: usize = expenses.iter().map(|expense| expense.sharers.len()).sum();
        let parts: usize = expenses.iter().map(|expense| expense.parts.len()).sum();
        rates::EXPENSE * expenses.len() as f64
            + rates::EXPENSE_SHARER * sharers as f64
            + rates::EXPENSE_PART * parts as f64
    }

    /// The price of [`Self::used`].
    pub fn cost_of_dividing(&self) -> Cost {
        let sharers: usize = self.sums.keys().map(|sharing| sharing.count(self.paid.len())).sum();
        rates::SHARING * self.sums.len() as f64 + rates::SHARING_PERSON * sharers as f64
    }

    /// All that each person used. A tally adds integers, so the order of the sums has no effect.
    pub fn used(&self, names: &[String], workers: &Workers) -> Result<Vec<i128>> {
        if self.is_pooled {
            return self.used_of_pool(names, workers);
        }
        let people = self.paid.len();
        let mut tally = Tally::new(people);
        for (sharing, &sum) in &self.sums {
            workers.check()?;
            let part = |sharer| (sharing.person(sharer), sharing.part(sharer, &self.portions));
            tally.divide(sum, (0..sharing.count(people)).map(part));
        }
        workers.check()?;
        Ok(tally.round(names))
    }

    /// Divides the pool as a payment is divided by largest remainder.
    fn used_of_pool(&self, names: &[String], workers: &Workers) -> Result<Vec<i128>> {
        let pool: i128 = self.paid.iter().sum();
        let claim = |person: usize| Wide::from(self.portions[person]);
        let name = |person: usize| names.get(person);
        let people = self.paid.len();
        let parts = rounding::divide_fully(pool.unsigned_abs(), people, &claim, &name, workers)?;
        Ok(parts.iter().map(|part| pool.signum() * part.units as i128).collect())
    }
}
