//! Finding a call in the log.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use reckon::proto::ComputePowerRequest;
use tonic::Request;
use tonic::body::Body;
use tower::ServiceExt;

use crate::support::{Server, game, sample_game};

const TRACE: &str = "0123456789abcdef0123456789abcdef";

fn with_ids(
    message: ComputePowerRequest,
    traceparent: &str,
    id: &str,
) -> Request<ComputePowerRequest> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("traceparent", traceparent.parse().unwrap());
    request.metadata_mut().insert("x-request-id", id.parse().unwrap());
    request
}

#[tokio::test]
async fn a_call_is_logged_with_its_ids_its_peer_and_why_it_failed() {
    let server = Server::start("");
    let traceparent = format!("00-{TRACE}-fedcba9876543210-01");
    let answered = with_ids(sample_game(), &traceparent, "order 17");
    let reply = server.client().compute_power(answered).await.unwrap();
    assert_eq!(reply.metadata().get("x-request-id").unwrap(), "order 17");
    let line = server.logged(|line| line["request_id"] == "order 17");
    assert!(line["trace_id"] == TRACE && line["reason"].is_null(), "{line}");
    assert!(line["peer"].as_str().unwrap().starts_with("127.0.0.1:"), "{line}");

    let refused = with_ids(game("2", ["secret"]), &traceparent, "order 18");
    let status = server.client().compute_power(refused).await.unwrap_err();
    assert_eq!(status.metadata().get("x-request-id").unwrap(), "order 18");
    assert_eq!(server.logged(|line| line["request_id"] == "order 18")["reason"], "INVALID_FIELD");
    assert!(!server.log().contains("secret"));
}

#[tokio::test]
async fn an_id_can_neither_fill_the_log_nor_forge_a_field() {
    let server = Server::start("");
    for unfit in ["x".repeat(129), "a\tb".to_owned(), String::new()] {
        let request = with_ids(sample_game(), &unfit, &unfit);
        let reply = server.client().compute_power(request).await.unwrap();
        assert!(reply.metadata().get("x-request-id").is_none());
    }
    let forged = r#"a","status":"FORGED"#;
    server.client().compute_power(with_ids(sample_game(), forged, forged)).await.unwrap();
    assert_eq!(server.logged(|line| line["request_id"] == forged)["status"], "OK");
    assert_eq!(server.log().matches("request_id").count(), 1);
    assert!(!server.log().contains("trace_id"));
}

#[tokio::test]
async fn only_a_post_is_a_call() {
    let server = Server::start("");
    for (content_type, wanted) in [("application/grpc", 405), ("text/plain", 415)] {
        let request = http::Request::get("http://reckon/reckon.v1.ReckonService/ComputePower")
            .header("content-type", content_type);
        let response = server.channel().oneshot(request.body(Body::empty()).unwrap()).await;
        assert_eq!(response.unwrap().status(), wanted);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_who_leaves_during_an_upload_is_logged_as_cancelled() {
    let server = Server::start("");
    // The prefix promises a mebibyte. Once some of it has arrived, the body fails and resets its stream.
    let prefix = Frame::data(Bytes::from([&[0, 0, 16, 0, 0][..], &[1; 50_000]].concat()));
    let (leave, left) = tokio::sync::oneshot::channel::<()>();
    let failure = async {
        let _ = left.await;
        Err(std::io::Error::other("the caller left"))
    };
    let frames = stream::once(async { Ok(prefix) }).chain(stream::once(failure));
    let request = http::Request::post("http://reckon/reckon.v1.ReckonService/ComputePower")
        .header("content-type", "application/grpc")
        .body(Body::new(StreamBody::new(frames)));
    let call = tokio::spawn(server.channel().oneshot(request.unwrap()));
    let is_leased =
        |line: &str| line.strip_prefix("reckon_intake_memory_bytes ").is_some_and(|it| it != "0");
    server.shows_such("the upload", is_leased);
    drop(leave);
    assert!(call.await.unwrap().is_err());

    let line = server.logged(|line| line["message"] == "call");
    assert!(line["status"] == "CANCELLED" && line["reason"] == "CANCELLED", "{line}");
}

#[tokio::test]
async fn too_many_headers_are_refused_before_they_are_a_call() {
    let server = Server::start("");
    let request = http::Request::post("http://reckon/reckon.v1.ReckonService/ComputePower")
        .header("content-type", "application/grpc")
        .header("x-padding", "x".repeat(17 << 10));
    let response = server.channel().oneshot(request.body(Body::empty()).unwrap()).await;
    assert_eq!(response.unwrap().status(), 431);
}
