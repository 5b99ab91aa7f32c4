//! The service inside the `reckon` program, which takes and returns messages without encoding them.
//!
//! It has a server's limits and handlers. The caller keeps the deadline, and cancels a job by
//! dropping its call.

use std::sync::Arc;

use prost::Message;
use tonic::{Request, Response, Status};

use super::admission::Admission;
use super::call::{Call, Rpc};
use super::config::Capacity;
use super::handlers::{Handlers, Reply};
use super::intake::Intake;
use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{
    ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest, ComputeRanksResponse, REVISION,
    REVISION_HEADER, SplitPaymentRequest, SplitPaymentResponse,
};

pub(crate) struct BuiltIn(Handlers);

impl BuiltIn {
    pub fn new(capacity: &Capacity) -> Result<Self, String> {
        Ok(Self(Handlers {
            limits: capacity.limits(),
            admission: Arc::new(Admission::new(capacity)?),
            intake: Arc::new(Intake::new(capacity)),
        }))
    }

    fn admit<M: Message>(&self, rpc: Rpc, mut request: Request<M>) -> Result<Request<M>, Status> {
        self.0.intake.check_length(rpc, request.get_ref().encoded_len())?;
        request.extensions_mut().insert(Arc::new(Call::default()));
        Ok(request)
    }
}

fn with_revision<T>(mut response: Response<T>) -> Response<T> {
    response.metadata_mut().insert(REVISION_HEADER, REVISION.into());
    response
}

#[tonic::async_trait]
impl ReckonService for BuiltIn {
    async fn compute_power(
        &self,
        request: Request<ComputePowerRequest>,
    ) -> Reply<ComputePowerResponse> {
        self.0.compute_power(self.admit(Rpc::Power, request)?).await.map(with_revision)
    }

    async fn compute_ranks(
        &self,
        request: Request<ComputeRanksRequest>,
    ) -> Reply<ComputeRanksResponse> {
        self.0.compute_ranks(self.admit(Rpc::Ranks, request)?).await.map(with_revision)
    }

    async fn split_payment(
        &self,
        request: Request<SplitPaymentRequest>,
    ) -> Reply<SplitPaymentResponse> {
        self.0.split_payment(self.admit(Rpc::Split, request)?).await.map(with_revision)
    }
}
