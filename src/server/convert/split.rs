use super::{if_set, known, padded};
use crate::budget::{Limits, Workers};
use crate::error::{Error, Result};
use crate::proto::split_payment_request::{Basis, Rounding};
use crate::proto::{Payout, SplitPaymentRequest, SplitPaymentResponse, Transfer};
use crate::server::admission::{Solve, Task};
use crate::split::{self, Split};

pub(in crate::server) fn prepare(
    message: SplitPaymentRequest,
    limits: &Limits,
) -> Result<Task<impl Solve<SplitPaymentResponse> + use<>>> {
    let request = request(message)?;
    let job = split::Job::new(&request, limits)?;
    let (grant, names) = (job.grant(), request.names);
    let solve = move |workers: &Workers| {
        let Split { payouts, leftover, transfers, proved_fewest } = job.solve(&names, workers)?;
        let named = |(split::Payout { amount, share }, name)| Payout { name, amount, share };
        let payouts = payouts.into_iter().zip(padded(names)).map(named).collect();
        let transfer =
            |split::Transfer { sender, receiver, amount }| Transfer { sender, receiver, amount };
        Ok(SplitPaymentResponse {
            payouts,
            leftover,
            transfers: transfers.into_iter().map(transfer).collect(),
            proved_fewest,
        })
    };
    Ok(Task { grant, solve })
}

fn request(message: SplitPaymentRequest) -> Result<split::Request> {
    // The solver cannot tell these from their defaults.
    for (field, value) in [("basis", message.basis), ("rounding", message.rounding)] {
        if message.settle_up && value != 0 {
            return Err(Error::invalid(field, "does not go with `settle_up`; leave it unset"));
        }
    }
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
        settle_up: message.settle_up,
        balances: message.balances,
        minimum: if_set(message.minimum),
    })
}
