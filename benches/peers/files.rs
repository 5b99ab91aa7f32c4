//! From a file of CSV, Parquet or JSON lines to its answer, as a whole process, beside Polars and DuckDB.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use crate::inputs::normal;
use crate::python::Python;
use crate::server::peak_mib;
use crate::{header, time, timed};

const ROWS: u64 = 10_000_000;

/// Our flags, and the peers' name for the same question.
const QUESTIONS: [(&str, &str); 4] = [
    ("--queries 300", "count"),
    ("--quantiles 99%", "p99"),
    ("--quantiles 99% --by endpoint", "groups"),
    ("--quantiles 99% --where status=200", "selected"),
];

const PEERS: [&str; 2] = ["polars", "duckdb"];

pub fn beside_peers() {
    let mut python = Python::start();
    let folder = tempfile::tempdir().expect("a scratch folder");
    let [wide, narrow] = ["wide.csv", "narrow.csv"].map(|name| folder.path().join(name));
    write_log(&wide, true).expect("room for the file");
    write_log(&narrow, false).expect("room for the file");

    header(&["File", "Flags", "Reckon", "Polars", "DuckDB", "Against the faster", "Peak memory"]);
    compare("CSV, four columns", &wide, &QUESTIONS, &mut python);
    compare("CSV, one column", &narrow, &QUESTIONS[..2], &mut python);
    for (name, extension) in [("Parquet", "parquet"), ("JSON lines", "jsonl")] {
        // Polars writes these, with its defaults, so that they are files as people have them.
        let Some(writer) = &mut python else { break };
        let path = wide.with_extension(extension);
        writer.run(&json!({"kind": "convert", "path": wide, "to": path}));
        compare(name, &path, &QUESTIONS, &mut python);
    }
}

/// Prints a line for each question.
fn compare(name: &str, path: &Path, questions: &[(&str, &str)], python: &mut Option<Python>) {
    for (flags, question) in questions {
        let mut ours = f64::INFINITY;
        let mut theirs = [f64::INFINITY; PEERS.len()];
        let mut peak = 0.0f64;
        // The three take turns, so that a slow spell falls on all of them.
        for _ in 0..5 {
            let (seconds, (answers, mib)) = timed(|| run_client(path, flags));
            ours = ours.min(seconds);
            peak = peak.max(mib);
            let Some(python) = python else { continue };
            for (peer, least) in PEERS.into_iter().zip(&mut theirs) {
                let job = json!({"kind": peer, "path": path, "question": question});
                let (seconds, result) = python.run(&job);
                assert!(agree(&answers, &result["answers"]), "{peer} differs");
                *least = least.min(seconds);
            }
        }

        let ratio = theirs[0].min(theirs[1]) / ours;
        let ratio = if ratio.is_finite() { format!("{ratio:.2}x") } else { "-".into() };
        let [ours, polars, duckdb] = [ours, theirs[0], theirs[1]]
            .map(|seconds| if seconds.is_finite() { time(seconds) } else { "-".into() });
        println!("| {name} | `{flags}` | {ours} | {polars} | {duckdb} | {ratio} | {peak:.0} MiB |");
    }
}

fn agree(ours: &[f64], theirs: &serde_json::Value) -> bool {
    let theirs: Vec<f64> = serde_json::from_value(theirs.clone()).expect("answers");
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-6)
}

fn write_log(path: &Path, is_wide: bool) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let mut random = Rng::with_seed(1);
    let paths = ["users", "orders", "cart", "search", "login", "items", "pay", "health"];
    writeln!(out, "{}latency_ms", if is_wide { "timestamp,endpoint,status," } else { "" })?;
    for row in 0..ROWS {
        if is_wide {
            let path = paths[random.usize(..8)];
            let status = [200, 200, 404, 500][random.usize(..4)];
            write!(out, "{},/api/v1/{path},{status},", 1_767_000_000_000 + 7 * row)?;
        }
        writeln!(out, "{:?}", (100.0 * (4.5 + 0.9 * normal(&mut random)).exp()).round() / 100.0)?;
    }
    out.flush()
}

/// The last column of what `reckon rank` answers, ascending, and its peak memory in MiB.
pub fn run_client(path: &Path, flags: &str) -> (Vec<f64>, f64) {
    let (output, peak) = watch_client("rank", path, &format!("{flags} --format csv"));
    let lines = output.lines();
    let mut answers: Vec<f64> =
        lines.filter_map(|line| line.rsplit(',').next()?.parse().ok()).collect();
    answers.sort_by(f64::total_cmp);
    (answers, peak)
}

/// What the client prints for a file, and its peak memory in MiB.
pub fn watch_client(subcommand: &str, path: &Path, flags: &str) -> (String, f64) {
    let output = tempfile::NamedTempFile::new().expect("a scratch file");
    let mut command = Command::new(env!("CARGO_BIN_EXE_reckon"));
    command.arg(subcommand).arg(path).args(flags.split(' '));
    command.stdout(output.reopen().expect("the scratch file")).stderr(Stdio::null());
    let mut client = command.spawn().expect("the client starts");
    let mut peak = f64::NAN;
    while client.try_wait().expect("the client is ours").is_none() {
        peak = peak_mib(client.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(4));
    }
    assert!(client.wait().expect("the client is ours").success(), "{command:?}");
    (std::fs::read_to_string(output).expect("the output is text"), peak)
}
