//! How a run of the client fails, and with what exit status.

use std::io;

use tonic::{Code, Status};
use tonic_types::StatusExt;

pub(super) type Outcome<T> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The input is wrong or past a limit.
    #[error("{0}")]
    Input(String),
    #[error("{}", .0.message())]
    Refused(Status),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Refused(status)
                if matches!(status.code(), Code::InvalidArgument | Code::OutOfRange) =>
            {
                2
            }
            // The reader has all that it wanted, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => 0,
            _ => 1,
        }
    }

    /// The field that the server found at fault, and why.
    pub fn violation(&self) -> Option<(String, String)> {
        let Self::Refused(status) = self else { return None };
        let violation = status.get_details_bad_request()?.field_violations.into_iter().next()?;
        Some((violation.field, violation.description))
    }
}
