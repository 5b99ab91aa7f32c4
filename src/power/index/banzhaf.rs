//! The Banzhaf family and the roles. They need each voter's swings, and the winning coalitions.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::counts::{Counts, coalitions, ratio};
use crate::power::model::{Form, Game};
use crate::power::report::{Report, Role, Voter};
use crate::power::warning::Warning;

/// The price of writing the counts out.
pub(crate) fn cost(game: &Game) -> Cost {
    let (swinging, classes) = match &game.form {
        Form::Foregone => (0, 0),
        Form::Single(reduced) => (reduced.weights.len(), reduced.classes().count()),
        _ => (game.voters(), game.voters()),
    };
    let voters = game.voters() as f64;
    // The winning coalitions are one more long count to write.
    let swinging = swinging as f64 + 1.0;
    let digits = max_digits(game.voters());
    let writing = rates::COUNTED_DIGIT_PAIR * ((classes as f64 + 1.0) * digits * digits);
    let written = rates::COUNTED_VOTER * voters + rates::COUNTED_DIGIT * (swinging * digits);
    rates::REPORT_START + writing + written
}

/// The most decimal digits in a count of the coalitions of so many voters.
pub(crate) fn max_digits(voters: usize) -> f64 {
    voters as f64 * std::f64::consts::LOG10_2 + 1.0
}

pub(crate) fn report(counts: &Counts, workers: &Workers) -> Result<Report> {
    let Counts { swings, winning, .. } = counts;
    let everyone = coalitions(swings.len());
    let others = coalitions(swings.len() - 1);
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

    let mut report = Report {
        voters,
        winning_coalitions: Some(digits(winning)),
        power_to_act: ratio(winning, &everyone).unwrap_or_default(),
        ..Report::default()
    };
    if *winning == BigUint::ZERO {
        report.warn(Warning::QuotaUnreachable);
    } else if losing == BigUint::ZERO {
        report.warn(Warning::QuotaAlwaysMet);
    }
    Ok(report)
}

fn digits(count: &BigUint) -> String {
    u64::try_from(count).map_or_else(|_| count.to_string(), |short| short.to_string())
}
