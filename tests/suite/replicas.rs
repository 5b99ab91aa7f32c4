//! Two replicas behind the documented HAProxy configuration, restarted under load or frozen.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use reckon::proto::{ComputePowerRequest, ComputeRanksRequest, ReckonServiceClient};
use tempfile::NamedTempFile;
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_types::StatusExt;

use crate::http1::{JSON, Reply, game_json, post, request, send};
use crate::support::{Process, Server, eventually, free_address, hard_game, reckon};

fn start_proxy(front: &str, replicas: [&Server; 2]) -> Process {
    start_proxy_logging_to(Stdio::null(), front, replicas)
}

fn start_proxy_logging_to(log: Stdio, front: &str, replicas: [&Server; 2]) -> Process {
    let mut haproxy = Command::new("haproxy");
    haproxy
        .args(["-db", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/docs/haproxy.cfg")])
        .stderr(log)
        .env("RECKON_PROXY", front);
    haproxy
        .env("RECKON_REPLICA_1", &replicas[0].address)
        .env("RECKON_REPLICA_2", &replicas[1].address);
    let proxy = Process(haproxy.spawn().expect("haproxy is on the PATH"));
    eventually("the proxy", || std::net::TcpStream::connect(front).ok());
    proxy
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy; .ci/run installs it and runs this"]
async fn refusals_of_large_requests_arrive_as_themselves_and_a_caller_who_leaves_stops_its_job() {
    let flags = "--intake-memory 64MiB --max-ranks-message 19MiB --receive-timeout 10m";
    let server = Server::start_with(flags, &[("RECKON_TOKEN", "t")]);
    let front = free_address();
    let _proxy = start_proxy(&front, [&server; 2]);
    let client = |address: &str, token: &'static str| {
        let channel = Endpoint::new(format!("http://{address}")).unwrap().connect_lazy();
        ReckonServiceClient::with_interceptor(channel, move |mut request: tonic::Request<()>| {
            request.metadata_mut().insert("authorization", token.parse().unwrap());
            Ok(request)
        })
    };
    let ranks = |count| ComputeRanksRequest { values: vec![1; count], ..Default::default() };
    let refusal =
        async |token, count| client(&front, token).compute_ranks(ranks(count)).await.unwrap_err();
    assert_eq!(refusal("Bearer x", 2_400_000).await.code(), Code::Unauthenticated);
    assert_eq!(refusal("Bearer t", 4_000_000).await.code(), Code::OutOfRange);

    // While it runs, this job's request leaves too little of the intake for the next.
    let mut caller = client(&front, "Bearer t");
    let names = vec!["x".repeat(50_000); 60];
    let call = tokio::spawn(async move {
        caller.compute_power(ComputePowerRequest { names, ..hard_game(60) }).await
    });
    server.shows("reckon_jobs_running 1");
    assert!(refusal("Bearer t", 2_400_000).await.get_details_retry_info().is_some());
    call.abort();
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="CANCELLED"} 1"#);
    server.shows("reckon_jobs_running 0");

    let token = "authorization: Bearer t";
    let padded = " ".repeat(20 << 20);
    post(&front, "ComputeRanks", &[JSON], &padded).assert_error(
        401,
        "unauthenticated",
        "BAD_TOKEN",
    );
    post(&front, "ComputeRanks", &[JSON, token], &padded).assert_error(
        400,
        "out_of_range",
        "LIMIT_EXCEEDED",
    );
    let slow = request("ComputePower", &[JSON, token], game_json(&hard_game(60)));
    let socket = send(&front, &slow).unwrap();
    server.shows("reckon_jobs_running 1");
    drop(socket);
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="CANCELLED"} 2"#);
    server.shows("reckon_jobs_running 0");
}

#[test]
#[ignore = "needs haproxy; .ci/run installs it and runs this"]
fn no_call_fails_or_is_wrong_while_replicas_restart() {
    let mut replicas = [Server::start(""), Server::start("")];
    let front = free_address();
    let _proxy = start_proxy(&front, [&replicas[0], &replicas[1]]);

    // Long enough that every restart finds calls in flight.
    let games = format!("17 1 7 3 12 9 1\n>50% {}\n", hard_game(36).weights.join(" ")).repeat(5);
    let want = reckon("power --contest", &games).answer();
    let done = AtomicBool::new(false);
    let start = Instant::now();
    let load = || {
        while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_secs(120) {
            assert_eq!(
                reckon(&format!("power --contest --server http://{front} --timeout 30"), &games)
                    .answer(),
                want
            );
        }
    };
    let by_json = request("ComputePower", &[JSON], game_json(&hard_game(30)));
    let json_answer = || {
        // As the manual says, a caller retries when the proxy has lost its replica.
        eventually("an answer", || {
            let reply = send(&front, &by_json).and_then(Reply::read).ok();
            reply.filter(|reply| ![502, 503].contains(&reply.status))
        })
        .json()
    };
    let want_json = json_answer();
    assert_eq!(want_json["voters"].as_array().unwrap().len(), 30);
    let json_load = || {
        while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_secs(120) {
            assert_eq!(json_answer(), want_json);
        }
    };
    let takes_calls = |replica: &Server| {
        for protocol in ["\"grpc\"", "\"connect\""] {
            eventually("calls", || (replica.log().matches(protocol).count() >= 20).then_some(()));
        }
    };

    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(load);
        }
        scope.spawn(json_load);
        // Each is stopped in good order once, and killed once.
        for (index, signal) in [(0, "TERM"), (1, "TERM"), (0, "KILL"), (1, "KILL")] {
            replicas.iter().for_each(takes_calls);
            replicas[index].signal(signal);
            assert_eq!(replicas[index].exit().success(), signal == "TERM");
            replicas[index] = Server::start(&format!("--listen {}", replicas[index].address));
        }
        replicas.iter().for_each(takes_calls);
        done.store(true, Ordering::Relaxed);
    });
}

#[test]
#[ignore = "needs haproxy; .ci/run installs it and runs this"]
fn a_frozen_replica_gets_no_calls_until_it_thaws() {
    let replicas = [Server::start(""), Server::start("")];
    let front = free_address();
    let log = NamedTempFile::new().unwrap();
    let _proxy =
        start_proxy_logging_to(log.reopen().unwrap().into(), &front, [&replicas[0], &replicas[1]]);

    let call = || {
        let arguments = format!("power --contest --server http://{front} --timeout 30");
        reckon(&arguments, "17 1 7 3 12 9 1\n").answer()
    };
    let times_down =
        || std::fs::read_to_string(&log).unwrap().matches("replicas/first is DOWN").count();
    let first = &replicas[0];
    let answers_of_first = || first.log().matches("\"OK\"").count();
    let want = call();

    // No call is made until the check has failed. One that hung on the frozen replica would make it
    // look the busier, and so keep others away whatever the check said.
    let downs_before = times_down();
    first.signal("STOP");
    eventually("the check to fail", || (times_down() > downs_before).then_some(()));

    // Idle replicas take turns, so half of these would hang if the frozen one were still in use.
    for _ in 0..10 {
        assert_eq!(call(), want);
        assert_eq!(post(&front, "ComputeRanks", &[JSON], "{}").status, 200);
    }

    let answers_before = answers_of_first();
    first.signal("CONT");
    eventually("calls to the thawed replica", || {
        assert_eq!(call(), want);
        // The first call of all may be logged late, so one more line would prove nothing.
        (answers_of_first() > answers_before + 1).then_some(())
    });
}
