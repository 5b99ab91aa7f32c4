//! Two replicas behind the documented HAProxy configuration, each restarted under load.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::support::{Process, Server, eventually, free_address, hard_game, reckon};

#[test]
#[ignore = "needs haproxy; .ci/run installs it and runs this"]
fn no_call_fails_or_is_wrong_while_replicas_restart() {
    let (mut replicas, front) = ([Server::start(""), Server::start("")], free_address());
    let mut haproxy = Command::new("haproxy");
    haproxy
        .args(["-db", "-q", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/docs/haproxy.cfg")])
        .env("RECKON_PROXY", &front);
    haproxy
        .env("RECKON_REPLICA_1", &replicas[0].address)
        .env("RECKON_REPLICA_2", &replicas[1].address);
    let _proxy = Process(haproxy.spawn().expect("haproxy is on the PATH"));

    // Long enough that every restart finds calls in flight.
    let games = format!("17 1 7 3 12 9 1\n>50% {}\n", hard_game(36).weights.join(" ")).repeat(5);
    let want = reckon("power --contest", &games).answer();
    let (done, start) = (AtomicBool::new(false), Instant::now());
    let load = || {
        while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_secs(120) {
            assert_eq!(
                reckon(&format!("power --contest --server http://{front} --timeout 30"), &games)
                    .answer(),
                want
            );
        }
    };
    let takes_calls = |replica: &Server| {
        eventually("calls", || (replica.log().matches("\"OK\"").count() >= 30).then_some(()))
    };

    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(load);
        }
        // Each is stopped in good order once, and killed once.
        for (index, signal) in [(0, "TERM"), (1, "TERM"), (0, "KILL"), (1, "KILL")] {
            replicas.iter().for_each(takes_calls);
            replicas[index].signal(signal);
            assert_eq!(replicas[index].exit().success(), signal == "TERM");
            replicas[index] = Server::start(&format!("--listen {}", replicas[index].address));
        }
        replicas.iter().for_each(takes_calls);
        done.store(true, Ordering::Relaxed);
    });
}
