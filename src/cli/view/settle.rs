//! Shows who pays whom.

use std::borrow::Cow;

use super::split::{REPLY, sum_of};
use super::statement::{Statement, settlement};
use crate::cli::document::{Answer, Block, Cell, Document, Reply, Table};
use crate::cli::text::{counted, name_or_position};
use crate::proto::SplitPaymentResponse;

pub(in crate::cli) struct SettleAnswer {
    pub reply: SplitPaymentResponse,
    pub statement: Option<Statement>,
}

impl Answer for SettleAnswer {
    fn document(&self) -> Document<'_> {
        let blocks = vec![Block::Table(self.people()), Block::Sentences(self.sentences())];
        let replies = vec![Reply::new(REPLY, None, &self.reply)];
        let report = self.statement.as_ref().map(|statement| settlement::report(self, statement));
        Document { report, ..Document::new(blocks, self.transfers(), replies) }
    }
}

impl SettleAnswer {
    pub(super) fn name(&self, person: u32) -> Cow<'_, str> {
        let person = person as usize;
        name_or_position(&self.reply.payouts[person].name, person)
    }

    /// There is none where the balances were given.
    pub(super) fn has_spending(&self) -> bool {
        self.reply.payouts.iter().any(|payout| !payout.paid.is_empty())
    }

    pub(super) fn people(&self) -> Table<'_> {
        let payouts = &self.reply.payouts;
        let mut table = Table::new(payouts.len());
        table.add(|i| Cell::Text(self.name(i as u32))).title("Name").footer("Total");
        if self.has_spending() {
            let paid = sum_of(payouts.iter().map(|payout| &payout.paid));
            let used = sum_of(payouts.iter().map(|payout| &payout.used));
            table.add(|i| Cell::exact(&payouts[i].paid)).title("Paid").footer(paid);
            table.add(|i| Cell::exact(&payouts[i].used)).title("Used").footer(used);
        }
        let owed = sum_of(payouts.iter().map(|payout| &payout.amount));
        table.add(|i| Cell::exact(&payouts[i].amount)).title("Is owed").footer(owed);
        table
    }

    fn transfers(&self) -> Table<'_> {
        let transfers = &self.reply.transfers;
        let mut table = Table::new(transfers.len());
        table.add(|i| Cell::Text(self.name(transfers[i].sender))).key("sender");
        table.add(|i| Cell::Text(self.name(transfers[i].receiver))).key("receiver");
        table.add(|i| Cell::exact(&transfers[i].amount)).key("amount");
        table
    }

    fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for transfer in &self.reply.transfers {
            let sender = self.name(transfer.sender);
            let receiver = self.name(transfer.receiver);
            sentences.push(format!("{sender} pays {receiver} {}.", transfer.amount));
        }
        let transfers = counted(self.reply.transfers.len(), "transfer");
        sentences.push(if self.reply.transfers.is_empty() {
            "Everyone is even.".to_owned()
        } else if self.reply.proved_fewest {
            format!("That is {transfers}, the fewest possible.")
        } else {
            format!("That is {transfers}. Fewer may be possible.")
        });

        let is_in_whole_units = !self.reply.leftover.contains('.');
        if is_in_whole_units && self.has_spending() {
            let remark =
                "What each used is in whole units, as the amounts are; --decimals 2 gives cents.";
            sentences.push(remark.to_owned());
        }
        sentences
    }
}
