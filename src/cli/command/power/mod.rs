//! `reckon power`.

mod body;
mod flags;
mod politics;
mod request;

use std::path::PathBuf;

use self::body::Body;
pub(in crate::cli) use self::flags::Arguments;
use super::{Context, contest, hold_back, keep_inputs, locate};
use crate::cli::client::Client;
use crate::cli::console;
use crate::cli::document::Report;
use crate::cli::failure::{Outcome, with_flags};
use crate::cli::input::Roster;
use crate::cli::render::{self, html, svg};
use crate::cli::view::power::{self as view, Answer, Case, PowerView};
use crate::proto::{ComputePowerRequest, Plan};

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::power(arguments.file.as_deref(), context.for_contest()?);
    }
    keep_inputs(arguments.chart.as_deref(), &[arguments.file.as_deref()])?;
    keep_inputs(arguments.report.as_deref(), &[arguments.file.as_deref()])?;
    let body = Body::read(arguments, context)?;
    let places = body.roster.as_ref().map(Roster::places);
    let first = request::request(arguments, &body)?;
    let ask = |mut request: ComputePowerRequest| -> Outcome<Answer> {
        let names = hold_back(&mut request.names, request.weights.len());
        let called = context.connection.call(Client::compute_power, &request);
        let mut reply = called.map_err(|failure| locate(places.as_ref(), &body.names, failure))?;
        reply.voters.iter_mut().zip(names).for_each(|(voter, name)| voter.name = name);
        let place = if arguments.quota.len() > 1 {
            format!("at {}: ", request.quota)
        } else {
            String::new()
        };
        reply
            .warnings
            .iter()
            .for_each(|warning| console::warning(place.clone() + &with_flags(warning)));
        Ok(Answer { request, reply })
    };
    let case = |(i, quota): (usize, &String)| {
        let weights = body.weights.get(i).unwrap_or(&body.weights[0]).clone();
        let request = ComputePowerRequest { quota: quota.clone(), weights, ..first.clone() };
        let (request, before) = arguments.politics.apply(request, &body)?;
        let before =
            before.map(|before| ask(request::audit(&before, &before.weights))).transpose()?;
        let compared = body.compared.get(i).or(body.compared.first());
        let compared =
            compared.map(|weights| ask(request::audit(&request, weights))).transpose()?;
        let present = ask(request)?;
        let plan = present.reply.plans.first().filter(|_| arguments.report.is_some());
        let in_full = |plan: &Plan| {
            ask(ComputePowerRequest {
                quota: plan.quota.clone(),
                ..request::audit(&present.request, &plan.weights)
            })
        };
        Ok(Case {
            proposed: plan.map(in_full).transpose()?,
            before: before.map(|before| before.padded_to(&present)),
            present,
            compared,
        })
    };
    let cases: Vec<_> = arguments.quota.iter().enumerate().map(case).collect::<Outcome<_>>()?;

    let views: Vec<_> = cases.iter().map(|case| PowerView::new(case, arguments.all)).collect();
    views.iter().filter_map(PowerView::shifted_quota).for_each(console::warning);
    let draw = |path: &PathBuf| {
        let mut charts: Vec<_> = views.iter().flat_map(view::charts).collect();
        charts[0].captions.splice(..0, arguments.title.clone());
        render::save(path, svg::draw(&charts))
    };
    let drawn = arguments.chart.as_ref().map_or(Ok(()), draw);
    let write = |path: &PathBuf| render::save(path, html::write(&report(arguments, &views)));
    let written = arguments.report.as_ref().map_or(Ok(()), write);
    render::print(&view::document(&views), context.format).and(drawn).and(written)
}

fn report<'a>(arguments: &Arguments, views: &'a [PowerView]) -> Report<'a> {
    let quote = |word: std::ffi::OsString| {
        shlex::try_quote(&word.to_string_lossy()).unwrap_or_default().into_owned()
    };
    let words: Vec<_> = std::env::args_os().skip(1).map(quote).collect();
    Report {
        title: arguments.title.clone().unwrap_or_else(|| "Voting power".to_owned()),
        sections: view::sections(views, console::warnings()),
        command: format!("reckon {}", words.join(" ")),
    }
}
