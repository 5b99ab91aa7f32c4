//! What the page sends: one line of JSON, and then the bytes of the table.
//!
//! Its options go through the same parser as flags. Only those with a label are accepted, and none
//! of those names a path or a server.

use bytes::Bytes;
use serde_json::Value;

use crate::cli::detect::sure_decimal;
use crate::cli::message::{Code, Failure, Message, Outcome, usage_error};
use crate::cli::options::{self, Opt, Options, Subcommand};
use crate::error::quoted;

const AMOUNTS: [Opt; 3] = [Opt::Payment, Opt::Cap, Opt::Minimum];

/// What the answer is wanted as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Page,
    Report,
    Csv,
    Chart,
}

pub(super) struct Form {
    pub subcommand: Subcommand,
    /// Each by the name of its flag, with no value for a switch.
    options: Vec<(String, Option<String>)>,
    pub wanted: Wanted,
    /// What the table is called in messages and in the command. It is never opened.
    pub table_name: String,
    pub table: Bytes,
}

impl Form {
    pub fn parse(mut body: Bytes) -> Option<Self> {
        let head = body.split_to(memchr::memchr(b'\n', &body)? + 1);
        let form: Value = serde_json::from_slice(&head).ok()?;
        let mut options = Vec::new();
        for option in form["options"].as_array()? {
            let name = option["option"].as_str()?;
            let value = option["value"].as_str().map(str::to_owned);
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
            subcommand: form["subcommand"].as_str()?.parse().ok()?,
            options,
            wanted,
            table_name: form["tableName"].as_str()?.to_owned(),
            table: body,
        })
    }

    pub fn options(&self) -> Outcome<Options> {
        let mut words = vec!["reckon".to_owned(), self.subcommand.to_string()];
        for (flag, value) in &self.options {
            let Some(option) = Opt::with_flag(flag).filter(|it| it.declaration().label.is_some())
            else {
                return Err(Failure::input(
                    Code::UnknownOption,
                    format_args!("the page has no option {}", quoted(flag)),
                ));
            };
            if option == Opt::Queries && value.as_deref().is_some_and(may_have_thousands) {
                let cause =
                    "write a thousand as 1000, and put a space after a comma between numbers";
                return Err(Message::invalid(option, cause).into());
            }
            words.push(match value {
                Some(value) => format!("{option}={}", as_in_a_flag(option, value)),
                None => option.to_string(),
            });
        }
        // No file is opened or written under these names. They are for the command that is shown.
        if Opt::Chart.belongs_to(self.subcommand) {
            words.push(format!("{}=chart.svg", Opt::Chart));
        }
        match self.wanted {
            Wanted::Report => words.push(format!("{}=report.html", Opt::Report)),
            Wanted::Csv => words.push(format!("{}=csv", Opt::Format)),
            Wanted::Page | Wanted::Chart => {}
        }
        words.insert(2, format!("./{}", self.table_name));

        let matches = options::command().try_get_matches_from(words).map_err(|error| {
            usage_error(&error).unwrap_or_else(|| Message::error(Code::InvalidOption, error.kind()))
        })?;
        let (_, matches) = matches.subcommand().expect("a subcommand is required");
        Ok(options::parse(self.subcommand, matches))
    }
}

/// People write a sum as "$6,000.00", which a flag would not take.
fn as_in_a_flag(option: Opt, value: &str) -> String {
    let is_one_number = AMOUNTS.contains(&option);
    sure_decimal(value).filter(|_| is_one_number).unwrap_or_else(|| value.to_owned())
}

/// Whether a comma in a list of numbers stands just before three digits, as in "1,000".
fn may_have_thousands(list: &str) -> bool {
    list.split(',').skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() == 3)
}
