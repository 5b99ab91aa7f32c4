//! ComputePower as a whole RPC: beside EPIC and power-bdd, and beside its own prices.

use std::process::Command;

use reckon::proto::compute_power_request::{Index, Method};
use reckon::proto::fairness_goal::Search;
use reckon::proto::{
    ComputePowerRequest, ComputePowerResponse, FairnessGoal, QuotaSearch, Rule, WeightSearch,
};
use serde_json::json;

use crate::inputs::{self, draw, majority, texts, uniform};
use crate::python::Python;
use crate::server::Server;
use crate::{compared, header, quickest, time, timed};

pub fn beside_peers() {
    header(&["Game, at a majority", "Peer", "Reckon", "Peer's time", "Ratio", "Server's peak"]);
    let row = |name: &str,
               weights: &[u128],
               runs,
               peer: &str,
               check: &dyn Fn(&ComputePowerResponse) -> Option<f64>| {
        let server = Server::start();
        let request = majority(weights);
        let (ours, reply) = quickest(runs, || server.power(&request));
        println!(
            "| {name} | {peer} | {} | {:.0} MiB |",
            compared(ours, check(&reply)),
            server.peak_mib()
        );
    };

    let mut tables = vec![
        ("190 voters like the IMF's", inputs::fund()),
        ("1,000 voters, weights to 1,000", uniform(1000, 1000)),
    ];
    if let Some(path) = std::env::var_os("BENCH_TABLE") {
        let table = std::fs::read_to_string(path).expect("BENCH_TABLE");
        tables.push(("BENCH_TABLE", last_column(&table)));
    }
    for (name, weights) in tables {
        row(name, &weights, 9, "EPIC", &|reply| epic(&weights, reply));
    }
    let weights = uniform(27, 10_000_000);
    row("27 voters, weights to 10^7", &weights, 101, "power-bdd", &|reply| {
        power_bdd(&weights, reply)
    });

    let nested = draw(1, 56, |random| (random.u128(..1 << 10) << 100) + random.u128(..1 << 50));
    for (name, weights) in [
        ("56 voters, weights to 10^15", uniform(56, 10u128.pow(15))),
        ("56 voters, weights to 10^36", uniform(56, 10u128.pow(36))),
        (
            "56 voters, 10^15 and up to 500 more",
            uniform(56, 500).iter().map(|extra| 10u128.pow(15) + extra).collect(),
        ),
        ("56 voters, sums in thousands of tight clusters", nested),
        ("62 voters, weights to 10^36", uniform(62, 10u128.pow(36))),
    ] {
        row(name, &weights, 1, "none", &|reply| {
            check_order_and_parity(&weights, reply);
            None
        });
    }
}

fn last_column(table: &str) -> Vec<u128> {
    table.lines().filter_map(|line| line.rsplit(',').next()?.trim().parse().ok()).collect()
}

/// The time of the EPIC program that `BENCH_EPIC` names, once its swings are seen to be ours.
fn epic(weights: &[u128], ours: &ComputePowerResponse) -> Option<f64> {
    let mut command = Command::new(std::env::var_os("BENCH_EPIC")?);
    let file = tempfile::NamedTempFile::new().expect("a scratch file");
    std::fs::write(&file, texts(weights).join("\n")).expect("room for the input");
    command.args(["-i", "BZ", "-q", &ours.quota, "-v", "--gmp", "-w"]).arg(file.path());
    let (seconds, output) = timed(|| command.output().expect("BENCH_EPIC runs"));
    let text = String::from_utf8_lossy(&output.stdout);
    let numbers: std::collections::HashSet<_> = text.split(|c: char| !c.is_ascii_digit()).collect();
    assert!(
        ours.voters.iter().all(|voter| numbers.contains(&*voter.swings)),
        "EPIC's swings differ"
    );
    Some(seconds)
}

fn power_bdd(weights: &[u128], ours: &ComputePowerResponse) -> Option<f64> {
    // It is quickest with the largest voters first.
    let mut voters: Vec<_> =
        weights.iter().map(|&weight| weight as u64).zip(&ours.voters).collect();
    voters.sort_by_key(|&(weight, _)| std::cmp::Reverse(weight));
    let weights: Vec<_> = voters.iter().map(|(weight, _)| weight).collect();
    let mut python = Python::start()?;
    let job =
        json!({"kind": "banzhaf", "quota": ours.quota.parse::<u64>().ok(), "weights": weights});
    let (seconds, result) = (0..3).map(|_| python.run(&job)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let chances: Vec<f64> = serde_json::from_value(result["chances"].clone()).expect("chances");
    let all: f64 = chances.iter().sum();
    assert!(
        voters
            .iter()
            .zip(&chances)
            .all(|((_, voter), chance)| (voter.banzhaf() - chance / all).abs() < 1e-12),
        "power-bdd differs"
    );
    Some(seconds)
}

/// With no peer to ask: swings rise with weight, and are all even or all odd.
fn check_order_and_parity(weights: &[u128], reply: &ComputePowerResponse) {
    let mut voters: Vec<_> = weights
        .iter()
        .zip(reply.voters.iter().map(|voter| voter.swings.parse::<u64>().expect("swings")))
        .collect();
    voters.sort_unstable();
    assert!(voters.windows(2).all(|pair| pair[0].1 <= pair[1].1 && pair[0].1 % 2 == pair[1].1 % 2));
}

/// One game for each engine, each on a fresh server: what the planner expected, and what it took.
pub fn prices() {
    let shapley_shubik = |weights: &[u128]| ComputePowerRequest {
        indices: vec![Index::ShapleyShubik.into()],
        ..majority(weights)
    };
    let estimate = |weights: &[u128]| ComputePowerRequest {
        method: Method::Estimate.into(),
        ..majority(weights)
    };
    let also = |weights: &[u128], other: &[u128]| ComputePowerRequest {
        also_required: vec![Rule { quota: "55%".into(), weights: texts(other) }],
        ..majority(weights)
    };
    let search = |weights: &[u128], search| ComputePowerRequest {
        fairness: Some(FairnessGoal { search: Some(search), ..Default::default() }),
        ..majority(weights)
    };
    let quotas = || Search::QuotaSearch(QuotaSearch::default());
    let votes = || Search::WeightSearch(WeightSearch { total_votes: 10_000, ..Default::default() });
    let huge = |voters| uniform(voters, 10u128.pow(15));
    let nearly_equal = |voters| {
        uniform(voters, 1000).iter().map(|extra| 10u128.pow(20) + extra).collect::<Vec<_>>()
    };

    header(&[
        "Game",
        "Engine",
        "Time",
        "Work priced",
        "Work taken",
        "Memory priced",
        "Memory taken",
    ]);
    for (name, request) in [
        ("2,000 voters, weights to 1,000", majority(&uniform(2000, 1000))),
        ("100 voters, weights to 10^6", majority(&uniform(100, 1_000_000))),
        ("10,000 voters, weights to 3", majority(&uniform(10_000, 3))),
        ("42 voters, any weights", majority(&huge(42))),
        ("52 voters, any weights", majority(&huge(52))),
        ("Shapley-Shubik, 190 voters like the IMF's", shapley_shubik(&inputs::fund())),
        ("Shapley-Shubik, 1,000 voters, weights to 1,000", shapley_shubik(&uniform(1000, 1000))),
        ("Shapley-Shubik, 44 voters, any weights", shapley_shubik(&huge(44))),
        ("A head count too, 27 voters, any weights", also(&huge(27), &[])),
        ("A head count too, 200 voters, weights to 500", also(&uniform(200, 500), &[])),
        ("Two lists, 30 voters", also(&huge(30), &draw(2, 30, |random| random.u128(..1 << 40)))),
        ("Two lists, 35 voters", also(&huge(35), &draw(2, 35, |random| random.u128(..1 << 40)))),
        ("Fairest quota, 27 voters, weights to 7,000", search(&uniform(27, 7000), quotas())),
        ("Fairest quota, 27 voters, any weights", search(&huge(27), quotas())),
        ("Fairest quota, 190 voters like the IMF's", search(&inputs::fund(), quotas())),
        ("Fairer weights, 10 towns", search(&uniform(10, 20_000), votes())),
        ("Fairer weights, 30 towns", search(&uniform(30, 20_000), votes())),
        ("Fairer weights, 51 states", search(&uniform(51, 20_000), votes())),
        ("Estimate, 42,920 holders", estimate(&inputs::holders(42_920))),
        ("Estimate, 400,000 holders", estimate(&inputs::holders(400_000))),
        (
            "Estimate, 400,000 nearly equal holders",
            estimate(
                &uniform(400_000, 1_000_000)
                    .iter()
                    .map(|extra| 10u128.pow(12) + extra)
                    .collect::<Vec<_>>(),
            ),
        ),
        ("Estimate, 1,000 nearly equal holders", estimate(&nearly_equal(1000))),
    ] {
        let server = Server::start();
        let idle_mib = server.peak_mib();
        let (seconds, _) = timed(|| server.power(&request));
        let call = server.last_call();
        let priced = |field: &str| call[field].as_f64().unwrap_or(f64::NAN);
        let engine = call["engine"].as_str().unwrap_or_default();
        let work = time(priced("priced_micros") / 1e6);
        let memory = priced("priced_bytes") / 1024.0 / 1024.0;
        let taken = server.peak_mib() - idle_mib;
        println!(
            "| {name} | {engine} | {} | {work} | {} | {memory:.0} MiB | {taken:.0} MiB |",
            time(seconds),
            time(server.work_seconds())
        );
    }
}
