//! One game and the engines chosen for it, which together give its indices.

use super::index::further::Further;
use super::index::{banzhaf, estimate, shapley_shubik};
use super::model::{Form, Game};
use super::plan::{self, Recipe};
use super::report::Report;
use super::request::{Method, Request};
use crate::budget::{Cost, Limits, Workers};
use crate::error::Result;

pub(super) struct Count {
    pub game: Game,
    pub recipe: Recipe,
    further: Option<Further>,
    shapley_shubik: bool,
    method: Method,
}

impl Count {
    /// For the request's own game, `rest` is the price of all else that the job does, and is part
    /// of the price returned. Any other game gets the request's indices only.
    pub fn new(
        game: Game,
        request: &Request,
        rest: Option<Cost>,
        limits: &Limits,
    ) -> Result<(Self, Cost)> {
        let further = Further::new(request, &game, rest.is_some())?;
        let (recipe, cost) = plan::choose(&game, request, further.as_ref(), rest, limits)?;
        let &Request { shapley_shubik, method, .. } = request;
        Ok((Self { game, recipe, further, shapley_shubik, method }, cost))
    }

    pub fn report(&self, workers: &Workers) -> Result<Report> {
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
