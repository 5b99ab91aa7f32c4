//! From a query about coalitions to the engines' terms, and from their list to the report's.

use crate::budget::{Cost, rates};
use crate::decimal;
use crate::error::{Error, Result};
use crate::power::engine::listing::{Listing, Membership, Query};
use crate::power::model::{Game, Threshold, TrimmedGame, position};
use crate::power::report::{Coalition, CoalitionList};
use crate::power::request::CoalitionQuery;

const LISTED_BY_DEFAULT: u32 = 100;

pub(super) fn query(query: &CoalitionQuery, game: &Game) -> Result<Query> {
    let mut membership = vec![Membership::Optional; game.voters()];
    for (i, &voter) in query.must_include.iter().enumerate() {
        let voter = position(voter, game.voters(), format_args!("coalitions.must_include[{i}]"))?;
        membership[voter] = Membership::Required;
    }
    for (i, &voter) in query.must_exclude.iter().enumerate() {
        let field = format_args!("coalitions.must_exclude[{i}]");
        let voter = position(voter, game.voters(), field)?;
        if membership[voter] == Membership::Required {
            let problem = format!("voter {voter} cannot be both included and excluded");
            return Err(Error::invalid(field, problem));
        }
        membership[voter] = Membership::Excluded;
    }
    Ok(Query { most: query.most.unwrap_or(LISTED_BY_DEFAULT) as usize, membership })
}

/// The same query about the trimmed game. Nothing if it requires a voter who was trimmed away,
/// since no minimal coalition holds one.
pub(super) fn within(query: &Query, trimmed: &TrimmedGame) -> Option<Query> {
    let membership = trimmed.positions.iter().map(|&voter| query.membership[voter]).collect();
    let within = Query { most: query.most, membership };
    let required = |query: &Query| query.voters(Membership::Required).count();
    (required(&within) == required(query)).then_some(within)
}

/// The price of one coalition's votes under all the further rules.
pub(super) fn further_votes_cost(game: &Game) -> Cost {
    let cost = |(rule, &places): (&Threshold, &u32)| {
        // A sum is at most the total, and may have a point and a leading zero.
        let digits = rule.total().max(1).ilog10() + 1;
        let characters = digits.max(places) + 2;
        let adding = rates::SCALAR_STEP * game.voters() as f64;
        adding + rates::LISTED_SUM + rates::LISTED_DIGIT * f64::from(characters)
    };
    game.further_rules().zip(&game.further_places).map(cost).sum()
}

/// `can_pass` says whether some of the game's voters can pass a motion with no one else.
pub(super) fn report(
    listing: Listing,
    query: &Query,
    trimmed: &TrimmedGame,
    game: &Game,
    can_pass: impl Fn(&[usize]) -> bool,
) -> CoalitionList {
    let listed = |members: Vec<usize>| {
        let voters: Vec<_> = members.iter().map(|&member| trimmed.positions[member]).collect();
        coalition(&voters, game)
    };
    let mut list = CoalitionList {
        coalitions: listing.coalitions.into_iter().map(listed).collect(),
        count: listing.count.to_string(),
        included: None,
        included_pass: false,
    };
    let included: Vec<_> = query.voters(Membership::Required).collect();
    if !included.is_empty() {
        list.included = Some(coalition(&included, game));
        list.included_pass = can_pass(&included);
    }
    list
}

fn coalition(voters: &[usize], game: &Game) -> Coalition {
    let votes = |rule: &Threshold, places| decimal::write_short(rule.votes(voters), places);
    let further_rules = game.further_rules().zip(&game.further_places);
    Coalition {
        voters: voters.iter().map(|&voter| voter as u32).collect(),
        votes: votes(game.rule(), game.places),
        further_votes: further_rules.map(|(rule, &places)| votes(rule, places)).collect(),
    }
}
