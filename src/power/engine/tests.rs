//! Every engine against the plain oracles.

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::oracle::{self, seeded};
use crate::power::model::Threshold;

fn counted(engine: Engine, rule: &Threshold) -> Counts {
    engine.count(&Game::from_rule(rule.quota, &rule.weights), &Workers::for_tests()).unwrap()
}

fn assert_close(got: &[f64], want: &[f64]) {
    assert_eq!(got.len(), want.len());
    assert!(got.iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-13), "{got:?} against {want:?}");
}

/// Up to three ways of up to three rules: on heads, on one shared list, or on their own.
fn mixes() -> impl Strategy<Value = Vec<Vec<Threshold>>> {
    (1..=12usize, 2..=3).prop_flat_map(|(voters, kinds)| {
        let rule = (0..kinds, oracle::rules(voters), any::<usize>());
        (oracle::weights(voters), vec(vec(rule, 1..=3), 1..=3)).prop_map(move |(shared, ways)| {
            let rule = |(kind, (quota, weights), mask): (i32, _, usize)| match kind {
                0 => Threshold { quota: (mask % (voters + 2)) as u128, weights: vec![1; voters] },
                1 => Threshold { quota: oracle::weigh(&shared, mask), weights: shared.clone() },
                _ => Threshold { quota, weights },
            };
            ways.into_iter().map(|way| way.into_iter().map(rule).collect()).collect()
        })
    })
}

proptest! {
    #![proptest_config(seeded(900))]

    #[test]
    fn every_engine_agrees_with_the_definition(ways in prop_oneof![
        mixes(),
        oracle::games(13).prop_map(|(quota, weights)| vec![vec![Threshold { quota, weights }]]),
    ]) {
        let meets = |rule: &Threshold, mask| oracle::weigh(&rule.weights, mask) >= rule.quota;
        let passes = |mask| ways.iter().any(|way| way.iter().all(|rule| meets(rule, mask)));
        let want = oracle::by_definition(ways[0][0].weights.len(), passes);
        let game = Game::from_ways(ways.clone());
        let workers = Workers::for_tests();
        for (engine, _) in Engine::offers(&game).into_iter().filter(|(_, cost)| cost.work_ns < 1e8) {
            let got = engine.count(&game, &workers)?;
            prop_assert_eq!((&got.swings, &got.winning), (&want.swings, &want.winning), "{:?}", engine);
            if let Some(orders) = &got.orders {
                assert_close(orders, &want.shapley_shubik);
            }
        }
        let Form::Single(game) = &game.form else { return Ok(()) };
        for (engine, _) in OrderEngine::offers(game).into_iter().filter(|(_, cost)| cost.work_ns < 1e8) {
            assert_close(&engine.count(game, &workers)?, &want.shapley_shubik);
        }
    }
}

#[test]
fn the_table_is_exact_where_counts_outgrow_a_modulus_or_a_word() {
    let mut random = Rng::with_seed(3);
    for voters in (1..=72).chain([127, 128, 129]) {
        let mut weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=9)).collect();
        // Short of a dictator, such a voter swings in almost half of all coalitions.
        weights[0] += if voters % 3 == 0 { 0 } else { weights[1..].iter().sum::<u128>() * 3 / 4 };
        let total: u128 = weights.iter().sum();
        for quota in [1, total / 7, total / 2, total / 2 + 1, total * 9 / 10, total]
            .map(|quota| quota.max(1))
        {
            let got = counted(Engine::Table, &Threshold { quota, weights: weights.clone() });
            assert_eq!(got.swings, oracle::swings_by_sum(quota, &weights), "{voters}, {quota}");
        }
    }
}

#[test]
fn the_table_is_exact_where_voters_share_a_pass_of_many_steps() {
    let mut random = Rng::with_seed(5);
    for top in [40, 3000, 30_000, 200_000] {
        let weights: Vec<u128> = (0..33).map(|_| random.u128(1..=top)).collect();
        let rule = Threshold { quota: random.u128(1..weights.iter().sum()), weights };
        assert_eq!(counted(Engine::Table, &rule), counted(Engine::Halves, &rule), "{rule:?}");
    }
}

#[test]
fn streaming_is_exact_for_the_most_voters_that_it_takes() {
    let mut random = Rng::with_seed(8);
    for voters in [61, 62] {
        let weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=50)).collect();
        let total: u128 = weights.iter().sum();
        for quota in [60, total / 3, total / 2, total / 2 + 1] {
            let rule = Threshold { quota, weights: weights.clone() };
            assert_eq!(counted(Engine::Quarters, &rule), counted(Engine::Table, &rule), "{rule:?}");
        }
    }
}

#[test]
fn streaming_takes_weights_that_add_up_to_the_limit() {
    let share = 10u128.pow(38) / 21;
    let weights: Vec<u128> = (0..20).map(|i| share + 3u128.pow(i)).collect();
    for quota in [share + 3u128.pow(19), 3 * share + 99, 10 * share + 3u128.pow(18)] {
        let rule = Threshold { quota, weights: weights.clone() };
        assert_eq!(counted(Engine::Quarters, &rule), counted(Engine::Halves, &rule), "{rule:?}");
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
        let weights: Vec<u128> = (0..random.usize(33..39)).map(|_| shape(&mut random)).collect();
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
fn the_engines_agree_beyond_one_task_of_bitsets() {
    let mut random = Rng::with_seed(6);
    let weights: Vec<u128> = (0..23).map(|_| random.u128(..200)).collect();
    let heads = |quota| Threshold { quota, weights: vec![1; 23] };
    let ways = [vec![Threshold { quota: 1400, weights }, heads(13)], vec![heads(20)]];
    let game = Game::from_ways(ways.to_vec());
    let count = |(engine, _): (Engine, _)| engine.count(&game, &Workers::for_tests()).unwrap();
    let counts: Vec<_> = Engine::offers(&game).into_iter().map(count).collect();
    assert_eq!([&counts[0], &counts[0]], [&counts[1], &counts[2]]);
}

#[test]
fn classes_agree_with_the_definition_under_any_rules() {
    let mut random = Rng::with_seed(9);
    for _ in 0..300 {
        let kinds = random.usize(1..6);
        let class_of: Vec<_> = (0..random.usize(1..12)).map(|_| random.usize(..kinds)).collect();
        let mut rule = || {
            let by_class: Vec<_> = (0..kinds).map(|_| random.u128(..4)).collect();
            let weights: Vec<_> = class_of.iter().map(|&class| by_class[class]).collect();
            Threshold { quota: random.u128(..=weights.iter().sum::<u128>() + 1), weights }
        };
        let ways = [vec![rule(), rule()], vec![rule(), rule(), rule()]];
        let meets = |rule: &Threshold, mask| oracle::weigh(&rule.weights, mask) >= rule.quota;
        let passes = |mask| ways.iter().any(|way| way.iter().all(|rule| meets(rule, mask)));
        let want = oracle::by_definition(class_of.len(), passes);
        let got = classes::count(&ways, &Workers::for_tests()).unwrap();
        assert_eq!((got.swings, got.winning), (want.swings, want.winning), "{ways:?}");
        assert_close(&got.orders.unwrap(), &want.shapley_shubik);
    }
}

#[test]
fn classes_agree_with_the_table_over_several_tasks_on_any_number_of_threads() {
    let weights: Vec<u128> = (0..110).map(|voter| [1, 2, 3, 5][voter % 4]).collect();
    let heads = Threshold { quota: 58, weights: vec![1; 110] };
    let ways = [vec![Threshold { quota: 160, weights }, heads]];
    let want = size_table::count(&Sliding::new(&ways).unwrap(), &Workers::for_tests()).unwrap();
    let got = classes::count(&ways, &Workers::for_tests()).unwrap();
    assert_eq!(got, classes::count(&ways, &Workers::for_tests().alone()).unwrap());
    assert_eq!((got.swings, got.winning), (want.swings, want.winning));
    assert_close(&got.orders.unwrap(), &want.orders.unwrap());
}

#[test]
fn the_integral_matches_exact_counts_at_every_width_of_count() {
    let mut random = Rng::with_seed(7);
    for voters in [31, 32, 63, 64, 65, 127, 128, 129, 255, 256] {
        let weights: Vec<u128> = (0..voters).map(|_| random.u128(1..=4)).collect();
        let rule = Threshold { quota: random.u128(1..weights.iter().sum()), weights };
        let exact =
            size_table::count(&Sliding::new(&[vec![rule.clone()]]).unwrap(), &Workers::for_tests())
                .unwrap();
        assert_eq!(exact.swings, oracle::swings_by_sum(rule.quota, &rule.weights));
        let integral =
            OrderEngine::Quadrature.count(&Reduced::new(&rule).unwrap(), &Workers::for_tests());
        assert_close(&integral.unwrap(), &exact.orders.unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_engine_for_owens_index_agrees(weights in proptest::collection::vec(0..30u128, 2..10), percent in 0..102u128, members in 2..9usize) {
        let game = Game::from_rule(weights.iter().sum::<u128>() * percent / 100, &weights);
        let members = members.min(weights.len());
        let count = |(engine, _): (owen::OwenEngine, _)| engine.count(&game, members, &Workers::for_tests()).unwrap();
        let all: Vec<_> = owen::OwenEngine::offers(&game, members).into_iter().map(count).collect();
        prop_assert!(all.iter().all(|one| one.iter().zip(&all[0]).all(|(a, b)| (a - b).abs() < 1e-12)), "{all:?}");
    }

    #[test]
    fn both_engines_list_the_same_coalitions(weights in proptest::collection::vec(1..9u128, 1..12), percent in 0..100u128, required in 0..20usize, excluded in 0..20usize) {
        let game = Game::from_rule(1 + weights.iter().sum::<u128>() * percent / 100, &weights);
        let workers = Workers::for_tests();
        let mut membership = vec![listing::Membership::Optional; 20];
        membership[required] = listing::Membership::Required;
        membership[excluded] = listing::Membership::Excluded;
        membership.truncate(weights.len());
        let query = listing::Query { most: 30, membership };
        let table = listing::from_table(game.rule(), &query, &workers).unwrap();
        let bits = listing::from_lattice(&Lattice::new(&game.ways, &[], &workers).unwrap(), &weights, &query, &workers).unwrap();
        prop_assert_eq!((table.count, table.coalitions), (bits.count, bits.coalitions));
    }
}
