//! How far power is from population, and the search for a plan that brings them closer.

mod annealing;
mod board;
mod counter;
mod fewest_votes;
mod proof;
mod proposal;
mod quota_search;
mod shortlist;
mod sweep;
mod table_sweep;
mod target;
mod tiers;
mod weight_search;

pub(super) use self::quota_search::QuotaJob;
use self::target::Target;
use self::weight_search::WeightJob;
use super::report::Report;
use super::request::{Goal, Search};
use super::warning::Warning;
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::Result;
use crate::power::model::Game;

/// A goal that has been checked and priced.
pub(super) struct FairnessJob {
    target: Target,
    weight_search: Option<WeightJob>,
    /// Less the sweep of a quota search, which the recipe chooses.
    pub cost: Cost,
}

impl FairnessJob {
    pub fn new(goal: &Goal, game: &Game, limits: &Limits) -> Result<Self> {
        let target = Target::new(goal, game, limits)?;
        let tolerance = goal.tolerance.as_deref().map(fewest_votes::parse_tolerance).transpose()?;
        let (weight_search, searching) = match &goal.search {
            Some(Search::Weights(wanted)) => {
                Some(WeightJob::new(wanted, tolerance, game, &target, limits)?)
            }
            _ => None,
        }
        .unzip();
        let plans = goal.search.as_ref().map(|_| proposal::cost(game)).unwrap_or_default();
        let cost =
            rates::AUDITED_VOTER * game.voters() as f64 + plans + searching.unwrap_or_default();
        Ok(Self { target, weight_search, cost })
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
            let (plans, curve) = sweep.run(game, &self.target, workers)?;
            (report.plans, report.quota_curve) = (plans, Some(curve));
        } else if let Some(search) = &self.weight_search {
            search.add_to(report, &self.target, workers)?;
        } else {
            return Ok(());
        }
        if report.plans.is_empty() {
            report.warn(Warning::NoPlanFound);
        }
        Ok(())
    }

    fn audit(&self, report: &mut Report) {
        let power: Vec<f64> =
            report.voters.iter().map(|voter| voter.banzhaf.unwrap_or(0.0)).collect();
        report.deviation = self.target.deviation(&power);
        let figures = self.target.shares.iter().zip(self.target.relative_deviations(&power));
        for (voter, (&share, deviation)) in report.voters.iter_mut().zip(figures) {
            (voter.target, voter.relative_deviation) = ((share > 0.0).then_some(share), deviation);
        }
        if report.deviation.is_none() {
            report.warn(Warning::NoDistrictSwings);
        }
    }
}
