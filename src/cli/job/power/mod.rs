//! Each voter's power: read the voters, change them as asked, and call once for each quota and plan.

mod changes;
mod join;
mod no_veto;
mod notices;
mod options;
mod read;
mod request;
mod rounding;
mod voters;

use self::changes::Changed;
use self::notices::{Circumstances, heard_in};
pub(in crate::cli) use self::options::PowerOptions;
use self::read::Input;
use super::{Context, locate};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::document::Answer;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::{Places, Source};
use crate::cli::render::Format;
use crate::cli::view::power::{Call, Calls, Case, Labels, Listing, PowerAnswer, ReportExtras};
use crate::power::NoticeReason;
use crate::proto::ComputePowerRequest;

pub(super) fn answer(
    options: &PowerOptions,
    table: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    let Input { voters, mut places, titles } = match table {
        Some(source) => read::from_table(options, source, context)?,
        None => read::from_lists(options)?,
    };
    let voters = changes::apply(voters, &options.changes, places.as_mut(), context.diagnostics)
        .map_err(|failure| locate::on_its_row(failure, places.as_ref(), &[]))?;

    let mut inquiry = Inquiry { options, voters, places, context, in_the_finding: Vec::new() };
    let mut cases = Vec::new();
    for place in 0..options.rules.quota.len() {
        cases.push(inquiry.case(place)?);
    }

    if !options.changes.spread.is_empty() {
        context.diagnostics.report(doubt_about_holdings(&cases[0]));
    }

    let mut warnings = context.diagnostics.warnings();
    warnings.retain(|warning| !inquiry.in_the_finding.contains(warning));
    let job = context.job;
    let showing = &options.showing;
    let answer = PowerAnswer {
        rounded_to: options.changes.round_to.clone(),
        cases,
        listing: Listing { is_whole: showing.all, is_sorted: showing.sort },
        title: showing.title.clone(),
        notes: showing.note.clone(),
        has_charts: job.files.chart,
        report: job.files.report.then(|| ReportExtras {
            command: job.command.clone(),
            titles,
            warnings,
        }),
    };
    if job.format == Format::Csv {
        for sentences in answer.together() {
            context.diagnostics.report(Diagnostic::note(sentences));
        }
    }
    Ok(Box::new(answer))
}

/// Banzhaf power has no limit as a float is spread thinner, where Shapley-Shubik has one.
fn doubt_about_holdings(case: &Case) -> Diagnostic {
    let cause = "the Banzhaf power of the large holders depends much on the size of the small \
        holdings, which is only assumed; the Shapley-Shubik index hardly does";
    if case.has_shapley_shubik() {
        return Diagnostic::note(cause);
    }
    Diagnostic::warning(cause).remedy(Remedy::give("--shapley-shubik").to("see it"))
}

/// The calls of one job.
struct Inquiry<'a> {
    options: &'a PowerOptions,
    voters: Changed,
    places: Option<Places>,
    context: &'a Context<'a>,
    /// The warnings that a report's finding gives in its own words.
    in_the_finding: Vec<Diagnostic>,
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
            let call = self.call(request::audit(&request, weights))?;
            heard.extend(heard_in(&call.reply, Some("under the compared plan")));
            compared = Some(call);
        }
        let main = self.call(request)?;
        heard.extend(heard_in(&main.reply, None));
        let way_out = no_veto::find(&main, self.context.connection)?;
        let (no_veto, remedy) = way_out.map(|way| (way.call, way.remedy)).unzip();

        let labels = Labels {
            colours: self.voters.now.colours.clone(),
            rule_titles: self.options.rules.further_titles(),
        };
        let case = Case::new(Calls { main, earlier, compared, no_veto }, labels);
        let circumstances = Circumstances {
            case: &case,
            has_other_quotas: self.options.rules.quota.len() > 1,
            total_votes: self.options.fairness.total_votes,
            no_veto: remedy,
        };
        for each in heard {
            let warning = each.as_warning(&circumstances);
            if each.is(NoticeReason::PlanGivesVeto) || each.is(NoticeReason::ToleranceNotMet) {
                self.in_the_finding.push(warning.clone());
            }
            self.context.diagnostics.report(warning);
        }
        for mut warning in case.warnings() {
            if circumstances.has_other_quotas {
                warning = warning.about(format_args!("at {}", case.quota_as_written()));
            }
            self.context.diagnostics.report(warning);
        }
        Ok(case)
    }

    fn call(&self, request: ComputePowerRequest) -> Outcome<Call> {
        let names = &self.voters.now.names;
        let called = self.context.connection.call(&request);
        let mut reply = called.map_err(|failure| match failure {
            Failure::TooCostly(mut error) => {
                error.remedies.extend(rounding::remedy(&request));
                Failure::TooCostly(error)
            }
            other => locate::on_its_row(other, self.places.as_ref(), names),
        })?;
        for (voter, name) in reply.voters.iter_mut().zip(names) {
            voter.name.clone_from(name);
        }
        Ok(Call { request, reply })
    }
}
