//! Between the protocol's messages and the solvers' types, a file for each RPC.

pub(super) mod power;
pub(super) mod rank;
pub(super) mod split;

use std::fmt::Display;

use crate::error::{Error, Result};

/// Reads an enum's number. One from a later protocol is refused, never taken as the default.
fn known<E: TryFrom<i32>>(number: i32, field: impl Display) -> Result<E> {
    E::try_from(number)
        .map_err(|_| Error::invalid(field, format_args!("{number} is not a known value")))
}

/// In proto3, an empty string is one that was not set.
fn if_set(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

/// The names given, and then empty ones without end.
fn padded(names: Vec<String>) -> impl Iterator<Item = String> {
    names.into_iter().chain(std::iter::repeat(String::new()))
}
