//! The three RPCs. Each converts and prices its request, and runs it when admitted.

use std::sync::Arc;

use tonic::{Request, Response, Status};

use super::admission::{Admission, Solve, Task};
use super::call::Call;
use super::convert;
use super::intake::Intake;
use super::offload::offloaded;
use super::status::Refusal;
use crate::budget::Limits;
use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{
    ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest, ComputeRanksResponse,
    SplitPaymentRequest, SplitPaymentResponse,
};

pub(super) type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Handlers {
    pub limits: Limits,
    pub admission: Arc<Admission>,
    pub intake: Arc<Intake>,
}

impl Handlers {
    async fn answer<M, T: Send + 'static, F: Solve<T>>(
        &self,
        request: Request<M>,
        prepare: impl FnOnce(M, &Call) -> Result<Task<F>, Refusal>,
    ) -> Reply<T> {
        let (_, mut extensions, message) = request.into_parts();
        let call: Arc<Call> = extensions.remove().expect("every call has been admitted");
        let task = prepare(message, &call)?;
        Ok(Response::new(self.admission.run(task, call).await?))
    }

    /// Only a game can stand for more than its message, so it alone pays before it is built.
    fn prepare_power(
        &self,
        message: ComputePowerRequest,
        call: &Call,
    ) -> Result<Task<impl Solve<ComputePowerResponse> + use<>>, Refusal> {
        let unbuilt = convert::power::Unbuilt::new(message, self.limits.clone())?;
        let pace = self.intake.pay_to_build(unbuilt.unpaid_bytes(), call)?;
        Ok(offloaded(pace, || unbuilt.prepare())?)
    }
}

#[tonic::async_trait]
impl ReckonService for Handlers {
    async fn compute_power(
        &self,
        request: Request<ComputePowerRequest>,
    ) -> Reply<ComputePowerResponse> {
        self.answer(request, |message, call| self.prepare_power(message, call)).await
    }

    async fn compute_ranks(
        &self,
        request: Request<ComputeRanksRequest>,
    ) -> Reply<ComputeRanksResponse> {
        self.answer(request, |message, _| Ok(convert::rank::prepare(message, &self.limits)?)).await
    }

    async fn split_payment(
        &self,
        request: Request<SplitPaymentRequest>,
    ) -> Reply<SplitPaymentResponse> {
        self.answer(request, |message, _| Ok(convert::split::prepare(message, &self.limits)?)).await
    }
}
