//! Errors, warnings and notes, as data. A front end decides how they look.

mod code;
mod failure;
mod log;
mod record;
mod usage;

pub(super) use self::code::{Code, Severity};
pub(super) use self::failure::{Failure, Outcome, WrongField};
pub(super) use self::log::Log;
pub(super) use self::record::{Message, Step, Suggestion};
pub(super) use self::usage::usage_error;
