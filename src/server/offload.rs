//! Keeps slow decoding, pricing and encoding from holding up the other calls.

use std::future::poll_fn;
use std::pin::pin;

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
pub(super) async fn polled_aside<T>(slow: bool, future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    poll_fn(|context| offloaded(slow, || future.as_mut().poll(context))).await
}
