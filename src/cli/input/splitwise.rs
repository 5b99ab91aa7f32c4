//! An export from Splitwise: a date, a description, a category, a cost and a currency, and then a
//! column for each person.
//!
//! Each person's cell is what they paid less what they used, so each row adds up to zero. A row
//! with no cost is the total.

use super::guess::columns::{Column, Columns};
use super::row::Row;
use super::table::SkipEmpty;
use super::{Table, Total};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::Outcome;
use crate::decimal::Decimal;

const COST: usize = 3;
const CURRENCY: usize = 4;
const FIRST_PERSON: usize = 5;

pub(super) struct Balances {
    pub names: Vec<String>,
    /// What each is owed.
    pub amounts: Vec<String>,
}

pub(super) fn is_export(columns: &Columns) -> bool {
    let [date, _, _, cost, currency, people @ ..] = &columns.all[..] else { return false };
    date.dates > 0
        && cost.is_mostly_numbers()
        && currency.is_mostly_text()
        && people.len() > 1
        && people.iter().all(Column::is_mostly_numbers)
}

pub(super) fn read(mut table: Table) -> Outcome<Balances> {
    let rows = read_rows(&mut table)?;
    table.check_one_currency(&rows, CURRENCY)?;

    let mut balances = Balances { names: Vec::new(), amounts: Vec::new() };
    let mut row_sums = vec![Total::default(); rows.len()];
    for person in FIRST_PERSON..table.columns.len() {
        balances.names.push(table.columns.all[person].title.clone());
        balances.amounts.push(balance(&table, &rows, person, &mut row_sums)?.write());
    }

    if let Some((row, sum)) = rows.iter().zip(&row_sums).find(|(_, sum)| !sum.is_zero()) {
        let cause = format!(
            "this is laid out like Splitwise's export, but the people's cells add up to {} and not to zero",
            sum.write()
        );
        let as_ledger = Remedy::give("--contribution-column").when("it is a ledger");
        return Err(table
            .origin
            .refuse(Diagnostic::error(cause).at_line(row.line).remedy(as_ledger)));
    }
    table.origin.note("read as an export from Splitwise, with a column for each person");
    warn_of_idle_options(&table);
    Ok(balances)
}

fn warn_of_idle_options(table: &Table) {
    if table.options.sum_by.is_some() {
        table.origin.warn("each person has a column, so --sum-by has no effect");
    }
    if table.options.total_row.is_some() {
        table.origin.warn("the row with no cost is the total, so --total-row has no effect");
    }
}

fn read_rows(table: &mut Table) -> Outcome<Vec<Row>> {
    let mut rows = Vec::new();
    let mut row = Row::default();
    while table.read(&mut row, FIRST_PERSON)? {
        table.check_cell_count(&row, COST)?;
        let mut people = FIRST_PERSON..table.columns.len();
        if table.options.skip_empty && people.any(|person| row.cell(person).is_absent()) {
            table.selection.skip_absent(row.line);
        } else {
            rows.push(row.clone());
        }
    }
    table.selection.finish()?;
    Ok(rows)
}

/// Adds up one person's column, checks it against its total, and adds each cell to its row's sum.
fn balance(table: &Table, rows: &[Row], person: usize, row_sums: &mut [Total]) -> Outcome<Total> {
    let mut style = table.style(person);
    style.decide(rows)?;

    let has_every_row = !table.options.leaves_rows_out() && !table.selection.has_skipped_absent();
    let mut balance = Total::default();
    for (row, row_sum) in rows.iter().zip(row_sums) {
        let text =
            style.read(row)?.ok_or_else(|| table.no_number(row, person, SkipEmpty::Checks))?;
        let amount = Decimal::parse(&text, "the amount")
            .map_err(|error| table.wrong_cell(row, person, error))?;

        let is_total = row.cell(COST).is_empty();
        if !is_total {
            row_sum.add(amount);
            balance.add(amount);
        } else if has_every_row && !balance.equals(amount) {
            let cause = format!(
                "the total of {} is not the sum of its rows, {}",
                table.columns.describe(person),
                balance.write()
            );
            return Err(table.wrong_cell(row, person, cause));
        }
    }
    Ok(balance)
}
