//! The most circles, each adding up to zero, that a few balances fall into.
//!
//! Take the circles one after another. Those taken so far always add up to zero, so they make a
//! chain of ever larger subsets that do, and the most circles come from the longest such chain.
//! Level `k` is the set of subsets at which a chain of `k + 1` can end. The last person is in the
//! last circle, and so is left out of all subsets. Time is O(n^2 * 2^n / 64).

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

pub(super) const MAX_PEOPLE: usize = 27;

/// The first six people choose a subset's bit within a word, and the others choose the word.
const PEOPLE_IN_A_WORD: usize = 6;

pub(super) fn cost(people: usize) -> Cost {
    let people = people as f64;
    let words = (people - 1.0 - PEOPLE_IN_A_WORD as f64).exp2().max(1.0);
    // With no opposite balances left, a circle has at least three people.
    let levels = people / 3.0 + 2.0;
    let each_word = rates::CIRCLE_WORD * people + rates::SHARED_BYTE * 8.0;
    let half_sums = (people / 2.0 + 1.0).exp2();
    each_word * (words * levels) + rates::CIRCLE_SUM * half_sums
}

/// Each circle's members, as positions. The balances add up to zero.
pub(super) fn most(balances: &[i128], workers: &Workers) -> Result<Vec<Vec<usize>>> {
    let Some((_, all_but_last)) = balances.split_last() else { return Ok(Vec::new()) };
    let levels = levels(all_but_last, workers)?;

    // Walk down the longest chain. What each step leaves behind is a circle.
    let members =
        |subset: usize| (0..balances.len()).filter(move |person| subset >> person & 1 == 1);
    let mut rest: usize = (1 << balances.len()) - 1;
    let mut circles = Vec::new();
    for level in levels.iter().rev() {
        let is_inside = |&subset: &usize| subset & !rest == 0 && subset != rest;
        let inner = level.iter().find(is_inside).expect("a chain goes on to the level below");
        circles.push(members(rest ^ inner).collect());
        rest = inner;
    }
    circles.push(members(rest).collect());
    Ok(circles)
}

/// Every level that is not empty.
fn levels(balances: &[i128], workers: &Workers) -> Result<Vec<Subsets>> {
    let mut levels = Vec::new();
    let mut next = adding_up_to_zero(balances);
    while !next.is_empty() {
        let mut larger = next.strict_supersets(balances.len(), workers)?;
        levels.push(next);
        larger.keep_only(&levels[0]);
        next = larger;
    }
    Ok(levels)
}

/// Matches the sums of one half of the people with the opposite sums of the other.
fn adding_up_to_zero(balances: &[i128]) -> Subsets {
    let (low_half, high_half) = balances.split_at(balances.len() / 2);
    let mut low_sums: Vec<(i128, usize)> = subset_sums(low_half).into_iter().zip(0..).collect();
    low_sums.sort_unstable();

    let mut found = Subsets::none(balances.len());
    for (high, high_sum) in subset_sums(high_half).into_iter().enumerate() {
        let start = low_sums.partition_point(|&(sum, _)| sum < -high_sum);
        let opposites = low_sums[start..].iter().take_while(|&&(sum, _)| sum == -high_sum);
        for &(_, low) in opposites {
            let subset = high << low_half.len() | low;
            if subset != 0 {
                found.insert(subset);
            }
        }
    }
    found
}

/// The sum of each subset, at the place whose bits are its members.
fn subset_sums(balances: &[i128]) -> Vec<i128> {
    let mut sums = vec![0];
    for balance in balances {
        for without in 0..sums.len() {
            sums.push(sums[without] + balance);
        }
    }
    sums
}

/// A set of subsets, with one bit for each. A subset is the number whose bits are its members.
struct Subsets {
    words: Vec<u64>,
}

impl Subsets {
    fn none(people: usize) -> Self {
        Self { words: vec![0; 1 << people.saturating_sub(PEOPLE_IN_A_WORD)] }
    }

    fn insert(&mut self, subset: usize) {
        self.words[subset / 64] |= 1 << (subset % 64);
    }

    fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    fn keep_only(&mut self, others: &Self) {
        for (word, other) in self.words.iter_mut().zip(&others.words) {
            *word &= other;
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        let filled = self.words.iter().enumerate().filter(|&(_, &word)| word != 0);
        filled.flat_map(|(index, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit)
        })
    }

    /// The subsets that hold one of these, and somebody more. Each person in turn is added to
    /// these and to all that have been found so far.
    fn strict_supersets(&self, people: usize, workers: &Workers) -> Result<Self> {
        let mut found = Self::none(people);
        for person in 0..people {
            workers.check()?;
            if person < PEOPLE_IN_A_WORD {
                found.add_within_words(self, person);
            } else {
                found.add_across_words(self, person);
            }
        }
        Ok(found)
    }

    fn add_within_words(&mut self, seeds: &Self, person: usize) {
        let distance = 1 << person;
        // The bits of the subsets that lack this person: ...0101, ...0011, ...00001111 and so on.
        let lacking = u64::MAX / ((1 << distance) + 1);
        for (word, seed) in self.words.iter_mut().zip(&seeds.words) {
            *word |= ((*word | seed) & lacking) << distance;
        }
    }

    fn add_across_words(&mut self, seeds: &Self, person: usize) {
        let distance = 1 << (person - PEOPLE_IN_A_WORD);
        let stretches = self.words.chunks_mut(2 * distance).zip(seeds.words.chunks(2 * distance));
        for (stretch, seeds) in stretches {
            let (lacking, holding) = stretch.split_at_mut(distance);
            for ((holding, lacking), seed) in holding.iter_mut().zip(&*lacking).zip(seeds) {
                *holding |= lacking | seed;
            }
        }
    }
}
