//! The one place that chooses engines. It does so before any work, from their prices.

use std::time::Duration;

use super::combinations::can_be_estimated;
use super::engine::estimate::Effort;
use super::engine::owen::OwenEngine;
use super::engine::{Engine, OrderEngine};
use super::fairness::QuotaJob;
use super::index::coalition_job::{CoalitionEngine, CoalitionJob};
use super::index::{banzhaf, estimate};
use super::model::{Form, Game};
use super::request::{Method, QuotaSearch, Request, Search};
use crate::budget::{Cost, Grant, Limits, rates};
use crate::error::{Error, Result};

/// A game that can be counted this quickly is counted even for an estimate, which takes longer.
const QUICKER_THAN_ESTIMATING: Duration = Duration::from_millis(100);

/// The engines that will answer a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Recipe {
    /// Nothing where the swings are estimated.
    pub swings: Option<Engine>,
    /// For an estimate.
    pub effort: Effort,
    /// For Shapley-Shubik, unless the engine above finds that too.
    pub orders: Option<OrderEngine>,
    /// For a quota search.
    pub quotas: Option<QuotaJob>,
    /// For Holler, Deegan-Packel, Johnston and the list of coalitions.
    pub coalitions: Option<CoalitionEngine>,
}

/// The engines that find the power of one bloc's members.
#[derive(Clone, Copy)]
pub(super) struct BlocRecipe {
    pub swings: Engine,
    /// Set where Shapley-Shubik was asked for.
    pub owen: Option<OwenEngine>,
}

/// How much of a request applies to a game.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// All of it: this is the request's own game. Its price includes the job's `other_work`.
    Request { other_work: Cost },
    /// Only the indices: the voters of this game are the request's blocs.
    AmongBlocs,
}

/// The cheapest recipe, and its price.
pub(super) fn choose(
    game: &Game,
    request: &Request,
    coalitions: Option<&CoalitionJob>,
    scope: Scope,
    limits: &Limits,
) -> Result<(Recipe, Cost)> {
    let mut recipe = Recipe::default();
    let mut other_cost = Cost::default();
    if let Scope::Request { other_work } = scope {
        other_cost = other_work;
        if let Some(Search::Quota(range)) = request.search() {
            let (job, cost) = finest_quota_search(range, game, limits)?;
            recipe.quotas = Some(job);
            other_cost = other_cost + cost;
        }
    }
    if let Some(coalitions) = coalitions {
        let (engine, cost) = limits.cheapest(coalitions.offers(game));
        recipe.coalitions = Some(engine);
        other_cost = other_cost + cost;
    }

    let writing = banzhaf::cost(game);
    let offers = Engine::offers(game).into_iter().map(|(engine, cost)| (engine, cost + writing));
    let (engine, mut cost) = limits.cheapest(offers);
    recipe.swings = Some(engine);

    // The engines for every other form of game find Shapley-Shubik along with the swings.
    if let Form::Single(reduced) = &game.form
        && request.shapley_shubik
    {
        let (engine, ordering) = limits.cheapest(OrderEngine::offers(reduced));
        recipe.orders = Some(engine);
        cost = cost.then(ordering);
        if request.method == Method::Estimate {
            // Counted figures are given bounds too.
            cost = cost + rates::ORDERS_VOTER * game.voters() as f64;
        }
    }

    let fits = limits.allow(&(cost + other_cost));
    let is_estimated = match request.method {
        Method::Exact => false,
        Method::Estimate => !fits || cost.work_ns > QUICKER_THAN_ESTIMATING.as_nanos() as f64,
        Method::Auto => !fits && can_be_estimated(request),
    };
    if let Form::Single(reduced) = &game.form
        && is_estimated
    {
        recipe.swings = None;
        recipe.orders = None;
        let price = |effort| estimate::cost(reduced, game.voters(), request.shapley_shubik, effort);
        let spare_ns = limits.work.as_micros() as f64 * 1e3 - other_cost.work_ns;
        let fitting = Effort::descending().find(|&effort| price(effort).work_ns <= spare_ns);
        recipe.effort = fitting.unwrap_or(Effort::LEAST);
        cost = price(recipe.effort);
    }
    Ok((recipe, cost + other_cost))
}

/// The cheapest of the sweeps that try the most quotas within the limits.
fn finest_quota_search(
    range: &QuotaSearch,
    game: &Game,
    limits: &Limits,
) -> Result<(QuotaJob, Cost)> {
    let offers = QuotaJob::offers(range, game, limits)?;
    let allowed = offers.iter().filter(|(_, cost)| limits.allow(cost));
    let finest_step = allowed.map(|(job, _)| job.grid.step).min();
    let is_finest = |(job, _): &(QuotaJob, _)| finest_step.is_none_or(|step| step == job.grid.step);
    Ok(limits.cheapest(offers.into_iter().filter(is_finest)))
}

/// The engines for a game whose last voters are the `members` of one bloc, and their price.
pub(super) fn within_bloc(
    game: &Game,
    members: usize,
    request: &Request,
    limits: &Limits,
) -> (BlocRecipe, Cost) {
    let (swings, mut cost) = limits.cheapest(Engine::offers(game));
    let mut recipe = BlocRecipe { swings, owen: None };
    if request.shapley_shubik {
        let (engine, ordering) = limits.cheapest(OwenEngine::offers(game, members));
        recipe.owen = Some(engine);
        cost = cost.then(ordering);
    }
    (recipe, cost + rates::FURTHER_VOTER * game.voters() as f64)
}

/// Grants the job, or refuses it with advice that suits it.
pub(super) fn grant(
    game: &Game,
    request: &Request,
    recipe: &Recipe,
    cost: &Cost,
    limits: &Limits,
) -> Result<Grant> {
    let name = match (request.search(), recipe.orders) {
        (Some(Search::Quota(_)), _) => "quota-search",
        (Some(Search::Weights(_)), _) => "weight-search",
        (None, Some(OrderEngine::Quadrature)) => "quadrature",
        (None, Some(OrderEngine::Classes)) => Engine::Classes.name(),
        (None, Some(OrderEngine::HalvesBySize)) => Engine::HalvesBySize.name(),
        (None, None) => recipe.swings.map_or("estimate", Engine::name),
    };
    if limits.allow(cost) {
        return limits.grant(name, cost, "");
    }

    let is_estimable = request.method == Method::Exact && can_be_estimated(request);
    let advice = if is_estimable {
        "use the method AUTO for an estimate with bounds"
    } else if !game.rivals().is_empty() {
        "rivals need about 30 voters or fewer; join some into one"
    } else if recipe.coalitions.is_some() {
        "for coalitions and their indices, use about 30 voters or fewer"
    } else if game.has_several_rules() {
        "use fewer voters, or a few classes of voters who are alike under every rule"
    } else if request.shapley_shubik && recipe.swings.is_some() {
        "leave out the Shapley-Shubik index"
    } else if request.search().is_some() || !request.blocs.is_empty() {
        "use fewer voters"
    } else {
        "leave out the smallest voters, or raise the server's limit"
    };
    let mut advice = advice.to_owned();
    if rounding_helps(game, request, recipe, limits) {
        advice += ", or round the weights to fewer digits";
    }
    let grant = limits.grant(name, cost, &advice);
    if is_estimable { grant.map_err(Error::estimable) } else { grant }
}

/// Whether the game would fit the limits with weights of two digits. Only the engines that keep a
/// table by weight gain from that, and their price is about in proportion to the weights.
fn rounding_helps(game: &Game, request: &Request, recipe: &Recipe, limits: &Limits) -> bool {
    const ROUNDED_HEAVIEST: f64 = 99.0;

    let weights = match &game.form {
        Form::Single(reduced) => &reduced.weights,
        Form::Sliding(sliding) => &sliding.weights,
        Form::Foregone | Form::Mixed | Form::Rivals(_) => return false,
    };
    let heaviest = weights.iter().max().map_or(0.0, |&weight| weight as f64);
    if recipe.swings.is_none() || heaviest <= ROUNDED_HEAVIEST {
        return false;
    }
    let fits_rounded =
        |cost: Cost| limits.allow(&(cost * (ROUNDED_HEAVIEST / heaviest) + banzhaf::cost(game)));
    let is_table = |engine| matches!(engine, Engine::Table | Engine::TableBySize);
    if !Engine::offers(game)
        .into_iter()
        .any(|(engine, cost)| is_table(engine) && fits_rounded(cost))
    {
        return false;
    }

    let Form::Single(reduced) = &game.form else { return recipe.coalitions.is_none() };
    let orders_fit = || {
        let mut offers = OrderEngine::offers(reduced).into_iter();
        offers.any(|(engine, cost)| engine == OrderEngine::Quadrature && fits_rounded(cost))
    };
    // About what the tables for coalitions take within the default limits, at two digits.
    let max_voters = if request.coalitions.is_some() { 60 } else { 250 };
    let coalitions_fit = recipe.coalitions.is_none() || weights.len() <= max_voters;
    coalitions_fit && (!request.shapley_shubik || orders_fit())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::power::Rule;

    fn recipe(voters: usize, top: u128, change: fn(&mut Request)) -> Option<Recipe> {
        let mut random = Rng::with_seed(5);
        let mut request = Request::new(">50%", (0..voters).map(|_| random.u128(1..=top)));
        change(&mut request);
        let game = Game::new(&request, &Limits::DEFAULT).unwrap();
        let scope = Scope::Request { other_work: Cost::default() };
        let (recipe, cost) = choose(&game, &request, None, scope, &Limits::DEFAULT).unwrap();
        Limits::DEFAULT.allow(&cost).then_some(recipe)
    }

    #[test]
    fn the_recipe_follows_the_shape_of_the_game() {
        const HUGE: u128 = 10u128.pow(15);
        let counted =
            |engine, orders| Some(Recipe { swings: Some(engine), orders, ..Recipe::default() });
        assert_eq!(recipe(1000, 1000, |_| {}), counted(Engine::Table, None));
        assert_eq!(recipe(40, 100, |_| {}), counted(Engine::Table, None));
        assert_eq!(recipe(27, 10_000_000, |_| {}), counted(Engine::Halves, None));
        assert_eq!(recipe(56, 10u128.pow(35), |_| {}), counted(Engine::Quarters, None));
        assert_eq!(recipe(200, HUGE, |_| {}), None);
        assert_eq!(
            recipe(200, HUGE, |request| request.method = Method::Auto),
            Some(Recipe::default())
        );
        assert_eq!(
            recipe(9, HUGE, |request| request.method = Method::Estimate),
            counted(Engine::Halves, None)
        );

        let orders = |request: &mut Request| request.shapley_shubik = true;
        assert_eq!(recipe(200, 100, orders), counted(Engine::Table, Some(OrderEngine::Quadrature)));
        assert_eq!(
            recipe(20, HUGE, orders),
            counted(Engine::Halves, Some(OrderEngine::HalvesBySize))
        );

        let heads = |request: &mut Request| request.also_required.push(Rule::heads("55%"));
        assert_eq!(recipe(100, 100, heads), counted(Engine::TableBySize, None));
        assert_eq!(recipe(40, HUGE, heads), counted(Engine::HalvesBySize, None));
    }
}
