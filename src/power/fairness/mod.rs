//! How far power is from population, and the search for a plan that brings them closer.

mod annealing;
mod quota_search;
mod shortlist;
mod sweep;
mod target;
mod tiers;
mod weight_search;

use self::quota_search::QuotaJob;
use self::target::Target;
use self::weight_search::WeightJob;
use super::model::game::Game;
use super::report::Report;
use super::request::{Goal, Measure, Search};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::{Error, Result};

/// A goal that has been checked and priced.
pub(super) struct Fairness {
    target: Target,
    measure: Option<Measure>,
    search: Option<SearchJob>,
    pub cost: Cost,
}

enum SearchJob {
    Quota(QuotaJob),
    Weights(WeightJob),
}

impl Fairness {
    pub fn new(goal: &Goal, game: &Game, limits: &Limits) -> Result<Self> {
        let target = Target::new(goal, game, limits)?;
        if goal.search.is_some() && game.has_several_rules() {
            return Err(Error::invalid("fairness", "a search needs a single rule"));
        }
        let (search, cost) = match &goal.search {
            None => (None, Cost::default()),
            Some(Search::Quota(range)) => {
                let (job, cost) = QuotaJob::new(range, game, limits)?;
                (Some(SearchJob::Quota(job)), cost + shortlist::cost(game))
            }
            Some(Search::Weights(wanted)) => {
                let (job, cost) = WeightJob::new(wanted, game, &target, limits)?;
                (Some(SearchJob::Weights(job)), cost + shortlist::cost(game))
            }
        };
        let audit = rates::AUDITED_VOTER * target.shares.len() as f64;
        Ok(Self { target, measure: goal.measure, search, cost: cost + audit })
    }

    pub fn search_name(&self) -> Option<&'static str> {
        self.search.as_ref().map(|search| match search {
            SearchJob::Quota(_) => "quota-search",
            SearchJob::Weights(_) => "weight-search",
        })
    }

    pub fn add_to(&self, report: &mut Report, game: &Game, workers: &Workers) -> Result<()> {
        self.audit(report);
        let measure = self.measure.unwrap_or_default();
        match &self.search {
            Some(SearchJob::Quota(job)) => {
                let (plans, curve) = job.run(game, &self.target, measure, workers)?;
                (report.plans, report.quota_curve) = (plans, Some(curve));
            }
            Some(SearchJob::Weights(job)) => report.plans = job.run(measure, workers)?,
            None if self.measure.is_some() => {
                report.warnings.push(
                    "`measure` has no effect without a search: an audit gives every measure."
                        .into(),
                );
            }
            None => {}
        }
        if self.search.is_some() && report.plans.is_empty() {
            report.warnings.push(
                "The search found no plan in which a voter with a population has any power.".into(),
            );
        }
        Ok(())
    }

    fn audit(&self, report: &mut Report) {
        let power: Vec<f64> =
            report.voters.iter().map(|voter| voter.banzhaf.unwrap_or(0.0)).collect();
        let among_districts = self.target.among_districts(&power);
        report.deviation = self.target.deviation(&power);
        for ((voter, &share), power) in report.voters.iter_mut().zip(&self.target.shares).zip(power)
        {
            voter.target = (share > 0.0).then_some(share);
            let measured = voter.target.filter(|_| among_districts > 0.0);
            voter.relative_deviation = measured.map(|share| power / among_districts / share - 1.0);
        }
        if report.deviation.is_none() {
            report.warnings.push(
                "No voter with a population has any power, so there are no deviations.".into(),
            );
        }
    }
}
