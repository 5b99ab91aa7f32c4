//! The page's files, and the one route that answers its form. None of this is an interface.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::{StatusCode, header};
use tokio::sync::Semaphore;

use super::answer;
use super::form::Form;
use super::guard::{Guard, guard};
use super::messages;
use crate::cli::client::{Connection, Interest};
use crate::cli::format::{Memory, Pool};

/// A table of 128 MiB, and room for the form. page/tables.js refuses a larger file before sending it.
const MAX_UPLOAD_BYTES: usize = 129 << 20;
const TOO_LARGE: &str = "That is past the page's limit of 128 MiB. The command line has none.";

/// Each holds its upload in memory. Any further job waits its turn.
const MAX_JOBS: usize = 4;

/// An upload that stalls gives its turn up after this long.
const LONGEST_UPLOAD: Duration = Duration::from_secs(120);

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each with its path and its type.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/answer.js", SCRIPT, include_str!("page/answer.js")),
    ("/clipboard.js", SCRIPT, include_str!("page/clipboard.js")),
    ("/controls.js", SCRIPT, include_str!("page/controls.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/entries.js", SCRIPT, include_str!("page/entries.js")),
    ("/examples.js", SCRIPT, include_str!("page/examples.js")),
    ("/grid.js", SCRIPT, include_str!("page/grid.js")),
    ("/job.js", SCRIPT, include_str!("page/job.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/parties.js", SCRIPT, include_str!("page/parties.js")),
    ("/result.js", SCRIPT, include_str!("page/result.js")),
    ("/settings.js", SCRIPT, include_str!("page/settings.js")),
    ("/store.js", SCRIPT, include_str!("page/store.js")),
    ("/tables.js", SCRIPT, include_str!("page/tables.js")),
    ("/work.js", SCRIPT, include_str!("page/work.js")),
];

struct Shared {
    connection: Mutex<Connection>,
    turns: Arc<Semaphore>,
    /// All the jobs share one budget for reading.
    pool: Pool,
}

pub(super) fn router(rules: Guard, connection: Connection) -> Router {
    let options = (JSON, messages::options().to_string());
    let mut router =
        Router::new().route("/answer", post(answer)).route("/options.json", get(options));
    for &(path, content_type, text) in FILES {
        router = router.route(path, get(([(header::CONTENT_TYPE, content_type)], text)));
    }
    let shared = Shared {
        connection: Mutex::new(connection),
        turns: Arc::new(Semaphore::new(MAX_JOBS)),
        pool: Pool::default(),
    };
    router.layer(axum::middleware::from_fn_with_state(rules, guard)).with_state(Arc::new(shared))
}

/// If the browser leaves, this future is dropped, and with it the interest that keeps the job going.
async fn answer(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let length = request.headers().get(header::CONTENT_LENGTH);
    let length = length.and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if length.is_some_and(|length| length > MAX_UPLOAD_BYTES as u64) {
        return (StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE).into_response();
    }
    let turn = shared.turns.clone().acquire_owned().await.expect("it is never closed");

    let upload = axum::body::to_bytes(request.into_body(), MAX_UPLOAD_BYTES);
    let body = match tokio::time::timeout(LONGEST_UPLOAD, upload).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => return (StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE).into_response(),
        Err(_) => return (StatusCode::REQUEST_TIMEOUT, "The upload stalled.").into_response(),
    };
    let Some(form) = Form::parse(body) else {
        return (StatusCode::BAD_REQUEST, "That is not this page's form.").into_response();
    };

    let interest = Interest::new();
    let connection = shared.connection.lock().expect("nothing panics with it").while_in(&interest);
    let watcher = connection.watcher();
    let memory = Memory::new(&shared.pool, move || watcher.has_left());
    let job = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        answer::reply(&form, &connection, &memory).to_string()
    });
    match job.await {
        Ok(reply) => (JSON, reply).into_response(),
        Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, "The job failed on a bug in Reckon.")
            .into_response(),
    }
}
