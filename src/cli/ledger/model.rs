//! A ledger, once it is read.

use crate::cli::table::Places;
use crate::proto::Expense;

#[derive(Default)]
pub(in crate::cli) struct Ledger {
    /// One for each person.
    pub names: Vec<String>,
    pub expenses: Vec<Expense>,
    /// One for each expense, or none.
    pub details: Vec<Details>,
    /// One for each person, or none.
    pub portions: Vec<String>,
    /// What each is owed, where there are no expenses.
    pub balances: Vec<String>,
    /// The line of each expense, where they came from a table.
    pub places: Option<Places>,
    /// Whether the currency has no cents, as the yen has none.
    pub is_in_whole_units: bool,
    /// The line, the cells and the reason of each row that was left out.
    pub left_out: Vec<(u64, String, &'static str)>,
}

/// What a statement says of an expense, besides its figures.
pub(in crate::cli) struct Details {
    pub description: String,
    /// Whether one person paid another back, which is no spending.
    pub is_repayment: bool,
}

/// Who shared one expense, and by which parts. No sharers means everyone.
#[derive(Default)]
pub(super) struct Shares {
    pub sharers: Vec<u32>,
    pub parts: Vec<String>,
    /// The unit in which the parts are written: "%", a currency, or none.
    pub unit: String,
}
