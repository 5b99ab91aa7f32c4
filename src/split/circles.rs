//! The most circles, each adding up to zero, that a few balances fall into.
//!
//! Circles taken one after another make a chain of ever larger subsets that add up to zero. A bit
//! for each subset says whether a chain of some length ends there. The last person is in the last
//! circle, and needs no bit. Time is O(n^2 * 2^n / 64).

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

pub(super) const MOST_PEOPLE: usize = 27;

/// With no opposite balances left, a circle has at least three people.
pub(super) fn cost(people: usize) -> Cost {
    let (words, levels) = ((people as f64 - 7.0).exp2().max(1.0), people as f64 / 3.0 + 2.0);
    (rates::CIRCLE_WORD * people as f64 + rates::SHARED_BYTE * 8.0) * (words * levels)
        + rates::CIRCLE_SUM * (people as f64 / 2.0 + 1.0).exp2()
}

fn sums(balances: &[i128]) -> Vec<i128> {
    balances.iter().fold(vec![0], |sums, balance| {
        sums.iter().copied().chain(sums.iter().map(|sum| sum + balance)).collect()
    })
}

fn subsets(words: &[u64]) -> impl Iterator<Item = usize> {
    let of_word = |(index, &word): (usize, &u64)| {
        (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit)
    };
    words.iter().enumerate().filter(|&(_, &word)| word != 0).flat_map(of_word)
}

/// Each circle's members, as positions. The balances add up to zero.
pub(super) fn most(balances: &[i128], workers: &Workers) -> Result<Vec<Vec<usize>>> {
    let Some((_, free)) = balances.split_last() else { return Ok(Vec::new()) };
    let (first, second) = free.split_at(free.len() / 2);
    let mut low: Vec<_> = sums(first).into_iter().zip(0usize..).collect();
    low.sort_unstable();
    let mut zero = vec![0u64; 1 << free.len().saturating_sub(6)];
    for (high, sum) in sums(second).into_iter().enumerate() {
        for &(_, low) in
            low[low.partition_point(|low| low.0 < -sum)..].iter().take_while(|low| low.0 == -sum)
        {
            let subset = high << first.len() | low;
            zero[subset / 64] |= u64::from(subset != 0) << (subset % 64);
        }
    }
    let mut levels = vec![zero];
    while let Some(level) = levels.last().filter(|level| level.iter().any(|&word| word != 0)) {
        let mut next = above(level, free.len(), workers)?;
        next.iter_mut().zip(&levels[0]).for_each(|(next, zero)| *next &= zero);
        levels.push(next);
    }
    let (mut rest, mut circles) = ((1 << balances.len()) - 1, Vec::new());
    for level in levels.iter().rev().skip(1).map(Some).chain([None]) {
        let inner = level
            .and_then(|level| subsets(level).find(|&subset| subset & !rest == 0 && subset != rest))
            .unwrap_or(0);
        circles
            .push((0..balances.len()).filter(|person| (rest ^ inner) >> person & 1 == 1).collect());
        rest = inner;
    }
    Ok(circles)
}

/// The subsets that hold one of these, and more.
fn above(subsets: &[u64], people: usize, workers: &Workers) -> Result<Vec<u64>> {
    let mut above = vec![0; subsets.len()];
    for person in 0..people {
        workers.check()?;
        if let Some(bit) = person.checked_sub(6) {
            for (above, subsets) in above.chunks_mut(2 << bit).zip(subsets.chunks(2 << bit)) {
                let (without, with) = above.split_at_mut(1 << bit);
                with.iter_mut()
                    .zip(without.iter().zip(subsets))
                    .for_each(|(with, (above, subset))| *with |= above | subset);
            }
        } else {
            let without = u64::MAX / ((1 << (1 << person)) + 1);
            above.iter_mut().zip(subsets).for_each(|(above, subset)| {
                *above |= ((*above | subset) & without) << (1 << person)
            });
        }
    }
    Ok(above)
}
