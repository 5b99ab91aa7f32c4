//! What a job is expected to spend.

/// The price of a job. These are floats because a hopeless game overflows any integer.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Cost {
    /// Expected processor time, on the machine in `docs/performance.md`.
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
    pub const HOPELESS: Self =
        Self { work_ns: f64::INFINITY, shared_bytes: 0.0, thread_bytes: 0.0, reply_bytes: 0.0 };

    /// The price of this step and then `next`, which starts once this one has freed its memory.
    pub fn then(self, next: Self) -> Self {
        Self {
            work_ns: self.work_ns + next.work_ns,
            shared_bytes: self.shared_bytes.max(next.shared_bytes),
            thread_bytes: self.thread_bytes.max(next.thread_bytes),
            reply_bytes: self.reply_bytes + next.reply_bytes,
        }
    }

    /// The price of this step while `other` holds its memory too.
    pub fn beside(self, other: Self) -> Self {
        Self {
            shared_bytes: self.shared_bytes + other.shared_bytes,
            thread_bytes: self.thread_bytes + other.thread_bytes,
            ..self.then(other)
        }
    }

    pub(super) fn memory_bytes(&self, threads: usize) -> f64 {
        self.shared_bytes + self.thread_bytes * threads as f64 + self.reply_bytes
    }
}
