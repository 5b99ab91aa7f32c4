//! From exact parts to whole units.

use std::cmp::Reverse;

use super::bounds::{Bounds, Division, Fixed};
use super::{Bound, Wide};
use crate::budget::Workers;
use crate::error::Result;

/// One contributor's part of the payment, rounded down.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub units: u128,
    pub share: f64,
    pub bound: Option<Bound>,
}

pub(super) fn parts(
    division: &Division,
    count: usize,
    claim: &(impl Fn(usize) -> Wide + Sync),
    workers: &Workers,
) -> Result<Vec<Part>> {
    let share_of_payment = |units: u128| units as f64 / division.payment.max(1) as f64;
    let rest = Wide::from(division.rest);
    let has_sharers = !division.claims.is_zero();
    let all_claims = f64::from(division.claims);
    // A payment of zero is still shared in proportion.
    let rest_share =
        if division.rest == division.payment { 1.0 } else { share_of_payment(division.rest) };

    let part_of = |contributor: usize| {
        if let Some(Fixed { units, bound }) = division.fixed(contributor) {
            let share = share_of_payment(units);
            return Part { units, share, bound: Some(bound) };
        }
        if !has_sharers {
            return Part::default();
        }
        let claim = claim(contributor);
        let units = rest * claim / division.claims;
        let share = f64::from(claim) / all_claims * rest_share;
        Part { units: units.to(), share, bound: None }
    };

    workers.tabulate(count, part_of)
}

pub(super) fn total(parts: &[Part]) -> u128 {
    parts.iter().map(|part| part.units).sum()
}

/// Divides all of `units` by largest remainder. Some claim must be above zero.
pub(super) fn divide_fully<Name: Ord>(
    units: u128,
    count: usize,
    claim: &(impl Fn(usize) -> Wide + Sync),
    name: &impl Fn(usize) -> Name,
    workers: &Workers,
) -> Result<Vec<Part>> {
    let division = Bounds::default().divide(units, count, claim, workers)?;
    let mut parts = parts(&division, count, claim, workers)?;
    hand_out(&division, claim, name, &mut parts, workers)?;
    Ok(parts)
}

/// Gives the units that rounding down left over to the largest remainders, one each.
pub(super) fn hand_out<Name: Ord>(
    division: &Division,
    claim: &(impl Fn(usize) -> Wide + Sync),
    name: &impl Fn(usize) -> Name,
    parts: &mut [Part],
    workers: &Workers,
) -> Result<()> {
    let leftover = (division.payment - total(parts)) as usize;
    let remainder = |i: usize| match parts[i].bound {
        Some(_) => Wide::ZERO,
        None => Wide::from(division.rest) * claim(i) - Wide::from(parts[i].units) * division.claims,
    };
    let remainders = workers.tabulate(parts.len(), remainder)?;
    let mut order: Vec<usize> = (0..parts.len()).collect();
    let tie = |i: usize| (Reverse(claim(i)), name(i), i);
    // The remainders sum to `leftover` whole units, so there are more parts than that.
    order.select_nth_unstable_by(leftover, |&a, &b| {
        remainders[b].cmp(&remainders[a]).then_with(|| tie(a).cmp(&tie(b)))
    });
    for &i in &order[..leftover] {
        parts[i].units += 1;
    }
    Ok(())
}
