//! Reads keys, certificates and the bearer token, for the server and the client alike.

use std::fmt::Display;
use std::path::Path;
use std::{env, fs};

use tonic::transport::{Certificate, Identity};

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

pub(crate) fn certificate(path: &Path) -> Result<Certificate, String> {
    read(path).map(Certificate::from_pem)
}

pub(crate) fn identity(certificate: &Path, key: &Path) -> Result<Identity, String> {
    Ok(Identity::from_pem(read(certificate)?, read(key)?))
}

/// The token in `file`, or else in `RECKON_TOKEN`. No flag takes it, since `ps` would show it.
pub(crate) fn token(file: Option<&Path>) -> Result<Option<String>, String> {
    if let Some(path) = file {
        return checked_token(&read(path)?, path.display()).map(Some);
    }
    match env::var_os("RECKON_TOKEN") {
        Some(text) => checked_token(&text.to_string_lossy(), "RECKON_TOKEN").map(Some),
        None => Ok(None),
    }
}

fn checked_token(text: &str, source: impl Display) -> Result<String, String> {
    let token = text.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("{source} must hold one token of printable ASCII, with no spaces"));
    }
    Ok(token.to_owned())
}
