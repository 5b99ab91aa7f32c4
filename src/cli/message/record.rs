//! One message: its code, its place, its text, and the options that it suggests.
//!
//! The text never spells a flag, since the page has other names for the options.

use std::fmt::{self, Display};

use super::code::{Code, Severity};
use crate::cli::options::Opt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::cli) struct Message {
    pub severity: Severity,
    pub code: Code,
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u64>,
    /// Counted from 0. The text names the column in words.
    pub column: Option<usize>,
    /// Which part of the job it is about: "at 2/3, under the present plan".
    pub context: Option<String>,
    pub option: Option<Opt>,
    /// The cause, with no full stop.
    pub text: String,
    /// If there are any, the text stands between `option` and these: "A has no effect without B".
    pub related: Vec<Opt>,
    pub suggestions: Vec<Suggestion>,
}

impl Message {
    pub fn note(code: Code, text: impl Display) -> Self {
        Self {
            severity: Severity::Note,
            code,
            file: None,
            line: None,
            column: None,
            context: None,
            option: None,
            text: text.to_string(),
            related: Vec::new(),
            suggestions: Vec::new(),
        }
    }

    pub fn warning(code: Code, text: impl Display) -> Self {
        Self { severity: Severity::Warning, ..Self::note(code, text) }
    }

    pub fn error(code: Code, text: impl Display) -> Self {
        Self { severity: Severity::Error, ..Self::note(code, text) }
    }

    /// An error in the value of an option.
    pub fn invalid(option: Opt, text: impl Display) -> Self {
        Self::error(Code::InvalidOption, text).about(option)
    }

    pub fn conflict(option: Opt, other: Opt) -> Self {
        let error = Self::error(Code::OptionConflict, "cannot be used with").about(option);
        Self { related: vec![other], ..error }
    }

    pub fn needs(option: Opt, one_of: Vec<Opt>) -> Self {
        let error = Self::error(Code::MissingOption, "has no effect without").about(option);
        Self { related: one_of, ..error }
    }

    pub fn about(self, option: Opt) -> Self {
        Self { option: Some(option), ..self }
    }

    pub fn in_context(self, context: impl Display) -> Self {
        Self { context: Some(context.to_string()), ..self }
    }

    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn in_column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    pub fn suggest(mut self, suggestion: Suggestion) -> Self {
        self.suggestions.push(suggestion);
        self
    }

    /// The place and the cause on one line, with each option called by its `name`.
    pub fn sentence(&self, name: impl Fn(Opt) -> String) -> String {
        let line = self.line.map(|line| format!("line {line}"));
        let place: Vec<_> =
            [&self.file, &line, &self.context].into_iter().flatten().cloned().collect();
        let related: Vec<_> = self.related.iter().copied().map(&name).collect();
        let cause = match self.option.map(&name) {
            None => self.text.clone(),
            Some(option) if related.is_empty() => format!("{option}: {}", self.text),
            Some(option) => format!("{option} {} {}", self.text, related.join(" or ")),
        };
        if place.is_empty() { cause } else { format!("{}: {cause}", place.join(", ")) }
    }
}

/// As the terminal has it, with flags for the options.
impl Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.sentence(|option| option.to_string()).fmt(formatter)
    }
}

/// Something that the user can do about a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::cli) struct Suggestion {
    pub step: Step,
    /// A second option that goes with the step.
    pub also: Option<(Opt, String)>,
    reason: Option<Reason>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::cli) enum Step {
    /// There is no value for a switch, or where the user must choose one.
    Use { option: Opt, value: Option<String> },
    /// A shell command.
    Run(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Reason {
    /// What it does: "leave such rows out".
    Purpose(String),
    /// When it is right: "this line is a header".
    Condition(String),
}

impl Suggestion {
    pub fn option(option: Opt) -> Self {
        Self { step: Step::Use { option, value: None }, also: None, reason: None }
    }

    pub fn set(option: Opt, value: impl Display) -> Self {
        Self {
            step: Step::Use { option, value: Some(value.to_string()) },
            also: None,
            reason: None,
        }
    }

    pub fn run(command: impl Display) -> Self {
        Self { step: Step::Run(command.to_string()), also: None, reason: None }
    }

    pub fn and(self, option: Opt, value: String) -> Self {
        Self { also: Some((option, value)), ..self }
    }

    /// `purpose` is an imperative, so that it can label a button too.
    pub fn to(self, purpose: impl Display) -> Self {
        Self { reason: Some(Reason::Purpose(purpose.to_string())), ..self }
    }

    /// `condition` is a statement, so that it can label a button too.
    pub fn when(self, condition: impl Display) -> Self {
        Self { reason: Some(Reason::Condition(condition.to_string())), ..self }
    }

    /// Its purpose or its condition.
    pub fn reason(&self) -> Option<&str> {
        let (Reason::Purpose(text) | Reason::Condition(text)) = self.reason.as_ref()?;
        Some(text)
    }

    pub fn uses_any(&self, options: &[Opt]) -> bool {
        matches!(&self.step, Step::Use { option, .. } if options.contains(option))
    }
}

/// As the terminal has it: "To leave it out, use --skip-lines 7".
impl Display for Suggestion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut step = match &self.step {
            Step::Use { option, value } => format!("use {}", option.written_with(value.as_deref())),
            Step::Run(command) => format!("run: {command}"),
        };
        if let Some((option, value)) = &self.also {
            step += &format!(" {}", option.written_with(Some(value)));
        }
        match &self.reason {
            Some(Reason::Purpose(purpose)) => write!(formatter, "To {purpose}, {step}"),
            Some(Reason::Condition(condition)) => write!(formatter, "If {condition}, {step}"),
            None => write!(formatter, "You can {step}"),
        }
    }
}
