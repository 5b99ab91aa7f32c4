//! From exact parts to whole units.

use std::cmp::Reverse;

use super::bounds::Division;
use super::{CHUNK, Wide};
use crate::budget::Workers;
use crate::error::Result;

/// One contributor's part of the payment, rounded down.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub units: u128,
    remainder: Wide,
    pub share: f64,
}

pub(super) fn parts(
    division: &Division,
    count: usize,
    claim: &(impl Fn(usize) -> Wide + Sync),
    workers: &Workers,
) -> Result<Vec<Part>> {
    let of_payment = |units: u128| units as f64 / division.payment.max(1) as f64;
    let (rest, whole) = (Wide::from(division.rest), f64::from(division.claims));
    let rest_share =
        if division.rest == division.payment { 1.0 } else { of_payment(division.rest) };
    let mut parts = vec![Part::default(); count];
    workers.for_each(parts.chunks_mut(CHUNK).enumerate(), |(chunk, parts)| {
        for (i, part) in (chunk * CHUNK..).zip(parts) {
            if let Some(units) = division.fixed(i) {
                (part.units, part.share) = (units, of_payment(units));
            } else if let Some(claim) = Some(claim(i)).filter(|claim| !claim.is_zero()) {
                let (units, remainder) = (rest * claim).div_rem(division.claims);
                *part = Part {
                    units: units.to(),
                    remainder,
                    share: f64::from(claim) / whole * rest_share,
                };
            }
        }
    })?;
    Ok(parts)
}

/// Gives one more unit to each of the `leftover` largest remainders.
pub(super) fn hand_out(
    leftover: usize,
    claim: &impl Fn(usize) -> Wide,
    names: &[String],
    parts: &mut [Part],
) {
    let mut order: Vec<usize> = (0..parts.len()).collect();
    let tie = |i: usize| (Reverse(claim(i)), names.get(i), i);
    // The remainders sum to `leftover` whole units, so there are more parts than that.
    order.select_nth_unstable_by(leftover, |&a, &b| {
        parts[b].remainder.cmp(&parts[a].remainder).then_with(|| tie(a).cmp(&tie(b)))
    });
    for &i in &order[..leftover] {
        parts[i].units += 1;
    }
}
