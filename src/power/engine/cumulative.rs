//! The table at the heart of counting by total weight: how many coalitions weigh at most `t`.
//!
//! With no voters every entry is 1. A voter of weight `w` adds the table to itself, shifted by `w`:
//!
//! ```text
//! t            0  1  2  3
//! nobody       1  1  1  1
//! and w = 1    1  2  2  2
//! and w = 2    1  2  3  4
//! ```

use std::cell::Cell;

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::{Buffer, fits_a_lane, vectorised};

/// A way to add and subtract counts: in full, or modulo some number.
pub(crate) trait Arithmetic: Copy {
    type Count: Copy;
    const ZERO: Self::Count;
    const ONE: Self::Count;

    fn add(self, a: Self::Count, b: Self::Count) -> Self::Count;

    /// Only called where the true difference is not negative.
    fn sub(self, a: Self::Count, b: Self::Count) -> Self::Count;
}

/// Sets `table[t]` to the number of coalitions that weigh at most `t`.
///
/// The table may reach no further than half the total weight, rounded up. It is quickest to
/// fill when the weights ascend, since it then stays short for most of them.
pub(crate) fn fill<A: Arithmetic>(
    arithmetic: A,
    weights: &[usize],
    table: &mut [A::Count],
    workers: &Workers,
) -> Result<()> {
    vectorised(
        #[inline(always)]
        || {
            // The weight of the voters so far, the number of their coalitions, and the entries filled.
            let mut total = 0;
            let mut everyone = A::ONE;
            let mut known = 0;
            for wave in waves(weights, size_of::<A::Count>()) {
                workers.check()?;
                let grown = total + wave.iter().sum::<usize>();
                let needed = table.len().min(grown.div_ceil(2));
                extend(arithmetic, &mut table[..needed], known, total, everyone);
                add_together(arithmetic, &mut table[..needed], wave);
                total = grown;
                known = needed;
                everyone = wave.iter().fold(everyone, |count, _| arithmetic.add(count, count));
            }
            Ok(())
        },
    )
}

/// The entries that are read, and then written, together.
const BLOCK: usize = 32;

/// The most voters that share one pass over the table.
const WAVE: usize = 8;

/// Runs of voters whose weights together span no more of the table than a near cache holds.
fn waves(mut weights: &[usize], entry_bytes: usize) -> impl Iterator<Item = &[usize]> {
    const NEAR_BYTES: usize = 384 << 10;
    std::iter::from_fn(move || {
        let fits = |&len: &usize| weights[..len].iter().sum::<usize>() * entry_bytes <= NEAR_BYTES;
        let len = (2..=WAVE.min(weights.len())).take_while(fits).last().unwrap_or(1);
        weights.split_off(..len)
    })
}

/// Adds several voters in one pass down the table. Each follows the one before at the distance of
/// its own weight, so what it reads is finished, and still in the cache.
#[inline(always)]
fn add_together<A: Arithmetic>(arithmetic: A, table: &mut [A::Count], wave: &[usize]) {
    const STEP_BYTES: usize = 8 << 10;
    let step = STEP_BYTES / size_of::<A::Count>();
    // Each voter has been added to the entries from its front on.
    let mut fronts = [table.len(); WAVE];
    // A front stops on a line of the cache, so no step has ragged ends. The table itself starts
    // this many entries past one.
    let skew = table.as_ptr().addr() % 64 / size_of::<A::Count>();
    while fronts[wave.len() - 1] > 0 {
        let mut finished = fronts[0].saturating_sub(step + wave[0]);
        for (front, &weight) in fronts.iter_mut().zip(wave) {
            let next = (finished + weight + skew).next_multiple_of(BLOCK) - skew;
            let next = if finished == 0 { 0 } else { next.min(*front) };
            let part = &mut table[next.saturating_sub(weight)..*front];
            combine(part, weight, |without, with| arithmetic.add(without, with));
            *front = next;
            finished = next;
        }
    }
}

/// Works out the entries from `known` on by symmetry: a coalition weighs at most `t` exactly
/// when the rest weigh more than `total - 1 - t`.
#[inline(always)]
fn extend<A: Arithmetic>(
    arithmetic: A,
    table: &mut [A::Count],
    known: usize,
    total: usize,
    everyone: A::Count,
) {
    let (lower, upper) = table.split_at_mut(known);
    let (mirrored, beyond) = upper.split_at_mut(upper.len().min(total - known));
    // Blocks of a fixed length are reversed in vector lanes, where single entries are not.
    let (blocks, rest) = mirrored.as_chunks_mut::<BLOCK>();
    let images = &lower[..known.min(total - known)];
    let whole = blocks.len() * BLOCK;
    for (block, image) in blocks.iter_mut().zip(images.as_rchunks::<BLOCK>().1.iter().rev()) {
        let mut image = *image;
        image.reverse();
        for (entry, count) in block.iter_mut().zip(image) {
            *entry = arithmetic.sub(everyone, count);
        }
    }
    for (entry, &count) in rest.iter_mut().zip(images.iter().rev().skip(whole)) {
        *entry = arithmetic.sub(everyone, count);
    }
    beyond.fill(everyone);
}

/// Sets `table[t]` to `merge(table[t], table[t - shift])` for every `t` from `shift` on, always
/// reading the old entries.
#[inline(always)]
pub(crate) fn combine<T: Copy>(table: &mut [T], shift: usize, merge: impl Fn(T, T) -> T) {
    let Some(len) = table.len().checked_sub(shift) else { return };
    let cells = Cell::from_mut(table).as_slice_of_cells();
    let upper = &cells[shift..];
    let lower = &cells[..len];
    let one_by_one = |upper: &[Cell<T>], lower: &[Cell<T>]| {
        for (a, b) in upper.iter().zip(lower).rev() {
            a.set(merge(a.get(), b.get()));
        }
    };
    // Blocks only pay where they become vector code.
    if !fits_a_lane::<T>() {
        one_by_one(upper, lower);
        return;
    }

    // Blocks that start on a cache line are read and written in one piece.
    let aligned = len.saturating_sub(cells.as_ptr_range().end.addr() % 64 / size_of::<T>());
    one_by_one(&upper[aligned..], &lower[aligned..]);
    let (upper_rest, upper) = upper[..aligned].as_rchunks::<BLOCK>();
    let (lower_rest, lower) = lower[..aligned].as_rchunks::<BLOCK>();
    // Going down a block at a time, with all reads before the write, is right for any shift.
    for (upper, lower) in upper.iter().zip(lower).rev() {
        let mut merged = [upper[0].get(); BLOCK];
        for (entry, (a, b)) in merged.iter_mut().zip(upper.iter().zip(lower)) {
            *entry = merge(a.get(), b.get());
        }
        for (cell, entry) in upper.iter().zip(merged) {
            cell.set(entry);
        }
    }
    one_by_one(upper_rest, lower_rest);
}

/// The swings of a voter of the given positive weight, where the quota is the table's length.
///
/// Without this voter the count at `t` is `table[t]` less that same count at `t - weight`, so
/// one walk up the table in strides of `weight` takes the voter out again.
#[inline(always)]
pub(crate) fn swings<A: Arithmetic>(arithmetic: A, table: &[A::Count], weight: usize) -> A::Count {
    let mut previous = A::ZERO;
    let mut without = A::ZERO;
    for &count in table[(table.len() - 1) % weight..].iter().step_by(weight) {
        previous = without;
        without = arithmetic.sub(count, without);
    }
    arithmetic.sub(without, previous)
}

/// A table of some length, for pricing the passes over it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TableShape {
    pub len: f64,
    pub entry_bytes: f64,
    /// Of updating one entry, in the cache.
    pub addition: Cost,
}

impl TableShape {
    /// The share of the table that a core's part of the last cache does not hold.
    fn far(self) -> f64 {
        const CACHE_BYTES: f64 = 12e6;
        (1.0 - CACHE_BYTES / (self.len * self.entry_bytes)).max(0.0)
    }

    pub fn updates(self, count: f64) -> Cost {
        (self.addition + rates::FAR_BYTE * (self.far() * self.entry_bytes)) * count
    }

    /// The price of [`fill`], whose table is at most half as long as the weights so far.
    pub fn filling(self, weights: impl IntoIterator<Item = f64>) -> Cost {
        let reach = |total: &mut f64, weight| {
            *total += weight;
            Some(self.len.min(*total / 2.0))
        };
        self.updates(weights.into_iter().scan(0.0, reach).sum::<f64>() + 2.0 * self.len)
    }

    /// The price of [`swings`]. Short strides share the lines of the cache that they miss.
    pub fn reading(self, weight: f64) -> Cost {
        let misses = self.far() * (weight * self.entry_bytes / 64.0).min(1.0);
        (rates::STRIDE + self.addition + rates::FAR_STRIDE * misses) * (self.len / weight)
    }

    /// The price of having such a table on each thread.
    pub fn holding(self) -> Cost {
        let bytes = Buffer::<u8>::bytes(self.len * self.entry_bytes);
        (rates::THREAD_BYTE + rates::FRESH_BYTE) * bytes
    }
}
