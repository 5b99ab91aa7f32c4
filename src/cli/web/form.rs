//! What the page sends: one line of JSON, and then the bytes of the table.
//!
//! Its options go through the same parser as flags. Only those with a label are accepted, and none
//! of those names a path or a server.

use bytes::Bytes;
use serde_json::Value;

use super::fields;
use crate::cli::message::{Code, Failure, Message, Outcome, usage_error};
use crate::cli::options::{self, Opt, Options, Subcommand};
use crate::error::quoted;

pub(super) struct Form {
    pub subcommand: Subcommand,
    settings: Vec<Setting>,
    /// What the table is called in messages and in the command. It is never opened.
    pub table_name: String,
    pub table: Bytes,
}

struct Setting {
    flag: String,
    /// A switch has none.
    value: Option<String>,
    /// Whether the value is one that we suggested, and not one that was typed.
    is_literal: bool,
}

impl Form {
    pub fn parse(mut body: Bytes) -> Option<Self> {
        let head = body.split_to(memchr::memchr(b'\n', &body)? + 1);
        let form: Value = serde_json::from_slice(&head).ok()?;
        let mut settings = Vec::new();
        for setting in form["options"].as_array()? {
            settings.push(Setting {
                flag: setting["option"].as_str()?.to_owned(),
                value: setting["value"].as_str().map(str::to_owned),
                is_literal: setting["isLiteral"] == true,
            });
        }
        Some(Self {
            subcommand: form["subcommand"].as_str()?.parse().ok()?,
            settings,
            table_name: form["tableName"].as_str()?.to_owned(),
            table: body,
        })
    }

    pub fn options(&self) -> Outcome<Options> {
        let mut words = vec!["reckon".to_owned(), self.subcommand.to_string()];
        for Setting { flag, value, is_literal } in &self.settings {
            let Some(option) = Opt::with_flag(flag).filter(|it| it.declaration().label.is_some())
            else {
                return Err(Failure::input(
                    Code::UnknownOption,
                    format_args!("the page has no option {}", quoted(flag)),
                ));
            };
            words.push(match value {
                Some(value) if *is_literal => format!("{option}={value}"),
                Some(typed) => format!("{option}={}", fields::value(option, typed)?),
                None => option.to_string(),
            });
        }
        // No file is opened or written under these names. They are for the command that is shown.
        let has_no_chart = words.contains(&Opt::Each.to_string());
        if Opt::Chart.belongs_to(self.subcommand) && !has_no_chart {
            words.push(format!("{}=chart.svg", Opt::Chart));
        }
        if Opt::Report.belongs_to(self.subcommand) {
            words.push(format!("{}=report.html", Opt::Report));
        }
        words.insert(2, format!("./{}", self.table_name));

        let matches = options::command().try_get_matches_from(words).map_err(|error| {
            usage_error(&error).unwrap_or_else(|| Message::error(Code::InvalidOption, error.kind()))
        })?;
        let (_, matches) = matches.subcommand().expect("a subcommand is required");
        Ok(options::parse(self.subcommand, matches))
    }
}
