//! Many quotas from one table of coalitions by weight, where the total is modest.
//!
//! Dividing a voter out of the table gives its swings at every quota, in ascending order. The voters
//! go up the table together, a block of quotas at a time, and each keeps only as many entries as
//! it has weight.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::division::{Division, Entry};
use super::double_double::DoubleDouble;
use super::sweep::{Grid, Sweep, SweepPrice, Trial};
use super::target::Target;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::vectorised;
use crate::power::engine::counts::Counts;
use crate::power::engine::cumulative;
use crate::power::engine::width::{self, Count, InFull};
use crate::power::model::{MAX_WIDE_VOTERS, common_factor};
use crate::power::report::Deviation;

/// The quotas in a block, and in the part of it whose tallies fit the nearest cache.
const BLOCK: usize = 16 * PART;
const PART: usize = 256;

/// With fewer classes, a block is tallied in less time than it takes to start a thread.
const MIN_CLASSES_FOR_THREADS: usize = 32;

pub(super) struct TableSweep<N> {
    factor: u128,
    /// Divided by `factor`.
    weights: Vec<usize>,
    total: usize,
    /// The coalitions that weigh at most `t`, up to half the total.
    at_most: Vec<N>,
}

pub(super) fn price(weights: &[u128]) -> SweepPrice {
    let voters = weights.len();
    let len = (weights.iter().sum::<u128>() / common_factor(weights)) as f64 / 2.0 + 1.0;
    let n = voters as f64;
    let addition = width::addition(voters);
    let entry = (rates::SCALAR_STEP + width::table(voters, len).updates(1.0)) * (3.0 * n)
        + rates::SHARED_BYTE * (2.0 * width::bytes(voters));
    let rows = rates::SHARED_BYTE * (n * (200.0 + 8.0 * (len + PART as f64).min(BLOCK as f64)));
    let once = if voters > MAX_WIDE_VOTERS { Cost::HOPELESS } else { entry * len + rows };
    SweepPrice { once, each: rates::QUOTA_TRIAL + (rates::QUOTA_VOTER + addition * 4.0) * n }
}

/// The voters of one weight who have a population.
struct Class {
    weight: usize,
    /// The target share of each.
    shares: Vec<f64>,
}

/// What is known so far of a part of the quotas. Each figure has its own array, for vector code.
#[derive(Clone)]
struct Tallies {
    swings: [f64; PART],
    /// Of any voter's power divided by its target share.
    ratios: Extremes,
    /// Of any voter's power less its target share.
    gaps: Extremes,
    sum_of_gaps: [f64; PART],
}

#[derive(Clone)]
struct Extremes {
    lowest: [f64; PART],
    highest: [f64; PART],
}

impl Extremes {
    const NONE: Self = Self { lowest: [f64::INFINITY; PART], highest: [f64::NEG_INFINITY; PART] };

    /// With plain comparisons, since `min` and `max` take several instructions to handle NaN.
    #[inline(always)]
    fn include(&mut self, at: usize, value: f64) {
        self.lowest[at] = if value < self.lowest[at] { value } else { self.lowest[at] };
        self.highest[at] = if value > self.highest[at] { value } else { self.highest[at] };
    }
}

/// The target shares of a class, and one member's swings at each quota of a part.
type Row<'a> = (&'a [f64], &'a [f64; PART]);

impl Tallies {
    const EMPTY: Self = Self {
        swings: [0.0; PART],
        ratios: Extremes::NONE,
        gaps: Extremes::NONE,
        sum_of_gaps: [0.0; PART],
    };

    #[inline(always)]
    fn add_swings<'a>(&mut self, rows: impl Iterator<Item = Row<'a>>) {
        for (shares, row) in rows {
            for (sum, swings) in self.swings.iter_mut().zip(row) {
                *sum += swings * shares.len() as f64;
            }
        }
    }

    /// To be called once the sums of swings are complete.
    #[inline(always)]
    fn add_deviations<'a>(&mut self, rows: impl Iterator<Item = Row<'a>>) {
        let power_of_a_swing = self.swings.map(f64::recip);
        for (shares, row) in rows {
            for &share in shares {
                let per_share = share.recip();
                for (at, swings) in row.iter().enumerate() {
                    let power = swings * power_of_a_swing[at];
                    let gap = power - share;
                    self.ratios.include(at, power * per_share);
                    self.gaps.include(at, gap);
                    self.sum_of_gaps[at] += gap.abs();
                }
            }
        }
    }

    /// There is none where nobody with a population swings.
    fn deviation(&self, at: usize) -> Option<Deviation> {
        (self.swings[at] > 0.0).then(|| Deviation {
            lowest_relative: self.ratios.lowest[at] - 1.0,
            highest_relative: self.ratios.highest[at] - 1.0,
            total_absolute: self.sum_of_gaps[at],
            lowest_absolute: self.gaps.lowest[at],
            highest_absolute: self.gaps.highest[at],
            ..Deviation::EMPTY
        })
    }
}

/// What a pass up the table does with the swings that it finds.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    /// Adds them to each quota's sum of swings.
    Sum,
    /// Compares them, as shares of the finished sum, with their targets.
    Measure,
    /// The one and then the other, for the classes that finish the sum.
    Both,
}

impl<N: Count> TableSweep<N> {
    pub fn new(weights: &[u128], workers: &Workers) -> Result<Self> {
        let factor = common_factor(weights);
        let weights: Vec<usize> = weights.iter().map(|weight| (weight / factor) as usize).collect();
        let total = weights.iter().sum::<usize>();
        let mut ascending = weights.clone();
        ascending.sort_unstable();
        let mut at_most = vec![N::ZERO; total.div_ceil(2)];
        cumulative::fill(InFull(PhantomData), &ascending, &mut at_most, workers)?;
        Ok(Self { factor, weights, total, at_most })
    }

    /// The quota in the lower half with the same swings, and whether it is the mirror image.
    fn fold(&self, quota: u128) -> (usize, bool) {
        let quota = quota.div_ceil(self.factor) as usize;
        let blocking = self.total - quota + 1;
        (quota.min(blocking), blocking < quota)
    }

    /// Whether rounding the table to double-doubles moves no deviation by more than 2^-50, which is
    /// far less than [`is_same`](super::target::is_same) tells apart.
    ///
    /// Let the table have `len` entries, and let `L` coalitions lose. A voter's swings take at most
    /// `len` subtractions, each with an error below `L * 2^-102`. By the edge-isoperimetric
    /// inequality, all voters together have at least `L` swings. So the error in a voter's power is
    /// below `len * 2^-100`, provided that every voter with votes has a population.
    fn may_round(&self, target: &Target) -> bool {
        let min_share = self.at_most.len() as f64 / 2f64.powi(50);
        let mut voters = self.weights.iter().zip(&target.shares);
        voters.all(|(&weight, &share)| weight == 0 || share >= min_share)
    }
}

/// The tallies of the ascending `quotas`.
fn tally<E: Entry>(
    at_most: &[E],
    classes: &[Class],
    quotas: &[usize],
    workers: &Workers,
) -> Result<Vec<Tallies>> {
    // The rings of all classes together could be twice the size of the table. So the classes go
    // in three groups, each of which needs no more room than the table. A deviation needs the sum
    // of all swings, so two of the groups pass twice.
    let mut held = 0;
    let fits = |class: &&Class| {
        held += class.weight;
        held <= at_most.len()
    };
    let (light, heavy) = classes.split_at(classes.iter().take_while(fits).count());
    let (boundary, heavy) = heavy.split_at(heavy.len().min(1));
    let mut tallies = vec![Tallies::EMPTY; quotas.len().div_ceil(PART)];
    for (group, task) in [
        (heavy, Task::Sum),
        (boundary, Task::Sum),
        (light, Task::Both),
        (heavy, Task::Measure),
        (boundary, Task::Measure),
    ] {
        pass(at_most, group, task, quotas, &mut tallies, workers)?;
    }
    Ok(tallies)
}

/// Takes `classes` through the `quotas`, each part of which has its tallies.
fn pass<E: Entry>(
    at_most: &[E],
    classes: &[Class],
    task: Task,
    quotas: &[usize],
    tallies: &mut [Tallies],
    workers: &Workers,
) -> Result<()> {
    let start = |class: &Class| Division::new(class.weight, at_most.len());
    let mut divisions: Vec<_> = classes.iter().map(start).collect();
    let mut rows = vec![vec![0.0; quotas.len().next_multiple_of(PART).min(BLOCK)]; classes.len()];
    let talliers = if classes.len() < MIN_CLASSES_FOR_THREADS { &workers.alone() } else { workers };
    for (quotas, tallies) in quotas.chunks(BLOCK).zip(tallies.chunks_mut(BLOCK / PART)) {
        workers.for_each(divisions.iter_mut().zip(&mut rows), |(division, row)| {
            division.swings_at(quotas, at_most, row);
        })?;
        talliers.for_each(tallies.iter_mut().enumerate(), |(part, tallies)| {
            let rows = classes.iter().zip(&rows);
            let rows = rows.map(|(class, row)| (&class.shares[..], &row.as_chunks().0[part]));
            vectorised(
                #[inline(always)]
                || {
                    if task != Task::Measure {
                        tallies.add_swings(rows.clone());
                    }
                    if task != Task::Sum {
                        tallies.add_deviations(rows);
                    }
                },
            );
        })?;
    }
    Ok(())
}

impl<N: Count> Sweep for TableSweep<N> {
    fn trials(&self, grid: Grid, target: &Target, workers: &Workers) -> Result<Vec<Trial>> {
        let mut classes = BTreeMap::<usize, Vec<f64>>::new();
        for (&weight, &share) in self.weights.iter().zip(&target.shares) {
            if share > 0.0 {
                classes.entry(weight).or_default().push(share);
            }
        }
        let mut quotas: Vec<_> = (0..grid.count).map(|i| self.fold(grid.quota(i)).0).collect();
        quotas.sort_unstable();
        quotas.dedup();

        let classes: Vec<_> =
            classes.into_iter().map(|(weight, shares)| Class { weight, shares }).collect();
        // Wide counts have no vector code. The rounded table needs no extra memory, since its rings
        // are half the size.
        let tallies = if size_of::<N>() > size_of::<DoubleDouble>() && self.may_round(target) {
            let rounded: Vec<_> = self.at_most.iter().copied().map(DoubleDouble::of).collect();
            tally(&rounded, &classes, &quotas, workers)?
        } else {
            tally(&self.at_most, &classes, &quotas, workers)?
        };

        let everyone = (self.weights.len() as f64).exp2();
        let mut place = 0;
        let trial = |i: usize| {
            let (quota, is_mirrored) = self.fold(grid.quota(i));
            // It is next to the one before, since the folded quotas rise and then fall.
            while quotas[place] != quota {
                place = if quotas[place] < quota { place + 1 } else { place - 1 };
            }
            let deviation = tallies[place / PART].deviation(place % PART);
            let lighter = self.at_most[quota - 1].to_float() / everyone;
            Trial {
                deviation: deviation.map(|it| it.measured_by(target.measure)),
                power_to_act: if is_mirrored { lighter } else { 1.0 - lighter },
            }
        };
        Ok((0..grid.count).map(trial).collect())
    }

    fn counts(&self, quota: u128) -> Counts {
        let (quota, is_mirrored) = self.fold(quota);
        width::read_counts(&self.at_most[..quota], &self.weights, is_mirrored)
    }
}
