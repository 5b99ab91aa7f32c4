//! SplitPayment, between the protocol and the solver.

use super::{if_set, known, padded};
use crate::budget::{Limits, Workers};
use crate::error::{Error, Result};
use crate::proto::payout::Bound;
use crate::proto::split_payment_request::{Basis, Rounding};
use crate::proto::{Expense, Payout, SplitPaymentRequest, SplitPaymentResponse, Transfer};
use crate::server::admission::{Solve, Task};
use crate::split::{self, Solution};

pub(in crate::server) fn prepare(
    message: SplitPaymentRequest,
    limits: &Limits,
) -> Result<Task<impl Solve<SplitPaymentResponse> + use<>>> {
    let request = request(message)?;
    let job = split::Job::new(&request, limits)?;
    let grant = job.grant();
    let names = request.names;
    let solve = move |workers: &Workers| {
        let split = job.solve(&names, workers)?;
        Ok(reply(split, names))
    };
    Ok(Task { grant, solve })
}

fn request(message: SplitPaymentRequest) -> Result<split::Request> {
    // The solver cannot tell these from their defaults.
    for (field, value) in [("basis", message.basis), ("rounding", message.rounding)] {
        if message.settle_up && value != 0 {
            let problem = "does not go with settling up; leave it unset";
            return Err(Error::conflict(field, "settle_up", problem));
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
        expenses: message.expenses.into_iter().map(expense).collect(),
        minimum: if_set(message.minimum),
    })
}

fn expense(expense: Expense) -> split::Expense {
    let Expense { payer, amount, sharers, parts } = expense;
    split::Expense { payer, amount, sharers, parts }
}

fn reply(split: Solution, names: Vec<String>) -> SplitPaymentResponse {
    let named = split.payouts.zip(padded(names));
    SplitPaymentResponse {
        payouts: named.map(|(part, name)| payout(part, name)).collect(),
        leftover: split.leftover,
        transfers: split.transfers.into_iter().map(transfer).collect(),
        proved_fewest: split.proved_fewest,
    }
}

fn payout(payout: split::Payout, name: String) -> Payout {
    let bound = match payout.bound {
        None => Bound::Unspecified,
        Some(split::Bound::Capped) => Bound::Capped,
        Some(split::Bound::BelowMinimum) => Bound::BelowMinimum,
    };
    Payout {
        name,
        amount: payout.amount,
        share: payout.share,
        bound: bound.into(),
        paid: payout.paid.unwrap_or_default(),
        used: payout.used.unwrap_or_default(),
    }
}

fn transfer(transfer: split::Transfer) -> Transfer {
    Transfer { sender: transfer.sender, receiver: transfer.receiver, amount: transfer.amount }
}
