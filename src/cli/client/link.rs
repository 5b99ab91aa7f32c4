//! Where the server is, and the channel to it.

use std::path::PathBuf;
use std::time::Duration;

use tonic::transport::{Channel, ClientTlsConfig, Endpoint};

use crate::Limits;
use crate::cli::message::{Code, Failure, Message, Outcome};
use crate::cli::options::{Opt, Options};
use crate::error::{quoted, with_causes};
use crate::proto::{FRAME_BYTES, WINDOW_BYTES};
use crate::secrets;
use crate::server::{Capacity, Server};

#[derive(Debug)]
pub(in crate::cli) struct Link {
    pub(super) server: Option<String>,
    pub(super) timeout: Option<Duration>,
    ca_cert: Option<PathBuf>,
    client_cert: Option<PathBuf>,
    client_key: Option<PathBuf>,
    token_file: Option<PathBuf>,
}

fn unusable(problem: String) -> Failure {
    Failure::input(Code::InvalidOption, problem)
}

impl Link {
    pub fn new(options: &Options) -> Outcome<Self> {
        // Credentials that the environment holds for some server do not stop a run without one.
        let credentials = [Opt::CaCert, Opt::ClientCert, Opt::ClientKey, Opt::TokenFile];
        if options.server.is_none()
            && let Some(option) = options.first_of(&credentials)
        {
            return Err(Message::needs(option, vec![Opt::Server]).into());
        }
        Ok(Self {
            server: options.server.clone(),
            timeout: options.timeout,
            ca_cert: options.ca_cert.clone(),
            client_cert: options.client_cert.clone(),
            client_key: options.client_key.clone(),
            token_file: options.token_file.clone(),
        })
    }

    /// The value of the `authorization` header, for a remote server.
    pub(super) fn authorization(&self) -> Outcome<Option<String>> {
        if self.server.is_none() {
            return Ok(None);
        }
        let token = secrets::token(self.token_file.as_deref()).map_err(unusable)?;
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    pub(super) fn channel(&self) -> Outcome<Channel> {
        let Some(url) = &self.server else { return Self::in_process().map_err(unusable) };
        let is_secure = url.starts_with("https://");
        let files = [&self.ca_cert, &self.client_cert, &self.client_key];
        if !is_secure && files.into_iter().any(Option::is_some) {
            return Err(Message::invalid(
                Opt::Server,
                "certificates need a URL that starts with https://",
            )
            .into());
        }
        self.remote(url, is_secure)
    }

    /// Those of the server in this process. A remote one has its own.
    pub(super) fn limits(&self) -> Option<Limits> {
        Some(Capacity::from_environment().ok().filter(|_| self.server.is_none())?.limits())
    }

    fn in_process() -> Result<Channel, String> {
        let capacity = Capacity::from_environment().map_err(|error| {
            let error = error.to_string();
            format!("a RECKON_* limit is wrong ({})", error.lines().next().unwrap_or_default())
        })?;
        Ok(Server::with_capacity(&capacity)?.in_process())
    }

    fn remote(&self, url: &str, is_secure: bool) -> Outcome<Channel> {
        let full = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let is_known = |to: &Endpoint| is_secure || to.uri().scheme_str() == Some("http");
        let Some(endpoint) = Endpoint::from_shared(full).ok().filter(is_known) else {
            let text = format!("{} is not a URL such as http://127.0.0.1:50051", quoted(url));
            return Err(Message::invalid(Opt::Server, text).into());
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
            let wrong =
                |error| unusable(format!("cannot use the TLS files: {}", with_causes(&error)));
            endpoint = endpoint.tls_config(self.tls()?).map_err(wrong)?;
        }
        Ok(endpoint.connect_lazy())
    }

    fn tls(&self) -> Outcome<ClientTlsConfig> {
        let tls = match &self.ca_cert {
            Some(authority) => ClientTlsConfig::new()
                .ca_certificate(secrets::certificate(authority).map_err(unusable)?),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        match (&self.client_cert, &self.client_key) {
            (Some(certificate), Some(key)) => {
                Ok(tls.identity(secrets::identity(certificate, key).map_err(unusable)?))
            }
            (None, None) => Ok(tls),
            (Some(_), None) => Err(Message::needs(Opt::ClientCert, vec![Opt::ClientKey]).into()),
            (None, Some(_)) => Err(Message::needs(Opt::ClientKey, vec![Opt::ClientCert]).into()),
        }
    }
}
