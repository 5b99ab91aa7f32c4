//! Money: a payment divided, or a group settled up.

mod doubts;
pub(in crate::cli) mod options;
mod payment;
mod settle;

pub(in crate::cli) use self::options::SplitOptions;
use super::Context;
use crate::cli::document::Answer;
use crate::cli::failure::Outcome;
use crate::cli::input::{Source, Table};
use crate::error::one_each_or_none;

pub(super) fn answer(
    options: &SplitOptions,
    source: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    one_each_or_none("--names", options.names.len(), options.contributions.len())?;
    one_each_or_none("--portions", options.portions.len(), options.contributions.len())?;
    if options.settle {
        return Ok(Box::new(settle::answer(options, source, context)?));
    }
    let table = match source {
        Some(source) => Some(Table::open(source, &context.job.tables, &options.named_titles())?),
        None => None,
    };
    Ok(Box::new(payment::answer(options, table, context)?))
}
