//! Calls to a server, remote or in this process, each with a deadline and retries.

mod fault;
mod interest;
mod link;
mod remote;
mod rpc;

use std::any::Any;
use std::cell::Cell;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio::runtime::Runtime;
use tokio::time::{Instant, timeout_at};
use tonic::transport::Channel;
use tonic::{Request, Response};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use self::fault::Fault;
pub(super) use self::interest::{Interest, Watcher};
use self::link::Link;
use self::remote::Remote;
use self::rpc::Rpc;
use crate::Limits;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{REVISION, REVISION_HEADER};

/// Shows that a call has taken this long and goes on, until what it returns is dropped.
type ShowWait = fn(Duration) -> Box<dyn Any>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Without `--timeout`, a server that has never answered is given up on after this long.
const FIRST_CONTACT: Duration = Duration::from_secs(2);

/// A call that takes longer than this is shown to be under way.
const PATIENCE: Duration = Duration::from_millis(500);

/// The server's timer and tonic's may each end a call this much before ours does.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_secs(2))
    .with_jitter()
    .without_max_times();

#[derive(Clone)]
pub(super) struct Connection {
    /// Never shut down, which would wait for a job in this process that has timed out.
    runtime: &'static Runtime,
    service: Arc<dyn ReckonService>,
    link: Arc<Link>,
    authorization: Option<String>,
    /// The built-in server has none.
    health: Option<HealthClient<Channel>>,
    contact: Cell<Contact>,
    show_wait: ShowWait,
    watcher: Watcher,
}

/// Whether the server has yet to show that it is alive.
#[derive(Clone, Copy)]
enum Contact {
    /// It has answered, or the user will wait for it.
    NotNeeded,
    Wanted,
    Due(Instant),
}

impl Contact {
    /// For a server that has not been heard from.
    fn unheard(timeout: Option<Duration>) -> Self {
        if timeout.is_none() { Self::Wanted } else { Self::NotNeeded }
    }
}

fn failure(code: Code, text: impl std::fmt::Display) -> Failure {
    Failure::other(Message::error(code, text))
}

impl Connection {
    pub fn new(options: &Options, show_wait: ShowWait) -> Outcome<Self> {
        let link = Link::new(options)?;
        let runtime = Runtime::new().map_err(|error| failure(Code::ServerFailed, error))?;
        let (service, health): (Arc<dyn ReckonService>, _) = match &link.server {
            Some(url) => {
                let channel = runtime.block_on(async { link.channel(url) })?;
                (Arc::new(Remote::new(channel.clone())), Some(HealthClient::new(channel)))
            }
            None => (Arc::new(Link::built_in()?), None),
        };
        Ok(Self {
            runtime: Box::leak(Box::new(runtime)),
            service,
            health,
            contact: Cell::new(Contact::unheard(link.timeout)),
            authorization: link.authorization()?,
            link: Arc::new(link),
            show_wait,
            watcher: Watcher::default(),
        })
    }

    /// The same connection for one job, whose calls are dropped when `interest` is.
    pub fn while_in(&self, interest: &Interest) -> Self {
        Self { watcher: interest.watcher(), ..self.clone() }
    }

    pub fn watcher(&self) -> Watcher {
        self.watcher.clone()
    }

    pub fn runtime(&self) -> &'static Runtime {
        self.runtime
    }

    /// The server's limits, where they are known.
    pub fn limits(&self) -> Option<Limits> {
        self.link.limits()
    }

    pub fn is_remote(&self) -> bool {
        self.link.server.is_some()
    }

    /// Whether its calls carry a token or a client certificate.
    pub fn has_credentials(&self) -> bool {
        self.authorization.is_some() || self.link.has_client_certificate()
    }

    /// As messages name it.
    fn server(&self) -> &str {
        self.link.server.as_deref().unwrap_or("the built-in server")
    }

    /// Makes one call, and checks its reply. Every RPC is pure, so any may be retried.
    pub fn call<M: Rpc>(&self, message: &M) -> Outcome<M::Reply> {
        let timeout = self.link.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = Instant::now() + timeout;
        let attempt = || self.attempt(message, deadline);
        let tries = attempt.retry(PAUSES).adjust(|fault, backoff| {
            // Some faults are not worth another try.
            let advised = fault.pause()?;
            let pause = advised.min(timeout) + backoff?;
            let is_in_time = Instant::now() + pause < self.time_to_give_up(deadline);
            is_in_time.then_some(pause)
        });
        let outcome = self.runtime.block_on(async {
            tokio::select! {
                outcome = self.wait_for(tries, deadline) => Ok(outcome),
                () = self.watcher().left() => Err(failure(Code::Cancelled, "the job was cancelled")),
            }
        })?;

        let is_late = Instant::now() + CLOCK_SLACK.min(timeout / 10) >= deadline;
        match outcome {
            Some(Ok(response)) => self.accept(message, response),
            Some(Err(fault)) if !is_late => Err(fault.explain(self.server())),
            _ => {
                let waited = humantime::format_duration(timeout);
                let error = Message::error(
                    Code::DeadlineExceeded,
                    format!("there was no answer within {waited}"),
                );
                Err(Failure::other(
                    error.suggest(Suggestion::option(Opt::Timeout).to("wait longer")),
                ))
            }
        }
    }

    /// Nothing if the deadline comes first.
    async fn wait_for<T>(&self, call: impl Future<Output = T>, deadline: Instant) -> Option<T> {
        let mut call = pin!(timeout_at(deadline, call));
        if let Ok(outcome) = tokio::time::timeout(PATIENCE, &mut call).await {
            return outcome.ok();
        }
        let _shown = (self.show_wait)(PATIENCE);
        call.await.ok()
    }

    fn time_to_give_up(&self, deadline: Instant) -> Instant {
        match self.contact.get() {
            Contact::Due(due) => due,
            Contact::NotNeeded | Contact::Wanted => deadline,
        }
    }

    async fn attempt<M: Rpc>(
        &self,
        message: &M,
        deadline: Instant,
    ) -> Result<Response<M::Reply>, Fault> {
        self.make_contact().await?;
        let mut request = Request::new(message.clone());
        request.set_timeout(deadline.saturating_duration_since(Instant::now()));
        if let Some(value) = &self.authorization {
            request.metadata_mut().insert("authorization", value.parse().expect("it is ASCII"));
        }
        let answer = M::send(&*self.service, request).await.map_err(Fault::from);
        if matches!(answer, Err(Fault::Silent)) {
            self.contact.set(Contact::unheard(self.link.timeout));
        }
        answer
    }

    /// Asks for a sign of life, which a long job would not give. Any answer will do.
    async fn make_contact(&self) -> Result<(), Fault> {
        let Some(mut health) = self.health.clone() else { return Ok(()) };
        let due = match self.contact.get() {
            Contact::NotNeeded => return Ok(()),
            Contact::Wanted => Instant::now() + FIRST_CONTACT,
            Contact::Due(due) => due,
        };
        self.contact.set(Contact::Due(due));
        let Ok(answer) = timeout_at(due, health.check(HealthCheckRequest::default())).await else {
            return Err(Fault::Silent);
        };
        match answer.map_err(Fault::from) {
            Ok(_) | Err(Fault::Refused(_)) => self.contact.set(Contact::NotNeeded),
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// The reply, if its server is no older than this client and has answered the whole request.
    fn accept<M: Rpc>(&self, message: &M, response: Response<M::Reply>) -> Outcome<M::Reply> {
        let server = self.server();
        let header = response.metadata().get(REVISION_HEADER).and_then(|value| value.to_str().ok());
        let theirs: u32 = header.and_then(|text| text.parse().ok()).unwrap_or(1);
        if theirs < REVISION {
            return Err(failure(
                Code::ServerTooOld,
                format!(
                    "{server} is too old: it speaks revision {theirs} of the protocol, and this needs \
                 {REVISION}; upgrade it"
                ),
            ));
        }
        let reply = response.into_inner();
        if let Err(part) = message.check(&reply) {
            return Err(failure(
                Code::InvalidReply,
                format!(
                    "{server} sent a reply that does not fit the request, in {part}; it is not shown"
                ),
            ));
        }
        Ok(reply)
    }
}
