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

mod engine;
mod fairness;
mod index;
mod model;
mod plan;
mod report;
mod request;

use self::fairness::Fairness;
use self::index::further::Further;
use self::index::{banzhaf, estimate, fewest, shapley_shubik};
use self::model::{Form, Game};
use self::plan::Recipe;
pub use self::report::{
    Coalition, CoalitionList, Deviation, Interval, Plan, QuotaCurve, QuotaPoint, Report, Role,
    Voter,
};
pub use self::request::{
    CoalitionQuery, Goal, Measure, Method, QuotaSearch, Request, Rivals, Rule, Search, WeightSearch,
};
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
    game: Game,
    recipe: Recipe,
    fairness: Option<Fairness>,
    further: Option<Further>,
    shapley_shubik: bool,
    method: Method,
    pub grant: Grant,
}

impl Job {
    /// `name_bytes` is what the caller will add to the reply.
    pub fn new(request: &Request, name_bytes: usize, limits: &Limits) -> Result<Self> {
        let game = Game::new(request, limits)?;
        let fairness =
            request.fairness.as_ref().map(|goal| Fairness::new(goal, &game, limits)).transpose()?;
        let names = rates::REPLY_BYTE * name_bytes as f64;
        let rest = fairness.as_ref().map_or(names, |fairness| fairness.cost + names);
        let further = Further::new(request, &game, true)?;
        let (recipe, grant) = plan::choose(&game, request, further.as_ref(), rest, limits)?;
        let &Request { shapley_shubik, method, .. } = request;
        Ok(Self { game, recipe, fairness, further, shapley_shubik, method, grant })
    }

    pub fn solve(&self, workers: &Workers) -> Result<Report> {
        let mut report = self.indices(workers)?;
        report.quota = self.game.votes_needed();
        if self.game.is_plain() {
            fewest::add(&mut report, self.game.rule());
        }
        if let Some(fairness) = &self.fairness {
            fairness.add_to(&mut report, &self.game, self.recipe.quotas, workers)?;
        }
        let headcounts = &self.game.headcounts;
        headcounts.fold(&mut report.voters);
        for plan in &mut report.plans {
            headcounts.fold(&mut plan.weights);
            headcounts.fold(&mut plan.banzhaf);
            headcounts.fold(&mut plan.relative_deviations);
        }
        Ok(report)
    }

    fn indices(&self, workers: &Workers) -> Result<Report> {
        let Self { game, recipe, .. } = self;
        let mut counts = match (recipe.swings, &game.form) {
            (Some(engine), _) => engine.count(game, workers)?,
            (None, Form::Single(reduced)) => {
                return estimate::report(reduced, game.rule(), workers);
            }
            (None, _) => unreachable!("only a game with one rule is estimated"),
        };
        if let (Some(engine), Form::Single(reduced)) = (recipe.orders, &game.form) {
            counts.orders = Some(engine.count(reduced, workers)?);
        }
        let mut report = banzhaf::report(&counts, workers)?;
        if let Some(orders) = counts.orders.filter(|_| self.shapley_shubik) {
            shapley_shubik::add(&mut report.voters, orders);
        }
        if let Some((further, source)) = self.further.as_ref().zip(recipe.further) {
            further.add_to(&mut report, game, source, workers)?;
        }
        Ok(if self.method == Method::Estimate { estimate::from_exact(report) } else { report })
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
