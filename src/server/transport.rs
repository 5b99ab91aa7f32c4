//! Serving over TCP or inside the process, and shutting down without losing a call.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, stream};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};
use tonic::transport::server::Connected;
use tonic::transport::{Channel, Endpoint};
use tower::service_fn;

use super::Server;
use super::config::Lifetime;
use super::health::Phase;
use super::socket::accept;
use crate::proto::{FRAME_BYTES, WINDOW_BYTES};

/// The calls at once on one connection.
const MOST_STREAMS: u32 = 256;

/// Pings find the callers who vanished, and so cancel their jobs.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// How long shutdown waits, once all callers have gone, for a call that was on its way.
const QUIET_PERIOD: Duration = Duration::from_secs(1);

pub(super) fn builder(lifetime: &Lifetime) -> tonic::transport::Server {
    let builder = tonic::transport::Server::builder()
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .max_concurrent_streams(MOST_STREAMS)
        .http2_keepalive_interval(Some(PING_INTERVAL));
    match lifetime.max_connection_age {
        Some(age) => builder.max_connection_age(age.into()),
        None => builder,
    }
}

impl Server {
    /// Serves on `listener` until `shutdown` completes. It then reports NOT_SERVING, finishes
    /// the calls in flight, and returns within the grace period of 25 seconds.
    ///
    /// # Errors
    ///
    /// When the transport fails.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> io::Result<()> {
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
                Some(tls) => self.serve_connections(tls.secure(sockets)).await?,
                None => self.serve_connections(sockets).await?,
            }
            self.middleware.callers.closed().await;
            Ok(())
        };
        tokio::select! {
            served = serve => served,
            () = stop => Ok(()),
        }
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
        tokio::spawn(async move { self.serve_connections(incoming).await });

        // Real HTTP/2 over a pipe, so that deadlines and cancelling work as they do on a network.
        let connector = service_fn(move |_| {
            let (ours, theirs) = tokio::io::duplex(FRAME_BYTES as usize);
            let sent = connect.send(Ok(theirs)).map_err(|_| io::Error::other("the server stopped"));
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
        incoming: impl Stream<Item = Result<Io, Infallible>>,
    ) -> io::Result<()>
    where
        Io: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
    {
        let middleware = Arc::clone(&self.middleware);
        let service = service_fn(move |request| Arc::clone(&middleware).call(request));
        let serving =
            self.transport.clone().serve_with_incoming_shutdown(service, incoming, pending());
        serving.await.map_err(io::Error::other)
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
