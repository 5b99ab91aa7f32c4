//! From a CSV file to its answer, as a whole process, beside Polars and DuckDB.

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
const QUESTIONS: [(&str, &str); 3] = [
    ("--queries 300", "count"),
    ("--quantiles 99%", "p99"),
    ("--quantiles 99% --by endpoint", "groups"),
];

pub fn beside_peers() {
    let mut python = Python::start();
    header(&["File", "Flags", "Reckon", "Polars", "DuckDB", "Against the faster", "Peak memory"]);
    for (name, is_wide) in [("Four columns", true), ("One column", false)] {
        let file = tempfile::NamedTempFile::new().expect("a scratch file");
        write_log(file.as_file(), is_wide).expect("room for the file");
        for (flags, question) in
            QUESTIONS.into_iter().filter(|(_, question)| is_wide || *question != "groups")
        {
            // The three take turns, so that a slow spell falls on all of them.
            let (mut least, mut peak) = ([f64::INFINITY; 3], 0.0f64);
            for _ in 0..5 {
                let (seconds, (answers, mib)) = timed(|| run_client(file.path(), flags));
                (least[0], peak) = (least[0].min(seconds), peak.max(mib));
                for (peer, least) in ["polars", "duckdb"].into_iter().zip(&mut least[1..]) {
                    let job = json!({"kind": peer, "path": file.path(), "question": question});
                    let Some((seconds, result)) = python.as_mut().map(|python| python.run(&job))
                    else {
                        continue;
                    };
                    let theirs: Vec<f64> =
                        serde_json::from_value(result["answers"].clone()).expect("answers");
                    assert!(
                        answers.len() == theirs.len()
                            && answers.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-6),
                        "{peer} differs"
                    );
                    *least = least.min(seconds);
                }
            }
            let [ours, polars, duckdb] =
                least.map(|seconds| if seconds.is_finite() { time(seconds) } else { "-".into() });
            let ratio = Some(least[1].min(least[2]) / least[0]).filter(|ratio| ratio.is_finite());
            let ratio = ratio.map_or("-".into(), |ratio| format!("{ratio:.2}x"));
            println!(
                "| {name} | `{flags}` | {ours} | {polars} | {duckdb} | {ratio} | {peak:.0} MiB |"
            );
        }
    }
}

fn write_log(file: &std::fs::File, is_wide: bool) -> std::io::Result<()> {
    let (mut out, mut random) = (BufWriter::new(file), Rng::with_seed(1));
    let paths = ["users", "orders", "cart", "search", "login", "items", "pay", "health"];
    writeln!(out, "{}latency_ms", if is_wide { "timestamp,endpoint,status," } else { "" })?;
    for row in 0..ROWS {
        if is_wide {
            let (path, status) =
                (paths[random.usize(..8)], [200, 200, 404, 500][random.usize(..4)]);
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
    let (mut client, mut peak) = (command.spawn().expect("the client starts"), f64::NAN);
    while client.try_wait().expect("the client is ours").is_none() {
        peak = peak_mib(client.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(4));
    }
    assert!(client.wait().expect("the client is ours").success(), "{command:?}");
    (std::fs::read_to_string(output).expect("the output is text"), peak)
}
