//! The protocol's messages and the gRPC client, generated from `proto/`.
//!
//! Later releases may add fields and enum values. To keep compiling, end each message literal
//! with `..Default::default()`, and each `match` with a wildcard arm.

mod codec;
#[cfg(feature = "server")]
pub(crate) mod json;

#[allow(missing_docs, clippy::all, reason = "generated code")]
pub(crate) mod generated {
    tonic::include_proto!("reckon.v1");
}

use self::codec::{List, Packed};
pub use generated::reckon_service_client::ReckonServiceClient;
pub use generated::{
    Bloc, Coalition, CoalitionList, CoalitionQuery, ComputePowerRequest, ComputePowerResponse,
    ComputeRanksRequest, ComputeRanksResponse, Deviation, Expense, FairnessGoal, Interval, Notice,
    Payout, Plan, QuotaCurve, QuotaPoint, QuotaSearch, Rivals, Rule, RuleSet, SplitPaymentRequest,
    SplitPaymentResponse, Transfer, VoterPower, WeightSearch, compute_power_request,
    compute_ranks_request, fairness_goal, payout, split_payment_request, voter_power,
};

/// The revision of the protocol that this crate speaks.
///
/// A server ignores fields that are newer than itself, so do not use the reply of one whose
/// revision is lower than this.
pub const REVISION: u32 = 4;

/// The header of a reply that has the server's [`REVISION`]. A server that sends none speaks 1.
pub const REVISION_HEADER: &str = "reckon-revision";

/// The encoded `FileDescriptorSet`, comments included.
#[cfg(feature = "server")]
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// HTTP/2 settings for both ends. The defaults halve the speed of a large call over a network.
#[cfg(feature = "server")]
pub(crate) const WINDOW_BYTES: u32 = 16 << 20;
#[cfg(feature = "server")]
pub(crate) const FRAME_BYTES: u32 = 1 << 20;

impl Packed for ComputeRanksRequest {
    fn list(&mut self, field: u32) -> Option<&mut dyn List> {
        match field {
            1 => Some(&mut self.values),
            2 => Some(&mut self.queries),
            3 => Some(&mut self.real_values),
            4 => Some(&mut self.real_queries),
            10 => Some(&mut self.value_counts),
            _ => None,
        }
    }
}

impl Packed for ComputeRanksResponse {
    fn list(&mut self, field: u32) -> Option<&mut dyn List> {
        match field {
            1 => Some(&mut self.counts),
            2 => Some(&mut self.percentiles),
            _ => None,
        }
    }
}

impl Packed for ComputePowerRequest {}
impl Packed for ComputePowerResponse {}
impl Packed for SplitPaymentRequest {}
impl Packed for SplitPaymentResponse {}
