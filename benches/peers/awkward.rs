//! Awkward games for every engine, drawn at random: the worst ratio of work taken to the limit.

use std::collections::BTreeMap;

use fastrand::Rng;
use reckon::proto::compute_power_request::{Index, Method};
use reckon::proto::fairness_goal::Search;
use reckon::proto::{ComputePowerRequest, FairnessGoal, QuotaSearch, Rule, WeightSearch};

use crate::header;
use crate::inputs::texts;
use crate::server::Server;

const LIMIT_SECONDS: f64 = 5.0;
const KINDS: u64 = 7;

/// Each game is grown until the next size is refused, so that it is priced near the limit.
pub fn worst_ratios() {
    let server = Server::with_flags(&["--max-work", &format!("{LIMIT_SECONDS}s")]);
    let mut worst = BTreeMap::<String, (u32, f64, f64)>::new();
    for seed in 0..12 * KINDS {
        let is_admitted = |size: &f64| server.admits(&request(seed, *size));
        let Some(size) = (0..=60).rev().map(|step| f64::from(step) / 60.0).find(is_admitted) else {
            continue;
        };
        server.last_call();
        let before = server.work_seconds();
        let outcome = server.runtime.block_on(server.client().compute_power(request(seed, size)));
        assert!(
            outcome.is_ok()
                || outcome.is_err_and(|status| status.code() == tonic::Code::OutOfRange)
        );
        let (taken, call) = (server.work_seconds() - before, server.last_call());
        let price = call["priced_micros"].as_f64().expect("it was priced") / 1e6;
        let (games, to_limit, to_price) =
            worst.entry(call["engine"].as_str().unwrap_or_default().into()).or_default();
        (*games, *to_limit) = (*games + 1, to_limit.max(taken / LIMIT_SECONDS));
        *to_price = to_price.max(if taken > 0.3 { taken / price } else { 0.0 });
    }
    header(&["Engine", "Games", "Worst work over the limit", "Worst work over the price"]);
    for (engine, (games, to_limit, to_price)) in worst {
        println!("| {engine} | {games} | {to_limit:.2} | {to_price:.2} |");
    }
}

/// A game of the seed's kind and shape. `size` runs from 0 to 1.
fn request(seed: u64, size: f64) -> ComputePowerRequest {
    let mut random = Rng::with_seed(seed);
    let (kind, is_few) = (seed % KINDS, random.u8(..3) == 0);
    let (voters, top) = match kind {
        4 => (2.0 * 200_000f64.powf(size), 1e12),
        _ if is_few || kind == 3 => (20.0 + 44.0 * size, 1e15),
        _ => (10.0 * 100f64.powf(random.f64()), 10.0 * 1e8f64.powf(size)),
    };
    let (shape, whales) = (seed / KINDS % 4, random.usize(2..6));
    let quota = [">50%", "2/3", "99%", "0.01%"]
        [if kind == 4 { random.usize(..4) } else { random.usize(..2) }];
    let weight = |i: usize| match shape {
        0 => top * random.f64(),
        1 => top * (1.0 - random.f64() / 50.0),
        2 => top.powf(random.f64()),
        _ if i < whales => top * (0.5 + random.f64()),
        _ => 16.0 + i as f64,
    };
    let weights: Vec<u128> =
        (0..voters as usize).map(weight).map(|weight| 1 + weight as u128).collect();
    let searching = |search| Some(FairnessGoal { search: Some(search), ..Default::default() });
    let mut request =
        ComputePowerRequest { quota: quota.into(), weights: texts(&weights), ..Default::default() };
    match kind {
        1 => request.indices.push(Index::ShapleyShubik.into()),
        2 => request.also_required.push(Rule { quota: "55%".into(), weights: Vec::new() }),
        3 => request.also_required.push(Rule {
            quota: "30%".into(),
            weights: texts(&weights).into_iter().rev().collect(),
        }),
        4 => request.method = Method::Estimate.into(),
        5 => request.fairness = searching(Search::QuotaSearch(QuotaSearch::default())),
        6 => {
            let total_votes = (voters * 2.0 * 1e7f64.powf(size)) as u64;
            request.fairness =
                searching(Search::WeightSearch(WeightSearch { total_votes, ..Default::default() }));
        }
        _ => {}
    }
    request
}
