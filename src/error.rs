//! Why a solver gave no answer, free of any transport.

use std::fmt::Display;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a solver gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is malformed or contradicts itself.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The field at fault, as the protocol names it: `weights[1]`.
        field: String,
        /// What is wrong with it.
        problem: String,
        /// The other field, where this one is refused because of how that one is set: `rivals`.
        conflicts_with: Option<String>,
    },
    /// Nobody is owed any part of a payment, so there is nothing to divide it by.
    #[error("contributions: nobody has a claim, so there is nothing to divide the payment by")]
    NoClaims,
    /// A field is well formed, but past one of the [`Limits`](crate::Limits).
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    LimitExceeded {
        /// The field at fault, as the protocol names it.
        field: String,
        /// The limit, what was asked, and what to do instead.
        problem: String,
        /// The same limit, for programs.
        excess: Excess,
    },
    /// The answer would take more work, memory or space than the limits allow.
    #[error("{problem}")]
    #[non_exhaustive]
    TooCostly {
        /// The limit, what was asked, and what to do instead.
        problem: String,
        /// The same limit, for programs.
        excess: Excess,
    },
    /// The job's [`Cancel`](crate::Cancel) flag was raised.
    #[error("the job was cancelled")]
    Cancelled,
}

/// A limit, and how far a request is past it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excess {
    /// What is counted, with its unit: `voters`, `digits` or `work_micros`, for example.
    pub quantity: &'static str,
    /// The most that is allowed.
    pub limit: u64,
    /// The request needs at least this much.
    pub asked: u64,
    /// Whether this is an exact count of power that could be estimated instead, with
    /// [`Method::Auto`](crate::power::Method::Auto). An estimate is held to the limits too.
    pub estimable: bool,
}

impl Excess {
    pub(crate) fn new(quantity: &'static str, limit: u64, asked: u64) -> Self {
        Self { quantity, limit, asked, estimable: false }
    }
}

impl Error {
    /// What is wrong, without the field.
    #[cfg(feature = "cli")]
    pub(crate) fn problem(&self) -> String {
        match self {
            Self::Invalid { problem, .. } | Self::LimitExceeded { problem, .. } => problem.clone(),
            other => other.to_string(),
        }
    }

    /// Marks a job that is too costly as one that could be estimated instead.
    pub(crate) fn estimable(mut self) -> Self {
        if let Self::TooCostly { excess, .. } = &mut self {
            excess.estimable = true;
        }
        self
    }

    pub(crate) fn invalid(field: impl Display, problem: impl Display) -> Self {
        Self::Invalid {
            field: field.to_string(),
            problem: problem.to_string(),
            conflicts_with: None,
        }
    }

    /// Refuses `field` because of how `other` is set.
    pub(crate) fn conflict(field: &str, other: &str, problem: impl Display) -> Self {
        Self::Invalid {
            field: field.to_owned(),
            problem: problem.to_string(),
            conflicts_with: Some(other.to_owned()),
        }
    }

    pub(crate) fn too_many_voters(problem: String, most: usize, voters: usize) -> Self {
        Self::TooCostly { problem, excess: Excess::new("voters", most as u64, voters as u64) }
    }

    pub(crate) fn limit(field: impl Display, problem: impl Display, excess: Excess) -> Self {
        Self::LimitExceeded { field: field.to_string(), problem: problem.to_string(), excess }
    }
}

/// Quotes a caller's text for a message: cut short, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 40;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Checks that an optional list has one entry for each of `wanted` people, or none at all.
pub(crate) fn one_each_or_none(field: impl Display, given: usize, wanted: usize) -> Result<()> {
    if given == 0 || given == wanted {
        return Ok(());
    }
    Err(Error::invalid(field, format_args!("has {given} entries; give {wanted}, or none")))
}

/// An error with its causes, where transport and TLS errors keep what is worth knowing.
#[cfg(feature = "server")]
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
