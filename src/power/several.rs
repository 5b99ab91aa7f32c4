//! Plans a count by size: for a game with several rules, or for Shapley-Shubik with one.

use super::engine::by_size::{Joint, Sliding, bitsets, halves, size_table};
use super::engine::quadrature;
use super::model::reduced::{Reduced, Threshold};
use crate::budget::{Cost, Limits, Workers};
use crate::error::Result;

/// How a game with several rules will be counted.
pub(super) enum Several {
    Table(Sliding),
    Halves(Sliding),
    Bitsets(Vec<Vec<Threshold>>),
}

impl Several {
    fn choices(ways: &[Vec<Threshold>]) -> Vec<(Self, Cost)> {
        let mut choices = vec![(Self::Bitsets(ways.to_vec()), bitsets::cost(ways))];
        if let Some(game) = Sliding::new(ways) {
            choices.push((Self::Table(game.clone()), size_table::cost(&game)));
            choices.push((Self::Halves(game.clone()), halves::cost(game.weights.len())));
        }
        choices
    }

    pub fn plan(ways: &[Vec<Threshold>], limits: &Limits) -> (Self, Cost) {
        limits.cheapest(Self::choices(ways))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Table(_) => "table-by-size",
            Self::Halves(_) => "halves-by-size",
            Self::Bitsets(_) => "bitsets",
        }
    }

    pub fn count(&self, workers: &Workers) -> Result<Joint> {
        match self {
            Self::Table(game) => size_table::count(game, workers),
            Self::Halves(game) => halves::count(game, workers),
            Self::Bitsets(ways) => bitsets::count(ways, workers),
        }
    }
}

/// How the Shapley-Shubik index of a game with one rule will be found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ShapleyEngine {
    Quadrature,
    Halves,
}

impl ShapleyEngine {
    pub fn plan(game: &Reduced, limits: &Limits) -> (Self, Cost) {
        limits.cheapest([
            (Self::Quadrature, quadrature::cost(game)),
            (Self::Halves, halves::cost(game.weights.len())),
        ])
    }

    /// The index of each voter of the original game.
    pub fn indices(self, game: &Reduced, workers: &Workers) -> Result<Vec<f64>> {
        Ok(game.restore_order(match self {
            Self::Quadrature => quadrature::integrate(game, workers)?,
            Self::Halves => {
                let (weights, quotas) =
                    (game.weights.clone(), vec![game.quota; game.weights.len() + 1]);
                halves::count(&Sliding { weights, quotas }, workers)?.shapley_shubik
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{self, seeded};

    fn assert_close(got: &[f64], want: &[f64]) {
        assert_eq!(got.len(), want.len());
        assert!(
            got.iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-13),
            "{got:?} against {want:?}"
        );
    }

    /// Up to three ways of up to three rules: on heads, on one shared list, or on their own.
    fn mixes() -> impl Strategy<Value = Vec<Vec<Threshold>>> {
        (1..=12usize, 2..=3).prop_flat_map(|(voters, kinds)| {
            let rule = (0..kinds, oracle::rules(voters), any::<usize>());
            (oracle::weights(voters), vec(vec(rule, 1..=3), 1..=3)).prop_map(
                move |(shared, ways)| {
                    let rule = |(kind, (quota, weights), mask): (i32, _, usize)| match kind {
                        0 => Threshold {
                            quota: (mask % (voters + 2)) as u128,
                            weights: vec![1; voters],
                        },
                        1 => Threshold {
                            quota: oracle::weigh(&shared, mask),
                            weights: shared.clone(),
                        },
                        _ => Threshold { quota, weights },
                    };
                    ways.into_iter().map(|way| way.into_iter().map(rule).collect()).collect()
                },
            )
        })
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_engine_agrees_with_the_definition(ways in mixes()) {
            let meets = |rule: &Threshold, mask| oracle::weigh(&rule.weights, mask) >= rule.quota;
            let passes = |mask| ways.iter().any(|way| way.iter().all(|rule| meets(rule, mask)));
            let want = oracle::by_definition(ways[0][0].weights.len(), passes);
            for (engine, _) in Several::choices(&ways).into_iter().filter(|(_, cost)| cost.work_ns < 1e8) {
                let got = engine.count(&Workers::for_tests()).unwrap();
                prop_assert_eq!((&got.counts.swings, &got.counts.winning), (&want.swings, &want.winning), "{}", engine.name());
                assert_close(&got.shapley_shubik, &want.shapley_shubik);
            }
        }

        #[test]
        fn shapley_shubik_agrees_with_the_definition((quota, weights) in oracle::games(12)) {
            let want = oracle::by_definition(weights.len(), |mask| oracle::weigh(&weights, mask) >= quota);
            let Some(game) = Reduced::new(&Threshold { quota, weights }) else { return Ok(()) };
            for way in [ShapleyEngine::Halves, ShapleyEngine::Quadrature] {
                if way == ShapleyEngine::Halves || game.total() < 1 << 20 {
                    assert_close(&way.indices(&game, &Workers::for_tests()).unwrap(), &want.shapley_shubik);
                }
            }
        }
    }

    #[test]
    fn the_engines_agree_beyond_one_task_of_bitsets() {
        let mut random = Rng::with_seed(6);
        let weights: Vec<u128> = (0..23).map(|_| random.u128(..200)).collect();
        let heads = |quota| Threshold { quota, weights: vec![1; 23] };
        let ways = [vec![Threshold { quota: 1400, weights }, heads(13)], vec![heads(20)]];
        let count = |(engine, _): (Several, _)| engine.count(&Workers::for_tests()).unwrap().counts;
        let counts: Vec<_> = Several::choices(&ways).into_iter().map(count).collect();
        assert_eq!([&counts[0], &counts[0]], [&counts[1], &counts[2]]);
    }

    #[test]
    fn the_integral_matches_exact_counts_at_every_width_of_count() {
        let mut random = Rng::with_seed(7);
        for voters in [31, 32, 63, 64, 65, 127, 128, 129, 255, 256] {
            let weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=4)).collect();
            let rule = Threshold { quota: random.u128(1..weights.iter().sum()), weights };
            let exact = size_table::count(
                &Sliding::new(&[vec![rule.clone()]]).unwrap(),
                &Workers::for_tests(),
            )
            .unwrap();
            assert_eq!(exact.counts.swings, oracle::swings_by_sum(rule.quota, &rule.weights));
            let integral = ShapleyEngine::Quadrature
                .indices(&Reduced::new(&rule).unwrap(), &Workers::for_tests());
            assert_close(&integral.unwrap(), &exact.shapley_shubik);
        }
    }
}
