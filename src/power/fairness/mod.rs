//! How far power is from population, and the search for a plan that brings them closer.

mod annealing;
mod apportion;
mod board;
mod counter;
mod division;
mod double_double;
mod effort;
mod fewest_votes;
mod forecast;
mod forecasts;
mod nearest;
mod one_total;
mod proof;
mod proposal;
mod quadratic;
mod quota_search;
mod ranges;
mod shell;
mod shortlist;
mod sweep;
mod table_sweep;
mod target;
mod tiers;
mod trend;
mod weight_search;

pub(super) use self::quota_search::QuotaJob;
use self::target::Target;
use self::weight_search::WeightJob;
use super::report::{Report, Role};
use super::request::{Goal, Search};
use super::warning::Warning;
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::Result;
use crate::power::model::Game;

/// A goal that has been checked and priced.
pub(super) struct FairnessJob {
    target: Target,
    weight_search: Option<WeightJob>,
    /// The highest quota that a quota search may propose.
    max_quota: u128,
    /// Less the sweep of a quota search, which the recipe chooses.
    pub cost: Cost,
}

impl FairnessJob {
    pub fn new(goal: &Goal, game: &Game, limits: &Limits) -> Result<Self> {
        let target = Target::new(goal, game, limits)?;

        let mut cost = rates::AUDITED_VOTER * game.voters() as f64;
        if goal.search.is_some() {
            cost = cost + proposal::cost(game);
        }
        let mut weight_search = None;
        if let Some(Search::Weights(wanted)) = &goal.search {
            let (job, searching) = WeightJob::new(wanted, goal, game, &target, limits)?;
            weight_search = Some(job);
            cost = cost + searching;
        }
        let mut max_quota = u128::MAX;
        if let Some(Search::Quota(range)) = &goal.search
            && !goal.allow_veto
        {
            max_quota = quota_search::max_without_new_veto(range, game)?;
        }
        Ok(Self { target, weight_search, max_quota, cost })
    }

    pub fn add_to(
        &self,
        report: &mut Report,
        game: &Game,
        sweep: Option<QuotaJob>,
        workers: &Workers,
    ) -> Result<()> {
        self.audit(report);
        if let Some(sweep) = sweep {
            let (plans, curve) = sweep.run(game, &self.target, self.max_quota, workers)?;
            report.plans = plans;
            report.quota_curve = Some(curve);
            if report.plans.is_empty() {
                report.warn(Warning::NoPlanFound);
            }
        } else if let Some(search) = &self.weight_search {
            search.add_to(report, game, &self.target, workers)?;
        }
        self.warn_of_vetoes(report);
        Ok(())
    }

    /// Names the voters with a population who can block a motion alone under the first plan.
    fn warn_of_vetoes(&self, report: &mut Report) {
        let Some(plan) = report.plans.first() else { return };
        let mut voters = Vec::new();
        for (voter, (role, &share)) in plan.roles.iter().zip(&self.target.shares).enumerate() {
            if share > 0.0 && matches!(role, Some(Role::Veto | Role::Dictator)) {
                voters.push(voter as u32);
            }
        }
        if !voters.is_empty() {
            let warning = Warning::PlanGivesVeto { holders: voters.len() };
            report.warn_about(voters, warning);
        }
    }

    fn audit(&self, report: &mut Report) {
        let power: Vec<f64> =
            report.voters.iter().map(|voter| voter.banzhaf.unwrap_or(0.0)).collect();
        report.deviation = self.target.deviation(&power);
        let results = self.target.shares.iter().zip(self.target.relative_deviations(&power));
        for (voter, (&share, deviation)) in report.voters.iter_mut().zip(results) {
            voter.target = (share > 0.0).then_some(share);
            voter.relative_deviation = deviation;
        }
        if report.deviation.is_none() {
            report.warn(Warning::NoDistrictSwings);
        }
    }
}
