//! The flags that say where the server is, and the channel that they open.

use std::path::PathBuf;
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};

use crate::error::{quoted, with_causes};
use crate::proto::{FRAME_BYTES, WINDOW_BYTES};
use crate::secrets;
use crate::server::{Capacity, Server};

#[derive(Debug, Args)]
#[command(next_help_heading = "Connecting")]
pub(in crate::cli) struct Link {
    /// A reckon-server, as http://HOST:PORT or https://HOST:PORT [default: one in this process]
    #[arg(long, global = true, env = "RECKON_SERVER", value_name = "URL")]
    pub(super) server: Option<String>,

    /// The longest wait for one call, retries included: 30, 1.5 or 2m [default: 5m]
    #[arg(long, global = true, env = "RECKON_TIMEOUT", value_name = "TIME", value_parser = parse_timeout)]
    pub(super) timeout: Option<Duration>,

    /// Trust this PEM authority instead of the system's
    #[arg(long, global = true, env = "RECKON_CA_CERT", value_name = "FILE")]
    ca_cert: Option<PathBuf>,

    /// Present this PEM certificate to the server
    #[arg(long, global = true, env = "RECKON_CLIENT_CERT", value_name = "FILE")]
    client_cert: Option<PathBuf>,

    /// The PEM private key of that certificate
    #[arg(long, global = true, env = "RECKON_CLIENT_KEY", value_name = "FILE")]
    client_key: Option<PathBuf>,

    /// Send the bearer token in this file. RECKON_TOKEN may hold it instead
    #[arg(long, global = true, env = "RECKON_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let timeout = seconds.or_else(|| humantime::parse_duration(text).ok());
    match timeout {
        Some(timeout) if !timeout.is_zero() && timeout <= YEAR => Ok(timeout),
        _ => Err("give a time above zero and within a year, such as 30, 1.5 or 2m".to_owned()),
    }
}

impl Link {
    /// Credentials that the environment holds for some server do not stop a run without one.
    pub(in crate::cli) fn drop_unused_variables(&mut self, matches: &ArgMatches) {
        if self.server.is_some() {
            return;
        }
        let files = [
            ("ca_cert", &mut self.ca_cert),
            ("client_cert", &mut self.client_cert),
            ("client_key", &mut self.client_key),
            ("token_file", &mut self.token_file),
        ];
        for (name, file) in files {
            if matches.value_source(name) == Some(ValueSource::EnvVariable) {
                *file = None;
            }
        }
    }

    /// The value of the `authorization` header, for a remote server.
    pub(super) fn authorization(&self) -> Result<Option<String>, String> {
        if self.server.is_none() {
            return Ok(None);
        }
        let token = secrets::token(self.token_file.as_deref())?;
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    pub(super) fn channel(&self) -> Result<Channel, String> {
        let is_secure = self.server.as_ref().is_some_and(|url| url.starts_with("https://"));
        let files = [&self.ca_cert, &self.client_cert, &self.client_key];
        if !is_secure && files.into_iter().any(Option::is_some) {
            return Err("certificates need a --server that starts with https://".to_owned());
        }
        match &self.server {
            Some(url) => self.remote(url, is_secure),
            None => self.in_process(),
        }
    }

    fn in_process(&self) -> Result<Channel, String> {
        if self.token_file.is_some() {
            return Err("--token-file needs a --server".to_owned());
        }
        let capacity = Capacity::from_environment().map_err(|error| {
            let error = error.to_string();
            format!("a RECKON_* limit is wrong ({})", error.lines().next().unwrap_or_default())
        })?;
        Ok(Server::with_capacity(&capacity)?.in_process())
    }

    fn remote(&self, url: &str, is_secure: bool) -> Result<Channel, String> {
        let full = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let is_known = |to: &Endpoint| is_secure || to.uri().scheme_str() == Some("http");
        let Some(endpoint) = Endpoint::from_shared(full).ok().filter(is_known) else {
            let url = quoted(url);
            return Err(format!("--server {url} is not a URL such as http://127.0.0.1:50051"));
        };
        let mut endpoint = endpoint
            .connect_timeout(Duration::from_secs(10))
            // A job is silent until its answer is ready, so only a ping tells it from a frozen server.
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20))
            .initial_stream_window_size(WINDOW_BYTES)
            .initial_connection_window_size(WINDOW_BYTES)
            .max_frame_size(FRAME_BYTES);
        if is_secure {
            let unusable = |error| format!("cannot use the TLS files: {}", with_causes(&error));
            endpoint = endpoint.tls_config(self.tls()?).map_err(unusable)?;
        }
        Ok(endpoint.connect_lazy())
    }

    fn tls(&self) -> Result<ClientTlsConfig, String> {
        let tls = match &self.ca_cert {
            Some(authority) => {
                ClientTlsConfig::new().ca_certificate(secrets::certificate(authority)?)
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        match (&self.client_cert, &self.client_key) {
            (Some(certificate), Some(key)) => {
                Ok(tls.identity(secrets::identity(certificate, key)?))
            }
            (None, None) => Ok(tls),
            _ => Err("--client-cert and --client-key go together".to_owned()),
        }
    }
}
