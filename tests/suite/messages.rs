//! Parses the client's standard error into messages, so that tests need not match their wording.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Debug)]
pub struct Message {
    pub level: Level,
    pub code: String,
    text: String,
    suggestions: Vec<String>,
}

impl Message {
    /// The line of the input that the message is about.
    pub fn line(&self) -> Option<usize> {
        let (place, _) = self.text.split_once(": ")?;
        let (_, number) = place.rsplit_once("line ")?;
        number.parse().ok()
    }

    /// The flags of each suggestion that has any, with their values.
    pub fn flags(&self) -> Vec<&str> {
        let mut flags = Vec::new();
        for suggestion in &self.suggestions {
            flags.extend(suggestion.find(" use --").map(|at| &suggestion[at + " use ".len()..]));
        }
        flags
    }

    /// Whether this fits a pattern such as `not-a-number, line 3, --skip-empty`.
    ///
    /// The code comes first. Each part after it is the line, or something that the message or its
    /// suggestions must name: a flag, a command or a piece of the user's input.
    pub fn matches(&self, pattern: &str) -> bool {
        let mut parts = pattern.split(", ");
        parts.next() == Some(&self.code) && parts.all(|part| self.has(part))
    }

    /// Whether one part of a pattern fits.
    pub fn has(&self, part: &str) -> bool {
        match part.strip_prefix("line ") {
            Some(number) => self.line() == Some(number.parse().unwrap()),
            None => self.text.contains(part) || self.suggestions.iter().any(|s| s.contains(part)),
        }
    }
}

/// Panics on a line that is neither a message with a code nor a suggestion below one.
pub fn parse(stderr: &str) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    for line in stderr.lines() {
        match (line.strip_prefix("  "), messages.last_mut()) {
            (Some(suggestion), Some(message)) => message.suggestions.push(suggestion.to_owned()),
            _ => match parse_first_line(line) {
                Some(message) => messages.push(message),
                None => panic!("{line:?} is not a message, in:\n{stderr}"),
            },
        }
    }
    messages
}

fn parse_first_line(line: &str) -> Option<Message> {
    let (level, rest) = line.split_once(": ")?;
    let level = match level {
        "error" => Level::Error,
        "warning" => Level::Warning,
        "note" => Level::Note,
        _ => return None,
    };
    let (text, code) = rest.strip_suffix(']')?.rsplit_once(" [")?;
    Some(Message { level, code: code.to_owned(), text: text.to_owned(), suggestions: Vec::new() })
}
