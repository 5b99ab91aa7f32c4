//! The server as a process of the system: its signals and its listening socket.

#![cfg(target_os = "linux")]

use std::net::TcpStream;
use std::time::Duration;

use crate::support::{Server, reckon};

fn number_in(path: &str, prefix: &str, radix: u32) -> u128 {
    let text = std::fs::read_to_string(path).unwrap();
    let digits = text.lines().find_map(|line| line.strip_prefix(prefix)).unwrap();
    u128::from_str_radix(digits.trim(), radix).unwrap()
}

fn assert_outlives_a_hangup(server: &Server) {
    server.signal("HUP");
    for _ in 0..3 {
        let run = reckon(&format!("power --contest --server {}", server.address), "2 1 1");
        assert_eq!(run.answer(), "1 1\n");
    }
    assert!(!server.log().contains("shutting down"));
}

#[test]
fn a_hangup_drains_the_server_unless_it_was_started_to_ignore_one() {
    assert_outlives_a_hangup(&Server::start_under_nohup());

    let mut server = Server::start("");
    // Where the tests themselves run under `nohup`, the server inherits that.
    if number_in("/proc/self/status", "SigIgn:", 16) & 1 == 1 {
        return assert_outlives_a_hangup(&server);
    }
    server.signal("HUP");
    assert!(server.exit().success());
    assert!(server.log().contains("shutting down"));
}

#[test]
fn callers_past_the_limit_on_connections_wait_in_a_long_backlog() {
    let server = Server::start("--max-connections 1");
    let address = server.address.parse().unwrap();
    let system_limit = number_in("/proc/sys/net/core/somaxconn", "", 10);
    let connect = |_| TcpStream::connect_timeout(&address, Duration::from_secs(5));
    let waiting: Vec<_> = (0..system_limit.min(400)).map_while(|i| connect(i).ok()).collect();
    assert_eq!(waiting.len() as u128, system_limit.min(400));
}
