//! The parser's errors as messages.

use std::error::Error;
use std::num::ParseIntError;

use clap::error::{ContextKind, ErrorKind};

use super::code::Code;
use super::record::{Message, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

/// Gives nothing unless the error is about one option. A request for help is not, for one.
pub(in crate::cli) fn usage_error(error: &clap::Error) -> Option<Message> {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let argument = context(ContextKind::InvalidArg)?;
    if error.kind() == ErrorKind::UnknownArgument {
        let text = format!("this command does not take {}", quoted(&argument));
        let mut message = Message::error(Code::UnknownOption, text);
        if let Some(similar) = context(ContextKind::SuggestedArg).and_then(|it| Opt::with_flag(&it))
        {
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
    Some(Message::invalid(option, text))
}
