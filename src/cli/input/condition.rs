//! What `--where` asks of a row, and whether a row meets it.

use std::cmp::Ordering;

use super::Total;
use super::format::digits;
use super::guess::style::Style;
use super::moment::{Moment, is_other_date};
use super::row::Row;
use crate::cli::message::Outcome;
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number};
use crate::cli::options::{Condition, Mark, Relation};
use crate::decimal::Decimal;

/// A condition on a column of one table.
pub(super) struct Test {
    pub column: usize,
    pub condition: Condition,
    /// How the column writes its numbers.
    style: Style,
}

const NO_ORDER: &str =
    "not in order with the value; dates must both start with the year, as in 2031-05-02";

/// What a cell makes of a condition.
pub(super) enum Verdict {
    Met,
    Failed,
    /// The two have no order. This completes "the cell is ...".
    Incomparable(&'static str),
}

impl Test {
    pub fn new(
        column: usize,
        condition: Condition,
        mut style: Style,
        sample: &[Row],
    ) -> Outcome<Self> {
        if condition.bound().is_some() {
            style.decide(sample)?;
        }
        Ok(Self { column, condition, style })
    }

    pub fn apply(&mut self, row: &Row) -> Outcome<Verdict> {
        let cell = row.cell(self.column);
        let Condition { relation, ref value, .. } = self.condition;
        if relation.is_ordered() && cell.is_absent() {
            return Ok(Verdict::Failed);
        }

        let order = if let Some(bound) = self.condition.bound() {
            let decimal = self.style.read(row)?;
            match decimal.and_then(|decimal| compare_exactly(&decimal, bound)) {
                Some(order) => order,
                None => return Ok(Verdict::Incomparable("no number, and the value is one")),
            }
        } else if relation.is_ordered() && cell.is_number() {
            return Ok(Verdict::Incomparable("a number, and the value is not a plain one"));
        } else if relation.is_ordered() {
            match compare_texts(cell.text, value) {
                Some(order) => order,
                None => return Ok(Verdict::Incomparable(NO_ORDER)),
            }
        } else {
            cell.text.cmp(value)
        };
        Ok(if relation.holds(order) { Verdict::Met } else { Verdict::Failed })
    }

    /// The same test for plain rows, if it can be made without the careful reader.
    pub fn for_plain_rows(&self) -> Option<PlainTest> {
        let Condition { relation, ref value, .. } = self.condition;
        let against = if self.condition.bound().is_some() {
            // A double tells decimals apart only up to this many digits.
            let is_short = value.len() <= f64::DIGITS as usize;
            if self.style.unit().is_some() || !is_short {
                return None;
            }
            let bound = Number::parse(value).ok()?.roughly();
            Against::Number { bound, mark: self.style.decided_mark() }
        } else if !relation.is_ordered() {
            Against::Text(value.clone())
        } else {
            Against::Moment(Moment::parse(value.as_bytes())?)
        };
        Some(PlainTest { column: self.column, relation, against })
    }
}

fn compare_exactly(decimal: &str, bound: Decimal) -> Option<Ordering> {
    let mut total = Total::default();
    total.add(Decimal::parse(decimal, "").ok()?);
    Some(total.compare(bound))
}

/// Dates and times compare as such, and any other text by its characters.
fn compare_texts(cell: &str, value: &str) -> Option<Ordering> {
    match (Moment::parse(cell.as_bytes()), Moment::parse(value.as_bytes())) {
        (Some(cell), Some(value)) => compare_moments(cell, value),
        (None, None) if !is_other_date(cell) && !is_other_date(value) => Some(cell.cmp(value)),
        _ => None,
    }
}

#[inline(always)]
fn compare_moments(cell: Moment, value: Moment) -> Option<Ordering> {
    (cell.has_a_date() == value.has_a_date()).then(|| cell.cmp(&value))
}

/// A condition as a thread that looks for plain rows applies it.
#[derive(Debug, Clone)]
pub(crate) struct PlainTest {
    pub column: usize,
    relation: Relation,
    against: Against,
}

#[derive(Debug, Clone)]
enum Against {
    Text(String),
    Moment(Moment),
    /// `mark` is that of the column, if it has been decided.
    Number {
        bound: f64,
        mark: Option<Mark>,
    },
}

impl PlainTest {
    /// Like [`Self::is_met_by`], for text that is known to be just what the careful reader has, and
    /// so may go beyond ASCII.
    #[inline(always)]
    pub fn is_met_by_exact(&self, cell: &[u8]) -> Option<bool> {
        match &self.against {
            Against::Text(value) => {
                Some((cell == value.as_bytes()) == (self.relation == Relation::Equal))
            }
            _ => self.is_met_by(cell),
        }
    }

    /// The answer for a number that its file stores as one. Gives nothing unless the condition
    /// compares numbers.
    #[inline(always)]
    pub fn is_met_by_real(&self, real: f64) -> Option<bool> {
        let Against::Number { bound, .. } = self.against else { return None };
        Some(self.relation.holds(real.partial_cmp(&bound)?))
    }

    /// Gives nothing where the careful reader has to say.
    #[inline(always)]
    pub fn is_met_by(&self, cell: &[u8]) -> Option<bool> {
        let order = match &self.against {
            // Text beyond ASCII has to be decoded and trimmed before it can be compared.
            _ if !cell.is_ascii() => return None,
            Against::Text(value) => {
                return Some((cell == value.as_bytes()) == (self.relation == Relation::Equal));
            }
            _ if cell.is_empty() => return Some(false),
            Against::Moment(value) => compare_moments(Moment::parse(cell)?, *value)?,
            Against::Number { bound, mark } => short_number(cell, *mark)?.partial_cmp(bound)?,
        };
        Some(self.relation.holds(order))
    }
}

/// A bare number with so few digits that its double is in the same order as it is.
#[inline(always)]
fn short_number(cell: &[u8], mark: Option<Mark>) -> Option<f64> {
    let symbol = mark.unwrap_or(Mark::Point).symbol() as u8;
    match digits::read(cell, 0..cell.len(), symbol)? {
        (Number::Integer(whole), _) if whole.unsigned_abs() < EXACT_IN_A_DOUBLE => {
            Some(whole as f64)
        }
        (Number::Real(real), _) if mark.is_some() && cell.len() <= f64::DIGITS as usize => {
            Some(real)
        }
        _ => None,
    }
}
