//! Leaves out the totals and remarks that are surely such, and stops at one that may not be.

use super::words::{self, NAME, REMARK, STATISTIC, TOTAL};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::options::{Action, Mark};
use crate::cli::input::row::{Content, Row};
use crate::error::quoted;

/// The rows at the end that may be a total and its footnotes.
pub(crate) const FOOTER_ROWS: usize = 32;

/// How far a sum of floats may be off, as a part of itself.
pub(super) const ROUNDING_ERROR: f64 = 1e-11;

/// Up to here, that a number is the sum of a few others is an everyday coincidence: 1, 2, 3.
pub(super) const LARGEST_SMALL_SUM: f64 = 20.0;

/// One number or a sum of them. These floats only spot totals: no answer passes through them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    pub value: f64,
    pub rows: u64,
    /// The last written places of the cells that may have been rounded, added up.
    pub slack: f64,
}

impl std::ops::Add for Sum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            rows: self.rows + other.rows,
            slack: self.slack + other.slack,
        }
    }
}

impl Sum {
    /// Whether this cell holds `sum`.
    fn equals(self, sum: Self) -> bool {
        self.is_within(0.0, sum)
    }

    /// Whether this cell holds `sum`, as nearly as the rounding of the cells allows.
    fn nearly_equals(self, sum: Self) -> bool {
        self.is_within((self.slack + sum.slack) / 2.0, sum)
    }

    fn is_within(self, slack: f64, sum: Self) -> bool {
        self.rows > 0 && (self.value - sum.value).abs() <= ROUNDING_ERROR * sum.value.abs() + slack
    }
}

/// What the numbers of a column are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// Such as votes or payments, which people add up.
    PartsOfAWhole,
    /// Such as latencies or scores.
    Measurements,
}

/// Judges which rows are data, by the numbers in one column.
pub(crate) struct Review<'a> {
    pub origin: &'a Origin,
    pub column: usize,
    /// A column in which an empty cell has a meaning, and so is nothing odd.
    pub may_be_empty: Option<usize>,
    pub mark: Mark,
    /// What the user said to do with totals.
    pub action: Option<Action>,
    pub quantity: Quantity,
    /// Whether a flag has left rows out, so that no total need add up.
    pub is_filtered: bool,
    /// The rows of a long table that have gone by, between its first and its last.
    pub unseen: Sum,
}

pub(crate) fn is_labelled_total(row: &Row) -> bool {
    row.len() > 1 && words::is_total(row.label())
}

impl Review<'_> {
    /// The row's number, or a sum of no rows if it has none.
    pub fn figure(&self, row: &Row) -> Sum {
        let number = row.cell(self.column).number();
        match number.and_then(|(number, _)| number.roughly(self.mark)) {
            Some((value, slack)) => Sum { value, rows: 1, slack },
            None => Sum::default(),
        }
    }

    fn sum(&self, rows: &[Row]) -> Sum {
        rows.iter().fold(Sum::default(), |sum, row| sum + self.figure(row))
    }

    /// Takes out of `rows` all that is surely no data, and says so.
    pub fn leave_out(&self, rows: &mut Vec<Row>) -> Outcome<()> {
        let is_total = self.labelled_totals(rows);
        let mut footer_starts = rows.len().saturating_sub(FOOTER_ROWS)..rows.len();
        let mut data_end = footer_starts
            .find(|&start| self.is_footer(&rows[start..], &is_total[start..]))
            .unwrap_or(rows.len());

        // Of the totals in the footer, only the first need add up.
        let mut totals: Vec<usize> = (0..data_end).filter(|&place| is_total[place]).collect();
        if let Some(closing) = (data_end..rows.len()).find(|&place| is_total[place]) {
            totals.push(closing);
        }

        if !totals.is_empty() {
            self.check_totals(rows, &totals, data_end)?;
        } else if let [above @ .., last] = &rows[..data_end]
            && self.is_unlabelled_total(last, above)?
        {
            data_end -= 1;
        }

        let mut place = 0;
        rows.retain(|row| {
            let is_data = place < data_end && !is_total[place];
            if !is_data {
                self.origin.note(format_args!(
                    "skipped line {}, a total or a remark: {}",
                    row.line,
                    row.quoted()
                ));
            }
            place += 1;
            is_data
        });
        Ok(())
    }

    /// For each row, whether its label makes it a total.
    fn labelled_totals(&self, rows: &[Row]) -> Vec<bool> {
        let is_total: Vec<bool> = rows.iter().map(is_labelled_total).collect();
        // Where most rows are called a total, that is the name of a series.
        let is_series = is_total.iter().filter(|&&is_total| is_total).count() > rows.len() / 2 + 1;
        if is_series || self.action == Some(Action::Keep) {
            return vec![false; rows.len()];
        }
        is_total
    }

    /// Refuses a total that is the sum neither of all the data, nor of the section above or below it.
    fn check_totals(&self, rows: &[Row], totals: &[usize], data_end: usize) -> Outcome<()> {
        if self.is_filtered || self.action.is_some() {
            return Ok(());
        }
        // The totals cut the data into sections: one above each, and one below the last.
        let mut sections = Vec::new();
        let mut start = 0;
        for &end in totals.iter().chain([&data_end]) {
            sections.push(self.sum(&rows[start.min(data_end)..end.min(data_end)]));
            start = end + 1;
        }
        let all = sections.iter().fold(self.unseen, |all, &section| all + section);

        for (&place, beside) in totals.iter().zip(sections.windows(2)) {
            let figure = self.figure(&rows[place]);
            let adds_up =
                figure.nearly_equals(all) || beside.iter().any(|&sum| figure.nearly_equals(sum));
            if figure.rows > 0 && !adds_up {
                let problem = "is labelled as a total, but is not the sum of the other rows";
                return Err(self.doubt(&rows[place], problem));
            }
        }
        Ok(())
    }

    /// Whether all these rows, which end the table, are totals, statistics and footnotes.
    fn is_footer(&self, rows: &[Row], is_total: &[bool]) -> bool {
        let mut is_below_total = false;
        let mut is_below_gap = false;
        for (row, &is_total) in rows.iter().zip(is_total) {
            is_below_gap |= row.after_gap;
            let label = row.label();
            let is_apart = is_below_total || is_below_gap && label.split(' ').count() > 3;
            let belongs = is_total
                || self.is_statistic(label)
                || self.is_only_words(row) && (is_sentence(row) || is_footnote(row, is_apart))
                || is_below_total && words::is_about(label);
            if !belongs {
                return false;
            }
            is_below_total |= is_total;
        }
        true
    }

    fn is_statistic(&self, label: &str) -> bool {
        self.action != Some(Action::Keep) && STATISTIC.make_up(label) && !NAME.occur_in(label)
    }

    /// Whether a row starts with words, and has no number where the data has.
    fn is_only_words(&self, row: &Row) -> bool {
        !row.cell(self.column).is_number()
            && row.filled().next().is_some_and(|cell| cell.text == row.label())
    }

    fn is_unlabelled_total(&self, last: &Row, above: &[Row]) -> Outcome<bool> {
        if let Some(action) = self.action {
            return Ok(action == Action::Skip);
        }
        let figure = self.figure(last);
        let sum = self.sum(above) + self.unseen;

        let is_nameless =
            last.label().is_empty() && above.last().is_some_and(|row| !row.label().is_empty());
        let says_so =
            last.texts().any(|text| TOTAL.occur_in(text) || words::TOGETHER.occur_in(text));
        if sum.rows >= 2 && (is_nameless || says_so) && figure.nearly_equals(sum) {
            return Ok(true);
        }

        let is_beyond_chance = sum.rows >= 4 && sum.value > LARGEST_SMALL_SUM;
        if self.quantity == Quantity::PartsOfAWhole && is_beyond_chance && figure.equals(sum) {
            return Err(
                self.doubt(last, "is the sum of the rows above it, but is not labelled as a total")
            );
        }
        Ok(false)
    }

    /// Stops at a row that may be a total, or data.
    pub fn doubt(&self, row: &Row, problem: &str) -> Failure {
        let error =
            Diagnostic::error(format_args!("{} {problem}", quoted(row.cell(self.column).text)))
                .at_line(row.line)
                .in_column(self.column)
                .remedy(Remedy::set("--total-row", "skip").to("leave it out"))
                .remedy(Remedy::set("--total-row", "keep").to("count it"));
        self.origin.refuse(error)
    }
}

/// A name is short and mostly in capitals. A sentence has many small words, or some and a full stop.
fn is_sentence(row: &Row) -> bool {
    let small_words =
        row.label().split(' ').filter(|word| word.starts_with(char::is_lowercase)).count();
    let is_all_text =
        row.filled().count() == 1 || row.filled().all(|cell| cell.content() == Content::Text);
    let has_full_stop = row.texts().last().is_some_and(|text| text.ends_with(['.', '!']));
    small_words > 3 && is_all_text || small_words > 1 && has_full_stop
}

/// "Source: ...", or a lone cell that is marked as a note or stands apart from the data.
fn is_footnote(row: &Row, is_apart: bool) -> bool {
    let label = row.label();
    let starts_as_remark = words::words(label).next().is_some_and(|word| REMARK.has(word));
    let is_alone = row.filled().count() == 1;
    starts_as_remark || is_alone && (is_apart || label.starts_with(['*', '©', '(']))
}
