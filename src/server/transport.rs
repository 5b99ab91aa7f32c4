//! Serving over TCP or inside the process, and shutting down without losing a call.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::service_fn;

use super::Server;
use super::config::Lifetime;
use super::connection::Connection;
use super::health::Phase;
use super::socket::accept;
use crate::proto::{FRAME_BYTES, WINDOW_BYTES};

/// The calls at once on one connection.
const MAX_STREAMS: u32 = 256;

/// Pings find the callers who vanished, and so cancel their jobs.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// How long shutdown waits, once all callers have gone, for a call that was on its way.
const QUIET_PERIOD: Duration = Duration::from_secs(1);

/// The most bytes of headers in a request.
const HEADER_BYTES: u32 = 16 << 10;

/// An HTTP/1.1 connection is closed unless the headers of its next request arrive within this.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// tonic's own server cannot limit the headers of HTTP/1.1, or keep it from copying replies.
fn http_settings() -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http2()
        .timer(TokioTimer::new())
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .max_header_list_size(HEADER_BYTES)
        .max_concurrent_streams(MAX_STREAMS)
        .keep_alive_interval(PING_INTERVAL);
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(HEADER_BYTES as usize)
        // hyper then holds a reply's own bytes until they are sent, and with them its lease.
        .writev(true);
    builder
}

impl Server {
    /// Serves on `listener` until `shutdown` completes. It then reports NOT_SERVING, finishes
    /// the calls in flight, and returns within the grace period of 25 seconds.
    ///
    /// # Errors
    ///
    /// When `listener` reaches beyond loopback and the server has no token, unless it was built with
    /// [`allow_anonymous`](super::ServerBuilder::allow_anonymous).
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let address = listener.local_addr()?;
        if self.is_exposed_at(address) {
            let problem =
                format!("anyone could call at {address}: set a token, or allow_anonymous");
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
        }

        let (close, closed) = oneshot::channel();
        let Lifetime { drain_delay, grace_period, .. } = self.lifetime;
        let drain = async {
            self.phase.send_replace(Phase::Draining);
            sleep(drain_delay.into()).await;
            drop(close);
            self.phase.send_replace(Phase::Closed);
            quiet(&self.middleware.callers).await;
        };
        let stop = async {
            shutdown.await;
            tracing::info!("shutting down");
            if timeout(grace_period.into(), drain).await.is_err() {
                tracing::warn!("the grace period ended with calls in flight");
            }
        };
        let serve = async {
            let sockets = accept(listener, &self.lifetime, closed);
            match self.tls.clone() {
                Some(tls) => {
                    let streams = tls.secure(sockets);
                    self.serve_connections(streams, |it| Some(it.get_ref().0.connection.clone()))
                        .await;
                }
                None => self.serve_connections(sockets, |it| Some(it.connection.clone())).await,
            }
            self.middleware.callers.closed().await;
        };
        tokio::select! {
            () = serve => {}
            () = stop => {}
        }
        Ok(())
    }

    /// Starts the server on the current Tokio runtime, with no socket, and connects to it. The
    /// server stops when the channel and all its clones are dropped.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn in_process(self) -> Channel {
        let (connect, mut connections) = mpsc::unbounded_channel();
        let incoming = stream::poll_fn(move |context| connections.poll_recv(context));
        tokio::spawn(async move { self.serve_connections(incoming, |_| None).await });

        // Real HTTP/2 over a pipe, so that deadlines and cancelling work as they do on a network.
        let connector = service_fn(move |_| {
            let (ours, theirs) = tokio::io::duplex(FRAME_BYTES as usize);
            let sent = connect.send(theirs).map_err(|_| io::Error::other("the server stopped"));
            std::future::ready(sent.map(|()| TokioIo::new(ours)))
        });
        Endpoint::from_static("http://in-process")
            .initial_stream_window_size(WINDOW_BYTES)
            .initial_connection_window_size(WINDOW_BYTES)
            .connect_with_connector_lazy(connector)
    }

    /// Once `incoming` ends, tells each peer to go away, and waits for the connections to close.
    async fn serve_connections<Io>(
        &self,
        incoming: impl Stream<Item = Io>,
        connection_of: impl Fn(&Io) -> Option<Arc<Connection>>,
    ) where
        Io: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let stop = watch::Sender::new(());
        let mut incoming = pin!(incoming);
        while let Some(io) = incoming.next().await {
            let connection = connection_of(&io);
            tokio::spawn(self.serve_connection(io, connection, stop.subscribe()));
        }
        stop.send_replace(());
        stop.closed().await;
    }

    fn serve_connection<Io>(
        &self,
        io: Io,
        connection: Option<Arc<Connection>>,
        mut stop: watch::Receiver<()>,
    ) -> impl Future<Output = ()> + use<Io>
    where
        Io: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let shared = Arc::new((Arc::clone(&self.middleware), connection));
        let service = hyper::service::service_fn(move |request: http::Request<_>| {
            let shared = Arc::clone(&shared);
            async move {
                let (middleware, connection) = &*shared;
                let response = middleware.call(request.map(Body::new), connection.as_ref()).await;
                Ok::<_, Infallible>(response)
            }
        });
        let max_age = self.lifetime.max_connection_age;
        async move {
            let settings = http_settings();
            let mut serving = pin!(settings.serve_connection(TokioIo::new(io), service));
            let grown_old = async {
                match max_age {
                    Some(age) => sleep(age.into()).await,
                    None => pending().await,
                }
            };
            tokio::select! {
                _ = &mut serving => return,
                _ = stop.changed() => {}
                () = grown_old => {}
            }
            serving.as_mut().graceful_shutdown();
            // A connection that fails has ended too, and its calls have logged how they went.
            let _ = serving.await;
        }
    }
}

/// Waits until every connection that has made a call is closed, and a moment more for calls on
/// their way. Other connections have nothing to lose, and may never close.
async fn quiet(callers: &watch::Sender<()>) {
    loop {
        callers.closed().await;
        sleep(QUIET_PERIOD).await;
        if callers.is_closed() {
            return;
        }
    }
}
