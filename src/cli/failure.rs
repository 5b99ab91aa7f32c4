//! How a job fails.

use std::fmt::{self, Display};
use std::io;

use super::diagnostic::Diagnostic;

pub(super) type Outcome<T> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The input is wrong or past a limit.
    #[error("{0}")]
    Input(Box<Diagnostic>),
    /// Likewise, as a solver found it. Only the job knows which row or option the field came from.
    #[error("{0}")]
    Field(WrongField),
    /// Likewise, where the job would take more time or memory than the server allows.
    #[error("{0}")]
    TooCostly(Box<Diagnostic>),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Diagnostic::error(cause).into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(Box::new(diagnostic))
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        use crate::Error::{Invalid, LimitExceeded};
        match error {
            Invalid { field, problem, .. } | LimitExceeded { field, problem, .. } => {
                Self::Field(WrongField { path: field, problem })
            }
            other => Self::input(other),
        }
    }
}

/// A field of a request, and what is wrong with it.
#[derive(Debug)]
pub(super) struct WrongField {
    /// As the protocol names it: `fairness.populations[3]`.
    pub path: String,
    pub problem: String,
}

impl WrongField {
    /// The path less any last index, and that index: `fairness.populations` and 3.
    pub fn list_and_entry(&self) -> (&str, Option<usize>) {
        match self.path.strip_suffix(']').and_then(|path| path.rsplit_once('[')) {
            Some((list, index)) => (list, index.parse().ok()),
            None => (&self.path, None),
        }
    }
}

impl Display for WrongField {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.path, self.problem)
    }
}
