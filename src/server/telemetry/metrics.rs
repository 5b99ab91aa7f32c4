//! Prometheus metrics, and the small HTTP server that shows them.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use http::header::CONTENT_TYPE;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::server::admission::Admission;
use crate::server::intake::Intake;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(in crate::server) struct Metrics {
    calls: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    admission: Arc<Admission>,
    intake: Arc<Intake>,
}

impl Metrics {
    pub fn new(admission: Arc<Admission>, intake: Arc<Intake>) -> Self {
        let from_100_us_to_100_s: fn() -> Histogram =
            || Histogram::new(exponential_buckets(1e-4, 4.0, 11));
        let latency = Family::new_with_constructor(from_100_us_to_100_s);
        Self { calls: Family::default(), latency, admission, intake }
    }

    pub fn count_call(&self, rpc: &'static str, status: &'static str, elapsed: Duration) {
        self.calls.get_or_create(&[("rpc", rpc), ("status", status)]).inc();
        self.latency.get_or_create(&[("rpc", rpc)]).observe(elapsed.as_secs_f64());
    }

    pub fn router(self: Arc<Self>) -> Router {
        const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
        let page = move || std::future::ready(([(CONTENT_TYPE, OPEN_METRICS)], self.render()));
        Router::new().route("/metrics", get(page))
    }

    fn render(&self) -> String {
        let mut registry = Registry::with_prefix("reckon");
        registry.register("calls", "Calls ended, by RPC and status", self.calls.clone());
        registry.register(
            "call_seconds",
            "Time from a call's start to its answer",
            self.latency.clone(),
        );
        let load = self.admission.load();
        for (name, help, value) in [
            ("jobs_running", "Jobs that hold a place", load.running as u64),
            ("jobs_queued", "Jobs that wait for a place or for memory", load.queued as u64),
            ("job_memory_bytes", "Memory leased to jobs and unsent replies", load.memory_bytes),
            (
                "intake_memory_bytes",
                "Memory leased to requests in flight and unsent replies of tiny jobs",
                self.intake.leased_bytes(),
            ),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
        let mut page = String::new();
        encode(&mut page, &registry).expect("writing to a string does not fail");
        page
    }
}
