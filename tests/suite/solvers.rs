//! The three solvers through their public entry points.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use proptest::collection::vec;
use proptest::prelude::*;
use reckon::power::{self, Method, Role, Rule};
use reckon::rank::{self, Numbers, Percentile};
use reckon::split::{self, Basis, Rounding};
use reckon::{Budget, Error};

use crate::oracle::{self, seeded};
use crate::support::{hard_game, texts, within_ms};

fn power(request: &power::Request) -> power::Report {
    power::compute(request, &Budget::default()).unwrap()
}

fn swings(report: &power::Report) -> Vec<String> {
    report.voters.iter().map(|voter| voter.swings.clone().unwrap()).collect()
}

/// Integers and reals that lie on, and beside, the places where the two kinds part ways.
fn edges() -> (Vec<i64>, Vec<f64>) {
    let integers = [i64::MIN, -(1 << 53), -1, 0, 3, 1 << 53, i64::MAX];
    let integers: Vec<_> =
        integers.iter().flat_map(|i| [i.saturating_sub(1), *i, i.saturating_add(1)]).collect();
    let near = integers
        .iter()
        .map(|&i| i as f64)
        .flat_map(|real| [real.next_down(), real, real.next_up()]);
    let reals = near.chain([-0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN]).collect();
    (integers, reals)
}

fn compare_exactly(integer: i64, real: f64) -> Ordering {
    i128::from(integer).cmp(&(real.floor() as i128)).then(real.floor().partial_cmp(&real).unwrap())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_index_follows_from_the_swings((quota, weights) in oracle::games(9)) {
        let want = oracle::by_definition(weights.len(), |mask| oracle::weigh(&weights, mask) >= quota);
        let report = power(&power::Request::new(quota, &weights));
        prop_assert_eq!(swings(&report), texts(&want.swings));

        let float = |count: &BigUint| f64::from(u32::try_from(count).unwrap());
        let all = want.swings.iter().map(float).sum::<f64>();
        let winning = float(&want.winning);
        let everyone = f64::from(1 << weights.len());
        let total = weights.iter().sum::<u128>();
        prop_assert_eq!((report.power_to_act, report.warnings.is_empty()), (winning / everyone, all > 0.0));
        for ((voter, swings), weight) in report.voters.iter().zip(want.swings.iter().map(float)).zip(weights) {
            let over = |whole: f64| (whole > 0.0).then_some(swings / whole);
            prop_assert_eq!(
                [voter.banzhaf, Some(voter.penrose), voter.power_to_prevent, voter.power_to_initiate],
                [all, everyone / 2.0, winning, everyone - winning].map(over)
            );
            let veto = (total - weight < quota).then_some(if weight >= quota { Role::Dictator } else { Role::Veto });
            prop_assert_eq!(voter.role, if swings == 0.0 { Some(Role::Dummy) } else { veto });
        }
    }

    #[test]
    fn percentiles_follow_their_definitions(values in vec(-4..4i64, 1..20), query in -5..5i64, exclude_ties: bool) {
        let [below, at_most] = [true, false].map(|strict| oracle::ranks(&values, &[query], strict)[0]);
        let tied_ranks = f64::from((below + 1..=at_most).sum::<u32>()) / f64::from(at_most - below);
        for (kind, want) in [
            (Percentile::Weak, f64::from(at_most)),
            (Percentile::Strict, f64::from(below)),
            (Percentile::Mean, f64::from(below + at_most) / 2.0),
            (Percentile::Rank, if at_most > below { tied_ranks } else { f64::from(at_most) }),
        ] {
            let request = rank::Request::new(Numbers::Integers(&values), Numbers::Integers(std::slice::from_ref(&query))).percentile(kind).exclude_ties(exclude_ties);
            let ranks = rank::compute(&request, &Budget::default())?;
            prop_assert_eq!(ranks.counts, [if exclude_ties { below } else { at_most }]);
            prop_assert!((ranks.percentiles[0] - 100.0 * want / values.len() as f64).abs() < 1e-12);
        }
    }

    #[test]
    fn payouts_match_the_oracle_and_add_up(
        (given, used) in (1..9usize).prop_flat_map(|count| (oracle::weights(count), oracle::weights(count + 1))),
        payment in prop_oneof![0..200u128, 0..10u128.pow(38)],
        (negative, by_surplus, largest_remainder) in any::<(bool, bool, bool)>(),
    ) {
        prop_assume!(used.iter().any(|&portion| portion > 0));
        let sign = if negative { -1 } else { 1 };
        let rounding = if largest_remainder { Rounding::LargestRemainder } else { Rounding::Down };
        let request = split::Request::new(format!("{}e-2", sign * payment as i128), &given).rounding(rounding);
        let (payers, others) = used.split_last().unwrap();
        let request = if by_surplus {
            request.portions(others).payer_portion(payers)
        } else {
            request.basis(Basis::Contribution)
        };
        let got = split::compute(&request, &Budget::default());
        let Some(want) = oracle::split(&given, by_surplus.then_some(&used), payment, largest_remainder) else {
            prop_assert_eq!(got, Err(Error::NoClaims));
            return Ok(());
        };
        let got = got?;
        let cents = |amount: &str| amount.replace('.', "").parse::<BigInt>().unwrap() * sign;
        prop_assert_eq!(&got.payouts.iter().map(|payout| cents(&payout.amount)).collect::<Vec<_>>(), &want);
        prop_assert_eq!(cents(&got.leftover) + want.iter().sum::<BigInt>(), payment.into());
        prop_assert!(got.payouts.iter().all(|payout| payout.amount.rfind('.') == Some(payout.amount.len() - 3)));
    }
}

#[test]
fn integers_and_reals_are_compared_exactly() {
    let (integers, reals) = edges();
    for exclude_ties in [false, true] {
        let counted = |order: Ordering| order.is_lt() || order.is_eq() && !exclude_ties;
        let check = |values: Numbers,
                     queries: Numbers,
                     (n, m),
                     order: &dyn Fn(usize, usize) -> Ordering| {
            let request = rank::Request::new(values, queries).exclude_ties(exclude_ties);
            let want: Vec<_> =
                (0..m).map(|q| (0..n).filter(|&v| counted(order(v, q))).count() as u32).collect();
            assert_eq!(rank::compute(&request, &Budget::default()).unwrap().counts, want);
        };
        let whole = Numbers::Integers(&integers);
        let real = Numbers::Reals(&reals);
        let i = integers.len();
        let r = reals.len();
        check(whole, whole, (i, i), &|v, q| integers[v].cmp(&integers[q]));
        check(real, real, (r, r), &|v, q| reals[v].partial_cmp(&reals[q]).unwrap());
        check(whole, real, (i, r), &|v, q| compare_exactly(integers[v], reals[q]));
        check(real, whole, (r, i), &|v, q| compare_exactly(integers[q], reals[v]).reverse());
    }
}

#[test]
fn nan_values_are_left_out_only_when_asked() {
    let request =
        rank::Request::new(Numbers::Reals(&[1.0, f64::NAN, -f64::NAN]), Numbers::Integers(&[5]));
    assert!(
        rank::compute(&request, &Budget::default())
            .unwrap_err()
            .to_string()
            .starts_with("real_values[1]")
    );
    let ranks = rank::compute(&request.skip_nan(true), &Budget::default()).unwrap();
    assert_eq!((ranks.counts, ranks.value_count), (vec![1], 1));
}

#[test]
fn equal_remainders_go_by_claim_then_name_then_order() {
    let paid = |payment, given: &[u8], names: &[&str]| {
        let request = split::Request::new(payment, given)
            .basis(Basis::Contribution)
            .rounding(Rounding::LargestRemainder)
            .names(names);
        texts(
            split::compute(&request, &Budget::default())
                .unwrap()
                .payouts
                .iter()
                .map(|payout| &payout.amount),
        )
    };
    assert_eq!(paid(2, &[1, 3], &["a", "b"]), ["0", "2"]);
    assert_eq!(paid(1, &[1, 1, 1], &["b", "B", "B"]), ["0", "1", "0"]);
}

#[test]
fn decimal_weights_are_added_exactly() {
    let report = power(&power::Request::new("0.80", ["0.1", "0.7", "2e-1"]));
    assert_eq!((swings(&report), &*report.quota), (texts([1, 3, 1]), "0.8"));
}

#[test]
fn shares_hold_where_counts_are_beyond_a_double() {
    let report = power(&power::Request::new(601, [1; 1200]));
    let central = (1..=600u32).fold(BigUint::from(1u8), |ways, k| ways * (599 + k) / k);
    assert_eq!(swings(&report)[0], central.to_string());
    assert!((report.voters[0].banzhaf.unwrap() * 1200.0 - 1.0).abs() < 1e-14);
}

#[test]
fn the_security_council_as_weights_and_as_rules() {
    let seats = |permanent, elected| [[permanent; 5], [elected; 5], [elected; 5]].concat();
    let by_weight = power::Request::new(39, seats(7, 1));
    let by_rules = power::Request::new(5, seats(1, 0)).also_required(Rule::heads(9));
    for request in [by_weight, by_rules] {
        let report = power(&request.index(power::Index::ShapleyShubik));
        assert_eq!(swings(&report), texts(seats(848, 84)));
        assert!((report.voters[14].shapley_shubik.unwrap() - 4.0 / 2145.0).abs() < 1e-14);
    }
}

#[test]
fn only_what_cannot_be_counted_is_estimated_unasked() {
    let run = |voters, method| {
        let request = power::Request::new(">50%", hard_game(voters).weights).method(method);
        power::compute(&request, &Budget::default())
    };
    assert!(run(200, Method::Exact).unwrap_err().to_string().contains("the method AUTO"));
    assert!(!run(10, Method::Auto).unwrap().estimated);
    for report in [run(10, Method::Estimate).unwrap(), run(200, Method::Auto).unwrap()] {
        assert!(report.estimated && report.winning_coalitions.is_none());
        assert!(
            report
                .voters
                .iter()
                .all(|voter| voter.swings.is_none() && voter.penrose_bounds.is_some())
        );
    }
}

#[test]
fn an_estimate_fits_a_tenth_of_a_second_with_wider_bounds_that_hold() {
    // Too costly to count in that time, but not in a minute.
    let weights = hard_game(40).weights;
    for quota in [">50%", "2/3", "95%"] {
        let request = power::Request::new(quota, &weights).index(power::Index::ShapleyShubik);
        let exact = power(&request);
        let brief = power::compute(&request.method(Method::Auto), &within_ms(100)).unwrap();
        assert!(brief.estimated);
        for (got, want) in brief.voters.iter().zip(&exact.voters) {
            for (bounds, truth) in [
                (got.penrose_bounds, Some(want.penrose)),
                (got.banzhaf_bounds, want.banzhaf),
                (got.shapley_shubik_bounds, want.shapley_shubik),
            ] {
                let power::Interval { low, high, .. } = bounds.unwrap();
                assert!((low..=high).contains(&truth.unwrap()), "{quota}: {got:?}, {want:?}");
                assert!(high - low < 0.02, "{quota}: {got:?}");
            }
        }
    }

    let width = |work_ms| {
        let request = power::Request::new(">50%", hard_game(112).weights).method(Method::Auto);
        let report = power::compute(&request, &within_ms(work_ms))?;
        let bounds = report.voters[0].penrose_bounds.unwrap();
        Ok(bounds.high - bounds.low)
    };
    assert!(width(100).unwrap() > width(1000).unwrap());
    assert!(matches!(width(1), Err(Error::TooCostly { .. })));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_running_job_stops_when_cancelled() {
    let budget = Budget::default();
    let (sender, job_thread) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let job = scope.spawn(|| {
            sender.send(std::fs::canonicalize("/proc/thread-self").unwrap()).unwrap();
            power::compute(&power::Request::new(">50%", hard_game(60).weights), &budget)
        });
        // Pricing takes far less than 20 ticks of processor time, so by then it is counting.
        let stat = job_thread.recv().unwrap().join("stat");
        crate::support::eventually("the job to be under way", || {
            let stat = std::fs::read_to_string(&stat).unwrap();
            let user_ticks: u64 = stat.rsplit(") ").next()?.split(' ').nth(11)?.parse().ok()?;
            (user_ticks >= 20).then_some(())
        });
        budget.cancel.cancel();
        assert_eq!(job.join().unwrap(), Err(Error::Cancelled));
    });
}

/// The default budget, for a job that is to be priced and not run.
fn is_admitted(request: &power::Request, seconds: u64) -> bool {
    let budget = within_ms(1000 * seconds);
    budget.cancel.cancel();
    power::compute(request, &budget) == Err(Error::Cancelled)
}

#[test]
fn light_voters_in_a_huge_table_are_priced_for_the_cache_that_they_miss() {
    let weights = (17..167).chain([60_000_001, 60_000_002, 70_000_000, 50_000_000]);
    assert!(!is_admitted(&power::Request::new(">50%", weights), 5));
}

#[test]
fn an_estimate_stops_when_its_counted_work_passes_the_limit() {
    let request = power::Request::new("5e9", (0..150_000u64).map(|i| 1_000_000_000 + i * 6661))
        .method(Method::Auto);
    let budget = within_ms(5000);
    assert!(is_admitted(&request, 5));
    assert!(matches!(power::compute(&request, &budget), Err(Error::TooCostly { .. })));
}

#[test]
fn all_that_the_docs_say_fits_is_admitted_even_with_every_weight_near_its_top() {
    use power::{Goal, Index, QuotaSearch, WeightSearch};
    fn handing_out(request: power::Request, votes: u64) -> power::Request {
        let search = WeightSearch::default().total_votes(votes);
        request.fairness(Goal::default().fairest_weights(search))
    }
    const ANY: u128 = 10u128.pow(31);
    type Change = fn(power::Request) -> power::Request;
    let exact: Change = |request| request;
    let orders: Change = |request| request.index(Index::ShapleyShubik);
    let heads: Change = |request| request.also_required(Rule::heads("55%"));
    let lists: Change = |request| {
        let voters = request.weights.len();
        request.also_required(Rule::new("55%", 0..voters))
    };
    let quotas: Change =
        |request| request.fairness(Goal::default().fairest_quota(QuotaSearch::default()));
    let manual = include_str!("../../docs/api.md");
    let mut wrong = Vec::new();
    for (promise, voters, top, change) in [
        ("| Exact, one rule | 62 voters", 62, ANY, exact),
        ("190 voters with 200 million votes in all", 190, 200_000_000 / 190, exact),
        ("4,000 voters with weights to 1,000", 4000, 1000, exact),
        ("| Shapley-Shubik, one rule | 44 voters", 44, ANY, orders),
        ("190 voters with 20 million votes", 190, 20_000_000 / 190, orders),
        ("2,000 voters with weights to 1,000", 2000, 1000, orders),
        ("head counts | 44 voters", 44, ANY, heads),
        ("120 voters with weights to 1,000", 120, 1000, heads),
        ("lists of weights | 37 voters", 37, ANY, lists),
        ("44 voters, in coarse steps", 44, ANY, quotas),
        ("190 voters with 10 million votes", 190, 10_000_000 / 190, quotas),
        ("30 voters with a million votes to hand out", 30, 9000, |request| {
            handing_out(request, 1_000_000)
        }),
        ("190 voters with 30,000", 190, 9000, |request| handing_out(request, 30_000)),
        ("| Estimate | 1,000,000 voters", 1_000_000, 10u128.pow(12), |request| {
            request.method(Method::Estimate)
        }),
        ("with Shapley-Shubik | 400,000 voters", 400_000, 10u128.pow(12), |request| {
            request.method(Method::Estimate).index(Index::ShapleyShubik)
        }),
    ] {
        let mut random = fastrand::Rng::with_seed(1);
        for (quota, least) in [(">50%", 1), (">50%", top - top / 50), ("2/3", top - top / 50)] {
            let weights = (0..voters).map(|_| random.u128(least..=top));
            let request = change(power::Request::new(quota, weights));
            if !manual.contains(promise) || !is_admitted(&request, 60) {
                wrong.push((promise, quota, least));
            }
        }
    }
    assert_eq!(wrong, []);
}
