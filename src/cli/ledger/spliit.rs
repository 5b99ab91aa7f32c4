//! Spliit's exports. Its JSON says who paid what for whom, and its CSV does not.

use std::collections::HashMap;

use serde_json::Value;

use super::model::{Details, Ledger};
use crate::cli::format::Source;
use crate::cli::message::{Code, Failure, Message, Outcome};
use crate::cli::table::{Origin, Table};
use crate::decimal::write_fixed;
use crate::proto::Expense;

/// The first expense comes within this much of an export.
const HEAD_BYTES: u64 = 1 << 18;

/// Spliit counts these in whole units, and every other currency in hundredths.
const WITHOUT_CENTS: [&str; 7] = ["COP", "HUF", "IDR", "ISK", "JPY", "KRW", "VND"];

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) fn is_export(source: &mut Source) -> Outcome<bool> {
    let head = source.peek(HEAD_BYTES)?;
    let head = String::from_utf8_lossy(&head);
    let keys = ["\"expenses\"", "\"paidById\"", "\"paidFor\""];
    let is_object = head.trim_start_matches(BYTE_ORDER_MARK).trim_start().starts_with('{');
    Ok(is_object && keys.iter().all(|key| head.contains(key)))
}

pub(super) fn read(source: Source, origin: &Origin) -> Outcome<Ledger> {
    let wrong = |cause: String| {
        Failure::input(Code::DamagedFile, format_args!("as an export from Spliit: {cause}"))
    };
    let bytes = source.decoded(None).read_whole()?;
    let group: Value = serde_json::from_slice(&bytes).map_err(|error| wrong(error.to_string()))?;
    let ledger = ledger_of(&group).map_err(wrong)?;
    origin.note(Code::ReadAs, "read as an export from Spliit");
    Ok(ledger)
}

fn ledger_of(group: &Value) -> Result<Ledger, String> {
    let mut ledger = Ledger::default();
    let mut people = HashMap::new();
    for (person, participant) in (0..).zip(list(group, "participants")?) {
        people.insert(text(participant, "id")?, person);
        ledger.names.push(text(participant, "name")?.to_owned());
    }

    let code = group["currencyCode"].as_str().unwrap_or_default();
    let places = if WITHOUT_CENTS.contains(&code) { 0 } else { 2 };
    ledger.is_in_whole_units = places == 0;
    for (number, entry) in (1..).zip(list(group, "expenses")?) {
        let expense = expense_of(entry, &people, places)
            .map_err(|cause| format!("in expense {number}, {cause}"))?;
        ledger.details.push(Details {
            description: entry["title"].as_str().unwrap_or_default().to_owned(),
            // A reimbursement to several people is listed as an expense that they shared.
            is_repayment: entry["isReimbursement"] == true && expense.sharers.len() == 1,
        });
        ledger.expenses.push(expense);
    }
    Ok(ledger)
}

fn expense_of(entry: &Value, people: &HashMap<&str, u32>, places: u32) -> Result<Expense, String> {
    let person = |holder: &Value, key: &str| {
        let person = people.get(text(holder, key)?);
        person.copied().ok_or_else(|| format!("{key} is not that of a participant"))
    };
    let units = whole_number(entry, "amount")?;
    let sign = if units < 0 { "-" } else { "" };
    let mut expense = Expense {
        payer: person(entry, "paidById")?,
        amount: format!("{sign}{}", write_fixed(units.unsigned_abs(), places)),
        ..Expense::default()
    };

    // An even split still has shares, left over from another mode.
    let is_even = text(entry, "splitMode")? == "EVENLY";
    for share in list(entry, "paidFor")? {
        expense.sharers.push(person(share, "participantId")?);
        if !is_even {
            expense.parts.push(whole_number(share, "shares")?.to_string());
        }
    }
    if expense.sharers.is_empty() {
        return Err("paidFor is empty".to_owned());
    }
    expense.parts = super::lists::without_common_sign(expense.parts)?;
    Ok(expense)
}

fn list<'a>(object: &'a Value, key: &str) -> Result<&'a Vec<Value>, String> {
    object[key].as_array().ok_or_else(|| format!("{key} is missing, or is no list"))
}

fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str, String> {
    object[key].as_str().ok_or_else(|| format!("{key} is missing, or is no text"))
}

fn whole_number(object: &Value, key: &str) -> Result<i64, String> {
    object[key].as_i64().ok_or_else(|| format!("{key} is missing, or is no whole number"))
}

/// The CSV is laid out like Splitwise's, and means something else.
pub(super) fn refuse_csv(table: &Table) -> Outcome<()> {
    let column_named = |header: &str| table.columns.with_header(header).first().copied();
    let has_payers = column_named("paid by").or(column_named("payer")).is_some();
    let telltale = column_named("split mode").or(column_named("is reimbursement"));
    let Some(column) = telltale.filter(|_| !has_payers) else { return Ok(()) };
    let cause = format!(
        "{} marks a CSV from Spliit, which does not show a payer who had no share; export the \
        group as JSON instead, which is read as it is",
        table.columns.describe(column)
    );
    Err(Failure::from(Message::error(Code::UnsupportedFormat, cause).in_column(column)))
}
