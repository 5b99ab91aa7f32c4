//! The first minimal winning coalitions: fewest members, then fewest votes, then by position.

use std::collections::{BTreeSet, BinaryHeap};

use num_bigint::BigUint;

use super::lattice::Lattice;
use super::width::{self, Count, with_count};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::bits;
use crate::power::model::{MAX_WIDE_VOTERS, Threshold};

pub(crate) struct Query {
    pub most: usize,
    /// One for each voter.
    pub membership: Vec<Membership>,
}

impl Query {
    /// The voters whose membership is this, ascending.
    pub fn voters(&self, membership: Membership) -> impl Iterator<Item = usize> {
        (0..self.membership.len()).filter(move |&voter| self.membership[voter] == membership)
    }
}

/// Whether a voter is to be in the coalitions that are listed and counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Membership {
    Optional,
    Required,
    Excluded,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub coalitions: Vec<Vec<usize>>,
    pub count: BigUint,
}

/// A coalition, in the order of the list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    size: u32,
    votes: u128,
    /// The members' bits, reversed and inverted, so that a coalition with earlier members is less.
    members_key: u64,
}

impl Ranked {
    fn new(members: u64, votes: u128) -> Self {
        Self { size: members.count_ones(), votes, members_key: !members.reverse_bits() }
    }

    fn members(&self) -> Vec<usize> {
        bits((!self.members_key).reverse_bits()).collect()
    }
}

/// The minimal coalitions that one thread has seen.
#[derive(Default)]
struct Seen {
    count: u64,
    /// The first in order. The last of them is on top, ready to give way.
    first: BinaryHeap<Ranked>,
}

impl Seen {
    #[inline]
    fn keep_if_among_first(&mut self, coalition: Ranked, most: usize) {
        if self.first.len() < most {
            self.first.push(coalition);
        } else if let Some(mut last) = self.first.peek_mut()
            && coalition < *last
        {
            *last = coalition;
        }
    }
}

/// For a game in which somebody swings.
pub(crate) fn from_lattice(
    lattice: &Lattice,
    weights: &[u128],
    query: &Query,
    workers: &Workers,
) -> Result<Listing> {
    let required: Vec<_> = query.voters(Membership::Required).collect();
    let excluded: Vec<_> = query.voters(Membership::Excluded).collect();
    let votes = |members: u64| bits(members).filter_map(|voter| weights.get(voter)).sum::<u128>();
    let inner_votes: [u128; 64] = std::array::from_fn(|inner| votes(inner as u64));
    let by_thread = lattice.fold(workers, Seen::default, |seen, word| {
        let minimal = required.iter().fold(word.minimal(), |all, &voter| all & word.with(voter));
        let minimal = excluded.iter().fold(minimal, |all, &voter| all & !word.with(voter));
        if minimal == 0 {
            return;
        }
        seen.count += u64::from(minimal.count_ones());
        let outer_votes = votes(word.outer);
        for inner in bits(minimal) {
            let coalition =
                Ranked::new(word.outer | inner as u64, outer_votes + inner_votes[inner]);
            seen.keep_if_among_first(coalition, query.most);
        }
    })?;

    let count = by_thread.iter().map(|seen| seen.count).sum::<u64>().into();
    let mut first: Vec<_> = by_thread.into_iter().flat_map(|seen| seen.first).collect();
    first.sort_unstable();
    Ok(Listing { coalitions: first.iter().take(query.most).map(Ranked::members).collect(), count })
}

/// The price of [`from_table`], were it to try every size.
pub(crate) fn table_cost(rule: &Threshold) -> Cost {
    let voters = rule.weights.len();
    let total = rule.total() as f64;
    if voters > MAX_WIDE_VOTERS {
        return Cost::HOPELESS;
    }
    let sets = (voters as f64 + 1.0).powi(2);
    let classes = distinct(&rule.weights).len() as f64;
    let set = rates::LISTING_SET + rates::WIDE_ADDITION * (total / 4.0);
    let table = width::table(voters, rule.quota as f64);
    let counting = table.updates(2.0 * voters as f64 * table.len) + table.holding();
    let reaching = set * (sets * voters as f64 * classes / 6.0)
        + rates::SHARED_BYTE * (sets * (total / 8.0 + 40.0));
    counting.then(reaching) + rates::SCALAR_STEP * (voters as f64 * total)
}

/// For a rule that some coalitions meet and some do not, with no weight of zero.
pub(crate) fn from_table(rule: &Threshold, query: &Query, workers: &Workers) -> Result<Listing> {
    let count = with_count!(rule.weights.len(), N => count::<N>(rule, query, workers))?;
    let wanted = usize::try_from(&count).map_or(query.most, |all| all.min(query.most));
    let mut coalitions = Vec::new();
    let voters = rule.weights.len();
    let classes = distinct(&rule.weights);
    for size in 1..=voters {
        // A coalition is minimal where each member outweighs its margin over the quota. So the
        // margins from one distinct weight up to the next all allow the same members.
        for (class, &lightest) in classes.iter().enumerate() {
            if coalitions.len() == wanted {
                break;
            }
            let reach = Reach::new(rule, query, size, lightest, workers)?;
            let least_margin = if class == 0 { 0 } else { classes[class - 1] };
            for margin in least_margin..lightest {
                let sum = (rule.quota + margin) as u64;
                if reach.sums[0][size].bit(sum) {
                    workers.check()?;
                    reach.list(0, size, sum, &mut Vec::new(), &mut |members| {
                        if coalitions.len() < wanted {
                            coalitions.push(members.to_vec());
                        }
                        coalitions.len() < wanted && workers.check().is_ok()
                    });
                }
            }
        }
    }
    // The search above stops in silence when it is cancelled.
    workers.check()?;
    Ok(Listing { coalitions, count })
}

/// Each weight once, ascending.
fn distinct(weights: &[u128]) -> Vec<u128> {
    weights.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}

/// From the heaviest down, a coalition is minimal if its last member brings it to the quota.
fn count<N: Count>(rule: &Threshold, query: &Query, workers: &Workers) -> Result<BigUint> {
    let mut losing = vec![N::ZERO; rule.quota as usize];
    let mut count = N::ZERO;
    losing[0] = N::ONE;
    for voter in rule.heaviest_first() {
        workers.check()?;
        if query.membership[voter] == Membership::Excluded {
            continue;
        }
        let weight = losing.len().min(rule.weights[voter] as usize);
        let is_required = query.membership[voter] == Membership::Required;
        // What was counted so far leaves this voter out, so it is void if the voter is required.
        let kept = |count: N| if is_required { N::ZERO } else { count };
        count =
            losing[losing.len() - weight..].iter().fold(kept(count), |count, &more| count + more);
        for sum in (0..losing.len()).rev() {
            losing[sum] = kept(losing[sum])
                + sum.checked_sub(weight).map_or(N::ZERO, |before| losing[before]);
        }
    }
    Ok(count.to_big())
}

/// What the voters of at least some weight can add up to.
struct Reach<'a> {
    weights: &'a [u128],
    membership: &'a [Membership],
    lightest: u128,
    /// By the first voter that may join, and the number who do: their sums, as bits.
    sums: Vec<Vec<BigUint>>,
}

impl<'a> Reach<'a> {
    fn new(
        rule: &'a Threshold,
        query: &'a Query,
        size: usize,
        lightest: u128,
        workers: &Workers,
    ) -> Result<Self> {
        let mut sums = vec![vec![BigUint::ZERO; size + 1]; rule.weights.len() + 1];
        sums[rule.weights.len()][0] = 1u8.into();
        for (voter, &weight) in rule.weights.iter().enumerate().rev() {
            workers.check()?;
            if query.membership[voter] != Membership::Required {
                sums[voter] = sums[voter + 1].clone();
            }
            if weight < lightest || query.membership[voter] == Membership::Excluded {
                continue;
            }
            for size in 1..=size {
                let joined = &sums[voter + 1][size - 1] << weight;
                sums[voter][size] |= joined;
            }
        }
        Ok(Self { weights: &rule.weights, membership: &query.membership, lightest, sums })
    }

    /// Gives `found` each way, in order, to add `size` voters from `first` on who weigh `sum`.
    /// Stops, and returns false, once `found` does.
    fn list(
        &self,
        first: usize,
        size: usize,
        sum: u64,
        members: &mut Vec<usize>,
        found: &mut impl FnMut(&[usize]) -> bool,
    ) -> bool {
        if size == 0 {
            return found(members);
        }
        for (voter, &weight) in self.weights.iter().enumerate().skip(first) {
            if weight >= self.lightest
                && self.membership[voter] != Membership::Excluded
                && let Some(rest) = sum.checked_sub(weight as u64)
                && self.sums[voter + 1][size - 1].bit(rest)
            {
                members.push(voter);
                if !self.list(voter + 1, size - 1, rest, members, found) {
                    return false;
                }
                members.pop();
            }
            if self.membership[voter] == Membership::Required {
                break;
            }
        }
        true
    }
}
