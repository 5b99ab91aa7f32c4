//! Fairer whole-number weights for the quota as written.

use super::board::{Board, Weights};
use super::counter::PaddedTable;
use super::effort::{Effort, TotalsTried};
use super::fewest_votes::{self, Fewest};
use super::one_total::{Found, fairest};
use super::proposal;
use super::target::Target;
use super::tiers::Tiers;
use crate::budget::{Cost, Limits, Workers};
use crate::decimal::write_short;
use crate::error::{Error, Result};
use crate::power::engine::counts::Counts;
use crate::power::engine::width::{self, Count, with_count};
use crate::power::model::{Game, MOST_WIDE_VOTERS, Threshold};
use crate::power::report::{Plan, Report};
use crate::power::request::WeightSearch;
use crate::power::warning::Warning;

/// With a tolerance, this share of the work finds the total.
const FINDING_TOTAL_SHARE: f64 = 0.9;

/// The fairest plans at that total then get this share, or less if finding it took less.
const AT_TOTAL_SHARE: f64 = 0.1;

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
        let cap = most_votes_each(wanted)?;
        let tiers = Tiers::new(target);
        let districts = tiers.districts_from(0) as u128;
        let kept = kept_weights(game, target)?;
        let fixed = kept.iter().sum::<u128>();
        let total = votes_to_hand_out(wanted, game, fixed, districts)?;
        let total = total.min(fixed + cap as u128 * districts);

        // The price comes first: only an affordable total is known to fit a `usize`.
        let mut board = Board {
            tiers,
            fixed: Vec::new(),
            quota: game.quota.clone(),
            measure: target.measure,
            voters: game.voters(),
            most_votes_each: cap,
            no_veto: wanted.no_veto,
        };
        let totals = if tolerance.is_some() { TotalsTried::UpTo } else { TotalsTried::Exactly };
        let (effort, cost) = Effort::new(&board, total as f64, totals, limits);
        limits.check(&cost, ADVICE)?;

        let kept: Vec<usize> = kept.into_iter().map(|weight| weight as usize).collect();
        board.fixed.extend(kept.iter().filter(|&&weight| weight > 0));
        let start = first_plan(&board, (total - fixed) as usize)?;
        let votes = board.tiers.total(&start);
        let (quota, total) = board.quota(votes);
        let warning = changed_share(game, quota, total);

        let mut starts = vec![start];
        if let Some(present) = present_plan(&board.tiers, board.cap(votes), game)
            && board.tiers.total(&present) == votes
        {
            starts.push(present);
        }
        Ok((Self { board, kept, starts, effort, tolerance, warning }, cost))
    }

    pub fn add_to(&self, report: &mut Report, target: &Target, workers: &Workers) -> Result<()> {
        let Found { shortlist, is_proved } = self.search(workers)?;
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
        if report.plans.is_empty() {
            self.explain_no_plan(report);
        }
        Ok(())
    }

    /// The districts are powerless where every motion passes, or where the kept votes decide it.
    fn explain_no_plan(&self, report: &mut Report) {
        let (quota, total) = self.board.quota(self.board.tiers.total(&self.starts[0]));
        if quota == 0 {
            report.warn(Warning::NoPlanFound);
            return;
        }
        let keepers = (0..self.kept.len() as u32).filter(|&voter| self.kept[voter as usize] > 0);
        let warning = Warning::KeptVotesDecide { kept: self.kept.iter().sum(), total };
        report.warn_about(keepers.collect(), warning);
    }

    fn search(&self, workers: &Workers) -> Result<Found> {
        let Self { board, starts, effort, .. } = self;
        let Some(tolerance) = self.tolerance else {
            return fairest(board, starts, *effort, workers);
        };
        let most = board.tiers.total(&starts[0]);
        let work_ns = FINDING_TOTAL_SHARE * effort.search_ns;
        let Fewest { plan, spent_ns } =
            fewest_votes::find(board, most, tolerance, work_ns, workers)?;
        let share = AT_TOTAL_SHARE * (spent_ns / work_ns).min(1.0);
        let effort = Effort {
            search_ns: share * effort.search_ns,
            scan_ns: share * effort.scan_ns,
            proof_ns: AT_TOTAL_SHARE * effort.proof_ns,
        };
        fairest(board, &[plan], effort, workers)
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
    let mut table = PaddedTable::<N>::new(quota.min(blocking));
    table.fill(&ascending);
    width::read_counts(table.at_most(), weights, blocking < quota)
}

/// A plan near the target shares, with as many of the districts' `votes` as the limits allow.
fn first_plan(board: &Board, votes: usize) -> Result<Weights> {
    let plan = board.apportion(votes);
    let votes = plan.as_ref().map_or(votes, |plan| board.tiers.total(plan));
    let (quota, total) = board.quota(votes);
    if quota > total {
        let problem = format_args!("is above the {total} votes to hand out");
        return Err(Error::invalid("quota", problem));
    }
    if let Some(plan) = plan {
        return Ok(plan);
    }

    let cause = match total - quota {
        0 => "a motion needs all of the votes, so every voter can block it".to_owned(),
        spare => format!(
            "a motion needs {quota} of {total} votes, so a voter with more than {spare} can block \
             it, and the districts cannot share their {votes} with so few each"
        ),
    };
    let problem = format_args!("every plan gives a veto: {cause}");
    Err(Error::invalid("fairness.weight_search.no_veto", problem))
}

/// The cap on a district's votes, which is `usize::MAX` where there is none.
fn most_votes_each(wanted: &WeightSearch) -> Result<usize> {
    match wanted.most_votes_each {
        None => Ok(usize::MAX),
        Some(0) => {
            Err(Error::invalid("fairness.weight_search.most_votes_each", "is 0; give at least 1"))
        }
        Some(cap) => Ok(cap.try_into().unwrap_or(usize::MAX)),
    }
}

/// Warns where a quota that is written in votes meets another total than the present one.
fn changed_share(game: &Game, new_quota: usize, new_total: usize) -> Option<Warning> {
    let rule = game.rule();
    if game.quota.is_share || whole(rule.total(), game.places) == Some(new_total as u128) {
        return None;
    }
    let percent = |part: f64, whole: f64| 100.0 * part / whole.max(1.0);
    Some(Warning::QuotaShareChanges {
        present_percent: percent(rule.quota as f64, rule.total() as f64),
        new_percent: percent(new_quota as f64, new_total as f64),
    })
}

/// The total that was asked for, or else the present one. It must cover the `kept` votes, and one
/// for each of the `districts`.
fn votes_to_hand_out(
    wanted: &WeightSearch,
    game: &Game,
    kept: u128,
    districts: u128,
) -> Result<u128> {
    let fewest = kept + districts;
    let present = whole(game.rule().total(), game.places);
    let problem = match wanted.total_votes.map(u128::from).or(present) {
        Some(total) if total >= fewest => return Ok(total),
        Some(total) if kept == 0 => {
            format!("{total} votes are too few; one for each district makes {fewest}")
        }
        Some(total) => format!(
            "{total} votes are too few; voters with no population keep their {kept}, and one more \
             for each district makes {fewest}"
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

/// The whole weight of each voter without a population, and zero for each district.
fn kept_weights(game: &Game, target: &Target) -> Result<Vec<u128>> {
    let mut kept = vec![0; game.voters()];
    for (voter, &units) in game.rule().weights.iter().enumerate() {
        if target.populations[voter].people > 0 {
            continue;
        }
        let Some(votes) = whole(units, game.places) else {
            let weight = write_short(units, game.places);
            let problem =
                format!("{weight} is not whole, and a voter with no population keeps its weight");
            let entry = game.headcounts.spell_out(Vec::from_iter(0..game.entries))[voter];
            return Err(Error::invalid(format_args!("weights[{entry}]"), problem));
        };
        kept[voter] = votes;
    }
    Ok(kept)
}

/// The present weights of the tiers, if they are within the limits on a plan.
fn present_plan(tiers: &Tiers, cap: usize, game: &Game) -> Option<Vec<usize>> {
    let weights = &game.rule().weights;
    let mut plan = Vec::new();
    for tier in &tiers.ascending {
        let units = weights[tier.voters[0]];
        let weight = u32::try_from(whole(units, game.places)?).ok()? as usize;
        let is_level = tier.voters.iter().all(|&voter| weights[voter] == units);
        let least = plan.last().copied().unwrap_or(1);
        if !is_level || !(least..=cap).contains(&weight) {
            return None;
        }
        plan.push(weight);
    }
    Some(plan)
}
