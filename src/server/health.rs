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
        let reply = status(&request.get_ref().service, *self.0.borrow());
        if reply.status() == ServingStatus::ServiceUnknown {
            return Err(Status::not_found("there is no such service"));
        }
        Ok(Response::new(reply))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let watcher =
            Watcher { phases: self.0.clone(), service: request.into_inner().service, last: None };
        let changes = stream::unfold(watcher, |mut watcher| async move {
            let reply = watcher.next_change().await?;
            Some((Ok(reply), watcher))
        });
        Ok(Response::new(changes.boxed()))
    }
}

/// One caller's watch of one service.
struct Watcher {
    phases: watch::Receiver<Phase>,
    service: String,
    /// What the caller was told last.
    last: Option<HealthCheckResponse>,
}

impl Watcher {
    /// Waits for a status that the caller has not heard. Gives nothing once the server has closed.
    async fn next_change(&mut self) -> Option<HealthCheckResponse> {
        loop {
            let phase = *self.phases.borrow_and_update();
            let reply = status(&self.service, phase);
            if self.last != Some(reply) {
                self.last = Some(reply);
                return Some(reply);
            }
            if phase == Phase::Closed {
                return None;
            }
            self.phases.changed().await.ok()?;
        }
    }
}
