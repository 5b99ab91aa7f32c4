//! A table of people, read whole: the voters of a body, or the contributors to a payment.

use std::collections::HashMap;

use super::guess::columns::Columns;
use super::row::Row;
use super::table::Table;
use super::words;
use crate::cli::failure::{Failure, Outcome};
use crate::error::quoted;

pub(crate) struct Roster {
    table: Table,
    rows: Vec<Row>,
    /// One for each row, or none.
    pub names: Vec<String>,
}

impl Roster {
    /// `main` is the column that a total row would add up.
    pub fn read(mut table: Table, main: usize, names: Option<usize>) -> Outcome<Self> {
        let mut rows = Vec::new();
        table.for_each_row(main, true, |row| {
            rows.push(row.clone());
            Ok(())
        })?;
        if rows.is_empty() {
            return Err(table.origin.wrong("has no rows of data"));
        }
        let column = |column| rows.iter().map(|row| row.cell(column).to_owned()).collect();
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
            let more = match repeats.count() {
                0 => String::new(),
                more => format!(" (and {more} more)"),
            };
            let name = quoted(name);
            let problem = format_args!("duplicate name {name} on lines {first} and {again}{more}");
            self.table.origin.warn(format_args!("{problem}; each row counts by itself"));
        }
    }

    /// The column's numbers, as the protocol writes them.
    pub fn decimals(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, |_| false)
    }

    /// Likewise, with an empty entry for each cell that is empty or says "n/a".
    pub fn decimals_or_blanks(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, words::is_missing)
    }

    fn read_column(
        &self,
        column: usize,
        what: &str,
        is_blank: fn(&str) -> bool,
    ) -> Outcome<Vec<String>> {
        let mut style = self.table.style(column);
        style.decide(self.rows.iter().map(|row| (row.line, row.cell(column))))?;
        let mut decimals = vec![String::new(); self.rows.len()];
        for (row, decimal) in self.rows.iter().zip(&mut decimals) {
            if !is_blank(row.cell(column)) {
                style.read(row.line, row.cell(column), decimal)?;
            }
        }
        let origin = &self.table.origin;
        origin.note(format_args!("the {what} are in {}", self.table.columns.describe(column)));
        if style.is_percent() {
            let sum: f64 = decimals.iter().filter_map(|decimal| decimal.parse::<f64>().ok()).sum();
            origin.note(format_args!(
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
