//! The signals that ask the program to drain and stop.

use std::io;

#[cfg(unix)]
pub(super) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut kinds = vec![SignalKind::terminate(), SignalKind::interrupt()];
    if !ignores_hangups() {
        kinds.push(SignalKind::hangup());
    }
    let mut waits = Vec::new();
    for kind in kinds {
        let mut signals = signal(kind)?;
        waits.push(Box::pin(async move { signals.recv().await }));
    }
    Ok(async move {
        futures_util::future::select_all(waits).await;
    })
}

/// Whether the program was started to outlive its terminal, as by `nohup`. Watching for SIGHUP
/// would undo that. Only Linux tells this without unsafe code.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    /// The mask has a bit for each signal, and SIGHUP is the first.
    const HANGUP: u128 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap_or_default();
    u128::from_str_radix(mask.trim(), 16).is_ok_and(|ignored| ignored & HANGUP != 0)
}

#[cfg(not(unix))]
pub(super) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
