//! Classes of like voters, and coalitions with and without named voters, against their definitions.

use fastrand::Rng;
use reckon::power::{self, CoalitionQuery, Index, Report, Request, Rule};
use reckon::proto::{self, ComputePowerRequest};
use reckon::{Budget, Error};

use crate::oracle::{self, weigh};
use crate::support::{Server, game, texts};

fn solve(request: &Request) -> Report {
    power::compute(request, &Budget::default()).unwrap()
}

/// Each chamber must reach its quota. Its members have no vote in the others.
fn chambers(sizes: &[u32], quotas: &[u32]) -> Request {
    let weights = |chamber: usize| (0..sizes.len()).map(move |i| u8::from(i == chamber));
    let mut request = Request::new(quotas[0], weights(0));
    for (chamber, quota) in quotas.iter().enumerate().skip(1) {
        request = request.also_required(Rule::new(quota, weights(chamber)));
    }
    request.headcounts(sizes.to_vec()).index(Index::ShapleyShubik)
}

#[test]
fn lists_with_and_without_voters_follow_the_definition() {
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let voters = random.usize(3..14);
        let weights: Vec<_> = (0..voters).map(|_| random.u128(..5)).collect();
        let tenths: Vec<_> = (0..voters).map(|_| random.u128(..30)).collect();
        let quota = random.u128(..=weights.iter().sum::<u128>() + 1);
        let has_rules = random.u8(..3) == 0;
        let has_rivals = random.u8(..3) == 0;
        let mut order = Vec::from_iter(0..voters as u32);
        random.shuffle(&mut order);
        let (included, rest) = order.split_at(random.usize(..voters));
        let excluded = &rest[..random.usize(..=rest.len().min(2))];

        let mut request = Request::new(quota, &weights).index(Index::Holler);
        if has_rules {
            let other_way = Rule::new(6, tenths.iter().map(|w| format!("{w}e-1")));
            request = request.also_required(Rule::heads(2)).alternative([other_way]);
        }
        if has_rivals {
            request = request.never(0, [1]);
        }
        let unasked = solve(&request);
        let query = CoalitionQuery::default()
            .most(10_000)
            .with(included.to_vec())
            .without(excluded.to_vec());
        let request = request.coalitions(query);
        let report = solve(&request);
        for (voter, unasked) in report.voters.iter().zip(&unasked.voters) {
            assert_eq!(voter.swings, unasked.swings);
            assert!((voter.holler.unwrap_or(0.0) - unasked.holler.unwrap_or(0.0)).abs() < 1e-12);
        }

        let less_one =
            |mask: usize| (0..voters).map(move |i| mask & !(1 << i)).filter(move |&m| m != mask);
        let mut wins: Vec<bool> = Vec::new();
        for mask in 0..1usize << voters {
            let mut meets = weigh(&weights, mask) >= quota;
            if has_rules {
                meets = (meets && mask.count_ones() >= 2) || weigh(&tenths, mask) >= 60;
            }
            let agrees = !has_rivals || mask & 3 != 3;
            wins.push((meets && agrees) || less_one(mask).any(|smaller| wins[smaller]));
        }
        let mask_of = |some: &[u32]| some.iter().map(|voter| 1 << voter).sum::<usize>();
        let want: Vec<_> = (0..wins.len())
            .filter(|&mask| wins[mask] && !less_one(mask).any(|smaller| wins[smaller]))
            .filter(|&mask| !mask & mask_of(included) == 0 && mask & mask_of(excluded) == 0)
            .collect();

        let list = report.coalitions.unwrap();
        let mut got: Vec<_> = list.coalitions.iter().map(|each| mask_of(&each.voters)).collect();
        got.sort_unstable();
        assert_eq!((got, list.count), (want.clone(), want.len().to_string()), "{request:?}");
        let together = list.included.as_ref().map(|each| mask_of(&each.voters));
        assert_eq!(together, (!included.is_empty()).then(|| mask_of(included)));
        assert_eq!(list.included_pass, together.is_some_and(|mask| wins[mask]));
        for coalition in list.coalitions.iter().chain(&list.included) {
            let mask = mask_of(&coalition.voters);
            assert_eq!(coalition.votes, weigh(&weights, mask).to_string());
            let further = texts([mask.count_ones().into(), weigh(&tenths, mask) as f64 / 10.0]);
            assert_eq!(coalition.further_votes, if has_rules { further } else { Vec::new() });
        }
    }
}

#[tokio::test]
async fn the_server_totals_those_included_and_refuses_a_voter_in_both_lists() {
    let server = Server::start("");
    let asking = |must_exclude| ComputePowerRequest {
        also_required: vec![proto::Rule { quota: "2".into(), weights: Vec::new() }],
        coalitions: Some(proto::CoalitionQuery { most: 0, must_include: vec![1, 2], must_exclude }),
        ..game("6", [4, 3, 2, 1])
    };
    let reply = server.client().compute_power(asking(vec![3])).await.unwrap().into_inner();
    let list = reply.coalitions.unwrap();
    let included = list.included.unwrap();
    assert_eq!((list.count.as_str(), list.included_pass), ("0", false));
    assert_eq!((included.votes.as_str(), included.further_votes), ("5", texts([2])));

    for voter in [2, 4] {
        let status = server.client().compute_power(asking(vec![voter])).await.unwrap_err();
        assert!(status.message().contains("must_exclude[0]"), "{status}");
    }
}

#[tokio::test]
async fn the_server_gives_a_president_the_known_index() {
    let rule = |quota: &str, weights| proto::Rule { quota: quota.into(), weights: texts(weights) };
    let overriding = vec![rule("67", [0, 1, 0]), rule("290", [0, 0, 1])];
    let request = ComputePowerRequest {
        headcounts: vec![1, 100, 435],
        also_required: vec![rule("51", [0, 1, 0]), rule("218", [0, 0, 1])],
        alternatives: vec![proto::RuleSet { rules: overriding }],
        indices: vec![proto::compute_power_request::Index::ShapleyShubik.into()],
        ..game("1", [1, 0, 0])
    };
    let server = Server::start("");
    let voters = server.client().compute_power(request).await.unwrap().into_inner().voters;
    let share = |entry: usize| voters[entry].shapley_shubik.unwrap();
    assert!((share(0) - 0.16047).abs() < 5e-6);
    assert!((share(0) + 100.0 * share(1) + 435.0 * share(2) - 1.0).abs() < 1e-12);
}

#[test]
fn chambers_of_odd_sizes_have_the_counts_that_symmetry_gives() {
    // Each chamber is in favour in just half of the ways that it can vote.
    for sizes in [&[651, 801][..], &[1, 3, 21, 101, 435]] {
        let quotas: Vec<_> = sizes.iter().map(|size| size / 2 + 1).collect();
        let report = solve(&chambers(sizes, &quotas));
        let winning =
            num_bigint::BigUint::from(1u8) << (sizes.iter().sum::<u32>() as usize - sizes.len());
        assert_eq!(report.winning_coalitions, Some(winning.to_string()));
        let shares = report.voters.iter().map(|voter| voter.shapley_shubik.unwrap());
        let all: f64 = shares.zip(sizes).map(|(share, &size)| share * f64::from(size)).sum();
        assert!((all - 1.0).abs() < 1e-12, "{all}");
    }
}

#[test]
fn repeated_rows_of_huge_weights_count_like_their_small_equivalent() {
    // The odd units of all the voters together are less than one large unit.
    const LARGE: u128 = 10u128.pow(15);
    let small: Vec<u128> = (0..150).map(|voter| [2, 3, 7][voter % 3]).collect();
    let request = Request::new(301 * LARGE, small.iter().map(|weight| weight * LARGE + 1))
        .index(Index::ShapleyShubik);
    let swings = solve(&request).voters.into_iter().map(|voter| voter.swings.unwrap());
    assert_eq!(texts(swings), texts(oracle::swings_by_sum(301, &small)));
}

#[test]
fn too_many_profiles_are_refused() {
    let refusal = power::compute(&chambers(&[200; 6], &[101; 6]), &Budget::default());
    assert!(matches!(refusal, Err(Error::TooCostly { .. })), "{refusal:?}");
}

#[test]
fn rounding_is_advised_only_where_it_helps() {
    let advises_rounding = |request: &Request| {
        power::compute(request, &Budget::default()).unwrap_err().to_string().contains("round")
    };
    let weights = |voters: u64, top: u64| (0..voters).map(move |i| Rng::with_seed(i).u64(1..=top));
    assert!(advises_rounding(&Request::new(">50%", weights(200, 1 << 50))));
    solve(&Request::new(">50%", weights(200, 1 << 50).map(|weight| weight >> 44)));

    assert!(!advises_rounding(&Request::new(">50%", weights(50_000, 1 << 50))));
    let mut two_lists = Request::new(">50%", weights(60, 1 << 50));
    two_lists.also_required.push(Rule::new(">50%", weights(60, 999)));
    assert!(!advises_rounding(&two_lists));
}

#[test]
fn the_sizes_in_the_docs_fit_the_default_limits() {
    for sizes in [&[100; 5][..], &[1000; 3]] {
        let request = chambers(sizes, &vec![51; sizes.len()]).also_required(Rule::heads(">50%"));
        // A job that is cancelled from the start is priced, but not run.
        let budget = Budget::default();
        budget.cancel.cancel();
        assert_eq!(power::compute(&request, &budget), Err(Error::Cancelled), "{sizes:?}");
    }
}
