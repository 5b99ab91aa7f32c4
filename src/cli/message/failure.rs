//! How a job fails.

use std::fmt::Display;
use std::io;

use super::code::Code;
use super::record::Message;

pub(in crate::cli) type Outcome<T> = Result<T, Failure>;

#[derive(Debug)]
pub(in crate::cli) enum Failure {
    /// The input is wrong, ambiguous or past a limit.
    Input(Box<Message>),
    /// Likewise, as a solver found it. Only the job knows which row or option the field came from.
    Field(WrongField),
    /// The input raises questions, which are in the log already.
    Reported,
    /// The reader of the output has all that it wanted, as with `| head`.
    OutputClosed,
    /// The input is not at fault.
    Other(Box<Message>),
}

impl Failure {
    pub fn input(code: Code, text: impl Display) -> Self {
        Message::error(code, text).into()
    }

    pub fn other(error: Message) -> Self {
        Self::Other(Box::new(error))
    }

    /// The error that is still to be shown, if any.
    pub fn into_message(self) -> Option<Message> {
        match self {
            Self::Input(error) | Self::Other(error) => Some(*error),
            Self::Field(field) => {
                Some(Message::error(Code::InvalidValue, field.problem).in_context(field.path))
            }
            Self::Reported | Self::OutputClosed => None,
        }
    }
}

impl From<Message> for Failure {
    fn from(error: Message) -> Self {
        Self::Input(Box::new(error))
    }
}

/// An error in writing the output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::OutputClosed;
        }
        Self::other(Message::error(Code::CannotWrite, format!("cannot write the output: {error}")))
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        use crate::Error::{Invalid, LimitExceeded};
        match error {
            Invalid { field, problem, .. } | LimitExceeded { field, problem, .. } => {
                Self::Field(WrongField { path: field, problem, conflicts_with: None })
            }
            other => Self::input(Code::InvalidRequest, other),
        }
    }
}

/// A field of a request, and what is wrong with it.
#[derive(Debug)]
pub(in crate::cli) struct WrongField {
    /// As the protocol names it: `fairness.populations[3]`.
    pub path: String,
    pub problem: String,
    /// The other field, if the problem is that both are set.
    pub conflicts_with: Option<String>,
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
