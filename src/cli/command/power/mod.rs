//! `reckon power`.

mod body;
mod flags;
mod request;

use self::body::Body;
pub(in crate::cli) use self::flags::Arguments;
use super::{Context, contest, hold_back, keep_inputs, locate};
use crate::cli::client::Client;
use crate::cli::console;
use crate::cli::failure::{Outcome, with_flags};
use crate::cli::render::{self, svg};
use crate::cli::view::power::{PowerView, charts};

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::power(arguments.file.as_deref(), context.for_contest()?);
    }
    keep_inputs(arguments.chart.as_deref(), &[arguments.file.as_deref()])?;
    let body = Body::read(arguments, context)?;
    let mut request = request::request(arguments, &body)?;
    let located = |failure| locate(body.roster.as_ref(), failure);
    let names = hold_back(&mut request.names, request.weights.len());
    let mut reply = context.connection.call(Client::compute_power, &request).map_err(located)?;
    reply.voters.iter_mut().zip(names).for_each(|(voter, name)| voter.name = name);

    reply.warnings.iter().map(|warning| with_flags(warning)).for_each(console::warning);
    let view = PowerView::new(&request, &reply, arguments.all);
    let drawn = arguments.chart.as_ref().map_or(Ok(()), |path| svg::save(path, &charts(&view)));
    render::print(&view.document(), context.format).and(drawn)
}
