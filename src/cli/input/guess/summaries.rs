//! Checks each row that is labelled as a total against the data that it should add up.

use super::judge::Rules;
use crate::cli::message::{Failure, Outcome};

/// This many totals may wait to be compared with the sum of the whole table.
const MOST_GRAND_TOTALS: usize = 32;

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
    pub(super) fn equals(self, sum: Self) -> bool {
        self.is_within(0.0, sum)
    }

    /// Whether this cell holds `sum`, as nearly as the rounding of the cells allows.
    pub(super) fn nearly_equals(self, sum: Self) -> bool {
        self.is_within((self.slack + sum.slack) / 2.0, sum)
    }

    fn is_within(self, slack: f64, sum: Self) -> bool {
        self.rows > 0 && (self.value - sum.value).abs() <= ROUNDING_ERROR * sum.value.abs() + slack
    }
}

/// A row that is labelled as a total.
pub(super) struct TotalRow {
    pub line: u64,
    /// Its number as it is written.
    pub text: String,
    pub figure: Sum,
}

/// The totals cut the data into sections. Each must be the sum of the section above it, of that
/// below it, or of all.
#[derive(Default)]
pub(super) struct Sections {
    has_any: bool,
    earlier_sections: Sum,
    section: Sum,
    /// The total at the head of this section, if it is not the sum of the one before.
    heading: Option<TotalRow>,
    /// Those that are the sum of neither section beside them.
    grand_totals: Vec<TotalRow>,
}

impl Sections {
    pub fn has_any(&self) -> bool {
        self.has_any
    }

    pub fn sum_of_data(&self) -> Sum {
        self.earlier_sections + self.section
    }

    pub fn add_data(&mut self, sum: Sum) {
        self.section = self.section + sum;
    }

    pub fn add_total(&mut self, total: TotalRow, rules: &Rules) -> Outcome<()> {
        self.has_any = true;
        let above = self.close_section();
        let must_add_up = total.figure.rows > 0 && !rules.is_filtered && rules.action.is_none();
        if must_add_up && !total.figure.nearly_equals(above) {
            self.heading = Some(total);
        }
        if self.grand_totals.len() > MOST_GRAND_TOTALS {
            return Err(refuse(&self.grand_totals[0], rules));
        }
        Ok(())
    }

    pub fn finish(&mut self, rules: &Rules) -> Outcome<()> {
        self.close_section();
        let all = self.sum_of_data();
        match self.grand_totals.iter().find(|total| !total.figure.nearly_equals(all)) {
            Some(total) => Err(refuse(total, rules)),
            None => Ok(()),
        }
    }

    /// Returns the sum of the section.
    fn close_section(&mut self) -> Sum {
        let section = std::mem::take(&mut self.section);
        self.earlier_sections = self.earlier_sections + section;
        if let Some(heading) = self.heading.take()
            && !heading.figure.nearly_equals(section)
        {
            self.grand_totals.push(heading);
        }
        section
    }
}

fn refuse(total: &TotalRow, rules: &Rules) -> Failure {
    let problem = "is labelled as a total, but is not the sum of the other rows";
    rules.doubt(total.line, &total.text, problem)
}
