//! The report, for a board member with ten minutes and no mathematics.
//!
//! Its first page has the finding and the schedule to adopt. Each quota then has a section, and what
//! only an expert needs is in the appendix.

mod appendix;
mod finding;
mod key_figures;
mod schedule;
mod tables;

use super::answer::{PowerAnswer, ReportExtras};
use super::plan::Which;
use super::{Case, Listing, charts, coalitions, groups, roles, summary};
use crate::cli::document::Table;
use crate::cli::document::report::{Part, Report, Section};

/// These take some ten pages. The CSV has all that were listed.
const MAX_COALITIONS: usize = 500;

/// A body with more rows than this is listed only once, largest first.
const MAX_ROWS_TO_REPEAT: usize = 40;

/// The members of such a body who are shown again under each quota.
const LARGEST: usize = 15;

/// What every section is written from.
#[derive(Clone, Copy)]
struct Subject<'a> {
    cases: &'a [Case],
    listing: Listing,
    is_large: bool,
}

pub(super) fn report<'a>(answer: &'a PowerAnswer, extras: &'a ReportExtras) -> Report<'a> {
    let cases = answer.cases.as_slice();
    let is_large = cases[0].rows() > MAX_ROWS_TO_REPEAT;
    let listing = Listing { is_sorted: answer.listing.is_sorted || is_large, ..answer.listing };
    let subject = Subject { cases, listing, is_large };

    let mut sections = vec![Section::new("Finding", finding::parts(cases))];
    sections.extend(Section::of_warnings(&extras.warnings));
    let has_schedule = cases.iter().any(|case| case.plan(Which::Proposed).is_some());
    if has_schedule {
        sections.push(Section::new("The schedule to adopt", schedule::parts(subject)));
    }
    sections.extend(cases.iter().map(|case| at_quota(subject, case)));
    if is_large && !has_schedule {
        let parts = subject.listed(&cases[0], tables::every_member(cases));
        sections.push(Section::new("Every member", parts));
    }
    sections.push(appendix::section(subject, &extras.command));

    let title = answer.title.clone().unwrap_or_else(|| "Voting power".to_owned());
    Report { title, notes: answer.notes.clone(), sections }
}

/// The paragraphs that open the report, less its small print.
pub(super) fn finding_in_words(cases: &[Case]) -> Vec<String> {
    let words = |part| match part {
        Part::Lead(text) | Part::Alert(text) | Part::Paragraph(text) => Some(text),
        _ => None,
    };
    finding::parts(cases).into_iter().filter_map(words).collect()
}

fn at_quota<'a>(subject: Subject<'a>, case: &'a Case) -> Section<'a> {
    let mut parts = Vec::new();
    for plan in &case.plans {
        let name = format!("The {} plan", plan.which.name());
        let mut sentences = roles::of_named_plan(case, plan, &name);
        if case.goal().is_none() {
            sentences.extend(roles::nakamoto(case, plan));
        }
        if matches!(plan.which, Which::Proposed | Which::WithVeto) {
            sentences.extend(summary::proof(case, plan));
        }
        if !sentences.is_empty() {
            parts.push(Part::Paragraph(sentences.join(" ")));
        }
    }
    parts.push(Part::Table(key_figures::table(case)));
    parts.extend(charts::for_report(case, subject.listing.is_sorted).into_iter().map(Part::Chart));

    // A large body with no schedule has all these figures in its one list.
    if !subject.is_large || case.plan(Which::Proposed).is_some() {
        parts.push(Part::Subheading(format!("Power against {}", case.yardstick())));
        parts.extend(subject.repeated(case, tables::power(case)));
        let is_only_proportional = case.plans.iter().all(|plan| plan.which == Which::Proportional);
        if case.has_populations() && !is_only_proportional {
            parts.push(Part::Subheading("Votes against population share".to_owned()));
            parts.extend(subject.repeated(case, tables::votes(case)));
        }
    }
    if !case.reply.blocs.is_empty() {
        parts.push(Part::Subheading("The blocs, each voting as one".to_owned()));
        parts.push(Part::Table(groups::blocs(case)));
    }
    if let Some(mut table) = coalitions::table(case) {
        parts.push(Part::Subheading("Who can govern".to_owned()));
        parts.extend(coalitions::together(case).map(|it| Part::Paragraph(it.join(" "))));
        parts.extend(coalitions::count(case).map(Part::Paragraph));
        if table.rows > MAX_COALITIONS {
            table.rows = MAX_COALITIONS;
            parts.push(Part::Remark(format!(
                "The report has room for the smallest {MAX_COALITIONS}."
            )));
        }
        if table.rows > 0 {
            parts.push(Part::Table(table));
        }
    }
    Section::new(format!("At a quota of {}", case.quota_as_written()), parts)
}

impl Subject<'_> {
    /// A table that each quota has. That of a large body has only the largest members.
    fn repeated<'t>(self, case: &Case, mut table: Table<'t>) -> Vec<Part<'t>> {
        if !self.is_large {
            return self.listed(case, table);
        }
        table.listed = Some(case.largest_first()[..LARGEST].to_vec());
        let remark = format!("These are the largest {LARGEST} of {} rows.", case.rows());
        vec![Part::Table(table), Part::Remark(remark)]
    }

    /// A table of voters in the report's order, and how to read it.
    fn listed<'t>(self, case: &Case, mut table: Table<'t>) -> Vec<Part<'t>> {
        let cut = self.listing.arrange_and_cut(case, &mut table);
        let mut remarks = Vec::from_iter(cut.map(|cut| cut.text + "."));
        if case.request.headcounts.iter().any(|&members| members > 1) {
            remarks.push(
                "Where a row has several members, its votes and shares are those of each."
                    .to_owned(),
            );
        }
        if case.has_outsider() {
            remarks.push(
                "Shares, power and deviations are among the members with a population.".to_owned(),
            );
        }
        let mut parts = vec![Part::Table(table)];
        if !remarks.is_empty() {
            parts.push(Part::Remark(remarks.join(" ")));
        }
        parts
    }
}
