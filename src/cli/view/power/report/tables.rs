//! The report's tables of members, each narrow enough to read.

use super::Subject;
use crate::cli::document::{Cell, Summed, Table};
use crate::cli::text::capitalised;
use crate::cli::view::power::plan::{Plan, sum};
use crate::cli::view::power::{Case, voters};

/// A title from the input, as a heading of ours would be written, or else the usual one.
fn title(given: Option<&String>, usual: &str) -> String {
    given.map_or(usual.to_owned(), |given| capitalised(&given.replace('_', " ")))
}

impl<'a> Subject<'a> {
    /// A table with a row for each of the case's, and their names.
    pub(super) fn named_rows(self, case: &'a Case) -> Table<'a> {
        let name = |row: usize| match case.members(row) {
            1 => case.name(row),
            members => format!("{} ({members}\u{a0}members)", case.name(row)).into(),
        };
        let mut table = Table::new(case.rows());
        table.headcounts = &case.request.headcounts;
        table
            .add(move |row| Cell::Text(name(row)))
            .title(title(self.titles.names.as_ref(), "Member"));
        table
    }

    fn votes_title(self) -> String {
        title(self.titles.votes.as_ref(), "Votes")
    }
}

/// Each member's power under each plan, beside what it is compared with.
pub(super) fn power<'a>(subject: Subject<'a>, case: &'a Case) -> Table<'a> {
    let mut table = subject.named_rows(case);
    add_target(&mut table, case);
    for plan in &case.plans {
        let start = table.columns.len();
        // With populations the votes have a table of their own.
        if !case.has_populations() && case.has_own_votes(plan) {
            add_votes(subject, &mut table, case, plan);
        }
        add_power(&mut table, case, plan);
        if case.plans.len() > 1 {
            table.head_columns_from(start, plan.which.heading());
        }
    }
    table
}

/// Each member's votes under each plan, and how far their share is from that of its people.
pub(super) fn votes<'a>(subject: Subject<'a>, case: &'a Case) -> Table<'a> {
    let mut table = subject.named_rows(case);
    table.columns[0].footer("Total");
    add_populations(subject, &mut table, case);
    for plan in case.plans.iter().filter(|plan| case.has_own_votes(plan)) {
        let start = table.columns.len();
        let votes = table.add(|row| Cell::exact(&plan.voters[row].votes));
        votes.title("Votes").footer(&plan.total_votes);
        let deviations = case.vote_deviations(plan);
        table.add(move |row| Cell::deviation(deviations[row])).title("Deviation");
        if case.plans.len() > 1 {
            table.head_columns_from(start, plan.which.heading());
        }
    }
    table
}

/// The one list of a large body, with every quota and plan.
pub(super) fn every_member(subject: Subject<'_>) -> Table<'_> {
    let cases = subject.cases;
    let first = &cases[0];
    let mut table = subject.named_rows(first);
    add_target(&mut table, first);
    add_votes(subject, &mut table, first, first.main());
    for case in cases {
        for plan in &case.plans {
            let start = table.columns.len();
            let has_first_votes =
                case.is_main(plan) && case.request.weights == first.request.weights;
            if !has_first_votes {
                add_votes(subject, &mut table, case, plan);
            }
            add_power(&mut table, case, plan);
            if cases.len() > 1 || case.plans.len() > 1 {
                table.head_columns_from(start, &case.heading_with_quota(plan));
            }
        }
    }
    table
}

fn add_populations<'a>(subject: Subject<'a>, table: &mut Table<'a>, case: &'a Case) {
    let Some(goal) = case.goal() else { return };
    let population = |row: usize| match goal.populations[row].as_str() {
        "" => Cell::Absent,
        people => Cell::exact(people),
    };
    let title = title(subject.titles.populations.as_ref(), "Population");
    table.add(population).title(title).footer(sum(&goal.populations, &[]));
}

fn add_target<'a>(table: &mut Table<'a>, case: &'a Case) {
    if case.goal().is_some() {
        let column = table.add(|row| Cell::share(case.target(row)));
        column.title(capitalised(case.yardstick())).summed(Summed::ByMember);
    }
}

fn add_votes<'a>(subject: Subject<'a>, table: &mut Table<'a>, case: &Case, plan: &'a Plan) {
    table.add(|row| Cell::exact(&plan.voters[row].votes)).title(subject.votes_title());
    if case.goal().is_none() {
        let share = table.add(|row| Cell::share(plan.vote_share(row)));
        share.title("Vote share").summed(Summed::ByMember);
    }
}

fn add_power<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    // A chair's own power is among the key figures.
    let has_outsider = case.has_outsider();
    let power = move |row: usize| {
        let voter = &plan.voters[row];
        Cell::share(if has_outsider { voter.power_among_districts() } else { voter.power })
    };
    table.add(power).title(plan.power_title()).summed(Summed::ByMember);
    if case.goal().is_some() {
        table.add(|row| Cell::deviation(plan.voters[row].deviation)).title("Deviation");
    }
    if case.is_main(plan) {
        voters::add_further_figures(table, case);
    }
    voters::add_role(table, plan);
}
