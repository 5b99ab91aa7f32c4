//! What every call passes through on its way to a handler and back: the token, the deadline,
//! the intake, a guard against panics, and the record of how it went.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use http::{
    Extensions, HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header,
};
use http_body_util::{BodyExt, Full};
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::transport::server::TlsConnectInfo;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::access::Tokens;
use super::call::{Call, Rpc};
use super::connection::{Connection, Unsent};
use super::intake::{self, Intake, Message};
use super::offload::{Pace, polled_aside};
use super::pool::Lease;
use super::status::Refusal;
use super::telemetry::caller::{Caller, REQUEST_ID};
use super::telemetry::metrics::Metrics;
use super::telemetry::record::Record;
use crate::proto::{REVISION, REVISION_HEADER};

pub(super) struct Middleware {
    pub routes: Routes,
    pub tokens: Option<Tokens>,
    pub intake: Arc<Intake>,
    pub metrics: Arc<Metrics>,
    /// Has a receiver for each open connection that has made a call.
    pub callers: watch::Sender<()>,
    pub send_timeout: Duration,
}

impl Middleware {
    pub fn call(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> impl Future<Output = Result<Response<Body>, Infallible>> {
        // Taken now, before tonic starts its own timer, which would answer CANCELLED.
        let deadline = deadline(request.headers());
        async move {
            if !is_grpc(request.headers()) {
                return Ok(plain_http(StatusCode::UNSUPPORTED_MEDIA_TYPE));
            }
            if request.method() != Method::POST {
                let mut response = plain_http(StatusCode::METHOD_NOT_ALLOWED);
                response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
                return Ok(response);
            }
            let path = request.uri().path();
            let Some(rpc) = Rpc::from_path(path) else {
                // Health and reflection go straight to tonic.
                let is_health = path.starts_with("/grpc.health.v1.Health/");
                if !is_health && !self.admits(request.headers()) {
                    return Ok(Status::from(Refusal::Unauthenticated).into_http());
                }
                return self.routes.clone().oneshot(request).await;
            };

            let connection = connection(request.extensions());
            let peer = connection.as_ref().map(|connection| connection.peer);
            let caller = Caller::new(peer, request.headers());
            let mut record = Record::start(rpc, caller, deadline, &self.metrics);
            // Boxed, or every layer around this future would copy its several kilobytes.
            let answer = Box::pin(self.answer(rpc, request, connection, &mut record));
            let mut response = match guarded(answer, deadline).await {
                Ok(response) => response,
                Err(refusal) => Status::from(refusal).into_http(),
            };
            let headers = response.headers_mut();
            headers.insert(const { HeaderName::from_static(REVISION_HEADER) }, REVISION.into());
            if let Some(id) = &record.caller.request_id {
                headers.insert(REQUEST_ID, id.clone());
            }
            record.code = Some(code(&response));
            record.reason = reason(&response);
            Ok(response)
        }
    }

    fn admits(&self, headers: &HeaderMap) -> bool {
        self.tokens.as_ref().is_none_or(|tokens| tokens.admit(headers))
    }

    async fn receive(
        &self,
        rpc: Rpc,
        headers: &HeaderMap,
        body: &mut Body,
    ) -> Result<Message, Refusal> {
        if !self.admits(headers) {
            return Err(Refusal::Unauthenticated);
        }
        self.intake.receive(rpc, headers, body).await
    }

    async fn answer(
        &self,
        rpc: Rpc,
        request: Request<Body>,
        connection: Option<Arc<Connection>>,
        record: &mut Record<'_>,
    ) -> Result<Response<Body>, Refusal> {
        if let Some(connection) = &connection {
            connection.enter_call(&self.callers);
        }

        let (mut head, mut body) = request.into_parts();
        let message = match self.receive(rpc, &head.headers, &mut body).await {
            Ok(message) => message,
            Err(refusal) => {
                intake::discard(&mut body).await;
                return Err(refusal);
            }
        };
        record.request_bytes = message.len;
        let pace = message.pace();
        let (body, leases) = message.into_parts();

        let call = Arc::new(Call::new(leases));
        record.call = Some(Arc::clone(&call));
        head.extensions.insert(Arc::clone(&call));
        let handling = self.routes.clone().oneshot(Request::from_parts(head, body));
        let Ok(response) = polled_aside(pace, handling).await;

        // tonic calls a message that does not decode INTERNAL, but the fault is the caller's.
        if code(&response) == Code::Internal && call.grant().is_none() {
            return Err(Refusal::Unreadable("is not a valid protobuf message for this RPC"));
        }
        if code(&response) != Code::Ok {
            return Ok(response);
        }
        self.encode(response, call.take_job_memory(), connection).await
    }

    /// Makes the reply's bytes, which are paid for until they are sent: from the job's memory, or
    /// from the intake if the job was too tiny to have any.
    async fn encode(
        &self,
        response: Response<Body>,
        job_memory: Option<Lease>,
        connection: Option<Arc<Connection>>,
    ) -> Result<Response<Body>, Refusal> {
        /// tonic's buffer for any reply is at least this large, so a smaller one is copied out.
        const BUFFER_BYTES: usize = 8 << 10;

        let (head, body) = response.into_parts();
        let pace = if job_memory.is_some() { Pace::Slow } else { Pace::Quick };
        let encoded = polled_aside(pace, body.collect()).await.map_err(|_| Refusal::Panicked)?;
        let trailers = encoded.trailers().cloned().map(Ok);
        let mut bytes = encoded.to_bytes();
        if bytes.len() < BUFFER_BYTES {
            bytes = Bytes::copy_from_slice(&bytes);
        }

        let mut lease = match job_memory {
            Some(lease) => lease,
            None => self.intake.lease_reply(bytes.len())?,
        };
        lease.shrink_to(bytes.len() as u64);
        let unsent = connection.map(|connection| connection.expect_to_send(self.send_timeout));

        let body = Full::new(Bytes::from_owner(Outgoing { bytes, _lease: lease, _unsent: unsent }));
        Ok(Response::from_parts(head, Body::new(body.with_trailers(std::future::ready(trailers)))))
    }
}

/// Turns a panic, or a deadline that passes first, into a refusal.
async fn guarded<T>(
    answer: impl Future<Output = Result<T, Refusal>>,
    deadline: Option<Instant>,
) -> Result<T, Refusal> {
    const LATE: Refusal =
        Refusal::DeadlineExceeded("the deadline passed before the answer was ready");
    let answer = AssertUnwindSafe(answer).catch_unwind();
    let caught = match deadline {
        Some(deadline) => tokio::time::timeout_at(deadline, answer).await.map_err(|_| LATE)?,
        None => answer.await,
    };
    caught.unwrap_or(Err(Refusal::Panicked))
}

fn plain_http(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
}

/// Other HTTP/2 clients would take the 200 of a gRPC error for success.
fn is_grpc(headers: &HeaderMap) -> bool {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = value.and_then(|value| value.split(';').next()).unwrap_or_default().trim();
    ["application/grpc", "application/grpc+proto"]
        .iter()
        .any(|known| media_type.eq_ignore_ascii_case(known))
}

/// Nothing for a call from within the process.
fn connection(extensions: &Extensions) -> Option<Arc<Connection>> {
    let under_tls =
        || extensions.get::<TlsConnectInfo<Arc<Connection>>>().map(TlsConnectInfo::get_ref);
    extensions.get().or_else(under_tls).cloned()
}

/// A reply's bytes, and what is held until HTTP/2 lets go of them.
struct Outgoing {
    bytes: Bytes,
    _lease: Lease,
    _unsent: Option<Unsent>,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A unary call that fails has its status in the headers.
fn code(response: &Response<Body>) -> Code {
    response
        .headers()
        .get(Status::GRPC_STATUS)
        .map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()))
}

/// The stable reason that a failed call's status gives.
fn reason(response: &Response<Body>) -> Option<String> {
    let status = Status::from_header_map(response.headers())?;
    Some(status.get_details_error_info()?.reason)
}

/// When the caller stops waiting, less a timer's tick so that this deadline fires before tonic's.
fn deadline(headers: &HeaderMap) -> Option<Instant> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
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
    let allowed = unit.checked_mul(count.parse().ok()?)?;
    Instant::now().checked_add(allowed.saturating_sub(Duration::from_millis(1)))
}
