//! The one place that chooses engines. It does so before any work, from their prices.

use std::time::Duration;

use super::engine::owen::OwenEngine;
use super::engine::{Engine, OrderEngine};
use super::fairness::QuotaJob;
use super::index::further::{Further, Source};
use super::index::{banzhaf, estimate};
use super::model::{Form, Game};
use super::request::{Method, Request, Search};
use crate::budget::{Cost, Grant, Limits, rates};
use crate::error::{Error, Result};

/// A game that can be counted this quickly is counted even for an estimate, which takes longer.
const QUICKER_THAN_ESTIMATING: Duration = Duration::from_millis(100);

/// The engines that will answer a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Recipe {
    /// Nothing where the swings are estimated.
    pub swings: Option<Engine>,
    /// For Shapley-Shubik, unless the engine above finds that too.
    pub orders: Option<OrderEngine>,
    pub quotas: Option<QuotaJob>,
    /// For the further indices and the list of coalitions.
    pub further: Option<Source>,
}

/// The cheapest recipe, and its price with the `rest` of the job. A game without a rest is not the
/// request's own, and is not searched.
pub(super) fn choose(
    game: &Game,
    request: &Request,
    further: Option<&Further>,
    rest: Option<Cost>,
    limits: &Limits,
) -> Result<(Recipe, Cost)> {
    let search = rest.and(request.fairness.as_ref()).and_then(|goal| goal.search.as_ref());
    let (mut recipe, mut rest) = (Recipe::default(), rest.unwrap_or_default());
    if let Some(Search::Quota(range)) = search {
        let offers = QuotaJob::offers(range, game, limits)?;
        let finest = offers
            .iter()
            .filter(|(_, cost)| limits.allow(cost))
            .map(|(job, _)| job.grid.step)
            .min();
        let is_fine = |(job, _): &(QuotaJob, _)| finest.is_none_or(|step| step == job.grid.step);
        let (job, cost) = limits.cheapest(offers.into_iter().filter(is_fine));
        (recipe.quotas, rest) = (Some(job), rest + cost);
    }
    if let Some(further) = further {
        let (source, cost) = limits.cheapest(further.offers(game));
        (recipe.further, rest) = (Some(source), rest + cost);
    }
    let exact_only = !game.is_plain()
        || !request.blocs.is_empty()
        || further.is_some()
        || request.shapley_shubik
        || search.is_some();
    if exact_only && request.method == Method::Estimate {
        let problem = "ESTIMATE cannot serve several rules, rivals, blocs, further indices, coalitions or a search";
        return Err(Error::invalid("method", problem));
    }

    let writing = banzhaf::cost(game);
    let (engine, mut cost) = limits
        .cheapest(Engine::offers(game).into_iter().map(|(engine, cost)| (engine, cost + writing)));
    recipe.swings = Some(engine);
    let fits = limits.allow(&(cost + rest));
    let is_estimated = match request.method {
        Method::Estimate => !fits || cost.work_ns > QUICKER_THAN_ESTIMATING.as_nanos() as f64,
        method => method == Method::Auto && !fits && !exact_only,
    };
    match &game.form {
        Form::Single(reduced) if is_estimated => {
            (recipe.swings, cost) = (None, estimate::cost(reduced, game.voters()))
        }
        Form::Single(reduced) if request.shapley_shubik => {
            let (engine, more) = limits.cheapest(OrderEngine::offers(reduced));
            (recipe.orders, cost) = (Some(engine), cost.then(more));
        }
        _ => {}
    }

    Ok((recipe, cost + rest))
}

/// The engines for a game whose last voters are the `members` of one bloc, and their price.
pub(super) fn within_bloc(
    game: &Game,
    members: usize,
    request: &Request,
    limits: &Limits,
) -> (Engine, Option<OwenEngine>, Cost) {
    let (engine, cost) = limits.cheapest(Engine::offers(game));
    let (owen, more) =
        request.shapley_shubik.then(|| limits.cheapest(OwenEngine::offers(game, members))).unzip();
    (
        engine,
        owen,
        cost.then(more.unwrap_or_default()) + rates::FURTHER_VOTER * game.voters() as f64,
    )
}

/// Grants the job, or refuses it with advice that suits it.
pub(super) fn grant(
    game: &Game,
    request: &Request,
    recipe: &Recipe,
    cost: &Cost,
    limits: &Limits,
) -> Result<Grant> {
    let search = request.fairness.as_ref().and_then(|goal| goal.search.as_ref());
    let name = match (search, recipe.orders) {
        (Some(Search::Quota(_)), _) => "quota-search",
        (Some(Search::Weights(_)), _) => "weight-search",
        (None, Some(OrderEngine::Quadrature)) => "quadrature",
        (None, Some(OrderEngine::HalvesBySize)) => Engine::HalvesBySize.name(),
        (None, None) => recipe.swings.map_or("estimate", Engine::name),
    };
    let mut is_estimable = false;
    let advice = if !game.rivals().is_empty() {
        "rivals need about 30 voters or fewer; join some into one"
    } else if recipe.further.is_some() {
        "coalitions and their indices need about 30 voters or fewer, or one rule with weights rounded to a few digits"
    } else if game.has_several_rules() {
        "use fewer voters, or one list of smaller weights beside head counts"
    } else if request.shapley_shubik {
        "leave out the Shapley-Shubik index, or round the weights to fewer digits"
    } else if search.is_some() || !request.blocs.is_empty() {
        "use fewer voters, or round the weights to fewer digits"
    } else if request.method == Method::Exact {
        is_estimable = true;
        "use the method AUTO for an estimate with bounds, or round the weights"
    } else {
        "leave out the smallest voters, or raise the server's limit"
    };
    let granted = limits.grant(name, cost, advice);
    if is_estimable { granted.map_err(Error::estimable) } else { granted }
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
        let (recipe, cost) = choose(&game, &request, None, None, &Limits::DEFAULT).unwrap();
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
