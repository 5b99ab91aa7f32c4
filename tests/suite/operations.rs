//! Deadlines, overload, shutdown, logs and metrics.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::TryFutureExt;
use futures_util::stream::{self, StreamExt};
use http_body::Frame;
use http_body_util::StreamBody;
use reckon::proto::{ComputePowerRequest, ComputeRanksRequest, ReckonServiceClient};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;
use tower::ServiceExt;

use crate::support::{Run, Server, game, hard_game, sample_game, server_command, texts};

fn start_long_call(
    server: &Server,
    voters: usize,
) -> tokio::task::JoinHandle<Result<usize, Status>> {
    let mut client = server.client();
    tokio::spawn(async move {
        Ok(client.compute_power(hard_game(voters)).await?.get_ref().voters.len())
    })
}

/// Declares a message of `len` bytes, and sends only some of them.
pub fn start_stalled_call(
    channel: Channel,
    len: u32,
    sent: usize,
) -> tokio::task::JoinHandle<Status> {
    let pieces = [[&[0], &len.to_be_bytes()[..]].concat(), vec![0; sent]];
    let frames = pieces.map(|piece| Ok::<_, Status>(Frame::data(bytes::Bytes::from(piece))));
    let body = StreamBody::new(stream::iter(frames).chain(stream::pending()));
    let request = http::Request::post("http://reckon/reckon.v1.ReckonService/ComputeRanks")
        .header("content-type", "application/grpc");
    let call = channel.oneshot(request.body(tonic::body::Body::new(body)).unwrap());
    tokio::spawn(async { Status::from_header_map(call.await.unwrap().headers()).unwrap() })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deadline_or_a_caller_who_leaves_stops_the_job() {
    let server = Server::start("");
    let mut request = tonic::Request::new(hard_game(60));
    request.set_timeout(Duration::from_millis(300));
    assert!(server.client().compute_power(request).await.is_err());
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="DEADLINE_EXCEEDED"} 1"#);
    server.shows("reckon_jobs_running 0");

    let call = start_long_call(&server, 60);
    server.shows("reckon_jobs_running 1");
    call.abort();
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="CANCELLED"} 1"#);
    server.shows("reckon_jobs_running 0");
    server.shows("reckon_job_memory_bytes 0");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_queue_turns_long_jobs_away_and_lets_short_ones_pass() {
    let server = Server::start("--max-jobs 1 --max-queue 1");
    let _calls = [start_long_call(&server, 60), start_long_call(&server, 60)];
    server.shows("reckon_jobs_queued 1");

    let status = start_long_call(&server, 60).await.unwrap().unwrap_err();
    assert_eq!(
        (status.code(), &*status.get_details_error_info().unwrap().reason),
        (Code::ResourceExhausted, "SERVER_BUSY")
    );
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    assert_eq!(start_long_call(&server, 32).await.unwrap().unwrap(), 32);
    assert!(HealthClient::new(server.channel()).check(HealthCheckRequest::default()).await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn only_bytes_that_have_come_hold_memory_and_only_until_the_timeout() {
    let server = Server::start("--intake-memory 4MiB --receive-timeout 10m");
    let large = ComputeRanksRequest { values: vec![1; 130_000], ..Default::default() };
    let _declared = [(); 3].map(|()| start_stalled_call(server.channel(), 1 << 20, 0));
    assert!(server.client().compute_ranks(large.clone()).await.is_ok());

    let stalled = start_stalled_call(server.channel(), 1 << 20, 1_000_000);
    let bytes = |line: &str| line.strip_prefix("reckon_intake_memory_bytes ")?.parse::<u64>().ok();
    server.shows_such("the bytes that came", |line| {
        bytes(line).is_some_and(|bytes| (950_000..1_100_000).contains(&bytes))
    });
    assert_eq!(
        server.client().compute_ranks(large).await.unwrap_err().code(),
        Code::ResourceExhausted
    );
    assert!(server.client().compute_power(sample_game()).await.is_ok());
    stalled.abort();

    let server = Server::start("--receive-timeout 200ms");
    assert_eq!(
        start_stalled_call(server.channel(), 1 << 20, 500_000).await.unwrap().code(),
        Code::DeadlineExceeded
    );
    server.shows("reckon_intake_memory_bytes 0");
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(unix), ignore = "needs signals")]
async fn shutdown_finishes_calls_whatever_else_is_open() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start("--grace-period 10m --max-jobs 1");
        let mut health = HealthClient::new(server.channel());
        let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
        assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
        let _silent = std::net::TcpStream::connect(&server.address).unwrap();

        // The call waits behind an endless one, so it is in flight for as long as the test likes.
        let endless = start_long_call(&server, 60);
        server.shows("reckon_jobs_running 1");
        let call = start_long_call(&server, 48);
        server.shows("reckon_jobs_queued 1");

        server.signal(signal);
        assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
        endless.abort();
        assert_eq!(call.await.unwrap().unwrap(), 48);
        assert!(server.exit().success());
    }
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(unix), ignore = "needs signals")]
async fn calls_are_taken_during_the_drain_delay() {
    let server = Server::start("--drain-delay 10m --grace-period 20m");
    server.signal("TERM");
    server.logged(|line| line["message"] == "shutting down");
    assert!(server.client().compute_power(sample_game()).await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(unix), ignore = "needs signals")]
async fn the_grace_period_cuts_off_a_call_that_outlasts_it() {
    let mut server = Server::start("--grace-period 100ms");
    let call = start_long_call(&server, 60);
    server.shows("reckon_jobs_running 1");
    server.signal("TERM");
    assert!(server.exit().success() && call.await.unwrap().is_err());
    server.logged(|line| line["message"] == "the grace period ended with calls in flight");
}

/// Whether the connection ended before the client could send this call. hyper has one wording for a
/// call that its queue no longer takes, and one for a call left in that queue. It reports the loss
/// of a call that it has sent as an HTTP/2 error, and not as `Canceled`.
fn was_never_sent(status: &Status) -> bool {
    let causes = format!("{status:?}");
    causes.contains(r#"Canceled, "connection was not ready""#)
        || causes.contains(r#"Canceled, "connection closed""#)
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_connection_is_renewed_without_losing_its_call() {
    let server = Server::start("--max-connection-age 50ms");
    let address = server.address.clone();
    let connections = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&connections);
    let connect = tower::service_fn(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        tokio::net::TcpStream::connect(address.clone()).map_ok(hyper_util::rt::TokioIo::new)
    });
    let channel = Endpoint::from_static("http://reckon").connect_with_connector_lazy(connect);
    let mut client = ReckonServiceClient::new(channel);
    let mut answers = 0;
    for _ in 0..200 {
        match client.compute_power(hard_game(44)).await {
            Ok(reply) => {
                assert_eq!(reply.get_ref().voters.len(), 44);
                answers += 1;
            }
            Err(status) => assert!(was_never_sent(&status), "{status:?}"),
        }

        if answers > 0 && connections.load(Ordering::Relaxed) > 1 {
            // The server saw the calls that were answered, and no others.
            server.shows(&format!(r#"reckon_call_seconds_count{{rpc="ComputePower"}} {answers}"#));
            return;
        }
    }
    panic!("the first connection was never renewed");
}

#[tokio::test]
async fn the_log_describes_each_call_and_holds_nothing_that_was_sent() {
    let server = Server::start("");
    let request =
        ComputePowerRequest { names: texts(["Secretville"]), ..game("86753091", [86_753_092]) };
    server.client().compute_power(request).await.unwrap();
    server.client().compute_power(game("1", ["Secretville"])).await.unwrap_err();

    let line = server.logged(|line| line["status"] == "OK");
    assert!(
        line["rpc"] == "ComputePower" && line["request_bytes"] == 33 && line["engine"] == "halves",
        "{line}"
    );
    assert!(line["micros"].is_u64());
    server.logged(|line| line["status"] == "INVALID_ARGUMENT");
    assert!(!server.log().contains("Secretville") && !server.log().contains("8675309"));
    server.shows(r#"reckon_call_seconds_count{rpc="ComputePower"} 2"#);
}

#[test]
fn settings_that_cannot_work_stop_the_server_with_the_cause() {
    let taken = Server::start("");
    let run = |flags: &[&str]| Run::of(server_command().args(flags), "");
    run(&["--listen", &taken.address]).assert_fails_with_text(1, "cannot listen on");
    run(&["--job-memory", "1MiB"]).assert_fails_with_text(1, "--max-memory");
    run(&["--token-file", "no-such-file"]).assert_fails_with_text(1, "no-such-file");
    run(&["--tls-cert", "only.pem"]).assert_fails_with_text(2, "--tls-key");
}
