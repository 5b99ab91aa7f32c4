//! What a job may spend, what it is expected to spend, its threads, and how it is told to stop.

mod builder;
mod cancel;
mod cost;
mod limits;
pub(crate) mod rates;
pub(crate) mod workers;

pub use self::cancel::Cancel;
pub(crate) use self::cost::Cost;
pub(crate) use self::limits::Grant;
pub use self::limits::Limits;
pub(crate) use self::workers::Workers;

/// The limits and the cancel flag that a solver works under. Start from [`Budget::default`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Budget {
    /// Checked before any work starts.
    pub limits: Limits,
    /// Polled while the work runs.
    pub cancel: Cancel,
}
