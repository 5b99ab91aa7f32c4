//! Turns the Parquet library's panics, which some damaged files cause, into errors.

use parquet::errors::{ParquetError, Result};

use crate::cli::input::format::panics;

pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    panics::caught(read).unwrap_or_else(|| Err(damaged("a part of it cannot be decoded")))
}

pub(super) fn damaged(cause: &str) -> ParquetError {
    ParquetError::General(cause.to_owned())
}
