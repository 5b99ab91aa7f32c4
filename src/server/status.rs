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
    /// The bytes sent are not one gRPC message.
    Unreadable(&'static str),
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

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        /// Long enough for a short job to end. Clients back off further by themselves.
        const RETRY_DELAY: Duration = Duration::from_millis(250);

        let (mut details, mut metadata) = (ErrorDetails::new(), HashMap::new());
        let mut headers = MetadataMap::new();
        let (code, reason, message) = match refusal {
            Refusal::Solver(error) => {
                let (code, reason, field, excess) = match &error {
                    Error::Invalid { field, problem } => {
                        (Code::InvalidArgument, "INVALID_FIELD", Some((field, problem)), None)
                    }
                    Error::NoClaims => (Code::InvalidArgument, "NO_CLAIMS", None, None),
                    Error::LimitExceeded { field, problem, excess } => {
                        (Code::OutOfRange, "LIMIT_EXCEEDED", Some((field, problem)), Some(excess))
                    }
                    Error::TooCostly { excess, .. } => {
                        (Code::OutOfRange, "TOO_COSTLY", None, Some(excess))
                    }
                    Error::Cancelled => (Code::Cancelled, "CANCELLED", None, None),
                };
                field.map(|(field, problem)| details.add_bad_request_violation(field, problem));
                if let Some(Excess { quantity, limit, asked }) = excess {
                    let values = [quantity.to_string(), limit.to_string(), asked.to_string()];
                    metadata.extend(
                        ["quantity", "limit", "asked"].map(String::from).into_iter().zip(values),
                    );
                }
                (code, reason, error.to_string())
            }
            Refusal::Unreadable(problem) => {
                (Code::InvalidArgument, "INVALID_MESSAGE", format!("the request {problem}"))
            }
            Refusal::Busy(full) => {
                details.set_retry_info(Some(RETRY_DELAY));
                let message = format!("the server is busy: its {full} is full; try again shortly");
                (Code::ResourceExhausted, "SERVER_BUSY", message)
            }
            Refusal::Unauthenticated => {
                let message = "send a valid token as `authorization: Bearer TOKEN`";
                (Code::Unauthenticated, "BAD_TOKEN", message.to_owned())
            }
            Refusal::UnknownEncoding => {
                headers.insert(
                    "grpc-accept-encoding",
                    MetadataValue::from_static("gzip,zstd,identity"),
                );
                (
                    Code::Unimplemented,
                    "UNKNOWN_ENCODING",
                    "`grpc-encoding` must be gzip, zstd or identity".to_owned(),
                )
            }
            Refusal::DeadlineExceeded(what) => {
                (Code::DeadlineExceeded, "DEADLINE_EXCEEDED", what.to_owned())
            }
            Refusal::Panicked => {
                let message = "the job failed on a bug in the server; other calls are not affected";
                (Code::Internal, "INTERNAL", message.to_owned())
            }
        };
        details.set_error_info(reason, "reckon", metadata);
        Self::with_error_details_and_metadata(code, message, details, headers)
    }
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
