//! Shows who pays whom.

mod answer;

pub(in crate::cli) use self::answer::{Entry, SettleAnswer};
use super::split::REPLY;
use super::statement::settlement;
use crate::cli::document::{Answer, Block, Cell, Document, Reply, Table};
use crate::cli::text::counted;

impl Answer for SettleAnswer {
    fn document(&self) -> Document<'_> {
        let blocks = vec![Block::Table(self.people()), Block::Sentences(self.sentences())];

        let replies = vec![Reply::new(REPLY, None, &self.reply)];
        let report = self.statement.as_ref().map(|statement| settlement::report(self, statement));
        let more_data = vec![("balances", self.people())];
        Document {
            report,
            lead: 1,
            subject: "transfers",
            more_data,
            ..Document::new(blocks, self.transfers(), replies)
        }
    }
}

impl SettleAnswer {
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
        sentences
    }
}
