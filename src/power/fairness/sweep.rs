//! Counting one list of weights at many quotas, sharing the work between them.
//!
//! This file has the way for few voters, and [`table_sweep`](super::table_sweep) that for many.

use super::target::Target;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::counts::Counts;
use crate::power::engine::halves::{self, Halves};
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

    /// The exact counts at one quota.
    fn counts(&self, quota: u128) -> Counts;
}

/// The price of a sweep: once, and then for each quota.
pub(super) struct SweepPrice {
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

    fn counts(&self, quota: u128) -> Counts {
        self.wins(quota).into_counts()
    }
}

pub(super) fn halves_price(voters: usize) -> SweepPrice {
    let subsets = halves::subsets_listed(voters);
    let once = halves::cost(voters) + rates::THREAD_BYTE * (1e5 + 4.0 * subsets);
    SweepPrice { once, each: rates::QUOTA_TRIAL + rates::QUOTA_SUBSET * (subsets + 192.0) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{self, seeded};
    use crate::power::fairness::table_sweep::TableSweep;

    #[test]
    fn both_sweeps_agree_over_many_blocks_of_quotas() -> Result<()> {
        let weights = [9, 700, 700, 1300, 2900, 4100, 8000, 9001];
        let workers = Workers::for_tests();
        let shares = weights.map(|weight| weight as f64 / 26_710.0).to_vec();
        let target = Target { populations: Vec::new(), measure: Default::default(), shares };
        let halves = Halves::new(&weights, &workers)?;
        let table = TableSweep::<u32>::new(&weights, &workers)?;
        for step in [1, 3] {
            let grid = Grid { lowest: 5, step, count: 26_000 / step as usize };
            let want = halves.trials(grid, &target, &workers)?;
            for (got, want) in table.trials(grid, &target, &workers)?.iter().zip(want) {
                assert!(got.deviation.unwrap().is_same(&want.deviation.unwrap()));
                assert_eq!(got.power_to_act, want.power_to_act);
            }
        }
        Ok(())
    }

    #[test]
    fn a_sweep_of_many_voters_agrees_with_their_exact_counts() -> Result<()> {
        let workers = Workers::for_tests();
        let mut random = fastrand::Rng::with_seed(1);
        // With no population for the heaviest voter, the others' few swings must be exact.
        // With a tiny one, its swings for each person would overflow a double.
        for (voters, heaviest, its_people) in
            [(140, 9, 5.0), (200, 5000, 900.0), (140, 700, 0.0), (1000, 2, 1e-9)]
        {
            let mut weights: Vec<u128> = (0..voters).map(|_| random.u128(0..3)).collect();
            let mut people: Vec<f64> = (0..voters).map(|_| random.u8(1..9).into()).collect();
            (weights[0], people[0]) = (heaviest, its_people);
            let shares = people.iter().map(|it| it / people.iter().sum::<f64>()).collect();
            let target = Target { populations: Vec::new(), measure: Default::default(), shares };
            let grid = Grid { lowest: 1, step: 1, count: weights.iter().sum::<u128>() as usize };
            let sweep = TableSweep::<ruint::aliases::U1024>::new(&weights, &workers)?;
            for (quota, trial) in (1..).zip(sweep.trials(grid, &target, &workers)?).step_by(31) {
                let swings = sweep.counts(quota).swings;
                let swings: Vec<f64> =
                    swings.iter().map(|it| it.to_string().parse().unwrap()).collect();
                let want = target.deviation(&swings);
                assert_eq!(trial.deviation.is_some(), want.is_some(), "{quota}");
                assert!(trial.deviation.zip(want).is_none_or(|(got, want)| got.is_same(&want)));
            }
        }
        Ok(())
    }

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
            let grid = Grid { lowest: 1, step: 1, count: weights.iter().sum::<u128>() as usize };
            let workers = Workers::for_tests();

            let sweeps: [&dyn Sweep; 2] = [&Halves::new(&weights, &workers)?, &TableSweep::<u32>::new(&weights, &workers)?];
            for sweep in sweeps {
                for (quota, trial) in (1..).zip(sweep.trials(grid, &target, &workers)?) {
                    let want = oracle::by_definition(weights.len(), |mask| oracle::weigh(&weights, mask) >= quota);
                    let Counts { swings, winning, .. } = sweep.counts(quota);
                    prop_assert_eq!(&want.swings, &swings);
                    prop_assert_eq!(&want.winning, &winning);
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
