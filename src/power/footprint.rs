//! The memory that checking and pricing a request takes, known before any of it is spent.
//!
//! Twenty bytes can stand for a million voters, so a server asks here before it builds a job.
//! The bounds follow from the types, and `tests/memory.rs` holds them against the allocator. They
//! leave out the search for dummies in a reduced game, whose lists have a fixed limit and are
//! freed at once.

use super::model::{MAX_VOTERS_IN_CLASSES, MAX_WIDE_VOTERS};
use super::request::{Request, Search};
use crate::budget::Limits;

/// A voter's decimal and its weight, and later that weight and its place in the reduced game.
const VOTER_BYTES: u64 = 56;

/// A voter's population and its target share.
const TARGET_BYTES: u64 = 40;

/// A voter in the game that is trimmed for a look at coalitions.
const TRIMMED_BYTES: u64 = 64;

/// A voter's part of the sums and nodes from which Shapley-Shubik is priced.
const ORDERS_BYTES: u64 = 64;

/// A voter's bloc, and its place in the games among and within the blocs.
const BLOC_BYTES: u64 = 640;

/// A voter's tier, and its weight and range in the present plan.
const TIER_BYTES: u64 = 256;

/// A voter's place in its class, and its weight in the forms that several rules are priced in.
const CLASS_BYTES: u64 = 64;

/// A voter's weight under one further rule, in one copy of the game.
const RULE_BYTES: u64 = 16;

/// An upper bound on what [`Job::new`](super::Job::new) holds at once, beside the request.
pub(crate) fn bytes_to_build(request: &Request, limits: &Limits) -> u64 {
    let heads: u64 = request.headcounts.iter().copied().map(u64::from).sum();
    let voters = heads.max(request.weights.len() as u64);
    if voters > limits.voters as u64 {
        // It is refused before any voter is spelled out.
        return 0;
    }

    let mut each = VOTER_BYTES;
    if request.fairness.is_some() {
        each += TARGET_BYTES;
    }
    if looks_at_coalitions(request) {
        each += TRIMMED_BYTES;
    }
    if request.shapley_shubik {
        each += ORDERS_BYTES;
    }
    // With more voters than this, further rules are refused before they are built.
    if voters <= MAX_VOTERS_IN_CLASSES as u64 {
        each += CLASS_BYTES + RULE_BYTES * further_rules(request, limits) * copies_of_game(request);
    }
    if voters > MAX_WIDE_VOTERS as u64 {
        // Blocs and weight searches are refused before they are built.
        return each.saturating_mul(voters);
    }

    if !request.blocs.is_empty() {
        each += BLOC_BYTES;
    }
    if matches!(request.search(), Some(Search::Weights(_))) {
        each += TIER_BYTES;
    }
    each * voters
}

fn looks_at_coalitions(request: &Request) -> bool {
    request.holler || request.deegan_packel || request.johnston || request.coalitions.is_some()
}

fn further_rules(request: &Request, limits: &Limits) -> u64 {
    let alternatives: usize = request.alternatives.iter().map(Vec::len).sum();
    (request.also_required.len() + alternatives).min(limits.rules) as u64
}

fn copies_of_game(request: &Request) -> u64 {
    let has_blocs = !request.blocs.is_empty();
    // The request's own game and the one among its blocs may each have a trimmed copy.
    let mut copies = if has_blocs { 2 } else { 1 };
    if looks_at_coalitions(request) {
        copies *= 2;
    }
    // The games within blocs are made one at a time.
    copies + u64::from(has_blocs)
}
