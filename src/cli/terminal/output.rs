//! Answers on standard output, and messages on standard error.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};

use super::progress;
use crate::cli::message::{Message, Outcome, Severity};
use crate::cli::text::printable;

const BUFFER_BYTES: usize = 1 << 16;

/// For output that has no styles, which would be slow to search for.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    write_to(io::stdout().lock(), write)
}

/// Styles are dropped unless the output is a terminal.
pub(super) fn print_styled(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    write_to(anstream::stdout().lock(), write)
}

fn write_to(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    write(&mut out)?;
    Ok(out.flush()?)
}

/// The cause on one line, and each suggestion on a line below it.
pub(super) fn show(message: &Message) {
    let dimmed = Style::new().dimmed();
    let style = match message.severity {
        Severity::Note => dimmed,
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Error => AnsiColor::Red.on_default().bold(),
    };
    let Message { severity, code, .. } = message;
    let cause = message.to_string();
    let mut text =
        format!("{style}{severity}:{style:#} {} {dimmed}[{code}]{dimmed:#}\n", printable(&cause));
    for suggestion in &message.suggestions {
        text += &format!("  {}\n", printable(&suggestion.to_string()));
    }
    // With nowhere to say that standard error is full or closed, the run goes on without it.
    progress::suspended(|| _ = anstream::stderr().write_all(text.as_bytes()));
}
