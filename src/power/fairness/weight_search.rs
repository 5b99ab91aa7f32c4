//! Fairer whole-number weights for the quota as written.

use super::annealing::{Chain, REMEMBERED, Stage};
use super::board::{Board, Weights};
use super::counter::{Table, Tariff};
use super::proof::{self, Proof};
use super::shortlist::Shortlist;
use super::target::Target;
use super::tiers::Tiers;
use super::{fewest_votes, proposal};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::decimal::write_short;
use crate::error::{Error, Result};
use crate::power::engine::counts::Counts;
use crate::power::engine::width::{self, Count, with_count};
use crate::power::model::{Game, MOST_WIDE_VOTERS, Threshold};
use crate::power::report::{Plan, Report};
use crate::power::request::WeightSearch;
use crate::power::warning::Warning;

/// A search takes this share of the limit on work. Under a low limit it takes more: up to half of
/// it, to reach the second figure.
const SHARE_OF_LIMIT: f64 = 0.1;
const SHORT_NS: f64 = 6e9;

/// Every plan is tried where that takes no more than this share of the limit.
const PROOF_SHARE_OF_LIMIT: f64 = 0.35;

/// With fewer steps than this for each tier, the result would be little more than its start.
const FEWEST_STEPS_PER_TIER: f64 = 40.0;

/// Chains run side by side. Short ones find little, so a small budget goes to fewer.
const MOST_CHAINS: usize = 16;
const STEPS_PER_CHAIN: f64 = 100_000.0;

pub(super) struct WeightJob {
    board: Board,
    /// Each voter's weight if it is to be kept, and zero for a district.
    kept: Vec<usize>,
    /// Plans to start from: one near the target shares, and the present one if it is allowed.
    starts: Vec<Weights>,
    effort: Effort,
    tolerance: Option<f64>,
    warning: Option<Warning>,
}

/// The most work to spend on annealing, and on trying every plan.
#[derive(Clone, Copy)]
struct Effort {
    search_ns: f64,
    proof_ns: f64,
}

impl WeightJob {
    pub fn new(
        wanted: &WeightSearch,
        tolerance: Option<f64>,
        game: &Game,
        target: &Target,
        limits: &Limits,
    ) -> Result<(Self, Cost)> {
        const ADVICE: &str = "hand out fewer votes, or use fewer voters";
        if game.voters() > MOST_WIDE_VOTERS {
            limits.check(&Cost::HOPELESS, ADVICE)?;
        }
        let cap =
            wanted.most_votes_each.map_or(usize::MAX, |cap| cap.try_into().unwrap_or(usize::MAX));
        if cap == 0 {
            return Err(Error::invalid(
                "fairness.weight_search.most_votes_each",
                "is 0; give at least 1",
            ));
        }
        let (tiers, kept) = (Tiers::new(target, cap), kept_weights(game, target)?);
        let fixed = kept.iter().sum::<u128>();
        let total = votes_to_hand_out(wanted, game, fixed + tiers.districts_from(0) as u128)?;
        let total = total.min(fixed + cap as u128 * tiers.districts_from(0) as u128);
        let (quota, measure, voters) = (game.quota.clone(), target.measure, game.voters());
        let mut board = Board { tiers, fixed: Vec::new(), quota, measure, voters };
        let (effort, cost) = price(&board, total as f64, tolerance.is_some(), limits);
        limits.check(&cost, ADVICE)?;

        let kept: Vec<usize> = kept.into_iter().map(|weight| weight as usize).collect();
        board.fixed.extend(kept.iter().filter(|&&weight| weight > 0));
        let start = board.tiers.apportion((total - fixed) as usize);
        let votes = board.tiers.total(&start);
        let (quota, total) = board.quota(votes);
        if quota > total {
            let problem = format_args!("is above the {total} votes to hand out");
            return Err(Error::invalid("quota", problem));
        }
        let is_new_total = whole(game.rule().total(), game.places) != Some(total as u128);
        let warning = (is_new_total && !game.quota.is_share).then(|| {
            let percent = |part: f64, whole: f64| 100.0 * part / whole.max(1.0);
            Warning::QuotaShareChanges {
                present_percent: percent(game.rule().quota as f64, game.rule().total() as f64),
                new_percent: percent(quota as f64, total as f64),
            }
        });
        let present =
            present_plan(&board.tiers, game).filter(|plan| board.tiers.total(plan) == votes);
        let starts = std::iter::once(start).chain(present).collect();
        Ok((Self { board, kept, starts, effort, tolerance, warning }, cost))
    }

    pub fn add_to(&self, report: &mut Report, target: &Target, workers: &Workers) -> Result<()> {
        let (board, Effort { search_ns, proof_ns }) = (&self.board, self.effort);
        let (shortlist, is_proved) = match self.tolerance {
            None => fairest(board, &self.starts, self.effort, workers)?,
            Some(tolerance) => {
                let plan = fewest_votes::find(
                    board,
                    board.tiers.total(&self.starts[0]),
                    tolerance,
                    0.9 * search_ns,
                    workers,
                )?;
                fairest(
                    board,
                    &[plan],
                    Effort { search_ns: 0.1 * search_ns, proof_ns: proof_ns / 10.0 },
                    workers,
                )?
            }
        };
        let is_short =
            self.tolerance.zip(shortlist.best()).is_some_and(|(tolerance, best)| best > tolerance);
        if is_short {
            report.warn(Warning::ToleranceNotMet);
        }
        for (_, weights) in &shortlist.places {
            if let Some(plan) = self.write(weights, target, workers)? {
                report.plans.push(plan);
            }
        }
        if let Some(best) = report.plans.first_mut() {
            best.proved_fairest = is_proved;
        }
        if let Some(warning) = self.warning {
            report.warn(warning);
        }
        Ok(())
    }

    /// Writes out the plan that has one weight for each tier.
    fn write(&self, plan: &[usize], target: &Target, workers: &Workers) -> Result<Option<Plan>> {
        let mut weights = self.kept.clone();
        for (tier, &weight) in self.board.tiers.ascending.iter().zip(plan) {
            for &voter in &tier.voters {
                weights[voter] = weight;
            }
        }
        let (quota, total) = self.board.quota(self.board.tiers.total(plan));
        debug_assert_eq!(weights.iter().sum::<usize>(), total, "every voter has its weight");

        let counts = with_count!(weights.len(), N => count::<N>(quota, &weights));
        let weights = weights.into_iter().map(|weight| weight as u128).collect();
        proposal::write(&Threshold { quota: quota as u128, weights }, 0, &counts, target, workers)
    }
}

/// Counts one plan afresh. Its quota is from 1 to its total.
fn count<N: Count>(quota: usize, weights: &[usize]) -> Counts {
    let blocking = weights.iter().sum::<usize>() + 1 - quota;
    let mut ascending = weights.to_vec();
    ascending.sort_unstable();
    let mut table = Table::<N>::new(quota.min(blocking));
    table.fill(&ascending);
    width::read_counts(table.at_most(), weights, blocking < quota)
}

/// The fairest plans at the total that all of `starts` have, and whether the first is proved so.
fn fairest(
    board: &Board,
    starts: &[Weights],
    effort: Effort,
    workers: &Workers,
) -> Result<(Shortlist<Weights>, bool)> {
    let mut shortlist = Shortlist::EMPTY;
    // The fairer the plan to beat, the fewer are left to try.
    for share in [0.02, 0.98] {
        shortlist.merge(anneal(board, Stage::Explore, starts, share * effort.search_ns, workers)?);
        let Some(to_beat) = shortlist.best() else { break };
        let proof = Proof::new(board, board.tiers.total(&starts[0]), to_beat);
        if proof.work_ns().is_some_and(|work_ns| work_ns <= effort.proof_ns) {
            shortlist.merge(proof.run(workers)?);
            return Ok((shortlist, true));
        }
    }
    // The work that was set aside for a proof pays for this.
    if let Some((_, best)) = shortlist.places.first().cloned() {
        let work_ns = effort.proof_ns.min(0.1 * effort.search_ns);
        shortlist.merge(anneal(board, Stage::Polish, &[best], work_ns, workers)?);
    }
    Ok((shortlist, false))
}

/// Runs chains side by side, at the total that all of `starts` have.
fn anneal(
    board: &Board,
    stage: Stage,
    starts: &[Weights],
    work_ns: f64,
    workers: &Workers,
) -> Result<Shortlist<Weights>> {
    let votes = board.tiers.total(&starts[0]) as f64;
    let steps = work_ns / Tariff::new(board, votes / 2.0).typical_ns(board, votes);
    let chains = ((steps / STEPS_PER_CHAIN) as usize).clamp(2, MOST_CHAINS).next_multiple_of(2);
    let chain = |i: usize| Chain {
        stage,
        start: starts.get(i).unwrap_or(&starts[0]),
        seed: i as u64,
        work_ns: work_ns / chains as f64,
    };
    let mut shortlist = Shortlist::EMPTY;
    workers
        .map(0..chains, |i| chain(i).run(board, workers))?
        .into_iter()
        .for_each(|other| shortlist.merge(other));
    Ok(shortlist)
}

/// The effort to make, and its price.
fn price(board: &Board, total: f64, is_ceiling: bool, limits: &Limits) -> (Effort, Cost) {
    let (tiers, limit_ns) = (board.tiers.ascending.len(), limits.work.as_nanos() as f64);
    let step_ns = Tariff::new(board, total / 2.0).typical_ns(board, total);
    // A tiny board has few plans: about total^(tiers-1) / ((tiers-1)! tiers!), and some more.
    let plans: f64 =
        (1..tiers).map(|k| (total + (tiers * tiers) as f64 / 2.0) / (k * (k + 1)) as f64).product();
    let plans = if is_ceiling { (plans + 100.0) * total } else { plans };
    let affordable_ns = (SHARE_OF_LIMIT * limit_ns).max(SHORT_NS.min(limit_ns / 2.0));
    let work_ns = affordable_ns
        .min((2000.0 + 20.0 * plans) * step_ns)
        .max(FEWEST_STEPS_PER_TIER * tiers as f64 * step_ns);

    let (voters, table) = (board.voters as f64, width::table(board.voters, total / 2.0 + 32.0));
    let held = rates::THREAD_BYTE * (200.0 * voters + 16.0 * REMEMBERED as f64)
        + rates::SHARED_BYTE * ((1000.0 + 8.0 * voters) * voters);
    let capping = (rates::SHARED_BYTE * 16.0 + rates::SCALAR_STEP * tiers as f64)
        * if board.tiers.cap < usize::MAX { total } else { 0.0 };
    let proof_ns = (PROOF_SHARE_OF_LIMIT * limit_ns)
        .min((100.0 + 10.0 * plans) * step_ns)
        .min((limit_ns * 0.9 - work_ns).max(0.0));
    let proving = rates::THREAD_BYTE
        * ((tiers + 3) as f64 * table.len * table.entry_bytes.max(8.0))
            .min(2.0 * proof::MOST_BYTES);
    let racing = rates::SHARED_BYTE
        * if is_ceiling { (200.0 + 16.0 * tiers as f64) * total.min(limit_ns / 1e6) } else { 0.0 };
    // Each chain counts its start, and each plan is counted once more as it is written.
    let work = rates::SCALAR_STEP * (work_ns + proof_ns + 20.0 * step_ns);
    (
        Effort { search_ns: work_ns, proof_ns },
        work + table.holding() * 2.0 + proving + racing + capping + held,
    )
}

/// The total that was asked for, or else the present one. It must reach `fewest`.
fn votes_to_hand_out(wanted: &WeightSearch, game: &Game, fewest: u128) -> Result<u128> {
    let problem = match wanted
        .total_votes
        .map(u128::from)
        .or(whole(game.rule().total(), game.places))
    {
        Some(total) if total >= fewest => return Ok(total),
        Some(total) => format!(
            "{total} votes are too few; one for each district and the rest as they are make {fewest}"
        ),
        None => "is needed, since the present total is not whole".to_owned(),
    };
    Err(Error::invalid("fairness.weight_search.total_votes", problem))
}

/// Units of `10^-places` as whole votes, if they are.
fn whole(units: u128, places: u32) -> Option<u128> {
    match 10u128.checked_pow(places) {
        Some(unit) => units.is_multiple_of(unit).then_some(units / unit),
        None => (units == 0).then_some(0),
    }
}

fn kept_weights(game: &Game, target: &Target) -> Result<Vec<u128>> {
    let kept = |(i, (&units, &(people, _))): (usize, (&u128, &(u128, u32)))| {
        whole(if people > 0 { 0 } else { units }, game.places).ok_or_else(|| {
            let weight = write_short(units, game.places);
            let problem = format_args!(
                "{weight} is not whole, and a voter with no population keeps its weight"
            );
            let entry = game.headcounts.spell_out(Vec::from_iter(0..game.entries))[i];
            Error::invalid(format_args!("weights[{entry}]"), problem)
        })
    };
    game.rule().weights.iter().zip(&target.populations).enumerate().map(kept).collect()
}

/// The present weights of the tiers, if they are within the limits on a plan.
fn present_plan(tiers: &Tiers, game: &Game) -> Option<Vec<usize>> {
    let weights = &game.rule().weights;
    let mut plan = Vec::new();
    for tier in &tiers.ascending {
        let units = weights[tier.voters[0]];
        let weight = u32::try_from(whole(units, game.places)?).ok()? as usize;
        let is_level = tier.voters.iter().all(|&voter| weights[voter] == units);
        plan.push(
            (is_level && (plan.last().copied().unwrap_or(1)..=tiers.cap).contains(&weight))
                .then_some(weight)?,
        );
    }
    Some(plan)
}
