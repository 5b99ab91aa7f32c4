//! An embedded server with its own limits and tokens.

use super::Server;
use super::access::Tokens;
use super::config::{Capacity, defaults};
use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::secrets::is_token;

/// Makes a [`Server`]. Start from [`Server::builder`].
#[derive(Default)]
#[must_use]
pub struct ServerBuilder {
    limits: Limits,
    tokens: Vec<String>,
}

impl Server {
    /// For a server with other limits than the default ones, or with a token.
    ///
    /// ```
    /// use reckon::Limits;
    /// use reckon::server::Server;
    ///
    /// let server = Server::builder().limits(Limits::default().voters(500)).token("secret").build()?;
    /// # Ok::<(), reckon::Error>(())
    /// ```
    pub fn builder() -> ServerBuilder {
        ServerBuilder::default()
    }
}

impl ServerBuilder {
    /// Holds each request to these limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Requires `authorization: Bearer TOKEN`, except for health. With several, any one admits a call.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.tokens.push(token.into());
        self
    }

    /// Makes the server.
    ///
    /// # Errors
    ///
    /// When a token is not printable ASCII without spaces, or the limits cannot be served.
    pub fn build(self) -> Result<Server> {
        if !self.tokens.iter().all(|token| is_token(token)) {
            return Err(Error::invalid("token", "must be printable ASCII, with no spaces"));
        }
        let tokens = if self.tokens.is_empty() { None } else { Some(Tokens::new(self.tokens)) };
        let capacity = defaults::<Capacity>().with_limits(&self.limits);
        Server::new(&capacity, defaults(), tokens)
            .map_err(|problem| Error::invalid("limits", problem))
    }
}
