//! From expenses to what each person paid and used.
//!
//! Expenses that are shared alike are added up, and each sum is divided once. So three expenses of
//! 0.01 among three people cost each of them 0.01, and a million expenses for everyone take one division.
//!
//! No sum can overflow, since the sizes of all the amounts add up to less than 10^38.

use std::collections::HashMap;

use super::sharing::{Sharing, check_person};
use super::{Expense, Wide, rounding};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::Result;

pub(super) struct Expenses {
    /// All that each person paid.
    pub paid: Vec<i128>,
    /// How much each person used of an expense that has no parts.
    portions: Vec<u128>,
    sums: HashMap<Sharing, i128>,
}

impl Expenses {
    /// Contributions, which are expenses that everyone shared.
    pub fn pooled(paid: Vec<i128>, portions: Vec<u128>) -> Self {
        let sums = HashMap::from([(Sharing::default(), paid.iter().sum())]);
        Self { paid, portions, sums }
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
        Ok(Self { paid, portions, sums })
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

    /// All that each person used. The sums are divided independently, so their order has no effect.
    pub fn used(&self, names: &[String], workers: &Workers) -> Result<Vec<i128>> {
        let people = self.paid.len();
        let ranks = ranks_by_name(names, people);
        let mut used = vec![0; people];
        for (sharing, &sum) in &self.sums {
            workers.check()?;
            let count = sharing.count(people);
            let claim = |sharer| Wide::from(sharing.part(sharer, &self.portions));
            let rank = |sharer| ranks[sharing.person(sharer)];
            let parts = rounding::divide_fully(sum.unsigned_abs(), count, &claim, &rank, workers)?;
            for (sharer, part) in parts.iter().enumerate() {
                used[sharing.person(sharer)] += sum.signum() * part.units as i128;
            }
        }
        Ok(used)
    }
}

/// Each person's place by name, and then by position. Long names are thus compared here alone,
/// and not again for each sum.
fn ranks_by_name(names: &[String], people: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..people);
    order.sort_unstable_by_key(|&person| (names.get(person), person));
    let mut ranks = vec![0; people];
    for (rank, person) in order.into_iter().enumerate() {
        ranks[person] = rank;
    }
    ranks
}
