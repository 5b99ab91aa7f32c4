//! The client's options. Each is declared once, in [`list`], and other code names it by its [`Opt`].

mod command;
mod condition;
mod declaration;
mod help;
mod list;
mod queries;
mod values;

pub(super) use self::command::{command, parse};
pub(super) use self::condition::{Condition, Relation};
pub(super) use self::declaration::{Arity, Subcommand};
pub(super) use self::list::{Opt, Options, READING_TABLES};
pub(super) use self::values::{
    Action, Assignment, Clause, Delimiter, Format, Lines, MAJORITY, Mark,
};
