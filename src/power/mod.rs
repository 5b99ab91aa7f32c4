//! Each voter's real power in a weighted vote, and a fairer plan.
//!
//! ```
//! use reckon::Budget;
//! use reckon::power::{self, Role};
//!
//! let request = power::Request::new(">50%", [31, 31, 28, 21, 2, 2]);
//! let report = power::compute(&request, &Budget::default())?;
//! assert_eq!(report.voters[2].swing_count(), Some(16));
//! assert_eq!(report.voters[3].role, Some(Role::Dummy));
//! # Ok::<(), reckon::Error>(())
//! ```

mod blocs;
mod builder;
mod combinations;
mod engine;
mod fairness;
mod figures;
#[cfg(feature = "server")]
pub(crate) mod footprint;
mod game_job;
mod index;
mod model;
mod plan;
mod report;
mod request;
mod warning;

use self::blocs::BlocJob;
pub use self::builder::Index;
use self::fairness::FairnessJob;
use self::game_job::GameJob;
use self::index::fewest;
use self::model::Game;
#[cfg(feature = "cli")]
pub(crate) use self::model::Quota;
use self::plan::Scope;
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
    main: GameJob,
    fairness: Option<FairnessJob>,
    blocs: Option<BlocJob>,
    pub grant: Grant,
}

impl Job {
    /// `name_bytes` is what the caller will add to the reply.
    pub fn new(request: &Request, name_bytes: usize, limits: &Limits) -> Result<Self> {
        combinations::check(request)?;
        let game = Game::new(request, limits)?;
        let goal = request.fairness.as_ref();
        let fairness = goal.map(|goal| FairnessJob::new(goal, &game, limits)).transpose()?;
        let blocs = BlocJob::new(request, &game, limits)?;

        let names = rates::REPLY_BYTE * name_bytes as f64;
        let mut other_work = names;
        if let Some(fairness) = &fairness {
            other_work = other_work + fairness.cost;
        }
        if let Some(blocs) = &blocs {
            // A voter by itself lends its bloc its name, so each name may appear twice.
            other_work = other_work + blocs.cost + names;
        }

        let (main, cost) = GameJob::new(game, request, Scope::Request { other_work }, limits)?;
        let grant = plan::grant(&main.game, request, &main.recipe, &cost, limits)?;
        Ok(Self { main, fairness, blocs, grant })
    }

    pub fn solve(&self, workers: &Workers) -> Result<Report> {
        let game = &self.main.game;
        let mut report = self.main.report(workers)?;
        report.quota = game.votes_needed();
        if game.is_plain() {
            (report.fewest_to_pass, report.fewest_to_block) =
                fewest::to_pass_and_to_block(game.rule());
        }
        if let Some(blocs) = &self.blocs {
            blocs.add_to(&mut report, game, workers)?;
        }
        if let Some(fairness) = &self.fairness {
            fairness.add_to(&mut report, game, self.main.recipe.quotas, workers)?;
        }

        // So far there is a figure for each voter, but the report has one for each entry.
        let headcounts = &game.headcounts;
        headcounts.fold(&mut report.voters);
        for plan in &mut report.plans {
            headcounts.fold(&mut plan.weights);
            headcounts.fold(&mut plan.banzhaf);
            headcounts.fold(&mut plan.swings);
            headcounts.fold(&mut plan.roles);
            headcounts.fold(&mut plan.relative_deviations);
        }
        for notice in &mut report.notices {
            headcounts.fold_positions(&mut notice.voters);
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
        let within = Goal {
            tolerance: Some("5%".into()),
            search: Some(Search::Weights(WeightSearch::default())),
            ..Goal::default()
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
            Request { fairness: Some(within), ..game(15, 200) },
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
