//! The cost of the service around the solvers: small calls, growth, and long files.

use std::io::{BufWriter, Write};

use futures_util::future::join_all;
use reckon::proto::{ComputePowerRequest, ComputeRanksRequest, SplitPaymentRequest};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::files::run_client;
use crate::inputs::{self, majority, texts, uniform};
use crate::server::Server;
use crate::{header, quickest, time, timed};

const CALLS: usize = 8000;

/// The contest samples against the same server's health check, with every call logged.
pub fn small_calls() {
    let server = Server::start();
    let power = ComputePowerRequest {
        quota: "17".into(),
        weights: texts(&[1, 7, 3, 12, 9, 1]),
        ..Default::default()
    };
    let ranks = ComputeRanksRequest {
        values: vec![2, 4, 6, 8, 10],
        queries: vec![7, 5, 3, 9],
        ..Default::default()
    };
    let split = SplitPaymentRequest {
        contributions: texts(&[10, 10, 10]),
        payment: "100".into(),
        ..Default::default()
    };
    let call = async |rpc: usize| match rpc {
        0 => HealthClient::new(server.channel.clone())
            .check(HealthCheckRequest::default())
            .await
            .map(|reply| reply.get_ref().status == 1),
        1 => server
            .client()
            .compute_power(power.clone())
            .await
            .map(|reply| reply.get_ref().voters[3].swings == "18"),
        2 => server
            .client()
            .compute_ranks(ranks.clone())
            .await
            .map(|reply| reply.get_ref().counts == [3, 2, 1, 4]),
        _ => server
            .client()
            .split_payment(split.clone())
            .await
            .map(|reply| reply.get_ref().leftover == "1"),
    };

    header(&["Calls at once", "Health, a second", "ComputePower", "ComputeRanks", "SplitPayment"]);
    for callers in [1, 32] {
        // The RPCs take turns, so that a slow spell falls on all of them.
        let mut seconds = [0.0; 4];
        for rpc in (0..4).cycle().take(40) {
            let caller = async |_| {
                for _ in 0..CALLS / callers {
                    assert!(call(rpc).await.expect("an answer"), "a wrong answer");
                }
            };
            seconds[rpc] +=
                timed(|| server.runtime.block_on(join_all((0..callers).map(caller)))).0 / 10.0;
        }
        let shares: Vec<_> =
            seconds[1..].iter().map(|ours| format!("{:.0}%", 100.0 * seconds[0] / ours)).collect();
        println!("| {callers} | {:.0} | {} |", CALLS as f64 / seconds[0], shares.join(" | "));
    }
}

/// Whole RPCs at one size and at ten times that.
pub fn growth() {
    let server = Server::start();
    header(&["Whole RPC", "Size", "Time", "At ten times the size", "Growth"]);
    let row = |name: &str, size: usize, run: &dyn Fn(usize) -> f64| {
        let small = run(size);
        let large = run(10 * size);
        println!("| {name} | {size} | {} | {} | {:.1}x |", time(small), time(large), large / small);
    };
    let power = |request: ComputePowerRequest| quickest(3, || server.power(&request)).0;
    row("Split, contributors", 100_000, &|size| {
        let request = inputs::split(size);
        let (seconds, reply) = quickest(5, || server.split(&request));
        let cents = reply
            .payouts
            .iter()
            .map(|payout| payout.amount.replace('.', "").parse::<u64>().expect("cents"));
        assert_eq!(cents.sum::<u64>(), 100_000_000_000);
        seconds
    });
    row("Settling up, expenses with their own parts", 10_000, &|size| {
        let request = inputs::expenses(size);
        let (seconds, reply) = quickest(5, || server.split(&request));
        let cents = |amount: &str| amount.replace('.', "").parse::<u64>().expect("cents");
        let spent: u64 = request.expenses.iter().map(|expense| cents(&expense.amount)).sum();
        let used: u64 = reply.payouts.iter().map(|payout| cents(&payout.used)).sum();
        assert_eq!(used, spent);
        seconds
    });
    row("Ranks, values and queries each", 300_000, &|size| {
        let request = inputs::ranks(size);
        quickest(5, || server.ranks(&request)).0
    });
    row("Power of 200 voters, top weight", 10_000, &|size| {
        power(majority(&uniform(200, size as u128)))
    });
    row("Power with weights to 1,000, voters", 200, &|size| power(majority(&uniform(size, 1000))));
    let method = reckon::proto::compute_power_request::Method::Estimate.into();
    row("Estimate, holders", 40_000, &|size| {
        power(ComputePowerRequest { method, ..majority(&inputs::holders(size)) })
    });
}

/// `reckon rank` on files far larger than a message, with its built-in server.
pub fn stream() {
    header(&["Values in the file", "Flags", "Time", "Peak memory"]);
    for (count, is_tied) in [(10_000_000u64, false), (100_000_000, false), (100_000_000, true)] {
        let file = tempfile::NamedTempFile::new().expect("a scratch file");
        let mut writer = BufWriter::new(file.as_file());
        // Multiplying by a prime shuffles the numbers below `count`.
        for i in 0..count {
            let shuffled = i * 7919 % count;
            let value = if is_tied && shuffled < count / 10 * 9 { 0 } else { shuffled };
            writeln!(writer, "{value}").expect("room for the file");
        }
        writer.flush().expect("room for the file");

        let n = count as f64;
        let kind = if is_tied { ", 90% of them one value" } else { "" };
        let (at_most, median) = if is_tied { (0.9 * n, 0.0) } else { (5e6, n / 2.0 - 0.5) };
        for (flags, wanted) in [
            ("--queries 4999999", vec![at_most]),
            ("--quantiles 50%,99%", vec![median, (n - 1.0) * 99.0 / 100.0]),
        ] {
            let (seconds, (answers, peak)) = timed(|| run_client(file.path(), flags));
            assert_eq!(answers, wanted);
            println!("| {count}{kind} | `{flags}` | {} | {peak:.0} MiB |", time(seconds));
        }
    }
}
