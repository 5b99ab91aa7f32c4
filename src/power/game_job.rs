//! One game and the engines chosen for it, which together give its indices.

use super::index::coalition_job::CoalitionJob;
use super::index::{banzhaf, estimate, shapley_shubik};
use super::model::{Form, Game};
use super::plan::{self, Recipe, Scope};
use super::report::Report;
use super::request::{Method, Request};
use crate::budget::{Cost, Limits, Workers};
use crate::error::Result;

pub(super) struct GameJob {
    pub game: Game,
    pub recipe: Recipe,
    coalitions: Option<CoalitionJob>,
    shapley_shubik: bool,
    method: Method,
}

impl GameJob {
    /// Chooses the engines for a game, and gives their price.
    pub fn new(
        game: Game,
        request: &Request,
        scope: Scope,
        limits: &Limits,
    ) -> Result<(Self, Cost)> {
        let query = match scope {
            Scope::Request { .. } => request.coalitions.as_ref(),
            Scope::AmongBlocs => None,
        };
        let coalitions = CoalitionJob::new(request, query, &game)?;
        let (recipe, cost) = plan::choose(&game, request, coalitions.as_ref(), scope, limits)?;
        let &Request { shapley_shubik, method, .. } = request;
        Ok((Self { game, recipe, coalitions, shapley_shubik, method }, cost))
    }

    pub fn report(&self, workers: &Workers) -> Result<Report> {
        let Self { game, recipe, .. } = self;
        let Some(engine) = recipe.swings else {
            let Form::Single(reduced) = &game.form else {
                unreachable!("only a game with one rule is estimated")
            };
            let mut report = estimate::report(reduced, game.rule(), recipe.effort, workers)?;
            if self.shapley_shubik {
                estimate::shapley_shubik::add(&mut report.voters, reduced, recipe.effort, workers)?;
            }
            return Ok(report);
        };

        let mut counts = engine.count(game, workers)?;
        if let Some(engine) = recipe.orders
            && let Form::Single(reduced) = &game.form
        {
            counts.orders = Some(engine.count(reduced, workers)?);
        }

        let mut report = banzhaf::report(&counts, workers)?;
        if self.shapley_shubik
            && let Some(orders) = counts.orders
        {
            shapley_shubik::add(&mut report.voters, orders);
        }
        if let Some(job) = &self.coalitions
            && let Some(engine) = recipe.coalitions
        {
            job.add_to(&mut report, game, engine, workers)?;
        }
        if self.method == Method::Estimate {
            report = estimate::from_exact(report, game.rule());
        }
        Ok(report)
    }
}
