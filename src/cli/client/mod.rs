//! Calls to a server, remote or in this process, each with a deadline and retries.

mod batches;
mod fault;
mod link;
mod quantiles;
mod store;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio::runtime::Runtime;
use tokio::time::{Instant, timeout_at};
use tonic::transport::Channel;
use tonic::{Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

pub(super) use self::batches::Counter;
use self::fault::Fault;
pub(super) use self::link::Link;
pub(super) use self::quantiles::Quantiles;
pub(super) use self::store::Store;
use super::console::progress;
use super::failure::{Failure, Outcome};
use crate::proto::{REVISION_HEADER, ReckonServiceClient, Revised};

pub(super) type Client = ReckonServiceClient<Channel>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Without `--timeout`, a server that has never answered is given up on after this long.
const FIRST_CONTACT: Duration = Duration::from_secs(2);

const CLOCK_SLACK: Duration = Duration::from_millis(50);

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
    health: HealthClient<Channel>,
    /// Nothing once the server has answered, or if the user will wait for it.
    contact: Cell<Option<Contact>>,
}

#[derive(Clone, Copy)]
enum Contact {
    Wanted,
    Due(Instant),
}

impl Connection {
    pub fn new(link: Link) -> Outcome<Self> {
        let runtime = Runtime::new().map_err(|error| Failure::Other(error.to_string()))?;
        let channel = runtime.block_on(async { link.channel() }).map_err(Failure::input)?;
        Ok(Self {
            runtime: ManuallyDrop::new(runtime),
            health: HealthClient::new(channel.clone()),
            contact: Cell::new(
                (link.server.is_some() && link.timeout.is_none()).then_some(Contact::Wanted),
            ),
            client: Client::new(channel).max_decoding_message_size(usize::MAX),
            authorization: link.authorization().map_err(Failure::input)?,
            link,
        })
    }

    /// As messages name it.
    fn server(&self) -> &str {
        self.link.server.as_deref().unwrap_or("the built-in server")
    }

    fn check_revision<T>(&self, response: Response<T>, needed: u32) -> Outcome<T> {
        let header = response.metadata().get(REVISION_HEADER).and_then(|value| value.to_str().ok());
        let (server, theirs) =
            (self.server(), header.and_then(|text| text.parse().ok()).unwrap_or(1u32));
        if theirs >= needed {
            return Ok(response.into_inner());
        }
        let problem =
            format!("it speaks revision {theirs} of the protocol, and this needs {needed}");
        Err(Failure::Other(format!(
            "{server} is too old: {problem}; upgrade it, or leave out --server"
        )))
    }

    /// Asks for a sign of life, which a long job would not give. Any answer will do.
    async fn make_contact(&self) -> Result<(), Fault> {
        let due = match self.contact.get() {
            None => return Ok(()),
            Some(Contact::Wanted) => Instant::now() + FIRST_CONTACT,
            Some(Contact::Due(due)) => due,
        };
        self.contact.set(Some(Contact::Due(due)));
        let answer =
            timeout_at(due, self.health.clone().check(HealthCheckRequest::default())).await;
        match answer.map_err(|_| Fault::Silent)?.map_err(Fault::from) {
            Ok(_) | Err(Fault::Refused(_)) => self.contact.set(None),
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// Makes one call, such as `Client::compute_power`. Every RPC is pure, so any may be retried.
    pub fn call<M: Clone + Revised, T>(
        &self,
        rpc: impl AsyncFn(&mut Client, Request<M>) -> Result<Response<T>, Status>,
        message: &M,
    ) -> Outcome<T> {
        let timeout = self.link.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = Instant::now() + timeout;
        let attempt = || async {
            self.make_contact().await?;
            let mut request = Request::new(message.clone());
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
            if let Some(value) = &self.authorization {
                request.metadata_mut().insert("authorization", value.parse().expect("it is ASCII"));
            }
            let answer = rpc(&mut self.client.clone(), request).await.map_err(Fault::from);
            if matches!(answer, Err(Fault::Silent)) {
                self.contact.set(self.link.timeout.is_none().then_some(Contact::Wanted));
            }
            answer
        };
        let tries = attempt.retry(PAUSES).adjust(|fault, pause| {
            let give_up =
                if let Some(Contact::Due(due)) = self.contact.get() { due } else { deadline };
            Some(fault.pause()?.min(timeout) + pause?)
                .filter(|&pause| Instant::now() + pause < give_up)
        });
        // The server's timer and tonic's may each end a call a little before ours does.
        let is_late = || Instant::now() + (timeout / 10).min(CLOCK_SLACK) >= deadline;
        match self
            .runtime
            .block_on(progress::with_spinner(async { timeout_at(deadline, tries).await }))
        {
            Ok(Ok(response)) => self.check_revision(response, message.revision()),
            Ok(Err(fault)) if !is_late() => Err(fault.explain(self.server())),
            _ => {
                let waited = humantime::format_duration(timeout);
                Err(Failure::Other(format!(
                    "deadline exceeded: no answer within {waited}; raise --timeout"
                )))
            }
        }
    }
}
