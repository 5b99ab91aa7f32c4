//! The parser's errors as messages.

use std::error::Error;
use std::num::ParseIntError;

use clap::error::{ContextKind, ErrorKind};

use super::code::Code;
use super::record::{Message, Suggestion};
use crate::cli::options::{Opt, Subcommand};
use crate::error::quoted;

/// Gives nothing unless the error is about one option. A request for help is not, for one.
pub(in crate::cli) fn usage_error(error: &clap::Error) -> Option<Message> {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let argument = context(ContextKind::InvalidArg)?;
    if error.kind() == ErrorKind::UnknownArgument {
        let usage = context(ContextKind::Usage).unwrap_or_default();
        let subcommand = usage.split_whitespace().find_map(|word| word.parse().ok());
        let known = Opt::with_flag(&argument);
        if let (Some(option), None) = (known, subcommand) {
            return Some(Message::invalid(option, "it must come after the subcommand"));
        }
        let text = format!("this command does not take {}", quoted(&argument));
        let mut message = Message::error(Code::UnknownOption, text);
        let spelt_alike = context(ContextKind::SuggestedArg).and_then(|it| Opt::with_flag(&it));
        if let Some(similar) = known.zip(subcommand).and_then(main_column).or(spelt_alike) {
            message = message.suggest(Suggestion::option(similar).when("that is what you meant"));
        }
        return Some(message);
    }

    // The argument is written with its placeholder: "--quota <QUOTA>".
    let option = Opt::with_flag(argument.split(' ').next()?)?;
    let value = context(ContextKind::InvalidValue).unwrap_or_default();
    let text = match (error.source(), context(ContextKind::ValidValue)) {
        (Some(cause), _) if cause.is::<ParseIntError>() => {
            format!("{} is not a whole number in the allowed range", quoted(&value))
        }
        (Some(cause), _) => cause.to_string(),
        (None, _) if error.kind() == ErrorKind::ArgumentConflict => {
            "it can be used only once".to_owned()
        }
        (None, Some(valid)) if !valid.is_empty() => {
            format!("{} is not one of: {valid}", quoted(&value))
        }
        (None, _) if error.kind() == ErrorKind::InvalidValue => "a value is missing".to_owned(),
        (None, _) => error.kind().to_string(),
    };
    let mut message = Message::invalid(option, text);
    let number = value.trim_end_matches('%');
    if option == Opt::Percentile && number.parse().is_ok_and(|it| (0.0..=100.0).contains(&it)) {
        let quantile = Suggestion::set(Opt::Quantiles, format_args!("{number}%"));
        message = message.suggest(quantile.to("find the value at that percentile"));
    }
    Some(message)
}

/// Each subcommand has its own flag for the column of numbers. If `given` is one of those, gives the
/// one for this subcommand.
fn main_column((given, subcommand): (Opt, Subcommand)) -> Option<Opt> {
    let columns = [
        (Subcommand::Power, Opt::WeightColumn),
        (Subcommand::Rank, Opt::Column),
        (Subcommand::Split, Opt::ContributionColumn),
    ];
    if !columns.iter().any(|&(_, option)| option == given) {
        return None;
    }
    columns.into_iter().find(|&(owner, _)| owner == subcommand).map(|(_, option)| option)
}
