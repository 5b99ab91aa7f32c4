//! Reckon beside its peers, on generated inputs and with the answers checked.
//!
//! `cargo bench` runs every section, and `cargo bench -- ranks calls` only those named.
//! `docs/performance.md` says how to set the peers up. A missing peer leaves its column empty.

mod awkward;
mod boards;
mod files;
mod inputs;
mod power;
mod python;
mod ranks;
mod rows;
mod server;
mod service;

use std::time::Instant;

fn main() {
    let sections: [(&str, fn()); 13] = [
        ("power", power::beside_peers),
        ("boards", boards::whole_commands),
        ("ranks", ranks::beside_numpy),
        ("quantiles", ranks::quantiles),
        ("files", files::beside_peers),
        ("spellings", files::spellings),
        ("rows", rows::beside_peers),
        ("calls", service::small_calls),
        ("growth", service::growth),
        ("prices", power::prices),
        ("awkward", awkward::worst_ratios),
        ("stream", service::stream),
        ("bandwidth", bandwidth),
    ];
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in sections {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

/// The time that `job` takes, in seconds, and its result.
fn timed<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = job();
    (start.elapsed().as_secs_f64(), result)
}

/// The shortest of several runs, which is the least disturbed by other work, and the last result.
fn quickest<T>(runs: usize, mut job: impl FnMut() -> T) -> (f64, T) {
    let runs = (0..runs).map(|_| timed(&mut job));
    runs.reduce(|(least, _), (seconds, result)| (least.min(seconds), result))
        .expect("there is a run")
}

fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", 1e3 * seconds),
        ..1.0 => format!("{:.0} ms", 1e3 * seconds),
        _ => format!("{seconds:.1} s"),
    }
}

/// The cells for our time, the peer's, and their ratio.
fn compared(ours: f64, theirs: Option<f64>) -> String {
    let peer = theirs.map(|theirs| format!("{} | {:.1}x", time(theirs), theirs / ours));
    format!("{} | {}", time(ours), peer.unwrap_or_else(|| "- | -".to_owned()))
}

fn header(titles: &[&str]) {
    println!("| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()));
}

/// What every core together can read and write, to hold the kernels against.
fn bandwidth() {
    header(&["Buffer on each core", "Read and written back, all cores"]);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for mebibytes in [1, 10, 256] {
        let mut buffers = vec![vec![1u64; mebibytes << 17]; cores];
        let passes = 2048 / mebibytes;
        let sweep = |buffer: &mut Vec<u64>| {
            for _ in 0..passes {
                for word in std::hint::black_box(&mut *buffer) {
                    *word += 1;
                }
            }
        };
        let (seconds, ()) = quickest(3, || {
            std::thread::scope(|scope| {
                for buffer in &mut buffers {
                    scope.spawn(|| sweep(buffer));
                }
            });
        });
        let bytes = ((mebibytes << 20) * passes * cores) as f64;
        println!("| {mebibytes} MiB | {:.0} GB/s |", bytes / seconds / 1e9);
    }
}
