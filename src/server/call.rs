//! What the middleware, the handler and the job's thread share about one call.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::pool::Lease;
use crate::budget::Grant;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rpc {
    Power,
    Ranks,
    Split,
}

impl Rpc {
    pub fn from_path(path: &str) -> Option<Self> {
        let name = path.strip_prefix("/reckon.v1.ReckonService/")?;
        [Self::Power, Self::Ranks, Self::Split].into_iter().find(|rpc| rpc.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Power => "ComputePower",
            Self::Ranks => "ComputeRanks",
            Self::Split => "SplitPayment",
        }
    }
}

/// The memory leased for a call is freed when the last of its holders lets go.
#[derive(Default)]
pub(super) struct Call {
    intake: Vec<Lease>,
    /// From the intake too, where the job takes more to build than its message paid for.
    building: OnceLock<Lease>,
    job_memory: Mutex<Option<Lease>>,
    grant: OnceLock<Grant>,
}

impl Call {
    pub fn new(intake: Vec<Lease>) -> Self {
        Self { intake, ..Self::default() }
    }

    /// What is leased for the message.
    pub fn message_bytes(&self) -> u64 {
        self.intake.iter().map(Lease::bytes).sum()
    }

    pub fn hold_building_memory(&self, lease: Lease) {
        self.building.get_or_init(|| lease);
    }

    pub fn set_grant(&self, grant: Grant) {
        self.grant.get_or_init(|| grant);
    }

    /// Known once the request has been priced.
    pub fn grant(&self) -> Option<Grant> {
        self.grant.get().copied()
    }

    pub fn hold_job_memory(&self, lease: Lease) {
        *self.job_memory() = Some(lease);
    }

    /// The lease of a job that ran on a thread of its own.
    pub fn take_job_memory(&self) -> Option<Lease> {
        self.job_memory().take()
    }

    fn job_memory(&self) -> MutexGuard<'_, Option<Lease>> {
        self.job_memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
