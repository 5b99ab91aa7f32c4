//! From exact counts to shares, chances and roles.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::reduced::{Counts, coalitions};
use crate::power::report::{Report, Role, Voter};

/// The price of writing out a game in which `swinging` voters, of `classes` kinds, may have swings.
pub(crate) fn cost(voters: usize, swinging: usize, classes: usize) -> Cost {
    let (voters, swinging) = (voters as f64, swinging as f64 + 1.0);
    let digits = voters * std::f64::consts::LOG10_2 + 1.0;
    let writing = rates::COUNTED_DIGIT_PAIR * ((classes as f64 + 1.0) * digits * digits);
    let written = rates::COUNTED_VOTER * voters + rates::COUNTED_DIGIT * (swinging * digits);
    rates::REPORT_START + writing + written
}

pub(crate) fn report(counts: &Counts, workers: &Workers) -> Result<Report> {
    let Counts { swings, winning } = counts;
    let (everyone, others) = (coalitions(swings.len()), coalitions(swings.len() - 1));
    let losing = &everyone - winning;
    let all_swings: BigUint = swings.iter().sum();

    let describe = |swings: &BigUint| Voter {
        swings: Some(digits(swings)),
        banzhaf: ratio(swings, &all_swings),
        penrose: ratio(swings, &others).unwrap_or_default(),
        power_to_prevent: ratio(swings, winning),
        power_to_initiate: ratio(swings, &losing),
        role: match swings {
            _ if *swings == BigUint::ZERO => Some(Role::Dummy),
            _ if *swings == others => Some(Role::Dictator),
            _ => (swings == winning).then_some(Role::Veto),
        },
        ..Voter::default()
    };
    // Writing a long count in decimal is slow, and equal weights have equal counts.
    let mut described = BTreeMap::new();
    let mut voters = Vec::with_capacity(swings.len());
    for swings in swings {
        workers.check()?;
        voters.push(match swings.bits() {
            ..=128 => describe(swings),
            _ => described.entry(swings).or_insert_with(|| describe(swings)).clone(),
        });
    }

    let warning = if *winning == BigUint::ZERO {
        Some("The quota can never be reached, so nobody has any power.")
    } else if losing == BigUint::ZERO {
        Some("Every motion passes even with no votes, so nobody has any power.")
    } else {
        None
    };
    Ok(Report {
        voters,
        winning_coalitions: Some(digits(winning)),
        power_to_act: ratio(winning, &everyone).unwrap_or_default(),
        warnings: warning.into_iter().map(String::from).collect(),
        ..Report::default()
    })
}

fn digits(count: &BigUint) -> String {
    u64::try_from(count).map_or_else(|_| count.to_string(), |short| short.to_string())
}

/// `part / whole` as a float, however far both are beyond a float's range. Nothing over zero.
pub(crate) fn ratio(part: &BigUint, whole: &BigUint) -> Option<f64> {
    if let (Ok(part), Ok(whole)) = (u64::try_from(part), u64::try_from(whole)) {
        return (whole > 0).then(|| part as f64 / whole as f64);
    }
    let ((part, part_words), (whole, whole_words)) = (leading(part), leading(whole));
    // The scale goes on in two halves, since it can underflow where the result does not.
    let half_scale = (32.0 * (part_words - whole_words)).exp2();
    (whole > 0.0).then(|| part / whole * half_scale * half_scale)
}

/// The top two 64-bit words of a number, and how many words lie below them.
fn leading(number: &BigUint) -> (f64, f64) {
    let words = number.iter_u64_digits();
    let below = words.len().saturating_sub(2);
    let top = words.rev().take(2).fold(0, |top, word| top << 64 | u128::from(word));
    (top as f64, below as f64)
}
