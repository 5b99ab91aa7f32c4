//! The statement of settling up: the transfers, and what each paid and used.

use std::sync::Arc;

use super::{Contents, Statement, people, smallest_unit};
use crate::cli::arithmetic::{negated, sum_of};
use crate::cli::document::report::{Part, Report, Section};
use crate::cli::document::{Cell, Table};
use crate::cli::text::{counted, is_zero, separated};
use crate::cli::view::settle::{Entry, SettleAnswer};
use crate::proto::Expense;

const SIGNS: &str = "A negative amount under “Is owed” is a debt. The balances add up to zero.";
const REPAID: &str = "“Repaid” is what each has paid back, less what they have been paid back.";
const GIVEN: &str = "The balances are taken from the input, and were checked to add up to zero.";
const TRANSFERS: &str = "The transfers bring every balance to zero. Nobody both pays and is paid, \
    so someone may pay a person with whom they shared nothing. All arithmetic is exact.";

pub(in crate::cli::view) fn report<'a>(
    answer: &'a SettleAnswer,
    statement: &'a Statement,
) -> Report<'a> {
    let mut figures = Vec::new();
    if !answer.reply.transfers.is_empty() {
        figures.push(Section::new("Who pays whom", vec![Part::NarrowTable(transfers(answer))]));
    }
    let heading = if answer.has_spending() { "What each paid and used" } else { "Balances" };
    let (repayments, expenses): (Vec<_>, Vec<_>) =
        answer.entries.iter().partition(|it| it.is_repayment);
    let (people, remark) = if repayments.is_empty() {
        (answer.people(), SIGNS.to_owned())
    } else {
        (with_repayments(answer, &repayments), format!("{REPAID} {SIGNS}"))
    };
    figures.push(Section::new(heading, vec![Part::NarrowTable(people), Part::Remark(remark)]));
    for (heading, sharers, entries) in
        [("Expenses", "Shared by", expenses), ("Repayments already made", "To", repayments)]
    {
        if !entries.is_empty() {
            figures.push(Section::new(
                heading,
                vec![Part::NarrowTable(listed(answer, entries, sharers))],
            ));
        }
    }

    statement.report(Contents {
        default_title: "Settling up",
        summary: vec![Part::Lead(standing(answer)), Part::Lead(outcome(answer))],
        figures,
        method: vec![balance_rule(answer), TRANSFERS.to_owned()],
    })
}

fn listed<'a>(answer: &'a SettleAnswer, entries: Vec<&'a Entry>, sharers: &str) -> Table<'a> {
    // Adding zero gives each amount the decimal places of the balances.
    let zero = &answer.reply.leftover;
    let total = sum_of(entries.iter().map(|entry| &entry.expense.amount).chain([zero]));
    let entries = Arc::<[_]>::from(entries);
    let column = |cell: fn(&'a SettleAnswer, &'a Entry) -> Cell<'a>| {
        let entries = entries.clone();
        move |row: usize| cell(answer, entries[row])
    };
    let mut table = Table::new(entries.len());
    table
        .add(column(|answer, it| Cell::Text(answer.name(it.expense.payer))))
        .header("Paid by")
        .footer("Total");
    if entries.iter().any(|entry| !entry.description.is_empty()) {
        table.add(column(|_, it| Cell::Names(it.description.as_str().into()))).header("What");
    }
    table
        .add(column(|answer, it| Cell::Names(sharers_in_words(answer, &it.expense).into())))
        .header(sharers);
    table
        .add(column(|answer, it| Cell::exact(sum_of([&it.expense.amount, &answer.reply.leftover]))))
        .header("Amount")
        .footer(total);
    table
}

/// "Everyone", or "Ida, Max (2 : 1)".
fn sharers_in_words(answer: &SettleAnswer, expense: &Expense) -> String {
    if expense.sharers.is_empty() {
        return "Everyone".to_owned();
    }
    let names =
        Vec::from_iter(expense.sharers.iter().map(|&person| answer.name(person))).join(", ");
    if expense.parts.iter().all(|part| *part == expense.parts[0]) {
        return names;
    }
    format!("{names} ({})", expense.parts.join(" : "))
}

/// The reply counts a repayment as paid by its sender and used by its receiver. This sets it apart.
fn with_repayments<'a>(answer: &'a SettleAnswer, repayments: &[&Entry]) -> Table<'a> {
    let payouts = &answer.reply.payouts;
    let zero = answer.reply.leftover.clone();
    let mut rows: Vec<_> = payouts
        .iter()
        .map(|it| [it.paid.clone(), it.used.clone(), zero.clone(), it.amount.clone()])
        .collect();
    for Entry { expense, .. } in repayments {
        let (sender, receiver) = (expense.payer as usize, expense.sharers[0] as usize);
        let less = negated(&expense.amount);
        for (person, column, change) in [
            (sender, 0, &less),
            (sender, 2, &expense.amount),
            (receiver, 1, &less),
            (receiver, 2, &less),
        ] {
            rows[person][column] = sum_of([&rows[person][column], change]);
        }
    }
    let mut table = Table::new(payouts.len());
    table.add(|i| Cell::Text(answer.name(i as u32))).header("Name").footer("Total");
    for (column, header) in ["Spent", "Used", "Repaid", "Is owed"].into_iter().enumerate() {
        let cells: Vec<_> = rows.iter().map(|row| row[column].clone()).collect();
        let total = sum_of(&cells);
        table.add(move |i| Cell::exact(&cells[i])).header(header).footer(total);
    }
    table
}

fn standing(answer: &SettleAnswer) -> String {
    let payouts = &answer.reply.payouts;
    let group = people(payouts.len());
    let mut text = if answer.has_spending() {
        let repaid = answer
            .entries
            .iter()
            .filter(|it| it.is_repayment)
            .map(|it| negated(&it.expense.amount));
        let spent =
            sum_of(payouts.iter().map(|payout| &payout.paid).chain(&Vec::from_iter(repaid)));
        format!("A group of {group} spent {} in all.", separated(&spent))
    } else {
        format!("These are the balances of {group}.")
    };
    let even = payouts.iter().filter(|payout| is_zero(&payout.amount)).count();
    let debtors = payouts.iter().filter(|payout| payout.amount.starts_with('-')).count();
    if debtors > 0 {
        text += &format!(
            " A total of {} is owed, by {} to {}.",
            separated(&transferred(answer)),
            people(debtors),
            people(payouts.len() - debtors - even)
        );
    }
    text
}

fn outcome(answer: &SettleAnswer) -> String {
    let count = answer.reply.transfers.len();
    let transfers = counted(count, "transfer");
    if count == 0 {
        "Everyone is even, so nobody needs to pay.".to_owned()
    } else if answer.reply.proved_fewest {
        format!("Everyone is even after {transfers}, the fewest possible.")
    } else {
        format!("Everyone is even after {transfers}. Fewer may be possible.")
    }
}

fn transferred(answer: &SettleAnswer) -> String {
    sum_of(answer.reply.transfers.iter().map(|transfer| &transfer.amount))
}

/// In the order of the senders' names, so that each finds theirs together.
fn transfers(answer: &SettleAnswer) -> Table<'_> {
    let transfers = &answer.reply.transfers;
    let mut table = Table::new(transfers.len());
    table.add(|i| Cell::Text(answer.name(transfers[i].sender))).header("From").footer("Total");
    table.add(|i| Cell::Text(answer.name(transfers[i].receiver))).header("To");
    table.add(|i| Cell::exact(&transfers[i].amount)).header("Amount").footer(transferred(answer));

    let mut order = Vec::from_iter(0..transfers.len());
    order.sort_by_cached_key(|&i| {
        let sender = transfers[i].sender;
        (answer.reply.payouts[sender as usize].name.to_lowercase(), sender)
    });
    table.listed = Some(order);
    table
}

fn balance_rule(answer: &SettleAnswer) -> String {
    if !answer.has_spending() {
        return GIVEN.to_owned();
    }
    format!(
        "Each expense is divided among those who shared it: equally, unless parts or portions are \
         given. Each person's shares are added up and rounded once, to a multiple of {}, with what \
         is left going to the largest remainders. A balance is what someone paid, less what they used.",
        smallest_unit(&answer.reply.leftover)
    )
}
