//! `grpc.health.v1`. tonic's own service ends a watch of an unknown service, which the protocol
//! wants kept open.

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use tokio::sync::watch;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use crate::proto::generated::reckon_service_server::SERVICE_NAME;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Serving,
    Draining,
    /// The watches end, since they would hold their connections open.
    Closed,
}

pub(super) struct Health(pub watch::Receiver<Phase>);

fn status(service: &str, phase: Phase) -> HealthCheckResponse {
    let status = match (service, phase) {
        ("" | SERVICE_NAME, Phase::Serving) => ServingStatus::Serving,
        ("" | SERVICE_NAME, _) => ServingStatus::NotServing,
        _ => ServingStatus::ServiceUnknown,
    };
    HealthCheckResponse { status: status.into() }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        let reply = Some(status(&request.get_ref().service, *self.0.borrow()));
        let known = reply.filter(|reply| reply.status() != ServingStatus::ServiceUnknown);
        known.map(Response::new).ok_or_else(|| Status::not_found("there is no such service"))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let start = (self.0.clone(), request.into_inner().service, None);
        let changes = stream::unfold(start, |(mut phases, service, last)| async move {
            let is_news =
                |&phase: &Phase| Some(status(&service, phase)) != last || phase == Phase::Closed;
            let reply = status(&service, *phases.wait_for(is_news).await.ok()?);
            (Some(reply) != last).then_some((Ok(reply), (phases, service, Some(reply))))
        });
        Ok(Response::new(changes.boxed()))
    }
}
