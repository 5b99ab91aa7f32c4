//! From a query about coalitions to the engines' terms, and from their list to the report's.

use crate::decimal;
use crate::error::Result;
use crate::power::engine::listing::{Listing, Query};
use crate::power::model::{Game, TrimmedGame, position};
use crate::power::report::{Coalition, CoalitionList};
use crate::power::request::CoalitionQuery;

const LISTED_BY_DEFAULT: u32 = 100;

pub(super) fn query(query: &CoalitionQuery, game: &Game) -> Result<Query> {
    let mut is_required = vec![false; game.voters()];
    for (i, &voter) in query.must_include.iter().enumerate() {
        let voter = position(voter, game.voters(), format_args!("coalitions.must_include[{i}]"))?;
        is_required[voter] = true;
    }
    Ok(Query { most: query.most.unwrap_or(LISTED_BY_DEFAULT) as usize, is_required })
}

/// The same query about the trimmed game. Nothing if it requires a voter who was trimmed away,
/// since no minimal coalition holds one.
pub(super) fn within(query: &Query, trimmed: &TrimmedGame) -> Option<Query> {
    let is_required: Vec<_> =
        trimmed.positions.iter().map(|&voter| query.is_required[voter]).collect();
    let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    if count(&is_required) < count(&query.is_required) {
        return None;
    }
    Some(Query { most: query.most, is_required })
}

pub(super) fn report(listing: Listing, trimmed: &TrimmedGame, game: &Game) -> CoalitionList {
    let coalition = |members: Vec<usize>| {
        let voters = members.iter().map(|&member| trimmed.positions[member]);
        let votes: u128 = voters.clone().map(|voter| game.rule().weights[voter]).sum();
        Coalition {
            voters: voters.map(|voter| voter as u32).collect(),
            votes: decimal::write_short(votes, game.places),
        }
    };
    CoalitionList {
        coalitions: listing.coalitions.into_iter().map(coalition).collect(),
        count: listing.count.to_string(),
    }
}
