//! What a connection's socket and its calls share: whether it has called, and its unsent replies.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::task::Waker;
use std::time::Duration;

use futures_util::task::AtomicWaker;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// When a reply must have left, and whether it is still here.
type Unsent = (Instant, Weak<()>);

#[derive(Default)]
pub(super) struct Connection {
    /// From its first call on. Shutdown waits until the last of these is dropped.
    caller: OnceLock<watch::Receiver<()>>,
    /// Oldest first. Nothing while no task watches them.
    unsent: Mutex<Option<VecDeque<Unsent>>>,
    is_severed: AtomicBool,
    socket: AtomicWaker,
}

impl Connection {
    pub fn enter_call(&self, callers: &watch::Sender<()>) {
        self.caller.get_or_init(|| callers.subscribe());
    }

    pub fn has_called(&self) -> bool {
        self.caller.get().is_some()
    }

    /// Severs the connection unless the result is dropped within `timeout`. HTTP/2 holds a reply
    /// until the peer takes it, and nothing less makes it let go.
    pub fn expect_to_send(self: &Arc<Self>, timeout: Duration) -> Arc<()> {
        let (reply, mut unsent) =
            (Arc::new(()), self.unsent.lock().unwrap_or_else(PoisonError::into_inner));
        let queue = unsent.get_or_insert_with(|| {
            tokio::spawn(watch_replies(Arc::downgrade(self)));
            VecDeque::new()
        });
        if queue.len() == queue.capacity() {
            queue.retain(|(_, reply)| reply.strong_count() > 0);
        }
        queue.extend(Instant::now().checked_add(timeout).map(|due| (due, Arc::downgrade(&reply))));
        reply
    }

    /// When the oldest unsent reply is due. With none, the watch ends.
    fn next_due(&self) -> Option<Instant> {
        let mut unsent = self.unsent.lock().unwrap_or_else(PoisonError::into_inner);
        let oldest = unsent.iter().flatten().find(|(_, reply)| reply.strong_count() > 0);
        let due = oldest.map(|&(due, _)| due);
        unsent.take_if(|_| due.is_none());
        due
    }

    /// `waker` is woken if that changes.
    pub fn is_severed(&self, waker: &Waker) -> bool {
        self.socket.register(waker);
        self.is_severed.load(Ordering::Acquire)
    }
}

async fn watch_replies(connection: Weak<Connection>) {
    /// A reply that leaves at once is gone by then, and no busy connection starts a task for each.
    const FIRST_LOOK: Duration = Duration::from_millis(100);

    let mut due = Instant::now() + FIRST_LOOK;
    loop {
        sleep_until(due).await;
        let Some(connection) = connection.upgrade() else { return };
        match connection.next_due() {
            None => return,
            Some(next) if next > Instant::now() => due = next,
            Some(_) => {
                tracing::warn!("closing a connection that does not take its replies");
                connection.is_severed.store(true, Ordering::Release);
                return connection.socket.wake();
            }
        }
    }
}
