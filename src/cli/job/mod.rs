//! The steps of each subcommand, from its options to its answer.

mod checks;
mod context;
mod filtered;
mod locate;
mod power;
pub(super) mod rank;
mod split;

pub(super) use self::checks::check;
use self::context::Context;
pub(super) use self::context::{Sources, Tables};
use super::client::Connection;
use super::document::Answer;
use crate::cli::message::{Code, Failure, Log, Outcome};
use crate::cli::options::{Options, Subcommand};

/// The options must have passed [`check`].
pub(super) fn answer(
    options: &Options,
    mut sources: Sources,
    connection: &Connection,
    log: &Log,
) -> Outcome<Box<dyn Answer>> {
    let context = Context { options, connection, log };
    let answer = match options.subcommand {
        Subcommand::Power => power::answer(options, sources.tables.next().transpose()?, &context),
        Subcommand::Rank => rank::answer(options, sources, &context),
        Subcommand::Split => split::answer(options, sources.tables.next().transpose()?, &context),
        Subcommand::Web => Err(Failure::input(Code::InvalidRequest, "the page is no job")),
    };
    let answer = answer.map_err(|failure| locate::on_its_option(failure, options))?;
    Ok(filtered::with_filters_on_charts(answer, options))
}
