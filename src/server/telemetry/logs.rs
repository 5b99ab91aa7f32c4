//! Where log lines go, and in what form.

use std::io::{self, BufWriter, Stderr, Write};
use std::time::Duration;

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::server::config::{Config, LogFormat};

/// Lines are dropped while this many are waiting.
const MAX_WAITING_LINES: usize = 16_384;

const PAUSE_AFTER_BATCH: Duration = Duration::from_millis(5);

/// Lines go through a thread of their own, so that a stalled reader never holds up a call.
pub(in crate::server) fn start(config: &Config) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_WAITING_LINES)
        .finish(Batched(BufWriter::new(io::stderr())));
    let lines =
        tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(false).with_target(false);
    let lines = match config.log_format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Only our own lines: the libraries' could hold what callers sent.
    let ours = Targets::new().with_target("reckon", config.log_level);
    tracing_subscriber::registry().with(lines).with(ours).init();
    guard
}

/// Pauses after each batch of lines, so that a busy server does not wake the log's thread, and
/// make a system call, for every one.
struct Batched(BufWriter<Stderr>);

impl Write for Batched {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()?;
        std::thread::sleep(PAUSE_AFTER_BATCH);
        Ok(())
    }
}
