//! The values at some positions of the sorted order, without sorting.
//!
//! A sample brackets each position, and one pass counts what lies below a bracket and keeps what
//! lies inside. Values equal to its ends are only counted, so ties cannot fill it. A bracket that
//! misses, or that holds too much, leaves a narrower one for another pass.

use std::cmp::Ordering;

use crate::budget::Workers;
use crate::error::Result;

const SAMPLE: usize = 1 << 15;

/// The brackets of one pass.
const MOST_BRACKETS: usize = 12;

/// Never NaN.
pub(crate) trait Value: Copy + PartialOrd + Send + Sync {
    const ENDS: [Self; 2];

    /// As a decimal with no exponent, "inf" or "-inf".
    fn text(self) -> String;
}

impl Value for i64 {
    const ENDS: [Self; 2] = [Self::MIN, Self::MAX];

    fn text(self) -> String {
        self.to_string()
    }
}

impl Value for f64 {
    const ENDS: [Self; 2] = [Self::NEG_INFINITY, Self::INFINITY];

    fn text(self) -> String {
        self.to_string()
    }
}

fn order<T: Value>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

pub(crate) struct Bracket<T> {
    ends: [T; 2],
    /// Each position sought, after ends that are sure to hold it.
    sought: Vec<([T; 2], usize)>,
    /// The values below it, at its low end, inside it and at its high end.
    counts: [usize; 4],
    /// Of the values inside, every one at a multiple of `stride`.
    kept: Vec<T>,
    stride: usize,
    room: usize,
}

impl<T: Value> Bracket<T> {
    pub fn sift(&mut self, values: &[T]) {
        let ([low, high], [mut below, mut at_low, mut inside, mut at_high]) =
            (self.ends, self.counts);
        let mut near = [low; 256];
        for values in values.chunks(near.len()) {
            // With no branch, since half of the values may lie on either side.
            let mut found = 0;
            for &value in values {
                near[found % 256] = value;
                below += usize::from(value < low);
                found += usize::from((low <= value) & (value <= high));
            }
            for &value in &near[..found] {
                if value == low {
                    at_low += 1;
                } else if value == high {
                    at_high += 1;
                } else {
                    if inside & (self.stride - 1) == 0 {
                        self.keep(value, inside);
                    }
                    inside += 1;
                }
            }
        }
        self.counts = [below, at_low, inside, at_high];
    }

    fn keep(&mut self, value: T, place: usize) {
        if self.kept.len() == self.room {
            (self.kept, self.stride) =
                (self.kept.iter().copied().step_by(2).collect(), 2 * self.stride);
        }
        self.kept.extend(
            (place & (self.stride - 1) == 0 && self.kept.len() < self.room).then_some(value),
        );
    }
}

/// Ends within `outer` that likely hold this one of `count` values, from their sorted sample.
fn narrowed<T: Value>(outer: [T; 2], sample: &[T], position: usize, count: usize) -> [T; 2] {
    let (middle, margin) = (
        (position as u128 * sample.len() as u128 / count as u128) as usize,
        (2 * sample.len().isqrt()).min(sample.len() / 4),
    );
    [
        middle.checked_sub(margin).and_then(|low| sample.get(low)).map_or(outer[0], |&low| low),
        sample.get(middle + margin).map_or(outer[1], |&high| high),
    ]
}

fn sorted_sample<T: Value>(values: &[T]) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut sample: Vec<_> = values
        .chunks(values.len().div_ceil(SAMPLE).max(1))
        .map(|run| run[random.usize(..run.len())])
        .collect();
    sample.sort_unstable_by(order);
    sample
}

/// Finds ascending `positions` among `count` values, of which `seen` is a spread or none.
///
/// `pass` sifts all the values through each bracket. `pick` is given at most `room` of them, and
/// ascending positions among those.
pub(crate) fn in_passes<T: Value, E>(
    (positions, count, seen): (&[usize], usize, &[T]),
    room: usize,
    mut pass: impl FnMut(&mut [Bracket<T>]) -> Result<(), E>,
    mut pick: impl FnMut(Vec<T>, &[usize]) -> Result<Vec<String>, E>,
) -> Result<Vec<String>, E> {
    let mut found = vec![String::new(); positions.len()];
    let mut settle =
        |position: usize, text| found[positions.partition_point(|&other| other < position)] = text;
    let plan = |waiting: &mut Vec<Bracket<T>>, ends: [T; 2], sought: ([T; 2], usize)| match waiting
        .last_mut()
    {
        // A position's neighbour shares its bracket.
        Some(last)
            if last.ends == ends
                || ends != sought.0 && last.sought == [(sought.0, sought.1.wrapping_sub(1))] =>
        {
            last.sought.push(sought)
        }
        _ => waiting.push(Bracket {
            ends,
            sought: vec![sought],
            counts: [0; 4],
            kept: Vec::new(),
            stride: 1,
            room,
        }),
    };
    let (mut waiting, sample) = (Vec::new(), sorted_sample(seen));
    positions.iter().for_each(|&position| {
        plan(&mut waiting, narrowed(T::ENDS, &sample, position, count), (T::ENDS, position))
    });
    while !waiting.is_empty() {
        let mut brackets = waiting.split_off(waiting.len().saturating_sub(MOST_BRACKETS));
        pass(&mut brackets)?;
        for Bracket {
            ends: ends @ [low, high],
            sought,
            counts: [below, at_low, inside, at_high],
            kept,
            stride,
            ..
        } in brackets
        {
            let (first, mut within) = (below + at_low, Vec::new());
            for (outer, position) in sought {
                match position {
                    _ if position < below => {
                        plan(&mut waiting, [outer[0], low], ([outer[0], low], position))
                    }
                    _ if position < first => settle(position, low.text()),
                    _ if position < first + inside => within.push(position - first),
                    _ if position < first + inside + at_high => settle(position, high.text()),
                    _ => plan(&mut waiting, [high, outer[1]], ([high, outer[1]], position)),
                }
            }
            within.sort_unstable();
            if stride > 1 {
                let sample = sorted_sample(&kept);
                within.iter().for_each(|&place| {
                    plan(
                        &mut waiting,
                        narrowed(ends, &sample, place, inside),
                        (ends, first + place),
                    )
                });
            } else if !within.is_empty() {
                within
                    .iter()
                    .zip(pick(kept, &within)?)
                    .for_each(|(place, text)| settle(first + place, text));
            }
        }
    }
    Ok(found)
}

/// Several positions share one recursive partition.
pub(crate) fn in_place<T: Value>(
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
    let pick = |mut values: Vec<T>, positions: &[usize]| {
        in_place(&mut values, 0, positions, &|| workers.check())
    };
    if values.len() < 8 * SAMPLE || positions.len() > MOST_BRACKETS {
        return pick(values.to_vec(), positions);
    }
    let sift = |bracket: &mut Bracket<T>| {
        values.chunks(1 << 16).try_for_each(|values| workers.check().map(|()| bracket.sift(values)))
    };
    in_passes(
        (positions, values.len(), values),
        values.len() / (2 * MOST_BRACKETS),
        |brackets| workers.map(brackets, sift).map(drop),
        pick,
    )
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(500))]

        #[test]
        fn passes_find_what_sorting_does_in_any_room(
            values in vec(prop_oneof![Just(7), Just(i64::MIN), Just(i64::MAX), -50..50i64, any::<i64>()], 1..400),
            positions in btree_set(0..400usize, 1..30), room in 1..60usize, seen in 0..9usize,
        ) {
            let (mut sorted, positions) = (values.clone(), Vec::from_iter(positions.into_iter().filter(|&position| position < values.len())));
            sorted.sort();
            let pass = |brackets: &mut [Bracket<i64>]| {
                brackets.iter_mut().for_each(|bracket| bracket.sift(&values));
                Ok(())
            };
            let pick = |mut kept: Vec<i64>, positions: &[usize]| {
                assert!(kept.len() <= room);
                in_place(&mut kept, 0, positions, &|| Ok(()))
            };
            let found = in_passes((&positions, values.len(), &values[..seen.min(values.len())]), room, pass, pick);
            prop_assert_eq!(found, Ok(positions.iter().map(|&position| sorted[position].to_string()).collect()));
        }
    }
}
