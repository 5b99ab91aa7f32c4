//! From a command line to [`Options`], and back.

use std::fmt::{self, Display};
use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::declaration::{Arity, Subcommand};
use super::help;
use super::list::{CONNECTING, Opt, Options};

const SUBCOMMANDS: [Subcommand; 4] =
    [Subcommand::Power, Subcommand::Rank, Subcommand::Split, Subcommand::Web];

/// The parser for `reckon`, with every subcommand that has options.
pub(in crate::cli) fn command() -> Command {
    let arguments = || Opt::ALL.iter().map(|&option| (option, option.declaration().arg()));
    let globals = arguments().map(|(_, arg)| arg).filter(clap::Arg::is_global_set);
    let mut root = help::describe_program(Command::new("reckon")).args(globals);
    for subcommand in SUBCOMMANDS {
        let mut command = help::subcommand(subcommand);
        for (option, arg) in arguments() {
            if option.belongs_to(subcommand) {
                command = command.arg(arg);
            } else if arg.is_global_set() {
                command = command.arg(arg.hide(true));
            }
        }
        root = root.subcommand(command);
    }
    root
}

/// `matches` are those of the subcommand.
pub(in crate::cli) fn parse(subcommand: Subcommand, matches: &ArgMatches) -> Options {
    let mut options = Options { subcommand, ..Options::default() };
    let mut given = Vec::new();
    for option in matches.ids().filter_map(|id| Opt::with_flag(id.as_str())) {
        options.take(option, matches);
        let flag = option.declaration().flag;
        if matches.value_source(flag) != Some(ValueSource::CommandLine) {
            continue;
        }
        let mut positions = matches.indices_of(flag).into_iter().flatten();
        for values in matches.get_raw_occurrences(flag).into_iter().flatten() {
            let values: Vec<_> = values.map(|value| value.to_string_lossy()).collect();
            let position = positions.by_ref().take(values.len()).last();
            match option.declaration() {
                it if it.arity == Arity::Switch => given.push((position, option, None)),
                it if it.is_positional() => {
                    given.extend(values.iter().map(|it| (position, option, Some(it.to_string()))));
                }
                _ => given.push((position, option, Some(values.join(",")))),
            }
        }
    }
    given.sort_by_key(|&(position, ..)| position);
    options.given = given.into_iter().map(|(_, option, value)| (option, value)).collect();
    options
}

impl Opt {
    pub fn with_flag(flag: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|option| option.declaration().flag == flag)
    }

    pub fn belongs_to(self, subcommand: Subcommand) -> bool {
        self.declaration().subcommands.contains(&subcommand)
    }

    /// The option and a value, as a shell takes them.
    pub fn written_with(self, value: Option<&str>) -> String {
        let is_positional = self.declaration().is_positional();
        match value {
            None => self.to_string(),
            Some(value) if is_positional && value.starts_with('-') && value != "-" => {
                shell_word(&format!("./{value}"))
            }
            Some(value) if is_positional => shell_word(value),
            Some(value) if value.starts_with('-') => format!("{self}={}", shell_word(value)),
            Some(value) => format!("{self} {}", shell_word(value)),
        }
    }
}

/// Its flag.
impl Display for Opt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.declaration().flag.fmt(formatter)
    }
}

impl Options {
    /// The options on the command line.
    pub fn given(&self) -> impl Iterator<Item = Opt> {
        self.given.iter().map(|&(option, _)| option)
    }

    pub fn has(&self, option: Opt) -> bool {
        self.given().any(|given| given == option)
    }

    /// The first of these options that is on the command line.
    pub fn first_of(&self, options: &[Opt]) -> Option<Opt> {
        options.iter().copied().find(|&option| self.has(option))
    }

    /// The command that asks the same, for a document that is handed on. So it shows files
    /// without their folders, and nothing about the server.
    pub fn command_line(&self) -> String {
        let mut words = vec!["reckon".to_owned(), self.subcommand.to_string()];
        for (option, value) in &self.given {
            let value = value.as_deref();
            if option.is_path() {
                let name = value.and_then(|path| Path::new(path).file_name()?.to_str());
                words.push(option.written_with(name.or(value)));
            } else if option.declaration().section != CONNECTING {
                words.push(option.written_with(value));
            }
        }
        words.join(" ")
    }
}

/// The text as one word of a command line, in quotes only where a shell needs them.
fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.,:/=%+@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    // Only a NUL cannot be quoted, and no command line can hold one.
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declarations_make_a_valid_parser() {
        command().debug_assert();
    }

    #[test]
    fn the_command_in_a_report_has_no_folder_and_no_server() {
        let line = "reckon --server http://u:p@h power /a/b.csv --quota >50% --sort --index \
            holler,johnston --token-file /t --quota 2/3 --report /c/d.html";
        let matches = command().get_matches_from(line.split(' '));
        let options = parse(Subcommand::Power, matches.subcommand().unwrap().1);
        assert_eq!(
            options.command_line(),
            "reckon power b.csv --quota '>50%' --sort --index holler,johnston --quota 2/3 \
            --report d.html"
        );
    }
}
