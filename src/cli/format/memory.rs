//! One budget for the memory that reading takes. It is charged before anything is expanded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::cli::message::{Code, Failure, Message, Outcome};

/// For one run of the client, or for all the jobs of the page together.
const LIMIT_BYTES: u64 = 640 << 20;

/// The bytes that are in use.
#[derive(Clone, Default)]
pub(in crate::cli) struct Pool(Arc<AtomicU64>);

/// A job's share of a pool. What it has charged is released when its last clone is dropped.
#[derive(Clone)]
pub(in crate::cli) struct Memory(Arc<Account>);

struct Account {
    pool: Pool,
    charged: AtomicU64,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Memory {
    pub fn new(pool: &Pool, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self::of(pool.clone(), Arc::new(is_cancelled))
    }

    fn of(pool: Pool, is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>) -> Self {
        Self(Arc::new(Account { pool, charged: AtomicU64::new(0), is_cancelled }))
    }

    /// An account for something that ends before the job does, such as one file or one chunk.
    pub fn scope(&self) -> Self {
        Self::of(self.0.pool.clone(), self.0.is_cancelled.clone())
    }

    /// Fails too if the job has been cancelled.
    pub fn charge(&self, bytes: u64) -> Outcome<()> {
        self.check_cancelled()?;
        let add = |used: u64| used.checked_add(bytes).filter(|&total| total <= LIMIT_BYTES);
        if self.0.pool.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_err() {
            let text =
                format!("reading it takes more memory than the limit of {} MiB", LIMIT_BYTES >> 20);
            return Err(Failure::input(Code::TooLarge, text));
        }
        self.0.charged.fetch_add(bytes, Ordering::Relaxed);
        Ok(())
    }

    pub fn check_cancelled(&self) -> Outcome<()> {
        if (self.0.is_cancelled)() {
            return Err(Failure::other(Message::error(Code::Cancelled, "the job was cancelled")));
        }
        Ok(())
    }
}

/// A pool of its own, for a job that nothing cancels.
impl Default for Memory {
    fn default() -> Self {
        Self::new(&Pool::default(), || false)
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.pool.0.fetch_sub(*self.charged.get_mut(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_share_the_limit_until_they_end() {
        let pool = Pool::default();
        let first = Memory::new(&pool, || false);
        let second = Memory::new(&pool, || false);
        first.charge(LIMIT_BYTES - 1).unwrap();
        assert!(second.charge(2).is_err());
        drop(first);
        assert!(second.charge(LIMIT_BYTES).is_ok());
        assert!(Memory::new(&Pool::default(), || true).charge(0).is_err());
    }
}
