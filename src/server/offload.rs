//! Keeps slow decoding, pricing and encoding from holding up the other calls.

use std::future::poll_fn;

use futures_util::FutureExt;
use tokio::runtime::{Handle, RuntimeFlavor};

/// How long a piece of work may take, which decides where it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    /// Among the runtime's other tasks.
    Quick,
    /// On this thread, once the runtime has moved its other tasks to another.
    Slow,
}

pub(super) fn offloaded<T>(pace: Pace, work: impl FnOnce() -> T) -> T {
    if pace == Pace::Slow && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}

/// Polls each step of a future as [`offloaded`] work.
pub(super) fn polled_aside<F: Future + Unpin>(
    pace: Pace,
    mut future: F,
) -> impl Future<Output = F::Output> {
    poll_fn(move |context| offloaded(pace, || future.poll_unpin(context)))
}
