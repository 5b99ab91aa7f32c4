//! The `reckon-server` program: flags, logs, signals.

use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use tokio::net::TcpListener;

use super::Server;
use super::config::Config;
use crate::error::with_causes;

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
    let tls = config.access.tls()?;
    let has_token = tokens.is_some();
    let has_tls = tls.is_some();

    let mut server = Server::new(&config.capacity, config.lifetime, tokens)?;
    if let Some(tls) = tls {
        let unusable = |error| format!("cannot use the TLS files: {}", with_causes(&error));
        server.transport = server.transport.tls_config(tls).map_err(unusable)?;
    }
    let signal = signal().map_err(|error| format!("cannot watch for signals: {error}"))?;

    if let Some(address) = config.metrics_listen {
        let (listener, address) = bind(address).await?;
        let router = Arc::clone(&server.middleware.metrics).router();
        tokio::spawn(axum::serve(listener, router).into_future());
        tracing::info!(%address, "serving metrics");
    }
    let (listener, address) = bind(config.listen).await?;
    if is_exposed(address, has_tls || has_token) {
        tracing::warn!("serving beyond loopback with no TLS and no token: anyone can call");
    }
    tracing::info!(%address, tls = has_tls, token = has_token, "listening");
    server.serve(listener, signal).await.map_err(|error| with_causes(&error))
}

fn is_exposed(address: SocketAddr, is_guarded: bool) -> bool {
    !is_guarded && !address.ip().to_canonical().is_loopback()
}

/// Also gives the address that was bound, since port 0 stands for any.
async fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr), String> {
    let failed = |error| format!("cannot listen on {address}: {error}");
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unguarded_address_beyond_loopback_is_exposed() {
        let exposed = |address: &str, is_guarded| is_exposed(address.parse().unwrap(), is_guarded);
        assert!(exposed("0.0.0.0:1", false) && exposed("[::]:1", false));
        assert!(
            !exposed("0.0.0.0:1", true)
                && !exposed("127.0.0.1:1", false)
                && !exposed("[::1]:1", false)
        );
    }
}
