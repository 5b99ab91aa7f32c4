//! Who may call: the bearer tokens.

use http::HeaderMap;
use http::header::AUTHORIZATION;
use subtle::{Choice, ConstantTimeEq};

use super::config::Access;
use crate::secrets;

/// Any one of these admits a call. It has no `Debug`, so that it cannot reach a log.
pub(super) struct Tokens(Vec<String>);

impl Tokens {
    pub fn new(tokens: Vec<String>) -> Self {
        Self(tokens)
    }

    pub fn admit(&self, headers: &HeaderMap) -> bool {
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let Some((scheme, token)) = header.and_then(|header| header.split_once(' ')) else {
            return false;
        };
        // Each is compared, in constant time, so that the delay tells nothing of any.
        let mut is_known = Choice::from(0);
        for known in &self.0 {
            is_known |= token.as_bytes().ct_eq(known.as_bytes());
        }
        scheme.eq_ignore_ascii_case("bearer") && is_known.into()
    }
}

impl Access {
    pub fn tokens(&self) -> Result<Option<Tokens>, String> {
        Ok(secrets::tokens(self.token_file.as_deref())?.map(Tokens))
    }
}
