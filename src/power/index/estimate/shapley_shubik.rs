//! The Shapley-Shubik index of an estimate, with its bounds.

use super::least_upper_bound;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::estimate::{Effort, orders};
use crate::power::model::{Reduced, Threshold};
use crate::power::report::{Interval, Role, Voter};

/// How far from the true index an exact engine may be, for its rounding.
const EXACT_ROUNDING: f64 = 1e-12;

/// What the index adds to the price of an estimate, whose report is held meanwhile.
pub(super) fn cost(game: &Reduced, voters: usize, effort: Effort) -> Cost {
    orders::cost(game, effort) + rates::ORDERS_VOTER * voters as f64
}

pub(crate) fn add(
    voters: &mut [Voter],
    game: &Reduced,
    effort: Effort,
    workers: &Workers,
) -> Result<()> {
    let shares = game.restore_order(game.for_each_voter(orders::shares(game, effort, workers)?));
    for (voter, share) in voters.iter_mut().zip(shares) {
        set(voter, share.point, Interval { low: share.low, high: share.high });
    }
    Ok(())
}

/// Gives exact shares their bounds, and undoes any rounding that broke the order of the weights.
pub(super) fn bound_exact(voters: &mut [Voter], rule: &Threshold) {
    if voters.iter().any(|voter| voter.shapley_shubik.is_none()) {
        return;
    }
    let mut lightest_first = Vec::from_iter(0..voters.len());
    lightest_first.sort_by_key(|&i| rule.weights[i]);
    let mut share = 0.0;
    for class in lightest_first.chunk_by(|&a, &b| rule.weights[a] == rule.weights[b]) {
        share = class.iter().filter_map(|&i| voters[i].shapley_shubik).fold(share, f64::max);
        let low = (share - EXACT_ROUNDING).max(0.0);
        let high = (share + EXACT_ROUNDING).min(1.0);
        for &i in class {
            set(&mut voters[i], share, Interval { low, high });
        }
    }
}

/// A role is certain, so it overrules the figures.
fn set(voter: &mut Voter, share: f64, bounds: Interval) {
    let (share, bounds) = match voter.role {
        Some(Role::Dummy) => (0.0, Interval { low: 0.0, high: 0.0 }),
        Some(Role::Dictator) => (1.0, Interval { low: 1.0, high: 1.0 }),
        role => (share, Interval { high: bounds.high.max(least_upper_bound(role)), ..bounds }),
    };
    voter.shapley_shubik = Some(share);
    voter.shapley_shubik_bounds = Some(bounds);
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use proptest::prelude::*;

    use super::*;
    use crate::budget::Cancel;
    use crate::error::Error;
    use crate::oracle::{self, seeded};
    use crate::power::{Goal, Method, Request, compute};

    /// Checks what every estimate promises. Returns the widest bound and the worst error.
    fn check(weights: &[u128], estimate: &[Voter], exact: &[Voter]) -> (f64, f64) {
        let share = |i: usize| estimate[i].shapley_shubik.unwrap();
        let mut widest = 0.0f64;
        let mut worst = 0.0f64;
        for i in 0..weights.len() {
            let Interval { low, high } = estimate[i].shapley_shubik_bounds.unwrap();
            let truth = exact[i].shapley_shubik.unwrap();
            let context = || format!("voter {i} of {weights:?}: {:?}, {truth}", estimate[i]);
            assert!(low <= truth && truth <= high, "{}", context());
            assert!(low <= share(i) && share(i) <= high, "{}", context());
            let is_no_stronger = |j: usize| weights[j] > weights[i] || share(j) <= share(i);
            assert!((0..weights.len()).all(is_no_stronger), "{}", context());
            widest = widest.max(high - low);
            worst = worst.max((share(i) - truth).abs());
        }
        assert!(((0..weights.len()).map(share).sum::<f64>() - 1.0).abs() < 1e-11);
        (widest, worst)
    }

    fn request(quota: u128, weights: &[u128]) -> Request {
        Request { shapley_shubik: true, ..Request::new(quota, weights) }
    }

    /// Calls the estimator directly, since a request for a game this small would be counted.
    fn estimate(quota: u128, weights: &[u128], workers: &Workers) -> Result<Vec<Voter>> {
        let game = Reduced::new(&Threshold { quota, weights: weights.to_vec() }).unwrap();
        let mut voters = vec![Voter::default(); weights.len()];
        add(&mut voters, &game, Effort::FULL, workers)?;
        Ok(voters)
    }

    fn compare(quota: u128, weights: &[u128]) -> (f64, f64) {
        let exact = compute(&request(quota, weights), &Default::default()).unwrap();
        check(weights, &estimate(quota, weights, &Workers::for_tests()).unwrap(), &exact.voters)
    }

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn bounds_hold_at_quotas_that_a_coalition_just_meets((quota, weights) in oracle::games(9)) {
            prop_assume!((1..=weights.iter().sum()).contains(&quota));
            prop_assert!(compare(quota, &weights).0 < 0.002);
        }
    }

    #[test]
    fn bounds_hold_at_the_least_effort() {
        for (quota, weights) in super::super::tests::awkward_games() {
            let game = Reduced::new(&Threshold { quota, weights: weights.clone() }).unwrap();
            let mut voters = vec![Voter::default(); weights.len()];
            add(&mut voters, &game, Effort::LEAST, &Workers::for_tests()).unwrap();
            let exact = compute(&request(quota, &weights), &Default::default()).unwrap();
            let (widest, _) = check(&weights, &voters, &exact.voters);
            assert!(widest < 0.03, "{widest} at {quota} of {weights:?}");
        }
    }

    #[test]
    fn many_voters_get_close_shares_at_near_and_far_quotas() {
        let mut random = Rng::with_seed(8);
        let weights: Vec<u128> =
            (0..120).map(|_| 1 + (random.u128(..40) >> random.u32(..5))).collect();
        for percent in [1, 15, 50, 67, 99] {
            let (widest, worst) = compare(weights.iter().sum::<u128>() * percent / 100, &weights);
            assert!(widest < 1e-4 && worst < 1e-6, "{percent}%: width {widest}, error {worst}");
        }
    }

    #[test]
    fn bounds_hold_where_single_votes_are_lost_in_the_blur() {
        let mut random = Rng::with_seed(3);
        let mut weights: Vec<u128> =
            (0..14).map(|_| random.u128(..1 << 60) >> random.u32(..6)).collect();
        let (widest, _) = compare(weights[..8].iter().sum(), &weights);
        assert!(widest < 0.001, "{widest}");

        // With a veto, which the reduced game turns into a weight that just meets the quota.
        weights.push(1 << 62);
        let (widest, worst) = compare(weights.iter().sum::<u128>() * 7 / 10, &weights);
        assert!(widest < 0.001 && worst < 1e-5, "width {widest}, error {worst}");
    }

    #[test]
    fn bounds_hold_where_any_rounding_would_make_the_weights_equal() {
        let mut random = Rng::with_seed(9);
        let weights: Vec<u128> = (0..14).map(|_| 10u128.pow(20) + random.u128(..1000)).collect();
        for quota in [weights.iter().sum::<u128>() / 2 + 1, weights[..3].iter().sum()] {
            assert!(compare(quota, &weights).0 < 0.002);
        }
    }

    #[test]
    fn a_whale_among_dust_is_bounded_where_its_edge_meets_theirs() {
        let mut random = Rng::with_seed(10);
        let mut weights: Vec<u128> = (0..60).map(|_| random.u128(1..8)).collect();
        let dust: u128 = weights.iter().sum();
        weights.extend([600, 610]);
        for quota in [dust / 2, 600 + dust / 2, 600 + dust] {
            assert!(compare(quota, &weights).0 < 0.002);
        }
    }

    #[test]
    fn a_whale_in_an_ocean_decides_from_the_places_that_bridge_the_quota() {
        // It decides after 4,000 to 6,999 of the others: from 3,000 of its 10,001 places.
        let mut weights = vec![1; 10_000];
        weights.push(3000);
        let whale = &estimate(7000, &weights, &Workers::for_tests()).unwrap()[10_000];
        let Interval { low, high } = whale.shapley_shubik_bounds.unwrap();
        let truth = 3000.0 / 10_001.0;
        assert!(low <= truth && truth <= high && high - low < 0.002, "{whale:?}");
        assert!((whale.shapley_shubik.unwrap() - truth).abs() < 1e-6, "{whale:?}");
    }

    #[test]
    fn the_shares_are_the_same_on_any_number_of_threads_and_can_be_cancelled() {
        let weights: Vec<u128> = (1..60).map(|i| i * i % 31 + 1).collect();
        let on = |threads, cancel| estimate(300, &weights, &Workers::new(threads, cancel));
        assert_eq!(on(1, Cancel::default()).unwrap(), on(5, Cancel::default()).unwrap());
        let cancel = Cancel::default();
        cancel.cancel();
        assert_eq!(on(1, cancel), Err(Error::Cancelled));
    }

    #[test]
    fn a_counted_estimate_keeps_the_same_promises() {
        let weights: Vec<u128> = (0..60).map(|i| 1000 + i % 20).chain([0, 1]).collect();
        let exact = request(30_900, &weights);
        let asked = Request { method: Method::Estimate, ..exact.clone() };
        let [exact, asked] = [exact, asked].map(|job| compute(&job, &Default::default()).unwrap());
        assert!(asked.estimated && check(&weights, &asked.voters, &exact.voters).0 < 1e-11);
    }

    #[test]
    fn headcounts_and_an_audit_go_with_an_estimate() {
        let request = Request {
            headcounts: vec![30_000, 20_000],
            fairness: Some(Goal::default()),
            method: Method::Auto,
            ..request(40_000, &[1, 2])
        };
        let report = compute(&request, &Default::default()).unwrap();
        let [light, heavy] = [0, 1].map(|i| report.voters[i].shapley_shubik.unwrap());
        assert!(report.estimated && report.deviation.is_some());
        assert!((30_000.0 * light + 20_000.0 * heavy - 1.0).abs() < 1e-12);
        assert!((heavy / light - 2.0).abs() < 1e-3);
    }
}
