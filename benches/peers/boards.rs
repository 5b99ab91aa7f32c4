//! Whole `reckon power` processes: a board's one command, and the further indices beside EPIC.

use std::process::{Command, Output};

use crate::inputs::texts;
use crate::{compared, header, quickest, time};

/// The Electoral College of 2024: each number of electors, and the states that have it.
const COLLEGE: [(u32, usize); 20] = [
    (3, 7),
    (4, 7),
    (5, 2),
    (6, 6),
    (7, 2),
    (8, 3),
    (9, 2),
    (10, 5),
    (11, 4),
    (12, 1),
    (13, 1),
    (14, 1),
    (15, 1),
    (16, 2),
    (17, 1),
    (19, 2),
    (28, 1),
    (30, 1),
    (40, 1),
    (54, 1),
];

fn reckon(flags: &str) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_reckon"))
        .arg("power")
        .args(flags.split(' '))
        .output()
        .expect("the client runs");
    assert!(output.status.success(), "{output:?}");
    output
}

pub fn whole_commands() {
    header(&["Command", "Reckon", "EPIC", "Ratio"]);
    let mut random = fastrand::Rng::with_seed(1);
    let folder = tempfile::tempdir().expect("a scratch folder");
    let people: Vec<_> =
        (0..18).map(|_| (700.0 * 15f64.powf(random.f64())).round().to_string()).collect();
    let people = people.join(",");
    let report = folder.path().join("plan.html");
    let quotas = "--quota >50% --quota 3/5 --quota 2/3 --quota 3/4";
    let flags = format!(
        "--weights {people} --populations {people} {quotas} --fairest-weights --within 2% --report {}",
        report.display()
    );
    println!(
        "| 18 members, four quotas, within 2%, with the report | {} | - | - |",
        time(quickest(1, || reckon(&flags)).0)
    );

    // The fairest plan would give this city a veto.
    let flags = format!(
        "--weights 40000,{people} --populations 40000,{people} --quota 3/4 --fairest-weights --total-votes 2000 --no-veto"
    );
    println!(
        "| 19 members, three quarters of 2,000 votes, no veto | {} | - | - |",
        time(quickest(1, || reckon(&flags)).0)
    );

    let states: Vec<u128> =
        COLLEGE.iter().flat_map(|&(votes, states)| vec![votes.into(); states]).collect();
    let file = folder.path().join("college.csv");
    std::fs::write(&file, texts(&states).join("\n")).expect("room for the input");
    for (index, code) in [("holler", "PG"), ("deegan-packel", "DP"), ("johnston", "J")] {
        let (ours, output) = quickest(9, || {
            reckon(&format!("{} --quota 270 --index {index} --format csv", file.display()))
        });
        let theirs = std::env::var_os("BENCH_EPIC").map(|epic| {
            let run = || {
                Command::new(&epic)
                    .args(["-i", code, "-q", "270", "-w"])
                    .arg(&file)
                    .output()
                    .expect("BENCH_EPIC runs")
            };
            let (seconds, theirs) = quickest(9, run);
            let ours = last_figures(&output);
            let theirs = last_figures(&theirs);
            assert!(
                ours.len() == states.len()
                    && ours.iter().all(|a| theirs.iter().any(|b| (a - b).abs() < 1e-6)),
                "EPIC differs"
            );
            seconds
        });
        println!("| Electoral College, `--index {index}` | {} |", compared(ours, theirs));
    }
}

fn last_figures(output: &Output) -> Vec<f64> {
    let last = |line: &str| line.trim().rsplit([',', ' ', '\t']).next()?.parse().ok();
    String::from_utf8_lossy(&output.stdout).lines().filter_map(last).collect()
}
