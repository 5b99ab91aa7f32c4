//! Settling up: each expense is divided among those who shared it, and the balances are cleared.

use super::SplitOptions;
use crate::cli::client::Connection;
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::ledger::{Ledger, Titles};
use crate::cli::input::{Table, Total};
use crate::cli::job::Context;
use crate::cli::text::{counted, name_or_position};
use crate::cli::view::settle::{SettleAnswer, Spending};
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::SplitPaymentRequest;
use crate::proto::split_payment_request::{Basis, Rounding};

pub(super) fn answer(
    options: &SplitOptions,
    table: Option<Table>,
    context: &Context,
) -> Outcome<SettleAnswer> {
    let ledger = match table {
        Some(table) => Ledger::read(table, titles(options))?,
        None => ledger_from_lists(options)?,
    };
    let mut paid = Vec::new();
    for amount in &ledger.amounts {
        paid.push(Decimal::parse(amount, "an amount")?);
    }
    let written_places = paid.iter().map(|amount| amount.written_places).max();
    let decimals = options.decimals.or(written_places);
    check_places(&ledger, decimals.unwrap_or(0))?;
    check_portions(&ledger)?;
    let used = used_by_each(&ledger, decimals, context.connection)?;

    let mut balances = Vec::new();
    for (paid, used) in paid.into_iter().zip(&used) {
        let mut balance = used.negated();
        balance.add(paid);
        balances.push(balance.write());
    }
    let reply = context.connection.call(&SplitPaymentRequest {
        settle_up: true,
        balances,
        names: ledger.names,
        decimals,
        ..Default::default()
    })?;

    let spending = Spending { paid: ledger.amounts, used: used.iter().map(Total::write).collect() };
    let spending = if ledger.expenses.is_empty() { None } else { Some(spending) };
    Ok(SettleAnswer { spending, reply })
}

fn titles(options: &SplitOptions) -> Titles<'_> {
    Titles {
        name: options.name_column.as_deref(),
        paid: options.contribution_column.as_deref(),
        portion: options.portion_column.as_deref(),
        balance: options.balance_column.as_deref(),
        shared: options.for_column.as_deref(),
    }
}

/// Everyone shared all that was put in.
fn ledger_from_lists(options: &SplitOptions) -> Outcome<Ledger> {
    let mut pool = Total::default();
    for paid in &options.contributions {
        pool.add(Decimal::parse(paid, "--contributions")?);
    }
    // An expense with no list of sharers is everyone's.
    Ok(Ledger {
        names: options.names.clone(),
        amounts: options.contributions.clone(),
        portions: options.portions.clone(),
        expenses: [(Vec::new(), pool)].into(),
    })
}

/// The calls below would refuse a sum that the user never wrote, so this names the option instead.
fn check_places(ledger: &Ledger, decimals: u32) -> Outcome<()> {
    let sums = ledger.expenses.values().map(Total::write);
    let mut needed = 0;
    for amount in ledger.amounts.iter().cloned().chain(sums) {
        needed = needed.max(Decimal::parse(&amount, "an amount")?.places());
    }
    if needed <= decimals {
        return Ok(());
    }
    let cause = format!("the amounts need {}", counted(needed as usize, "decimal place"));
    let remedy = Remedy::set("--decimals", needed);
    Err(Diagnostic::error(cause).about("--decimals").remedy(remedy).into())
}

fn check_portions(ledger: &Ledger) -> Outcome<()> {
    let name = |person: usize| {
        let name = ledger.names.get(person).map_or("", String::as_str);
        quoted(&name_or_position(name, person))
    };
    let mut uses_some = Vec::new();
    for (person, portion) in ledger.portions.iter().enumerate() {
        let field = format_args!("the portion of {}", name(person));
        let portion = Decimal::parse_non_negative(portion, field).map_err(Failure::input)?;
        uses_some.push(portion.digits > 0);
    }
    if uses_some.is_empty() {
        return Ok(());
    }
    if !uses_some.contains(&true) {
        return Err(Failure::input("the portions are all zero; someone must have used some"));
    }
    for sharers in ledger.expenses.keys() {
        if !sharers.is_empty() && sharers.iter().all(|&person| !uses_some[person]) {
            let names: Vec<_> = sharers.iter().map(|&person| name(person)).collect();
            let cause = format!("an expense is for {} alone, with no portion", names.join(" and "));
            return Err(Failure::input(cause));
        }
    }
    Ok(())
}

fn used_by_each(
    ledger: &Ledger,
    decimals: Option<u32>,
    connection: &Connection,
) -> Outcome<Vec<Total>> {
    let everyone = Vec::from_iter(0..ledger.amounts.len());
    let portion =
        |&person: &usize| ledger.portions.get(person).map_or("1", String::as_str).to_owned();
    let mut used = vec![Total::default(); everyone.len()];
    for (sharers, sum) in &ledger.expenses {
        let sharers = if sharers.is_empty() { &everyone } else { sharers };
        let reply = connection.call(&SplitPaymentRequest {
            payment: sum.write(),
            contributions: sharers.iter().map(portion).collect(),
            names: sharers.iter().filter_map(|&person| ledger.names.get(person).cloned()).collect(),
            basis: Basis::Contribution.into(),
            rounding: Rounding::LargestRemainder.into(),
            decimals,
            ..Default::default()
        })?;
        for (&person, payout) in sharers.iter().zip(reply.payouts) {
            used[person].add(Decimal::parse(&payout.amount, "a payout")?);
        }
    }
    Ok(used)
}
