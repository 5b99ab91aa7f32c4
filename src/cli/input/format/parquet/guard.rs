//! Turns the Parquet library's panics, which some damaged files cause, into errors.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use parquet::errors::{ParquetError, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will become an error, so that a panic hook need not print it.
pub(crate) fn is_panic_expected() -> bool {
    IS_GUARDED.get()
}

pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(damaged("a part of it cannot be decoded")))
}

pub(super) fn damaged(cause: &str) -> ParquetError {
    ParquetError::General(cause.to_owned())
}
