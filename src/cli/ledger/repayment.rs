//! Words that say that a row pays someone back, and so is not spending.

use super::people::People;
use crate::cli::detect::words::{self, Words};

pub(super) const REPAYMENT: Words = Words(
    "repayment repaid reimbursement reimbursed settlement payback rückzahlung remboursement reembolso",
);
const PAYING: Words =
    Words("paid pay pays paying payment transfer sent settle settled settling venmo paypal zelle");
const DIRECTION: Words = Words("to back up");

/// "Repayment", "Settle up", "Paid Ida back" or "Max to Ida", but not "Loan repayment".
pub(super) fn is_described(text: &str, people: &People) -> bool {
    let names_someone = words::words(text).any(|word| people.has(word));
    let says_nothing_else = words::words(text).all(|word| {
        people.has(word) || [REPAYMENT, PAYING, DIRECTION].iter().any(|list| list.has(word))
    });
    let (is_paying, has_direction) = (PAYING.occur_in(text), DIRECTION.occur_in(text));
    if REPAYMENT.occur_in(text) || is_paying && Words("back").occur_in(text) {
        return names_someone || says_nothing_else;
    }
    says_nothing_else
        && if names_someone { is_paying || has_direction } else { is_paying && has_direction }
}

/// Less is enough where the row is known to be for one person, who is not its payer.
pub(super) fn is_hinted(text: &str, people: &People) -> bool {
    is_described(text, people)
        || REPAYMENT.occur_in(text)
        || Words("transfer payment refund").has(text)
}
