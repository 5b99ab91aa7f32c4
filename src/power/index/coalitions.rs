//! From a query about coalitions to the engines' terms, and from their list to the report's.

use crate::decimal;
use crate::error::{Error, Result};
use crate::power::engine::listing::{Listing, Query};
use crate::power::model::{Core, Game, position};
use crate::power::report::{Coalition, CoalitionList};
use crate::power::request::Request;

const LISTED: u32 = 100;

pub(super) fn query(request: &Request, game: &Game) -> Result<Option<Query>> {
    let Some(query) = &request.coalitions else { return Ok(None) };
    if !request.headcounts.is_empty() {
        return Err(Error::invalid(
            "headcounts",
            "cannot go with a list of coalitions; give each member a row",
        ));
    }
    let mut is_required = vec![false; game.voters()];
    for (i, &voter) in query.must_include.iter().enumerate() {
        is_required
            [position(voter, game.voters(), format_args!("coalitions.must_include[{i}]"))?] = true;
    }
    Ok(Some(Query { most: query.most.unwrap_or(LISTED) as usize, is_required }))
}

/// The query about the core's voters. Nothing if it requires another, whom no minimal coalition holds.
pub(super) fn within(query: &Query, core: &Core) -> Option<Query> {
    let is_required: Vec<_> =
        core.positions.iter().map(|&voter| query.is_required[voter]).collect();
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    (count(&is_required) == count(&query.is_required))
        .then_some(Query { most: query.most, is_required })
}

pub(super) fn report(
    Listing { coalitions, count }: Listing,
    core: &Core,
    game: &Game,
) -> CoalitionList {
    let coalition = |members: Vec<usize>| {
        let voters = members.iter().map(|&member| core.positions[member]);
        let votes: u128 = voters.clone().map(|voter| game.rule().weights[voter]).sum();
        Coalition {
            voters: voters.map(|voter| voter as u32).collect(),
            votes: decimal::write_short(votes, game.places),
        }
    };
    CoalitionList {
        coalitions: coalitions.into_iter().map(coalition).collect(),
        count: count.to_string(),
    }
}
