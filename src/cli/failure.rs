//! How a run of the client fails, and with what exit status.

use std::fmt::Display;
use std::io;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::diagnostic::Diagnostic;

pub(super) type Outcome<T> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The input is wrong or past a limit.
    #[error("{0}")]
    Input(Box<Diagnostic>),
    #[error("{}", with_flags(.0.message()))]
    Refused(Status),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::input(with_flags(&error.to_string()))
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(Box::new(diagnostic))
    }
}

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Diagnostic::error(cause).into()
    }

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

/// Rewrites the server's words with the flag for each field that it names, at the start or in
/// backticks. An entry of a list keeps its field, which a table then turns into a line.
pub(super) fn with_flags(message: &str) -> String {
    const FLAGS: [(&str, &str); 14] = [
        ("quota", "--quota"),
        ("method", "--method"),
        ("rivals", "--never"),
        ("coalitions", "--coalitions"),
        ("measure", "--measure"),
        ("fairness.quota_search.lowest", "--lowest-quota"),
        ("fairness.quota_search.highest", "--highest-quota"),
        ("fairness.weight_search.total_votes", "--total-votes"),
        ("fairness.weight_search.most_votes_each", "--most-votes"),
        ("fairness.tolerance", "--within"),
        ("payment", "--payment"),
        ("minimum", "--minimum"),
        ("decimals", "--decimals"),
        ("payer_portion", "--payer-portion"),
    ];
    let message = message.replace("set `method` to AUTO", "give --method auto");
    FLAGS.iter().fold(message, |message, (field, flag)| {
        let last = field.rsplit('.').next().unwrap_or(field);
        let led = message.strip_prefix(&format!("{field}: ")).map(|rest| format!("{flag}: {rest}"));
        led.unwrap_or(message).replace(&format!("`{last}`"), flag)
    })
}
