//! The protocol's revisions. A server ignores the fields of any later than its own.

use super::compute_power_request::Index;
use super::fairness_goal::Measure;
use super::{ComputePowerRequest, ComputeRanksRequest, SplitPaymentRequest};

/// The revision of the protocol that this crate speaks.
pub const REVISION: u32 = 2;

/// The header of a reply that has the server's [`REVISION`]. A server that sends none speaks 1.
pub const REVISION_HEADER: &str = "reckon-revision";

/// A request that knows how new a server it needs.
pub trait Revised {
    /// The earliest revision that has every field that is set or that the answer needs. Do not use an older server's reply.
    fn revision(&self) -> u32 {
        1
    }
}

impl Revised for ComputePowerRequest {
    fn revision(&self) -> u32 {
        // An older server's plans lack their deviations, and whether they are proved.
        let goal = self.fairness.as_ref();
        let is_new = goal.is_some_and(|goal| {
            goal.search.is_some()
                || !goal.tolerance.is_empty()
                || goal.measure() == Measure::AbsoluteRange
        });
        let is_further = self.coalitions.is_some()
            || self.indices.iter().any(|&index| index > Index::ShapleyShubik.into());
        1 + u32::from(
            is_new
                || is_further
                || self.headcounts.len() + self.rivals.len() + self.blocs.len() > 0,
        )
    }
}

impl Revised for ComputeRanksRequest {
    fn revision(&self) -> u32 {
        1 + u32::from(!self.quantiles.is_empty() || self.quantile_method != 0)
    }
}

impl Revised for SplitPaymentRequest {
    fn revision(&self) -> u32 {
        1 + u32::from(
            self.settle_up || self.caps.len() + self.minimum.len() + self.balances.len() > 0,
        )
    }
}
