//! The page as a front end: its form makes a job, and that job's document comes back as HTML.
//!
//! The browser holds the work and sends all of it with each question, so nothing is stored here.

mod answer;
mod fields;
mod form;
mod guard;
mod messages;
mod routes;
mod shown;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use self::guard::Guard;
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
    /// Where there is one, only those who know it can use the page.
    key: Option<String>,
}

impl Site {
    pub fn bind(options: &Options, connection: &Connection, log: &Log) -> Outcome<Self> {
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

        let is_exposed = !address.ip().to_canonical().is_loopback();
        if is_exposed {
            let cause = "the page has no TLS, so others on the network can read what is sent to it";
            log.report(Message::warning(Code::Serving, cause));
        }
        let needs_key = (is_exposed || connection.has_credentials()) && !options.allow_anonymous;
        Ok(Self { listener, address, key: needs_key.then(random_key) })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Where a browser on this machine finds it.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        match &self.key {
            Some(key) => format!("http://{address}/?key={key}"),
            None => format!("http://{address}"),
        }
    }

    /// Serves the page until the process is stopped.
    pub fn serve(self, connection: Connection) -> Outcome<()> {
        let runtime = connection.runtime();
        let router = routes::router(Guard { address: self.address, key: self.key }, connection);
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

fn random_key() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    format!("{:032x}", u128::from_le_bytes(bytes))
}
