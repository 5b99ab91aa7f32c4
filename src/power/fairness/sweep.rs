//! Two ways to count one list of weights at many quotas, sharing the work between them.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::target::Target;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::cumulative;
use crate::power::engine::halves::{self, Halves};
use crate::power::engine::width::{self, Count, InFull};
use crate::power::model::MOST_WIDE_VOTERS;
use crate::power::model::common_factor;
use crate::power::report::Deviation;

/// Evenly spaced quotas, each from 1 to the total weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Grid {
    pub lowest: u128,
    pub step: u128,
    pub count: usize,
}

impl Grid {
    pub fn quota(&self, index: usize) -> u128 {
        self.lowest + index as u128 * self.step
    }
}

/// How one quota does.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    pub deviation: Option<Deviation>,
    pub power_to_act: f64,
}

pub(super) trait Sweep {
    fn trials(&self, grid: Grid, target: &Target, workers: &Workers) -> Result<Vec<Trial>>;

    /// Each voter's swings at one quota, on any scale.
    fn swings(&self, quota: u128) -> Vec<f64>;
}

/// The price of a sweep: once, and then for each quota.
pub(super) struct Tariff {
    pub once: Cost,
    pub each: Cost,
}

/// For few voters: the halves are listed once, and swept for each quota.
impl Sweep for Halves {
    fn trials(&self, grid: Grid, target: &Target, workers: &Workers) -> Result<Vec<Trial>> {
        workers.map(0..grid.count, |index| {
            let wins = self.wins(grid.quota(index));
            let swings: Vec<f64> = wins.swings().map(|swings| swings as f64).collect();
            let power_to_act = wins.all as f64 / (swings.len() as f64).exp2();
            Ok(Trial { deviation: target.deviation(&swings), power_to_act })
        })
    }

    fn swings(&self, quota: u128) -> Vec<f64> {
        self.wins(quota).swings().map(|swings| swings as f64).collect()
    }
}

pub(super) fn halves_tariff(voters: usize) -> Tariff {
    let subsets = halves::subsets_listed(voters);
    let once = halves::cost(voters) + rates::THREAD_BYTE * (1e5 + 4.0 * subsets);
    Tariff { once, each: rates::QUOTA_TRIAL + rates::QUOTA_SUBSET * (subsets + 192.0) }
}

/// For a modest total: one table of coalitions by weight. Dividing a voter out of it gives that
/// voter's swings at every quota.
pub(super) struct Table<N> {
    factor: u128,
    /// Divided by `factor`.
    weights: Vec<usize>,
    total: usize,
    /// The coalitions that weigh at most `t`, up to half the total.
    at_most: Vec<N>,
}

pub(super) fn table_tariff(weights: &[u128]) -> Tariff {
    let voters = weights.len();
    let len = (weights.iter().sum::<u128>() / common_factor(weights)) as f64 / 2.0 + 1.0;
    let (n, addition) = (voters as f64, width::addition(voters));
    let entry = (rates::SCALAR_STEP + width::table(voters, len).updates(1.0)) * (3.0 * n)
        + rates::SHARED_BYTE * (2.0 * width::bytes(voters));
    let once = if voters > MOST_WIDE_VOTERS { Cost::HOPELESS } else { entry * len };
    Tariff { once, each: rates::QUOTA_TRIAL + (rates::QUOTA_VOTER + addition * 4.0) * n }
}

impl<N: Count> Table<N> {
    pub fn new(weights: &[u128], workers: &Workers) -> Result<Self> {
        let factor = common_factor(weights);
        let weights: Vec<usize> = weights.iter().map(|weight| (weight / factor) as usize).collect();
        let (total, mut ascending) = (weights.iter().sum::<usize>(), weights.clone());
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

    /// The swings of a voter of this weight, at each of the folded `quotas`.
    fn swings_at<'a>(
        &self,
        weight: usize,
        quotas: &'a [usize],
        without: &'a mut [N],
        workers: &Workers,
    ) -> Result<impl Iterator<Item = f64> + use<'a, N>> {
        const CHUNK: usize = 1 << 20;
        for start in (0..without.len()).step_by(CHUNK) {
            workers.check()?;
            for t in start..without.len().min(start + CHUNK) {
                // A voter with no weight never swings, whatever the table holds.
                let with = if (1..=t).contains(&weight) { without[t - weight] } else { N::ZERO };
                without[t] = self.at_most[t] - with;
            }
        }
        Ok(quotas.iter().map(move |&quota| {
            let too_light = (quota - 1).checked_sub(weight).map_or(N::ZERO, |t| without[t]);
            (without[quota - 1] - too_light).to_float()
        }))
    }
}

impl<N: Count> Sweep for Table<N> {
    fn trials(&self, grid: Grid, target: &Target, workers: &Workers) -> Result<Vec<Trial>> {
        let mut targets_by_weight = BTreeMap::<usize, Vec<f64>>::new();
        for (&weight, &share) in
            self.weights.iter().zip(&target.shares).filter(|&(_, &share)| share > 0.0)
        {
            targets_by_weight.entry(weight).or_default().push(share);
        }
        let (quotas, mirrored): (Vec<_>, Vec<_>) =
            (0..grid.count).map(|i| self.fold(grid.quota(i))).unzip();

        // Shares need the sum of the swings, so each voter is divided out twice.
        let (mut without, mut sums) = (vec![N::ZERO; self.at_most.len()], vec![0.0; grid.count]);
        for (&weight, targets) in targets_by_weight.range(1..) {
            for (sum, swings) in
                sums.iter_mut().zip(self.swings_at(weight, &quotas, &mut without, workers)?)
            {
                *sum += swings * targets.len() as f64;
            }
        }
        let mut deviations = vec![Deviation::EMPTY; grid.count];
        for (&weight, targets) in &targets_by_weight {
            let swings = self.swings_at(weight, &quotas, &mut without, workers)?;
            for ((deviation, sum), swings) in deviations.iter_mut().zip(&sums).zip(swings) {
                targets.iter().for_each(|&target| deviation.include(swings / sum, target, 1.0));
            }
        }

        let everyone = (self.weights.len() as f64).exp2();
        let trial = |i: usize| {
            let lighter = self.at_most[quotas[i] - 1].to_float() / everyone;
            let power_to_act = if mirrored[i] { lighter } else { 1.0 - lighter };
            Trial {
                deviation: (sums[i] > 0.0).then(|| deviations[i].measured_by(target.measure)),
                power_to_act,
            }
        };
        Ok((0..grid.count).map(trial).collect())
    }

    fn swings(&self, quota: u128) -> Vec<f64> {
        let table = &self.at_most[..self.fold(quota).0];
        let swings = |&weight: &usize| match weight {
            0 => 0.0,
            _ => cumulative::swings(InFull(PhantomData), table, weight).to_float(),
        };
        self.weights.iter().map(swings).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{self, seeded};

    proptest! {
        #![proptest_config(seeded(150))]

        #[test]
        fn both_sweeps_agree_with_the_definition_at_every_quota(
            voters in prop::collection::vec((0..12u128, 0..4u8), 1..8),
            factor in 1..3u128,
        ) {
            let weights: Vec<u128> = voters.iter().map(|(weight, _)| weight * factor).collect();
            let people: Vec<f64> = voters.iter().map(|&(_, people)| people.into()).collect();
            let everyone: f64 = people.iter().sum();
            prop_assume!(everyone > 0.0);
            let target = Target { populations: Vec::new(), measure: Default::default(), shares: people.iter().map(|p| p / everyone).collect() };
            let (grid, workers) = (Grid { lowest: 1, step: 1, count: weights.iter().sum::<u128>() as usize }, Workers::for_tests());

            let sweeps: [&dyn Sweep; 2] = [&Halves::new(&weights, &workers)?, &Table::<u32>::new(&weights, &workers)?];
            for sweep in sweeps {
                for (quota, trial) in (1..).zip(sweep.trials(grid, &target, &workers)?) {
                    let want = oracle::by_definition(weights.len(), |mask| oracle::weigh(&weights, mask) >= quota);
                    let swings: Vec<_> = sweep.swings(quota).into_iter().map(|s| (s as u64).into()).collect();
                    prop_assert_eq!(&want.swings, &swings);
                    prop_assert_eq!(want.winning, ((trial.power_to_act * (1 << weights.len()) as f64) as u64).into());
                    let want = oracle::deviation(&swings, &people).map(|[lowest_relative, highest_relative, total_absolute]| {
                        Deviation { lowest_relative, highest_relative, total_absolute, ..Deviation::EMPTY }
                    });
                    prop_assert_eq!(trial.deviation.is_some(), want.is_some());
                    prop_assert!(trial.deviation.zip(want).is_none_or(|(got, want)| got.is_same(&want)));
                }
            }
        }
    }
}
