//! The server, for embedding. The `reckon-server` program adds flags, TLS, logs and metrics.
//!
//! ```
//! use reckon::proto::{ReckonServiceClient, SplitPaymentRequest};
//!
//! # #[tokio::main] async fn main() -> Result<(), tonic::Status> {
//! let mut client = ReckonServiceClient::new(reckon::server::Server::default().in_process());
//! let contributions = vec!["10".into(), "0".into()];
//! let request = SplitPaymentRequest { contributions, payment: "100".into(), ..Default::default() };
//! assert_eq!(client.split_payment(request).await?.get_ref().payouts[0].amount, "100");
//! # Ok(()) }
//! ```

mod access;
mod admission;
mod builder;
#[cfg(feature = "cli")]
mod built_in;
mod call;
mod config;
mod connect;
mod connection;
mod convert;
mod encoding;
mod handlers;
mod health;
mod intake;
mod middleware;
mod offload;
mod pool;
mod program;
mod protocol;
mod runners;
mod signals;
mod socket;
mod status;
mod telemetry;
mod tls;
mod transport;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::sync::watch;
use tonic::codec::CompressionEncoding;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use self::access::Tokens;
use self::admission::Admission;
pub use self::builder::ServerBuilder;
#[cfg(feature = "cli")]
pub(crate) use self::built_in::BuiltIn;
pub(crate) use self::config::Capacity;
use self::config::{Lifetime, defaults};
use self::handlers::Handlers;
use self::health::{Health, Phase};
use self::intake::Intake;
use self::middleware::Middleware;
#[doc(hidden)]
pub use self::program::main;
use self::telemetry::metrics::Metrics;
use self::tls::Tls;
use crate::proto::DESCRIPTORS;
use crate::proto::generated::reckon_service_server::ReckonServiceServer;

/// The three RPCs over gRPC and Connect, with health and reflection. By default it has the limits of
/// `reckon-server`.
///
/// Run it on a multi-threaded runtime, where large messages do not hold up small ones.
pub struct Server {
    middleware: Arc<Middleware>,
    phase: watch::Sender<Phase>,
    tls: Option<Tls>,
    /// Whether it may listen beyond loopback without a token.
    needs_no_token: bool,
    lifetime: Lifetime,
}

/// It shows no field, since one holds the tokens.
impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Server").finish_non_exhaustive()
    }
}

impl Default for Server {
    fn default() -> Self {
        Self::new(&defaults(), defaults(), None).expect("the default limits agree with each other")
    }
}

impl Server {
    /// Whether callers on other machines would be let in, with nobody having asked for that.
    fn is_exposed_at(&self, address: SocketAddr) -> bool {
        let is_guarded = self.middleware.tokens.is_some() || self.needs_no_token;
        !is_guarded && !address.ip().to_canonical().is_loopback()
    }

    fn new(
        capacity: &Capacity,
        lifetime: Lifetime,
        tokens: Option<Tokens>,
    ) -> Result<Self, String> {
        let admission = Arc::new(Admission::new(capacity)?);
        let intake = Arc::new(Intake::new(capacity));
        let metrics = Arc::new(Metrics::new(Arc::clone(&admission), Arc::clone(&intake)));
        let (phase, health) = watch::channel(Phase::Serving);
        let handlers =
            Handlers { limits: capacity.limits(), admission, intake: Arc::clone(&intake) };
        let routes = routes(handlers, Health(health));
        let middleware = Arc::new(Middleware {
            routes,
            tokens,
            intake,
            metrics,
            callers: watch::Sender::new(()),
            send_timeout: lifetime.send_timeout.into(),
        });
        Ok(Self { middleware, phase, tls: None, needs_no_token: false, lifetime })
    }
}

fn routes(handlers: Handlers, health: Health) -> Routes {
    /// Health and reflection bypass the intake, and their requests hold one name.
    const NAME_BYTES: usize = 4096;

    // The generated servers share these methods, but no trait.
    macro_rules! accepting {
        ($server:expr, $max_bytes:expr) => {
            $server
                .max_decoding_message_size($max_bytes)
                .accept_compressed(CompressionEncoding::Gzip)
                .accept_compressed(CompressionEncoding::Zstd)
        };
    }

    // With the last two, grpcurl can call Health and print the details of an error.
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the built-in descriptors are valid";
    // For our own RPCs, the intake has already checked the size and decompressed.
    Routes::new(accepting!(ReckonServiceServer::new(handlers), usize::MAX))
        .add_service(accepting!(HealthServer::new(health), NAME_BYTES))
        .add_service(accepting!(reflection().build_v1().expect(valid), NAME_BYTES))
        .add_service(accepting!(reflection().build_v1alpha().expect(valid), NAME_BYTES))
        .prepare()
}

/// Whether a server with the default limits would take this game. It is only priced, and not solved.
#[cfg(feature = "cli")]
pub(crate) fn fits_default_limits(request: crate::proto::ComputePowerRequest) -> bool {
    let unbuilt = convert::power::Unbuilt::new(request, crate::budget::Limits::DEFAULT);
    unbuilt.and_then(convert::power::Unbuilt::prepare).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unguarded_address_beyond_loopback_is_exposed() {
        let open = Server::default();
        let with_token = Server::builder().token("secret").build().unwrap();
        let on_purpose = Server::builder().allow_anonymous().build().unwrap();
        for (address, is_exposed) in [
            ("0.0.0.0:1", true),
            ("[::]:1", true),
            ("192.0.2.1:1", true),
            ("127.0.0.1:1", false),
            ("[::1]:1", false),
            ("[::ffff:127.0.0.1]:1", false),
        ] {
            let address = address.parse().unwrap();
            assert_eq!(open.is_exposed_at(address), is_exposed, "{address}");
            assert!(!with_token.is_exposed_at(address) && !on_purpose.is_exposed_at(address));
        }
    }
}
