//! What a failed call means: whether to try again, and what to tell the user.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::cli::failure::Failure;
use crate::error::with_causes;

pub(super) enum Fault {
    /// The server answered.
    Refused(Status),
    NothingListens,
    /// Trying again cannot mend this.
    Tls(String),
    Unreached(String),
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        // A status with a source was made here, from a failure to reach the server.
        let Some(source) = status.source() else { return Self::Refused(status) };
        let mut causes = std::iter::successors(Some(source), |&cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref()).map(io::Error::kind) {
            Some(ErrorKind::ConnectionRefused) => Self::NothingListens,
            // The kind that tokio-rustls gives to every error of TLS itself.
            Some(ErrorKind::InvalidData) => Self::Tls(with_causes(source)),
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
            Self::NothingListens | Self::Unreached(_) => Some(Duration::ZERO),
            Self::Tls(_) => None,
        }
    }

    pub fn explain(self, server: &str) -> Failure {
        Failure::Other(match self {
            Self::NothingListens => format!(
                "nothing is listening at {server}; start reckon-server there, or leave out --server"
            ),
            Self::Tls(cause) => format!("TLS with {server} failed: {cause}"),
            Self::Unreached(cause) => {
                format!("cannot reach {server} (check the address, and http or https): {cause}")
            }
            Self::Refused(status) => match status.code() {
                Code::Unauthenticated => {
                    format!("{server} wants a valid token; give --token-file or RECKON_TOKEN")
                }
                Code::Unavailable => format!("{server} is unavailable: {}", status.message()),
                _ => return Failure::Refused(status),
            },
        })
    }
}
