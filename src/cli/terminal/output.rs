//! Answers on standard output, and diagnostics on standard error.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};

use super::progress;
use crate::cli::diagnostic::{Diagnostic, Severity};
use crate::cli::failure::Outcome;
use crate::cli::text::printable;

const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, anstream::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

pub(super) fn show(diagnostic: &Diagnostic) {
    let (label, style) = match diagnostic.severity {
        Severity::Note => ("note", Style::new().dimmed()),
        Severity::Warning => ("warning", AnsiColor::Yellow.on_default().bold()),
        Severity::Error => ("error", AnsiColor::Red.on_default().bold()),
    };
    let line = format!("{style}{label}:{style:#} {}\n", printable(&diagnostic.to_string()));
    // With nowhere to say that standard error is full or closed, the run goes on without it.
    progress::suspended(|| _ = anstream::stderr().write_all(line.as_bytes()));
}
