//! The three RPCs. Each converts and prices its request, and runs it when admitted.

use std::sync::Arc;

use tonic::{Request, Response, Status};

use super::admission::{Admission, Solve, Task};
use super::call::Call;
use super::convert;
use super::status::Refusal;
use crate::budget::Limits;
use crate::error::Error;
use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{
    ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest, ComputeRanksResponse,
    SplitPaymentRequest, SplitPaymentResponse,
};

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Handlers {
    pub limits: Limits,
    pub admission: Arc<Admission>,
}

impl Handlers {
    async fn answer<M, T: Send + 'static, F: Solve<T>>(
        &self,
        request: Request<M>,
        prepare: impl FnOnce(M, &Limits) -> Result<Task<F>, Error>,
    ) -> Reply<T> {
        let (_, mut extensions, message) = request.into_parts();
        let call: Arc<Call> = extensions.remove().expect("every call comes through the middleware");
        let task = prepare(message, &self.limits).map_err(Refusal::from)?;
        Ok(Response::new(self.admission.run(task, call).await?))
    }
}

#[tonic::async_trait]
impl ReckonService for Handlers {
    async fn compute_power(
        &self,
        request: Request<ComputePowerRequest>,
    ) -> Reply<ComputePowerResponse> {
        self.answer(request, convert::power::prepare).await
    }

    async fn compute_ranks(
        &self,
        request: Request<ComputeRanksRequest>,
    ) -> Reply<ComputeRanksResponse> {
        self.answer(request, convert::rank::prepare).await
    }

    async fn split_payment(
        &self,
        request: Request<SplitPaymentRequest>,
    ) -> Reply<SplitPaymentResponse> {
        self.answer(request, convert::split::prepare).await
    }
}
