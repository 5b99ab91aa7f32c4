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
use self::notices::{Circumstances, heard_in};
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Format, MAJORITY, Opt, Options};

use self::read::Input;
use super::{Context, locate};
use crate::cli::document::Answer;
use crate::cli::format::Source;
use crate::cli::table::{Origin, Places, Table};
use crate::cli::view::power::{Call, Calls, Case, Labels, Listing, PowerAnswer, ReportExtras};
use crate::power::NoticeReason;
use crate::proto::ComputePowerRequest;

pub(super) fn answer(
    options: &Options,
    table: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    let options = &with_a_quota(options, context.log);
    let Input { mut voters, mut places, titles } = match table {
        Some(source) => {
            let origin = Origin::new(&source.name, context.log);
            Table::with(source, options, origin, |table| read::from_table(table, context))?
        }
        None => read::from_lists(options)?,
    };
    let command = options.command_line();
    let options = &census::complete(&mut voters, options, places.as_ref(), context.log)?;
    let is_census = voters.is_census;
    let voters = changes::apply(voters, options, places.as_mut(), context.log)
        .map_err(|failure| locate::on_its_row(failure, places.as_ref(), &[]))?;

    let mut inquiry = Inquiry { options, voters, places, context, in_the_finding: Vec::new() };
    let mut cases = Vec::new();
    for place in 0..options.quota.len() {
        cases.push(inquiry.case(place)?);
    }

    if !options.spread.is_empty() {
        context.log.report(doubt_about_holdings(&cases[0]));
    }

    let mut warnings = context.log.warnings();
    warnings.retain(|warning| !inquiry.in_the_finding.contains(warning));

    let answer = PowerAnswer {
        is_census,
        rounded_to: options.round_to.clone(),
        cases,
        listing: Listing { is_whole: options.all, is_sorted: options.sort },
        title: options.title.clone(),
        notes: options.note.clone(),
        has_charts: options.chart.is_some(),
        report: options.report.is_some().then(|| ReportExtras { command, titles, warnings }),
    };
    if options.format == Some(Format::Csv) {
        for sentences in answer.together() {
            context.log.report(Message::note(Code::VotesTogether, sentences));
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

fn fairer_with_a_veto(quota: &str) -> Message {
    let text = format!("at {quota}, a plan that gives a member a veto would be clearly fairer");
    Message::note(Code::FairerWithVeto, text)
        .suggest(Suggestion::option(Opt::AllowVeto).to("propose that plan"))
}

/// The calls of one job.
struct Inquiry<'a> {
    options: &'a Options,
    voters: Changed,
    places: Option<Places>,
    context: &'a Context<'a>,
    /// The warnings that a report's finding gives in its own words.
    in_the_finding: Vec<Message>,
}

impl Inquiry<'_> {
    /// All that is asked about the quota at this place. The audits come first, since they are
    /// quick and may be refused.
    fn case(&mut self, place: usize) -> Outcome<Case> {
        let request = request::main(self.options, &self.voters.now, place)?;
        let mut heard = Vec::new();
        let mut earlier = None;
        if let Some(voters) = &self.voters.earlier {
            let call = self.call(request::earlier(self.options, voters, place, &request))?;
            heard.extend(heard_in(&call.reply, Some("under the present plan")));
            earlier = Some(call);
        }
        let mut compared = None;
        if let Some(weights) = self.voters.now.compared_at(place) {
            request::check_quota_fits_both(&request, weights)?;
            let call = self.call(request::audit(&request, weights))?;
            heard.extend(heard_in(&call.reply, Some("under the compared plan")));
            compared = Some(call);
        }
        let main = self.call(request)?;
        heard.extend(heard_in(&main.reply, None));
        let with_veto = if self.options.no_veto {
            None
        } else {
            veto::fairer_plan(&main, self.context.connection)?
        };
        if with_veto.is_some() {
            self.context.log.report(fairer_with_a_veto(&self.options.quota[place]));
        }

        let labels = Labels {
            colours: self.voters.now.colours.clone(),
            rule_titles: self.options.rule_names(),
        };
        let case = Case::new(Calls { main, earlier, compared, with_veto }, labels);
        let circumstances = Circumstances {
            case: &case,
            has_other_quotas: self.options.quota.len() > 1,
            total_votes: self.options.total_votes,
        };
        for each in heard {
            let warning = each.as_warning(&circumstances);
            if each.is(NoticeReason::PlanGivesVeto) || each.is(NoticeReason::ToleranceNotMet) {
                self.in_the_finding.push(warning.clone());
            }
            self.context.log.report(warning);
        }
        for mut warning in case.warnings() {
            if circumstances.has_other_quotas {
                warning = warning.in_context(format_args!("at {}", case.quota_as_written()));
            }
            self.context.log.report(warning);
        }
        Ok(case)
    }

    fn call(&self, request: ComputePowerRequest) -> Outcome<Call> {
        let names = &self.voters.now.names;
        let called = self.context.connection.call(&request);
        let mut reply = called.map_err(|failure| match failure {
            Failure::Input(mut error) if error.code == Code::TooCostly => {
                error.suggestions.extend(rounding::remedy(&request));
                Failure::Input(error)
            }
            Failure::Field(field)
                if field.conflicts_with.is_none()
                    && field.problem.contains("veto")
                    && !self.options.no_veto =>
            {
                let allow = Suggestion::option(Opt::AllowVeto).to("accept a plan with a veto");
                Message::error(Code::InvalidValue, field.problem).suggest(allow).into()
            }
            other => locate::on_its_row(other, self.places.as_ref(), names),
        })?;
        for (voter, name) in reply.voters.iter_mut().zip(names) {
            voter.name.clone_from(name);
        }
        Ok(Call { request, reply })
    }
}
