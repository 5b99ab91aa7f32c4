//! What the client has to say beside an answer, or in place of one, as plain values.
//!
//! A front end decides how they look. The terminal writes a remedy as a flag.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Severity {
    /// Says what was chosen or skipped.
    Note,
    /// The answer may not be the one that was meant.
    Warning,
    /// There is no answer.
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub severity: Severity,
    /// The file or the option that it is about.
    pub subject: Option<String>,
    /// Counted from 1.
    pub line: Option<u64>,
    /// Counted from 0. The cause names the column in words.
    pub column: Option<usize>,
    /// What was found.
    pub cause: String,
    /// Any one of these settles it.
    pub remedies: Vec<Remedy>,
}

impl Diagnostic {
    pub fn note(cause: impl Display) -> Self {
        Self::new(Severity::Note, cause)
    }

    pub fn warning(cause: impl Display) -> Self {
        Self::new(Severity::Warning, cause)
    }

    pub fn error(cause: impl Display) -> Self {
        Self::new(Severity::Error, cause)
    }

    fn new(severity: Severity, cause: impl Display) -> Self {
        Self {
            severity,
            subject: None,
            line: None,
            column: None,
            cause: cause.to_string(),
            remedies: Vec::new(),
        }
    }

    pub fn about(mut self, subject: impl Display) -> Self {
        self.subject = Some(subject.to_string());
        self
    }

    pub fn at_line(mut self, line: u64) -> Self {
        self.line = Some(line);
        self
    }

    pub fn in_column(mut self, column: usize) -> Self {
        self.column = Some(column);
        self
    }

    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }
}

/// As the terminal has it: `board.csv, line 7: CAUSE; give --skip-lines 7, or give --total-row keep`.
impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.subject, self.line) {
            (Some(subject), Some(line)) => write!(formatter, "{subject}, line {line}: ")?,
            (Some(subject), None) => write!(formatter, "{subject}: ")?,
            (None, Some(line)) => write!(formatter, "line {line}: ")?,
            (None, None) => {}
        }
        // A cause that is a whole sentence runs on into its remedies.
        let has_remedies = !self.remedies.is_empty();
        let cause = if has_remedies { self.cause.trim_end_matches('.') } else { &self.cause };
        write!(formatter, "{cause}")?;
        for (place, remedy) in self.remedies.iter().enumerate() {
            let joint = if place == 0 || remedy.condition.is_some() { "; " } else { ", or " };
            write!(formatter, "{joint}{remedy}")?;
        }
        Ok(())
    }
}

/// An option of the job to set, so that a doubt is settled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Remedy {
    /// The option, by the name of its flag: "--skip-lines".
    pub option: &'static str,
    /// The value, unquoted. There is none for a switch, or where the user must choose one.
    pub value: Option<String>,
    /// When this is the right remedy: "this line is a header".
    pub condition: Option<String>,
    /// What it does: "leave such rows out".
    pub purpose: Option<String>,
}

impl Remedy {
    pub fn give(option: &'static str) -> Self {
        Self { option, value: None, condition: None, purpose: None }
    }

    pub fn set(option: &'static str, value: impl Display) -> Self {
        Self { value: Some(value.to_string()), ..Self::give(option) }
    }

    pub fn when(mut self, condition: impl Display) -> Self {
        self.condition = Some(condition.to_string());
        self
    }

    pub fn to(mut self, purpose: impl Display) -> Self {
        self.purpose = Some(purpose.to_string());
        self
    }
}

/// `if CONDITION, give --option VALUE to PURPOSE`, with the value quoted for a shell.
impl Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(condition) = &self.condition {
            write!(formatter, "if {condition}, ")?;
        }
        write!(formatter, "give {}", self.option)?;
        if let Some(value) = &self.value {
            write!(formatter, " {}", shell_word(value))?;
        }
        if let Some(purpose) = &self.purpose {
            write!(formatter, " to {purpose}")?;
        }
        Ok(())
    }
}

/// The text as one word of a command line, in quotes only where a shell needs them.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.,:/=%+@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    // Only a NUL cannot be quoted, and no command line can hold one.
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

/// The columns of the table that was read, and which were taken for what.
#[derive(Debug, Clone, Default)]
pub(super) struct Reading {
    /// Each one's title, and how an option names it.
    pub columns: Vec<(String, String)>,
    /// From an option that names a column to the position of the one that was taken.
    pub taken: BTreeMap<&'static str, usize>,
}

/// Gathers the notes and warnings of one job. Its clones gather into the same list.
#[derive(Debug, Clone, Default)]
pub(super) struct Diagnostics {
    gathered: Rc<RefCell<Vec<Diagnostic>>>,
    listener: Option<fn(&Diagnostic)>,
    reading: Rc<RefCell<Reading>>,
}

impl Diagnostics {
    /// `listener` hears of each as it comes, so a doubt need not wait for the end of a long job.
    pub fn with_listener(listener: fn(&Diagnostic)) -> Self {
        Self { listener: Some(listener), ..Self::default() }
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        if let Some(listener) = self.listener {
            listener(&diagnostic);
        }
        self.gathered.borrow_mut().push(diagnostic);
    }

    pub fn all(&self) -> Vec<Diagnostic> {
        self.gathered.borrow().clone()
    }

    pub fn found_columns(&self, columns: Vec<(String, String)>) {
        self.reading.borrow_mut().columns = columns;
    }

    pub fn took_column(&self, option: &'static str, column: usize) {
        self.reading.borrow_mut().taken.insert(option, column);
    }

    pub fn reading(&self) -> Reading {
        self.reading.borrow().clone()
    }

    /// Every warning so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let gathered = self.gathered.borrow();
        gathered.iter().filter(|each| each.severity == Severity::Warning).cloned().collect()
    }
}
