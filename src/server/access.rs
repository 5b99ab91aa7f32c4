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
        header.and_then(|header| header.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.as_bytes().ct_eq(self.0.as_bytes()).into()
        })
    }
}

impl Access {
    pub fn token(&self) -> Result<Option<Token>, String> {
        Ok(secrets::token(self.token_file.as_deref())?.map(Token))
    }

    pub fn tls(&self) -> Result<Option<ServerTlsConfig>, String> {
        let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) else {
            return Ok(None);
        };
        let tls = ServerTlsConfig::new().identity(secrets::identity(certificate, key)?);
        let tls = tls.timeout(HANDSHAKE_TIMEOUT);
        Ok(Some(match &self.tls_client_ca {
            Some(authority) => tls.client_ca_root(secrets::certificate(authority)?),
            None => tls,
        }))
    }
}
