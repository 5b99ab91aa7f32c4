//! From a file of CSV, Parquet or JSON lines to its answer, as a whole process, beside Polars and DuckDB.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;

use crate::inputs::normal;
use crate::python::Python;
use crate::server::peak_mib;
use crate::{header, time, timed};

const ROWS: u64 = 10_000_000;

/// Our flags, and the peers' name for the same question.
const QUESTIONS: [(&str, &str); 5] = [
    ("--queries 300", "count"),
    ("--quantiles 99%", "p99"),
    ("--quantiles 99% --by endpoint", "groups"),
    ("--quantiles 99% --where status=200", "selected"),
    ("--quantiles 50%", "median"),
];

const PEERS: [&str; 2] = ["polars", "duckdb"];

const HEADERS: [&str; 7] =
    ["File", "Flags", "Reckon", "Polars", "DuckDB", "Against the faster", "Peak memory"];

const PLAIN_LABELS: [&str; 4] = ["users", "orders", "cart", "search"];

/// An ordinary way to write a CSV file, which a reader tuned for plain ones could be slow at.
struct Spelling {
    name: &'static str,
    labels: [&'static str; 4],
    value: fn(f64) -> String,
    quote: &'static str,
    /// The peers are told to strip this from each value.
    unit: &'static str,
}

const PLAIN: Spelling = Spelling {
    name: "Plain",
    labels: PLAIN_LABELS,
    value: |ms| format!("{ms:?}"),
    quote: "",
    unit: "",
};

const SPELLINGS: [Spelling; 6] = [
    PLAIN,
    Spelling {
        name: "Labels such as Zürich",
        labels: ["Zürich", "São Paulo", "Kraków", "東京"],
        ..PLAIN
    },
    Spelling {
        name: "Labels such as http_requests_total",
        labels: ["http_requests_total", "rpc_seconds_sum", "queue_wait_max", "gc_pause_mean"],
        ..PLAIN
    },
    Spelling { name: "Values such as 12.5ms", unit: "ms", ..PLAIN },
    Spelling { name: "Values such as 1.25e2", value: |ms| format!("{ms:e}"), ..PLAIN },
    Spelling { name: "All fields quoted", quote: "\"", ..PLAIN },
];

pub fn beside_peers() {
    let mut python = Python::start();
    let folder = tempfile::tempdir().expect("a scratch folder");
    let [wide, narrow] = ["wide.csv", "narrow.csv"].map(|name| folder.path().join(name));
    write_log(&wide, true).expect("room for the file");
    write_log(&narrow, false).expect("room for the file");

    header(&HEADERS);
    compare("CSV, four columns", &wide, "", &QUESTIONS, &mut python);
    compare("CSV, one column", &narrow, "", &QUESTIONS[..2], &mut python);
    for (name, extension) in [("Parquet", "parquet"), ("JSON lines", "jsonl")] {
        // Polars writes these, with its defaults, so that they are files as people have them.
        let Some(writer) = &mut python else { break };
        let path = wide.with_extension(extension);
        writer.run(&json!({"kind": "convert", "path": wide, "to": path}));
        compare(name, &path, "", &QUESTIONS, &mut python);
    }
}

/// The same values by group, in each spelling.
pub fn spellings() {
    let mut python = Python::start();
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("log.csv");
    header(&HEADERS);
    for spelling in &SPELLINGS {
        write_spelled(&path, spelling).expect("room for the file");
        compare(spelling.name, &path, spelling.unit, &QUESTIONS[2..3], &mut python);
    }
}

/// Prints a line for each question.
fn compare(
    name: &str,
    path: &Path,
    unit: &str,
    questions: &[(&str, &str)],
    python: &mut Option<Python>,
) {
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
                let job = json!({"kind": peer, "path": path, "question": question, "unit": unit});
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
        writeln!(out, "{:?}", latency(&mut random))?;
    }
    out.flush()
}

fn write_spelled(path: &Path, spelling: &Spelling) -> std::io::Result<()> {
    let Spelling { labels, value, quote, unit, .. } = spelling;
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let mut random = Rng::with_seed(1);
    writeln!(out, "{quote}endpoint{quote},{quote}latency_ms{quote}")?;
    for _ in 0..ROWS {
        let label = labels[random.usize(..labels.len())];
        let value = value(latency(&mut random));
        writeln!(out, "{quote}{label}{quote},{quote}{value}{unit}{quote}")?;
    }
    out.flush()
}

/// Log-normal, to two decimal places.
fn latency(random: &mut Rng) -> f64 {
    (100.0 * (4.5 + 0.9 * normal(random)).exp()).round() / 100.0
}

/// The last column of what `reckon rank` answers, ascending, and its peak memory in MiB.
pub fn run_client(path: &Path, flags: &str) -> (Vec<f64>, f64) {
    let run = watch_client("rank", path, &format!("{flags} --format csv"));
    let lines = run.output.lines();
    let mut answers: Vec<f64> =
        lines.filter_map(|line| line.rsplit(',').next()?.parse().ok()).collect();
    answers.sort_by(f64::total_cmp);
    (answers, run.peak_mib)
}

pub struct Run {
    pub output: String,
    pub seconds: f64,
    pub peak_mib: f64,
}

pub fn watch_client(subcommand: &str, path: &Path, flags: &str) -> Run {
    let output = tempfile::NamedTempFile::new().expect("a scratch file");
    let mut command = Command::new(env!("CARGO_BIN_EXE_reckon"));
    command.arg(subcommand).arg(path).args(flags.split(' '));
    command.stdout(output.reopen().expect("the scratch file")).stderr(Stdio::null());
    let start = Instant::now();
    let mut client = command.spawn().expect("the client starts");
    let mut peak = f64::NAN;
    while client.try_wait().expect("the client is ours").is_none() {
        peak = peak_mib(client.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    let seconds = start.elapsed().as_secs_f64();
    assert!(client.wait().expect("the client is ours").success(), "{command:?}");
    let output = std::fs::read_to_string(output).expect("the output is text");
    Run { output, seconds, peak_mib: peak }
}
