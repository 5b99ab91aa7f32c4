//! Methods that chain, to set a budget and its limits.

use std::time::Duration;

use super::{Budget, Cancel, Limits};

impl Budget {
    /// Works under these limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Stops once this flag is raised.
    #[must_use]
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }
}

impl Limits {
    /// Allows this many voters in a game.
    #[must_use]
    pub fn voters(mut self, most: usize) -> Self {
        self.voters = most;
        self
    }

    /// Allows this many rules in a game.
    #[must_use]
    pub fn rules(mut self, most: usize) -> Self {
        self.rules = most;
        self
    }

    /// Allows this many contributors to a payment.
    #[must_use]
    pub fn contributors(mut self, most: usize) -> Self {
        self.contributors = most;
        self
    }

    /// Allows this many digits in the sum of a list, up to 38.
    #[must_use]
    pub fn digits(mut self, most: u32) -> Self {
        self.digits = most;
        self
    }

    /// Allows this much processor time, as it is priced.
    #[must_use]
    pub fn work(mut self, most: Duration) -> Self {
        self.work = most;
        self
    }

    /// Allows this much working memory.
    #[must_use]
    pub fn memory_bytes(mut self, most: u64) -> Self {
        self.memory_bytes = most;
        self
    }

    /// Allows a reply of this size.
    #[must_use]
    pub fn reply_bytes(mut self, most: u64) -> Self {
        self.reply_bytes = most;
        self
    }
}
