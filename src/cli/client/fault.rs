//! What a failed call means: whether to try again, and what to tell the user.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use tonic::Status;
use tonic_types::{ErrorInfo, StatusExt};

use crate::cli::message::{Code, Failure, Message, Suggestion, WrongField};
use crate::cli::options::Opt;
use crate::error::with_causes;

const SELF_SIGNED: &str =
    "openssl req -x509 -addext basicConstraints=critical,CA:FALSE -addext subjectAltName=DNS:HOST";

pub(super) enum Fault {
    /// The server answered.
    Refused(Status),
    NothingListens,
    /// It takes connections, and says nothing.
    Silent,
    /// We do not trust its certificate. Trying again cannot mend this, nor the next.
    Untrusted(String),
    Tls(String),
    /// The connection opened, and then ended. Under TLS 1.3 a refused client certificate can look
    /// like this: our handshake ends first, and hyper loses an alert that comes before the request.
    Dropped(String),
    Unreached(String),
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        // A status with a source was made here, from a failure to reach the server.
        let Some(source) = status.source() else { return Self::Refused(status) };
        let io_error = causes::<io::Error>(source).next();
        let io_kind = io_error.map(io::Error::kind);
        let tls_error = io_error.and_then(tls_error);

        if let Some(rustls::Error::InvalidCertificate(_)) = tls_error {
            Self::Untrusted(with_causes(source))
        } else if tls_error.is_some() || io_kind == Some(ErrorKind::InvalidData) {
            // h2 keeps only the kind that tokio-rustls gives to every error of TLS itself.
            Self::Tls(with_causes(source))
        } else if io_kind == Some(ErrorKind::ConnectionRefused) {
            Self::NothingListens
        } else if causes(source).any(hyper::Error::is_timeout) {
            Self::Silent
        } else if causes::<hyper::Error>(source).next().is_some() {
            Self::Dropped(with_causes(source))
        } else {
            Self::Unreached(with_causes(source))
        }
    }
}

/// The errors of type `E` among `error` and its causes.
fn causes<'a, E: Error + 'static>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a E> {
    let all = std::iter::successors(Some(error), |&cause| cause.source());
    all.filter_map(|cause| cause.downcast_ref())
}

/// An I/O error does not give what it wraps as its source, and may wrap another I/O error.
fn tls_error(error: &io::Error) -> Option<&rustls::Error> {
    let inner = error.get_ref()?;
    inner.downcast_ref().or_else(|| tls_error(inner.downcast_ref()?))
}

impl Fault {
    /// The least pause before another try, if one may succeed.
    pub fn pause(&self) -> Option<Duration> {
        match self {
            Self::Refused(status) => {
                let advised = status.get_details_retry_info().and_then(|info| info.retry_delay);
                match status.code() {
                    tonic::Code::Unavailable => Some(advised.unwrap_or_default()),
                    _ => advised,
                }
            }
            Self::NothingListens | Self::Silent | Self::Dropped(_) | Self::Unreached(_) => {
                Some(Duration::ZERO)
            }
            Self::Untrusted(_) | Self::Tls(_) => None,
        }
    }

    pub fn explain(self, server: &str) -> Failure {
        let certificate =
            Suggestion::option(Opt::ClientCert).when("the server wants a client certificate");
        let unreachable = |text: String| Message::error(Code::ServerUnreachable, text);
        let tls_failed =
            |cause| Message::error(Code::TlsFailed, format!("TLS with {server} failed: {cause}"));
        Failure::other(match self {
            Self::NothingListens => {
                unreachable(format!("nothing is listening at {server}; start reckon-server there"))
            }
            Self::Silent => unreachable(format!("{server} takes connections, but does not answer"))
                .suggest(Suggestion::option(Opt::Timeout).to("wait longer")),
            Self::Untrusted(cause) => tls_failed(cause)
                .suggest(Suggestion::option(Opt::CaCert).to("trust its certificate authority"))
                .suggest(
                    Suggestion::run(SELF_SIGNED)
                        .to("make a self-signed certificate that is accepted"),
                ),
            Self::Tls(cause) => tls_failed(cause).suggest(certificate),
            Self::Dropped(cause) if server.starts_with("https://") => {
                tls_failed(format!("it closed the connection: {cause}")).suggest(certificate)
            }
            Self::Dropped(cause) | Self::Unreached(cause) => unreachable(format!(
                "cannot reach {server} (check the address, and http or https): {cause}"
            )),
            Self::Refused(status) => return refusal(&status, server),
        })
    }
}

fn refusal(status: &Status, server: &str) -> Failure {
    let cause = status.message();
    Failure::other(match status.code() {
        tonic::Code::InvalidArgument | tonic::Code::OutOfRange => return wrong_input(status),
        tonic::Code::Unauthenticated => {
            Message::error(Code::BadToken, format!("{server} wants a valid token")).suggest(
                Suggestion::option(Opt::TokenFile).to("send one that is not in RECKON_TOKEN"),
            )
        }
        tonic::Code::DeadlineExceeded => {
            Message::error(Code::DeadlineExceeded, format!("{server} gave up: {cause}"))
        }
        tonic::Code::Unavailable => {
            Message::error(Code::ServerUnreachable, format!("{server} is unavailable: {cause}"))
        }
        _ => Message::error(Code::ServerFailed, cause),
    })
}

/// The server's own sentence, with what its details say of the field and the way out.
fn wrong_input(status: &Status) -> Failure {
    let mut info = status.get_details_error_info().unwrap_or_else(|| ErrorInfo::new("", "", []));
    let violations = status.get_details_bad_request().map(|details| details.field_violations);
    if let Some(violation) = violations.unwrap_or_default().into_iter().next() {
        return Failure::Field(WrongField {
            path: violation.field,
            problem: violation.description,
            conflicts_with: info.metadata.remove("conflicts_with"),
        });
    }
    let code = if info.reason == "TOO_COSTLY" { Code::TooCostly } else { Code::InvalidRequest };
    let mut error = Message::error(code, status.message());
    if info.metadata.contains_key("estimable") {
        error = error.suggest(Suggestion::set(Opt::Method, "auto").to("allow an estimate"));
    }
    error.into()
}
