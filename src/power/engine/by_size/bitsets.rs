//! Any mix of rules, by trying every coalition: a thousand at a time, one bit each.
//!
//! The subsets of the first ten voters are the bits of a set. Once the others have voted, each
//! rule is met by the subsets from some weight up, which is a set made beforehand. The rules are
//! then combined with AND and OR, and the wins are counted with popcounts.
//!
//! Time is O(2^n / 1024) for each rule.

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::{bits, vectorised};
use crate::power::engine::counts::{Counts, subset_sums};
use crate::power::engine::halves::Wins;
use crate::power::model::Threshold;

/// The voters whose subsets make up a set. As many again are tried within one task.
const INNER_VOTERS: usize = 10;
const MAX_VOTERS: usize = 50;

/// A word holds subsets of one size only, which takes 22 words for ten voters.
const WORDS: usize = 24;
type Set = [u64; WORDS];

pub(crate) fn cost(ways: &[Vec<Threshold>]) -> Cost {
    let voters = ways[0][0].weights.len();
    let rules = ways.iter().flatten().count() as f64;
    if voters > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let inner = (voters.min(INNER_VOTERS) as f64).exp2();
    let outer = (voters as f64).exp2() / inner;
    let cells = (voters as f64 + 1.0).powi(2);
    let tables = rates::BY_SIZE_CELL * cells + rates::BITSETS_SUBSET * (inner * rules);
    rates::BY_SIZE_START + tables + (rates::BITSETS_SET + rates::BITSETS_RULE * rules) * outer
}

pub(crate) fn count(ways: &[Vec<Threshold>], workers: &Workers) -> Result<Counts> {
    let voters = ways[0][0].weights.len();
    // The voters fall into three groups: the inner ones, whose subsets are the bits of a set; the
    // middle ones, whose subsets one task tries; and the top ones, whose subsets are the tasks.
    let layout = SetLayout::new(voters.min(INNER_VOTERS));
    let middle = (voters - layout.voters).min(INNER_VOTERS);
    let tabulate = |rule| Tabulated::new(rule, &layout, middle);
    let ways: Vec<Vec<_>> = ways.iter().map(|way| way.iter().map(tabulate).collect()).collect();

    // By the number of the others in favour, and by voter or for all: the wins in each word.
    let tallies = workers.fold(
        0..1u64 << (voters - layout.voters - middle),
        || vec![vec![[0; WORDS]; voters + 1]; voters - layout.voters + 1],
        |tally, top| {
            vectorised(
                #[inline(always)]
                || enter_all(&ways, &layout, top, middle, tally),
            );
            Ok(())
        },
    )?;

    let mut by_size = vec![Wins { all: 0, with_voter: vec![0; voters] }; voters + 1];
    for (others, tally) in tallies.iter().flat_map(|tally| tally.iter().enumerate()) {
        for (word, size) in layout.size_in_word.iter().enumerate() {
            let wins = &mut by_size[others + size];
            for (total, counts) in wins.with_voter.iter_mut().zip(tally) {
                *total += counts[word];
            }
            wins.all += tally[voters][word];
        }
    }
    Ok(Counts::from_wins(&by_size))
}

/// Enters every coalition in which the last voters' votes are the bits of `top`.
#[inline(always)]
fn enter_all(
    ways: &[Vec<Tabulated>],
    layout: &SetLayout,
    top: u64,
    middle: usize,
    tally: &mut [Vec<Set>],
) {
    let lacking: Vec<u128> = ways.iter().flatten().map(|rule| rule.lacking(top)).collect();
    for subset in 0..1 << middle {
        let mut winning = [0; WORDS];
        let mut lacking = lacking.iter();
        for way in ways {
            let mut meeting = [u64::MAX; WORDS];
            for (rule, &lacking) in way.iter().zip(&mut lacking) {
                merge(&mut meeting, rule.met_by(lacking, subset), |a, b| a & b);
            }
            merge(&mut winning, &meeting, |a, b| a | b);
        }
        if winning.iter().fold(0, |any, word| any | word) == 0 {
            continue;
        }

        let others = top << middle | subset as u64;
        let (inner, outer) = tally[others.count_ones() as usize].split_at_mut(layout.voters);
        for (counts, members) in inner.iter_mut().zip(&layout.with_voter) {
            let mut with_voter = winning;
            merge(&mut with_voter, members, |a, b| a & b);
            merge(counts, &with_voter, |count, word| count + u64::from(word.count_ones()));
        }
        let mut wins = [0; WORDS];
        merge(&mut wins, &winning, |_, word| word.count_ones().into());
        // The last slot is for all wins, as though one more voter were always in favour.
        for voter in bits(others | 1 << (outer.len() - 1)) {
            merge(&mut outer[voter], &wins, |a, b| a + b);
        }
    }
}

#[inline(always)]
fn merge(set: &mut Set, other: &Set, operation: impl Fn(u64, u64) -> u64) {
    for (word, &other) in set.iter_mut().zip(other) {
        *word = operation(*word, other);
    }
}

/// Where each subset of the inner voters stands in a set.
struct SetLayout {
    voters: usize,
    /// The word and the bit.
    places: Vec<(usize, u64)>,
    size_in_word: Vec<usize>,
    with_voter: Vec<Set>,
}

impl SetLayout {
    fn new(voters: usize) -> Self {
        let mut places = vec![(0, 0); 1 << voters];
        let mut size_in_word = Vec::new();
        let mut with_voter = vec![[0; WORDS]; voters];
        for size in 0..=voters {
            let subsets = (0..1u64 << voters).filter(|subset| subset.count_ones() as usize == size);
            for (position, subset) in subsets.enumerate() {
                if position % 64 == 0 {
                    size_in_word.push(size);
                }
                let word = size_in_word.len() - 1;
                let bit = 1 << (position % 64);
                places[subset as usize] = (word, bit);
                for voter in bits(subset) {
                    with_voter[voter][word] |= bit;
                }
            }
        }
        Self { voters, places, size_in_word, with_voter }
    }
}

/// One rule, ready to say which inner subsets meet it.
struct Tabulated<'a> {
    quota: u128,
    /// Ascending.
    inner_sums: Vec<u128>,
    /// For each position in `inner_sums`, and its end: the subsets from there on.
    from_position: Vec<Set>,
    middle_sums: Vec<u128>,
    top_weights: &'a [u128],
}

impl<'a> Tabulated<'a> {
    fn new(rule: &'a Threshold, layout: &SetLayout, middle: usize) -> Self {
        let (inner, rest) = rule.weights.split_at(layout.voters);
        let (middle, top_weights) = rest.split_at(middle);
        let mut subsets: Vec<_> = subset_sums(inner).into_iter().zip(&layout.places).collect();
        subsets.sort_unstable_by_key(|&(sum, _)| sum);
        let mut from_position = vec![[0; WORDS]; subsets.len() + 1];
        for (position, &(_, &(word, bit))) in subsets.iter().enumerate().rev() {
            from_position[position] = from_position[position + 1];
            from_position[position][word] |= bit;
        }
        let inner_sums = subsets.into_iter().map(|(sum, _)| sum).collect();
        Self {
            quota: rule.quota,
            inner_sums,
            from_position,
            middle_sums: subset_sums(middle),
            top_weights,
        }
    }

    /// The weight still needed once the top voters have voted.
    fn lacking(&self, top: u64) -> u128 {
        self.quota.saturating_sub(bits(top).map(|voter| self.top_weights[voter]).sum())
    }

    #[inline(always)]
    fn met_by(&self, lacking: u128, middle_subset: usize) -> &Set {
        let lacking = lacking.saturating_sub(self.middle_sums[middle_subset]);
        &self.from_position[self.inner_sums.partition_point(|&sum| sum < lacking)]
    }
}
