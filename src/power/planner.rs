//! Decides, before any work, how a body's power will be found and what that will cost.

use std::time::Duration;

use super::engine::estimate;
use super::index::banzhaf;
use super::model::game::Game;
use super::model::reduced::Reduced;
use super::report::{Report, Role};
use super::request::{Method, Request};
use super::several::{Several, ShapleyEngine};
use super::single::Counting;
use crate::budget::{Cost, Limits, Workers};
use crate::error::{Error, Result};

/// A game that can be counted this quickly is counted even for an estimate, which takes longer.
const QUICKER_THAN_ESTIMATING: Duration = Duration::from_millis(100);

pub(super) enum Recipe {
    Single { counting: Counting, shapley_shubik: Option<ShapleyEngine> },
    Several { engine: Several, shapley_shubik: bool },
    CountedEstimate(Counting),
    Estimate(Reduced),
}

/// A recipe, its price, and what to tell a caller for whom that is too much.
pub(super) struct Quote {
    pub recipe: Recipe,
    pub cost: Cost,
    pub advice: &'static str,
}

/// `rest` is the price of all else that the job does.
pub(super) fn plan(body: &Game, request: &Request, rest: Cost, limits: &Limits) -> Result<Quote> {
    let searches = request.fairness.as_ref().is_some_and(|goal| goal.search.is_some());
    let exact_only = body.has_several_rules() || request.shapley_shubik || searches;
    if exact_only && request.method == Method::Estimate {
        return Err(Error::invalid(
            "method",
            "ESTIMATE cannot serve several rules, further indices or a search",
        ));
    }
    let voters = body.rule().weights.len();
    let quote = |recipe, cost: Cost, advice| Ok(Quote { recipe, cost: cost + rest, advice });

    if body.has_several_rules() {
        let (engine, cost) = Several::plan(&body.ways, limits);
        let recipe = Recipe::Several { engine, shapley_shubik: request.shapley_shubik };
        let advice = "use fewer voters, or one list of smaller weights beside head counts";
        return quote(recipe, cost + banzhaf::cost(voters, voters, voters), advice);
    }

    let (counting, cost) = Counting::plan(body.rule(), limits);
    let fits = limits.allow(&(cost + rest));
    let is_quick = fits && cost.work_ns <= QUICKER_THAN_ESTIMATING.as_nanos() as f64;
    let advice_on_estimates = "leave out the smallest voters, or raise the server's limit";
    match (counting, request.method) {
        (Counting::Contested(game, engine), _) if request.shapley_shubik => {
            let (shapley, more) = ShapleyEngine::plan(&game, limits);
            let counting = Counting::Contested(game, engine);
            let advice = "leave out the Shapley-Shubik index, or round the weights to fewer digits";
            let cost = cost.then(more);
            quote(Recipe::Single { counting, shapley_shubik: Some(shapley) }, cost, advice)
        }
        (Counting::Contested(game, _), method)
            if method == Method::Estimate && !is_quick
                || method == Method::Auto && !fits && !exact_only =>
        {
            let cost = estimate::cost(&game, voters);
            quote(Recipe::Estimate(game), cost, advice_on_estimates)
        }
        (counting, Method::Estimate) => {
            quote(Recipe::CountedEstimate(counting), cost, advice_on_estimates)
        }
        (counting, _) => {
            let advice = match searches {
                true => "use fewer voters, or round the weights to fewer digits",
                false => {
                    "set `method` to AUTO (--method auto) for an estimate with bounds, or round the weights"
                }
            };
            let shapley_shubik = request.shapley_shubik.then_some(ShapleyEngine::Halves);
            quote(Recipe::Single { counting, shapley_shubik }, cost, advice)
        }
    }
}

impl Recipe {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Single { shapley_shubik: Some(ShapleyEngine::Quadrature), .. } => "quadrature",
            Self::Single { shapley_shubik: Some(ShapleyEngine::Halves), .. } => "halves-by-size",
            Self::Single { counting, .. } | Self::CountedEstimate(counting) => counting.name(),
            Self::Several { engine, .. } => engine.name(),
            Self::Estimate(_) => "estimate",
        }
    }

    pub fn follow(&self, body: &Game, workers: &Workers) -> Result<Report> {
        let (counts, orders) = match self {
            Self::Estimate(game) => return estimate::report(game, body.rule(), workers),
            Self::CountedEstimate(counting) => {
                return banzhaf::report(&counting.count(workers)?, workers)
                    .map(estimate::from_exact);
            }
            Self::Several { engine, shapley_shubik } => {
                let joint = engine.count(workers)?;
                (joint.counts, shapley_shubik.then_some(joint.shapley_shubik))
            }
            Self::Single { counting, shapley_shubik } => {
                let orders = shapley_shubik.map(|shapley| match counting {
                    Counting::Contested(game, _) => shapley.indices(game, workers),
                    Counting::Foregone { voters, .. } => Ok(vec![0.0; *voters]),
                });
                (counting.count(workers)?, orders.transpose()?)
            }
        };
        let mut report = banzhaf::report(&counts, workers)?;
        for (voter, index) in report.voters.iter_mut().zip(orders.into_iter().flatten()) {
            // The swings are exact, so they overrule any rounding in the index.
            voter.shapley_shubik = Some(match voter.role {
                Some(Role::Dummy) => 0.0,
                Some(Role::Dictator) => 1.0,
                _ => index,
            });
        }
        Ok(report)
    }
}
