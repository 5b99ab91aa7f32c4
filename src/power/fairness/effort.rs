//! How much work a weight search gets, and what that costs.

use super::annealing::CACHE_ENTRIES;
use super::board::{Board, MAX_TABLE_BYTES};
use super::counter::StepPrice;
use super::forecast::Forecast;
use super::{apportion, forecasts, trend};
use crate::budget::{Cost, Limits, rates};
use crate::power::engine::width;

/// Annealing takes this share of the limit on work.
const SEARCH_SHARE: f64 = 0.1;

/// Under a low limit it takes more, up to half of the limit, to get this much work.
const SHORT_SEARCH_NS: f64 = 6e9;

/// Every plan is tried where that takes no more than this share of the limit.
const PROOF_SHARE: f64 = 0.35;

/// A proof gets only what annealing leaves of this share of the limit.
const TOTAL_SHARE: f64 = 0.9;

/// Scanning takes this share of annealing's work besides.
const SCAN_SHARE: f64 = 0.12;

/// With fewer steps than this for each tier, the result would be little more than its start.
const MIN_STEPS_PER_TIER: f64 = 40.0;

/// A board with few plans needs no more steps of annealing than these, and these for each plan.
const SEARCH_BASE_STEPS: f64 = 2000.0;
const SEARCH_STEPS_PER_PLAN: f64 = 20.0;

/// A proof for such a board is priced in the same way, with these two numbers.
const PROOF_BASE_STEPS: f64 = 100.0;
const PROOF_STEPS_PER_PLAN: f64 = 10.0;

/// A search over totals spends as much on starting each one as on this many plans.
const PLANS_TO_START_A_TOTAL: f64 = 100.0;

/// Each total takes at least this much work, so the limit on work bounds how many are tried.
const MIN_NS_PER_TOTAL: f64 = 2e5;

/// Each chain counts its start, and each plan is counted once more as it is written.
const OVERHEAD_STEPS: f64 = 20.0;

/// The totals of votes that a search looks at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TotalsTried {
    Exactly,
    /// Any up to the one given, as with a tolerance.
    UpTo,
}

/// The most work to spend on annealing, on scanning the nearest plans, and on trying every plan.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub search_ns: f64,
    pub scan_ns: f64,
    pub proof_ns: f64,
}

impl Effort {
    /// The effort to make for `total` votes, and its price.
    pub fn new(board: &Board, total: f64, totals: TotalsTried, limits: &Limits) -> (Self, Cost) {
        let tiers = board.tiers.ascending.len();
        let limit_ns = limits.work.as_nanos() as f64;
        let step_ns = StepPrice::new(board, total / 2.0).typical_ns(board, total);
        let plans = match totals {
            TotalsTried::Exactly => plans_at_one_total(tiers, total),
            TotalsTried::UpTo => {
                (plans_at_one_total(tiers, total) + PLANS_TO_START_A_TOTAL) * total
            }
        };

        let affordable_ns = (SEARCH_SHARE * limit_ns).max(SHORT_SEARCH_NS.min(limit_ns / 2.0));
        let search_ns = affordable_ns
            .min((SEARCH_BASE_STEPS + SEARCH_STEPS_PER_PLAN * plans) * step_ns)
            .max(MIN_STEPS_PER_TIER * tiers as f64 * step_ns);
        let spare_ns = (limit_ns * TOTAL_SHARE - search_ns).max(0.0);
        let scan_ns =
            if Forecast::is_possible(board) { SCAN_SHARE * search_ns.min(spare_ns) } else { 0.0 };
        let proof_ns = (PROOF_SHARE * limit_ns)
            .min((PROOF_BASE_STEPS + PROOF_STEPS_PER_PLAN * plans) * step_ns)
            .min(spare_ns);

        let work = rates::SCALAR_STEP * (search_ns + scan_ns + proof_ns + OVERHEAD_STEPS * step_ns);
        let memory = tables_cost(board, total, totals, limit_ns);
        (
            Self { search_ns, scan_ns, proof_ns },
            work + memory + apportion::cost(&board.tiers, total),
        )
    }
}

/// About `total^(tiers-1) / ((tiers-1)! tiers!)`, and some more.
fn plans_at_one_total(tiers: usize, total: f64) -> f64 {
    let padded = total + (tiers * tiers) as f64 / 2.0;
    (1..tiers).map(|k| padded / (k * (k + 1)) as f64).product()
}

/// The price of all that a search keeps in memory.
fn tables_cost(board: &Board, total: f64, totals: TotalsTried, limit_ns: f64) -> Cost {
    /// What a chain or a shortlist holds beside its tables, for each voter.
    const THREAD_BYTES_PER_VOTER: f64 = 200.0;
    const SHARED_BYTES_PER_VOTER: f64 = 1000.0;
    /// The record of one total that was tried, less its plan.
    const BYTES_PER_TOTAL: f64 = 200.0;
    const TABLE_PADDING: f64 = 32.0;
    const WORD: f64 = 8.0;

    let voters = board.voters as f64;
    let tiers = board.tiers.ascending.len() as f64;
    let table = width::table(board.voters, total / 2.0 + TABLE_PADDING);

    // A chain has the tables of two plans, and a hash and an energy for each plan in its cache.
    let chain_bytes = THREAD_BYTES_PER_VOTER * voters + 2.0 * WORD * CACHE_ENTRIES as f64;
    let annealing = table.holding() * 2.0 + rates::THREAD_BYTE * chain_bytes;
    // A proof or a scan has a table for each tier, and a few more.
    let proof_bytes = (tiers + 3.0) * table.len * table.entry_bytes.max(WORD);
    let proving = rates::THREAD_BYTE * proof_bytes.min(2.0 * MAX_TABLE_BYTES);
    let shared = rates::SHARED_BYTE * ((SHARED_BYTES_PER_VOTER + WORD * voters) * voters);

    let mut cost = annealing + proving + shared;
    if Forecast::is_possible(board) {
        // A forecast is fitted with one table and two matrices, and keeps half of a matrix.
        let matrix_bytes = WORD * tiers * (tiers + 10.0);
        let forecasts = if totals == TotalsTried::UpTo { forecasts::max_kept(total) } else { 1.0 };
        cost = cost
            + width::table(board.voters, trend::MAX_ENTRIES).holding()
            + rates::THREAD_BYTE * (2.0 * matrix_bytes)
            + rates::SHARED_BYTE * (forecasts * matrix_bytes);
    }
    if totals == TotalsTried::UpTo {
        let tried = total.min(limit_ns / MIN_NS_PER_TOTAL);
        cost = cost + rates::SHARED_BYTE * ((BYTES_PER_TOTAL + 2.0 * WORD * tiers) * tried);
    }
    cost
}
