//! The Banzhaf family from estimated chances, with their bounds.

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::estimate::{self, Bounded, Chances};
use crate::power::model::{Reduced, Threshold};
use crate::power::report::{Interval, Report, Role, Voter};
use crate::power::warning::Warning;

/// `voters` includes those with no weight.
pub(crate) fn cost(game: &Reduced, voters: usize) -> Cost {
    let writing = rates::REPORT_START + rates::ESTIMATED_VOTER * voters as f64;
    estimate::cost(game).then(writing) + rates::SHARED_BYTE * (40.0 * voters as f64)
}

pub(crate) fn report(game: &Reduced, rule: &Threshold, workers: &Workers) -> Result<Report> {
    let Chances { log_scale, deciding, failing } = estimate::chances(game, workers)?;
    let deciding = game.restore_order(game.for_each_voter(deciding));
    let (scale, all) = (log_scale.exp(), deciding.iter().map(|chance| chance.point).sum::<f64>());
    // Nobody decides more often than twice the chance of failure.
    let failing = deciding.iter().fold(failing, |failing, chance| failing.max(chance.point / 2.0));
    let passing = (1.0 - failing * scale).max(0.0);
    let total = rule.total();
    let [lows, highs] = deciding
        .iter()
        .fold([0.0; 2], |[lows, highs], chance| [lows + chance.low, highs + chance.high]);
    // A share is least where the voter's own chance is least and every other is greatest.
    let share = |own: f64, others: f64| if own > 0.0 { own / (own + others.max(0.0)) } else { 0.0 };

    let voter = |(chance, &weight): (&Bounded, &u128)| {
        let unscaled = |chance: f64| {
            Some((chance * scale).min(1.0)).filter(|&p| p >= f64::MIN_POSITIVE).unwrap_or(0.0)
        };
        let floor = if weight > 0 { f64::MIN_POSITIVE } else { 0.0 };
        let per_failure = Some((chance.point / (2.0 * failing)).min(1.0));
        let per_pass = Some((chance.point * scale / (2.0 * passing)).min(1.0));
        let has_veto = total - weight < rule.quota;
        Voter {
            banzhaf: (all > 0.0).then(|| chance.point / all),
            penrose: unscaled(chance.point),
            penrose_bounds: Some(Interval {
                low: unscaled(chance.low),
                high: unscaled(chance.high).max(floor),
            }),
            banzhaf_bounds: Some(Interval {
                low: share(chance.low, highs - chance.high) * (1.0 - 1e-9),
                high: (share(chance.high, lows - chance.low) * (1.0 + 1e-9)).min(1.0),
            }),
            power_to_prevent: if game.mirrored { per_failure } else { per_pass },
            power_to_initiate: if game.mirrored { per_pass } else { per_failure },
            role: match weight {
                0 => Some(Role::Dummy),
                _ if has_veto && weight >= rule.quota => Some(Role::Dictator),
                _ => has_veto.then_some(Role::Veto),
            },
            ..Voter::default()
        }
    };
    let mut voters: Vec<Voter> = deciding.iter().zip(&rule.weights).map(voter).collect();
    if voters.iter().any(|voter| voter.role == Some(Role::Dictator)) {
        voters.iter_mut().for_each(settle_under_a_dictator);
    }
    let vanishes = voters
        .iter()
        .zip(&deciding)
        .any(|(voter, chance)| voter.penrose == 0.0 && chance.point > 1e-100);
    let mut report = Report {
        voters,
        power_to_act: if game.mirrored { (failing * scale).min(1.0) } else { passing },
        estimated: true,
        ..Report::default()
    };
    if vanishes {
        report.warn(Warning::PenroseUnderflow);
    }
    let heaviest =
        deciding.iter().max_by(|a, b| a.high.total_cmp(&b.high)).copied().unwrap_or_default();
    if game.mirrored
        && (f64::MIN_POSITIVE..0.05).contains(&scale)
        && heaviest.high > 1.2 * heaviest.low
    {
        let low = 0.99 * heaviest.low / 2.0 * scale;
        report.warn(Warning::PowerToActRough { low, high: 1.01 * scale });
    }
    Ok(report)
}

/// With a dictator nothing is left to estimate.
fn settle_under_a_dictator(voter: &mut Voter) {
    let role = voter.role.filter(|&role| role == Role::Dictator).unwrap_or(Role::Dummy);
    let power = f64::from(role == Role::Dictator);
    (voter.banzhaf, voter.power_to_prevent, voter.power_to_initiate) =
        (Some(power), Some(power), Some(power));
    (voter.penrose, voter.penrose_bounds) = (power, Some(Interval { low: power, high: power }));
    (voter.banzhaf_bounds, voter.role) = (voter.penrose_bounds, Some(role));
}

/// Presents exact figures as the estimate that was asked for, with only rounding in the bounds.
pub(crate) fn from_exact(mut report: Report) -> Report {
    for voter in &mut report.voters {
        let floor = if voter.role == Some(Role::Dummy) { 0.0 } else { f64::MIN_POSITIVE };
        let around = |figure: f64| Interval {
            low: (figure * (1.0 - 1e-14) - floor).max(0.0),
            high: (figure * (1.0 + 1e-14)).clamp(floor, 1.0),
        };
        (voter.swings, voter.penrose_bounds) = (None, Some(around(voter.penrose)));
        voter.banzhaf_bounds = voter.banzhaf.map(around);
    }
    Report { winning_coalitions: None, estimated: true, ..report }
}

#[cfg(test)]
mod tests;
