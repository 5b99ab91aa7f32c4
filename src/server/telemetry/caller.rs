//! Who made a call, and the ids by which the caller will look for it.
//!
//! The ids are the caller's own text. One that is too long or not plain is ignored, so that none can
//! fill the log or forge a line of it.

use std::net::SocketAddr;

use http::{HeaderMap, HeaderName, HeaderValue};

pub(in crate::server) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

const MAX_ID_BYTES: usize = 128;

pub(in crate::server) struct Caller {
    /// There is none for a call from within the process.
    pub peer: Option<SocketAddr>,
    pub trace_id: Option<String>,
    pub request_id: Option<HeaderValue>,
}

impl Caller {
    pub fn new(peer: Option<SocketAddr>, headers: &HeaderMap) -> Self {
        // Of several, none can be trusted.
        let mut all = headers.get_all(TRACEPARENT).iter();
        let only = all.next().filter(|_| all.next().is_none());
        let traceparent = only.and_then(|value| value.to_str().ok());
        Self {
            peer,
            trace_id: traceparent.and_then(trace_id).map(String::from),
            request_id: headers.get(REQUEST_ID).filter(|id| is_plain(id.as_bytes())).cloned(),
        }
    }
}

fn is_plain(id: &[u8]) -> bool {
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    (1..=MAX_ID_BYTES).contains(&id.len()) && id.iter().all(is_printable)
}

/// Reads `VERSION-TRACE-PARENT-FLAGS`, as W3C Trace Context has it.
fn trace_id(traceparent: &str) -> Option<&str> {
    let mut fields = traceparent.split('-');
    let version = hex(fields.next()?, 2)?;
    let trace = hex(fields.next()?, 32)?;
    let parent = hex(fields.next()?, 16)?;
    hex(fields.next()?, 2)?;

    // Only a later version may have more fields.
    let is_known_form = version != "ff" && (version != "00" || fields.next().is_none());
    let is_zero = |id: &str| id.bytes().all(|digit| digit == b'0');
    if is_known_form && !is_zero(trace) && !is_zero(parent) { Some(trace) } else { None }
}

/// The field, if it is so many hexadecimal digits in lower case.
fn hex(field: &str, digits: usize) -> Option<&str> {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    (field.len() == digits && field.bytes().all(is_digit)).then_some(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_traceparents_are_both_ignored() {
        let value =
            HeaderValue::from_static("00-0123456789abcdef0123456789abcdef-fedcba9876543210-01");
        let mut headers = HeaderMap::from_iter([(TRACEPARENT, value.clone())]);
        assert!(Caller::new(None, &headers).trace_id.is_some());
        headers.append(TRACEPARENT, value);
        assert_eq!(Caller::new(None, &headers).trace_id, None);
    }

    #[test]
    fn only_a_well_formed_traceparent_gives_a_trace_id() {
        let trace = "0123456789abcdef0123456789abcdef";
        let parent = "fedcba9876543210";
        for good in [format!("00-{trace}-{parent}-01"), format!("07-{trace}-{parent}-00-more")] {
            assert_eq!(trace_id(&good), Some(trace));
        }
        for bad in [
            format!("ff-{trace}-{parent}-01"),
            format!("00-{trace}-{parent}-01-more"),
            format!("00-{trace}-{parent}"),
            format!("00-{}-{parent}-01", trace.to_uppercase()),
            format!("00-{:032}-{parent}-01", 0),
            format!("00-{trace}-{:016}-01", 0),
            format!("00-{trace}0-{parent}-01"),
        ] {
            assert_eq!(trace_id(&bad), None, "{bad}");
        }
    }
}
