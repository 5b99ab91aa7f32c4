//! A table of people, read whole: the voters of a body, or the contributors to a payment.

use std::collections::HashMap;

use super::guess::columns::Columns;
use super::guess::summaries::Sum;
use super::row::Row;
use super::table::Table;
use crate::cli::failure::{Failure, Outcome};
use crate::error::quoted;

/// A table that is read whole may take this much memory: some ten million short rows.
const MOST_BYTES: usize = 1 << 30;

pub(crate) struct Roster {
    table: Table,
    rows: Vec<Row>,
    /// One for each row, or none.
    pub names: Vec<String>,
}

impl Roster {
    /// `main` is the column that a total row would add up.
    pub fn read(mut table: Table, main: usize, names: Option<usize>) -> Outcome<Self> {
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        while table.read(&mut row, main)? {
            bytes += row.bytes();
            if bytes > MOST_BYTES {
                return Err(table
                    .origin
                    .wrong_at(row.line, "the table is past the limit of 1 GiB"));
            }
            rows.push(row.clone());
        }
        let mut style = table.style(main);
        style.decide(&rows)?;
        table.review(main, &style, true, Sum::default()).leave_out(&mut rows)?;
        rows.iter().try_for_each(|row| table.check(row, main))?;
        table.finish()?;
        if rows.is_empty() {
            return Err(table.origin.wrong("has no rows of data"));
        }
        let column = |column| rows.iter().map(|row| row.cell(column).text.to_owned()).collect();
        let roster = Self { names: names.map_or_else(Vec::new, column), table, rows };
        roster.warn_of_duplicates();
        Ok(roster)
    }

    pub fn columns(&self) -> &Columns {
        &self.table.columns
    }

    fn warn_of_duplicates(&self) {
        let mut first_lines = HashMap::new();
        let mut repeats = self.names.iter().zip(&self.rows).filter_map(|(name, row)| {
            let first = *first_lines.entry(name).or_insert(row.line);
            (first != row.line && !name.is_empty()).then_some((name, first, row.line))
        });
        if let Some((name, first, again)) = repeats.next() {
            let more = Some(repeats.count())
                .filter(|&more| more > 0)
                .map(|more| format!(" (and {more} more)"));
            let problem = format!(
                "duplicate name {} on lines {first} and {again}{}",
                quoted(name),
                more.unwrap_or_default()
            );
            self.table.origin.warn(format_args!("{problem}; each row counts by itself"));
        }
    }

    /// The column's numbers, as the protocol writes them.
    pub fn decimals(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, false)
    }

    /// Likewise, with an empty entry for each cell that is empty or says "n/a".
    pub fn decimals_or_blanks(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, true)
    }

    fn read_column(&self, column: usize, what: &str, may_be_blank: bool) -> Outcome<Vec<String>> {
        let (table, mut style) = (&self.table, self.table.style(column));
        style.decide(&self.rows)?;
        style.explain(&self.rows);
        let read = |row: &Row| {
            let blank = || (may_be_blank && row.cell(column).is_absent()).then(String::new);
            style.read(row)?.or_else(blank).ok_or_else(|| table.no_number(row, column))
        };
        let decimals: Vec<String> = self.rows.iter().map(read).collect::<Outcome<_>>()?;
        table.origin.note(format_args!("the {what} are in {}", table.columns.describe(column)));
        if style.unit.is_some_and(|(unit, _)| unit == "%") {
            let sum: f64 = decimals.iter().filter_map(|decimal| decimal.parse::<f64>().ok()).sum();
            table.origin.note(format_args!(
                "the {what} are percentages, read as points that add up to {sum:.2}"
            ));
        }
        Ok(decimals)
    }

    /// Rewrites a refusal of `weights[3]` as one of that row's line, with its name.
    pub fn locate(&self, failure: Failure) -> Failure {
        let Some((field, problem)) = failure.violation() else { return failure };
        let (list, index) = field
            .strip_suffix(']')
            .and_then(|field| field.rsplit_once('['))
            .unwrap_or((&field, ""));
        let what = list.rsplit('.').next().unwrap_or(list);
        let origin = &self.table.origin;
        if !["weights", "populations", "contributions", "portions"].contains(&what) {
            return failure;
        }
        match index.parse().ok().filter(|&index: &usize| index < self.rows.len()) {
            Some(index) => {
                let name = self.names.get(index).map(|name| format!(" of {}", quoted(name)));
                let (one, name) = (what.trim_end_matches('s'), name.unwrap_or_default());
                origin.wrong_at(self.rows[index].line, format_args!("the {one}{name}: {problem}"))
            }
            None => origin.wrong(format_args!("{what}: {problem}")),
        }
    }
}
