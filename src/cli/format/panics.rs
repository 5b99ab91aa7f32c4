//! Catches the panics that damaged files cause in the libraries that read them.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will become an error, so that a panic hook need not print it.
pub(in crate::cli) fn is_panic_expected() -> bool {
    IS_GUARDED.get()
}

/// Gives nothing if `read` panics.
pub(super) fn caught<T>(read: impl FnOnce() -> T) -> Option<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    outcome.ok()
}
