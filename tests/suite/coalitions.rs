//! Coalitions, rivals, blocs and the further indices, against their definitions.

use proptest::collection::vec;
use proptest::prelude::*;
use reckon::Budget;
use reckon::power::{self, CoalitionQuery, Index, Report, Request, Rule};

use crate::oracle::{self, seeded, weigh};
use crate::support::reckon;

const HOUSE: &str = "party,seats\nAmber,41\nCobalt,33\nJade,20\nOchre,14\nRuby,8\nSlate,4\n";

fn solve(request: &Request) -> Report {
    power::compute(request, &Budget::default()).unwrap()
}

fn members(mask: usize) -> Vec<usize> {
    (0..32).filter(|i| mask >> i & 1 == 1).collect()
}

/// Small weights lead to the tables, and large ones or a second rule to the lattice.
fn games() -> impl Strategy<Value = (u128, Vec<u128>, u32)> {
    let weights =
        prop_oneof![vec(0..6u128, 1..14), vec(0..4u128, 12..14), vec(0..1u128 << 50, 1..9)];
    (weights, 0..=101u128, prop_oneof![Just(0), Just(0), 0..5u32]).prop_map(
        |(weights, percent, heads)| (weights.iter().sum::<u128>() * percent / 100, weights, heads),
    )
}

fn request(quota: u128, weights: &[u128], heads: u32) -> Request {
    let request = Request::new(quota, weights).index(Index::ShapleyShubik);
    if heads > 0 { request.also_required(Rule::heads(heads)) } else { request }
}

fn with_further_indices(request: Request) -> Request {
    request.index(Index::Holler).index(Index::DeeganPackel).index(Index::Johnston)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn coalitions_and_their_indices_follow_the_definitions(
        (quota, weights, heads) in games(), pairs in vec((0..14usize, 0..14usize), 0..2), required in vec(0..14usize, 0..2), most in 1..40u32,
    ) {
        let n = weights.len();
        let pairs: Vec<_> = pairs.iter().map(|(a, b)| (a % n, b % n)).filter(|(a, b)| a != b).collect();
        let query = CoalitionQuery::default().most(most).with(required.iter().map(|voter| (voter % n) as u32));
        let mut request = with_further_indices(request(quota, &weights, heads)).coalitions(query);
        for &(a, b) in &pairs {
            request = request.never(a as u32, [b as u32]);
        }
        let mut wins = Vec::new();
        for mask in 0..1usize << n {
            let agrees = pairs.iter().all(|(a, b)| mask >> a & mask >> b & 1 == 0);
            wins.push(agrees && weigh(&weights, mask) >= quota && mask.count_ones() >= heads || members(mask).iter().any(|i| wins[mask ^ 1 << i]));
        }
        let mut points = vec![[0.0; 3]; n];
        let mut minimal = Vec::new();
        for mask in (0..1 << n).filter(|&mask| wins[mask]) {
            let needed: Vec<_> = members(mask).into_iter().filter(|i| !wins[mask ^ 1 << i]).collect();
            let is_minimal = f64::from(needed == members(mask));
            let part = 1.0 / needed.len() as f64;
            for &i in &needed {
                points[i][0] += is_minimal;
                points[i][1] += is_minimal * part;
                points[i][2] += part;
            }
            if is_minimal == 1.0 && required.iter().all(|voter| mask >> (voter % n) & 1 == 1) {
                minimal.push((needed.len(), weigh(&weights, mask), needed));
            }
        }
        minimal.sort();
        let report = solve(&request);
        let plain = oracle::by_definition(n, |mask| wins[mask]);
        let list = report.coalitions.unwrap();
        let listed: Vec<_> = list.coalitions.iter().map(|c| (c.voters.len(), c.votes.parse().unwrap(), c.voters.iter().map(|&i| i as usize).collect())).collect();
        prop_assert_eq!((list.count, &listed[..]), (minimal.len().to_string(), &minimal[..minimal.len().min(most as usize)]));
        for (i, voter) in report.voters.iter().enumerate() {
            prop_assert_eq!(&voter.swings, &Some(plain.swings[i].to_string()));
            prop_assert!((voter.shapley_shubik.unwrap() - plain.shapley_shubik[i]).abs() < 1e-12);
            for (k, index) in [voter.holler, voter.deegan_packel, voter.johnston].into_iter().enumerate() {
                let all: f64 = points.iter().map(|points| points[k]).sum();
                prop_assert!(index.map_or(all == 0.0, |index| (index - points[i][k] / all).abs() < 1e-12), "index {k}");
            }
        }
        if heads == 0 && pairs.is_empty() {
            let fewest = |test: &dyn Fn(usize) -> bool| (0..1usize << n).filter(|&mask| test(mask)).map(usize::count_ones).min();
            prop_assert_eq!((report.fewest_to_pass, report.fewest_to_block), (fewest(&|mask| wins[mask]), fewest(&|mask| !wins[mask ^ ((1 << n) - 1)])));
        }
    }

    #[test]
    fn power_within_blocs_follows_the_definitions((quota, weights, heads) in games(), labels in vec(0..5usize, 14), spread in 1..6usize) {
        let labels = labels[..weights.len()].iter().map(|label| label % spread);
        let report = solve(&request(quota, &weights, heads).blocs(labels));
        let masks: Vec<usize> = report.blocs.iter().map(|bloc| bloc.voters.iter().map(|voter| 1 << voter).sum()).collect();
        let wins = |mask: usize| weigh(&weights, mask) >= quota && mask.count_ones() >= heads;
        let b = masks.len();
        let union = |pick| members(pick).iter().map(|&bloc| masks[bloc]).sum::<usize>();
        let order = |k: u32, n: usize| (1..=k).chain(1..n as u32 - k).map(f64::from).product::<f64>() / (1..=n as u32).map(f64::from).product::<f64>();
        for (place, (bloc, swings)) in report.blocs.iter().zip(oracle::by_definition(b, |pick| wins(union(pick))).swings).enumerate() {
            prop_assert_eq!(&bloc.power.swings, &Some(swings.to_string()));
            for &voter in &bloc.voters {
                let m = bloc.voters.len();
                let mut chance = 0.0;
                let mut owen = 0.0;
                for partners in (0..=masks[place]).filter(|mask| mask & !(masks[place] ^ 1 << voter) == 0) {
                    for pick in (0..1usize << b).filter(|&pick| pick >> place & 1 == 0 && !wins(union(pick) | partners) && wins(union(pick) | partners | 1 << voter)) {
                        chance += 0.5f64.powi((b + m - 2) as i32);
                        owen += order(pick.count_ones(), b) * order(partners.count_ones(), m);
                    }
                }
                let got = &report.voters[voter as usize];
                prop_assert!((got.banzhaf_owen.unwrap() - chance).abs() + (got.owen.unwrap() - owen).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn a_crowd_that_bridges_no_gap_needs_no_count() {
    for (large, swings) in
        [(vec![1u128 << 60], 1u128 << 89), (vec![1 << 60, (1 << 60) + 1, (1 << 60) + 7], 1 << 90)]
    {
        let crowd = (1..90u128).map(|i| i.pow(7) + 1);
        let report = solve(&Request::new(">50%", large.iter().copied().chain(crowd)));
        assert_eq!(report.voters[0].swings, Some(swings.to_string()));
        assert_eq!(report.voters[50].role, Some(power::Role::Dummy));
    }
}

#[test]
fn a_spread_row_and_a_change_act_as_the_rows_written_out() {
    let column = |flags: &str, input: &str| {
        let csv = reckon(&format!("power --quota '>50%' --format csv {flags}"), input).answer();
        csv.lines()
            .take(3)
            .map(|line| line.split(',').nth(3).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        column("--spread float=2.5", "name,votes\nA,4\nfloat,8\n"),
        column("--weights 4,2.5,2.5,2.5,0.5", "")
    );
    assert_eq!(
        column("--set amber=30 --set Teal=9", HOUSE),
        column("--weights 30,33,20,14,8,4,9", "")
    );
}

#[test]
fn wrong_names_and_fields_that_do_not_go_together_are_refused() {
    for (flags, cause) in [
        ("--never Amber,Teal", "unknown-voter, Teal"),
        ("--never Amber,Amber", "invalid-option, --never"),
        ("--with Teal", "unknown-voter, Teal"),
        ("--bloc Amber,Jade --bloc Jade,Ruby", "invalid-option, --bloc"),
        ("--spread Ruby=9", "invalid-option, --spread"),
        ("--coalitions --method estimate", "option-conflict, --method"),
        ("--never Amber,Jade --fairest-quota", "option-conflict, --never, --fairest-quota"),
        (
            "--coalitions --weight-column seats --headcount-column seats",
            "option-conflict, --headcount-column",
        ),
    ] {
        reckon(&format!("power --quota '>50%' {flags}"), HOUSE).assert_fails(2, cause);
    }
    for refused in [0, 2] {
        let request = Request::new(2, [1, 1]).never(0, [refused]);
        assert!(
            power::compute(&request, &Budget::default())
                .unwrap_err()
                .to_string()
                .starts_with("rivals[0].refuses[0]")
        );
    }
}

#[test]
fn the_sizes_that_the_docs_promise_are_not_refused() {
    let cancelled = Budget::default();
    let mut random = fastrand::Rng::with_seed(1);
    cancelled.cancel.cancel();
    type Change = fn(Request) -> Request;
    let indices: Change = with_further_indices;
    let list: Change = |request| request.coalitions(CoalitionQuery::default());
    let blocs: Change =
        |request| request.index(Index::ShapleyShubik).blocs((0..190).map(|i| i % 24));
    let rivals: Change = |request| request.never(0, [1]);
    for (voters, top, change) in [
        (31, 1 << 50, rivals),
        (31, 1 << 50, indices),
        (31, 1 << 50, list),
        (120, 1000, indices),
        (60, 100, list),
        (190, 53_000, blocs),
    ] {
        let request = change(Request::new(">50%", (0..voters).map(|_| random.u64(1..=top))));
        assert_eq!(
            power::compute(&request, &cancelled),
            Err(reckon::Error::Cancelled),
            "{voters} voters"
        );
    }
}
