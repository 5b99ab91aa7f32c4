//! Who shared an expense and in what ratios, in one form for every way of writing it.

use num_integer::Integer;

use super::Expense;
use crate::budget::Limits;
use crate::decimal::Scaled;
use crate::error::{Error, Result, one_each_or_none};

/// Expenses with equal sharings are added up before they are divided.
///
/// A sharing is no longer than the expense that it came from, however many people it stands for.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Sharing {
    /// In ascending order. Empty means everyone.
    sharers: Box<[u32]>,
    /// One for each sharer, in lowest terms. Empty where they are in the ratios of the portions.
    parts: Box<[u128]>,
}

impl Sharing {
    /// Reads the expense at `position`. `portions` has an entry for each person, and not all are zero.
    pub fn parse(
        expense: &Expense,
        position: usize,
        portions: &[u128],
        limits: &Limits,
    ) -> Result<Self> {
        let sharers = sorted_sharers(&expense.sharers, position, portions.len())?;
        let mut sharing = Self { sharers, parts: Box::default() };
        if expense.parts.is_empty() {
            sharing.check_someone_has_a_portion(position, portions)?;
            return Ok(sharing);
        }

        let field = format!("expenses[{position}].parts");
        let count = sharing.count(portions.len());
        one_each_or_none(&field, expense.parts.len(), count)?;
        let written = Scaled::parse(&expense.parts, &field, limits)?;
        if written.total == 0 {
            return Err(Error::invalid(field, "are all zero; someone must have used some"));
        }

        let mut parts = written.units.clone();
        for (sharer, &part) in expense.sharers.iter().zip(&written.units) {
            parts[sharing.sharers.partition_point(|other| other < sharer)] = part;
        }
        let parts = in_lowest_terms(parts);
        let their_portions = (0..count).map(|sharer| portions[sharing.person(sharer)]).collect();
        if parts != in_lowest_terms(their_portions) {
            sharing.parts = parts.into();
        }
        Ok(sharing)
    }

    /// How many share, in a group of so many `people`.
    pub fn count(&self, people: usize) -> usize {
        if self.sharers.is_empty() { people } else { self.sharers.len() }
    }

    /// From a position among the sharers to one among all the people.
    pub fn person(&self, sharer: usize) -> usize {
        if self.sharers.is_empty() { sharer } else { self.sharers[sharer] as usize }
    }

    /// How much a sharer used, relative to the other sharers.
    pub fn part(&self, sharer: usize, portions: &[u128]) -> u128 {
        if self.parts.is_empty() { portions[self.person(sharer)] } else { self.parts[sharer] }
    }

    fn check_someone_has_a_portion(&self, position: usize, portions: &[u128]) -> Result<()> {
        let has_portion = |&person: &u32| portions[person as usize] > 0;
        if self.sharers.is_empty() || self.sharers.iter().any(has_portion) {
            return Ok(());
        }
        let problem =
            "all have a portion of zero; give the expense parts, or one of them a portion";
        Err(Error::invalid(format_args!("expenses[{position}].sharers"), problem))
    }
}

fn sorted_sharers(sharers: &[u32], position: usize, people: usize) -> Result<Box<[u32]>> {
    for (entry, &sharer) in sharers.iter().enumerate() {
        check_person(sharer, people, format_args!("expenses[{position}].sharers[{entry}]"))?;
    }
    let mut sorted: Box<[u32]> = sharers.into();
    sorted.sort_unstable();
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        let problem = format!("has {} twice; list each once, and use parts for more", pair[0]);
        return Err(Error::invalid(format_args!("expenses[{position}].sharers"), problem));
    }
    Ok(sorted)
}

/// Refuses a position that is not one of so many `people`.
pub(super) fn check_person(
    person: u32,
    people: usize,
    field: impl std::fmt::Display,
) -> Result<()> {
    if (person as usize) < people {
        return Ok(());
    }
    let last = people - 1;
    Err(Error::invalid(field, format_args!("is {person}, and the names go from 0 to {last}")))
}

/// Divides the numbers by their greatest common divisor.
fn in_lowest_terms(mut numbers: Vec<u128>) -> Vec<u128> {
    let divisor = numbers.iter().fold(0, |divisor, number| number.gcd(&divisor));
    if divisor > 1 {
        for number in &mut numbers {
            *number /= divisor;
        }
    }
    numbers
}
