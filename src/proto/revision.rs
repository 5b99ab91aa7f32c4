//! The protocol's revisions. A server ignores the fields of any later than its own.

use super::compute_power_request::{Index, Method};
use super::fairness_goal::Measure;
use super::{ComputePowerRequest, ComputeRanksRequest, SplitPaymentRequest};

/// The revision of the protocol that this crate speaks.
pub const REVISION: u32 = 3;

/// The header of a reply that has the server's [`REVISION`]. A server that sends none speaks 1.
pub const REVISION_HEADER: &str = "reckon-revision";

/// A request that knows how new a server it needs.
pub trait Revised {
    /// The earliest revision that has every field that is set, or that the answer needs. Do not
    /// use an older server's reply.
    fn revision(&self) -> u32 {
        1
    }
}

impl Revised for ComputePowerRequest {
    fn revision(&self) -> u32 {
        let goal = self.fairness.as_ref();
        // An older server's plans lack their full figures.
        if goal.is_some_and(|goal| goal.search.is_some()) {
            return 3;
        }
        // An older server excludes nobody, and its list lacks `included` and `further_votes`.
        if let Some(query) = &self.coalitions {
            let names_voters = !query.must_include.is_empty() || !query.must_exclude.is_empty();
            if names_voters || !self.also_required.is_empty() || !self.alternatives.is_empty() {
                return 3;
            }
        }
        if self.method() == Method::Estimate && self.indices.contains(&Index::ShapleyShubik.into())
        {
            return 3;
        }
        let needs_second = goal.is_some_and(|goal| !goal.tolerance.is_empty())
            || goal.is_some_and(|goal| goal.measure() == Measure::AbsoluteRange)
            || self.indices.iter().any(|&index| index > Index::ShapleyShubik.into())
            || self.coalitions.is_some()
            || !self.headcounts.is_empty()
            || !self.rivals.is_empty()
            || !self.blocs.is_empty();
        if needs_second { 2 } else { 1 }
    }
}

impl Revised for ComputeRanksRequest {
    fn revision(&self) -> u32 {
        if !self.quantiles.is_empty() || self.quantile_method != 0 { 2 } else { 1 }
    }
}

impl Revised for SplitPaymentRequest {
    fn revision(&self) -> u32 {
        // An older server's payouts do not say which bound holds them.
        let has_bounds = !self.caps.is_empty() || !self.minimum.is_empty();
        if has_bounds || !self.expenses.is_empty() {
            3
        } else if self.settle_up || !self.balances.is_empty() {
            2
        } else {
            1
        }
    }
}
