//! A divided payment, with all that its table and its statement are written from.

use crate::cli::arithmetic::sum_of;
use crate::cli::view::statement::Statement;
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

pub(in crate::cli) struct SplitAnswer {
    pub request: SplitPaymentRequest,
    pub reply: SplitPaymentResponse,
    pub kept: Vec<Kept>,
    pub headers: Headers,
    /// The cap for everyone, which is already part of the request's caps.
    pub common_cap: Option<String>,
    pub statement: Option<Statement>,
}

/// What the input calls its columns, where it does.
#[derive(Default)]
pub(in crate::cli) struct Headers {
    pub names: Option<String>,
    pub contributions: Option<String>,
    pub caps: Option<String>,
}

/// A column of the input that is copied into the answer.
pub(in crate::cli) struct Kept {
    pub header: String,
    /// One for each person.
    pub cells: Vec<String>,
}

impl SplitAnswer {
    pub(in crate::cli::view) fn paid_out(&self) -> String {
        sum_of(self.reply.payouts.iter().map(|payout| &payout.amount))
    }
}
