//! Prices every engine that could count a game with one rule, and picks the cheapest that fits the limits.

use super::engine::{halves, quarters, weight_table};
use super::index::banzhaf;
use super::model::reduced::{Counts, Reduced, Threshold, coalitions};
use crate::budget::{Cost, Limits, Workers};
use crate::error::Result;

/// An engine for a game with one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Table,
    Halves,
    Quarters,
}

impl Engine {
    pub const ALL: [Self; 3] = [Self::Table, Self::Halves, Self::Quarters];

    pub fn cost(self, game: &Reduced) -> Cost {
        match self {
            Self::Table => weight_table::cost(game),
            Self::Halves => halves::cost(game.weights.len()),
            Self::Quarters => quarters::cost(game.weights.len()),
        }
    }

    pub fn count(self, game: &Reduced, workers: &Workers) -> Result<Counts> {
        let count = match self {
            Self::Table => weight_table::count,
            Self::Halves => halves::count,
            Self::Quarters => quarters::count,
        };
        Ok(game.restore(count(game, workers)?))
    }
}

/// How the swings of a game with one rule will be counted.
pub(super) enum Counting {
    /// The votes do not matter: every motion passes, or none does.
    Foregone {
        voters: usize,
        passes: bool,
    },
    Contested(Reduced, Engine),
}

impl Counting {
    pub fn plan(rule: &Threshold, limits: &Limits) -> (Self, Cost) {
        let voters = rule.weights.len();
        let Some(game) = Reduced::new(rule) else {
            return (
                Self::Foregone { voters, passes: rule.quota == 0 },
                banzhaf::cost(voters, 0, 0),
            );
        };
        let writing = banzhaf::cost(voters, game.weights.len(), game.classes().count());
        let priced = Engine::ALL.map(|engine| (engine, engine.cost(&game) + writing));
        let (engine, cost) = limits.cheapest(priced);
        (Self::Contested(game, engine), cost)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Foregone { .. } => "foregone",
            Self::Contested(_, Engine::Table) => "table",
            Self::Contested(_, Engine::Halves) => "halves",
            Self::Contested(_, Engine::Quarters) => "quarters",
        }
    }

    pub fn count(&self, workers: &Workers) -> Result<Counts> {
        match *self {
            Self::Foregone { voters, passes } => Ok(Counts {
                swings: vec![Default::default(); voters],
                winning: coalitions(voters) * u8::from(passes),
            }),
            Self::Contested(ref game, engine) => engine.count(game, workers),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{self, seeded};

    fn counted(engine: Engine, rule: &Threshold) -> Counts {
        match Reduced::new(rule) {
            Some(game) => engine.count(&game, &Workers::for_tests()),
            None => Counting::plan(rule, &Limits::DEFAULT).0.count(&Workers::for_tests()),
        }
        .unwrap()
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn every_engine_agrees_with_the_definition((quota, weights) in oracle::games(13)) {
            let want = oracle::by_definition(weights.len(), |mask| oracle::weigh(&weights, mask) >= quota);
            let rule = Threshold { quota, weights };
            for engine in Engine::ALL {
                if engine != Engine::Table || rule.total() < 1 << 20 {
                    let got = counted(engine, &rule);
                    prop_assert_eq!((&got.swings, &got.winning), (&want.swings, &want.winning), "{:?}", engine);
                }
            }
        }
    }

    #[test]
    fn the_table_is_exact_where_counts_outgrow_a_modulus_or_a_word() {
        let mut random = Rng::with_seed(3);
        for voters in [30, 31, 32, 61, 62, 63, 64, 65, 127, 128, 129] {
            let weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=9)).collect();
            let total: u128 = weights.iter().sum();
            for quota in [1, total / 7, total / 2, total / 2 + 1, total * 9 / 10, total] {
                let got = counted(Engine::Table, &Threshold { quota, weights: weights.clone() });
                assert_eq!(got.swings, oracle::swings_by_sum(quota, &weights), "{voters}, {quota}");
            }
        }
    }

    #[test]
    fn streaming_agrees_with_the_halves_however_the_sums_cluster() {
        let mut random = Rng::with_seed(4);
        let shapes: [fn(&mut Rng) -> u128; 6] = [
            |random| random.u128(1..10u128.pow(36)),
            |random| 10u128.pow(15) + random.u128(..500),
            |random| 10u128.pow(36) + random.u128(..1 << 40),
            |random| (random.u128(..3) << 100) + (random.u128(..3) << 50) + random.u128(1..4),
            |random| 1 << random.u32(..120),
            |random| random.u128(1..3),
        ];
        for shape in shapes {
            let weights: Vec<u128> =
                (0..random.usize(28..33)).map(|_| shape(&mut random)).collect();
            // A quota that some coalition meets exactly shows any slip between "above" and "at".
            for quota in [weights.iter().step_by(2).sum(), weights.iter().step_by(5).sum()] {
                let rule = Threshold { quota, weights: weights.clone() };
                assert_eq!(
                    counted(Engine::Quarters, &rule),
                    counted(Engine::Halves, &rule),
                    "{rule:?}"
                );
            }
        }
    }

    #[test]
    fn the_plan_follows_the_shape_of_the_game() {
        let plan = |voters: usize, top: u128| {
            let mut random = Rng::with_seed(5);
            let weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=top)).collect();
            let rule = Threshold { quota: weights.iter().sum::<u128>() / 2 + 1, weights };
            let (counting, cost) = Counting::plan(&rule, &Limits::DEFAULT);
            Limits::DEFAULT.allow(&cost).then(|| counting.name())
        };
        assert_eq!(plan(1000, 1000), Some("table"));
        assert_eq!(plan(40, 100), Some("table"));
        assert_eq!(plan(27, 10_000_000), Some("halves"));
        assert_eq!(plan(56, 10u128.pow(35)), Some("quarters"));
        assert_eq!(plan(200, 10u128.pow(15)), None);
    }
}
