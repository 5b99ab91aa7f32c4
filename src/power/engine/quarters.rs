//! Meeting in the middle, streamed: up to 60 voters, any weights, little memory.
//!
//! Each half's subset sums are the pairwise sums of two quarters (Schroeppel and Shamir), so they
//! need not be stored. The range of sums is cut into pieces with few enough pairs to sort in the
//! cache. A quarter lists each distinct sum once, so a piece of one value is small too, however
//! the weights cluster.
//!
//! Time is O(2^(n/2)) and memory O(2^(n/4)).

use super::counts::{Counts, subset_sums};
use super::halves::{Wins, subsets_listed, sums_by_bit};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::Reduced;

/// An index into a quarter's sums takes this many bits of an [`Item`].
const INDEX_BITS: u32 = 15;
const MOST_VOTERS: usize = 4 * INDEX_BITS as usize;

/// The pairs in a piece, as a multiple of those that it takes to find them.
const PAIRS_PER_STEP: usize = 16;

pub(crate) fn cost(voters: usize) -> Cost {
    if voters > MOST_VOTERS {
        return Cost::HOPELESS;
    }
    let sums = rates::QUARTERS_SUM * (voters.div_ceil(4) as f64).exp2();
    rates::QUARTERS_START + rates::QUARTERS_PAIR * subsets_listed(voters) + sums
}

pub(crate) fn count(game: &Reduced, workers: &Workers) -> Result<Counts> {
    // With `yes` the weight in favour in the first half, and `no` the weight against in the
    // second, a motion passes when `yes + second_total >= no + quota`. Both sides now ascend.
    let (first, second) = game.weights.split_at(game.weights.len() / 2);
    let sides = [Side::new(second, game.quota), Side::new(first, second.iter().sum())];
    let most_pairs = PAIRS_PER_STEP * sides.iter().map(|side| side.outer.sums.len()).sum::<usize>();

    let tallies = workers.fold(
        cut_into_pieces(&sides, most_pairs, workers)?,
        || Tally::new(&sides, most_pairs),
        |tally, piece| {
            tally.enter(piece);
            Ok(())
        },
    )?;

    // A distinct sum's wins hold for each subset with that sum. A voter's are those of the subsets
    // that it is in, or on the side against, all the others.
    let by_subset = |side: usize, part: usize, quarter: &Quarter| -> Vec<u64> {
        let total =
            |&index: &usize| tallies.iter().map(|tally| tally.wins[side][part][index]).sum();
        quarter.index_of_subset.iter().map(total).collect()
    };
    let [no, yes] =
        [NO, YES].map(|s| [by_subset(s, 0, &sides[s].outer), by_subset(s, 1, &sides[s].inner)]);
    let all: u64 = yes[0].iter().sum();
    let in_favour = yes.iter().flat_map(|table| sums_by_bit(table));
    let not_against = no.iter().flat_map(|table| sums_by_bit(table)).map(|against| all - against);
    Ok(Wins { all, with_voter: in_favour.chain(not_against).collect() }.into_counts())
}

/// The side of the votes against. It sorts first, since a tie passes the motion.
const NO: usize = 0;
const YES: usize = 1;

/// The distinct subset sums of a quarter of the voters.
struct Quarter {
    /// Ascending.
    sums: Vec<u128>,
    /// How many subsets have each sum.
    repeats: Vec<u32>,
    /// How many subsets come before each sum, and then how many there are in all.
    before: Vec<u32>,
    index_of_subset: Vec<usize>,
}

impl Quarter {
    fn new(weights: &[u128], offset: u128) -> Self {
        let by_subset: Vec<_> = subset_sums(weights).into_iter().map(|sum| sum + offset).collect();
        let mut sums = by_subset.clone();
        sums.sort_unstable();
        let repeats: Vec<_> = sums.chunk_by(PartialEq::eq).map(|run| run.len() as u32).collect();
        sums.dedup();
        let mut before = vec![0];
        for repeats in &repeats {
            before.push(before[before.len() - 1] + repeats);
        }
        let index_of = |sum: &u128| sums.partition_point(|other| other < sum);
        Self { index_of_subset: by_subset.iter().map(index_of).collect(), sums, repeats, before }
    }
}

/// Half of the voters. Its sums are those of all pairs of an outer and an inner sum.
struct Side {
    outer: Quarter,
    inner: Quarter,
}

impl Side {
    fn new(weights: &[u128], offset: u128) -> Self {
        let (outer, inner) = weights.split_at(weights.len() / 2);
        Self { outer: Quarter::new(outer, offset), inner: Quarter::new(inner, 0) }
    }

    /// For each outer sum, how many inner sums leave the pair below `bound`.
    fn frontier(&self, bound: u128) -> impl Iterator<Item = (usize, u128, usize)> {
        let mut below = self.inner.sums.len();
        self.outer.sums.iter().enumerate().map(move |(index, &outer)| {
            while below > 0 && outer + self.inner.sums[below - 1] >= bound {
                below -= 1;
            }
            (index, outer, below)
        })
    }

    fn subsets(&self) -> u64 {
        (self.outer.index_of_subset.len() * self.inner.index_of_subset.len()) as u64
    }
}

/// A range of sums that begins and ends on a pair.
#[derive(Clone, Copy)]
struct Piece {
    lowest: u128,
    highest: u128,
    pairs_before: usize,
    pairs: usize,
}

impl Piece {
    fn whole(sides: &[Side; 2]) -> Self {
        let mut whole = Self { lowest: u128::MAX, highest: 0, pairs_before: 0, pairs: 0 };
        for Side { outer, inner } in sides {
            let (outer, inner) = (&outer.sums, &inner.sums);
            whole.lowest = whole.lowest.min(outer[0] + inner[0]);
            whole.highest = whole.highest.max(outer[outer.len() - 1] + inner[inner.len() - 1]);
            whole.pairs += outer.len() * inner.len();
        }
        whole
    }

    /// Cuts at the middle, and trims the gap there so that empty stretches cost nothing.
    fn halve(self, sides: &[Side; 2]) -> [Self; 2] {
        debug_assert!(self.lowest < self.highest, "one value never has too many pairs");
        let middle = self.lowest.midpoint(self.highest) + 1;
        let (mut last_below, mut first_above, mut pairs_before) = (self.lowest, self.highest, 0);
        for side in sides {
            for (_, outer, below) in side.frontier(middle) {
                let (lower, upper) = side.inner.sums.split_at(below);
                last_below = lower.last().map_or(last_below, |sum| last_below.max(outer + sum));
                first_above = upper.first().map_or(first_above, |sum| first_above.min(outer + sum));
                pairs_before += below;
            }
        }
        let pairs = pairs_before - self.pairs_before;
        [
            Self { highest: last_below, pairs, ..self },
            Self { lowest: first_above, pairs_before, pairs: self.pairs - pairs, ..self },
        ]
    }
}

/// One value has at most one pair for each outer sum, so every oversized piece can be halved.
fn cut_into_pieces(sides: &[Side; 2], most_pairs: usize, workers: &Workers) -> Result<Vec<Piece>> {
    let (mut pieces, mut pending) = (Vec::new(), vec![Piece::whole(sides)]);
    while !pending.is_empty() {
        pieces.extend(pending.extract_if(.., |piece| piece.pairs <= most_pairs));
        pending = workers.map(pending, |piece| Ok(piece.halve(sides)))?.into_flattened();
    }
    Ok(pieces)
}

/// One pair in one word. From the top: the leading bits of its sum, its side, and its indices.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Item(u64);

impl Item {
    const KEY_BITS: u32 = 32;
    const SIDE_BIT: u32 = 63 - Self::KEY_BITS;

    fn new(key: u128, side: usize, outer: usize, inner: usize) -> Self {
        debug_assert!(key >> Self::KEY_BITS == 0 && (outer | inner) >> INDEX_BITS == 0);
        let indices = (outer << INDEX_BITS | inner) as u64;
        Self(((key as u64) << 1 | side as u64) << Self::SIDE_BIT | indices)
    }

    fn key(self) -> u64 {
        self.0 >> (Self::SIDE_BIT + 1)
    }

    /// The side, the outer index and the inner index.
    fn parts(self) -> (usize, usize, usize) {
        let index = |shift: u32| (self.0 >> shift) as usize & ((1 << INDEX_BITS) - 1);
        ((self.0 >> Self::SIDE_BIT) as usize & 1, index(INDEX_BITS), index(0))
    }

    /// The low bits to drop from sums that lie within `span` of each other, to make keys.
    fn bits_dropped(span: u128) -> u32 {
        (u128::BITS - span.leading_zeros()).saturating_sub(Self::KEY_BITS)
    }
}

struct Tally<'a> {
    sides: &'a [Side; 2],
    /// By side, quarter and distinct sum: the wins of any one subset with that sum.
    wins: [[Vec<u64>; 2]; 2],
    items: Vec<Item>,
    spare: Vec<Item>,
}

impl<'a> Tally<'a> {
    fn new(sides: &'a [Side; 2], most_pairs: usize) -> Self {
        let zeros = |side: &Side| [&side.outer, &side.inner].map(|part| vec![0; part.sums.len()]);
        let buffer = || Vec::with_capacity(most_pairs);
        Self { sides, wins: sides.each_ref().map(zeros), items: buffer(), spare: buffer() }
    }

    /// Lists the pairs of a piece, sorts them by their sums, and sweeps them in that order.
    fn enter(&mut self, piece: Piece) {
        let dropped = Item::bits_dropped(piece.highest - piece.lowest);
        let before = self.gather(piece, dropped);
        debug_assert_eq!(self.items.len(), piece.pairs, "the cutting counted the same pairs");
        radix_sort(&mut self.items, &mut self.spare);
        if dropped > 0 {
            settle_ties(&mut self.items, self.sides);
        }
        self.sweep(before);
    }

    /// Adds the sorted pairs' wins, given how many subsets of each side come before them.
    fn sweep(&mut self, [mut no_passed, yes_passed]: [u64; 2]) {
        // Votes in favour win with every `no` before them, and votes against lose to every `yes`
        // still to come. The sides alternate at random, so this selects and never branches.
        let mut yes_to_come = self.sides[YES].subsets() - yes_passed;
        let repeats =
            self.sides.each_ref().map(|side| [&side.outer.repeats[..], &side.inner.repeats[..]]);
        let wins = self.wins.each_mut().map(|side| side.each_mut().map(|wins| &mut wins[..]));
        for item in &self.items {
            let (side, outer, inner) = item.parts();
            let repeats = [repeats[side][0][outer], repeats[side][1][inner]].map(u64::from);
            let completions = std::hint::select_unpredictable(side == YES, no_passed, yes_to_come);
            wins[side][0][outer] += completions * repeats[1];
            wins[side][1][inner] += completions * repeats[0];
            let subsets = repeats[0] * repeats[1];
            yes_to_come -= subsets * side as u64;
            no_passed += subsets * (1 - side as u64);
        }
    }

    /// Lists the pairs in the piece, and returns how many subsets of each side come before it.
    fn gather(&mut self, piece: Piece, dropped: u32) -> [u64; 2] {
        self.items.clear();
        [NO, YES].map(|s| {
            let (side, mut before) = (&self.sides[s], 0);
            for (index, outer, below) in side.frontier(piece.lowest) {
                before +=
                    u64::from(side.outer.repeats[index]) * u64::from(side.inner.before[below]);
                let sums = side.inner.sums[below..].iter().map(|inner| outer + inner);
                for (inner, sum) in (below..).zip(sums.take_while(|&sum| sum <= piece.highest)) {
                    self.items.push(Item::new((sum - piece.lowest) >> dropped, s, index, inner));
                }
            }
            before
        })
    }
}

/// Sorts by key and side, in three passes of eleven bits.
fn radix_sort(items: &mut Vec<Item>, spare: &mut Vec<Item>) {
    const DIGIT_BITS: u32 = 11;
    let digit = |item: Item, pass: usize| {
        (item.0 >> (Item::SIDE_BIT + DIGIT_BITS * pass as u32)) as usize % (1 << DIGIT_BITS)
    };
    let mut next = [[0u32; 1 << DIGIT_BITS]; 3];
    for &item in items.iter() {
        for (pass, next) in next.iter_mut().enumerate() {
            next[digit(item, pass)] += 1;
        }
    }
    spare.resize(items.len(), Item::default());
    for (pass, next) in next.iter_mut().enumerate() {
        let mut start = 0;
        for slot in next.iter_mut() {
            start += std::mem::replace(slot, start);
        }
        for &item in items.iter() {
            let slot = &mut next[digit(item, pass)];
            spare[*slot as usize] = item;
            *slot += 1;
        }
        std::mem::swap(items, spare);
    }
}

/// Orders each run of items with the same key by the bits of their sums that the key left out.
fn settle_ties(items: &mut [Item], sides: &[Side; 2]) {
    let sum = |item: &Item| {
        let (side, outer, inner) = item.parts();
        sides[side].outer.sums[outer] + sides[side].inner.sums[inner]
    };
    for run in items.chunk_by_mut(|a, b| a.key() == b.key()) {
        // The order within one side is of no account.
        if run[0].parts().0 == run[run.len() - 1].parts().0 {
            continue;
        }
        let widen =
            |(lowest, highest): (u128, u128), sum: u128| (lowest.min(sum), highest.max(sum));
        let (lowest, highest) = run.iter().map(sum).fold((u128::MAX, 0), widen);
        let dropped = Item::bits_dropped(highest - lowest);
        for item in run.iter_mut() {
            let (side, outer, inner) = item.parts();
            *item = Item::new((sum(item) - lowest) >> dropped, side, outer, inner);
        }
        run.sort_unstable();
        if dropped > 0 {
            settle_ties(run, sides);
        }
    }
}
