//! The page as a front end: its form makes a job, and that job's document comes back as HTML.
//!
//! The browser holds the work and sends all of it with each question, so nothing is stored here.

mod answer;
mod form;
mod guard;
mod routes;
mod wording;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use clap::Args;

use super::client::Connection;
use super::diagnostic::{Diagnostic, Diagnostics, Remedy};
use super::failure::{Failure, Outcome};

/// A browser keeps its work for each address, so the port is the same every time.
const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 8137);

#[derive(Debug, Args)]
pub(super) struct WebOptions {
    /// Where to serve the page. Port 0 is any that is free
    #[arg(long, value_name = "ADDRESS", default_value_t = DEFAULT_ADDRESS)]
    listen: SocketAddr,

    /// Only print the address, and open no browser
    #[arg(long)]
    pub no_open: bool,
}

/// The page, ready to be served.
pub(super) struct Site {
    listener: TcpListener,
    address: SocketAddr,
}

impl Site {
    pub fn bind(options: &WebOptions, diagnostics: &Diagnostics) -> Outcome<Self> {
        let asked = options.listen;
        let refusal = |error: std::io::Error| {
            let cause = match error.kind() {
                ErrorKind::AddrInUse => format!(
                    "{asked} is taken; if that is by Reckon, its page is at http://{asked} already"
                ),
                _ => format!("cannot listen at {asked}: {error}"),
            };
            let any_port = Remedy::set("--listen", "127.0.0.1:0").to("take any free port");
            Failure::Other(Diagnostic::error(cause).remedy(any_port).to_string())
        };
        let listener = TcpListener::bind(asked).map_err(refusal)?;
        listener.set_nonblocking(true).map_err(refusal)?;
        let address = listener.local_addr().map_err(refusal)?;

        if !address.ip().is_loopback() {
            let cause = "the page has no login and no TLS, so anyone who can reach this address can \
                use it, and can read what others send to it";
            diagnostics.report(Diagnostic::warning(cause));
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
        served.map_err(|error| Failure::Other(format!("the page stopped: {error}")))
    }
}
