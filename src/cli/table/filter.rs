//! Whether a cell meets a condition, such as that of `--where`.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

use super::moment::{Moment, is_other_date};
use super::open::Table;
use crate::cli::arithmetic::Total;
use crate::cli::detect::{Cell, Row, Style, trim};
use crate::cli::format::{Stored, Value};
use crate::cli::message::Outcome;
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number};
use crate::cli::options::{Condition, Opt, Relation};
use crate::decimal::Decimal;

/// A condition on a column of one table.
#[derive(Clone)]
pub(in crate::cli) struct Test {
    pub column: usize,
    pub condition: Condition,
    bound: Bound,
    style: Style,
}

/// What the condition's value is.
#[derive(Clone)]
enum Bound {
    /// With its nearest double.
    Number(f64),
    Moment(Moment),
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Verdict {
    Met,
    Failed,
    /// The cell is the condition's value in another letter case.
    OtherCase,
    /// This completes "the cell is ...".
    Incomparable(&'static str),
}

impl Test {
    pub fn new(table: &Table, condition: &Condition, option: Opt) -> Outcome<Self> {
        let column = table.columns.named(&condition.column, option)?;
        let value = &condition.value;
        let is_number = Decimal::parse(value, "").is_ok()
            && (condition.relation.is_ordered() || !has_leading_zero(value.as_bytes()));
        let bound = match (value.parse(), Moment::parse(value)) {
            (Ok(number), _) if is_number => Bound::Number(number),
            (_, Some(moment)) => Bound::Moment(moment),
            _ => Bound::Text,
        };
        Ok(Self {
            column,
            condition: condition.clone(),
            bound,
            style: table.style(&table.sample, column),
        })
    }

    pub fn apply(&self, value: Value) -> Verdict {
        self.apply_quickly(value).unwrap_or_else(|| self.apply_to_any(value))
    }

    /// The verdict on bare text, or on a number that a double tells apart from the bound.
    #[inline(always)]
    pub fn apply_quickly(&self, value: Value) -> Option<Verdict> {
        let Condition { relation, value: wanted, .. } = &self.condition;
        let order = match (&self.bound, value) {
            (_, Value::Written(text, Stored::Text))
                if !relation.is_ordered()
                    && text.len() == wanted.len()
                    && text.iter().copied().eq(wanted.bytes()) =>
            {
                Some(Ordering::Equal)
            }
            (Bound::Text, Value::Written(text, Stored::Text))
                if !relation.is_ordered()
                    && text.is_ascii()
                    && wanted.is_ascii()
                    && !text.trim_ascii().eq_ignore_ascii_case(wanted.as_bytes()) =>
            {
                Some(Ordering::Less)
            }
            (&Bound::Number(bound), _) => match self.style.simple_number(value) {
                Some(Number::Integer(integer))
                    if is_same_integer(integer, bound, value) && wanted.len() < 16 =>
                {
                    Some(Ordering::Equal)
                }
                number => {
                    number.and_then(|it| it.roughly().partial_cmp(&bound)).filter(|it| it.is_ne())
                }
            },
            _ => None,
        };
        Some(self.verdict(order?))
    }

    #[inline(always)]
    fn verdict(&self, order: Ordering) -> Verdict {
        if self.condition.relation.holds(order) { Verdict::Met } else { Verdict::Failed }
    }

    fn apply_to_any(&self, value: Value) -> Verdict {
        match value {
            Value::Written(_, Stored::Repeated) => Verdict::Incomparable("given twice"),
            Value::Written(bytes, stored) => match str::from_utf8(bytes) {
                Ok(text) => self.apply_to_cell(Cell::new(trim(text), stored)),
                Err(_) => Verdict::Incomparable("not valid UTF-8"),
            },
            _ => self.apply_to_cell(Row::new(0, [value]).cell(0)),
        }
    }

    fn apply_to_cell(&self, cell: Cell) -> Verdict {
        let Condition { relation, value: wanted, .. } = &self.condition;
        let is_ordered = relation.is_ordered();
        if is_ordered && cell.is_absent() {
            return Verdict::Failed;
        }
        let order = match self.bound {
            Bound::Number(_) if !is_ordered && has_leading_zero(cell.text.as_bytes()) => Err(""),
            Bound::Number(_) => match self.style.decimal(cell) {
                Ok(decimal) => Ok(Total::order(&decimal, wanted)),
                Err(_) => Err("not a number in the style of its column"),
            },
            Bound::Moment(bound) => match Moment::parse(cell.text) {
                Some(moment) => {
                    return moment
                        .compare(bound)
                        .map_or_else(Verdict::Incomparable, |it| self.verdict(it));
                }
                None if is_other_date(cell.text) => return Verdict::Incomparable(NO_ORDER),
                None => Err(NO_ORDER),
            },
            Bound::Text if cell.is_number() => {
                Err("a number, and the filter's value is not a plain one")
            }
            Bound::Text
                if is_other_date(cell.text)
                    || is_other_date(wanted)
                    || Moment::parse(cell.text).is_some() =>
            {
                Err(NO_ORDER)
            }
            Bound::Text => Ok(cell.text.nfc().cmp(wanted.nfc())),
        };
        match order {
            Ok(order) if is_ordered || order.is_eq() => self.verdict(order),
            Err(reason) if is_ordered => Verdict::Incomparable(reason),
            _ if cell.text == wanted => self.verdict(Ordering::Equal),
            _ if lower_case(cell.text).eq(lower_case(wanted)) => Verdict::OtherCase,
            _ => self.verdict(Ordering::Less),
        }
    }

    /// Whether it picks out the rows with this text, which are then data whatever the word.
    pub(super) fn asks_for(&self, text: &str) -> bool {
        self.condition.relation == Relation::Equal && self.condition.value == text
    }
}

const NO_ORDER: &str =
    "not comparable with the filter; dates must start with the year, as in 2031-05-02";

fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.nfc().flat_map(char::to_lowercase)
}

fn is_same_integer(integer: i64, bound: f64, value: Value) -> bool {
    let is_an_id = matches!(value, Value::Written(text, _) if has_leading_zero(text));
    integer.unsigned_abs() < EXACT_IN_A_DOUBLE && integer as f64 == bound && !is_an_id
}

/// "007" is an id, and is not equal to 7.
fn has_leading_zero(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}
