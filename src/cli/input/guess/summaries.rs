//! Leaves out the totals and remarks that are surely such, and stops at one that may not be.

use super::words::{self, NAME, REMARK, STATISTIC, TOTAL};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::options::{Action, Mark};
use crate::cli::input::row::{Kind, Row};
use crate::error::quoted;

/// The rows at the end that may be a total and its footnotes.
pub(crate) const FOOTER_ROWS: usize = 32;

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
    /// Whether this cell holds `other`: exactly, or as nearly as `rounded` cells allow.
    pub fn is(self, other: Self, rounded: bool) -> bool {
        let slack = if rounded { (self.slack + other.slack) / 2.0 } else { 0.0 };
        self.rows > 0 && (self.value - other.value).abs() <= 1e-11 * other.value.abs() + slack
    }
}

/// What the decisions rest on.
pub(crate) struct Review<'a> {
    pub origin: &'a Origin,
    pub column: usize,
    pub mark: Mark,
    pub action: Option<Action>,
    /// Whether the numbers are parts of a whole, so that people add them up.
    pub additive: bool,
    /// Whether a flag has left rows out, so that no total need add up.
    pub is_filtered: bool,
    /// The rows of a long table that have gone by, between its first and its last.
    pub unseen: Sum,
}

pub(crate) fn is_labelled_total(row: &Row) -> bool {
    row.len() > 1 && words::is_total(row.label())
}

impl Review<'_> {
    pub fn figure(&self, row: &Row) -> Sum {
        let rough =
            row.cell(self.column).number().and_then(|(number, _)| number.roughly(self.mark));
        rough.map_or_else(Sum::default, |(value, slack)| Sum { value, rows: 1, slack })
    }

    fn sum<'r>(&self, rows: impl IntoIterator<Item = &'r Row>) -> Sum {
        rows.into_iter().fold(Sum::default(), |sum, row| sum + self.figure(row))
    }

    /// Takes out of `rows` all that is surely no data, and says so.
    pub fn leave_out(&self, rows: &mut Vec<Row>) -> Outcome<()> {
        // Where most rows are called a total, that is the name of a series.
        let mut is_total: Vec<_> = rows.iter().map(is_labelled_total).collect();
        if self.action == Some(Action::Keep)
            || is_total.iter().filter(|&&is| is).count() > rows.len() / 2 + 1
        {
            is_total.fill(false);
        }
        let starts = rows.len().saturating_sub(FOOTER_ROWS)..rows.len();
        let mut end = starts
            .into_iter()
            .find(|&start| self.is_footer(&rows[start..], &is_total[start..]))
            .unwrap_or(rows.len());
        // Each total is held against all the data, and against the runs of rows beside it.
        let totals: Vec<_> = (0..end)
            .filter(|&i| is_total[i])
            .chain((end..rows.len()).find(|&i| is_total[i]))
            .collect();
        let edges: Vec<_> = [0]
            .into_iter()
            .chain(totals.iter().map(|i| i + 1))
            .zip(totals.iter().copied().chain([end]))
            .collect();
        let runs: Vec<_> =
            edges.iter().map(|&(from, to)| self.sum(&rows[from.min(end)..to.min(end)])).collect();
        let all = runs.iter().fold(self.unseen, |all, &run| all + run);
        for (place, total) in totals.iter().map(|&i| &rows[i]).enumerate() {
            let figure = self.figure(total);
            let adds_up =
                [all, runs[place], runs[place + 1]].iter().any(|&sum| figure.is(sum, true));
            if !(adds_up || figure.rows == 0 || self.is_filtered || self.action.is_some()) {
                return Err(self
                    .doubt(total, "is labelled as a total, but is not the sum of the other rows"));
            }
        }
        if totals.is_empty()
            && end > 0
            && self.is_unlabelled_total(&rows[end - 1], &rows[..end - 1])?
        {
            end -= 1;
        }
        let mut place = 0;
        rows.retain(|row| {
            let is_data = place < end && !is_total[place];
            if !is_data {
                let text =
                    quoted(&row.filled().map(|cell| cell.text).collect::<Vec<_>>().join(" "));
                self.origin
                    .note(format_args!("skipped line {}, a total or a remark: {text}", row.line));
            }
            place += 1;
            is_data
        });
        Ok(())
    }

    /// Whether all these rows, which end the table, are totals, statistics and footnotes.
    fn is_footer(&self, rows: &[Row], is_total: &[bool]) -> bool {
        let (mut below_total, mut below_gap) = (false, false);
        rows.iter().zip(is_total).all(|(row, &is_total)| {
            below_gap |= row.after_gap;
            let (label, is_alone) = (row.label(), row.filled().count() == 1);
            let is_statistic = self.action != Some(Action::Keep)
                && STATISTIC.make_up(label)
                && !NAME.occur_in(label);
            // A name is short, and mostly in capitals.
            let small =
                label.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count();
            let is_sentence = small > 3
                && row.filled().all(|cell| cell.kind() == Kind::Text || is_alone)
                || small > 1 && row.texts().last().is_some_and(|text| text.ends_with(['.', '!']));
            let is_apart = below_total || below_gap && label.split(' ').count() > 3;
            let is_footnote = words::words(label).next().is_some_and(|word| REMARK.has(word))
                || is_alone && (is_apart || label.starts_with(['*', '©', '(']));
            let opens_row = row.filled().next().is_some_and(|cell| cell.text == label);
            let is_remark =
                !row.cell(self.column).is_number() && opens_row && (is_sentence || is_footnote);
            let is_further = below_total && words::is_about(label);
            below_total |= is_total;
            is_total || is_statistic || is_remark || is_further
        })
    }

    fn is_unlabelled_total(&self, last: &Row, above: &[Row]) -> Outcome<bool> {
        if let Some(action) = self.action {
            return Ok(action == Action::Skip);
        }
        let (figure, sum) = (self.figure(last), self.sum(above) + self.unseen);
        let is_nameless =
            last.label().is_empty() && above.last().is_some_and(|row| !row.label().is_empty());
        let says_so =
            last.texts().any(|text| TOTAL.occur_in(text) || words::TOGETHER.occur_in(text));
        if sum.rows >= 2 && (is_nameless || says_so) && figure.is(sum, true) {
            return Ok(true);
        }
        // Among a few small numbers that is an everyday coincidence: 1, 2, 3.
        if self.additive && sum.rows >= 4 && sum.value > 20.0 && figure.is(sum, false) {
            return Err(
                self.doubt(last, "is the sum of the rows above it, but is not labelled as a total")
            );
        }
        Ok(false)
    }

    pub fn doubt(&self, row: &Row, problem: &str) -> Failure {
        let (cell, advice) =
            (quoted(row.cell(self.column).text), "give --total-row skip or --total-row keep");
        self.origin.wrong_at(row.line, format_args!("{cell} {problem}; {advice}"))
    }
}
