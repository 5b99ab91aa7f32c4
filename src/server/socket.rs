//! Accepts TCP connections, drops the silent ones, and closes the rest without losing a byte.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::{Stream, stream};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{Instant, Sleep, sleep, timeout};

use super::config::Lifetime;
use super::connection::Connection;

/// HTTP/2's preface, and the head of its first frame. The first line of an HTTP/1.1 call is longer.
const GREETING_BYTES: usize = 24 + 9;

/// A peer has this long to send its greeting.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

/// After a failure to accept, such as for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Any live peer answers a ping within this. Pings start only after the preface, which under
/// TLS cannot be seen from here.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// Accepts connections until `closed`, and then frees the port so that new ones fail at once.
pub(super) fn accept(
    listener: TcpListener,
    lifetime: &Lifetime,
    closed: oneshot::Receiver<()>,
) -> impl Stream<Item = Socket> + use<> {
    let places = Arc::new(Semaphore::new(lifetime.max_connections as usize));
    let linger = lifetime.send_timeout.into();
    stream::unfold((listener, places, closed), move |(listener, places, mut closed)| async move {
        let (stream, peer, place) = tokio::select! {
            accepted = next(&listener, &places) => accepted,
            _ = &mut closed => return None,
        };
        Some((Socket::new(stream, peer, place, linger), (listener, places, closed)))
    })
}

/// Past the limit, new connections wait in the system's backlog.
async fn next(
    listener: &TcpListener,
    places: &Arc<Semaphore>,
) -> (TcpStream, SocketAddr, OwnedSemaphorePermit) {
    let place = Arc::clone(places).acquire_owned().await.expect("it is never closed");
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => return (stream, peer, place),
            Err(error) => tracing::warn!(%error, "cannot accept a connection"),
        }
        sleep(ACCEPT_PAUSE).await;
    }
}

/// A stream that offers no vectored writes. Given those, h2 makes a system call for each reply
/// over 256 bytes; without them it gathers replies of up to 1 KiB into one.
pub(super) struct Socket {
    /// Nothing once it has been cut off.
    open: Option<(TcpStream, OwnedSemaphorePermit)>,
    pub connection: Arc<Connection>,
    timer: Pin<Box<Sleep>>,
    /// The peer must send this many bytes more before the timer ends.
    awaited_bytes: usize,
    /// How long a closing socket waits for the peer to take what was sent.
    linger: Duration,
}

impl Socket {
    fn new(
        stream: TcpStream,
        peer: SocketAddr,
        place: OwnedSemaphorePermit,
        linger: Duration,
    ) -> Self {
        // This fails only on a socket that is already dead.
        let _ = stream.set_nodelay(true);
        Self {
            open: Some((stream, place)),
            connection: Arc::new(Connection::new(peer)),
            timer: Box::pin(sleep(GREETING_TIMEOUT)),
            awaited_bytes: GREETING_BYTES,
            linger,
        }
    }

    fn stream(&mut self, context: &Context) -> io::Result<Pin<&mut TcpStream>> {
        if self.connection.is_severed(context.waker()) {
            self.open = None;
        }
        match &mut self.open {
            Some((stream, _)) => Ok(Pin::new(stream)),
            None => Err(io::ErrorKind::TimedOut.into()),
        }
    }

    /// Cuts the peer off if it has been silent, and else gives it until the next timer to be heard.
    fn timer_ended(&mut self) {
        // HTTP/1.1 has no pings, and hyper itself closes such a connection when it is idle.
        if self.awaited_bytes > 0 && !self.connection.is_http1() {
            self.open = None;
        }
        self.awaited_bytes = 1;
        self.timer.as_mut().reset(Instant::now() + LONGEST_SILENCE);
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        while self.stream(context)?.poll_read(context, buffer)?.is_pending() {
            ready!(self.timer.as_mut().poll(context));
            self.timer_ended();
        }
        let received = buffer.filled().len() - before;
        if received > 0 && self.awaited_bytes > 0 {
            self.connection.hear();
        }
        self.awaited_bytes = self.awaited_bytes.saturating_sub(received);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_shutdown(context)
    }
}

impl Drop for Socket {
    /// A closed socket answers the peer's next frame with a reset, which destroys all that is
    /// still on its way (RFC 9112, 9.6). So this closes only its own half, and reads to the end.
    fn drop(&mut self) {
        /// Without a call there is no more to deliver than a TLS alert or a GOAWAY. An HTTP/1.1 peer
        /// sends no frames, and may not look at an idle connection for a long time.
        const BRIEFLY: Duration = Duration::from_secs(2);

        let Some((mut stream, place)) = self.open.take() else { return };
        let Ok(runtime) = Handle::try_current() else { return };
        let may_send_frames = self.connection.has_called() && !self.connection.is_http1();
        let linger = if may_send_frames { self.linger } else { BRIEFLY };
        let connection = Arc::clone(&self.connection);
        runtime.spawn(timeout(linger, async move {
            // Until the end, it counts against the limit and shutdown waits for it.
            let _place = place;
            let _connection = connection;
            stream.shutdown().await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
        }));
    }
}
