//! A server on the network, behind the same trait as the built-in one.

use tonic::transport::Channel;
use tonic::{Request, Response, Status};

use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{
    ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest, ComputeRanksResponse,
    ReckonServiceClient, SplitPaymentRequest, SplitPaymentResponse,
};

pub(super) struct Remote(ReckonServiceClient<Channel>);

impl Remote {
    pub fn new(channel: Channel) -> Self {
        Self(ReckonServiceClient::new(channel).max_decoding_message_size(usize::MAX))
    }
}

#[tonic::async_trait]
impl ReckonService for Remote {
    async fn compute_power(
        &self,
        request: Request<ComputePowerRequest>,
    ) -> Result<Response<ComputePowerResponse>, Status> {
        self.0.clone().compute_power(request).await
    }

    async fn compute_ranks(
        &self,
        request: Request<ComputeRanksRequest>,
    ) -> Result<Response<ComputeRanksResponse>, Status> {
        self.0.clone().compute_ranks(request).await
    }

    async fn split_payment(
        &self,
        request: Request<SplitPaymentRequest>,
    ) -> Result<Response<SplitPaymentResponse>, Status> {
        self.0.clone().split_payment(request).await
    }
}
