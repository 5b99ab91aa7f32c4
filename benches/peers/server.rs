//! A `reckon-server` with default settings on loopback, and a client of it.

use std::process::{Child, Command};
use std::time::Duration;

use reckon::proto::{self, ReckonServiceClient};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::runtime::{Builder, Runtime};
use tonic::transport::{Channel, Endpoint};

pub struct Server {
    process: Child,
    log: NamedTempFile,
    pub runtime: Runtime,
    pub channel: Channel,
}

impl Server {
    pub fn start() -> Self {
        Self::with_flags(&[])
    }

    pub fn with_flags(flags: &[&str]) -> Self {
        let log = NamedTempFile::new().expect("a scratch file");
        let mut command = Command::new(env!("CARGO_BIN_EXE_reckon-server"));
        command
            .args(["--listen", "127.0.0.1:0", "--log-format", "json"])
            .args(flags)
            .stderr(log.reopen().expect("the log"));
        let process = command.spawn().expect("the server starts");
        let url = format!(
            "http://{}",
            last_line(&log)["address"].as_str().expect("the server says where it listens")
        );
        let endpoint = Endpoint::new(url)
            .expect("a URL")
            .initial_stream_window_size(16 << 20)
            .initial_connection_window_size(16 << 20);
        let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
        let channel = runtime
            .block_on(endpoint.max_frame_size(1 << 20).connect())
            .expect("the server listens");
        Self { process, log, runtime, channel }
    }

    pub fn client(&self) -> ReckonServiceClient<Channel> {
        ReckonServiceClient::new(self.channel.clone()).max_decoding_message_size(usize::MAX)
    }

    pub fn power(&self, request: &proto::ComputePowerRequest) -> proto::ComputePowerResponse {
        self.runtime
            .block_on(self.client().compute_power(request.clone()))
            .expect("an answer")
            .into_inner()
    }

    /// Whether a request is not refused at once. It is given no time to finish.
    pub fn admits(&self, message: &proto::ComputePowerRequest) -> bool {
        let mut request = tonic::Request::new(message.clone());
        request.set_timeout(Duration::from_micros(100_000 + 3 * message.weights.len() as u64));
        let outcome = self.runtime.block_on(self.client().compute_power(request));
        !outcome.is_err_and(|status| {
            matches!(status.code(), tonic::Code::OutOfRange | tonic::Code::InvalidArgument)
        })
    }

    pub fn ranks(&self, request: &proto::ComputeRanksRequest) -> proto::ComputeRanksResponse {
        self.runtime
            .block_on(self.client().compute_ranks(request.clone()))
            .expect("an answer")
            .into_inner()
    }

    pub fn split(&self, request: &proto::SplitPaymentRequest) -> proto::SplitPaymentResponse {
        self.runtime
            .block_on(self.client().split_payment(request.clone()))
            .expect("an answer")
            .into_inner()
    }

    pub fn last_call(&self) -> Value {
        last_line(&self.log)
    }

    pub fn peak_mib(&self) -> f64 {
        peak_mib(self.process.id()).unwrap_or(f64::NAN)
    }

    /// Processor time over all threads, on Linux.
    pub fn work_seconds(&self) -> f64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id()))
            .unwrap_or_default();
        stat.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>()
            / 100.0
    }
}

/// The most memory that a running process has held, on Linux.
pub fn peak_mib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

fn last_line(log: &NamedTempFile) -> Value {
    std::thread::sleep(Duration::from_millis(300));
    let text = std::fs::read_to_string(log).expect("the log");
    serde_json::from_str(text.lines().last().expect("a line")).expect("the log is JSON")
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).expect("the server stops");
    }
}
