//! Notes, warnings and errors, on standard error.

pub(super) mod files;
pub(super) mod progress;

use std::fmt::Display;
use std::io::Write;
use std::sync::Mutex;

use anstyle::{AnsiColor, Style};

use super::diagnostic::{Diagnostic, Severity};
use super::text::printable;

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn show(diagnostic: &Diagnostic) {
    match diagnostic.severity {
        Severity::Note => note(diagnostic),
        Severity::Warning => warning(diagnostic),
        Severity::Error => error(diagnostic),
    }
}

pub(in crate::cli) fn note(what: impl Display) {
    remark(Style::new().dimmed(), "note", what);
}

pub(in crate::cli) fn warning(what: impl Display) {
    remark(AnsiColor::Yellow.on_default().bold(), "warning", &what);
    WARNINGS.lock().into_iter().for_each(|mut all| all.push(what.to_string()));
}

/// Every warning so far.
pub(in crate::cli) fn warnings() -> Vec<String> {
    WARNINGS.lock().map(|all| all.clone()).unwrap_or_default()
}

pub(in crate::cli) fn error(what: impl Display) {
    remark(AnsiColor::Red.on_default().bold(), "error", what);
}

fn remark(style: Style, kind: &str, what: impl Display) {
    let what = what.to_string();
    // With nowhere to say that standard error is full or closed, the run goes on without it.
    let line = format!("{style}{kind}:{style:#} {}\n", printable(&what));
    progress::suspended(|| _ = anstream::stderr().write_all(line.as_bytes()));
}
