//! Shows who pays whom.

use crate::cli::document::{Block, Cell, Document, Table};
use crate::cli::input::Total;
use crate::cli::input::ledger::Ledger;
use crate::cli::text::{counted, name_or_position};
use crate::proto::{SplitPaymentResponse, Transfer};

pub(in crate::cli) fn document<'a>(
    ledger: &'a Ledger,
    used: &'a [Total],
    reply: &'a SplitPaymentResponse,
) -> Document<'a> {
    let (payouts, transfers) = (&reply.payouts, &reply.transfers);
    let name = |person: u32| name_or_position(&payouts[person as usize].name, person as usize);
    let mut people = Table::new(payouts.len(), "");
    people.add("", "Name", move |i| Cell::Text(name(i as u32)));
    if !ledger.expenses.is_empty() {
        // The leftover is zero, with the decimal places of the balances.
        let padded = |amount: &String| Cell::exact(Total::of([(amount, 1), (&reply.leftover, 1)]));
        people.add("", "Paid", move |i| padded(&ledger.amounts[i]));
        people.add("", "Used", move |i| padded(&used[i].write()));
    }
    people.add("", "Is owed", |i| Cell::exact(&payouts[i].amount));

    let mut data = Table::new(transfers.len(), "");
    data.add("sender", "", move |i| Cell::Text(name(transfers[i].sender)));
    data.add("receiver", "", move |i| Cell::Text(name(transfers[i].receiver)));
    data.add("amount", "", |i| Cell::exact(&transfers[i].amount));

    let in_words = |Transfer { sender, receiver, amount }: &Transfer| {
        format!("{} pays {} {amount}.", name(*sender), name(*receiver))
    };
    let mut sentences: Vec<_> = transfers.iter().map(in_words).collect();
    sentences.push(match (transfers.len(), reply.proved_fewest) {
        (0, _) => "Everyone is even.".to_owned(),
        (count, true) => format!("That is {}, the fewest possible.", counted(count, "transfer")),
        (count, false) => format!("That is {}. Fewer may be possible.", counted(count, "transfer")),
    });
    let is_rounded = !reply.leftover.contains('.') && !ledger.expenses.is_empty();
    sentences.extend(is_rounded.then(|| {
        "What each used is in whole units, as the amounts are; --decimals 2 gives cents.".to_owned()
    }));
    let blocks = vec![Block::Table(people), Block::Sentences(sentences)];
    Document { data: Some(data), ..Document::new("reckon.v1.SplitPaymentResponse", reply, blocks) }
}
