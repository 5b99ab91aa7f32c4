//! Who may call: TLS, client certificates and the bearer token.

use std::time::Duration;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use subtle::ConstantTimeEq;
use tonic::transport::ServerTlsConfig;

use super::config::Access;
use crate::secrets;

/// Without a limit, a peer that never finishes its handshake holds a socket for good.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Has no `Debug`, so that it cannot reach a log.
pub(super) struct Token(String);

impl Token {
    pub fn is_in(&self, headers: &HeaderMap) -> bool {
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let Some((scheme, token)) = header.and_then(|header| header.split_once(' ')) else {
            return false;
        };
        // In constant time, so that the delay tells nothing of the token.
        scheme.eq_ignore_ascii_case("bearer") && token.as_bytes().ct_eq(self.0.as_bytes()).into()
    }
}

impl Access {
    pub fn token(&self) -> Result<Option<Token>, String> {
        Ok(secrets::token(self.token_file.as_deref())?.map(Token))
    }

    pub fn tls(&self) -> Result<Option<ServerTlsConfig>, String> {
        let Some((certificate, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else {
            return Ok(None);
        };
        let identity = secrets::identity(certificate, key)?;
        let mut tls = ServerTlsConfig::new().identity(identity).timeout(HANDSHAKE_TIMEOUT);
        if let Some(authority) = &self.tls_client_ca {
            tls = tls.client_ca_root(secrets::certificate(authority)?);
        }
        Ok(Some(tls))
    }
}
