//! Each voter's power: read the voters, change them as asked, and call once for each quota and plan.

mod census;
mod changes;
mod columns;
mod join;
mod notices;
mod read;
mod request;
mod rounding;
mod veto;
mod voters;

use self::changes::Changed;
use self::notices::warnings_in;
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Format, MAJORITY, Opt, Options};

use self::read::Input;
use super::{Context, locate};
use crate::cli::document::Answer;
use crate::cli::format::Source;
use crate::cli::table::{Origin, Places, Table};
use crate::cli::text::listed;
use crate::cli::view::power::{
    Call, Calls, Case, Headers, Labels, Listing, PowerAnswer, ReportExtras,
};
use crate::proto::ComputePowerRequest;

pub(super) fn answer(
    options: &Options,
    table: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    let options = &with_a_quota(options, context.log);
    let Input { mut voters, mut places, headers } = match table {
        Some(source) => {
            let origin = Origin::new(&source.name, context.log);
            Table::with(source, options, origin, |table| read::from_table(table, context))?
        }
        None => read::from_lists(options)?,
    };
    let command = options.command_line();
    let options = &census::complete(&mut voters, options, places.as_ref(), context.log)?;
    let voters = changes::apply(voters, options, places.as_mut(), context.log)
        .map_err(|failure| locate::on_its_row(failure, places.as_ref(), &[]))?;

    let mut inquiry = Inquiry { options, voters, places, headers, context, messages: Vec::new() };
    let mut cases = Vec::new();
    for place in 0..options.quota.len() {
        cases.push(inquiry.case(place)?);
    }

    inquiry.report_messages();
    if !options.spread.is_empty() {
        context.log.report(doubt_about_holdings(&cases[0]));
    }

    let mut warnings = context.log.warnings();
    // A report's finding gives these in its own words.
    warnings
        .retain(|warning| ![Code::PlanGivesVeto, Code::ToleranceNotMet].contains(&warning.code));

    let answer = PowerAnswer {
        rounded_to: options.round_to.clone(),
        cases,
        listing: Listing { is_whole: options.all, is_sorted: options.sort },
        title: options.title.clone(),
        notes: options.note.clone(),
        has_charts: options.chart.is_some(),
        report: options.report.is_some().then_some(ReportExtras { command, warnings }),
    };
    if options.format == Some(Format::Csv) {
        for note in answer.notes_for_csv() {
            context.log.report(note);
        }
    }
    Ok(Box::new(answer))
}

fn with_a_quota(options: &Options, log: &Log) -> Options {
    let mut options = options.clone();
    if options.quota.is_empty() {
        options.quota.push(MAJORITY.to_owned());
        let text = "no quota was given, so a motion needs more than half of the votes";
        let other = Suggestion::set(Opt::Quota, "2/3").to("set another quota, such as two thirds");
        log.report(Message::note(Code::DefaultUsed, text).suggest(other));
    }
    options
}

/// Banzhaf power has no limit as a float is spread thinner, where Shapley-Shubik has one.
fn doubt_about_holdings(case: &Case) -> Message {
    let cause = "the Banzhaf power of the large holders depends much on the size of the small \
        holdings, which is only assumed; the Shapley-Shubik index hardly does";
    if case.has_shapley_shubik() {
        return Message::note(Code::SpreadAssumed, cause);
    }
    Message::warning(Code::SpreadAssumed, cause)
        .suggest(Suggestion::option(Opt::ShapleyShubik).to("show the Shapley-Shubik index"))
}

fn fairer_with_a_veto() -> Message {
    Message::note(Code::FairerWithVeto, "a plan that gives a member a veto would be clearly fairer")
        .suggest(Suggestion::option(Opt::AllowVeto).to("propose that plan"))
}

/// The calls of one job.
struct Inquiry<'a> {
    options: &'a Options,
    voters: Changed,
    places: Option<Places>,
    context: &'a Context<'a>,
    headers: Headers,
    /// Each message, with the quotas at which it holds.
    messages: Vec<(Message, Vec<&'a str>)>,
}

impl Inquiry<'_> {
    /// All that is asked about the quota at this place. The audits come first, since they are
    /// quick and may be refused.
    fn case(&mut self, place: usize) -> Outcome<Case> {
        let request = request::main(self.options, &self.voters.now, place)?;
        let mut warnings = Vec::new();
        let mut earlier = None;
        if let Some(voters) = &self.voters.earlier {
            let call = self.call(request::earlier(self.options, voters, place, &request))?;
            warnings.extend(warnings_in(&call.reply, Some("before the change")));
            earlier = Some(call);
        }
        let mut compared = None;
        if let Some(weights) = self.voters.now.compared_at(place) {
            request::check_quota_fits_both(&request, weights)?;
            let call = self.call(request::audit(&request, weights))?;
            warnings.extend(warnings_in(&call.reply, Some("under the compared plan")));
            compared = Some(call);
        }
        let main = self.call(request)?;
        warnings.extend(warnings_in(&main.reply, None));
        let with_veto = if self.options.no_veto {
            None
        } else {
            veto::fairer_plan(&main, self.context.connection)?
        };
        if with_veto.is_some() {
            self.note(fairer_with_a_veto(), place);
        }

        let labels = Labels {
            colours: self.voters.now.colours.clone(),
            rule_names: self.options.rule_names(),
            headers: self.headers.clone(),
            is_census: self.voters.now.is_census,
        };
        let case = Case::new(Calls { main, earlier, compared, with_veto }, labels);
        for warning in warnings {
            self.note(warning.as_message(&case, self.options.total_votes), place);
        }
        for warning in case.warnings() {
            self.note(warning, place);
        }
        Ok(case)
    }

    fn note(&mut self, message: Message, place: usize) {
        let quota = self.options.quota[place].as_str();
        match self.messages.iter_mut().find(|(known, _)| *known == message) {
            Some((_, quotas)) => quotas.push(quota),
            None => self.messages.push((message, vec![quota])),
        }
    }

    /// Reports each message once. It names its quotas unless it holds at them all.
    fn report_messages(self) {
        for (mut message, quotas) in self.messages {
            if quotas.len() < self.options.quota.len() {
                let at = format!("at {}", listed(&quotas));
                let context = Vec::from_iter([at].into_iter().chain(message.context));
                message.context = Some(context.join(", "));
            }
            self.context.log.report(message);
        }
    }

    fn call(&self, request: ComputePowerRequest) -> Outcome<Call> {
        let names = &self.voters.now.names;
        let called = self.context.connection.call(&request);
        let mut reply = called.map_err(|failure| match failure {
            Failure::Input(mut error) if error.code == Code::TooCostly => {
                error.suggestions.extend(rounding::suggestion(&request));
                Failure::Input(error)
            }
            Failure::Field(field) if veto::is_unavoidable(&field) => {
                veto::refusal(field, &request, &self.voters.now, self.options).into()
            }
            Failure::Field(field)
                if field.path == "fairness.tolerance"
                    && field.conflicts_with.as_deref() == Some("quota") =>
            {
                request::ask_for_a_share(&request, self.voters.now.is_census).into()
            }
            other => locate::on_its_row(other, self.places.as_ref(), names),
        })?;
        for (voter, name) in reply.voters.iter_mut().zip(names) {
            voter.name.clone_from(name);
        }
        Ok(Call { request, reply })
    }
}
