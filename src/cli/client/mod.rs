//! Calls to a server, remote or in this process, each with a deadline and retries.

mod batches;
mod fault;
mod link;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio::runtime::Runtime;
use tokio::time::{Instant, timeout_at};
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status};

pub(super) use self::batches::Counter;
use self::fault::Fault;
pub(super) use self::link::Link;
use super::console::progress;
use super::failure::{Failure, Outcome};
use crate::proto::ReckonServiceClient;

pub(super) type Client = ReckonServiceClient<Channel>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Without `--timeout`, a server that has never answered is given up on after this long.
const FIRST_CONTACT: Duration = Duration::from_secs(2);

const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_secs(2))
    .with_jitter()
    .without_max_times();

pub(super) struct Connection {
    /// Never shut down, which would wait for a job in this process that has timed out.
    runtime: ManuallyDrop<Runtime>,
    client: Client,
    link: Link,
    authorization: Option<String>,
    has_answered: Cell<bool>,
}

impl Connection {
    pub fn new(link: Link) -> Outcome<Self> {
        let runtime = Runtime::new().map_err(|error| Failure::Other(error.to_string()))?;
        let channel = runtime.block_on(async { link.channel() }).map_err(Failure::Input)?;
        Ok(Self {
            runtime: ManuallyDrop::new(runtime),
            client: Client::new(channel).max_decoding_message_size(usize::MAX),
            authorization: link.authorization().map_err(Failure::Input)?,
            link,
            has_answered: Cell::new(false),
        })
    }

    /// Makes one call, such as `Client::compute_power`. Every RPC is pure, so any may be retried.
    pub fn call<M: Clone, T>(
        &self,
        rpc: impl AsyncFn(&mut Client, Request<M>) -> Result<Response<T>, Status>,
        message: &M,
    ) -> Outcome<T> {
        let (started, timeout) = (Instant::now(), self.link.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let deadline = started + timeout;
        let attempt = || async {
            let mut request = Request::new(message.clone());
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
            if let Some(value) = &self.authorization {
                request.metadata_mut().insert("authorization", value.parse().expect("it is ASCII"));
            }
            let answer = rpc(&mut self.client.clone(), request).await.map_err(Fault::from);
            self.has_answered.update(|has| has || matches!(answer, Ok(_) | Err(Fault::Refused(_))));
            answer
        };
        let tries = attempt.retry(PAUSES).adjust(|fault, pause| {
            let is_patient = self.link.timeout.is_some() || self.has_answered.get();
            let give_up = if is_patient { deadline } else { started + FIRST_CONTACT };
            Some(fault.pause()?.min(timeout) + pause?)
                .filter(|&pause| Instant::now() + pause < give_up)
        });
        let is_late = |fault: &Fault| {
            matches!(fault, Fault::Refused(status) if status.code() == Code::DeadlineExceeded)
                || Instant::now() >= deadline
        };
        match self
            .runtime
            .block_on(progress::with_spinner(async { timeout_at(deadline, tries).await }))
        {
            Ok(Ok(response)) => Ok(response.into_inner()),
            Ok(Err(fault)) if !is_late(&fault) => {
                Err(fault.explain(self.link.server.as_deref().unwrap_or("the built-in server")))
            }
            _ => {
                let waited = humantime::format_duration(timeout);
                Err(Failure::Other(format!(
                    "deadline exceeded: no answer within {waited}; raise --timeout"
                )))
            }
        }
    }
}
