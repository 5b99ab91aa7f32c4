//! A budget of memory that leases are drawn from.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Leases are counted in units of this size, so that terabytes fit a semaphore's 32 bits.
const UNIT_BYTES: u64 = 1024;

fn units(bytes: u64) -> u32 {
    bytes.div_ceil(UNIT_BYTES).try_into().unwrap_or(u32::MAX)
}

pub(super) struct Pool {
    free: Arc<Semaphore>,
    units: u32,
}

/// Memory that goes back to its pool when this is dropped.
pub(super) struct Lease(OwnedSemaphorePermit);

impl Pool {
    pub fn new(bytes: u64) -> Self {
        Self { free: Arc::new(Semaphore::new(units(bytes) as usize)), units: units(bytes) }
    }

    pub fn capacity_bytes(&self) -> u64 {
        u64::from(self.units) * UNIT_BYTES
    }

    pub fn leased_bytes(&self) -> u64 {
        self.capacity_bytes() - self.free.available_permits() as u64 * UNIT_BYTES
    }

    pub fn try_lease(&self, bytes: u64) -> Option<Lease> {
        Arc::clone(&self.free).try_acquire_many_owned(units(bytes)).ok().map(Lease)
    }

    /// Waits in line for at most the whole pool.
    pub async fn lease(&self, bytes: u64) -> Lease {
        let permit = Arc::clone(&self.free).acquire_many_owned(units(bytes).min(self.units));
        Lease(permit.await.expect("a pool is never closed"))
    }
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.0.num_permits() as u64 * UNIT_BYTES
    }

    /// Gives back all but `bytes`.
    pub fn shrink_to(&mut self, bytes: u64) {
        let spare = self.0.num_permits().saturating_sub(units(bytes) as usize);
        drop(self.0.split(spare));
    }
}
