//! What every call passes through on its way to a handler and back: the token, the deadline,
//! the intake, a guard against panics, and the record of how it went.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full};
use tokio::sync::watch;
use tokio::time::Instant;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::access::Tokens;
use super::call::{Call, Rpc};
use super::connect::{self, JsonReply};
use super::connection::{Connection, Unsent};
use super::intake::{self, Intake};
use super::offload::{Pace, offloaded, polled_aside};
use super::pool::Lease;
use super::protocol::Protocol;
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
    /// A call from within the process has no `connection`.
    pub async fn call(
        &self,
        request: Request<Body>,
        connection: Option<&Arc<Connection>>,
    ) -> Response<Body> {
        // Any other client would take the 200 of a gRPC error for success.
        let Some(protocol) = Protocol::of(&request) else {
            let advice = "Set the content-type header to application/json or application/proto, \
                or use gRPC over HTTP/2.\n";
            return plain_http(StatusCode::UNSUPPORTED_MEDIA_TYPE, advice);
        };
        if request.method() != Method::POST {
            let mut response = plain_http(StatusCode::METHOD_NOT_ALLOWED, "Use POST.\n");
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
            return response;
        }
        let Some(rpc) = Rpc::from_path(request.uri().path()) else {
            return self.call_other_service(protocol, request).await;
        };

        let caller = Caller::new(connection.map(|connection| connection.peer), request.headers());
        let mut record = Record::start(rpc, protocol, caller, &self.metrics);
        let answer = match protocol.deadline(request.headers()) {
            Ok(deadline) => {
                record.deadline = deadline;
                // Boxed, or every layer around this future would copy its several kilobytes.
                let answer = Box::pin(self.answer(rpc, protocol, request, connection, &mut record));
                guarded(answer, deadline).await
            }
            Err(refusal) => Err(refusal.into()),
        };

        record.code = Some(answer.as_ref().map_or_else(Status::code, |_| Code::Ok));
        let mut response = answer.unwrap_or_else(|status| {
            record.reason = status.get_details_error_info().map(|info| info.reason);
            match protocol {
                Protocol::Grpc => status.into_http(),
                _ => connect::error_response(&status),
            }
        });
        let headers = response.headers_mut();
        headers.insert(const { HeaderName::from_static(REVISION_HEADER) }, REVISION.into());
        if let Some(id) = &record.caller.request_id {
            headers.insert(REQUEST_ID, id.clone());
        }
        response
    }

    /// Health and reflection go straight to tonic, and speak only gRPC.
    async fn call_other_service(
        &self,
        protocol: Protocol,
        request: Request<Body>,
    ) -> Response<Body> {
        if protocol != Protocol::Grpc {
            let advice = "The path is /reckon.v1.ReckonService/ and then ComputePower, \
                ComputeRanks or SplitPayment.\n";
            return plain_http(StatusCode::NOT_FOUND, advice);
        }
        let is_health = request.uri().path().starts_with("/grpc.health.v1.Health/");
        if !is_health && !self.admits(request.headers()) {
            return Status::from(Refusal::Unauthenticated).into_http();
        }
        let Ok(response) = self.routes.clone().oneshot(request).await;
        response
    }

    fn admits(&self, headers: &HeaderMap) -> bool {
        self.tokens.as_ref().is_none_or(|tokens| tokens.admit(headers))
    }

    async fn answer(
        &self,
        rpc: Rpc,
        protocol: Protocol,
        request: Request<Body>,
        connection: Option<&Arc<Connection>>,
        record: &mut Record<'_>,
    ) -> Result<Response<Body>, Status> {
        if let Some(connection) = connection {
            connection.enter_call(&self.callers, request.version());
        }

        let (mut head, mut body) = request.into_parts();
        let received = if self.admits(&head.headers) {
            self.intake.receive(rpc, protocol, &head.headers, &mut body).await
        } else {
            Err(Refusal::Unauthenticated)
        };
        if received.is_err() {
            intake::discard(&mut body).await;
        }
        let message = received?;
        record.request_bytes = message.len;
        let pace = message.pace();
        let (body, leases) = message.into_parts();

        let call = Arc::new(Call::new(leases));
        record.call = Some(Arc::clone(&call));
        head.extensions.insert(Arc::clone(&call));
        let handling = self.routes.clone().oneshot(Request::from_parts(head, body));
        let Ok(response) = polled_aside(pace, handling).await;

        // A unary call that fails has its status in the headers.
        match Status::from_header_map(response.headers()) {
            None => Ok(self.encode(rpc, protocol, response, &call, connection).await?),
            // tonic calls a message that does not decode INTERNAL, but the fault is the caller's.
            Some(status) if status.code() == Code::Internal && call.grant().is_none() => {
                Err(Refusal::Unreadable("is not a valid protobuf message for this RPC").into())
            }
            Some(status) => Err(status),
        }
    }

    /// Makes the reply's bytes, which are paid for until they are sent: from the job's memory, or
    /// from the intake if they are JSON or the job was too tiny to have any.
    async fn encode(
        &self,
        rpc: Rpc,
        protocol: Protocol,
        response: Response<Body>,
        call: &Call,
        connection: Option<&Arc<Connection>>,
    ) -> Result<Response<Body>, Refusal> {
        /// tonic's buffer for any reply is at least this large, so a smaller one is copied out.
        const BUFFER_BYTES: usize = 8 << 10;

        let (mut head, body) = response.into_parts();
        let job_memory = call.take_job_memory();
        let pace = if job_memory.is_some() { Pace::Slow } else { Pace::Quick };
        let encoded = polled_aside(pace, body.collect()).await.map_err(|_| Refusal::Panicked)?;
        let trailers = encoded.trailers().cloned().map(Ok);
        let mut bytes = encoded.to_bytes();
        if protocol != Protocol::Grpc {
            bytes.advance(intake::PREFIX_BYTES);
        }

        let (bytes, mut lease) = if protocol == Protocol::ConnectJson {
            offloaded(pace, || self.to_json(rpc, &bytes))?
        } else {
            let lease = job_memory.map_or_else(|| self.intake.lease_reply(bytes.len()), Ok)?;
            (if bytes.len() < BUFFER_BYTES { Bytes::copy_from_slice(&bytes) } else { bytes }, lease)
        };
        lease.shrink_to(bytes.len() as u64);
        let unsent = connection.map(|connection| connection.expect_to_send(self.send_timeout));

        let body = Full::new(Bytes::from_owner(Outgoing { bytes, _lease: lease, _unsent: unsent }));
        let body = match protocol {
            Protocol::Grpc => Body::new(body.with_trailers(std::future::ready(trailers))),
            _ => Body::new(body),
        };
        head.headers
            .insert(header::CONTENT_TYPE, HeaderValue::from_static(protocol.content_type()));
        Ok(Response::from_parts(head, body))
    }

    fn to_json(&self, rpc: Rpc, reply: &[u8]) -> Result<(Bytes, Lease), Refusal> {
        let reply = JsonReply::new(rpc, reply);
        let len = reply.length();
        let lease = self.intake.lease_reply(len)?;
        Ok((reply.write(Vec::with_capacity(len)).into(), lease))
    }
}

/// Turns a panic, or a deadline that passes first, into a refusal.
async fn guarded<T>(
    answer: impl Future<Output = Result<T, Status>>,
    deadline: Option<Instant>,
) -> Result<T, Status> {
    const LATE: Refusal =
        Refusal::DeadlineExceeded("the deadline passed before the answer was ready");
    let answer = AssertUnwindSafe(answer).catch_unwind();
    let caught = match deadline {
        Some(deadline) => tokio::time::timeout_at(deadline, answer).await.map_err(|_| LATE)?,
        None => answer.await,
    };
    caught.map_err(|_| Refusal::Panicked)?
}

fn plain_http(status: StatusCode, text: &'static str) -> Response<Body> {
    let response = Response::builder().status(status).header(header::CONTENT_TYPE, "text/plain");
    response.body(Body::new(Full::new(Bytes::from(text)))).expect("the header is valid")
}

/// A reply's bytes, and what is held until the transport lets go of them.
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
