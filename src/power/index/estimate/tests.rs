//! The estimator against the exact engines. These call it directly, since a request for a game
//! this small would be counted.

use fastrand::Rng;
use proptest::prelude::*;

use super::*;
use crate::oracle::{self, seeded};
use crate::power::{Request, compute};

/// Checks what every estimate promises. Returns the widest bound and the worst error in a share.
fn compare_at(effort: Effort, quota: u128, weights: &[u128]) -> (f64, f64) {
    let rule = Threshold { quota, weights: weights.to_vec() };
    let Some(game) = Reduced::new(&rule) else { return (0.0, 0.0) };
    let exact = compute(&Request::new(quota, weights), &Default::default()).unwrap();
    let estimate = report(&game, &rule, effort, &Workers::for_tests()).unwrap();

    let mut widest = 0.0f64;
    let mut worst = 0.0f64;
    for (i, (got, want)) in estimate.voters.iter().zip(&exact.voters).enumerate() {
        let Interval { low, high } = got.penrose_bounds.unwrap();
        assert!(
            low <= want.penrose && want.penrose <= high,
            "voter {i} of {rule:?}: {got:?}, {want:?}"
        );
        assert!(low <= got.penrose && got.penrose <= high, "voter {i} of {rule:?}: {got:?}");
        let shares = got.banzhaf_bounds.unwrap();
        assert!(
            (shares.low..=shares.high).contains(&want.banzhaf.unwrap()),
            "voter {i} of {rule:?}: {got:?}"
        );
        assert!(got.role.is_none() || got.role == want.role);
        let is_no_stronger =
            |j: usize| weights[j] > weights[i] || estimate.voters[j].banzhaf <= got.banzhaf;
        assert!((0..weights.len()).all(is_no_stronger), "order in {rule:?}");
        widest = widest.max(high - low);
        worst = worst.max((got.banzhaf.unwrap() / want.banzhaf.unwrap() - 1.0).abs());
    }
    let shares: f64 = estimate.voters.iter().map(|voter| voter.banzhaf.unwrap()).sum();
    assert!((shares - 1.0).abs() < 1e-12, "shares in {rule:?}");
    let allowed = if effort == Effort::FULL { 0.003 } else { 0.02 };
    assert!(
        (estimate.power_to_act - exact.power_to_act).abs() < allowed,
        "power to act in {rule:?}"
    );
    if (estimate.power_to_act / exact.power_to_act).ln().abs() > 0.25 {
        let warning = estimate.warnings.last().unwrap();
        let ends: Vec<f64> =
            warning.trim_end_matches('.').split(' ').filter_map(|word| word.parse().ok()).collect();
        assert!((ends[0]..=ends[1]).contains(&exact.power_to_act), "{warning} {rule:?}");
    }
    (widest, worst)
}

fn compare(quota: u128, weights: &[u128]) -> (f64, f64) {
    compare_at(Effort::FULL, quota, weights)
}

/// Uneven weights, nearly equal ones and whales among dust, at near and far quotas that a coalition
/// just meets.
pub(super) fn awkward_games() -> Vec<(u128, Vec<u128>)> {
    let mut random = Rng::with_seed(11);
    let lists: [Vec<u128>; 5] = [
        (0..5).map(|_| random.u128(1..1 << 60)).collect(),
        (0..24).map(|_| random.u128(1..1 << 60) >> random.u32(..12)).collect(),
        (0..20).map(|_| 10u128.pow(20) + random.u128(..1000)).collect(),
        (0..60).map(|_| random.u128(1..100)).chain([20_000, 20_050]).collect(),
        (0..200).map(|_| 1 + (random.u128(..400) >> random.u32(..6))).collect(),
    ];
    let mut games = Vec::new();
    for weights in lists {
        for percent in [2, 20, 50, 67, 99] {
            let members = (weights.len() * percent).div_ceil(100);
            games.push((weights[..members].iter().sum(), weights.clone()));
        }
    }
    games
}

#[test]
fn bounds_hold_at_the_least_effort() {
    for (quota, weights) in awkward_games() {
        let (widest, _) = compare_at(Effort::LEAST, quota, &weights);
        assert!(widest < 0.03, "{widest} at {quota} of {weights:?}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn bounds_hold_at_quotas_that_a_coalition_just_meets((quota, weights) in oracle::games(9)) {
        prop_assert!(compare(quota, &weights).0 < 0.005);
    }
}

#[test]
fn many_voters_get_close_shares_at_near_and_far_quotas() {
    let mut random = Rng::with_seed(8);
    let weights: Vec<u128> =
        (0..300).map(|_| 1 + (random.u128(..4000) >> random.u32(..9))).collect();
    for percent in [1, 15, 45, 50, 67, 99] {
        let (widest, worst) = compare(weights.iter().sum::<u128>() * percent / 100, &weights);
        assert!(widest < 1e-4 && worst < 1e-3, "{percent}%: width {widest}, error {worst}");
    }
}

#[test]
fn bounds_hold_where_any_rounding_would_make_the_weights_equal() {
    let mut random = Rng::with_seed(9);
    let weights: Vec<u128> = (0..30).map(|_| 10u128.pow(20) + random.u128(..1000)).collect();
    for quota in [
        weights.iter().sum::<u128>() / 2 + 1,
        weights[..15].iter().sum::<u128>() + 900,
        weights[..4].iter().sum(),
        weights[..27].iter().sum(),
    ] {
        assert!(compare(quota, &weights).0 < 0.002);
    }
}

#[test]
fn a_whale_among_dust_is_bounded_where_its_edge_meets_theirs() {
    let mut random = Rng::with_seed(10);
    let mut weights: Vec<u128> = (0..200).map(|_| random.u128(1..300)).collect();
    let dust: u128 = weights.iter().sum();
    weights.extend([1_000_000, 1_000_050]);
    for quota in [dust / 2, 1_000_000 + dust / 2, 1_000_000 + dust] {
        assert!(compare(quota, &weights).0 < 0.002);
    }
}

#[test]
fn shares_survive_where_every_chance_underflows() {
    let weights: Vec<u128> = (0..1500).map(|i| 1 + i % 7).collect();
    for quota in [40, weights.iter().sum::<u128>() - 40] {
        assert!(compare(quota, &weights).1 < 1e-3);
    }
}

#[test]
fn under_unanimity_everyone_prevents_every_motion() {
    let rule = Threshold { quota: 40_000, weights: vec![1; 40_000] };
    let estimate =
        report(&Reduced::new(&rule).unwrap(), &rule, Effort::FULL, &Workers::for_tests()).unwrap();
    assert!((estimate.voters[0].power_to_prevent.unwrap() - 1.0).abs() < 1e-6);
}
