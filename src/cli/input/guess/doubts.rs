//! Tests of structure for rows that may be no data. They only warn, since each can be chance.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use super::columns::Columns;
use super::summaries::{Quantity, Review, Sum};
use super::sums;
use super::words::{SERIES, STATISTIC, SUMMARY, TOTAL};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::input::options::skip_lines;
use crate::cli::input::row::{Content, Row};

/// A row at either end is compared with at most this many others.
const COMPARED_ROWS: usize = 200;

/// How many pupils a list of marks may have.
const CLASS_SIZES: Range<usize> = 3..500;

/// How many distinct values a column may have, to be taken for the names of series.
const SERIES_COUNTS: RangeInclusive<usize> = 2..=50;

/// Series are very different if the median of one is over this many times that of another.
const SERIES_RATIO: f64 = 10.0;

/// The series that one column parts the rows into.
struct Series<'a> {
    column: usize,
    count: usize,
    are_alike: bool,
    example: &'a str,
}

impl Review<'_> {
    /// Warns of the rows that may be totals, regions, balances or a second header.
    pub fn warn(&self, rows: &[Row]) {
        if self.action.is_some() {
            return;
        }
        let (rows, figures): (Vec<&Row>, Vec<Sum>) = rows
            .iter()
            .map(|row| (row, self.figure(row)))
            .filter(|(_, figure)| figure.rows > 0)
            .unzip();

        let sums = sums::find(&figures, self.unseen);
        self.warn_of(&rows, &sums, "is the sum of other rows");

        let mut odd = self.odd_rows(&rows, &figures);
        odd.retain(|place| sums.binary_search(place).is_err());
        self.warn_of(&rows, &odd, "is unlike the rows beside it");
    }

    /// Gives one warning for all the rows at `places`, and shows the first.
    fn warn_of(&self, rows: &[&Row], places: &[usize], doubt: &str) {
        let Some(first) = places.first().map(|&place| rows[place]) else { return };
        let lines = places.iter().map(|&place| rows[place].line);
        let warning =
            Diagnostic::warning(format_args!("{} {doubt}, and was counted", first.quoted()))
                .at_line(first.line)
                .in_column(self.column)
                .remedy(skip_lines(lines).when("it is no data"))
                .remedy(Remedy::set("--total-row", "keep").when("it is data"));
        self.origin.report(warning);
    }

    /// The places, ascending, of the rows that are unlike the rest.
    fn odd_rows(&self, rows: &[&Row], figures: &[Sum]) -> Vec<usize> {
        let mut odd = few_that(rows, |row| row.texts().any(names_a_summary));
        odd.extend(few_that(rows, |row| row.label().is_empty()));

        let count = rows.len();
        if count >= 3 {
            let ends = [0, 1, count - 2, count - 1];
            odd.extend(ends.into_iter().filter(|&place| self.has_other_contents(rows, place)));
        }
        if self.starts_with_full_marks(figures) {
            odd.push(0);
        }
        odd.sort_unstable();
        odd.dedup();
        odd
    }

    /// Whether the row at `place` breaks a rule that the middle rows all keep, such as a date in
    /// the first cell. Only the cells before the number count.
    fn has_other_contents(&self, rows: &[&Row], place: usize) -> bool {
        let end_rows = match rows.len() {
            ..4 => 0,
            4..7 => 1,
            7.. => 2,
        };
        let middle = (end_rows..rows.len() - end_rows).filter(|&other| other != place);
        let others: Vec<&Row> = middle.take(COMPARED_ROWS).map(|other| rows[other]).collect();
        if others.len() < 2 {
            return false;
        }
        (0..self.column).any(|column| {
            let usual = others[0].cell(column).content();
            let is_allowed_gap =
                self.may_be_empty == Some(column) && rows[place].cell(column).is_absent();
            usual != Content::Empty
                && !is_allowed_gap
                && rows[place].cell(column).content() != usual
                && others.iter().all(|row| row.cell(column).content() == usual)
        })
    }

    /// Full marks stand first, are round, and are never passed, in a list that is not sorted.
    fn starts_with_full_marks(&self, figures: &[Sum]) -> bool {
        let [first, rest @ ..] = figures else { return false };
        self.quantity == Quantity::Measurements
            && self.column > 0
            && CLASS_SIZES.contains(&rest.len())
            && first.value % 5.0 == 0.0
            && rest.iter().all(|other| other.value <= first.value)
            && !rest.is_sorted_by(|a, b| a.value >= b.value)
    }

    /// Says so if a column of few values parts the rows into series. `settled` are columns in a flag.
    pub fn warn_of_series(&self, rows: &[Row], columns: &Columns, settled: &[usize]) {
        let candidates = columns.matching(settled, |column| {
            column.is_mostly_text() && SERIES_COUNTS.contains(&column.distinct)
        });
        let found = candidates.into_iter().filter_map(|column| self.series(rows, columns, column));
        let Some(series) = found.min_by_key(|series| (series.are_alike, series.column)) else {
            return;
        };

        let cause = format!(
            "the rows fall into {} series by {}, and all are pooled",
            series.count,
            columns.describe(series.column)
        );
        let said =
            if series.are_alike { Diagnostic::note(cause) } else { Diagnostic::warning(cause) };
        let title = columns.for_a_flag(series.column);
        let pick =
            Remedy::set("--where", format_args!("{title}={}", series.example)).to("pick one");
        let each = Remedy::set("--by", title).to("answer for each");
        self.origin.report(said.in_column(series.column).remedy(pick).remedy(each));
    }

    fn series<'r>(&self, rows: &'r [Row], columns: &Columns, column: usize) -> Option<Series<'r>> {
        let mut sizes_by_label = BTreeMap::<&str, Vec<f64>>::new();
        for row in rows {
            let sizes = sizes_by_label.entry(row.cell(column).text).or_default();
            sizes.push(self.figure(row).value.abs());
        }

        // Labels that seldom repeat are names.
        let count = sizes_by_label.len();
        let repeats = rows.len() - count;
        if count < 2 || repeats < (rows.len() / 3).max(2) {
            return None;
        }

        let medians: Vec<f64> = sizes_by_label.values_mut().map(|sizes| median(sizes)).collect();
        let least = medians.iter().copied().fold(f64::MAX, f64::min);
        let most = medians.iter().copied().fold(0.0, f64::max);
        let differ = most > SERIES_RATIO * least || SERIES.occur_in(&columns.all[column].title);
        Some(Series { column, count, are_alike: !differ, example: rows[0].cell(column).text })
    }
}

/// The places of the rows that pass `test`, or none if so many do that it is nothing unusual.
fn few_that(rows: &[&Row], test: impl Fn(&Row) -> bool) -> Vec<usize> {
    let most = (rows.len() / 10).max(2).min(rows.len() / 2);
    let found: Vec<_> = (0..rows.len()).filter(|&place| test(rows[place])).take(most + 1).collect();
    if found.len() <= most { found } else { Vec::new() }
}

/// "Opening balance" or "Average", but not the path "/api/summary".
fn names_a_summary(text: &str) -> bool {
    !text.contains('/') && [TOTAL, STATISTIC, SUMMARY].iter().any(|words| words.occur_in(text))
}

fn median(values: &mut [f64]) -> f64 {
    let (_, median, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    *median
}
