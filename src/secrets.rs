//! Reads bearer tokens, for the server and the client alike, and the client's certificates.

use std::path::Path;
use std::{env, fs};

#[cfg(feature = "cli")]
use tonic::transport::{Certificate, Identity};

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

#[cfg(feature = "cli")]
pub(crate) fn certificate(path: &Path) -> Result<Certificate, String> {
    read(path).map(Certificate::from_pem)
}

#[cfg(feature = "cli")]
pub(crate) fn identity(certificate: &Path, key: &Path) -> Result<Identity, String> {
    Ok(Identity::from_pem(read(certificate)?, read(key)?))
}

/// The one token that a client sends.
#[cfg(feature = "cli")]
pub(crate) fn token(file: Option<&Path>) -> Result<Option<String>, String> {
    let Some(TokenText { text, source }) = TokenText::find(file)? else { return Ok(None) };
    let token = text.trim();
    if !is_token(token) {
        return Err(format!("{source} must hold one token of printable ASCII, with no spaces"));
    }
    Ok(Some(token.to_owned()))
}

/// The tokens that a server accepts, one a line. With several, callers can move from one to another.
pub(crate) fn tokens(file: Option<&Path>) -> Result<Option<Vec<String>>, String> {
    let Some(TokenText { text, source }) = TokenText::find(file)? else { return Ok(None) };
    let advice = format!("{source} must hold one token a line, of printable ASCII with no spaces");
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if is_token(line) {
            tokens.push(line.to_owned());
        } else if !line.is_empty() {
            return Err(format!("{advice}, and line {number} is not one"));
        }
    }
    if tokens.is_empty() { Err(advice) } else { Ok(Some(tokens)) }
}

pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

struct TokenText {
    text: String,
    /// Where it came from, for a message.
    source: String,
}

impl TokenText {
    /// That of `file`, or else of `RECKON_TOKEN`. No flag takes it, since `ps` would show it.
    fn find(file: Option<&Path>) -> Result<Option<Self>, String> {
        const VARIABLE: &str = "RECKON_TOKEN";
        if let Some(path) = file {
            // Some editors open a file with a byte order mark.
            let text = read(path)?.trim_start_matches('\u{feff}').to_owned();
            return Ok(Some(Self { text, source: path.display().to_string() }));
        }
        let Some(text) = env::var_os(VARIABLE) else { return Ok(None) };
        Ok(Some(Self { text: text.to_string_lossy().into_owned(), source: VARIABLE.to_owned() }))
    }
}
