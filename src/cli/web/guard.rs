//! Keeps other sites and other users from using the page, and the page from loading anything of theirs.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::{self, HeaderMap, HeaderValue};
use http::uri::Authority;
use http::{Method, StatusCode, Uri};
use subtle::ConstantTimeEq;

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-cache"),
];

#[derive(Clone)]
pub(super) struct Guard {
    pub address: SocketAddr,
    pub key: Option<String>,
}

pub(super) async fn guard(
    State(Guard { address, key }): State<Guard>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let host = text(headers, "host").unwrap_or_default();
    let is_reading = matches!(*request.method(), Method::GET | Method::HEAD);

    // The scripts and styles are the same for everyone.
    let needs_key = !is_reading || request.uri().path() == "/";

    let mut response = if needs_key && key.as_ref().is_some_and(|key| !has_key(request.uri(), key))
    {
        let cause = "Open the whole address that `reckon web` printed, with its key.";
        (StatusCode::FORBIDDEN, cause).into_response()
    } else if key.is_none() && !is_own_host(host, address) {
        let cause = "This page answers only to localhost and to its numeric address.";
        (StatusCode::MISDIRECTED_REQUEST, cause).into_response()
    } else if !is_reading && is_from_another_site(headers, host) {
        (StatusCode::FORBIDDEN, "This page takes no post from another site.").into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The key travels in the address. A cookie would also go to every other port of this machine.
fn has_key(uri: &Uri, key: &str) -> bool {
    let given = uri.query().and_then(|query| query.strip_prefix("key=")).unwrap_or_default();
    given.as_bytes().ct_eq(key.as_bytes()).into()
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Another site can point its own name at this machine, but cannot make a browser call it by an
/// address or by "localhost". The port may be any, since it may be forwarded.
fn is_own_host(host: &str, address: SocketAddr) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    match name.parse::<IpAddr>() {
        Ok(ip) => ip == address.ip() || ip.is_loopback() || address.ip().is_unspecified(),
        Err(_) => name.eq_ignore_ascii_case("localhost"),
    }
}

/// A browser sends at least one of these two headers with a post. Other programs need no guarding.
fn is_from_another_site(headers: &HeaderMap, host: &str) -> bool {
    let is_foreign = |name, own: &[String]| {
        headers.get(name).is_some_and(|value| own.iter().all(|own| value != own))
    };
    // A proxy in front of the page may add TLS.
    is_foreign("sec-fetch-site", &["same-origin".to_owned()])
        || is_foreign("origin", &[format!("http://{host}"), format!("https://{host}")])
}
