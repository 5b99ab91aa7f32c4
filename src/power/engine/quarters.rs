//! Meeting in the middle, streamed: up to 62 voters, any weights, little memory.
//!
//! Each half's subset sums are the pairwise sums of two quarters (Schroeppel and Shamir), so they
//! need not be stored. The range of sums is cut into pieces with few enough pairs to sort in the
//! cache. A quarter lists each distinct sum once, so a piece of one value is small too, however
//! the weights cluster.
//!
//! One more voter turns any quota into a bare majority of an odd total. Reversing every vote then
//! reverses the outcome, so only the lighter subsets of each half are visited.
//!
//! Time is O(2^(n/2)) and memory O(2^(n/4)).

use std::mem::take;

use super::counts::{Counts, coalitions, subset_sums};
use super::halves::{subsets_listed, sums_by_bit};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::Reduced;

/// An index into a quarter's sums takes this many bits of an [`Item`].
const INDEX_BITS: u32 = 16;

/// With the voter who is added, the coalitions still number less than 2^64.
const MAX_VOTERS: usize = 62;

/// The pairs in a piece, as a multiple of those that it takes to find them.
const PAIRS_PER_STEP: usize = 16;

pub(crate) fn cost(voters: usize) -> Cost {
    if voters > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let sums = rates::QUARTERS_SUM * ((voters + 1).div_ceil(4) as f64).exp2();
    rates::QUARTERS_START + rates::QUARTERS_PAIR * (subsets_listed(voters + 1) / 2.0) + sums
}

pub(crate) fn count(game: &Reduced, workers: &Workers) -> Result<Counts> {
    // With the added voter in favour the others play the game, and else its mirror image, which has
    // the same swings. That voter decides just where the others neither lose nor block.
    let added = game.total() + 1 - 2 * game.quota;
    let mut swings = swings_at_a_majority(&[&game.weights[..], &[added]].concat(), workers)?;
    let undecided = swings.pop().expect("the added voter is the last");
    Ok(Counts {
        swings: swings.into_iter().map(|twice| (twice / 2).into()).collect(),
        winning: (coalitions(game.weights.len()) + undecided) / 2u8,
        orders: None,
    })
}

/// The total weight must be odd.
fn swings_at_a_majority(weights: &[u128], workers: &Workers) -> Result<Vec<u64>> {
    // With `yes` the weight in favour in the first half, and `no` the weight against in the
    // second, a motion passes when `yes + second_total >= no + quota`. Both sides now ascend,
    // and each is its own mirror image about the same middle.
    let (first, second) = weights.split_at(weights.len() / 2);
    let [first_total, second_total] = [first, second].map(|half| half.iter().sum::<u128>());
    let quota = (first_total + second_total).div_ceil(2);
    let sides = [Side::new(second, quota), Side::new(first, second_total)];
    let [lighter, _] = Piece::whole(&sides).cut_above(first_total / 2 + second_total, &sides);
    let max_pairs = PAIRS_PER_STEP * sides.iter().map(|side| side.outer.sums.len()).sum::<usize>();

    let tallies = workers.fold(
        cut_into_pieces(lighter, &sides, max_pairs, workers)?,
        || MarginTally::new(&sides, max_pairs),
        |tally, piece| {
            tally.enter(piece);
            Ok(())
        },
    )?;

    // A voter's swings are the margins of the subsets that it is not in, less those of the rest.
    let mut swings = Vec::with_capacity(weights.len());
    for side in [YES, NO] {
        for (part, quarter) in [&sides[side].outer, &sides[side].inner].into_iter().enumerate() {
            let margin =
                |&index: &usize| tallies.iter().map(|tally| tally.margins[side][part][index]).sum();
            let by_subset: Vec<u64> = quarter.index_of_subset.iter().map(margin).collect();
            let all: u64 = by_subset.iter().sum();
            swings.extend(sums_by_bit(&by_subset).map(|with| all - with - with));
        }
    }
    Ok(swings)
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

    /// Each outer sum's index and value, and how many inner sums leave the pair below `bound`.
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
            let outer = &outer.sums;
            let inner = &inner.sums;
            whole.lowest = whole.lowest.min(outer[0] + inner[0]);
            whole.highest = whole.highest.max(outer[outer.len() - 1] + inner[inner.len() - 1]);
            whole.pairs += outer.len() * inner.len();
        }
        whole
    }

    /// Trims the gap at the cut too, so that empty stretches cost nothing.
    fn cut_above(self, middle: u128, sides: &[Side; 2]) -> [Self; 2] {
        debug_assert!((self.lowest..self.highest).contains(&middle), "both parts have pairs");
        let mut last_below = self.lowest;
        let mut first_above = self.highest;
        let mut pairs_before = 0;
        for side in sides {
            for (_, outer, below) in side.frontier(middle + 1) {
                let (lower, upper) = side.inner.sums.split_at(below);
                if let Some(inner) = lower.last() {
                    last_below = last_below.max(outer + inner);
                }
                if let Some(inner) = upper.first() {
                    first_above = first_above.min(outer + inner);
                }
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
fn cut_into_pieces(
    whole: Piece,
    sides: &[Side; 2],
    max_pairs: usize,
    workers: &Workers,
) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut pending = vec![whole];
    while !pending.is_empty() {
        pieces.extend(pending.extract_if(.., |piece| piece.pairs <= max_pairs));
        let halve = |piece: Piece| Ok(piece.cut_above(piece.lowest.midpoint(piece.highest), sides));
        pending = workers.map(pending, halve)?.into_flattened();
    }
    Ok(pieces)
}

/// One pair in one word. From the top: the leading bits of its sum, its side, and its indices.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Item(u64);

impl Item {
    const KEY_BITS: u32 = 63 - 2 * INDEX_BITS;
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
}

/// The low bits to drop from sums that lie within `span` of each other, to make keys.
fn bits_dropped(span: u128, key_bits: u32) -> u32 {
    (u128::BITS - span.leading_zeros()).saturating_sub(key_bits)
}

struct MarginTally<'a> {
    sides: &'a [Side; 2],
    /// By side, quarter and distinct sum: the margins of the pairs that any one subset with that sum
    /// is in. A pair's margin is how many more subsets of the other side come after it than before.
    margins: [[Vec<u64>; 2]; 2],
    items: Vec<Item>,
    spare: Vec<Item>,
}

impl<'a> MarginTally<'a> {
    fn new(sides: &'a [Side; 2], max_pairs: usize) -> Self {
        let zeros = |side: &Side| [&side.outer, &side.inner].map(|part| vec![0; part.sums.len()]);
        let buffer = || Vec::with_capacity(max_pairs);
        Self { sides, margins: sides.each_ref().map(zeros), items: buffer(), spare: buffer() }
    }

    /// Lists the pairs of a piece, sorts them by their sums, and sweeps them in that order.
    fn enter(&mut self, piece: Piece) {
        let batch_bits = (piece.pairs / BATCH).next_power_of_two().ilog2();
        let dropped = bits_dropped(piece.highest - piece.lowest, batch_bits + BATCH_KEY_BITS);
        let before = self.gather(piece, dropped);
        debug_assert_eq!(self.items.len(), piece.pairs, "the cutting counted the same pairs");
        let mut margins = [YES, NO].map(|other| self.sides[other].subsets() - 2 * before[other]);

        let mut items = take(&mut self.items);
        let mut spare = take(&mut self.spare);
        spare.resize(spare.len().max(items.len()), Item::default());
        // A radix sort: the top digit deals the items into batches, and the other two sort each.
        let ends = &mut [0; 1 << DIGIT_BITS];
        let mut start = 0;
        scatter(&items, &mut spare, 2, ends);
        for &end in &ends[..1 << batch_bits] {
            let batch = &mut spare[start..end as usize];
            let scratch = &mut items[..batch.len()];
            scatter(batch, scratch, 0, &mut [0; _]);
            scatter(scratch, batch, 1, &mut [0; _]);
            if dropped > 0 {
                settle_ties(batch, self.sides);
            }
            margins = self.sweep(batch, margins);
            start = end as usize;
        }
        self.items = items;
        self.spare = spare;
    }

    /// Adds the sorted pairs' margins. Takes each side's margin before them, and returns it after.
    fn sweep(&mut self, items: &[Item], [mut of_no, mut of_yes]: [u64; 2]) -> [u64; 2] {
        let repeats =
            self.sides.each_ref().map(|side| [&side.outer.repeats[..], &side.inner.repeats[..]]);
        let margins = self.margins.each_mut().map(|side| side.each_mut().map(|sums| &mut sums[..]));
        // The sides alternate at random, so this selects and never branches.
        for item in items {
            let (side, outer, inner) = item.parts();
            let repeats = [repeats[side][0][outer], repeats[side][1][inner]].map(u64::from);
            let margin = std::hint::select_unpredictable(side == YES, of_yes, of_no);
            margins[side][0][outer] += margin * repeats[1];
            margins[side][1][inner] += margin * repeats[0];
            // Only subsets at the very middle pass zero, and no pair comes after those.
            let crossed = 2 * repeats[0] * repeats[1];
            of_no = of_no.wrapping_sub(crossed * side as u64);
            of_yes = of_yes.wrapping_sub(crossed * (1 - side as u64));
        }
        [of_no, of_yes]
    }

    /// Lists the pairs in the piece, and returns how many subsets of each side come before it.
    fn gather(&mut self, piece: Piece, dropped: u32) -> [u64; 2] {
        self.items.clear();
        let mut before = [0; 2];
        for (which, side) in self.sides.iter().enumerate() {
            for (index, outer, below) in side.frontier(piece.lowest) {
                before[which] +=
                    u64::from(side.outer.repeats[index]) * u64::from(side.inner.before[below]);
                let sums = side.inner.sums[below..].iter().map(|inner| outer + inner);
                for (inner, sum) in (below..).zip(sums.take_while(|&sum| sum <= piece.highest)) {
                    self.items.push(Item::new(
                        (sum - piece.lowest) >> dropped,
                        which,
                        index,
                        inner,
                    ));
                }
            }
        }
        before
    }
}

/// A piece is dealt by its keys' top digit into batches of about this many, which fit a near cache.
const BATCH: usize = 4096;
const DIGIT_BITS: u32 = 10;

/// Two more digits sort a batch. The lowest bit of those is the side.
const BATCH_KEY_BITS: u32 = 2 * DIGIT_BITS - 1;

/// Copies the items in order of one digit, and otherwise as they were. `ends` must be zeros.
#[inline(always)]
fn scatter(from: &[Item], to: &mut [Item], place: u32, ends: &mut [u32; 1 << DIGIT_BITS]) {
    let digit =
        |item: Item| (item.0 >> (Item::SIDE_BIT + DIGIT_BITS * place)) as usize % (1 << DIGIT_BITS);
    for &item in from {
        ends[digit(item)] += 1;
    }
    // Each count becomes the start of its digit's run, and moves up to its end as that fills.
    let mut start = 0;
    for slot in ends.iter_mut() {
        start += std::mem::replace(slot, start);
    }
    for &item in from {
        let slot = &mut ends[digit(item)];
        to[*slot as usize] = item;
        *slot += 1;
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
        let dropped = bits_dropped(highest - lowest, Item::KEY_BITS);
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
