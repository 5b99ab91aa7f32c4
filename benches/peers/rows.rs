//! Jobs with an answer for every row, as whole processes: beside Polars, and beside C++.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::files::watch_client;
use crate::inputs::draw;
use crate::python::Python;
use crate::{header, time, timed};

const ROWS: usize = 1_000_000;

/// The most values, and the most queries, that the contest problem allows.
const CONTEST_SIZE: usize = 200_000;

const RUNS: usize = 5;

pub fn beside_peers() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    header(&["Command", "Reckon", "Peer", "Peer's time", "Ratio", "Peak memory"]);
    beside_polars(folder.path());
    beside_cpp(folder.path());
}

fn beside_polars(folder: &Path) {
    let mut python = Python::start();
    let [table, theirs] = ["table.csv", "polars.csv"].map(|name| folder.join(name));
    let amounts = draw(1, ROWS, |random| random.u32(1..1_000_000));
    let rows = amounts.iter().enumerate().map(|(row, amount)| format!("h{row},{amount}\n"));
    fs::write(&table, "name,amount\n".to_owned() + &rows.collect::<String>()).expect("room for it");

    // The third column is a count or a payout. Polars gives the payout in cents.
    let third_column = |csv: &str| -> Vec<u64> {
        let cells = csv.lines().skip(1).map(|line| line.split(',').nth(2).expect("three columns"));
        cells.map(|cell| cell.replace('.', "").parse().expect("a whole number")).collect()
    };
    for (subcommand, flags) in [
        ("rank", "--each --format csv"),
        ("split", "--payment 1000000.00 --basis contribution --format csv"),
    ] {
        compare(subcommand, &table, flags, "Polars", |ours| {
            let job =
                json!({"kind": "rows", "subcommand": subcommand, "path": table, "to": theirs});
            let (seconds, _) = python.as_mut()?.run(&job);
            let theirs = fs::read_to_string(&theirs).expect("Polars wrote it");
            assert!(third_column(ours) == third_column(&theirs), "Polars differs");
            Some(seconds)
        });
    }
}

fn beside_cpp(folder: &Path) {
    let [input, program] = ["contest.txt", "contest"].map(|name| folder.join(name));
    let numbers = draw(1, 2 * CONTEST_SIZE, |random| random.i64(-1_000_000_000..=1_000_000_000));
    let numbers: String = numbers.iter().map(|number| format!("{number} ")).collect();
    fs::write(&input, format!("{CONTEST_SIZE} {CONTEST_SIZE}\n{numbers}\n")).expect("room for it");

    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/contest.cpp");
    let compiled = Command::new("c++").args(["-O2", source, "-o"]).arg(&program).status();
    let is_compiled = compiled.is_ok_and(|status| status.success());
    compare("rank", &input, "--contest", "C++", |ours| {
        let input = is_compiled.then(|| File::open(&input).expect("it was written"))?;
        let (seconds, output) = timed(|| Command::new(&program).stdin(input).output());
        assert!(output.expect("it runs").stdout == ours.as_bytes(), "C++ differs");
        Some(seconds)
    });
}

/// `run_peer` checks our output against its own, and gives its time. The two take turns.
fn compare(
    subcommand: &str,
    path: &Path,
    flags: &str,
    peer: &str,
    mut run_peer: impl FnMut(&str) -> Option<f64>,
) {
    let mut ours = f64::INFINITY;
    let mut theirs = None;
    let mut peak = 0.0f64;
    for _ in 0..RUNS {
        let run = watch_client(subcommand, path, flags);
        ours = ours.min(run.seconds);
        peak = peak.max(run.peak_mib);
        theirs = run_peer(&run.output).map(|seconds| seconds.min(theirs.unwrap_or(seconds)));
    }
    let theirs = theirs.map_or("- | -".into(), |it| format!("{} | {:.2}x", time(it), it / ours));
    println!("| `{subcommand} {flags}` | {} | {peer} | {theirs} | {peak:.0} MiB |", time(ours));
}
