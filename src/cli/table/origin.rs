//! Where input came from, which every message about it names.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::options::Opt;

/// A suggestion lists at most this many lines.
const MAX_LISTED_LINES: usize = 100;

#[derive(Debug, Clone)]
pub(in crate::cli) struct Origin {
    name: Rc<str>,
    pub(super) log: Log,
    /// The options that do not apply to this input, and so are never suggested for it.
    pub(super) unusable_options: &'static [Opt],
    /// A column that is read only to find more questions, while its role is itself a question.
    pub(super) unsure_column: Rc<Cell<Option<usize>>>,
}

/// From a position in a request back to a line of the table.
pub(in crate::cli) struct Places {
    pub origin: Origin,
    /// The line of each entry's first row.
    pub lines: Vec<u64>,
}

impl Origin {
    pub fn new(name: &str, log: &Log) -> Self {
        Self {
            name: name.into(),
            log: log.clone(),
            unusable_options: &[],
            unsure_column: Rc::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// An error that is reported is a question. Reading goes on, so that all the questions come in
    /// one run, and [`Self::finish`] then stops the job.
    pub fn report(&self, message: Message) {
        if message.column.is_none() || message.column != self.unsure_column.get() {
            self.log.report(self.complete(message));
        }
    }

    pub fn note(&self, code: Code, text: impl Display) {
        self.report(Message::note(code, text));
    }

    /// Names this input in an error, and gives no result while there are questions.
    pub fn finish<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        match outcome {
            Err(Failure::Input(error)) => Err(self.complete(*error).into()),
            Ok(_) if self.log.has_errors() => Err(Failure::Reported),
            other => other,
        }
    }

    pub fn wrong_at(&self, code: Code, line: u64, text: impl Display) -> Failure {
        self.complete(Message::error(code, text).at_line(line)).into()
    }

    pub fn complete(&self, mut message: Message) -> Message {
        message.suggestions.retain(|it| !it.uses_any(self.unusable_options));
        message.file.get_or_insert_with(|| self.name.to_string());
        message
    }
}

/// Suggests leaving these lines out, or the first of them if they are very many.
pub(in crate::cli) fn skip_lines(lines: impl IntoIterator<Item = u64>) -> Suggestion {
    let listed: Vec<_> =
        lines.into_iter().take(MAX_LISTED_LINES).map(|it| it.to_string()).collect();
    let purpose = if listed.len() == 1 { "leave this row out" } else { "leave these rows out" };
    Suggestion::set(Opt::SkipLines, listed.join(",")).to(purpose)
}
