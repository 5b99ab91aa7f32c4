//! Where the server is, and the channel to it.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use tonic::transport::{Channel, ClientTlsConfig, Endpoint, Uri};

use crate::Limits;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::error::{quoted, with_causes};
use crate::proto::{FRAME_BYTES, WINDOW_BYTES};
use crate::secrets;
use crate::server::{BuiltIn, Capacity};

#[derive(Debug)]
pub(in crate::cli) struct Link {
    pub(super) server: Option<String>,
    pub(super) timeout: Option<Duration>,
    ca_cert: Option<PathBuf>,
    client_cert: Option<PathBuf>,
    client_key: Option<PathBuf>,
    token_file: Option<PathBuf>,
    allows_plaintext_token: bool,
}

fn unusable(problem: String) -> Failure {
    Failure::input(Code::InvalidOption, problem)
}

impl Link {
    pub fn new(options: &Options) -> Outcome<Self> {
        // Credentials that the environment holds for some server do not stop a run without one.
        let credentials = [
            Opt::CaCert,
            Opt::ClientCert,
            Opt::ClientKey,
            Opt::TokenFile,
            Opt::AllowPlaintextToken,
        ];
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
            allows_plaintext_token: options.allow_plaintext_token,
        })
    }

    /// The value of the `authorization` header, for a remote server.
    pub(super) fn authorization(&self) -> Outcome<Option<String>> {
        let Some(url) = &self.server else { return Ok(None) };
        let token = secrets::token(self.token_file.as_deref()).map_err(unusable)?;
        if token.is_some() && !self.allows_plaintext_token && is_open_to_the_network(&parse(url)?) {
            let text = "without TLS, anyone on the way to that server could read the token; \
                use a URL that starts with https://";
            let allow = Suggestion::option(Opt::AllowPlaintextToken).when("you trust the network");
            return Err(Message::error(Code::PlaintextToken, text)
                .about(Opt::Server)
                .suggest(allow)
                .into());
        }
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    pub(super) fn has_client_certificate(&self) -> bool {
        self.server.is_some() && self.client_cert.is_some()
    }

    pub(super) fn channel(&self, url: &str) -> Outcome<Channel> {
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

    pub(super) fn built_in() -> Outcome<BuiltIn> {
        let capacity = Capacity::from_environment().map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default();
            unusable(format!("a RECKON_* limit is wrong ({cause})"))
        })?;
        BuiltIn::new(&capacity).map_err(unusable)
    }

    fn remote(&self, url: &str, is_secure: bool) -> Outcome<Channel> {
        let mut endpoint = Endpoint::from(parse(url)?)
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

/// `HOST:PORT` alone means plain HTTP.
fn parse(url: &str) -> Outcome<Uri> {
    let full = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    let is_known = |uri: &Uri| url.starts_with("https://") || uri.scheme_str() == Some("http");
    full.parse().ok().filter(is_known).ok_or_else(|| {
        let text = format!("{} is not a URL such as http://127.0.0.1:50051", quoted(url));
        Message::invalid(Opt::Server, text).into()
    })
}

/// Whether a call would leave this machine unencrypted. Any name but `localhost` may lead anywhere.
fn is_open_to_the_network(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    };
    uri.scheme_str() != Some("https") && !is_loopback
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_safe_only_under_tls_or_on_loopback() {
        let is_open = |url| is_open_to_the_network(&parse(url).ok().unwrap());
        for url in ["127.0.0.1:1", "http://127.9.9.9", "LocalHost:1", "[::1]:1", "https://a.test"] {
            assert!(!is_open(url), "{url}");
        }
        for url in
            ["a.test:1", "http://192.0.2.1", "localhost.test", "localhost:1@a.test", "[::]:1"]
        {
            assert!(is_open(url), "{url}");
        }
    }
}
