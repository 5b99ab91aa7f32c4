//! Awkward games for every engine, drawn at random: the worst ratio of work taken to the limit.

use fastrand::Rng;
use reckon::proto::compute_power_request::{Index, Method};
use reckon::proto::fairness_goal::Search;
use reckon::proto::{
    CoalitionQuery, ComputePowerRequest, FairnessGoal, QuotaSearch, Rivals, Rule, WeightSearch,
};

use crate::header;
use crate::inputs::texts;
use crate::server::Server;

const LIMIT_SECONDS: f64 = 5.0;

/// Below this, the work taken is too coarse a figure to set beside a price.
const MIN_TELLING_SECONDS: f64 = 0.3;

/// What is asked, beside the swings.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    ShapleyShubik,
    HeadCount,
    TwoLists,
    Estimate,
    QuotaSearch,
    WeightSearch,
    FurtherIndices,
    Coalitions,
    Rivals,
    Blocs,
}

const KINDS: [Kind; 11] = {
    use Kind::*;
    [
        Plain,
        ShapleyShubik,
        HeadCount,
        TwoLists,
        Estimate,
        QuotaSearch,
        WeightSearch,
        FurtherIndices,
        Coalitions,
        Rivals,
        Blocs,
    ]
};

/// Each game is grown until the next size is refused, so that it is priced near the limit.
pub fn worst_ratios() {
    let server = Server::with_flags(&["--max-work", &format!("{LIMIT_SECONDS}s")]);
    header(&["Request", "Games", "Worst work over the limit", "Worst work over the price"]);
    for kind in KINDS {
        let mut games = 0;
        let mut to_limit = 0.0f64;
        let mut to_price = 0.0f64;
        for (taken, price) in (0..12).filter_map(|seed| largest(&server, kind, seed)) {
            games += 1;
            to_limit = to_limit.max(taken / LIMIT_SECONDS);
            if taken > MIN_TELLING_SECONDS {
                to_price = to_price.max(taken / price);
            }
        }
        println!("| {kind:?} | {games} | {to_limit:.2} | {to_price:.2} |");
    }
}

/// The work taken and the work priced, in seconds, for the largest such game that is admitted.
fn largest(server: &Server, kind: Kind, seed: u64) -> Option<(f64, f64)> {
    let mut games = (0..=60).rev().map(|step| request(kind, seed, f64::from(step) / 60.0));
    let game = games.find(|game| server.admits(game))?;
    server.last_call();
    let before = server.work_seconds();
    let outcome = server.runtime.block_on(server.client().compute_power(game));
    assert!(
        outcome.is_ok() || outcome.is_err_and(|status| status.code() == tonic::Code::OutOfRange)
    );
    let taken = server.work_seconds() - before;
    Some((taken, server.last_call()["priced_micros"].as_f64().expect("it was priced") / 1e6))
}

/// A game of the seed's shape. `size` runs from 0 to 1.
fn request(kind: Kind, seed: u64, size: f64) -> ComputePowerRequest {
    let mut random = Rng::with_seed(100 * seed + kind as u64);
    let is_few = random.u8(..3) == 0 || matches!(kind, Kind::TwoLists | Kind::Rivals);
    let (voters, top) = match kind {
        Kind::Estimate => (2.0 * 200_000f64.powf(size), 1e12),
        _ if is_few => (20.0 + 44.0 * size, 1e15),
        _ => (10.0 * 100f64.powf(random.f64()), 10.0 * 1e8f64.powf(size)),
    };
    let shape = seed % 4;
    let whales = random.usize(2..6);
    let quotas: &[&str] =
        if kind == Kind::Estimate { &[">50%", "2/3", "99%", "0.01%"] } else { &[">50%", "2/3"] };
    let quota = quotas[random.usize(..quotas.len())];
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
        Kind::Plain => {}
        Kind::ShapleyShubik => request.indices.push(Index::ShapleyShubik.into()),
        Kind::HeadCount => {
            request.also_required.push(Rule { quota: "55%".into(), weights: Vec::new() })
        }
        Kind::TwoLists => request.also_required.push(Rule {
            quota: "30%".into(),
            weights: texts(&weights).into_iter().rev().collect(),
        }),
        Kind::Estimate => request.method = Method::Estimate.into(),
        Kind::QuotaSearch => {
            request.fairness = searching(Search::QuotaSearch(QuotaSearch::default()))
        }
        Kind::WeightSearch => {
            let total_votes = (voters * 2.0 * 1e7f64.powf(size)) as u64;
            request.fairness =
                searching(Search::WeightSearch(WeightSearch { total_votes, ..Default::default() }));
        }
        Kind::FurtherIndices => {
            request.indices =
                [Index::Holler, Index::DeeganPackel, Index::Johnston].map(i32::from).into()
        }
        Kind::Coalitions => {
            request.coalitions = Some(CoalitionQuery { most: 1000, ..Default::default() })
        }
        Kind::Rivals => {
            request.rivals =
                (0..8).map(|voter| Rivals { voter, refuses: vec![random.u32(8..20)] }).collect()
        }
        Kind::Blocs => {
            let blocs = random.usize(2..30);
            request.blocs = weights.iter().map(|_| random.usize(..blocs).to_string()).collect();
            request.indices.push(Index::ShapleyShubik.into());
        }
    }
    request
}
