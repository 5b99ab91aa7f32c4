//! What the page sends: one line of JSON, and then the bytes of the table.
//!
//! Its options go through the same parser as flags. That parser is given only the options of a job,
//! among which none names a path or a server.

use std::error::Error;

use bytes::Bytes;
use clap::error::ContextKind;
use clap::{Command, CommandFactory, Parser, Subcommand};
use serde_json::Value;

use crate::cli::diagnostic::{Diagnostic, shell_word};
use crate::cli::failure::Outcome;
use crate::cli::input::{self, TableOptions};
use crate::cli::job::power::PowerOptions;
use crate::cli::job::rank::RankOptions;
use crate::cli::job::split::SplitOptions;
use crate::cli::job::{Files, Job, Question};
use crate::cli::render::Format;

const AMOUNTS: [&str; 3] = ["--payment", "--cap", "--minimum"];

/// What the answer is wanted as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Page,
    Report,
    Csv,
    Chart,
}

pub(super) struct Form {
    /// "power", "rank" or "split".
    subcommand: String,
    /// Each by the name of its flag, with no value for a switch.
    options: Vec<(String, Option<String>)>,
    pub wanted: Wanted,
    /// What the table is called in messages and in the command. It is never opened.
    pub table_name: String,
    pub table: Bytes,
}

#[derive(Parser)]
#[command(disable_help_flag = true, disable_help_subcommand = true)]
struct Options {
    #[command(subcommand)]
    asked: Asked,

    #[command(flatten)]
    tables: TableOptions,
}

#[derive(Subcommand)]
enum Asked {
    Power(Box<PowerOptions>),
    Rank(Box<RankOptions>),
    Split(Box<SplitOptions>),
}

impl Form {
    pub fn parse(mut body: Bytes) -> Option<Self> {
        let head = body.split_to(memchr::memchr(b'\n', &body)? + 1);
        let form: Value = serde_json::from_slice(&head).ok()?;
        let mut options = Vec::new();
        for option in form["options"].as_array()? {
            let name = option["option"].as_str()?;
            let value = option["value"].as_str().map(|value| as_in_a_flag(name, value));
            options.push((name.to_owned(), value));
        }
        let wanted = match form["wanted"].as_str()? {
            "page" => Wanted::Page,
            "report" => Wanted::Report,
            "csv" => Wanted::Csv,
            "chart" => Wanted::Chart,
            _ => return None,
        };
        Some(Self {
            subcommand: form["subcommand"].as_str()?.to_owned(),
            options,
            wanted,
            table_name: form["tableName"].as_str()?.to_owned(),
            table: body,
        })
    }

    pub fn job(&self) -> Outcome<Job> {
        let mut words = vec!["reckon".to_owned(), self.subcommand.clone()];
        for (option, value) in &self.options {
            if option == "--queries" && value.as_deref().is_some_and(may_have_thousands) {
                let cause =
                    "write a thousand as 1000, and put a space after a comma between numbers";
                return Err(Diagnostic::error(cause).about(option).into());
            }
            words.push(match value {
                Some(value) => format!("{option}={value}"),
                None => option.clone(),
            });
        }
        let Options { asked, tables } = Options::try_parse_from(words).map_err(wrong_option)?;
        let question = match asked {
            Asked::Power(options) => Question::Power(options),
            Asked::Rank(options) => Question::Rank(options),
            Asked::Split(options) => Question::Split(options),
        };
        let format = if self.wanted == Wanted::Csv { Format::Csv } else { Format::Table };
        Ok(Job { question, tables, files: self.files(), format, command: self.command() })
    }

    fn files(&self) -> Files {
        let has_chart = self.subcommand != "split";
        Files { tables: 1, queries: false, chart: has_chart, report: self.wanted == Wanted::Report }
    }

    /// The command line that gives the same.
    pub fn command(&self) -> String {
        let mut words = vec!["reckon".to_owned(), self.subcommand.clone()];
        let is_like_a_flag = self.table_name.starts_with('-');
        let prefix = if is_like_a_flag { "./" } else { "" };
        words.push(shell_word(&format!("{prefix}{}", self.table_name)));
        for (option, value) in &self.options {
            words.push(match value {
                Some(value) if value.starts_with('-') => format!("{option}={}", shell_word(value)),
                Some(value) => format!("{option} {}", shell_word(value)),
                None => option.clone(),
            });
        }
        if self.files().chart {
            words.push("--chart chart.svg".to_owned());
        }
        if self.files().report {
            words.push("--report report.html".to_owned());
        }
        words.join(" ")
    }

    pub fn grammar(&self) -> Grammar {
        let mut command = Options::command();
        command.build();
        Grammar(command.find_subcommand(&self.subcommand).cloned().unwrap_or_default())
    }
}

/// People write a sum as "$6,000.00", which a flag would not take.
fn as_in_a_flag(option: &str, value: &str) -> String {
    let is_one_number = AMOUNTS.contains(&option);
    input::sure_decimal(value).filter(|_| is_one_number).unwrap_or_else(|| value.to_owned())
}

/// Whether a comma in a list of numbers stands just before three digits, as in "1,000".
fn may_have_thousands(list: &str) -> bool {
    list.split(',').skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() == 3)
}

/// The options that a form's subcommand has.
pub(super) struct Grammar(Command);

/// How an option is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    Switch,
    Once,
    Repeated,
}

impl Grammar {
    pub fn arity(&self, option: &str) -> Option<Arity> {
        let long = option.strip_prefix("--")?;
        let argument = self.0.get_arguments().find(|argument| argument.get_long() == Some(long))?;
        Some(match argument.get_action() {
            clap::ArgAction::Append => Arity::Repeated,
            clap::ArgAction::Set => Arity::Once,
            _ => Arity::Switch,
        })
    }
}

/// The parser's own message is written for a terminal, so this takes only the option and the cause.
fn wrong_option(error: clap::Error) -> Diagnostic {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let cause = match error.source() {
        Some(source) if source.is::<std::num::ParseIntError>() => {
            "write a whole number, in digits alone".to_owned()
        }
        Some(source) => source.to_string(),
        None => error.kind().to_string(),
    };
    Diagnostic::error(cause).about(argument.split(' ').next().unwrap_or_default())
}
