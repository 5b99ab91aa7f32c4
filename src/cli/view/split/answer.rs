//! A divided payment, with all that its table and its statement are written from.

use crate::cli::total::Total;
use crate::cli::view::statement::Statement;
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

pub(in crate::cli) struct SplitAnswer {
    pub request: SplitPaymentRequest,
    pub reply: SplitPaymentResponse,
    pub kept: Vec<Kept>,
    pub titles: Titles,
    /// The cap for everyone, which is already part of the request's caps.
    pub common_cap: Option<String>,
    pub statement: Option<Statement>,
}

/// What the input calls its columns, where it does.
#[derive(Default)]
pub(in crate::cli) struct Titles {
    pub names: Option<String>,
    pub contributions: Option<String>,
    pub caps: Option<String>,
}

/// A column of the input that is copied into the answer.
pub(in crate::cli) struct Kept {
    pub title: String,
    /// One for each person.
    pub cells: Vec<String>,
}

impl SplitAnswer {
    pub(in crate::cli::view) fn paid_out(&self) -> String {
        sum_of(self.reply.payouts.iter().map(|payout| &payout.amount))
    }
}

/// The exact sum, with as many decimal places as any of the amounts has.
pub(in crate::cli::view) fn sum_of<'a>(amounts: impl IntoIterator<Item = &'a String>) -> String {
    Total::of(amounts.into_iter().map(|amount| (amount, 1)))
}
