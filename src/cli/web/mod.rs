//! The page as a front end: its form makes a job, and that job's document comes back as HTML.
//!
//! The browser holds the work and sends all of it with each question, so nothing is stored here.

mod answer;
mod form;
mod guard;
mod messages;
mod routes;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use super::client::Connection;
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};

/// A browser keeps its work for each address, so the port is the same every time.
const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 8137);

/// The page, ready to be served.
pub(super) struct Site {
    listener: TcpListener,
    address: SocketAddr,
}

impl Site {
    pub fn bind(options: &Options, log: &Log) -> Outcome<Self> {
        let asked = options.listen.unwrap_or(DEFAULT_ADDRESS);
        let refusal = |error: std::io::Error| {
            let cause = match error.kind() {
                ErrorKind::AddrInUse => format!(
                    "{asked} is taken; if that is by Reckon, its page is at http://{asked} already"
                ),
                _ => format!("cannot listen at {asked}: {error}"),
            };
            let any_port = Suggestion::set(Opt::Listen, "127.0.0.1:0").to("take any free port");
            Failure::other(Message::error(Code::CannotListen, cause).suggest(any_port))
        };
        let listener = TcpListener::bind(asked).map_err(refusal)?;
        listener.set_nonblocking(true).map_err(refusal)?;
        let address = listener.local_addr().map_err(refusal)?;

        if !address.ip().is_loopback() {
            let cause = "the page has no login and no TLS, so anyone who can reach this address can \
                use it, and can read what others send to it";
            log.report(Message::warning(Code::Serving, cause));
        }
        Ok(Self { listener, address })
    }

    /// Where a browser on this machine finds it.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    /// Serves the page until the process is stopped.
    pub fn serve(self, connection: Connection) -> Outcome<()> {
        let runtime = connection.runtime();
        let router = routes::router(self.address, connection);
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // A small answer must not wait for the browser's next packet.
            let listener = axum::serve::ListenerExt::tap_io(listener, |socket| {
                let _ = socket.set_nodelay(true);
            });
            axum::serve(listener, router).await
        });
        served.map_err(|error| {
            Failure::other(Message::error(Code::CannotListen, format!("the page stopped: {error}")))
        })
    }
}
