//! What the server tells its operator: a log line for each call, and metrics.

pub(super) mod caller;
pub(super) mod logs;
pub(super) mod metrics;
pub(super) mod record;
