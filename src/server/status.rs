//! The one place where an error becomes a gRPC status.

use std::collections::HashMap;
use std::time::Duration;

use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::error::{Error, Excess};

/// Why the server gave no answer.
#[derive(Debug)]
pub(super) enum Refusal {
    Solver(Error),
    /// The bytes sent are not one message of the protocol.
    Unreadable(&'static str),
    /// Says what is wrong with it.
    InvalidJson(String),
    /// Names what is full.
    Busy(&'static str),
    Unauthenticated,
    UnknownEncoding,
    DeadlineExceeded(&'static str),
    Panicked,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Solver(error)
    }
}

/// Long enough for a short job to end. Clients back off further by themselves.
const RETRY_DELAY: Duration = Duration::from_millis(250);

impl Refusal {
    /// The gRPC code, and the stable reason for the `ErrorInfo`.
    fn code_and_reason(&self) -> (Code, &'static str) {
        match self {
            Self::Solver(Error::Invalid { .. }) => (Code::InvalidArgument, "INVALID_FIELD"),
            Self::Solver(Error::NoClaims) => (Code::InvalidArgument, "NO_CLAIMS"),
            Self::Solver(Error::LimitExceeded { .. }) => (Code::OutOfRange, "LIMIT_EXCEEDED"),
            Self::Solver(Error::TooCostly { .. }) => (Code::OutOfRange, "TOO_COSTLY"),
            Self::Solver(Error::Cancelled) => (Code::Cancelled, "CANCELLED"),
            Self::Unreadable(_) | Self::InvalidJson(_) => {
                (Code::InvalidArgument, "INVALID_MESSAGE")
            }
            Self::Busy(_) => (Code::ResourceExhausted, "SERVER_BUSY"),
            Self::Unauthenticated => (Code::Unauthenticated, "BAD_TOKEN"),
            Self::UnknownEncoding => (Code::Unimplemented, "UNKNOWN_ENCODING"),
            Self::DeadlineExceeded(_) => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Self::Panicked => (Code::Internal, "INTERNAL"),
        }
    }

    fn message(&self) -> String {
        match self {
            Self::Solver(error) => error.to_string(),
            Self::Unreadable(problem) => format!("the request {problem}"),
            Self::InvalidJson(problem) => format!("the JSON is not a valid request: {problem}"),
            Self::Busy(full) => {
                format!("the server is busy: its {full} is full; try again shortly")
            }
            Self::Unauthenticated => "send a valid token as `authorization: Bearer TOKEN`".into(),
            Self::UnknownEncoding => "the request's encoding must be gzip, zstd or identity".into(),
            Self::DeadlineExceeded(what) => (*what).into(),
            Self::Panicked => {
                "the job failed on a bug in the server; other calls are not affected".into()
            }
        }
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let mut details = ErrorDetails::new();
        let mut metadata = HashMap::new();
        let mut headers = MetadataMap::new();
        match &refusal {
            Refusal::Solver(Error::Invalid { field, problem, conflicts_with }) => {
                details.add_bad_request_violation(field, problem);
                if let Some(other) = conflicts_with {
                    metadata.insert("conflicts_with".into(), other.clone());
                }
            }
            Refusal::Solver(Error::LimitExceeded { field, problem, excess }) => {
                details.add_bad_request_violation(field, problem);
                metadata = excess_metadata(excess);
            }
            Refusal::Solver(Error::TooCostly { excess, .. }) => metadata = excess_metadata(excess),
            Refusal::Busy(_) => {
                details.set_retry_info(Some(RETRY_DELAY));
            }
            Refusal::UnknownEncoding => {
                let accepted = MetadataValue::from_static("gzip,zstd,identity");
                headers.insert("grpc-accept-encoding", accepted);
            }
            _ => {}
        }

        let (code, reason) = refusal.code_and_reason();
        details.set_error_info(reason, "reckon", metadata);
        Self::with_error_details_and_metadata(code, refusal.message(), details, headers)
    }
}

fn excess_metadata(excess: &Excess) -> HashMap<String, String> {
    let mut metadata = HashMap::from([
        ("quantity".into(), excess.quantity.into()),
        ("limit".into(), excess.limit.to_string()),
        ("asked".into(), excess.asked.to_string()),
    ]);
    if excess.estimable {
        metadata.insert("estimable".into(), "true".into());
    }
    metadata
}

/// The name that the gRPC specification gives to a code.
pub(super) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unauthenticated => "UNAUTHENTICATED",
        _ => "UNKNOWN",
    }
}
