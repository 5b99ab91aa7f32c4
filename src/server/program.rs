//! The `reckon-server` program: flags, logs, signals.

use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use tokio::net::{TcpListener, TcpSocket};

use super::config::Config;
use super::tls::Tls;
use super::{Server, signals};
use crate::error::with_causes;

/// The connections that may wait to be accepted. The system lowers this to its own limit.
const BACKLOG: u32 = 4096;

/// Runs `reckon-server`. This is for the binary, and no part of the library's interface.
pub fn main() -> ExitCode {
    let config = Config::parse();
    let logs = super::telemetry::logs::start(&config);
    let outcome = run_on_new_runtime(config);
    // The last lines of the log come before any error.
    drop(logs);

    if let Err(problem) = outcome {
        eprintln!("error: {problem}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_on_new_runtime(config: Config) -> Result<(), String> {
    let runtime = tokio::runtime::Runtime::new().map_err(|error| error.to_string())?;
    let outcome = runtime.block_on(run(config));
    // Nobody is left to hear from a job that outlived the grace period.
    runtime.shutdown_background();
    outcome
}

async fn run(config: Config) -> Result<(), String> {
    let tokens = config.access.tokens()?;
    let tls = Tls::new(&config.access)?;
    let has_token = tokens.is_some();
    let has_tls = tls.is_some();

    let mut server = Server::new(&config.capacity, config.lifetime, tokens)?;
    server.tls = tls;
    server.needs_no_token = config.access.allow_anonymous || config.access.tls_client_ca.is_some();
    if server.is_exposed_at(config.listen) {
        return Err(format!(
            "anyone who can reach {} could call this server. Require a token with --token-file or \
             RECKON_TOKEN, or client certificates with --tls-client-ca, or pass --allow-anonymous",
            config.listen
        ));
    }
    let signal =
        signals::stop_requested().map_err(|error| format!("cannot watch for signals: {error}"))?;

    if let Some(address) = config.metrics_listen {
        let (listener, address) = bind(address)?;
        let router = Arc::clone(&server.middleware.metrics).router();
        tokio::spawn(axum::serve(listener, router).into_future());
        tracing::info!(%address, "serving metrics");
    }
    let (listener, address) = bind(config.listen)?;

    tracing::info!(%address, tls = has_tls, token = has_token, "listening");
    server.serve(listener, signal).await.map_err(|error| with_causes(&error))
}

/// Also gives the address that was bound, since port 0 stands for any.
fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr), String> {
    let failed = |error| format!("cannot listen on {address}: {error}");
    let listener = listen(address).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // A restart may then take the port at once. On Windows it would let another program take it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
