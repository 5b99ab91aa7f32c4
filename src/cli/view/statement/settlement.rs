//! The statement of settling up: the transfers, and what each paid and used.

use super::{Contents, Statement, people, smallest_unit};
use crate::cli::document::report::{Part, Report, Section};
use crate::cli::document::{Cell, Table};
use crate::cli::text::{counted, is_zero, separated};
use crate::cli::view::settle::SettleAnswer;
use crate::cli::view::split::sum_of;

const SIGNS: &str = "A negative amount under “Is owed” is a debt. The balances add up to zero.";
const GIVEN: &str = "The balances are taken from the input, and were checked to add up to zero.";
const TRANSFERS: &str = "The transfers bring every balance to zero. Nobody both pays and is paid, \
    so someone may pay a person with whom they shared nothing. All arithmetic is exact.";

pub(in crate::cli::view) fn report<'a>(
    answer: &'a SettleAnswer,
    statement: &Statement,
) -> Report<'a> {
    let mut figures = Vec::new();
    if !answer.reply.transfers.is_empty() {
        figures.push(Section::new("Who pays whom", vec![Part::NarrowTable(transfers(answer))]));
    }
    let heading = if answer.has_spending() { "What each paid and used" } else { "Balances" };
    let balances = vec![Part::NarrowTable(answer.people()), Part::Remark(SIGNS.to_owned())];
    figures.push(Section::new(heading, balances));

    statement.report(Contents {
        default_title: "Settling up",
        summary: vec![Part::Lead(standing(answer)), Part::Lead(outcome(answer))],
        figures,
        method: vec![balance_rule(answer), TRANSFERS.to_owned()],
    })
}

fn standing(answer: &SettleAnswer) -> String {
    let payouts = &answer.reply.payouts;
    let group = people(payouts.len());
    let mut text = if answer.has_spending() {
        let spent = sum_of(payouts.iter().map(|payout| &payout.paid));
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
    table.add(|i| Cell::Text(answer.name(transfers[i].sender))).title("From").footer("Total");
    table.add(|i| Cell::Text(answer.name(transfers[i].receiver))).title("To");
    table.add(|i| Cell::exact(&transfers[i].amount)).title("Amount").footer(transferred(answer));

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
         given. What each used is in multiples of {}, and the odd ones go to the largest \
         remainders. A balance is what someone paid, less what they used.",
        smallest_unit(&answer.reply.leftover)
    )
}
