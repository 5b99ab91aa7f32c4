//! Each voter's real power in a weighted vote, and a fairer plan.
//!
//! ```
//! use reckon::Budget;
//! use reckon::power::{self, Role};
//!
//! let request = power::Request::new(">50%", [31, 31, 28, 21, 2, 2]);
//! let report = power::compute(&request, &Budget::default())?;
//! assert_eq!(report.voters[2].swings.as_deref(), Some("16"));
//! assert_eq!(report.voters[3].role, Some(Role::Dummy));
//! # Ok::<(), reckon::Error>(())
//! ```

mod blocs;
mod count;
mod engine;
mod fairness;
mod index;
mod model;
mod plan;
mod report;
mod request;
mod warning;

use self::blocs::Blocs;
use self::count::Count;
use self::fairness::Fairness;
use self::index::fewest;
use self::model::Game;
pub use self::report::{
    Bloc, Coalition, CoalitionList, Deviation, Interval, Plan, QuotaCurve, QuotaPoint, Report,
    Role, Voter,
};
pub use self::request::{
    CoalitionQuery, Goal, Measure, Method, QuotaSearch, Request, Rivals, Rule, Search, WeightSearch,
};
pub use self::warning::{Notice, NoticeReason};
use crate::budget::{Budget, Grant, Limits, Workers, rates};
use crate::error::Result;

/// Works out each voter's power.
///
/// # Errors
///
/// When the request is malformed, past a limit or too costly, or the job is cancelled.
pub fn compute(request: &Request, budget: &Budget) -> Result<Report> {
    let job = Job::new(request, 0, &budget.limits)?;
    job.solve(&job.grant.workers(&budget.cancel)?)
}

/// A request that has been checked and priced.
pub(crate) struct Job {
    count: Count,
    fairness: Option<Fairness>,
    blocs: Option<Blocs>,
    pub grant: Grant,
}

impl Job {
    /// `name_bytes` is what the caller will add to the reply.
    pub fn new(request: &Request, name_bytes: usize, limits: &Limits) -> Result<Self> {
        let game = Game::new(request, limits)?;
        let fairness =
            request.fairness.as_ref().map(|goal| Fairness::new(goal, &game, limits)).transpose()?;
        let blocs = Blocs::new(request, &game, limits)?;
        // A voter by itself lends its bloc its name.
        let names = rates::REPLY_BYTE * (name_bytes * (1 + usize::from(blocs.is_some()))) as f64;
        let rest = fairness
            .iter()
            .map(|fairness| fairness.cost)
            .chain(blocs.iter().map(|blocs| blocs.cost));
        let (count, cost) = Count::new(game, request, Some(names + rest.sum()), limits)?;
        let grant = plan::grant(&count.game, request, &count.recipe, &cost, limits)?;
        Ok(Self { count, fairness, blocs, grant })
    }

    pub fn solve(&self, workers: &Workers) -> Result<Report> {
        let (game, mut report) = (&self.count.game, self.count.report(workers)?);
        report.quota = game.votes_needed();
        if game.is_plain() {
            (report.fewest_to_pass, report.fewest_to_block) =
                fewest::to_pass_and_to_block(game.rule());
        }
        if let Some(blocs) = &self.blocs {
            blocs.add_to(&mut report, game, workers)?;
        }
        if let Some(fairness) = &self.fairness {
            fairness.add_to(&mut report, game, self.count.recipe.quotas, workers)?;
        }
        let headcounts = &game.headcounts;
        headcounts.fold(&mut report.voters);
        for plan in &mut report.plans {
            headcounts.fold(&mut plan.weights);
            headcounts.fold(&mut plan.banzhaf);
            headcounts.fold(&mut plan.swings);
            headcounts.fold(&mut plan.roles);
            headcounts.fold(&mut plan.relative_deviations);
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Cancel;

    #[test]
    fn the_report_is_the_same_on_one_thread_and_on_several() {
        let searching = |search| Some(Goal { search: Some(search), ..Goal::default() });
        let game = |voters, top: u64| {
            let mut random = fastrand::Rng::with_seed(top);
            Request::new(">50%", (0..voters).map(|_| random.u64(1..=top)))
        };
        let second_list = vec![Rule::new("40%", game(24, 77).weights)];
        for request in [
            game(200, 500),
            game(36, 1 << 50),
            Request { shapley_shubik: true, ..game(70, 300) },
            Request { also_required: vec![Rule::heads(9)], ..game(26, 1 << 50) },
            Request { also_required: second_list, ..game(24, 99) },
            Request { method: Method::Auto, ..game(90, 1 << 50) },
            Request { fairness: searching(Search::Quota(QuotaSearch::default())), ..game(40, 200) },
            Request {
                fairness: searching(Search::Weights(WeightSearch::default())),
                ..game(14, 60)
            },
        ] {
            let work = if request.fairness.is_some() { 200 } else { 60_000 };
            let limits = Limits { work: std::time::Duration::from_millis(work), ..Limits::DEFAULT };
            let job = Job::new(&request, 0, &limits).unwrap();
            let [alone, shared] =
                [1, 5].map(|threads| job.solve(&Workers::new(threads, Cancel::default())));
            assert!(alone.is_ok() && alone == shared, "{}", job.grant.engine);
        }
    }
}
