//! The three RPCs by the Connect protocol, under the same guards as gRPC.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use http_body_util::{BodyExt, Full};
use prost::Message;
use reckon::proto::ComputePowerResponse;
use serde_json::json;
use tower::ServiceExt;

use crate::http1::{JSON, Reply, game_json, head, post, request, send};
use crate::support::{Server, game, hard_game, sample_game};

fn call(server: &Server, rpc: &str, body: impl AsRef<[u8]>) -> Reply {
    post(&server.address, rpc, &[JSON], body)
}

fn in_chunks(rpc: &str, body: &str) -> Vec<u8> {
    let chunks = body.as_bytes().chunks(1000).chain([&[][..]]);
    let framed =
        chunks.flat_map(|it| [format!("{:x}\r\n", it.len()).as_bytes(), it, b"\r\n"].concat());
    head(rpc, &[JSON, "transfer-encoding: chunked"]).into_iter().chain(framed).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn each_rpc_answers_json_and_is_logged_and_counted() {
    let server = Server::start("");
    let headers = [
        "content-type: application/json; charset=utf-8",
        "x-request-id: r7",
        "origin: http://a.test",
    ];
    let power = post(&server.address, "ComputePower", &headers, game_json(&sample_game()));
    assert_eq!(power.json()["voters"][3]["swings"], "18");
    assert!(power.head.contains("reckon-revision: 4") && power.head.contains("x-request-id: r7"));
    assert!(!power.head.contains("access-control") && !power.head.contains("grpc"));

    // Only a parser that rounds correctly tells these two doubles apart.
    let ranks = r#"{"real_values": [2.2250738585072011e-308, 0.1], "realQueries": [2.225073858507201e-308]}"#;
    assert_eq!(call(&server, "ComputeRanks", ranks).json()["counts"], json!([1]));
    let longs =
        r#"{"values": [9007199254740993], "queries": [9007199254740992, "9007199254740993"]}"#;
    assert_eq!(call(&server, "ComputeRanks", longs).json()["counts"], json!([0, 1]));
    let split = r#"{"contributions": ["7", "3"], "payment": "10.00", "basis": "CONTRIBUTION"}"#;
    assert_eq!(call(&server, "SplitPayment", split).json()["payouts"][0]["amount"], "7.00");

    let line = server.logged(|line| line["request_id"] == "r7");
    assert_eq!((&line["status"], &line["protocol"]), (&"OK".into(), &"connect".into()));
    server.shows(r#"reckon_calls_total{rpc="ComputeRanks",status="OK"} 2"#);
}

#[tokio::test]
async fn every_way_of_sending_a_request_gets_the_same_reply() {
    let server = Server::start("");
    let by_grpc = server.client().compute_power(sample_game()).await.unwrap().into_inner();
    let proto = ["content-type: application/proto"];
    let binary = post(&server.address, "ComputePower", &proto, sample_game().encode_to_vec());
    assert_eq!(ComputePowerResponse::decode(&binary.body[..]).unwrap(), by_grpc);

    let json = game_json(&sample_game()) + &" ".repeat(50_000);
    let want = call(&server, "ComputePower", &json).body;
    let compressed = request("ComputePower", &[JSON, "content-encoding: gzip"], gzip(&json));
    let socket = send(&server.address, &in_chunks("ComputePower", &json)).unwrap();
    assert_eq!(Reply::read(&socket).unwrap().body, want);
    (&socket).write_all(&compressed).unwrap();
    assert_eq!(Reply::read(&socket).unwrap().body, want);

    let http2 = http::Request::post("http://reckon/reckon.v1.ReckonService/ComputePower");
    let body = tonic::body::Body::new(Full::new(bytes::Bytes::from(json)));
    let http2 = http2.header("content-type", "application/json").body(body).unwrap();
    let reply = server.channel().oneshot(http2).await.unwrap();
    assert_eq!(reply.collect().await.unwrap().to_bytes(), want);
}

#[test]
fn a_bad_request_gets_an_error_that_names_its_fault() {
    let server = Server::start("");
    for (rpc, body, fault) in [
        ("SplitPayment", r#"{"bassis": "CONTRIBUTION"}"#, "bassis"),
        ("SplitPayment", r#"{"basis": "contribution"}"#, "contribution"),
        ("SplitPayment", r#"{"payment": 10.5}"#, "10.5"),
        ("ComputeRanks", r#"{"values": [0.5]}"#, "0.5"),
        ("ComputeRanks", r#"{"values": [1,"#, "EOF"),
        ("ComputeRanks", "{} {}", "trailing"),
        ("ComputeRanks", "", "EOF"),
    ] {
        let message =
            call(&server, rpc, body).assert_error(400, "invalid_argument", "INVALID_MESSAGE");
        assert!(message.contains(fault), "{message}");
    }

    let negative = call(&server, "ComputePower", r#"{"quota": "1", "weights": ["1", "-2"]}"#);
    assert!(negative.assert_error(400, "invalid_argument", "INVALID_FIELD").contains("weights[1]"));
    let detail = &negative.json()["details"][0];
    let bytes = BASE64_STANDARD_NO_PAD.decode(detail["value"].as_str().unwrap()).unwrap();
    assert_eq!(tonic_types::pb::ErrorInfo::decode(&bytes[..]).unwrap().reason, "INVALID_FIELD");

    let with = |headers: &[&str]| post(&server.address, "ComputeRanks", headers, "{}");
    with(&[JSON, "content-encoding: br"]).assert_error(501, "unimplemented", "UNKNOWN_ENCODING");
    with(&[JSON, "connect-timeout-ms: 5s"]).assert_error(
        400,
        "invalid_argument",
        "INVALID_MESSAGE",
    );
    with(&["content-type: application/proto"]).assert_error(
        400,
        "invalid_argument",
        "INVALID_MESSAGE",
    );
    assert_eq!(with(&["content-type: text/plain"]).status, 415);
    assert_eq!(with(&["content-type: application/grpc"]).status, 415);
    assert_eq!(with(&[JSON, &format!("x-long: {}", "x".repeat(40_000))]).status, 431);
    assert_eq!(call(&server, "Other", "{}").status, 404);
}

#[test]
fn a_token_is_required() {
    let server = Server::start_with("", &[("RECKON_TOKEN", "open-sesame")]);
    let with = |token| post(&server.address, "ComputeRanks", &[JSON, token], "{}");
    with("authorization: Bearer x").assert_error(401, "unauthenticated", "BAD_TOKEN");
    assert_eq!(with("authorization: Bearer open-sesame").status, 200);
}

#[test]
fn the_limit_on_a_message_holds_however_it_is_sent() {
    let server = Server::start("--max-ranks-message 64KiB");
    let padded = format!("{{}}{}", " ".repeat(70_000));
    // Small as JSON, but each number takes eight bytes in protobuf.
    let dense = json!({ "values": vec![1; 10_000] }).to_string();
    for bytes in [
        request("ComputeRanks", &[JSON], &padded),
        request("ComputeRanks", &[JSON, "content-encoding: gzip"], gzip(&padded)),
        request("ComputeRanks", &[JSON], dense),
        in_chunks("ComputeRanks", &padded),
    ] {
        let reply = send(&server.address, &bytes).and_then(Reply::read).unwrap();
        reply.assert_error(400, "out_of_range", "LIMIT_EXCEEDED");
    }
}

#[test]
fn json_is_charged_to_the_intake_before_it_is_parsed() {
    let server = Server::start("--intake-memory 4MiB --receive-timeout 10m");
    // It would be a syntax error, were it parsed.
    let objects = format!(r#"{{"expenses": [{}"#, "{},".repeat(20_000));
    call(&server, "SplitPayment", objects).assert_error(400, "out_of_range", "LIMIT_EXCEEDED");

    let padded = format!("{{}}{}", " ".repeat(1_200_000));
    let stalled = request("ComputeRanks", &[JSON], &padded);
    let stalled = send(&server.address, &stalled[..stalled.len() - 1]).unwrap();
    let bytes = |line: &str| line.strip_prefix("reckon_intake_memory_bytes ")?.parse::<u64>().ok();
    server.shows_such("the upload's memory", |line| bytes(line) > Some(1_100_000));
    let busy = call(&server, "ComputeRanks", &padded);
    busy.assert_error(429, "resource_exhausted", "SERVER_BUSY");
    assert!(busy.head.contains("retry-after: 1"));
    drop(stalled);
    server.shows("reckon_intake_memory_bytes 0");
}

#[test]
fn a_deadline_or_a_caller_who_leaves_stops_the_job() {
    let server = Server::start("");
    let slow = game_json(&hard_game(60));
    post(&server.address, "ComputePower", &[JSON, "connect-timeout-ms: 200"], &slow).assert_error(
        504,
        "deadline_exceeded",
        "DEADLINE_EXCEEDED",
    );
    server.shows("reckon_jobs_running 0");

    let socket = send(&server.address, &request("ComputePower", &[JSON], &slow)).unwrap();
    server.shows("reckon_jobs_running 1");
    drop(socket);
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="CANCELLED"} 1"#);
    server.shows("reckon_jobs_running 0");
}

#[test]
fn a_caller_who_stops_sending_or_reading_is_timed_out() {
    let server = Server::start("--receive-timeout 200ms --send-timeout 300ms");
    let unfinished = head("ComputeRanks", &[JSON, "content-length: 2"]);
    let reply = send(&server.address, &unfinished).and_then(Reply::read).unwrap();
    reply.assert_error(504, "deadline_exceeded", "DEADLINE_EXCEEDED");

    // The reply is more than the sockets' buffers hold.
    let names = vec!["x".repeat(1 << 20); 14];
    let large = reckon::proto::ComputePowerRequest { names, ..game("1", [1; 14]) };
    let large =
        request("ComputePower", &["content-type: application/proto"], large.encode_to_vec());
    let server = Server::start("--send-timeout 300ms");
    let _deaf = send(&server.address, &large).unwrap();
    server.logged(|line| line["message"] == "closing a connection that does not take its replies");
    server.shows("reckon_job_memory_bytes 0");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs signals")]
fn shutdown_finishes_a_call_and_does_not_wait_for_an_idle_connection() {
    let mut server = Server::start("--grace-period 10m --send-timeout 10m");
    let whole = request("ComputePower", &[JSON], game_json(&sample_game()));
    let mut idle = send(&server.address, &whole).unwrap();
    assert_eq!(Reply::read(&idle).unwrap().status, 200);

    // The interim reply shows that the call has started.
    let json = game_json(&sample_game());
    let length = format!("content-length: {}", json.len());
    let start = head("ComputePower", &[JSON, &length, "expect: 100-continue"]);
    let mut calling = send(&server.address, &start).unwrap();
    assert_eq!(Reply::read(&calling).unwrap().status, 100);

    server.signal("TERM");
    assert_eq!(idle.read(&mut [0]).unwrap(), 0);
    calling.write_all(json.as_bytes()).unwrap();
    assert_eq!(Reply::read(&calling).unwrap().json()["voters"][3]["swings"], "18");
    assert!(server.exit().success());
}
