//! Accepts TCP connections, and sets them up for many small replies.

use std::convert::Infallible;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::{Stream, stream};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::time::sleep;
use tonic::transport::server::Connected;

/// Accepts connections until `closed`, and then frees the port so that new ones fail at once.
pub(super) fn accept(
    listener: TcpListener,
    closed: oneshot::Receiver<()>,
) -> impl Stream<Item = Result<Socket, Infallible>> {
    stream::unfold((listener, closed), |(listener, mut closed)| async move {
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = &mut closed => return None,
            };
            match accepted {
                Ok((socket, _)) => {
                    // This fails only on a socket that is already dead.
                    let _ = socket.set_nodelay(true);
                    return Some((Ok(Socket(socket)), (listener, closed)));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    })
}

/// A stream that offers no vectored writes. Given those, h2 makes a system call for each reply
/// over 256 bytes; without them it gathers replies of up to 1 KiB into one.
pub(super) struct Socket(TcpStream);

impl Connected for Socket {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
