//! `--round-to`: coarser votes, which the engines that work from a table of sums can count.

use std::collections::BTreeSet;

use super::voters::Voters;
use crate::cli::arithmetic::{divide_rounded, in_units, roughly};
use crate::cli::message::{Code, Log, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::counted;
use crate::decimal::{Decimal, write_short};
use crate::proto::ComputePowerRequest;
use crate::server;

/// The totals, as powers of ten, that advice aims for in turn. A larger one is often slow to count.
const ADVISED_DIGITS: [i32; 4] = [5, 4, 3, 2];

/// Advice must leave the largest voter this many units, or it would be another game altogether.
const MIN_UNITS: f64 = 10.0;

/// Rounds each voter's votes to the nearest multiple of `unit`, and halves upward.
pub(super) fn apply(voters: &mut Voters, unit: &str, log: &Log) -> Outcome<()> {
    let step = Decimal::parse_non_negative(unit, Opt::RoundTo)?;
    if step.digits == 0 {
        return Err(Message::invalid(Opt::RoundTo, "the unit must be more than zero").into());
    }
    let mut wiped_out = BTreeSet::new();
    for weights in &mut voters.weights {
        for (row, weight) in weights.iter_mut().enumerate() {
            let exact = Decimal::parse_non_negative(weight, format_args!("weights[{row}]"))?;
            *weight = rounded(exact, step);
            if exact.digits > 0 && weight == "0" {
                wiped_out.insert(row);
            }
        }
    }

    let mut cause = format!(
        "the votes are rounded to multiples of {unit}, and the figures are exact for those, not \
        for the votes as given"
    );
    if !wiped_out.is_empty() {
        cause += &format!("; that leaves {} with none", counted(wiped_out.len(), "voter"));
    }
    log.report(Message::warning(Code::VotesRounded, cause));
    Ok(())
}

fn rounded(number: Decimal, step: Decimal) -> String {
    let places = number.places().max(step.places());
    let step = in_units(step, places);
    let steps = divide_rounded(in_units(number, places), &step);
    write_short(steps * step, places)
}

/// The finest rounding with which a request that was too costly would fit the default limits.
pub(super) fn suggestion(request: &ComputePowerRequest) -> Option<Suggestion> {
    let weights = request.weights.iter().map(|weight| Decimal::parse(weight, ""));
    let weights: Vec<Decimal> = weights.collect::<Result<_, _>>().ok()?;
    let finest = weights.iter().filter(|it| it.digits > 0).map(|it| it.exponent).min()?;

    // These floats only choose a unit.
    let sizes = || request.weights.iter().map(|weight| roughly(weight));
    let total: f64 = sizes().sum();
    let largest = sizes().fold(0.0, f64::max);
    for digits in ADVISED_DIGITS {
        let exponent = total.log10().ceil() as i32 - digits;
        if exponent <= finest || largest < MIN_UNITS * 10f64.powi(exponent) {
            continue;
        }
        let step = Decimal { negative: false, digits: 1, exponent, written_places: 0 };
        let weights = weights.iter().map(|&weight| rounded(weight, step)).collect();
        if server::fits_default_limits(ComputePowerRequest { weights, ..request.clone() }) {
            return Some(
                Suggestion::set(Opt::RoundTo, rounded(step, step))
                    .to(format_args!("round the votes to multiples of {}", rounded(step, step))),
            );
        }
    }
    None
}
