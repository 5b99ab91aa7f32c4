//! The values at some positions of the sorted order, without sorting.
//!
//! A sample brackets each position, and one pass counts what lies below a bracket and keeps what
//! lies inside. Values equal to its ends are only counted, so ties cannot fill it. A bracket that
//! misses, or that holds too much, leaves a narrower one for another pass.

use std::cmp::Ordering;

use crate::budget::Workers;
use crate::error::{Error, Result};
use crate::machine::{MASK_BITS, bits, mask_of, vectorised};

/// The most values in the sample from which brackets are set.
const SAMPLE: usize = 1 << 15;

/// A bracket reaches this many standard deviations to each side of its position.
const MARGIN_DEVIATIONS: usize = 4;

/// The brackets of one pass.
const MAX_BRACKETS: usize = 12;

/// The values that are sifted between two looks at the cancel flag.
const SIFTED_AT_ONCE: usize = 1 << 16;

/// Never NaN.
pub(crate) trait Value: Copy + PartialOrd + Send + Sync {
    const LEAST: Self;
    const GREATEST: Self;

    /// As a decimal with no exponent, "inf" or "-inf".
    fn text(self) -> String;
}

impl Value for i64 {
    const LEAST: Self = Self::MIN;
    const GREATEST: Self = Self::MAX;

    fn text(self) -> String {
        self.to_string()
    }
}

impl Value for f64 {
    const LEAST: Self = Self::NEG_INFINITY;
    const GREATEST: Self = Self::INFINITY;

    fn text(self) -> String {
        self.to_string()
    }
}

fn order<T: Value>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, PartialEq)]
struct Span<T> {
    low: T,
    high: T,
}

impl<T: Value> Span<T> {
    const ALL: Self = Self { low: T::LEAST, high: T::GREATEST };

    /// A part of this span that likely holds `position`, among the `count` values that are in it.
    /// `sample` is a sorted sample of those values.
    fn narrowed(self, sample: &[T], position: usize, count: usize) -> Self {
        let middle = (position as u128 * sample.len() as u128 / count as u128) as usize;
        // The position's index in the sample is binomial, and so varies least near either end.
        let variance = middle * (sample.len() - middle) / sample.len().max(1);
        let margin = (MARGIN_DEVIATIONS * (variance.isqrt() + 2)).min(sample.len() / 4);
        let low = middle.checked_sub(margin).and_then(|place| sample.get(place));
        let high = sample.get(middle + margin);
        Self { low: *low.unwrap_or(&self.low), high: *high.unwrap_or(&self.high) }
    }
}

/// A position whose value is not yet known.
#[derive(Clone, Copy, PartialEq)]
struct Sought<T> {
    position: usize,
    /// The value is certain to be in here.
    surely: Span<T>,
}

/// How many values fell in each place, relative to a bracket.
#[derive(Clone, Copy, Default)]
struct Sifted {
    below: usize,
    at_low: usize,
    inside: usize,
    at_high: usize,
}

/// A span that likely holds some positions, and what a pass has seen of it.
pub(crate) struct Bracket<T> {
    span: Span<T>,
    sought: Vec<Sought<T>>,
    counts: Sifted,
    /// Of the values inside, every one at a multiple of `stride`.
    kept: Vec<T>,
    /// A power of two, which doubles whenever `kept` would outgrow `room`.
    stride: usize,
    room: usize,
}

impl<T: Value> Bracket<T> {
    fn new(span: Span<T>, sought: Vec<Sought<T>>, room: usize) -> Self {
        Self { span, sought, counts: Sifted::default(), kept: Vec::new(), stride: 1, room }
    }

    /// Takes in some more of the values.
    fn sift(&mut self, values: &[T]) {
        let Span { low, high } = self.span;
        let (blocks, rest) = values.as_chunks::<MASK_BITS>();
        vectorised(
            #[inline(always)]
            || {
                for block in blocks {
                    let below = mask_of(block, |value| value < low);
                    let above = mask_of(block, |value| value > high);
                    let in_span = !(below | above);
                    self.counts.below += below.count_ones() as usize;
                    for place in bits(in_span) {
                        self.take_in_span(block[place]);
                    }
                }
            },
        );
        for &value in rest {
            if value < low {
                self.counts.below += 1;
            } else if value <= high {
                self.take_in_span(value);
            }
        }
    }

    #[inline(always)]
    fn take_in_span(&mut self, value: T) {
        if value == self.span.low {
            self.counts.at_low += 1;
        } else if value == self.span.high {
            self.counts.at_high += 1;
        } else {
            if self.is_at_stride(self.counts.inside) {
                self.keep(value, self.counts.inside);
            }
            self.counts.inside += 1;
        }
    }

    fn is_at_stride(&self, place: usize) -> bool {
        place & (self.stride - 1) == 0
    }

    fn keep(&mut self, value: T, place: usize) {
        if self.kept.len() == self.room {
            self.thin();
        }
        if self.is_at_stride(place) && self.kept.len() < self.room {
            self.kept.push(value);
        }
    }

    fn thin(&mut self) {
        self.kept = self.kept.iter().copied().step_by(2).collect();
        self.stride *= 2;
    }

    /// Takes in what a bracket with the same span has seen.
    fn merge(&mut self, other: Self) {
        self.counts.below += other.counts.below;
        self.counts.at_low += other.counts.at_low;
        self.counts.inside += other.counts.inside;
        self.counts.at_high += other.counts.at_high;
        while self.stride < other.stride {
            self.thin();
        }
        self.kept.extend(other.kept.into_iter().step_by(self.stride / other.stride));
        while self.kept.len() > self.room {
            self.thin();
        }
    }
}

/// Shares `pieces` out among threads, each of which sifts them through its own copy of the brackets.
pub(crate) fn sift_in_parallel<T: Value, Piece>(
    pieces: impl Iterator<Item = Piece> + Send,
    brackets: &mut [Bracket<T>],
    sift: impl Fn(Piece, &mut [Bracket<T>]) + Sync,
    workers: &Workers,
) -> Result<()> {
    let copy =
        |it: &Bracket<T>| Bracket::new(it.span, Vec::new(), it.room.div_ceil(workers.threads));
    let step = |copies: &mut Vec<_>, piece| {
        sift(piece, copies);
        Ok(())
    };
    for copies in workers.fold(pieces, || brackets.iter().map(copy).collect(), step)? {
        for (bracket, copy) in brackets.iter_mut().zip(copies) {
            bracket.merge(copy);
        }
    }
    Ok(())
}

pub(crate) fn sift_through<T: Value>(values: &[T], brackets: &mut [Bracket<T>]) {
    for bracket in brackets {
        bracket.sift(values);
    }
}

fn sorted_sample<T: Value>(values: &[T]) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(0);
    let runs = values.chunks(values.len().div_ceil(SAMPLE).max(1));
    let mut sample: Vec<_> = runs.map(|run| run[random.usize(..run.len())]).collect();
    sample.sort_unstable_by(order);
    sample
}

/// A search for the values at some positions, in as many passes over all the values as it takes.
pub(crate) struct Passes<'a, T> {
    positions: &'a [usize],
    /// The value at each position, once it is known.
    found: Vec<String>,
    waiting: Vec<Bracket<T>>,
    room: usize,
}

impl<'a, T: Value> Passes<'a, T> {
    /// Seeks ascending `positions` among `count` values. `seen` is an even spread of those, or
    /// none, which costs one more pass. A bracket keeps at most `room` values.
    pub fn new(positions: &'a [usize], count: usize, seen: &[T], room: usize) -> Self {
        let found = vec![String::new(); positions.len()];
        let mut passes = Self { positions, found, waiting: Vec::new(), room };
        let sample = sorted_sample(seen);
        for &position in positions {
            let likely = Span::ALL.narrowed(&sample, position, count);
            passes.seek(Sought { position, surely: Span::ALL }, likely);
        }
        passes
    }

    /// The values, as text. `pass` sifts all the values through each bracket that it is given.
    pub fn run<E: From<Error>>(
        mut self,
        mut pass: impl FnMut(&mut [Bracket<T>]) -> Result<(), E>,
        check: &impl Fn() -> Result<()>,
    ) -> Result<Vec<String>, E> {
        while !self.waiting.is_empty() {
            let first = self.waiting.len().saturating_sub(MAX_BRACKETS);
            let mut brackets = self.waiting.split_off(first);
            pass(&mut brackets)?;
            for bracket in brackets {
                self.read(bracket, check)?;
            }
        }
        Ok(self.found)
    }

    /// Has a later pass look for a position in the span where it likely is.
    fn seek(&mut self, sought: Sought<T>, likely: Span<T>) {
        if let Some(last) = self.waiting.last_mut() {
            // An interpolated quantile needs two neighbours, and one guess serves for both.
            let neighbour = Sought { position: sought.position.wrapping_sub(1), ..sought };
            let is_guess = likely != sought.surely;
            if last.span == likely || is_guess && last.sought == [neighbour] {
                last.sought.push(sought);
                return;
            }
        }
        self.waiting.push(Bracket::new(likely, vec![sought], self.room));
    }

    fn settle(&mut self, position: usize, value: String) {
        let place = self.positions.partition_point(|&other| other < position);
        self.found[place] = value;
    }

    /// Settles each position of a bracket that has had its pass, or seeks it in a narrower span.
    fn read(&mut self, mut bracket: Bracket<T>, check: &impl Fn() -> Result<()>) -> Result<()> {
        let Bracket { span, counts, .. } = bracket;
        let first_inside = counts.below + counts.at_low;
        let first_at_high = first_inside + counts.inside;
        let first_above = first_at_high + counts.at_high;

        let mut inside = Vec::new();
        for Sought { position, surely } in bracket.sought {
            if position < counts.below {
                let surely = Span { high: span.low, ..surely };
                self.seek(Sought { position, surely }, surely);
            } else if position < first_inside {
                self.settle(position, span.low.text());
            } else if position < first_at_high {
                inside.push(position);
            } else if position < first_above {
                self.settle(position, span.high.text());
            } else {
                let surely = Span { low: span.high, ..surely };
                self.seek(Sought { position, surely }, surely);
            }
        }
        inside.sort_unstable();

        if bracket.stride == 1 {
            let values = in_place(&mut bracket.kept, first_inside, &inside, check)?;
            for (position, value) in inside.into_iter().zip(values) {
                self.settle(position, value);
            }
        } else {
            let sample = sorted_sample(&bracket.kept);
            for position in inside {
                let likely = span.narrowed(&sample, position - first_inside, counts.inside);
                self.seek(Sought { position, surely: span }, likely);
            }
        }
        Ok(())
    }
}

/// The values at ascending `positions`, where the least of `values` has position `first`. All the
/// positions share one recursive partition.
fn in_place<T: Value>(
    values: &mut [T],
    first: usize,
    positions: &[usize],
    check: &impl Fn() -> Result<()>,
) -> Result<Vec<String>> {
    let (before, [middle, after @ ..]) = positions.split_at(positions.len() / 2) else {
        return Ok(Vec::new());
    };
    check()?;
    let (lower, value, upper) = values.select_nth_unstable_by(middle - first, order);
    let mut found = in_place(lower, first, before, check)?;
    found.push(value.text());
    found.extend(in_place(upper, middle + 1, after, check)?);
    Ok(found)
}

pub(super) fn in_memory<T: Value>(
    values: &[T],
    positions: &[usize],
    workers: &Workers,
) -> Result<Vec<String>> {
    let check = || workers.check();
    if values.len() < 8 * SAMPLE || positions.len() > MAX_BRACKETS {
        return in_place(&mut values.to_vec(), 0, positions, &check);
    }
    // All the brackets of a pass together keep at most half of the values.
    let room = values.len() / (2 * MAX_BRACKETS);
    let pass = |brackets: &mut [Bracket<T>]| {
        sift_in_parallel(values.chunks(SIFTED_AT_ONCE), brackets, sift_through, workers)
    };
    Passes::new(positions, values.len(), values, room).run(pass, &check)
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    fn value() -> impl Strategy<Value = i64> {
        prop_oneof![Just(7), Just(i64::MIN), Just(i64::MAX), -50..50i64, any::<i64>()]
    }

    proptest! {
        #![proptest_config(crate::oracle::seeded(500))]

        #[test]
        fn passes_find_what_sorting_does_in_any_room(
            values in vec(value(), 1..400),
            positions in btree_set(0..400usize, 1..30),
            room in 1..60usize,
            seen in 0..9usize,
        ) {
            let positions: Vec<_> = positions.range(..values.len()).copied().collect();
            let workers = Workers::for_tests();
            let pass = |brackets: &mut [Bracket<i64>]| {
                let (early, late) = values.split_at(values.len() / 3);
                sift_through(early, brackets);
                let outcome = sift_in_parallel(late.chunks(70), brackets, sift_through, &workers);
                assert!(brackets.iter().all(|bracket| bracket.kept.len() <= room));
                outcome
            };
            let seen = &values[..seen.min(values.len())];
            let found = Passes::new(&positions, values.len(), seen, room).run(pass, &|| Ok(()));

            let mut sorted = values.clone();
            sorted.sort();
            let wanted = positions.iter().map(|&position| sorted[position].to_string());
            prop_assert_eq!(found, Ok(wanted.collect()));
        }
    }
}
