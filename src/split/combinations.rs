//! Which fields of a request go together.

use super::{Basis, Request, Rounding};
use crate::error::{Error, Result};

/// Refuses the first field that is set and would have no effect.
pub(super) fn check_fields_go_together(request: &Request) -> Result<()> {
    let contributions = ("contributions", !request.contributions.is_empty());
    let portions = ("portions", !request.portions.is_empty());
    let payer_portion = ("payer_portion", request.payer_portion.is_some());
    let balances = ("balances", !request.balances.is_empty());
    let expenses = ("expenses", !request.expenses.is_empty());

    if request.settle_up {
        let about_a_payment = [
            ("payment", !request.payment.is_empty()),
            payer_portion,
            ("basis", request.basis != Basis::Surplus),
            ("rounding", request.rounding != Rounding::Down),
            ("caps", !request.caps.is_empty()),
            ("minimum", request.minimum.is_some()),
        ];
        refuse_any(&about_a_payment, "settle_up", "does not go with settling up; leave it unset")?;
    } else if let Some(field) = first_set(&[balances, expenses]) {
        return Err(Error::invalid(field, "are only for settling up"));
    }
    if !request.expenses.is_empty() {
        refuse_any(
            &[contributions, balances],
            "expenses",
            "do not go with expenses; leave them unset",
        )?;
    }
    if !request.balances.is_empty() {
        refuse_any(
            &[contributions, portions],
            "balances",
            "do not go with balances; leave them unset",
        )?;
    }
    if request.basis == Basis::Contribution {
        refuse_any(&[portions, payer_portion], "basis", "applies only when the basis is SURPLUS")?;
    }
    Ok(())
}

/// Refuses the first of `fields` that is set, as a conflict with `other`.
fn refuse_any(fields: &[(&str, bool)], other: &str, problem: &str) -> Result<()> {
    match first_set(fields) {
        Some(field) => Err(Error::conflict(field, other, problem)),
        None => Ok(()),
    }
}

/// Each field comes with whether it is set.
fn first_set<'a>(fields: &[(&'a str, bool)]) -> Option<&'a str> {
    fields.iter().find(|(_, is_set)| *is_set).map(|&(field, _)| field)
}
