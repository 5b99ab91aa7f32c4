//! Fairer whole-number weights for the quota as written.

use super::board::{Board, Weights};
use super::counter::PaddedTable;
use super::effort::{Effort, TotalsTried};
use super::fewest_votes::{self, Fewest};
use super::one_total::{Found, fairest};
use super::proposal;
use super::ranges::VoteLimits;
use super::target::Target;
use super::tiers::Tiers;
use crate::budget::{Cost, Limits, Workers};
use crate::decimal::{Decimal, write_short};
use crate::error::{Error, Result, quoted};
use crate::power::engine::counts::Counts;
use crate::power::engine::width::{self, Count, with_count};
use crate::power::model::{Game, MAX_WIDE_VOTERS, Threshold};
use crate::power::report::{Plan, Report};
use crate::power::request::{Goal, WeightSearch};
use crate::power::warning::Warning;

/// With a tolerance, this share of the work finds the total.
const FINDING_TOTAL_SHARE: f64 = 0.9;

/// The fairest plans at that total then get this share, or less if finding it took less.
const AT_TOTAL_SHARE: f64 = 0.1;

pub(super) struct WeightJob {
    board: Board,
    /// Each voter's weight if it is to be kept, and zero for a district.
    kept: Vec<usize>,
    /// The votes to hand out to the districts. The limits may allow only fewer.
    max_votes: usize,
    /// The present plan, if it is within the limits.
    present: Option<Weights>,
    effort: Effort,
    tolerance: Option<f64>,
    /// The field to name if every plan gives a veto.
    veto_field: &'static str,
}

impl WeightJob {
    pub fn new(
        wanted: &WeightSearch,
        goal: &Goal,
        game: &Game,
        target: &Target,
        limits: &Limits,
    ) -> Result<(Self, Cost)> {
        const ADVICE: &str = "hand out fewer votes, or use fewer voters";
        let tolerance = parse_tolerance(goal.tolerance.as_deref(), "fairness.tolerance")?;
        if game.voters() > MAX_WIDE_VOTERS {
            limits.check(&Cost::HOPELESS, ADVICE)?;
        }
        let tiers = Tiers::new(target);
        let districts = tiers.districts_from(0) as u128;
        let kept = kept_weights(game, target)?;
        let vote_limits = vote_limits(wanted, goal, game, &tiers, &kept)?;
        let fixed = kept.iter().sum::<u128>();
        let total = votes_to_hand_out(wanted, game, fixed, districts)?;
        let total = total.min(fixed + vote_limits.max_votes as u128 * districts);
        check_quota(game, total)?;

        // The price comes first: only an affordable total is known to fit a `usize`.
        let mut board = Board {
            tiers,
            fixed: Vec::new(),
            quota: game.quota.clone(),
            measure: target.measure,
            voters: game.voters(),
            limits: vote_limits,
        };
        let totals = if tolerance.is_some() { TotalsTried::UpTo } else { TotalsTried::Exactly };
        let (effort, cost) = Effort::new(&board, total as f64, totals, limits);
        limits.check(&cost, ADVICE)?;

        let kept: Vec<usize> = kept.into_iter().map(|weight| weight as usize).collect();
        board.fixed.extend(kept.iter().filter(|&&weight| weight > 0));
        let max_votes = (total - fixed) as usize;
        let present = present_plan(&board.tiers, game).filter(|plan| board.allows(plan));
        let veto_field =
            if wanted.no_veto { "fairness.weight_search.no_veto" } else { "fairness.allow_veto" };
        Ok((Self { board, kept, max_votes, present, effort, tolerance, veto_field }, cost))
    }

    pub fn add_to(
        &self,
        report: &mut Report,
        game: &Game,
        target: &Target,
        workers: &Workers,
    ) -> Result<()> {
        let Some(start) = self.board.apportion(1..=self.max_votes, workers)? else {
            return Err(self.explain_limits(workers)?);
        };
        let votes = self.board.tiers.total(&start);
        let (_, total) = self.board.quota(votes);
        check_quota(game, total as u128)?;

        let Found { shortlist, is_proved } = self.search(start, workers)?;
        let is_short =
            self.tolerance.zip(shortlist.best()).is_some_and(|(tolerance, best)| best > tolerance);
        if is_short {
            report.warn(Warning::ToleranceNotMet);
        }
        for (_, weights) in &shortlist.entries {
            if let Some(plan) = self.write(weights, target, workers)? {
                report.plans.push(plan);
            }
        }
        if let Some(best) = report.plans.first_mut() {
            best.proved_fairest = is_proved;
        }
        if report.plans.is_empty() {
            self.explain_no_plan(report, votes);
        }
        Ok(())
    }

    /// The error for a search in which no total has a plan within the limits.
    fn explain_limits(&self, workers: &Workers) -> Result<Error> {
        let limits = self.board.limits;
        let votes = self.max_votes;
        let (quota, total) = self.board.quota(votes);
        let relaxed = Board { limits: limits.allowing_vetoes(), ..self.board.clone() };
        if relaxed.apportion(1..=votes, workers)?.is_none() {
            let problem = format_args!(
                "no plan of up to {total} votes keeps every share of the votes this close to its \
                 target; allow more votes or a wider tolerance"
            );
            return Ok(Error::invalid("fairness.vote_tolerance", problem));
        }

        let spare = total - quota;
        let rule = format!(
            "a motion needs {quota} of {total} votes, so a voter with more than {spare} can block it"
        );
        let cause = if spare == 0 {
            "a motion needs all of the votes, so every voter can block it".to_owned()
        } else if limits.kept_without_veto > spare {
            format!("{rule}, and a voter with no population keeps its {}", limits.kept_without_veto)
        } else if limits.vote_tolerance.is_some() {
            format!("{rule}, and no plan within the vote tolerance avoids that")
        } else {
            format!("{rule}, and the districts cannot share their {votes} with so few each")
        };
        Ok(Error::invalid(self.veto_field, format_args!("every plan gives a veto: {cause}")))
    }

    /// The districts are powerless where every motion passes, or where the kept votes decide it.
    fn explain_no_plan(&self, report: &mut Report, votes: usize) {
        let (quota, total) = self.board.quota(votes);
        if quota == 0 {
            report.warn(Warning::NoPlanFound);
            return;
        }
        let keepers = (0..self.kept.len() as u32).filter(|&voter| self.kept[voter as usize] > 0);
        let warning = Warning::KeptVotesDecide { kept: self.kept.iter().sum(), total };
        report.warn_about(keepers.collect(), warning);
    }

    fn search(&self, start: Weights, workers: &Workers) -> Result<Found> {
        let Self { board, effort, .. } = self;
        let votes = board.tiers.total(&start);
        let Some(tolerance) = self.tolerance else {
            let mut starts = vec![start];
            starts.extend(self.present.clone().filter(|plan| board.tiers.total(plan) == votes));
            return fairest(board, &starts, *effort, workers);
        };
        let work_ns = FINDING_TOTAL_SHARE * effort.search_ns;
        let Fewest { plan, spent_ns } =
            fewest_votes::find(board, votes, tolerance, work_ns, workers)?;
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

/// Reads a tolerance such as "0.05" or "5%", if there is one.
fn parse_tolerance(text: Option<&str>, field: &str) -> Result<Option<f64>> {
    /// A deviation that is exactly the tolerance may come out this much above it.
    const ROUNDING: f64 = 1e-13;

    let Some(text) = text else { return Ok(None) };
    let (number, shift) = match text.strip_suffix('%') {
        Some(percentage) => (percentage, 2),
        None => (text, 0),
    };
    let Ok(Decimal { digits, exponent, .. }) = Decimal::parse_non_negative(number, field) else {
        let problem = format!("{} is not a number such as \"0.05\" or \"5%\"", quoted(text));
        return Err(Error::invalid(field, problem));
    };
    let nearest: f64 = format!("{digits}e{}", exponent - shift).parse().expect("that is a float");
    Ok(Some(nearest + ROUNDING))
}

/// Gathers the request's limits on each member's votes.
fn vote_limits(
    wanted: &WeightSearch,
    goal: &Goal,
    game: &Game,
    tiers: &Tiers,
    kept: &[u128],
) -> Result<VoteLimits> {
    if wanted.most_votes_each == Some(0) {
        let field = "fairness.weight_search.most_votes_each";
        return Err(Error::invalid(field, "is 0; give at least 1"));
    }
    let saturated = |votes: u128| usize::try_from(votes).unwrap_or(usize::MAX);

    let may_have_veto: Vec<bool> =
        game.rule().vetoes().map(|has_veto| has_veto || goal.allow_veto).collect();
    let highest_tier_without_veto = tiers
        .ascending
        .iter()
        .rposition(|tier| wanted.no_veto || tier.voters.iter().any(|&voter| !may_have_veto[voter]));
    let kept_without_veto = (0..kept.len()).filter(|&i| !may_have_veto[i]).map(|i| kept[i]).max();
    Ok(VoteLimits {
        max_votes: wanted.most_votes_each.map_or(usize::MAX, |cap| saturated(cap.into())),
        vote_tolerance: parse_tolerance(goal.vote_tolerance.as_deref(), "fairness.vote_tolerance")?,
        tiers_without_veto: highest_tier_without_veto.map_or(0, |tier| tier + 1),
        kept_without_veto: saturated(kept_without_veto.unwrap_or(0)),
    })
}

/// Refuses a quota that would mean something else with `new_total` votes, or be out of reach.
fn check_quota(game: &Game, new_total: u128) -> Result<()> {
    let rule = game.rule();
    let new_quota = game.quota.threshold(new_total, 0);
    if game.quota.is_share || whole(rule.total(), game.places) == Some(new_total) {
        if new_quota > new_total {
            let problem = format_args!("is above the total of {new_total} votes");
            return Err(Error::invalid("quota", problem));
        }
        return Ok(());
    }

    let votes = game.votes_needed();
    let total = write_short(rule.total(), game.places);
    // The quota may have been meant for either total.
    let mut shares = Vec::new();
    if rule.quota == rule.total() / 2 + 1 || new_quota == new_total / 2 + 1 {
        shares.push("\">50%\" for a majority".to_owned());
    }
    if rule.quota <= rule.total() {
        shares.push(format!("\"{votes}/{total}\" for its present share"));
    }
    if new_quota <= new_total {
        shares.push(format!("\"{new_quota}/{new_total}\" for that many of the new total"));
    }
    if shares.is_empty() {
        shares.push("\">50%\" or \"2/3\", for example".to_owned());
    }
    let problem = format_args!(
        "is a number of votes, but the search changes the total from {total} to {new_total}; \
         write it as a share: {}",
        shares.join(", or ")
    );
    Err(Error::invalid("quota", problem))
}

/// The total that was asked for, or else the present one. It must cover the `kept` votes, and one
/// for each of the `districts`.
fn votes_to_hand_out(
    wanted: &WeightSearch,
    game: &Game,
    kept: u128,
    districts: u128,
) -> Result<u128> {
    let min_total = kept + districts;
    let present = whole(game.rule().total(), game.places);
    let problem = match wanted.total_votes.map(u128::from).or(present) {
        Some(total) if total >= min_total => return Ok(total),
        Some(total) if kept == 0 => {
            format!("{total} votes are too few; one for each district makes {min_total}")
        }
        Some(total) => format!(
            "{total} votes are too few; voters with no population keep their {kept}, and one more \
             for each district makes {min_total}"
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

/// The present weights of the tiers, if they are whole and equal within each tier.
fn present_plan(tiers: &Tiers, game: &Game) -> Option<Weights> {
    let weights = &game.rule().weights;
    let mut plan = Vec::new();
    for tier in &tiers.ascending {
        let units = weights[tier.voters[0]];
        let weight = u32::try_from(whole(units, game.places)?).ok()? as usize;
        if tier.voters.iter().any(|&voter| weights[voter] != units) {
            return None;
        }
        plan.push(weight);
    }
    Some(plan)
}
