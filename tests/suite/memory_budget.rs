//! The whole process stays within its budgets while small requests that stand for much are queued.

use reckon::proto::compute_power_request::Method;
use reckon::proto::{
    ComputePowerRequest, ComputeRanksRequest, Expense, FairnessGoal, Rule, SplitPaymentRequest,
};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::support::{Server, game, hard_game, sample_game, texts};

/// With no job memory to spare there is no short lane, so every job here waits for the one place.
const FLAGS: &str =
    "--max-jobs 1 --max-queue 256 --max-memory 128MiB --job-memory 128MiB --intake-memory 32MiB";
const BUDGETS_KIB: u64 = (128 + 32) << 10;

/// The most memory that the one child of this thread has had.
fn peak_kib() -> u64 {
    let child = std::fs::read_to_string("/proc/thread-self/children").unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.trim())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// Makes the calls at once, behind a job that does not end.
async fn stays_within_its_budgets<F>(calls: usize, call: impl Fn(&Server) -> F)
where
    F: Future<Output = Status> + Send + 'static,
{
    let server = Server::start(FLAGS);
    let idle_kib = peak_kib();
    let endless = tokio::spawn(refusal(&server, hard_game(60)));
    server.shows("reckon_jobs_running 1");

    let calls: Vec<_> = (0..calls).map(|_| tokio::spawn(call(&server))).collect();
    server.shows_such("every call to be queued or refused", |line| {
        let waiting = calls.iter().filter(|call| !call.is_finished()).count();
        line == format!("reckon_jobs_queued {waiting}")
    });
    let grown_kib = peak_kib() - idle_kib;
    assert!(grown_kib <= BUDGETS_KIB, "the server grew by {grown_kib} KiB");
    server.client().compute_power(sample_game()).await.unwrap();

    let (refused, queued): (Vec<_>, Vec<_>) =
        calls.into_iter().partition(|call| call.is_finished());
    assert!(!refused.is_empty() && !queued.is_empty(), "{} were refused", refused.len());
    for call in refused {
        let status = call.await.unwrap();
        assert_eq!(status.code(), Code::ResourceExhausted, "{status:?}");
        assert!(status.get_details_retry_info().is_some());
    }

    for call in queued {
        call.abort();
    }
    endless.abort();
    server.shows("reckon_intake_memory_bytes 0");
}

fn refusal(server: &Server, request: ComputePowerRequest) -> impl Future<Output = Status> + use<> {
    let mut client = server.client();
    async move { client.compute_power(request).await.unwrap_err() }
}

fn crowd(each: u32) -> ComputePowerRequest {
    ComputePowerRequest { headcounts: vec![each, each - 1], ..game(">50%", [3, 2]) }
}

#[tokio::test(flavor = "multi_thread")]
async fn queued_headcounts() {
    let request = ComputePowerRequest { method: Method::Auto.into(), ..crowd(60_000) };
    stays_within_its_budgets(60, |server| refusal(server, request.clone())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn queued_audits() {
    let goal = FairnessGoal { populations: texts([70, 50]), ..Default::default() };
    let request =
        ComputePowerRequest { method: Method::Auto.into(), fairness: Some(goal), ..crowd(40_000) };
    stays_within_its_budgets(60, |server| refusal(server, request.clone())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn queued_rules_that_count_heads() {
    let heads = Rule { quota: "9".into(), weights: Vec::new() };
    let request = ComputePowerRequest {
        also_required: vec![heads; 63],
        weights: texts([1, 1]),
        ..crowd(500)
    };
    stays_within_its_budgets(200, |server| refusal(server, request.clone())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn queued_quantiles() {
    let request = ComputeRanksRequest {
        values: vec![7],
        quantiles: texts([1; 30_000]),
        ..Default::default()
    };
    let call = |server: &Server| {
        let mut client = server.client();
        let request = request.clone();
        async move { client.compute_ranks(request).await.unwrap_err() }
    };
    stays_within_its_budgets(100, call).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn queued_expenses() {
    let expense = |position: u32| Expense {
        payer: 0,
        amount: "1".into(),
        sharers: vec![0, 1],
        parts: texts([1, position]),
    };
    let request = SplitPaymentRequest {
        settle_up: true,
        names: texts(["Ida", "Max"]),
        expenses: (0..5000).map(expense).collect(),
        ..Default::default()
    };
    let call = |server: &Server| {
        let mut client = server.client();
        let request = request.clone();
        async move { client.split_payment(request).await.unwrap_err() }
    };
    stays_within_its_budgets(100, call).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_default_limits_admit_a_million_voters_however_they_are_written() {
    let server = Server::start("--max-jobs 1");
    let _endless = tokio::spawn(refusal(&server, hard_game(60)));
    server.shows("reckon_jobs_running 1");

    for (rows, heads) in [(2, 500_000), (500_000, 2), (1_000_000, 1)] {
        let weights = texts((0..rows).map(|row| 2 + row % 2));
        let request = ComputePowerRequest {
            method: Method::Auto.into(),
            headcounts: vec![heads; rows],
            names: vec![String::new(); rows],
            fairness: Some(FairnessGoal { populations: weights.clone(), ..Default::default() }),
            ..game(">50%", weights)
        };
        let call = tokio::spawn(refusal(&server, request));
        server.shows_such("its turn in the queue", |line| {
            call.is_finished() || line == "reckon_jobs_queued 1"
        });
        assert!(!call.is_finished(), "{rows} rows: {:?}", call.await);
        call.abort();
        server.shows("reckon_jobs_queued 0");
    }
}
