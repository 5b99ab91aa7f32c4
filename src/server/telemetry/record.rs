//! The log line and the metrics of one call. Of what the caller sent, the line has only
//! its ids.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tonic::Code;

use crate::server::call::{Call, Rpc};
use crate::server::protocol::Protocol;
use crate::server::status::code_name;
use crate::server::telemetry::caller::Caller;
use crate::server::telemetry::metrics::Metrics;

/// Written when dropped, so that a call whose caller leaves is recorded too.
pub(in crate::server) struct Record<'a> {
    rpc: Rpc,
    protocol: Protocol,
    started: Instant,
    pub deadline: Option<Instant>,
    metrics: &'a Metrics,
    pub caller: Caller,
    pub request_bytes: usize,
    pub call: Option<Arc<Call>>,
    pub code: Option<Code>,
    /// Why the call failed, as a stable word. The message is never logged, since it may quote the request.
    pub reason: Option<String>,
}

impl<'a> Record<'a> {
    pub fn start(rpc: Rpc, protocol: Protocol, caller: Caller, metrics: &'a Metrics) -> Self {
        Self {
            rpc,
            protocol,
            started: Instant::now(),
            deadline: None,
            metrics,
            caller,
            request_bytes: 0,
            call: None,
            code: None,
            reason: None,
        }
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        /// The caller's timer starts before ours, so it may hang up this much early.
        const CLOCK_SLACK: Duration = Duration::from_millis(20);

        let now = Instant::now();
        let timed_out = self.deadline.is_some_and(|deadline| now + CLOCK_SLACK >= deadline);
        let code =
            self.code.unwrap_or(if timed_out { Code::DeadlineExceeded } else { Code::Cancelled });

        let rpc = self.rpc.name();
        let status = code_name(code);
        let elapsed = now - self.started;
        self.metrics.count_call(rpc, status, elapsed);

        // A call whose caller left has no reply to take a reason from.
        let reason = if self.code.is_none() { Some(status) } else { self.reason.as_deref() };
        let grant = self.call.as_ref().and_then(|call| call.grant());
        tracing::info!(
            rpc,
            status,
            reason,
            peer = self.caller.peer.map(tracing::field::display),
            trace_id = self.caller.trace_id.as_deref(),
            request_id = self.caller.request_id.as_ref().and_then(|id| id.to_str().ok()),
            request_bytes = self.request_bytes,
            engine = grant.map_or("none", |grant| grant.engine),
            priced_micros = grant.map(|grant| grant.work.as_micros() as u64),
            priced_bytes = grant.map(|grant| grant.memory_bytes),
            micros = elapsed.as_micros() as u64,
            protocol = self.protocol.name(),
            "call"
        );
    }
}
