//! Settling up: each expense is divided among those who shared it, and the balances are cleared.

use crate::cli::format::Source;
use crate::cli::job::Context;
use crate::cli::ledger::{self, Details, Ledger, money::CENTS};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::cli::table::Places;
use crate::cli::text::{counted, name_or_position};
use crate::cli::view::settle::{Entry, SettleAnswer};
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::{Expense, SplitPaymentRequest};

pub(super) fn answer(
    options: &Options,
    source: Option<Source>,
    context: &Context,
) -> Outcome<SettleAnswer> {
    let ledger = match source {
        Some(source) => ledger::read(source, options, context.log)?,
        None => ledger_from_lists(options)?,
    };
    let decimals = decimal_places(&ledger, options.decimals)?;
    check_portions(&ledger)?;

    let request = SplitPaymentRequest {
        settle_up: true,
        names: ledger.names,
        expenses: ledger.expenses,
        portions: ledger.portions,
        balances: ledger.balances,
        decimals: Some(decimals),
        ..Default::default()
    };
    let called = context.connection.call(&request);
    let reply = called.map_err(|failure| on_its_row(failure, ledger.places.as_ref()))?;
    let entry = |(expense, details): (Expense, Details)| Entry {
        expense,
        description: details.description,
        is_repayment: details.is_repayment,
    };
    let entries = request.expenses.into_iter().zip(ledger.details).map(entry).collect();
    Ok(SettleAnswer { reply, entries, statement: context.statement(ledger.left_out) })
}

/// Everyone shared all that was put in.
fn ledger_from_lists(options: &Options) -> Outcome<Ledger> {
    let mut expenses = Vec::new();
    for (payer, amount) in (0..).zip(&options.contributions) {
        Decimal::parse(amount, Opt::Contributions)?;
        expenses.push(Expense { payer, amount: amount.clone(), ..Expense::default() });
    }
    let mut names = options.names.clone();
    names.resize(expenses.len(), String::new());
    Ok(Ledger { names, expenses, portions: options.portions.clone(), ..Ledger::default() })
}

/// As many as were asked for, or else cents, unless the currency has none or the amounts have more.
fn decimal_places(ledger: &Ledger, asked: Option<u32>) -> Outcome<u32> {
    let mut written = 0;
    let mut needed = 0;
    let amounts = ledger.expenses.iter().map(|expense| &expense.amount).chain(&ledger.balances);
    // One that cannot be read is refused by the call, with its line.
    for amount in amounts.filter_map(|amount| Decimal::parse(amount, "").ok()) {
        written = written.max(amount.written_places);
        needed = needed.max(amount.places());
    }

    match asked {
        None if ledger.is_in_whole_units && needed == 0 => Ok(0),
        None => Ok(written.max(CENTS)),
        Some(asked) if asked >= needed => Ok(asked),
        Some(_) => {
            let cause = format!("the amounts need {}", counted(needed as usize, "decimal place"));
            let suggestion = Suggestion::set(Opt::Decimals, needed);
            Err(Message::error(Code::InvalidOption, cause)
                .about(Opt::Decimals)
                .suggest(suggestion)
                .into())
        }
    }
}

/// Puts a refusal of `expenses[3].amount` on that expense's line.
fn on_its_row(failure: Failure, places: Option<&Places>) -> Failure {
    let (Failure::Field(field), Some(places)) = (&failure, places) else { return failure };
    let inside = field.path.strip_prefix("expenses[").and_then(|rest| rest.split_once(']'));
    let line = inside.and_then(|(entry, _)| places.lines.get(entry.parse::<usize>().ok()?));
    match line {
        Some(&line) => places.origin.wrong_at(Code::InvalidValue, line, &field.problem),
        None => failure,
    }
}

/// The call would refuse these too, but by positions and not by names.
fn check_portions(ledger: &Ledger) -> Outcome<()> {
    let name = |person: usize| {
        let name = ledger.names.get(person).map_or("", String::as_str);
        quoted(&name_or_position(name, person))
    };
    let mut uses_some = Vec::new();
    for (person, portion) in ledger.portions.iter().enumerate() {
        let field = format_args!("the portion of {}", name(person));
        let portion = Decimal::parse_non_negative(portion, field)
            .map_err(|error| Failure::input(Code::InvalidValue, error))?;
        uses_some.push(portion.digits > 0);
    }
    if uses_some.is_empty() {
        return Ok(());
    }
    if !uses_some.contains(&true) {
        return Err(Failure::input(
            Code::InvalidValue,
            "the portions are all zero; someone must have used some",
        ));
    }
    for Expense { sharers, parts, .. } in &ledger.expenses {
        let goes_by_portions = parts.is_empty() && !sharers.is_empty();
        if goes_by_portions && sharers.iter().all(|&person| !uses_some[person as usize]) {
            let names: Vec<_> = sharers.iter().map(|&person| name(person as usize)).collect();
            let cause = format!("an expense is for {} alone, with no portion", names.join(" and "));
            return Err(Failure::input(Code::InvalidValue, cause));
        }
    }
    Ok(())
}
