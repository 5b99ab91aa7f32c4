//! What a job is expected to spend.

use std::ops::{Add, Mul};

/// The price of a job. These are floats because a hopeless game overflows any integer.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Cost {
    /// Expected processor time, on the machine that the rates are set for.
    pub work_ns: f64,
    /// An upper bound on the memory that the threads share.
    pub shared_bytes: f64,
    /// An upper bound on the memory that each thread adds.
    pub thread_bytes: f64,
    /// An upper bound on the encoded reply.
    pub reply_bytes: f64,
}

impl Cost {
    /// The price of a method that cannot do the job at all.
    pub const HOPELESS: Self = Self::new(f64::INFINITY, 0.0, 0.0, 0.0);

    pub(super) const fn new(work_ns: f64, shared: f64, thread: f64, reply: f64) -> Self {
        Self { work_ns, shared_bytes: shared, thread_bytes: thread, reply_bytes: reply }
    }

    /// The price of this step and then `next`, which starts once this one has freed its memory.
    pub fn then(self, next: Self) -> Self {
        Self {
            work_ns: self.work_ns + next.work_ns,
            shared_bytes: self.shared_bytes.max(next.shared_bytes),
            thread_bytes: self.thread_bytes.max(next.thread_bytes),
            reply_bytes: self.reply_bytes + next.reply_bytes,
        }
    }

    pub(super) fn memory_bytes(&self, threads: usize) -> f64 {
        self.shared_bytes + self.thread_bytes * threads as f64 + self.reply_bytes
    }
}

/// The price of two steps that hold their memory at the same time.
impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            work_ns: self.work_ns + other.work_ns,
            shared_bytes: self.shared_bytes + other.shared_bytes,
            thread_bytes: self.thread_bytes + other.thread_bytes,
            reply_bytes: self.reply_bytes + other.reply_bytes,
        }
    }
}

impl Mul<f64> for Cost {
    type Output = Self;

    fn mul(self, count: f64) -> Self {
        // An endless count of what is free must stay free, and not become NaN.
        let times = |each: f64| each * count.min(f64::MAX);
        Self {
            work_ns: times(self.work_ns),
            shared_bytes: times(self.shared_bytes),
            thread_bytes: times(self.thread_bytes),
            reply_bytes: times(self.reply_bytes),
        }
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}
