//! Which protocol a request speaks, and what its headers say in that protocol.

use std::time::Duration;

use http::{HeaderMap, Request, Version, header};
use tokio::time::Instant;

use super::status::Refusal;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    Grpc,
    /// A unary Connect call, whose body is the bare message.
    ConnectProto,
    ConnectJson,
}

impl Protocol {
    /// A form on another site cannot send any of these content types.
    pub fn of<B>(request: &Request<B>) -> Option<Self> {
        let content_type = request.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
        let media_type = content_type.split(';').next()?.trim();
        let is = |known: &str| media_type.eq_ignore_ascii_case(known);
        if is("application/grpc") || is("application/grpc+proto") {
            return (request.version() == Version::HTTP_2).then_some(Self::Grpc);
        }
        [Self::ConnectJson, Self::ConnectProto].into_iter().find(|it| is(it.content_type()))
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Self::Grpc => "application/grpc",
            Self::ConnectProto => "application/proto",
            Self::ConnectJson => "application/json",
        }
    }

    /// As the log has it.
    pub fn name(self) -> &'static str {
        if self == Self::Grpc { "grpc" } else { "connect" }
    }

    /// The header that says how the request is compressed.
    pub fn encoding_header(self) -> &'static str {
        if self == Self::Grpc { "grpc-encoding" } else { "content-encoding" }
    }

    /// When the caller stops waiting.
    pub fn deadline(self, headers: &HeaderMap) -> Result<Option<Instant>, Refusal> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let allowed = match self {
            Self::Grpc => text("grpc-timeout").and_then(grpc_timeout),
            _ => text("connect-timeout-ms").map(connect_timeout).transpose()?,
        };
        // A timer's tick early, so that the caller hears of it before its own timer ends.
        let allowed = allowed.map(|allowed| allowed.saturating_sub(Duration::from_millis(1)));
        Ok(allowed.and_then(|allowed| Instant::now().checked_add(allowed)))
    }
}

fn grpc_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

fn connect_timeout(text: &str) -> Result<Duration, Refusal> {
    let invalid = Refusal::Unreadable("has a `connect-timeout-ms` that is not a whole number");
    text.parse().map(Duration::from_millis).map_err(|_| invalid)
}
