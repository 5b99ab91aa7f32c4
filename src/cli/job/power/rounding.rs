//! `--round-to`: coarser votes, which the engines that work from a table of sums can count.

use num_bigint::BigUint;

use super::voters::Voters;
use crate::cli::diagnostic::{Diagnostic, Diagnostics, Remedy};
use crate::cli::failure::Outcome;
use crate::cli::text::counted;
use crate::decimal::{Decimal, write_short};

/// The unit that is advised leaves a total of at most this many units, and over a tenth of it.
const ADVISED_TOTAL: f64 = 1e5;

/// Rounds each voter's votes to the nearest multiple of `unit`, and halves upward.
pub(super) fn apply(voters: &mut Voters, unit: &str, diagnostics: &Diagnostics) -> Outcome<()> {
    let step = Decimal::parse_non_negative(unit, "--round-to")?;
    if step.digits == 0 {
        return Err(Diagnostic::error("must be more than zero").about("--round-to").into());
    }
    let mut wiped_out = 0;
    for weights in &mut voters.weights {
        wiped_out = 0;
        for (row, weight) in weights.iter_mut().enumerate() {
            let exact = Decimal::parse_non_negative(weight, format_args!("weights[{row}]"))?;
            *weight = rounded(exact, step);
            wiped_out += usize::from(exact.digits > 0 && weight == "0");
        }
    }

    let mut cause = format!(
        "the votes are rounded to multiples of {unit}, and the figures are exact for those, not \
        for the votes as given"
    );
    if wiped_out > 0 {
        cause += &format!("; that leaves {} with none", counted(wiped_out, "voter"));
    }
    diagnostics.report(Diagnostic::warning(cause));
    Ok(())
}

fn rounded(number: Decimal, step: Decimal) -> String {
    let places = number.places().max(step.places());
    let in_units = |decimal: Decimal| {
        BigUint::from(10u8).pow(places.saturating_add_signed(decimal.exponent)) * decimal.digits
    };
    let step = in_units(step);
    let steps = (in_units(number) * 2u8 + &step) / (&step * 2u8);
    write_short(steps * step, places)
}

/// How to round these votes so that a game becomes cheaper, unless they are coarse already.
pub(super) fn remedy(voters: &Voters) -> Option<Remedy> {
    let weights = &voters.weights[0];
    // These floats only choose a unit.
    let total: f64 = weights.iter().filter_map(|weight| weight.parse::<f64>().ok()).sum();
    let exponent = (total / ADVISED_TOTAL).log10().ceil() as i32;
    let decimals = weights.iter().filter_map(|weight| Decimal::parse(weight, "").ok());
    let finest = decimals.filter(|it| it.digits > 0).map(|it| it.exponent).min()?;
    if finest >= exponent || voters.has_other_weights() {
        return None;
    }
    let unit = BigUint::from(10u8).pow(exponent.max(0).unsigned_abs());
    let unit = write_short(unit, exponent.min(0).unsigned_abs());
    Some(Remedy::set("--round-to", unit).when("rounded votes will do"))
}
