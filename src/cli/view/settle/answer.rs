//! The balances and transfers of settling up, as its table and its statement both show them.

use std::borrow::Cow;

use crate::cli::arithmetic::sum_of;
use crate::cli::document::{Cell, Table};
use crate::cli::text::name_or_position;
use crate::cli::view::statement::Statement;
use crate::proto::{Expense, SplitPaymentResponse};

pub(in crate::cli) struct SettleAnswer {
    pub reply: SplitPaymentResponse,
    /// The expenses, for a statement to list.
    pub entries: Vec<Entry>,
    pub statement: Option<Statement>,
}

pub(in crate::cli) struct Entry {
    pub expense: Expense,
    pub description: String,
    /// Whether one person paid another back, which is no spending.
    pub is_repayment: bool,
}

impl SettleAnswer {
    pub(in crate::cli::view) fn name(&self, person: u32) -> Cow<'_, str> {
        let person = person as usize;
        name_or_position(&self.reply.payouts[person].name, person)
    }

    /// There is none where the balances were given.
    pub(in crate::cli::view) fn has_spending(&self) -> bool {
        self.reply.payouts.iter().any(|payout| !payout.paid.is_empty())
    }

    pub(in crate::cli::view) fn people(&self) -> Table<'_> {
        let payouts = &self.reply.payouts;
        let mut table = Table::new(payouts.len());
        table.add(|i| Cell::Text(self.name(i as u32))).key("name").header("Name").footer("Total");
        if self.has_spending() {
            let paid = sum_of(payouts.iter().map(|payout| &payout.paid));
            let used = sum_of(payouts.iter().map(|payout| &payout.used));
            table.add(|i| Cell::exact(&payouts[i].paid)).key("paid").header("Paid").footer(paid);
            table.add(|i| Cell::exact(&payouts[i].used)).key("used").header("Used").footer(used);
        }
        let owed = sum_of(payouts.iter().map(|payout| &payout.amount));
        table
            .add(|i| Cell::exact(&payouts[i].amount))
            .key("is_owed")
            .header("Is owed")
            .footer(owed);
        table
    }
}
