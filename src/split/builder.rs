//! Methods that chain, to set the fields of a request.

use super::{Basis, Expense, Request, Rounding};
use crate::ExactNumber;
use crate::decimal::texts;

impl Request {
    /// Settles up among the people with these names. Add what they paid with [`Self::expense`].
    pub fn settle(names: impl IntoIterator<Item: ToString>) -> Self {
        Self { settle_up: true, names: texts(names), ..Self::default() }
    }

    /// Settles up from what each paid toward a cost that all share: equally, or by
    /// [`Self::portions`].
    pub fn settle_contributions(contributions: impl IntoIterator<Item: ExactNumber>) -> Self {
        Self { settle_up: true, contributions: texts(contributions), ..Self::default() }
    }

    /// Settles up from what each is owed, which is negative for a debt.
    pub fn settle_balances(balances: impl IntoIterator<Item: ExactNumber>) -> Self {
        Self { settle_up: true, balances: texts(balances), ..Self::default() }
    }

    /// Adds an expense to be settled.
    #[must_use]
    pub fn expense(mut self, expense: Expense) -> Self {
        self.expenses.push(expense);
        self
    }

    /// Names the people, which settles ties between remainders.
    #[must_use]
    pub fn names(mut self, names: impl IntoIterator<Item: ToString>) -> Self {
        self.names = texts(names);
        self
    }

    /// Says what the payouts are in proportion to.
    #[must_use]
    pub fn basis(mut self, basis: Basis) -> Self {
        self.basis = basis;
        self
    }

    /// Says what happens to fractions of the smallest unit.
    #[must_use]
    pub fn rounding(mut self, rounding: Rounding) -> Self {
        self.rounding = rounding;
        self
    }

    /// Pays with this many decimal places.
    #[must_use]
    pub fn decimals(mut self, places: u32) -> Self {
        self.decimals = Some(places);
        self
    }

    /// Says how much each used, relative to the rest.
    #[must_use]
    pub fn portions(mut self, portions: impl IntoIterator<Item: ExactNumber>) -> Self {
        self.portions = texts(portions);
        self
    }

    /// Says how much the payer used, on the same scale.
    #[must_use]
    pub fn payer_portion(mut self, portion: impl ExactNumber) -> Self {
        self.payer_portion = Some(portion.to_string());
        self
    }

    /// Gives the most that each may get, or an empty entry for no limit.
    #[must_use]
    pub fn caps(mut self, caps: impl IntoIterator<Item: ExactNumber>) -> Self {
        self.caps = texts(caps);
        self
    }

    /// Gives nothing to whoever would get less than this.
    #[must_use]
    pub fn minimum(mut self, minimum: impl ExactNumber) -> Self {
        self.minimum = Some(minimum.to_string());
        self
    }
}

impl Expense {
    /// Says who shared it, as positions counted from 0. With none, everyone did.
    #[must_use]
    pub fn sharers(mut self, sharers: impl IntoIterator<Item = u32>) -> Self {
        self.sharers = sharers.into_iter().collect();
        self
    }

    /// Says how much each of those used.
    #[must_use]
    pub fn parts(mut self, parts: impl IntoIterator<Item: ExactNumber>) -> Self {
        self.parts = texts(parts);
        self
    }
}
