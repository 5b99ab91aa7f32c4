//! Slow, silent and unlucky peers. Every one of them is our own, on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use prost::Message;
use reckon::proto::{
    ComputePowerRequest, ComputeRanksRequest, ComputeRanksResponse, REVISION, REVISION_HEADER,
    ReckonServiceClient, SplitPaymentRequest,
};
use tonic::codec::CompressionEncoding;
use tonic::transport::Endpoint;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::ServiceExt;

use crate::support::{Server, game, reckon, sample_game, texts};

/// A bare HTTP/2 caller that reads nothing, and so never opens its window.
struct DeafCaller {
    socket: TcpStream,
    next_stream: u32,
}

/// HTTP/2's types of frame, and their flags (RFC 9113, 6).
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const WINDOW_UPDATE: u8 = 8;
const END_STREAM: u8 = 1;
const END_HEADERS: u8 = 4;

impl DeafCaller {
    fn new(server: &Server) -> Self {
        let mut caller =
            Self { socket: TcpStream::connect(&server.address).unwrap(), next_stream: 1 };
        caller.socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
        caller.frame(SETTINGS, 0, 0, &[]);
        // Until the server's WINDOW_UPDATE, a caller may send only 64 KiB.
        let mut head = [0; 9];
        while head[3] != WINDOW_UPDATE {
            caller.socket.read_exact(&mut head).unwrap();
            caller.socket.read_exact(&mut vec![0; head[2].into()]).unwrap();
        }
        caller
    }

    fn frame(&mut self, kind: u8, flags: u8, stream: u32, body: &[u8]) {
        let head = [&(body.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes()]
            .concat();
        self.socket.write_all(&[&head, body].concat()).unwrap();
    }

    fn call(&mut self, rpc: &str, message: &impl Message) {
        let path = format!("/reckon.v1.ReckonService/{rpc}");
        let fields = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", &path),
            (":authority", "reckon"),
            ("content-type", "application/grpc"),
        ];
        let literal = |(name, value): (&str, &str)| {
            [&[0, name.len() as u8], name.as_bytes(), &[value.len() as u8], value.as_bytes()]
                .concat()
        };
        self.frame(HEADERS, END_HEADERS, self.next_stream, &fields.map(literal).concat());
        self.frame(
            DATA,
            END_STREAM,
            self.next_stream,
            &crate::service::framed(&message.encode_to_vec()),
        );
        self.next_stream += 2;
    }
}

/// Some 2 MB of swings.
fn large_reply() -> ComputePowerRequest {
    game(">50%", [1; 2500])
}

/// The address of a relay for one connection, which pauses for so many milliseconds on the way there and back.
fn slow_link(server: &Server, [there, back]: [u64; 2]) -> String {
    let door = TcpListener::bind("127.0.0.1:0").unwrap();
    let far = TcpStream::connect(&server.address).unwrap();
    let address = format!("http://{}", door.local_addr().unwrap());
    let pump = |mut from: TcpStream, mut to: TcpStream, pause| {
        let mut buffer = [0; 16 << 10];
        while let Ok(read @ 1..) = from.read(&mut buffer)
            && to.write_all(&buffer[..read]).is_ok()
        {
            std::thread::sleep(Duration::from_millis(pause));
        }
        let _ = to.shutdown(Shutdown::Write);
    };
    std::thread::spawn(move || {
        let near = door.accept().unwrap().0;
        let from = near.try_clone().unwrap();
        let to = far.try_clone().unwrap();
        std::thread::spawn(move || pump(from, to, there));
        pump(far, near, back);
    });
    address
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(unix), ignore = "needs signals")]
async fn a_finished_reply_crosses_a_slow_link_at_shutdown_and_at_the_connections_age() {
    for (flags, is_stopped) in [("--grace-period 10m", true), ("--max-connection-age 1s", false)] {
        let mut server = Server::start(flags);
        // This window takes the whole reply, and the pings that follow would draw a reset.
        let endpoint = Endpoint::new(slow_link(&server, [0, 12]))
            .unwrap()
            .http2_keep_alive_interval(Duration::from_millis(20));
        let channel = endpoint
            .initial_stream_window_size(3 << 20)
            .initial_connection_window_size(3 << 20)
            .connect_lazy();
        let call = tokio::spawn(async {
            ReckonServiceClient::new(channel).compute_power(large_reply()).await
        });
        if is_stopped {
            server.logged(|line| line["status"] == "OK");
            server.signal("TERM");
        }
        assert_eq!(call.await.unwrap().unwrap().get_ref().voters.len(), 2500, "{flags}");
        assert!(!is_stopped || server.exit().success());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn unread_replies_are_paid_for_even_from_tiny_jobs() {
    let server = Server::start("--intake-memory 4MiB --send-timeout 10m");
    let request = SplitPaymentRequest {
        contributions: texts([1; 1000]),
        payment: "1e-63".to_owned(),
        decimals: Some(100),
        basis: 2,
        ..Default::default()
    };
    let mut caller = DeafCaller::new(&server);
    for _ in 0..60 {
        caller.call("SplitPayment", &request);
    }
    server.logged(|line| line["status"] == "RESOURCE_EXHAUSTED");
    let bytes = |line: &str| line.strip_prefix("reckon_intake_memory_bytes ")?.parse::<u64>().ok();
    server.shows_such("the replies' memory", |line| bytes(line) > Some(1 << 20));
    assert!(server.client().compute_power(sample_game()).await.is_ok());
    drop(caller);
    server.shows("reckon_intake_memory_bytes 0");
}

#[test]
fn a_reply_that_is_never_read_ends_its_connection_and_frees_its_memory() {
    let server = Server::start("--send-timeout 300ms");
    let mut caller = DeafCaller::new(&server);
    caller.call("ComputePower", &large_reply());
    server.logged(|line| line["message"] == "closing a connection that does not take its replies");
    server.shows("reckon_job_memory_bytes 0");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_connection_is_closed_and_gives_its_place_to_the_next() {
    let server = Server::start("--max-connections 1");
    let mut silent = TcpStream::connect(&server.address).unwrap();
    silent.write_all(b"PRI * ").unwrap();
    assert!(server.client().compute_power(sample_game()).await.is_ok());
    // Had the call not waited for its place, this would still be open.
    silent.set_nonblocking(true).unwrap();
    assert!(silent.read_to_end(&mut Vec::new()).is_ok());
}

#[tokio::test]
async fn encodings_and_content_types_follow_the_specification() {
    let server = Server::start("");
    let send = async |kind, encoding, packed: &[u8]| {
        let request = http::Request::post("http://reckon/reckon.v1.ReckonService/ComputeRanks");
        let body = [&[1], &(packed.len() as u32).to_be_bytes()[..], packed].concat();
        let body = tonic::body::Body::new(Full::new(bytes::Bytes::from(body)));
        let request = request.header("content-type", kind).header("grpc-encoding", encoding);
        server.channel().oneshot(request.body(body).unwrap()).await.unwrap()
    };
    let member = |values: &[i64], queries: &[i64]| {
        let request = ComputeRanksRequest {
            values: values.into(),
            queries: queries.into(),
            ..Default::default()
        };
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(&request.encode_to_vec()).and_then(|()| encoder.finish()).unwrap()
    };
    let members = [member(&[1, 2, 3], &[5]), member(&[4, 5], &[])].concat();
    let reply =
        send("application/grpc+proto", "gzip", &members).await.collect().await.unwrap().to_bytes();
    assert_eq!(ComputeRanksResponse::decode(&reply[5..]).unwrap().counts, [5]);

    let refusal = send("application/grpc", "snappy", &members).await;
    assert_eq!(Status::from_header_map(refusal.headers()).unwrap().code(), Code::Unimplemented);
    assert_eq!(refusal.headers()["grpc-accept-encoding"], "gzip,zstd,identity");
    assert_eq!(send("application/grpc+json", "gzip", &members).await.status(), 415);

    let mut wide = zstd::Encoder::new(Vec::new(), 1).unwrap();
    let wide = wide
        .window_log(24)
        .and_then(|()| wide.write_all(&[0; 99]))
        .and_then(|()| wide.finish())
        .unwrap();
    assert!(
        Status::from_header_map(send("application/grpc", "zstd", &wide).await.headers())
            .unwrap()
            .message()
            .contains("8 MiB")
    );
}

#[tokio::test]
async fn health_takes_gzip_and_watches_an_unknown_service() {
    let server = Server::start("");
    let mut health = HealthClient::new(server.channel()).send_compressed(CompressionEncoding::Gzip);
    let unknown = || HealthCheckRequest { service: "other".into() };
    assert_eq!(health.check(unknown()).await.unwrap_err().code(), Code::NotFound);
    let first = health.watch(unknown()).await.unwrap().into_inner().message().await.unwrap();
    assert_eq!(first.unwrap().status(), ServingStatus::ServiceUnknown);
}

#[test]
fn the_client_leaves_a_server_that_says_nothing() {
    let frozen = TcpListener::bind("127.0.0.1:0").unwrap();
    let ask = |flags| {
        reckon(
            &format!("power --contest --server {} {flags}", frozen.local_addr().unwrap()),
            "2 1 1",
        )
    };
    ask("").assert_fails(1, "server-unreachable");
    for _ in 0..5 {
        ask("--timeout 0.1").assert_fails(1, "deadline-exceeded");
    }
}

#[test]
fn the_client_tells_the_servers_timeout_from_its_own() {
    let server = Server::start("--receive-timeout 10ms");
    let run = reckon(
        &format!("rank --queries 1 --server {}", slow_link(&server, [12, 0])),
        "7\n".repeat(400_000),
    );
    run.assert_fails(1, "deadline-exceeded, too long to arrive");
}

/// The address of a proxy that gives the server's answers under another revision, or under none.
async fn claiming_revision(server: &Server, revision: Option<u32>) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let relabel = move |mut response: http::Response<tonic::body::Body>| {
        match revision {
            Some(revision) => response.headers_mut().insert(REVISION_HEADER, revision.into()),
            None => response.headers_mut().remove(REVISION_HEADER),
        };
        response
    };
    let proxy = server.channel().map_response(relabel);
    let incoming = tonic::transport::server::TcpIncoming::from(listener);
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(proxy, incoming));
    address
}

#[tokio::test(flavor = "multi_thread")]
async fn the_client_refuses_the_answer_of_a_server_with_a_lower_revision() {
    let server = Server::start("");
    let reply = server.client().compute_power(sample_game()).await.unwrap();
    assert_eq!(reply.metadata().get("reckon-revision").unwrap(), "4");

    let jobs = [
        "power --quota 2 --weights 1,2",
        "rank --values 1,2 --queries 1",
        "split --payment 10 --contributions 1,5",
    ];
    for revision in [None, Some(REVISION - 1), Some(REVISION), Some(REVISION + 1)] {
        let address = claiming_revision(&server, revision).await;
        for job in jobs {
            let run = reckon(&format!("{job} --server {address}"), "");
            if revision < Some(REVISION) {
                run.assert_fails(1, "server-too-old");
            } else {
                assert_eq!(run.answer(), reckon(job, "").answer());
            }
        }
    }
}
