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
    allows_anonymous: bool,
}

impl Server {
    /// For a server with other limits than the default ones, or with a token. The caller below
    /// needs `tonic` 0.14 as a dependency of its own.
    ///
    /// ```
    /// use reckon::Limits;
    /// use reckon::proto::{ComputeRanksRequest, ReckonServiceClient};
    /// use reckon::server::Server;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let server = Server::builder().limits(Limits::default().voters(500)).token("secret").build()?;
    /// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    /// let url = format!("http://{}", listener.local_addr()?);
    /// let shutdown = std::future::pending();
    /// tokio::spawn(server.serve(listener, shutdown));
    ///
    /// let message = ComputeRanksRequest { values: vec![2, 4], queries: vec![3], ..Default::default() };
    /// let mut request = tonic::Request::new(message);
    /// request.metadata_mut().insert("authorization", "Bearer secret".parse()?);
    /// let mut client = ReckonServiceClient::connect(url).await?;
    /// assert_eq!(client.compute_ranks(request).await?.get_ref().counts, [1]);
    /// # Ok(()) }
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

    /// Lets the server listen beyond loopback with no token, so that anyone who reaches it can call.
    pub fn allow_anonymous(mut self) -> Self {
        self.allows_anonymous = true;
        self
    }

    /// Makes the server.
    ///
    /// # Errors
    ///
    /// When a token is empty or is not printable ASCII without spaces, or when the system refuses
    /// the server its threads.
    pub fn build(self) -> Result<Server> {
        if self.tokens.iter().any(String::is_empty) {
            return Err(Error::invalid("token", "is empty"));
        }
        if !self.tokens.iter().all(|token| is_token(token)) {
            return Err(Error::invalid("token", "must be printable ASCII, with no spaces"));
        }
        let tokens = if self.tokens.is_empty() { None } else { Some(Tokens::new(self.tokens)) };
        let capacity = defaults::<Capacity>().with_limits(&self.limits);
        let server = Server::new(&capacity, defaults(), tokens)
            .map_err(|problem| Error::invalid("server", problem))?;
        Ok(Server { needs_no_token: self.allows_anonymous, ..server })
    }
}
