//! What a connection's socket and its calls share: whether it has called, and its unsent replies.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::task::Waker;
use std::time::Duration;

use futures_util::task::AtomicWaker;
use http::Version;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// Is held for as long as a reply's bytes are waiting to be sent.
pub(super) type Unsent = Arc<()>;

/// A reply that was handed to the transport.
struct Reply {
    /// When it must have left.
    due: Instant,
    unsent: Weak<()>,
}

impl Reply {
    fn is_unsent(&self) -> bool {
        self.unsent.strong_count() > 0
    }
}

pub(super) struct Connection {
    pub peer: SocketAddr,
    /// From its first call on. Shutdown waits until the last of these is dropped.
    caller: OnceLock<watch::Receiver<()>>,
    /// Oldest first. Nothing while no task watches them.
    replies: Mutex<Option<VecDeque<Reply>>>,
    is_http1: AtomicBool,
    is_severed: AtomicBool,
    is_heard: AtomicBool,
    /// Wakes the task that reads and writes the socket.
    socket: AtomicWaker,
}

impl Connection {
    pub fn new(peer: SocketAddr) -> Self {
        Self {
            peer,
            caller: OnceLock::new(),
            replies: Mutex::default(),
            is_http1: AtomicBool::new(false),
            is_severed: AtomicBool::new(false),
            is_heard: AtomicBool::new(false),
            socket: AtomicWaker::new(),
        }
    }

    pub fn hear(&self) {
        self.is_heard.store(true, Ordering::Relaxed);
    }

    /// Whether the peer has sent anything at all.
    pub fn has_been_heard(&self) -> bool {
        self.is_heard.load(Ordering::Relaxed)
    }

    pub fn enter_call(&self, callers: &watch::Sender<()>, version: Version) {
        self.caller.get_or_init(|| {
            self.is_http1.store(version < Version::HTTP_2, Ordering::Relaxed);
            callers.subscribe()
        });
    }

    /// Known from its first call on. Such a peer sends nothing while it waits for a reply.
    pub fn is_http1(&self) -> bool {
        self.is_http1.load(Ordering::Relaxed)
    }

    pub fn has_called(&self) -> bool {
        self.caller.get().is_some()
    }

    /// Severs the connection unless the result is dropped within `timeout`. The transport holds a
    /// reply until the peer takes it, and nothing less makes it let go.
    pub fn expect_to_send(self: &Arc<Self>, timeout: Duration) -> Unsent {
        let unsent = Unsent::default();
        let mut replies = self.replies();
        let queue = replies.get_or_insert_with(|| {
            tokio::spawn(watch_replies(Arc::downgrade(self)));
            VecDeque::new()
        });
        // The replies that have left are cleared out only when the queue would otherwise grow.
        if queue.len() == queue.capacity() {
            queue.retain(Reply::is_unsent);
        }
        if let Some(due) = Instant::now().checked_add(timeout) {
            queue.push_back(Reply { due, unsent: Arc::downgrade(&unsent) });
        }
        unsent
    }

    /// When the oldest unsent reply is due. With none, the watch ends.
    fn next_due(&self) -> Option<Instant> {
        let mut replies = self.replies();
        if let Some(oldest) = replies.iter().flatten().find(|reply| reply.is_unsent()) {
            return Some(oldest.due);
        }
        *replies = None;
        None
    }

    fn replies(&self) -> MutexGuard<'_, Option<VecDeque<Reply>>> {
        self.replies.lock().unwrap_or_else(PoisonError::into_inner)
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
                connection.socket.wake();
                return;
            }
        }
    }
}
