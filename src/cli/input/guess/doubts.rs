//! Rows that were counted, and may be no data. These tests only warn, since each can be chance.

use std::collections::VecDeque;
use std::ops::Range;

use super::judge::{Quantity, Rules, Verdict};
use super::summaries::Sum;
use super::sums;
use crate::cli::input::options::{MOST_LISTED_LINES, skip_lines};
use crate::cli::input::row::{Content, Row};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;

/// Only this many of the first rows are compared with each other.
const FIRST_MEASUREMENTS: usize = 1000;
const FIRST_PARTS: usize = 100_000;

/// The rows at each end of a table that are compared with those between.
const END_ROWS: usize = 2;

/// They are compared with at most this many.
const COMPARED_ROWS: usize = 200;

/// How many pupils a list of marks may have.
const CLASS_SIZES: Range<usize> = 3..500;

/// What is kept of the rows that have a number, as they go by.
pub(super) struct Doubts {
    most_first_rows: usize,
    first_rows: Vec<(Row, Sum)>,
    /// The latest rows after those.
    last_rows: VecDeque<(Row, Sum)>,
    /// Of the rows between the two.
    unseen: Sum,
    odd_count: u64,
    first_odd_rows: Vec<Row>,
}

impl Doubts {
    pub fn new(quantity: Quantity) -> Self {
        let most_first_rows = match quantity {
            Quantity::PartsOfAWhole => FIRST_PARTS,
            Quantity::Measurements => FIRST_MEASUREMENTS,
        };
        Self {
            most_first_rows,
            first_rows: Vec::new(),
            last_rows: VecDeque::new(),
            unseen: Sum::default(),
            odd_count: 0,
            first_odd_rows: Vec::new(),
        }
    }

    pub fn add_row(&mut self, row: &Row, figure: Sum, verdict: Verdict) {
        if figure.rows == 0 {
            return;
        }
        if verdict == Verdict::Odd {
            self.odd_count += 1;
            if self.first_odd_rows.len() < MOST_LISTED_LINES {
                self.first_odd_rows.push(row.clone());
            }
        }
        if self.first_rows.len() < self.most_first_rows && self.unseen.rows == 0 {
            self.first_rows.push((row.clone(), figure));
            return;
        }
        self.last_rows.push_back((row.clone(), figure));
        self.keep_last_rows(END_ROWS);
    }

    pub fn add_run(&mut self, sum: Sum) {
        if sum.rows > 0 {
            self.keep_last_rows(0);
            self.unseen = self.unseen + sum;
        }
    }

    fn keep_last_rows(&mut self, most: usize) {
        let surplus = self.last_rows.len().saturating_sub(most);
        for (_, figure) in self.last_rows.drain(..surplus) {
            self.unseen = self.unseen + figure;
        }
    }

    /// Warns of the rows that may be totals, regions, balances or a second header.
    pub fn warn(&self, rules: &Rules) {
        let is_log = rules.is_machine_made && rules.quantity == Quantity::Measurements;
        if rules.action.is_some() || is_log {
            return;
        }
        let kept = self.first_rows.iter().chain(&self.last_rows);
        let (rows, figures): (Vec<&Row>, Vec<Sum>) =
            kept.map(|(row, figure)| (row, *figure)).unzip();

        let places = sums::find(&figures, self.unseen);
        let sums: Vec<&Row> = places.into_iter().map(|place| rows[place]).collect();
        warn_of(&sums, "is the sum of other rows", rules);
        if rules.is_machine_made {
            return;
        }

        let mut odd = self.odd_ends(&rows, rules);
        if self.are_odd_rows_few(rows.len() as u64 + self.unseen.rows) {
            odd.extend(&self.first_odd_rows);
        }
        if starts_with_full_marks(&figures, rules) {
            odd.push(rows[0]);
        }
        odd.sort_by_key(|row| row.line);
        odd.dedup_by_key(|row| row.line);
        odd.retain(|row| sums.binary_search_by_key(&row.line, |sum| sum.line).is_err());
        warn_of(&odd, "is unlike the rows beside it", rules);
    }

    /// Where many rows are odd in the same table, it is nothing unusual.
    fn are_odd_rows_few(&self, rows: u64) -> bool {
        self.odd_count <= (rows / 10).max(2).min(rows / 2)
    }

    /// The rows at either end that break a rule which the middle rows all keep.
    fn odd_ends<'a>(&self, rows: &[&'a Row], rules: &Rules) -> Vec<&'a Row> {
        if rows.len() < 3 {
            return Vec::new();
        }
        let mut ends = Vec::from_iter(0..END_ROWS);
        if !rules.has_conditions {
            ends.extend(rows.len() - END_ROWS..rows.len());
        }
        ends.retain(|&place| has_other_contents(rows, place, rules));
        ends.into_iter().map(|place| rows[place]).collect()
    }
}

/// Gives one warning for all these rows, and shows the first.
fn warn_of(rows: &[&Row], doubt: &str, rules: &Rules) {
    let Some(first) = rows.first() else { return };
    let lines = rows.iter().map(|row| row.line);
    let warning = Message::warning(
        Code::SumOfRows,
        format_args!("{} {doubt}, and was counted", first.quoted()),
    )
    .at_line(first.line)
    .in_column(rules.column)
    .suggest(skip_lines(lines).when("it is no data"))
    .suggest(Suggestion::set(Opt::TotalRow, "keep").when("it is data"));
    rules.origin.report(warning);
}

/// Whether the row at `place` lacks what all the middle rows have, such as a date in the first
/// cell. Only the cells before the number count.
fn has_other_contents(rows: &[&Row], place: usize, rules: &Rules) -> bool {
    let end_rows = match rows.len() {
        ..4 => 0,
        4..7 => 1,
        7.. => END_ROWS,
    };
    let middle = (end_rows..rows.len() - end_rows).filter(|&other| other != place);
    let others: Vec<&Row> = middle.take(COMPARED_ROWS).map(|other| rows[other]).collect();
    if others.len() < 2 {
        return false;
    }
    (0..rules.column).any(|column| {
        let usual = others[0].cell(column).content();
        let is_allowed_gap =
            rules.may_be_empty == Some(column) && rows[place].cell(column).is_absent();
        usual != Content::Empty
            && !is_allowed_gap
            && rows[place].cell(column).content() != usual
            && others.iter().all(|row| row.cell(column).content() == usual)
    })
}

/// Full marks stand first, are round, and are never passed, in a list that is not sorted.
fn starts_with_full_marks(figures: &[Sum], rules: &Rules) -> bool {
    let [first, rest @ ..] = figures else { return false };
    rules.quantity == Quantity::Measurements
        && rules.column > 0
        && CLASS_SIZES.contains(&rest.len())
        && first.value % 5.0 == 0.0
        && rest.iter().all(|other| other.value <= first.value)
        && !rest.is_sorted_by(|a, b| a.value >= b.value)
}
