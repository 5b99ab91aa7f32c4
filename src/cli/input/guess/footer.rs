//! Tells totals and footnotes from the last rows of data.

use super::words;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::number::Written;
use crate::cli::input::options::{Action, Mark};
use crate::cli::input::row::Row;
use crate::error::quoted;

/// The running sum of a column under each decimal mark, which may not be known yet.
///
/// These floats only decide whether a row is a total. No answer passes through them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    rows: u64,
    /// The sum, and how far rounding in the cells may have moved it.
    by_mark: [(f64, f64); 2],
}

const MARKS: [Mark; 2] = [Mark::Point, Mark::Comma];

impl Sum {
    pub fn add(&mut self, cell: &str) {
        let Some((number, _)) = Written::parse(cell) else { return };
        self.rows += 1;
        for (mark, (sum, slack)) in MARKS.into_iter().zip(&mut self.by_mark) {
            let (value, place) = number.roughly(mark).unwrap_or((f64::NAN, 0.0));
            (*sum, *slack) = (*sum + value, *slack + place / 2.0);
        }
    }

    /// Whether `cell` holds the sum: exactly, or as nearly as `rounded` cells allow.
    fn is(&self, cell: &str, rounded: bool) -> bool {
        let number = Written::parse(cell);
        MARKS.into_iter().zip(self.by_mark).any(|(mark, (sum, slack))| {
            number.and_then(|(number, _)| number.roughly(mark)).is_some_and(|(value, place)| {
                (value - sum).abs()
                    <= 1e-11 * sum.abs() + if rounded { slack + place / 2.0 } else { 0.0 }
            })
        })
    }
}

/// What the decision about the last rows rests on.
pub(crate) struct Footer<'a> {
    pub origin: &'a Origin,
    pub column: usize,
    pub action: Option<Action>,
    /// Whether the numbers are parts of a whole, so that people add them up.
    pub additive: bool,
    /// Of the rows before those given to [`Self::data_rows`].
    pub sum: Sum,
    /// A row labelled as the total that came first, as in census tables.
    pub leading_total: Option<&'a Row>,
}

/// The first cell that is neither empty nor a number.
fn label(row: &Row) -> &str {
    row.filled().find(|cell| !Written::is_number(cell)).unwrap_or_default()
}

pub(crate) fn is_labelled_total(row: &Row) -> bool {
    row.len() > 1 && words::is_total(label(row))
}

impl Footer<'_> {
    /// How many of the table's last rows are data. Says what it leaves out.
    pub fn data_rows(&self, rows: &[Row]) -> Outcome<usize> {
        let mut data =
            (0..rows.len()).find(|&start| self.is_footer(&rows[start..])).unwrap_or(rows.len());
        let total = rows[data..].iter().find(|row| self.is_total(row));
        if let Some(total) = total.or(self.leading_total) {
            self.check_total(total, &self.sum_after(&rows[..data]))?;
        } else if let [above @ .., last] = &rows[..data]
            && self.is_unlabelled_total(last, above)?
        {
            data -= 1;
        }
        for row in self.leading_total.into_iter().chain(&rows[data..]) {
            let text = quoted(&row.filled().collect::<Vec<_>>().join(" "));
            self.origin
                .note(format_args!("skipped line {}, a total or a remark: {text}", row.line));
        }
        Ok(data)
    }

    fn sum_after(&self, rows: &[Row]) -> Sum {
        let mut sum = self.sum;
        rows.iter().for_each(|row| sum.add(row.cell(self.column)));
        sum
    }

    fn is_total(&self, row: &Row) -> bool {
        self.action != Some(Action::Keep) && is_labelled_total(row)
    }

    /// Whether all these rows, which end the table, are totals, statistics and footnotes.
    fn is_footer(&self, rows: &[Row]) -> bool {
        let mut below_total = false;
        let mut below_gap = false;
        rows.iter().all(|row| {
            below_gap |= row.after_gap;
            let (label, cell) = (label(row), row.cell(self.column));
            let is_statistic = self.action != Some(Action::Keep) && words::is_statistic(label);
            let is_prose = row.filled().count() == 1
                && (below_total || below_gap && label.split(' ').count() > 3);
            let is_footnote =
                !Written::is_number(cell) && (is_prose || words::opens_footnote(label));
            let is_further = below_total && words::is_about(label);
            below_total |= self.is_total(row);
            self.is_total(row) || is_statistic || is_footnote || is_further
        })
    }

    fn check_total(&self, total: &Row, sum: &Sum) -> Outcome<()> {
        let cell = total.cell(self.column);
        if self.action == Some(Action::Skip) || !Written::is_number(cell) || sum.is(cell, true) {
            return Ok(());
        }
        Err(self.doubt(total, "is labelled as a total, but is not the sum of the other rows"))
    }

    fn is_unlabelled_total(&self, last: &Row, above: &[Row]) -> Outcome<bool> {
        if let Some(action) = self.action {
            return Ok(action == Action::Skip);
        }
        let (sum, cell, name) = (self.sum_after(above), last.cell(self.column), label(last));
        let nameless = name.is_empty() && above.last().is_some_and(|row| !label(row).is_empty());
        if sum.rows >= 2 && (nameless || words::mentions_total(name)) && sum.is(cell, true) {
            return Ok(true);
        }
        if self.additive && sum.rows >= 2 && sum.is(cell, false) {
            // Among a few small numbers that is an everyday coincidence: 1, 2, 3.
            if sum.rows >= 4 && sum.by_mark.iter().any(|&(sum, _)| sum > 20.0) {
                return Err(self.doubt(
                    last,
                    "is the sum of the rows above it, but is not labelled as a total",
                ));
            }
            let advice = "if it is a total, give --total-row skip";
            self.origin.note(format_args!(
                "kept line {}, the sum of the rows above it; {advice}",
                last.line
            ));
        } else if self.additive && words::mentions_total(name) {
            self.origin.note(format_args!(
                "kept line {}: {} is not the sum of the rest",
                last.line,
                quoted(name)
            ));
        }
        Ok(false)
    }

    fn doubt(&self, row: &Row, problem: &str) -> Failure {
        let cell = quoted(row.cell(self.column));
        self.origin.wrong_at(
            row.line,
            format_args!("{cell} {problem}; give --total-row skip or --total-row keep"),
        )
    }
}
