//! An export from Splitwise: a date, a description, a category, a cost and a currency, and then a
//! column for each person.
//!
//! Each person's cell is what they paid less what they used, so each row adds up to zero. The last
//! row is the total, if it has no cost and is set apart by a blank row or by having no category.

use super::columns::is_of_payers;
use super::model::Ledger;
use super::money;
use crate::cli::arithmetic::Total;
use crate::cli::detect::{Column, Columns, Row};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Action, Opt};
use crate::cli::table::{Blanks, Reading, Table, skip_lines};
use crate::decimal::Decimal;

const CATEGORY: usize = 2;
const COST: usize = 3;

const FIRST_PERSON: usize = 5;

pub(super) fn is_export(columns: &Columns) -> bool {
    let [date, _, _, cost, currency, people @ ..] = &columns.all[..] else { return false };
    date.dates > 0
        && cost.numbers >= cost.texts
        && currency.is_mostly_text()
        && !columns.all.iter().any(|column| is_of_payers(&column.header))
        && people.len() > 1
        && people.iter().all(Column::is_mostly_numbers)
}

pub(super) fn read(mut table: Table) -> Outcome<Ledger> {
    // The export itself says which row is the total, in whatever language.
    table.options.total_row = Some(Action::Keep);
    let people = FIRST_PERSON..table.columns.len();
    let mut rows = table.rows(&Reading { main: FIRST_PERSON, ..Reading::default() })?;
    let is_in_whole_units = money::is_in_whole_units(&table, &rows, COST);
    table.origin.finish(Ok(()))?;
    let total = if rows.len() > 1 { rows.pop_if(|row| is_total(row)) } else { None };
    if let Some(row) = rows.iter().find(|row| is_total(row) && row.cell(CATEGORY).is_empty()) {
        let cause = "this row has neither a cost nor a category, as the total has, and is not last";
        return Err(Message::error(Code::TotalMismatch, cause)
            .at_line(row.line)
            .suggest(skip_lines([row.line]))
            .into());
    }
    let options = &table.options;
    let has_every_row =
        options.conditions.is_empty() && options.skip_lines.is_empty() && !options.skip_empty;

    let mut ledger = Ledger { is_in_whole_units, ..Ledger::default() };
    let mut row_sums = vec![Total::default(); rows.len()];
    for person in people {
        let mut balance = Total::default();
        let amounts = table.decimals(&rows, person, Blanks::Refused);
        table.origin.finish(Ok(()))?;
        for ((amount, row), row_sum) in amounts.iter().zip(&rows).zip(&mut row_sums) {
            let amount = Decimal::parse(amount, "the amount")
                .map_err(|error| table.wrong_cell(Code::InvalidValue, row, person, error))?;
            row_sum.add(amount);
            balance.add(amount);
        }
        let balance = balance.write();
        if let Some(total) = total.as_ref().filter(|_| has_every_row) {
            let stated = table.style(&rows, person).decimal(total.cell(person)).unwrap_or_default();
            if Total::order(&balance, &stated).is_ne() {
                let cause = format!(
                    "the total of {} is not the sum of its rows, {balance}",
                    table.columns.describe(person)
                );
                return Err(table.wrong_cell(Code::TotalMismatch, total, person, cause));
            }
        }
        ledger.names.push(table.columns.header(person).to_owned());
        ledger.balances.push(balance);
    }
    if let Some((row, sum)) = rows.iter().zip(&row_sums).find(|(_, sum)| !sum.is_zero()) {
        let cause = format!(
            "this is laid out like Splitwise's export, but the people's cells add up to {} and not to zero",
            sum.write()
        );
        let as_ledger =
            Suggestion::option(Opt::ContributionColumn).when("it is a list of expenses");
        return Err(Message::error(Code::TotalMismatch, cause)
            .at_line(row.line)
            .suggest(as_ledger)
            .into());
    }
    table
        .origin
        .note(Code::ReadAs, "read as an export from Splitwise, with a column for each person");
    Ok(ledger)
}

/// Whether a row would be the total, if it were last.
fn is_total(row: &Row) -> bool {
    row.cell(COST).is_empty() && (row.after_gap || row.cell(CATEGORY).is_empty())
}
