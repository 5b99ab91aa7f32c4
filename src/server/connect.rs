//! Translates between the unary Connect protocol and the gRPC service behind it.
//!
//! The protocol is specified at <https://connectrpc.com/docs/protocol>.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use bytes::Bytes;
use http::{Response, header};
use http_body_util::Full;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};

use super::call::Rpc;
use super::status::{Refusal, code_name};
use crate::proto::json::{Encoded, descriptor};

/// An upper bound on the memory that [`request_from_json`] takes, found without parsing.
pub(super) fn parsing_bytes(json: &[u8]) -> u64 {
    /// Lists grow by doubling.
    const VALUE_BYTES: usize = 2 * size_of::<prost_reflect::Value>();
    /// An object is a B-tree, whose smallest node has room for eleven fields.
    const OBJECT_BYTES: usize = 8 * VALUE_BYTES;

    let bytes = json.iter().map(|byte| match byte {
        b'{' => OBJECT_BYTES,
        b'[' => 2 * VALUE_BYTES,
        b',' => VALUE_BYTES,
        _ => 0,
    });
    bytes.sum::<usize>() as u64
}

/// An unknown field or enum name is an error.
pub(super) fn request_from_json(rpc: Rpc, json: &[u8]) -> Result<DynamicMessage, Refusal> {
    let descriptor = descriptor(&format!("reckon.v1.{}Request", rpc.name()));
    let mut parser = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(descriptor, &mut parser);
    let whole = message.and_then(|message| parser.end().map(|()| message));
    whole.map_err(|error| Refusal::InvalidJson(describe(&error, json)))
}

/// The parser's error, cut to a sane length, and the text just before the place where it stopped.
fn describe(error: &serde_json::Error, json: &[u8]) -> String {
    const EXCERPT_BYTES: usize = 32;

    let line = json.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1));
    let before = line.and_then(|line| line.get(..error.column())).unwrap_or_default();
    let excerpt = String::from_utf8_lossy(&before[before.len().saturating_sub(EXCERPT_BYTES)..]);
    format!("{:.200}, after `{}`", error.to_string(), excerpt.trim_start())
}

/// A reply, whose JSON can be measured before any memory is spent on it.
pub(super) struct JsonReply<'a>(Encoded<'a>);

impl<'a> JsonReply<'a> {
    pub fn new(rpc: Rpc, bytes: &'a [u8]) -> Self {
        Self(Encoded {
            descriptor: descriptor(&format!("reckon.v1.{}Response", rpc.name())),
            bytes,
        })
    }

    pub fn length(&self) -> usize {
        self.write(ByteCount(0)).0
    }

    pub fn write<W: Write>(&self, mut out: W) -> W {
        serde_json::to_writer(&mut out, &self.0).expect("it is written to memory");
        out
    }
}

struct ByteCount(usize);

impl Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An error is JSON whatever the request was, with an HTTP status that follows from its code.
pub(super) fn error_response(status: &Status) -> Response<Body> {
    let response = Response::builder().header(header::CONTENT_TYPE, "application/json");
    let response = match status.code() {
        Code::InvalidArgument | Code::OutOfRange => response.status(400),
        Code::Unauthenticated => response.status(401).header(header::WWW_AUTHENTICATE, "Bearer"),
        Code::ResourceExhausted => response.status(429).header(header::RETRY_AFTER, 1),
        Code::Cancelled => response.status(499),
        Code::Unimplemented => response.status(501),
        Code::DeadlineExceeded => response.status(504),
        _ => response.status(500),
    };
    let code = match status.code() {
        Code::Cancelled => "canceled".to_owned(),
        code => code_name(code).to_lowercase(),
    };
    let error = json!({ "code": code, "message": status.message(), "details": details(status) });
    let body = Full::new(Bytes::from(error.to_string()));
    response.body(Body::new(body)).expect("the status and headers are valid")
}

fn details(status: &Status) -> Vec<serde_json::Value> {
    let status = tonic_types::pb::Status::decode(status.details()).unwrap_or_default();
    let details = status.details.iter().map(|detail| {
        let name = detail.type_url.trim_start_matches("type.googleapis.com/");
        let readable = DynamicMessage::decode(descriptor(name), &detail.value[..]).ok();
        let value = BASE64_STANDARD_NO_PAD.encode(&detail.value);
        json!({ "type": name, "value": value, "debug": readable })
    });
    details.collect()
}
