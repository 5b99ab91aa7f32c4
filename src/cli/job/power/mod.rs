//! Each voter's power: read the voters, change them as asked, and call once for each quota and plan.

mod changes;
mod options;
mod read;
mod request;
mod voters;

use self::changes::Changed;
pub(in crate::cli) use self::options::PowerOptions;
use super::{Context, locate};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::document::Answer;
use crate::cli::failure::Outcome;
use crate::cli::input::{Places, Source};
use crate::cli::view::power::{Call, Calls, Case, PowerAnswer};
use crate::power::NoticeReason;
use crate::proto::{ComputePowerRequest, Notice};

pub(super) fn answer(
    options: &PowerOptions,
    table: Option<Source>,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    let (voters, places) = match table {
        Some(source) => {
            let (voters, places) = read::from_table(options, source, context)?;
            (voters, Some(places))
        }
        None => (read::from_lists(options)?, None),
    };
    let voters = changes::apply(voters, &options.changes, context.diagnostics)
        .map_err(|failure| locate::on_its_row(failure, places.as_ref(), &[]))?;

    let inquiry = Inquiry { options, voters, places, context };
    let mut cases = Vec::new();
    for place in 0..options.rules.quota.len() {
        cases.push(inquiry.case(place)?);
    }

    let job = context.job;
    Ok(Box::new(PowerAnswer {
        cases,
        lists_all: options.showing.all,
        title: options.showing.title.clone(),
        has_charts: job.files.chart,
        report_command: job.files.report.then(|| job.command.clone()),
        warnings: context.diagnostics.warnings(),
    }))
}

/// The calls of one job.
struct Inquiry<'a> {
    options: &'a PowerOptions,
    voters: Changed,
    places: Option<Places>,
    context: &'a Context<'a>,
}

impl Inquiry<'_> {
    /// All that is asked about the quota at this place. The audits come first, since they are
    /// quick and may be refused.
    fn case(&self, place: usize) -> Outcome<Case> {
        let request = request::present(self.options, &self.voters.now, place)?;
        let mut earlier = None;
        if let Some(voters) = &self.voters.earlier {
            let audit = request::earlier(self.options, voters, place, &request);
            earlier = Some(self.call(audit, Some("before the change"))?);
        }
        let mut compared = None;
        if let Some(weights) = self.voters.now.compared_at(place) {
            let audit = request::audit(&request, weights);
            compared = Some(self.call(audit, Some("under the compared plan"))?);
        }
        let present = self.call(request, None)?;

        let case = Case::new(Calls { present, earlier, compared });
        if let Some(warning) = case.shifted_quota() {
            self.context.diagnostics.report(warning);
        }
        Ok(case)
    }

    /// `plan` says which plan the call is about, if not the present one.
    fn call(&self, request: ComputePowerRequest, plan: Option<&str>) -> Outcome<Call> {
        let names = &self.voters.now.names;
        let called = self.context.connection.call(&request);
        let mut reply =
            called.map_err(|failure| locate::on_its_row(failure, self.places.as_ref(), names))?;
        for (voter, name) in reply.voters.iter_mut().zip(names) {
            voter.name.clone_from(name);
        }
        let call = Call { request, reply };
        self.pass_on_warnings(&call, plan);
        Ok(call)
    }

    fn pass_on_warnings(&self, call: &Call, plan: Option<&str>) {
        let mut about = Vec::new();
        if self.options.rules.quota.len() > 1 {
            about.push(format!("at {}", call.request.quota));
        }
        if let Some(plan) = plan {
            about.push(plan.to_owned());
        }
        for (place, sentence) in call.reply.warnings.iter().enumerate() {
            let mut warning = Diagnostic::warning(sentence);
            if !about.is_empty() {
                warning = warning.about(about.join(", "));
            }
            // A server before revision 3 sends no notices.
            if let Some(notice) = call.reply.notices.get(place) {
                warning.remedies = remedies(notice);
            }
            self.context.diagnostics.report(warning);
        }
    }
}

fn remedies(notice: &Notice) -> Vec<Remedy> {
    if notice.reason == NoticeReason::ToleranceNotMet.as_str() {
        return vec![
            Remedy::give("--within").to("allow a larger deviation"),
            Remedy::give("--total-votes").to("raise the ceiling"),
        ];
    }
    Vec::new()
}
