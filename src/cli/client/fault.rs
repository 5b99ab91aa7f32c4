//! What a failed call means: whether to try again, and what to tell the user.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::cli::failure::Failure;
use crate::error::with_causes;

const UNTRUSTED: &str = "Give its authority with --ca-cert. A self-signed certificate needs \
    `openssl req -x509 -addext basicConstraints=critical,CA:FALSE -addext subjectAltName=DNS:HOST`";
const TLS: &str = "If it wants a client certificate, give one that it trusts with --client-cert";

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
        let causes = || std::iter::successors(Some(source), |&cause| cause.source());
        let io_error = causes().find_map(|cause| cause.downcast_ref::<io::Error>());
        let mut wrapped = std::iter::successors(io_error, |error| error.get_ref()?.downcast_ref());
        let hyper_errors = || causes().filter_map(|cause| cause.downcast_ref::<hyper::Error>());
        match (
            wrapped.find_map(|error| error.get_ref()?.downcast_ref()),
            io_error.map(io::Error::kind),
        ) {
            (Some(rustls::Error::InvalidCertificate(_)), _) => Self::Untrusted(with_causes(source)),
            // h2 keeps only the kind that tokio-rustls gives to every error of TLS itself.
            (Some(_), _) | (_, Some(ErrorKind::InvalidData)) => Self::Tls(with_causes(source)),
            (_, Some(ErrorKind::ConnectionRefused)) => Self::NothingListens,
            _ if hyper_errors().any(hyper::Error::is_timeout) => Self::Silent,
            _ if hyper_errors().next().is_some() => Self::Dropped(with_causes(source)),
            _ => Self::Unreached(with_causes(source)),
        }
    }
}

impl Fault {
    /// The least pause before another try, if one may succeed.
    pub fn pause(&self) -> Option<Duration> {
        match self {
            Self::Refused(status) => {
                let advised = status.get_details_retry_info().and_then(|info| info.retry_delay);
                advised.or((status.code() == Code::Unavailable).then_some(Duration::ZERO))
            }
            Self::NothingListens | Self::Silent | Self::Dropped(_) | Self::Unreached(_) => {
                Some(Duration::ZERO)
            }
            Self::Untrusted(_) | Self::Tls(_) => None,
        }
    }

    pub fn explain(self, server: &str) -> Failure {
        Failure::Other(match self {
            Self::NothingListens => format!(
                "nothing is listening at {server}; start reckon-server there, or leave out --server"
            ),
            Self::Silent => {
                format!("{server} takes connections, but does not answer; --timeout waits longer")
            }
            Self::Untrusted(cause) => format!("TLS with {server} failed: {cause}. {UNTRUSTED}"),
            Self::Tls(cause) => format!("TLS with {server} failed: {cause}. {TLS}"),
            Self::Dropped(cause) if server.starts_with("https://") => {
                format!("{server} closed the connection: {cause}. {TLS}")
            }
            Self::Dropped(cause) | Self::Unreached(cause) => {
                format!("cannot reach {server} (check the address, and http or https): {cause}")
            }
            Self::Refused(status) => match status.code() {
                Code::Unauthenticated => {
                    format!("{server} wants a valid token; give --token-file or RECKON_TOKEN")
                }
                Code::DeadlineExceeded => format!("{server} gave up: {}", status.message()),
                Code::Unavailable => format!("{server} is unavailable: {}", status.message()),
                _ => return Failure::Refused(status),
            },
        })
    }
}
