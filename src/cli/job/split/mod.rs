//! Money: a payment divided, or a group settled up.

mod payment;
mod questions;
mod settle;

use super::Context;
use crate::cli::document::Answer;
use crate::cli::format::Source;
use crate::cli::message::Outcome;
use crate::cli::options::{Opt, Options};
use crate::error::one_each_or_none;

pub(super) fn answer(
    options: &Options,
    source: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    one_each_or_none(Opt::Names, options.names.len(), options.contributions.len())?;
    one_each_or_none(Opt::Portions, options.portions.len(), options.contributions.len())?;
    if options.payment.is_none() {
        return Ok(Box::new(settle::answer(options, source, context)?));
    }

    Ok(Box::new(payment::answer(options, source, context)?))
}
