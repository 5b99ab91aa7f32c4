//! The protocol over a real socket: answers, errors, reflection, and bytes that make no sense.

use std::collections::BTreeSet;

use bytes::Bytes;
use fastrand::Rng;
use http_body_util::{BodyExt, Full};
use prost::Message;
use reckon::proto::compute_power_request::{Index, Method};
use reckon::proto::fairness_goal::Search;
use reckon::proto::*;
use tonic::codec::CompressionEncoding;
use tonic::transport::Channel;
use tonic::{Code, Status};
use tonic_reflection::pb::v1;
use tonic_types::StatusExt;
use tower::ServiceExt;

use crate::support::{Server, game, hard_game, sample_game, texts};

fn reason(status: &Status) -> String {
    status.get_details_error_info().map(|info| info.reason).unwrap_or_default()
}

/// The quantity, its limit and what was asked, which must be more.
fn excess(status: &Status) -> String {
    let metadata = status.get_details_error_info().unwrap().metadata;
    let [limit, asked] = ["limit", "asked"].map(|key| metadata[key].parse::<u64>().unwrap());
    assert!(asked > limit, "{metadata:?}");
    format!("{} {limit} {asked}", metadata["quantity"])
}

pub fn framed(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
}

/// Sends any bytes as the body of a call.
async fn raw(channel: &Channel, path: &str, body: Vec<u8>) -> (Status, Bytes) {
    let request = http::Request::post(format!("http://reckon/{path}"))
        .header("content-type", "application/grpc");
    let request = request.body(tonic::body::Body::new(Full::new(Bytes::from(body)))).unwrap();
    let (head, body) = channel.clone().oneshot(request).await.unwrap().into_parts();
    if let Some(refusal) = Status::from_header_map(&head.headers) {
        return (refusal, Bytes::new());
    }
    let body = body.collect().await.unwrap();
    (Status::from_header_map(body.trailers().unwrap()).unwrap(), body.to_bytes())
}

async fn call(channel: &Channel, rpc: &str, body: Vec<u8>) -> Status {
    raw(channel, &format!("reckon.v1.ReckonService/{rpc}"), body).await.0
}

#[tokio::test]
async fn each_rpc_answers_its_sample_plain_and_compressed() {
    let server = Server::start("");
    let compressed = |encoding| server.client().send_compressed(encoding);
    for mut client in [
        server.client(),
        compressed(CompressionEncoding::Gzip),
        compressed(CompressionEncoding::Zstd),
    ] {
        let request = ComputePowerRequest { names: texts("abcdef".chars()), ..sample_game() };
        let voters = client.compute_power(request).await.unwrap().into_inner().voters;
        assert_eq!(
            texts(voters.iter().map(|voter| format!("{}{}", voter.name, voter.swings))),
            ["a2", "b14", "c2", "d18", "e14", "f2"]
        );

        let request = ComputeRanksRequest {
            values: (0..900_000).collect(),
            real_queries: vec![7.5, -1.0],
            ..Default::default()
        };
        assert_eq!(client.compute_ranks(request).await.unwrap().get_ref().counts, [8, 0]);

        let request = SplitPaymentRequest {
            contributions: texts([7, 13]),
            payment: "100".into(),
            ..Default::default()
        };
        let payouts = client.split_payment(request).await.unwrap().into_inner().payouts;
        assert_eq!(texts(payouts.iter().map(|payout| &payout.amount)), ["5", "95"]);
    }
}

#[tokio::test]
async fn a_search_keeps_to_the_limits_on_vetoes_and_votes() {
    let server = Server::start("");
    let weights = async |allow_veto, no_veto, vote_tolerance: &str| {
        let search = WeightSearch { total_votes: 19, no_veto, ..Default::default() };
        let goal = FairnessGoal {
            populations: texts([100, 200, 300, 400]),
            allow_veto,
            vote_tolerance: vote_tolerance.into(),
            search: Some(Search::WeightSearch(search)),
            ..Default::default()
        };
        let request = ComputePowerRequest {
            quota: "3/4".into(),
            weights: texts([1; 4]),
            fairness: Some(goal),
            ..Default::default()
        };
        match server.client().compute_power(request).await {
            Ok(reply) => Ok(reply.into_inner().plans.remove(0).weights),
            Err(status) => {
                assert_eq!(status.code(), Code::InvalidArgument);
                Err(status.get_details_bad_request().unwrap().field_violations.remove(0).field)
            }
        }
    };
    assert_eq!(weights(false, false, "").await, Ok(texts([4, 4, 4, 4])));
    assert_eq!(weights(true, false, "0").await, Ok(texts([1, 2, 3, 4])));
    assert_eq!(weights(false, false, "10%").await.unwrap_err(), "fairness.allow_veto");
    assert_eq!(weights(true, true, "").await.unwrap_err(), "fairness.allow_veto");
    assert_eq!(weights(true, false, "close").await.unwrap_err(), "fairness.vote_tolerance");
}

#[tokio::test]
async fn values_may_come_with_counts() {
    let server = Server::start("");
    let ranks = async |value_counts| {
        let request = ComputeRanksRequest {
            values: vec![20, 10],
            value_counts,
            queries: vec![10, 20],
            quantiles: texts(["0", "1"]),
            ..Default::default()
        };
        server.client().compute_ranks(request).await
    };
    let reply = ranks(vec![1, u32::MAX - 1]).await.unwrap().into_inner();
    assert_eq!((reply.counts, reply.value_count), (vec![u32::MAX - 1, u32::MAX], u32::MAX));
    assert_eq!(reply.quantiles, ["10", "20"]);
    assert_eq!(ranks(vec![1, u32::MAX]).await.unwrap_err().code(), Code::OutOfRange);
    assert_eq!(ranks(vec![1]).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn an_embedded_server_serves_until_told_to_stop() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let serving = tokio::spawn(
        reckon::server::Server::default().serve(listener, async { drop(stopped.await) }),
    );
    let mut client = ReckonServiceClient::connect(url).await.unwrap();
    assert_eq!(client.compute_power(hard_game(34)).await.unwrap().get_ref().voters.len(), 34);
    drop(stop);
    serving.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_bad_request_names_its_field() {
    let server = Server::start("");
    let channel = server.channel();
    let power = |change: fn(&mut ComputePowerRequest)| {
        let mut request = sample_game();
        change(&mut request);
        ("ComputePower", request.encode_to_vec())
    };
    let ranks = |request: ComputeRanksRequest| ("ComputeRanks", request.encode_to_vec());
    let split = |change: fn(&mut SplitPaymentRequest)| {
        let mut request = SplitPaymentRequest {
            contributions: texts([1]),
            payment: "1.25".into(),
            ..Default::default()
        };
        change(&mut request);
        ("SplitPayment", request.encode_to_vec())
    };
    fn goal(request: &mut ComputePowerRequest) -> &mut FairnessGoal {
        request.fairness.get_or_insert_default()
    }
    for (field, (rpc, message)) in [
        ("quota", power(|request| request.quota = "1/0".into())),
        ("weights", power(|request| request.weights.clear())),
        ("weights[1]", power(|request| request.weights[1] = "x".repeat(100_000))),
        ("names", power(|request| request.names = texts(["a"]))),
        ("indices[0]", power(|request| request.indices = vec![7])),
        ("method", power(|request| (request.method, request.indices) = (2, vec![2]))),
        ("also_required[0].quota", power(|request| request.also_required = vec![Rule::default()])),
        ("alternatives[0].rules", power(|request| request.alternatives = vec![RuleSet::default()])),
        ("fairness.measure", power(|request| goal(request).measure = -1)),
        ("fairness.populations", power(|request| goal(request).populations = texts([0; 6]))),
        (
            "real_queries[0]",
            ranks(ComputeRanksRequest { real_queries: vec![f64::NAN], ..Default::default() }),
        ),
        (
            "real_values",
            ranks(ComputeRanksRequest {
                values: vec![1],
                real_values: vec![1.0],
                ..Default::default()
            }),
        ),
        ("percentile", ranks(ComputeRanksRequest { percentile: 1, ..Default::default() })),
        ("payment", split(|request| request.decimals = Some(1))),
        (
            "payer_portion",
            split(|request| (request.basis, request.payer_portion) = (2, "1".into())),
        ),
        (
            "portions",
            split(|request| (request.portions, request.payer_portion) = (texts([0]), "0".into())),
        ),
    ] {
        let status = call(&channel, rpc, framed(&message)).await;
        assert_eq!(
            (status.code(), &*reason(&status)),
            (Code::InvalidArgument, "INVALID_FIELD"),
            "{field}"
        );
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
        assert!(status.message().starts_with(field) && status.message().len() < 200, "{status}");
    }
    let (rpc, message) = split(|request| request.contributions = texts([0]));
    assert_eq!(reason(&call(&channel, rpc, framed(&message)).await), "NO_CLAIMS");
}

#[tokio::test]
async fn each_limit_is_a_setting_and_gives_out_of_range() {
    let many_rules = ComputePowerRequest {
        also_required: vec![Rule { quota: "1".into(), weights: vec![] }; 3],
        ..sample_game()
    };
    for (variable, value, request, want, figures) in [
        ("RECKON_MAX_VOTERS", "5", sample_game(), "LIMIT_EXCEEDED", "voters 5 6"),
        ("RECKON_MAX_RULES", "3", many_rules, "LIMIT_EXCEEDED", "rules 3 4"),
        ("RECKON_MAX_DIGITS", "1", sample_game(), "LIMIT_EXCEEDED", "digits 1 2"),
        (
            "RECKON_MAX_POWER_MESSAGE",
            "1KiB",
            game("1", ["0"; 400]),
            "LIMIT_EXCEEDED",
            "message_bytes 1024 ",
        ),
        (
            "RECKON_INTAKE_MEMORY",
            "64KiB",
            game("1", ["0"; 1000]),
            "LIMIT_EXCEEDED",
            "intake_bytes 61440 ",
        ),
        ("RECKON_MAX_WORK", "1ms", hard_game(36), "TOO_COSTLY", "work_micros 1000 "),
        ("RECKON_MAX_MEMORY", "100KiB", hard_game(36), "TOO_COSTLY", "memory_bytes 102400 "),
        ("RECKON_MAX_REPLY", "2KiB", hard_game(36), "TOO_COSTLY", "reply_bytes 2048 "),
    ] {
        let server = Server::start_with("", &[(variable, value)]);
        for mut client in
            [server.client(), server.client().send_compressed(CompressionEncoding::Gzip)]
        {
            let status = client.compute_power(request.clone()).await.unwrap_err();
            assert_eq!(
                (status.code(), &*reason(&status)),
                (Code::OutOfRange, want),
                "{variable}: {status}"
            );
            assert!(excess(&status).starts_with(figures), "{variable}: {}", excess(&status));
            assert!(client.compute_power(game("1", [1])).await.is_ok(), "{variable}");
        }
    }
}

#[tokio::test]
async fn both_reflection_protocols_give_the_comments() {
    let server = Server::start("");
    let symbol = v1::server_reflection_request::MessageRequest::FileContainingSymbol(
        "reckon.v1.Rule".into(),
    );
    let request =
        v1::ServerReflectionRequest { host: String::new(), message_request: Some(symbol) }
            .encode_to_vec();
    for version in ["v1", "v1alpha"] {
        let path = format!("grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        let (_, reply) = raw(&server.channel(), &path, framed(&request)).await;
        assert!(
            String::from_utf8_lossy(&reply).contains("One threshold over the same voters"),
            "{version}"
        );
    }
}

fn random_request(random: &mut Rng) -> (&'static str, Vec<u8>) {
    const ODD: [&str; 10] = [
        "",
        "-1",
        "x",
        "1e99",
        "1e-37",
        "1e-100",
        "0.5",
        "1e37",
        "99999999999999999999999999999999999999",
        "\0",
    ];
    let count = random.usize(1..7);
    let sloppy = random.u8(..3) == 0;
    let number = |random: &mut Rng| {
        if sloppy && random.u8(..5) == 0 {
            ODD[random.usize(..10)].to_owned()
        } else {
            random.u8(..9).to_string()
        }
    };
    let list = |random: &mut Rng, optional: bool| -> Vec<String> {
        (0..if optional && random.bool() { 0 } else { count }).map(|_| number(random)).collect()
    };
    let quota = |random: &mut Rng| {
        random
            .choice([
                number(&mut random.clone()),
                ">50%".into(),
                "2/3".into(),
                "100%".into(),
                "0%".into(),
            ])
            .unwrap()
    };
    let reals = |random: &mut Rng| -> Vec<f64> {
        (0..random.usize(..2) * count)
            .map(|_| f64::from_bits(random.u64(..) | random.u64(..)))
            .collect()
    };
    match random.u8(..4) {
        0 => {
            let request = ComputeRanksRequest {
                values: (0..random.usize(..2) * count).map(|_| random.i64(..)).collect(),
                queries: (0..random.usize(..2) * count).map(|_| random.i64(..)).collect(),
                real_values: reals(random),
                real_queries: reals(random),
                exclude_ties: random.bool(),
                skip_nan: random.bool(),
                percentile: random.i32(0..6),
                quantiles: list(random, false),
                quantile_method: random.i32(0..8),
                value_counts: (0..random.usize(..2) * count)
                    .map(|_| random.u32(..) >> random.u32(..32))
                    .collect(),
            };
            ("ComputeRanks", request.encode_to_vec())
        }
        1 => {
            let request = SplitPaymentRequest {
                contributions: list(random, false),
                payment: number(random),
                names: list(random, true),
                rounding: random.i32(0..3),
                decimals: random.choice([None, Some(2), Some(37), Some(u32::MAX)]).unwrap(),
                portions: list(random, true),
                caps: list(random, true),
                settle_up: random.u8(..5) == 0,
                balances: if random.u8(..5) == 0 { list(random, false) } else { Vec::new() },
                minimum: list(random, true).pop().unwrap_or_default(),
                ..Default::default()
            };
            ("SplitPayment", request.encode_to_vec())
        }
        _ => {
            let request =
                random_power_request(random, count, &|random| list(random, false), &quota);
            ("ComputePower", request.encode_to_vec())
        }
    }
}

/// A request with any mix of fields. `list` makes one decimal for each of its `count` entries.
fn random_power_request(
    random: &mut Rng,
    count: usize,
    list: &dyn Fn(&mut Rng) -> Vec<String>,
    quota: &dyn Fn(&mut Rng) -> String,
) -> ComputePowerRequest {
    let one_in = |random: &mut Rng, times: u8| random.u8(..times) == 0;
    let voter = |random: &mut Rng| random.u32(..count as u32);
    let mut request =
        ComputePowerRequest { quota: quota(random), weights: list(random), ..Default::default() };
    let list_or_none = |random: &mut Rng| if random.bool() { list(random) } else { Vec::new() };

    request.names = list_or_none(random);
    request.method = random.i32(0..4);
    request.indices = (1..=4).filter(|_| one_in(random, 4)).collect();
    if one_in(random, 5) {
        request.also_required.push(Rule { quota: quota(random), weights: list_or_none(random) });
    }
    if one_in(random, 5) {
        let rule = Rule { quota: quota(random), weights: list_or_none(random) };
        request.alternatives.push(RuleSet { rules: vec![rule] });
    }
    if one_in(random, 5) {
        let least = u32::from(!one_in(random, 10));
        request.headcounts = (0..count).map(|_| random.u32(least..3)).collect();
    }
    if one_in(random, 5) {
        request.blocs = texts((0..count).map(|_| ["", "left", "right"][random.usize(..3)]));
    }
    if one_in(random, 5) {
        request.rivals.push(Rivals { voter: voter(random), refuses: vec![voter(random)] });
    }
    if one_in(random, 4) {
        let must_include = (0..random.usize(..2)).map(|_| voter(random)).collect();
        request.coalitions =
            Some(CoalitionQuery { most: random.u32(..4), must_include, must_exclude: Vec::new() });
    }
    if random.bool() {
        let quotas = QuotaSearch { lowest: quota(random), highest: quota(random) };
        let votes = WeightSearch {
            total_votes: random.u64(..30),
            most_votes_each: random.u64(..9),
            no_veto: random.bool(),
        };
        let searches = [None, Some(Search::QuotaSearch(quotas)), Some(Search::WeightSearch(votes))];
        request.fairness = Some(FairnessGoal {
            allow_veto: one_in(random, 3),
            vote_tolerance: if one_in(random, 6) { quota(random) } else { String::new() },
            populations: list_or_none(random),
            square_root: random.bool(),
            measure: random.i32(0..5),
            search: random.choice(searches).unwrap(),
            tolerance: if one_in(random, 6) { quota(random) } else { String::new() },
        });
    }
    request
}

/// Checks that every figure is a share, and that the power indices add up to 1.
fn assert_shares(voters: &[VoterPower], headcounts: &[u32]) {
    let indices = |voter: &VoterPower| {
        [
            voter.banzhaf,
            voter.shapley_shubik,
            voter.holler,
            voter.deegan_packel,
            voter.johnston,
            voter.owen,
        ]
    };
    let mut sums = [None; 6];
    for (entry, voter) in voters.iter().enumerate() {
        let chances = [
            voter.penrose,
            voter.power_to_prevent,
            voter.power_to_initiate,
            voter.banzhaf_owen,
            voter.target,
        ];
        for share in chances.into_iter().chain(indices(voter)).flatten() {
            assert!((0.0..=1.0).contains(&share), "{voter:?}");
        }
        let heads = f64::from(*headcounts.get(entry).unwrap_or(&1));
        for (sum, index) in sums.iter_mut().zip(indices(voter)) {
            if let Some(index) = index {
                *sum.get_or_insert(0.0) += heads * index;
            }
        }
    }
    let whole = f64::from(voters[0].banzhaf.is_some());
    assert!(sums.into_iter().flatten().all(|sum| (sum - whole).abs() < 1e-9), "{voters:?}");
}

/// Checks that each field of the request shows in the reply, and that no other does.
fn assert_effects(request: &ComputePowerRequest, reply: &ComputePowerResponse) {
    assert_eq!(reply.voters.len(), request.weights.len());
    assert_eq!(reply.notices.len(), reply.warnings.len());
    assert_eq!(reply.estimated, request.method() == Method::Estimate);
    let is_plain = request.also_required.is_empty()
        && request.alternatives.is_empty()
        && request.rivals.is_empty();
    assert_eq!(reply.fewest_to_pass.or(reply.fewest_to_block).is_some(), is_plain);

    let asks = |index: Index| request.indices().any(|asked| asked == index);
    let bloc_powers: Vec<_> = reply.blocs.iter().map(|bloc| bloc.power.clone().unwrap()).collect();
    for voter in reply.voters.iter().chain(&bloc_powers) {
        let anybody_swings = voter.banzhaf.is_some();
        assert_eq!(voter.shapley_shubik.is_some(), asks(Index::ShapleyShubik));
        assert_eq!(voter.holler.is_some(), asks(Index::Holler) && anybody_swings);
        assert_eq!(voter.deegan_packel.is_some(), asks(Index::DeeganPackel) && anybody_swings);
        assert_eq!(voter.johnston.is_some(), asks(Index::Johnston) && anybody_swings);
    }
    let has_blocs = !request.blocs.is_empty();
    for voter in &reply.voters {
        assert_eq!(voter.banzhaf_owen.is_some(), has_blocs);
        assert_eq!(voter.owen.is_some(), has_blocs && asks(Index::ShapleyShubik));
    }
    assert_eq!(
        reply.blocs.iter().map(|bloc| bloc.voters.len()).sum::<usize>(),
        request.blocs.len()
    );
    assert_shares(&reply.voters, &request.headcounts);
    if has_blocs {
        assert_shares(&bloc_powers, &[]);
    }

    assert_eq!(reply.coalitions.is_some(), request.coalitions.is_some());
    if let Some((query, list)) = request.coalitions.as_ref().zip(reply.coalitions.as_ref()) {
        let most = if query.most == 0 { 100 } else { query.most as usize };
        assert_eq!(list.coalitions.len(), most.min(list.count.parse().unwrap()));
        for Coalition { voters, .. } in &list.coalitions {
            assert!(query.must_include.iter().all(|voter| voters.contains(voter)));
            for rivals in &request.rivals {
                assert!(!voters.contains(&rivals.voter) || !voters.contains(&rivals.refuses[0]));
            }
        }
    }

    let notes = |reason: &str| reply.notices.iter().any(|notice| notice.reason == reason);
    let search = request.fairness.as_ref().and_then(|goal| goal.search.as_ref());
    assert_eq!(
        reply.deviation.is_some() || notes("NO_DISTRICT_SWINGS"),
        request.fairness.is_some()
    );
    assert_eq!(!reply.plans.is_empty() || notes("NO_PLAN_FOUND"), search.is_some());
    assert_eq!(reply.quota_curve.is_some(), matches!(search, Some(Search::QuotaSearch(_))));
}

/// Checks a plan against the audit of its quota and weights.
fn assert_audited(plan: &Plan, audit: &ComputePowerResponse) {
    let voters = || audit.voters.iter();
    let audited = Plan {
        quota: audit.quota.clone(),
        banzhaf: voters().map(VoterPower::banzhaf).collect(),
        swings: voters().map(|voter| voter.swings.clone()).collect(),
        roles: voters().map(|voter| voter.role).collect(),
        winning_coalitions: audit.winning_coalitions.clone(),
        power_to_act: audit.power_to_act,
        fewest_to_pass: audit.fewest_to_pass,
        fewest_to_block: audit.fewest_to_block,
        ..plan.clone()
    };
    assert_eq!(*plan, audited);
}

#[tokio::test]
async fn any_mix_of_power_fields_has_its_effects_or_is_refused() {
    let server = Server::start("--max-work 20ms");
    let mut random = Rng::with_seed(12);
    let quota = |random: &mut Rng| {
        let quotas = [">50%", "2/3", "30%", "100%", "0%", "3", "7", "12"];
        random.choice(quotas).unwrap().to_owned()
    };
    let mut answers = 0;
    let mut plans = 0;
    for _ in 0..2000 {
        let count = random.usize(1..7);
        let list = |random: &mut Rng| texts((0..count).map(|_| random.u8(..9)));
        let request = random_power_request(&mut random, count, &list, &quota);
        // A test's output is shown only when it fails, and then ends with the request at fault.
        println!("{request:?}");
        let mut client = server.client();
        let reply = match client.compute_power(request.clone()).await {
            Ok(reply) => reply.into_inner(),
            Err(status) => {
                assert!(["INVALID_FIELD", "TOO_COSTLY"].contains(&&*reason(&status)), "{status}");
                assert!(!status.message().contains('`'), "{status}");
                continue;
            }
        };
        assert_effects(&request, &reply);
        answers += 1;
        for plan in &reply.plans {
            let headcounts = request.headcounts.clone();
            let audit = ComputePowerRequest { headcounts, ..game(&plan.quota, &plan.weights) };
            assert_audited(plan, client.compute_power(audit).await.unwrap().get_ref());
            plans += 1;
        }
    }
    assert!(answers > 700 && plans > 100, "{answers} answers and {plans} plans");
}

#[tokio::test]
async fn the_manual_lists_every_reason_of_a_notice_and_each_can_happen() {
    let with_goal = |quota, weights: &[u32], goal| ComputePowerRequest {
        fairness: Some(goal),
        ..game(quota, weights)
    };
    let searching = |total_votes| FairnessGoal {
        search: Some(Search::WeightSearch(WeightSearch { total_votes, ..Default::default() })),
        ..Default::default()
    };
    let estimating = |request| ComputePowerRequest { method: Method::Estimate.into(), ..request };
    let near_equal = || (0..100u128).map(|i| 10u128.pow(20) + i * i);
    let requests = [
        game("9", [1, 2]),
        game("0", [1, 2]),
        with_goal("3/4", &[5, 4, 3], searching(12)),
        with_goal(">50%", &[5, 4, 3], FairnessGoal { tolerance: "1%".into(), ..searching(4) }),
        with_goal(
            ">50%",
            &[9, 1, 1],
            FairnessGoal { populations: texts([0, 5, 6]), ..searching(12) },
        ),
        estimating(game("99%", (0..3000u64).map(|i| 1_000_000 + i * i))),
        estimating(game("80%", near_equal())),
    ];
    let server = Server::start("");
    let mut reasons = BTreeSet::new();
    for request in requests {
        let reply = server.client().compute_power(request).await.unwrap().into_inner();
        assert_eq!(reply.notices.len(), reply.warnings.len());
        assert!(reply.warnings.iter().all(|warning| !warning.contains('`')));
        reasons.extend(reply.notices.into_iter().map(|notice| notice.reason));
    }

    let manual = include_str!("../../docs/api.md");
    let section = manual.split("\n### ").find(|section| section.starts_with("Warnings")).unwrap();
    let listed = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    assert_eq!(reasons, listed.map(String::from).collect());
}

#[tokio::test]
async fn a_refusal_says_whether_an_estimate_could_be_tried() {
    let server = Server::start("");
    for (indices, estimable) in [
        (vec![], Some("true")),
        (vec![Index::ShapleyShubik.into()], Some("true")),
        (vec![Index::Holler.into()], None),
    ] {
        let request = ComputePowerRequest { indices, ..hard_game(200) };
        let status = server.client().compute_power(request).await.unwrap_err();
        let metadata = status.get_details_error_info().unwrap().metadata;
        assert_eq!(reason(&status), "TOO_COSTLY");
        assert_eq!(metadata.get("estimable").map(String::as_str), estimable);
        assert_eq!(status.message().contains("AUTO"), estimable.is_some());
    }
}

#[tokio::test]
async fn a_request_that_limits_its_work_gets_the_reply_of_a_server_with_that_limit() {
    let servers = [Server::start(""), Server::start("--max-work 100ms")];
    let ask = async |request: ComputePowerRequest| {
        let mut replies = Vec::new();
        // A request cannot raise the server's limit.
        for (server, max_work_ms) in [(&servers[0], 100), (&servers[1], 0), (&servers[1], 60_000)] {
            let request = ComputePowerRequest { max_work_ms, ..request.clone() };
            let reply = server.client().compute_power(request).await;
            replies.push(reply.map(tonic::Response::into_inner).map_err(|status| excess(&status)));
        }
        assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:?}");
        replies.remove(0)
    };

    assert!(ask(hard_game(58)).await.unwrap_err().starts_with("work_micros 100000 "));

    let auto = ComputePowerRequest { method: Method::Auto.into(), ..hard_game(58) };
    assert!(ask(auto).await.unwrap().estimated);

    let search = Search::WeightSearch(WeightSearch { total_votes: 500, ..Default::default() });
    let fairness = Some(FairnessGoal { search: Some(search), ..Default::default() });
    let board = ComputePowerRequest { fairness, ..game(">50%", (1..=20).map(|i| 50 + i * i)) };
    let plans = ask(board).await.unwrap().plans;
    let votes = plans[0].weights.iter().map(|weight| weight.parse::<u32>().unwrap());
    assert_eq!(votes.sum::<u32>(), 500);
}

#[tokio::test]
async fn random_and_damaged_requests_get_an_answer_or_a_clean_refusal() {
    let server = Server::start("--max-work 10ms");
    let mut random = Rng::with_seed(11);
    let mut answers = 0;
    for _ in 0..45 {
        // A connection that keeps resetting streams is rightly closed, so this takes new ones.
        let channel = server.channel();
        for _ in 0..100 {
            let (rpc, mut message) = random_request(&mut random);
            let at = random.usize(..=message.len());
            let body = match random.u8(..10) {
                0 => framed(&message[..at]),
                1 => framed(&message)[..at].to_vec(),
                2 => framed(&message).repeat(2),
                3 | 4 => {
                    message.insert(at, random.u8(..));
                    framed(&message)
                }
                _ => framed(&message),
            };
            let status = call(&channel, rpc, body.clone()).await;
            let is_clean = matches!(status.code(), Code::InvalidArgument | Code::OutOfRange)
                && !reason(&status).is_empty();
            assert!(is_clean || status.code() == Code::Ok, "{rpc} {body:?}: {status}");
            answers += usize::from(!is_clean);
        }
    }
    assert!(
        answers > 600 && !server.log().contains("panicked"),
        "{answers} answers; {}",
        server.log()
    );
}

#[tokio::test]
async fn each_kind_of_percentile_and_each_measure_reaches_its_solver() {
    use compute_ranks_request::Percentile;
    use fairness_goal::Measure;
    let server = Server::start("");
    for (kind, want) in [
        (Percentile::Weak, 80.0),
        (Percentile::Strict, 40.0),
        (Percentile::Mean, 60.0),
        (Percentile::Rank, 70.0),
    ] {
        let values = vec![1, 2, 3, 3, 4];
        let percentile = kind.into();
        let request =
            ComputeRanksRequest { values, queries: vec![3], percentile, ..Default::default() };
        assert_eq!(
            server.client().compute_ranks(request).await.unwrap().get_ref().percentiles,
            [want]
        );
    }

    // On this board each measure has a fairest quota of its own.
    for (measure, want) in [
        (Measure::WorstRelative, "51"),
        (Measure::RelativeRange, "66"),
        (Measure::TotalAbsolute, "80"),
        (Measure::AbsoluteRange, "55"),
    ] {
        let search = Some(Search::QuotaSearch(QuotaSearch::default()));
        let goal = FairnessGoal {
            measure: measure.into(),
            search,
            allow_veto: true,
            ..Default::default()
        };
        let request =
            ComputePowerRequest { fairness: Some(goal), ..game(">50%", [28, 25, 25, 15, 1, 1]) };
        let reply = server.client().compute_power(request).await.unwrap().into_inner();
        assert_eq!(reply.plans[0].quota, want, "{measure:?}");
    }
}

#[tokio::test]
async fn contributors_and_the_messages_of_the_other_rpcs_are_limited_too() {
    let server =
        Server::start("--max-contributors 3 --max-split-message 100B --max-ranks-message 100B");
    let split = async |count| {
        let request = SplitPaymentRequest {
            contributions: texts(0..count),
            payment: "1".into(),
            ..Default::default()
        };
        server.client().split_payment(request).await.map(drop).map_err(|status| excess(&status))
    };
    assert_eq!(split(3).await, Ok(()));
    assert_eq!(split(4).await.unwrap_err(), "contributors 3 4");
    assert_eq!(split(40).await.unwrap_err(), "message_bytes 100 153");
    let ranks = async |count| {
        let request = ComputeRanksRequest { values: vec![1; count], ..Default::default() };
        server.client().compute_ranks(request).await.map(drop).map_err(|status| excess(&status))
    };
    assert_eq!(ranks(12).await, Ok(()));
    assert_eq!(ranks(13).await.unwrap_err(), "message_bytes 100 106");
}
