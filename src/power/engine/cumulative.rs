//! The table at the heart of counting by total weight: how many coalitions weigh at most `t`.

use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::{Buffer, vectorised};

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
            let (mut total, mut everyone, mut known) = (0, A::ONE, 0);
            for &weight in weights {
                workers.check()?;
                let needed = table.len().min((total + weight).div_ceil(2));
                extend(arithmetic, &mut table[..needed], known, total, everyone);
                combine(&mut table[..needed], weight, |without, with| {
                    arithmetic.add(without, with)
                });
                (total, known) = (total + weight, needed);
                everyone = arithmetic.add(everyone, everyone);
            }
            Ok(())
        },
    )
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
    // Three plain passes vectorise, where one that reads backwards does not.
    let end = known.min(total - known);
    mirrored.copy_from_slice(&lower[end - mirrored.len()..end]);
    mirrored.reverse();
    mirrored.iter_mut().for_each(|entry| *entry = arithmetic.sub(everyone, *entry));
    beyond.fill(everyone);
}

/// Sets `table[t]` to `merge(table[t], table[t - shift])` for every `t` from `shift` on, always
/// reading the old entries.
#[inline(always)]
pub(crate) fn combine<T: Copy>(table: &mut [T], shift: usize, merge: impl Fn(T, T) -> T) {
    // Going down a block at a time, with all reads before the write, is right for any shift.
    const BLOCK: usize = 32;
    let one_by_one = |table: &mut [T], from: usize| {
        for t in (from.max(shift)..table.len()).rev() {
            table[t] = merge(table[t], table[t - shift]);
        }
    };
    // Blocks that start on a cache line are read and written in one piece.
    let ragged = table.as_ptr_range().end.addr() % 64 / size_of::<T>();
    let mut end = table.len().saturating_sub(ragged);
    one_by_one(table, end);
    while end >= shift + BLOCK {
        end -= BLOCK;
        let block =
            |start: usize| -> &[T; BLOCK] { table[start..].first_chunk().expect("it fits") };
        let (mut merged, lower) = (*block(end), block(end - shift));
        for (entry, &lower) in merged.iter_mut().zip(lower) {
            *entry = merge(*entry, lower);
        }
        table[end..end + BLOCK].copy_from_slice(&merged);
    }
    one_by_one(&mut table[..end], 0);
}

/// The swings of a voter of the given positive weight, where the quota is the table's length.
///
/// Without this voter the count at `t` is `table[t]` less that same count at `t - weight`, so
/// one walk up the table in strides of `weight` takes the voter out again.
#[inline(always)]
pub(crate) fn swings<A: Arithmetic>(arithmetic: A, table: &[A::Count], weight: usize) -> A::Count {
    let (mut previous, mut without) = (A::ZERO, A::ZERO);
    for &count in table[(table.len() - 1) % weight..].iter().step_by(weight) {
        (previous, without) = (without, arithmetic.sub(count, without));
    }
    arithmetic.sub(without, previous)
}

/// A table of some length, for pricing the passes over it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub len: f64,
    pub entry_bytes: f64,
    /// Of updating one entry, in the cache.
    pub addition: Cost,
}

impl Shape {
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
