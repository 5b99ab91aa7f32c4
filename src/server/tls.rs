//! TLS handshakes, and the log of those that fail.

use std::error::Error;
use std::fmt::Display;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use futures_util::{Stream, stream};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};
use tokio_rustls::server::TlsStream;

use super::config::Access;
use super::socket::Socket;

/// Without a limit, a peer that never finishes its handshake holds a socket for good.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Anyone can make a handshake fail, so failures are logged no more often than this.
const BETWEEN_WARNINGS: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Tls {
    acceptor: TlsAcceptor,
    failures: Arc<Mutex<Failures>>,
}

impl Tls {
    /// Nothing where the flags ask for no TLS.
    pub fn new(access: &Access) -> Result<Option<Self>, String> {
        let (Some(chain), Some(key)) = (&access.tls_cert, &access.tls_key) else { return Ok(None) };
        let config = server_config(chain, key, access.tls_client_ca.as_deref())
            .map_err(|problem| format!("cannot use the TLS files: {problem}"))?;
        Ok(Some(Self { acceptor: Arc::new(config).into(), failures: Arc::default() }))
    }

    /// The sockets whose handshakes succeed. It ends when `sockets` does, and drops those under way.
    pub fn secure(
        self,
        sockets: impl Stream<Item = Socket>,
    ) -> impl Stream<Item = TlsStream<Socket>> {
        let mut sockets = Box::pin(sockets);
        let mut handshakes = JoinSet::new();
        stream::poll_fn(move |context| {
            while let Poll::Ready(accepted) = sockets.as_mut().poll_next(context) {
                let Some(socket) = accepted else { return Poll::Ready(None) };
                handshakes.spawn(self.clone().shake_hands(socket));
            }
            while let Poll::Ready(Some(ended)) = handshakes.poll_join_next(context) {
                if let Ok(Some(secured)) = ended {
                    return Poll::Ready(Some(secured));
                }
            }
            Poll::Pending
        })
    }

    async fn shake_hands(self, socket: Socket) -> Option<TlsStream<Socket>> {
        let connection = Arc::clone(&socket.connection);
        let error = match timeout(HANDSHAKE_TIMEOUT, self.acceptor.accept(socket)).await {
            Ok(Ok(secured)) => return Some(secured),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the handshake took too long".to_owned(),
        };
        // A TCP probe connects and sends nothing, which is no failure.
        if connection.has_been_heard() {
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            failures.warn(connection.peer, &error);
        }
        None
    }
}

#[derive(Default)]
struct Failures {
    last_warning: Option<Instant>,
    /// How many have gone unlogged since then.
    suppressed: u64,
}

impl Failures {
    fn warn(&mut self, peer: SocketAddr, error: &str) {
        if self.last_warning.is_some_and(|last| last.elapsed() < BETWEEN_WARNINGS) {
            self.suppressed += 1;
            return;
        }
        tracing::warn!(%peer, error, suppressed = self.suppressed, "a TLS handshake failed");
        *self = Self { last_warning: Some(Instant::now()), suppressed: 0 };
    }
}

fn server_config(
    chain: &Path,
    key: &Path,
    client_authority: Option<&Path>,
) -> Result<ServerConfig, Box<dyn Error>> {
    // ring has no post-quantum algorithms, but the provider that has them lengthens a first build.
    #[allow(deprecated)]
    let provider = Arc::new(crypto::ring::default_provider());
    let builder = ServerConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()?;
    let builder = match client_authority {
        None => builder.with_no_client_auth(),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(path)?);
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider);
            builder.with_client_cert_verifier(verifier.build()?)
        }
    };
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, error))?;
    let mut config = builder.with_single_cert(certificates(chain)?, key)?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    all.map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, error: impl Display) -> String {
    format!("cannot read {}: {error}", path.display())
}
