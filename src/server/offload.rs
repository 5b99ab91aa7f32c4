//! Keeps slow decoding, pricing and encoding from holding up the other calls.

use std::future::poll_fn;

use futures_util::FutureExt;
use tokio::runtime::{Handle, RuntimeFlavor};

/// Runs `work` here. If it is `slow`, the runtime first moves its other tasks to another thread.
pub(super) fn offloaded<T>(slow: bool, work: impl FnOnce() -> T) -> T {
    if slow && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}

/// Likewise for each step of a future.
pub(super) fn polled_aside<F: Future + Unpin>(
    slow: bool,
    mut future: F,
) -> impl Future<Output = F::Output> {
    poll_fn(move |context| offloaded(slow, || future.poll_unpin(context)))
}
