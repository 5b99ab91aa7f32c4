//! An export from Splitwise: a date, a description, a category, a cost and a currency, and then a
//! column for each person.
//!
//! Each person's cell is what they paid less what they used, so each row adds up to zero. The last
//! row is the total, if it has no cost and is set apart by a blank row or by having no category.

use super::Ledger;
use super::layout::is_titled_as_payers;
use crate::cli::input::guess::columns::{Column, Columns};
use crate::cli::input::row::Row;
use crate::cli::input::table::{SkipEmpty, Step};
use crate::cli::input::{Table, Total};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::decimal::Decimal;

const CATEGORY: usize = 2;
const COST: usize = 3;
const CURRENCY: usize = 4;
const FIRST_PERSON: usize = 5;

pub(super) fn is_export(columns: &Columns) -> bool {
    let [date, _, _, cost, currency, people @ ..] = &columns.all[..] else { return false };
    date.dates > 0
        && cost.numbers >= cost.texts
        && currency.is_mostly_text()
        && !columns.all.iter().any(|column| is_titled_as_payers(&column.title))
        && people.len() > 1
        && people.iter().all(Column::is_mostly_numbers)
}

pub(super) fn read(mut table: Table) -> Outcome<Ledger> {
    let Export { rows, total } = read_rows(&mut table)?;
    table.check_one_currency(&[&rows[..], total.as_slice()].concat(), CURRENCY)?;

    let mut ledger = Ledger { shows_cents: table.shows_cents(COST), ..Ledger::default() };
    let mut row_sums = vec![Total::default(); rows.len()];
    for person in FIRST_PERSON..table.columns.len() {
        let balance = balance(&table, &rows, total.as_ref(), person, &mut row_sums)?;
        ledger.names.push(table.columns.all[person].title.clone());
        ledger.balances.push(balance.write());
    }

    if let Some((row, sum)) = rows.iter().zip(&row_sums).find(|(_, sum)| !sum.is_zero()) {
        let cause = format!(
            "this is laid out like Splitwise's export, but the people's cells add up to {} and not to zero",
            sum.write()
        );
        let as_ledger = Suggestion::option(Opt::ContributionColumn).when("it is a ledger");
        return Err(table.origin.refuse(
            Message::error(Code::TotalMismatch, cause).at_line(row.line).suggest(as_ledger),
        ));
    }
    table
        .origin
        .note(Code::ReadAs, "read as an export from Splitwise, with a column for each person");
    warn_of_idle_options(&table);
    Ok(ledger)
}

fn warn_of_idle_options(table: &Table) {
    if table.options.sum_by.is_some() {
        table
            .origin
            .warn(Code::NoEffect, "each person has a column, so there are no rows to add up");
    }
    if table.options.total_row.is_some() {
        table.origin.warn(
            Code::NoEffect,
            "the export says which row is the total, so no option is needed for that",
        );
    }
}

struct Export {
    /// The expenses that are selected.
    rows: Vec<Row>,
    /// The total, where it should be the sum of those.
    total: Option<Row>,
}

fn read_rows(table: &mut Table) -> Outcome<Export> {
    // The rows that are not selected are needed too, to tell which is last.
    let mut all: Vec<(Row, bool)> = Vec::new();
    let mut row = Row::default();
    loop {
        match table.step(&mut row, FIRST_PERSON)? {
            Step::Selected => all.push((row.clone(), true)),
            Step::LeftOut if row.cell(FIRST_PERSON).is_number() => all.push((row.clone(), false)),
            Step::LeftOut => {}
            Step::End => break,
        }
    }

    // With several currencies, each has a total.
    let mut totals = Vec::new();
    while all.len() > 1 && all.last().is_some_and(|(row, _)| is_total(row)) {
        totals.extend(all.pop().map(|(row, _)| row));
    }

    let mut rows = Vec::new();
    for (row, _) in all.into_iter().filter(|&(_, is_selected)| is_selected) {
        table.check_cell_count(&row, COST)?;
        let mut people = FIRST_PERSON..table.columns.len();
        if table.options.skip_empty && people.any(|person| row.cell(person).is_absent()) {
            table.selection.skip_absent(row.line);
        } else if is_total(&row) && row.cell(CATEGORY).is_empty() {
            let cause =
                "this row has neither a cost nor a category, as the total has, and is not last";
            let skip = Suggestion::set(Opt::SkipLines, row.line).when("it is a total");
            return Err(table.origin.refuse(
                Message::error(Code::TotalMismatch, cause).at_line(row.line).suggest(skip),
            ));
        } else {
            rows.push(row);
        }
    }
    table.selection.finish()?;
    if rows.is_empty() {
        return Err(table.origin.wrong(Code::NoRows, "has no rows of data"));
    }

    let has_every_row = !table.options.leaves_rows_out() && !table.selection.has_skipped_absent();
    Ok(Export { rows, total: totals.pop().filter(|_| has_every_row) })
}

/// Whether a row would be the total, if it were last.
fn is_total(row: &Row) -> bool {
    row.cell(COST).is_empty() && (row.after_gap || row.cell(CATEGORY).is_empty())
}

/// Adds up one person's column, checks it against the total, and adds each cell to its row's sum.
fn balance(
    table: &Table,
    rows: &[Row],
    total: Option<&Row>,
    person: usize,
    row_sums: &mut [Total],
) -> Outcome<Total> {
    let mut style = table.style(person);
    style.decide(rows)?;
    let mut amount_in = |row: &Row| {
        let text =
            style.read(row)?.ok_or_else(|| table.no_number(row, person, SkipEmpty::Checks))?;
        Decimal::parse(&text, "the amount")
            .map_err(|error| table.wrong_cell(Code::InvalidValue, row, person, error))
    };

    let mut balance = Total::default();
    for (row, row_sum) in rows.iter().zip(row_sums) {
        let amount = amount_in(row)?;
        row_sum.add(amount);
        balance.add(amount);
    }
    if let Some(total) = total
        && !balance.equals(amount_in(total)?)
    {
        let cause = format!(
            "the total of {} is not the sum of its rows, {}",
            table.columns.describe(person),
            balance.write()
        );
        return Err(table.wrong_cell(Code::TotalMismatch, total, person, cause));
    }
    Ok(balance)
}
