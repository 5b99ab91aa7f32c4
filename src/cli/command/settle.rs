//! `reckon split --settle`: each expense is divided among those who shared it, and the balances are settled.

use super::Context;
use crate::cli::client::Client;
use crate::cli::failure::Outcome;
use crate::cli::input::Total;
use crate::cli::input::ledger::Ledger;
use crate::cli::render;
use crate::cli::view::settle::document;
use crate::decimal::Decimal;
use crate::error::one_each_or_none;
use crate::proto::SplitPaymentRequest;
use crate::proto::split_payment_request::{Basis, Rounding};

pub(super) fn run(ledger: &Ledger, decimals: Option<u32>, context: &Context) -> Outcome<()> {
    let (call, people) =
        (|request| context.connection.call(Client::split_payment, &request), ledger.amounts.len());
    one_each_or_none("--names", ledger.names.len(), people)?;
    one_each_or_none("--portions", ledger.portions.len(), people)?;
    let paid: Vec<_> = ledger
        .amounts
        .iter()
        .map(|amount| Decimal::parse(amount, "an amount"))
        .collect::<Result<_, _>>()?;
    let decimals = decimals.or(paid.iter().map(|amount| amount.written_places).max());
    let mut used = vec![Total::default(); people];
    for (sharers, sum) in &ledger.expenses {
        let sharers = if sharers.is_empty() { (0..people).collect() } else { sharers.clone() };
        let reply = call(SplitPaymentRequest {
            payment: sum.write(),
            contributions: sharers
                .iter()
                .map(|&person| ledger.portions.get(person).map_or("1", String::as_str).to_owned())
                .collect(),
            names: sharers.iter().filter_map(|&person| ledger.names.get(person).cloned()).collect(),
            basis: Basis::Contribution.into(),
            rounding: Rounding::LargestRemainder.into(),
            decimals,
            ..Default::default()
        })?;
        for (person, payout) in sharers.into_iter().zip(reply.payouts) {
            used[person].add(Decimal::parse(&payout.amount, "a payout")?);
        }
    }
    let balance = |(paid, used): (Decimal, &Total)| {
        let mut balance = used.negated();
        balance.add(paid);
        balance.write()
    };
    let (balances, names) =
        (paid.into_iter().zip(&used).map(balance).collect(), ledger.names.clone());
    let reply = call(SplitPaymentRequest {
        settle_up: true,
        balances,
        names,
        decimals,
        ..Default::default()
    })?;
    render::print(&document(ledger, &used, &reply), context.format)
}
