//! The weights that would be fair if they need not be whole, and how unfair the plans near them are.
//!
//! Near a fair plan, the [trend](super::trend) of power is almost linear in the weights. Damped
//! Newton steps find the ideal weights. The sum of a plan's squared deviations is then about a
//! quadratic form in its offsets from them, which is called the plan's distance.
//!
//! Weights here are shares of the districts' votes, so one forecast serves nearby totals. The
//! highest tier has no coordinate, since it takes whatever the others leave.

use super::board::Board;
use super::quadratic::Quadratic;
use super::trend::Trend;
use crate::budget::{Workers, rates};
use crate::error::Result;
use crate::power::request::Measure;

/// With more tiers, too many plans are about as near as the nearest for a scan to get far.
const MAX_TIERS: usize = 40;

/// With more voters, counts outgrow 64 bits and no longer go in vector lanes.
pub(super) const MAX_VOTERS: usize = 63;

const NEWTON_STEPS: usize = 10;

/// The part of a full Newton step that is taken.
const STEP_LENGTH: f64 = 0.7;

/// No step changes a weight by more than this part of it.
const LARGEST_CHANGE: f64 = 0.25;

/// A slope is measured by moving a weight this part of itself each way.
const DIFFERENCE_STEP: f64 = 0.03;

/// Moving a weight adds to the distance, as though it caused this part of the usual squared
/// deviation. Without that, a weight that changes nobody's power could wander anywhere.
const DAMPING: f64 = 0.02;

pub(super) struct Forecast {
    /// The share of the districts' votes for one voter of each tier.
    pub ideal: Vec<f64>,
    /// Of the offsets from `ideal`.
    pub distance: Quadratic,
}

impl Forecast {
    /// Whether the board has neither too few tiers for a forecast, nor too many tiers or voters.
    pub fn is_possible(board: &Board) -> bool {
        (3..=MAX_TIERS).contains(&board.tiers.ascending.len()) && board.voters <= MAX_VOTERS
    }

    /// The work of [`Self::fit`], where a forecast is possible.
    pub fn work_ns(board: &Board, votes: usize) -> Option<f64> {
        let tiers = board.tiers.ascending.len();
        if !Self::is_possible(board) {
            return None;
        }
        let counting_ns = (2 * tiers + 1) as f64 * Trend::new(board, votes).count_ns();
        let solving_ns = rates::SCALAR_STEP.work_ns * tiers.pow(3) as f64;
        Some(NEWTON_STEPS as f64 * (counting_ns + solving_ns))
    }

    /// For plans in which the districts have about `votes`. `None` if power has no trend to follow.
    pub fn fit(board: &Board, votes: usize, workers: &Workers) -> Result<Option<Self>> {
        let trend = Trend::new(board, votes);
        let mut ideal: Vec<f64> = board.tiers.ascending.iter().map(|tier| tier.share).collect();
        let mut distance = None;
        for _ in 0..NEWTON_STEPS {
            workers.check()?;
            distance = newton_step(board, &trend, &mut ideal);
            if distance.is_none() {
                break;
            }
        }
        Ok(distance.map(|distance| Self { ideal, distance }))
    }

    /// Whether the ideal weights are within their ranges, or nearly so. If not, the fairest plans
    /// are at the ends of the ranges, far from the ideal.
    pub fn holds_at(&self, board: &Board, votes: usize) -> bool {
        const SLACK: f64 = 1.02;
        let ranges = board.ranges(votes);
        self.ideal.iter().enumerate().all(|(tier, share)| {
            let weight = share * votes as f64;
            SLACK * weight.ceil() >= ranges.min[tier] as f64
                && weight <= SLACK * ranges.max[tier] as f64
        })
    }
}

/// Moves `shares` toward the ideal, and gives the distance as it is near them.
fn newton_step(board: &Board, trend: &Trend, shares: &mut [f64]) -> Option<Quadratic> {
    let tiers = &board.tiers.ascending;
    let highest = tiers.len() - 1;
    // What the highest tier gives up for each share that another gains.
    let trade = |tier: usize| tiers[tier].voters.len() as f64 / tiers[highest].voters.len() as f64;

    let plan: Vec<usize> =
        shares.iter().map(|share| ((share * trend.votes).round() as usize).max(1)).collect();
    let plan_votes = board.tiers.total(&plan) as f64;
    for (share, &weight) in shares.iter_mut().zip(&plan) {
        *share = weight as f64 / plan_votes;
    }
    let excess = trend.excess(&plan)?;

    // How each tier's excess changes with each coordinate: the Jacobian, by columns.
    let of_highest = slopes(trend, &plan, highest)?;
    let mut columns = Vec::new();
    for tier in 0..highest {
        let mut column = slopes(trend, &plan, tier)?;
        for (slope, lost) in column.iter_mut().zip(&of_highest) {
            *slope -= trade(tier) * lost;
        }
        columns.push(column);
    }

    // The normal equations of weighted least squares.
    let importance = importance(board);
    let product = |a: &[f64], b: &[f64]| -> f64 {
        importance.iter().zip(a).zip(b).map(|((importance, a), b)| importance * a * b).sum()
    };
    let damping = |tier: usize| DAMPING * importance[tier] / shares[tier].powi(2);
    let mut rows = Vec::new();
    for i in 0..highest {
        let entry =
            |j: usize| product(&columns[i], &columns[j]) + trade(i) * trade(j) * damping(highest);
        let mut row: Vec<f64> = (0..=i).map(entry).collect();
        row[i] += damping(i);
        rows.push(row);
    }
    let distance = Quadratic::new(rows)?;
    let mut step = distance.solve(columns.iter().map(|column| -product(column, &excess)).collect());
    step.push(-(0..highest).map(|tier| trade(tier) * step[tier]).sum::<f64>());

    let changes = step.iter().zip(&*shares).map(|(change, share)| change.abs() / share);
    let length = STEP_LENGTH.min(LARGEST_CHANGE / changes.fold(0.0, f64::max));
    for (share, change) in shares.iter_mut().zip(step) {
        *share += length * change;
    }
    Some(distance)
}

/// How fast each tier's excess changes with the share of one tier.
fn slopes(trend: &Trend, plan: &[usize], tier: usize) -> Option<Vec<f64>> {
    let nudge = (DIFFERENCE_STEP * plan[tier] as f64).ceil() as usize;
    let high = plan[tier] + nudge;
    let low = (plan[tier] - nudge).max(1);
    let mut nudged = plan.to_vec();
    nudged[tier] = high;
    let above = trend.excess(&nudged)?;
    nudged[tier] = low;
    let below = trend.excess(&nudged)?;

    let change = (high - low) as f64 / trend.votes;
    Some(above.iter().zip(below).map(|(above, below)| (above - below) / change).collect())
}

/// How much the square of each tier's power / target - 1 counts in the distance.
fn importance(board: &Board) -> Vec<f64> {
    let tiers = board.tiers.ascending.iter();
    match board.measure {
        Measure::WorstRelative | Measure::RelativeRange => tiers.map(|_| 1.0).collect(),
        Measure::AbsoluteRange => tiers.map(|tier| tier.share.powi(2)).collect(),
        Measure::TotalAbsolute => {
            tiers.map(|tier| (tier.share * tier.voters.len() as f64).powi(2)).collect()
        }
    }
}
