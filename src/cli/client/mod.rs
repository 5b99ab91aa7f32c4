//! The link to a server, remote or in this process, with a deadline and retries on every call.

mod batches;

use std::cell::Cell;
use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use tokio::runtime::Runtime;
use tokio::time::{Instant, sleep, timeout_at};
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_types::StatusExt;

pub(super) use self::batches::Counter;
use super::console::progress;
use super::failure::{Failure, Outcome};
use crate::error::{quoted, with_causes};
use crate::proto::{FRAME_BYTES, ReckonServiceClient, WINDOW_BYTES};
use crate::secrets;
use crate::server::{Capacity, Server};

pub(super) type Client = ReckonServiceClient<Channel>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Without `--timeout`, a server that has never answered is given up on after this long.
const FIRST_CONTACT: Duration = Duration::from_secs(2);

const FIRST_BACKOFF: Duration = Duration::from_millis(25);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

#[derive(Debug, Args)]
#[command(next_help_heading = "Connecting")]
pub(super) struct Link {
    /// A reckon-server, as http://HOST:PORT or https://HOST:PORT [default: one in this process]
    #[arg(long, global = true, env = "RECKON_SERVER", value_name = "URL")]
    server: Option<String>,

    /// The longest wait for one call, retries included: 30, 1.5 or 2m [default: 5m]
    #[arg(long, global = true, env = "RECKON_TIMEOUT", value_name = "TIME", value_parser = parse_timeout)]
    timeout: Option<Duration>,

    /// Trust this PEM authority instead of the system's
    #[arg(long, global = true, env = "RECKON_CA_CERT", value_name = "FILE")]
    ca_cert: Option<PathBuf>,

    /// Present this PEM certificate to the server
    #[arg(long, global = true, env = "RECKON_CLIENT_CERT", value_name = "FILE")]
    client_cert: Option<PathBuf>,

    /// The PEM private key of that certificate
    #[arg(long, global = true, env = "RECKON_CLIENT_KEY", value_name = "FILE")]
    client_key: Option<PathBuf>,

    /// Send the bearer token in this file. RECKON_TOKEN may hold it instead
    #[arg(long, global = true, env = "RECKON_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let timeout = seconds.or_else(|| humantime::parse_duration(text).ok());
    let sensible = timeout.filter(|timeout| !timeout.is_zero() && *timeout <= YEAR);
    sensible
        .ok_or_else(|| "give a time above zero and within a year, such as 30, 1.5 or 2m".to_owned())
}

impl Link {
    fn channel(&self) -> Result<Channel, String> {
        let is_secure = self.server.as_ref().is_some_and(|url| url.starts_with("https://"));
        if !is_secure
            && [&self.ca_cert, &self.client_cert, &self.client_key]
                .iter()
                .any(|file| file.is_some())
        {
            return Err("certificates need a --server that starts with https://".to_owned());
        }
        let Some(url) = &self.server else {
            if self.token_file.is_some() {
                return Err("--token-file needs a --server".to_owned());
            }
            let unreadable =
                |error: clap::Error| error.to_string().lines().next().map(str::to_owned);
            let capacity = Capacity::from_environment().map_err(|error| {
                format!("a RECKON_* limit is wrong ({})", unreadable(error).unwrap_or_default())
            })?;
            return Ok(Server::with_capacity(&capacity)?.in_process());
        };

        let full = if url.contains("://") { url.clone() } else { format!("http://{url}") };
        let endpoint = Endpoint::from_shared(full)
            .ok()
            .filter(|to| is_secure || to.uri().scheme_str() == Some("http"));
        let mut endpoint = endpoint
            .ok_or_else(|| {
                format!("--server {} is not a URL such as http://127.0.0.1:50051", quoted(url))
            })?
            .connect_timeout(Duration::from_secs(10))
            .initial_stream_window_size(WINDOW_BYTES)
            .initial_connection_window_size(WINDOW_BYTES)
            .max_frame_size(FRAME_BYTES);
        if is_secure {
            let unusable = |error| format!("cannot use the TLS files: {}", with_causes(&error));
            endpoint = endpoint.tls_config(self.tls()?).map_err(unusable)?;
        }
        Ok(endpoint.connect_lazy())
    }

    fn tls(&self) -> Result<ClientTlsConfig, String> {
        let tls = match &self.ca_cert {
            Some(authority) => {
                ClientTlsConfig::new().ca_certificate(secrets::certificate(authority)?)
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        match (&self.client_cert, &self.client_key) {
            (Some(certificate), Some(key)) => {
                Ok(tls.identity(secrets::identity(certificate, key)?))
            }
            (None, None) => Ok(tls),
            _ => Err("--client-cert and --client-key go together".to_owned()),
        }
    }
}

pub(super) struct Connection {
    runtime: Option<Runtime>,
    client: Client,
    /// As messages name it.
    server: String,
    authorization: Option<AsciiMetadataValue>,
    timeout: Option<Duration>,
    has_answered: Cell<bool>,
}

impl Connection {
    pub fn new(link: &Link) -> Outcome<Self> {
        let runtime = Runtime::new().map_err(|error| Failure::Other(error.to_string()))?;
        let channel = runtime.block_on(async { link.channel() }).map_err(Failure::Input)?;
        let token = link.server.as_ref().map(|_| secrets::token(link.token_file.as_deref()));
        let token = token.transpose().map_err(Failure::Input)?.flatten();
        Ok(Self {
            runtime: Some(runtime),
            client: Client::new(channel).max_decoding_message_size(usize::MAX),
            server: link.server.clone().unwrap_or_else(|| "the built-in server".to_owned()),
            authorization: token
                .map(|token| format!("Bearer {token}").parse().expect("a token is ASCII")),
            timeout: link.timeout,
            has_answered: Cell::new(false),
        })
    }

    /// Makes one call, such as `Client::compute_power`. Every RPC is pure, so any may be retried.
    pub fn call<M: Clone, T>(
        &self,
        rpc: impl AsyncFn(&mut Client, Request<M>) -> Result<Response<T>, Status>,
        message: &M,
    ) -> Outcome<T> {
        let runtime = self.runtime.as_ref().expect("the runtime lasts until the drop");
        runtime.block_on(progress::with_spinner(self.retry(rpc, message)))
    }

    async fn retry<M: Clone, T>(
        &self,
        rpc: impl AsyncFn(&mut Client, Request<M>) -> Result<Response<T>, Status>,
        message: &M,
    ) -> Outcome<T> {
        let (started, timeout) = (Instant::now(), self.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let (deadline, mut backoff) = (started + timeout, FIRST_BACKOFF);
        loop {
            let mut request = Request::new(message.clone());
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
            if let Some(authorization) = &self.authorization {
                request.metadata_mut().insert("authorization", authorization.clone());
            }
            let status = match timeout_at(deadline, rpc(&mut self.client.clone(), request)).await {
                Ok(Ok(response)) => {
                    self.has_answered.set(true);
                    return Ok(response.into_inner());
                }
                Ok(Err(status))
                    if status.code() != Code::DeadlineExceeded && Instant::now() < deadline =>
                {
                    status
                }
                _ => {
                    let waited = humantime::format_duration(timeout);
                    return Err(Failure::Other(format!(
                        "deadline exceeded: no answer within {waited}; raise --timeout"
                    )));
                }
            };

            // A status with a source was made here, from a failure to reach the server.
            let is_unreached = status.source().is_some();
            self.has_answered.set(self.has_answered.get() || !is_unreached);
            let is_passing = if is_unreached {
                !is_tls_failure(&status)
            } else {
                status.code() == Code::Unavailable
            };
            let advised = status.get_details_retry_info().and_then(|info| info.retry_delay);
            let pause = advised
                .unwrap_or_default()
                .max(backoff)
                .min(timeout)
                .mul_f64(1.0 + fastrand::f64() / 2.0);
            let is_patient = self.timeout.is_some() || self.has_answered.get();
            let give_up = if is_patient { deadline } else { started + FIRST_CONTACT };
            if !(is_passing || advised.is_some()) || Instant::now() + pause >= give_up {
                return Err(self.explain(status));
            }
            sleep(pause).await;
            backoff = LONGEST_BACKOFF.min(2 * backoff);
        }
    }

    fn explain(&self, status: Status) -> Failure {
        let server = &self.server;
        Failure::Other(match (status.source().map(with_causes), status.code()) {
            (Some(cause), _) if cause.to_lowercase().contains("refused") => {
                format!(
                    "nothing is listening at {server}; start reckon-server there, or leave out --server"
                )
            }
            (Some(cause), _) if is_tls_failure(&status) => {
                format!("TLS with {server} failed: {cause}")
            }
            (Some(cause), _) => {
                format!("cannot reach {server} (check the address, and http or https): {cause}")
            }
            (None, Code::Unauthenticated) => {
                format!("{server} wants a valid token; give --token-file or RECKON_TOKEN")
            }
            (None, Code::Unavailable) => format!("{server} is unavailable: {}", status.message()),
            (None, _) => return Failure::Refused(status),
        })
    }
}

impl Drop for Connection {
    /// A job that timed out in this process need not be waited for.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Trying again cannot mend these. The TLS library's errors reach here only as text.
fn is_tls_failure(status: &Status) -> bool {
    let cause = status.source().map(with_causes).unwrap_or_default();
    ["certificate", "fatal alert", "corrupt message"].iter().any(|sign| cause.contains(sign))
}
