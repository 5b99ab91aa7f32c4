use super::{if_set, known, padded};
use crate::budget::{Limits, Workers};
use crate::error::Result;
use crate::proto::split_payment_request::{Basis, Rounding};
use crate::proto::{Payout, SplitPaymentRequest, SplitPaymentResponse};
use crate::server::admission::{Solve, Task};
use crate::split::{self, Split};

pub(in crate::server) fn prepare(
    message: SplitPaymentRequest,
    limits: &Limits,
) -> Result<Task<impl Solve<SplitPaymentResponse> + use<>>> {
    let request = request(message)?;
    let job = split::Job::new(&request, limits)?;
    let (grant, names) = (job.grant, request.names);
    let solve = move |workers: &Workers| {
        let Split { payouts, leftover } = job.solve(&names, workers)?;
        let named = |(split::Payout { amount, share }, name)| Payout { name, amount, share };
        let payouts = payouts.into_iter().zip(padded(names)).map(named).collect();
        Ok(SplitPaymentResponse { payouts, leftover })
    };
    Ok(Task { grant, solve })
}

fn request(message: SplitPaymentRequest) -> Result<split::Request> {
    Ok(split::Request {
        contributions: message.contributions,
        payment: message.payment,
        names: message.names,
        basis: match known(message.basis, "basis")? {
            Basis::Unspecified | Basis::Surplus => split::Basis::Surplus,
            Basis::Contribution => split::Basis::Contribution,
        },
        rounding: match known(message.rounding, "rounding")? {
            Rounding::Unspecified | Rounding::Down => split::Rounding::Down,
            Rounding::LargestRemainder => split::Rounding::LargestRemainder,
        },
        decimals: message.decimals,
        portions: message.portions,
        payer_portion: if_set(message.payer_portion),
        caps: message.caps,
        minimum: if_set(message.minimum),
    })
}
