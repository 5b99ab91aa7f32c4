//! The report's tables of members, each narrow enough to read.

use crate::cli::arithmetic::sum_of;
use crate::cli::document::{Cell, Summed, Table};
use crate::cli::text::capitalised;
use crate::cli::view::power::plan::{Plan, Which};
use crate::cli::view::power::{Case, voters};

/// A table with a row for each of the case's, and their names.
pub(super) fn named_rows(case: &Case) -> Table<'_> {
    let name = |row: usize| match case.members(row) {
        1 => case.name(row),
        members => format!("{} ({members}\u{a0}members)", case.name(row)).into(),
    };
    let mut table = Table::new(case.rows());
    table.headcounts = &case.request.headcounts;
    table.add(move |row| Cell::Text(name(row))).header(case.headers.names_header());
    table
}

/// Likewise, with the quota in its head, which is repeated on every page that the table reaches.
fn at_its_quota(case: &Case) -> Table<'_> {
    let mut table = named_rows(case);
    table.columns[0].heading(format!("At {}", case.quota_as_written()));
    table
}

/// Each member's power under each plan, beside what it is compared with.
pub(super) fn power(case: &Case) -> Table<'_> {
    let mut table = at_its_quota(case);
    add_target(&mut table, case);
    for plan in &case.plans {
        let start = table.columns.len();
        // With populations the votes have a table of their own.
        if !case.has_populations() && case.has_own_votes(plan) {
            add_votes(&mut table, case, plan);
        }
        add_power(&mut table, case, plan);
        if case.plans.len() > 1 {
            table.head_columns_from(start, &plan.which.heading());
        }
    }
    table
}

/// Each member's votes under each plan, and how far their share is from that of its people.
pub(super) fn votes(case: &Case) -> Table<'_> {
    let mut table = at_its_quota(case);
    let shares = case.population_shares();
    table.add(move |row| Cell::share(shares[row])).header("Population share");
    let differs = |plan: &&Plan| case.has_own_votes(plan) && plan.which != Which::Proportional;
    for plan in case.plans.iter().filter(differs) {
        let start = table.columns.len();
        let votes = table.add(|row| Cell::exact(&plan.voters[row].votes));
        votes.header(case.headers.votes_header());
        let shares = case.vote_shares(plan);
        table.add(move |row| Cell::share(shares[row])).header("Share");
        let deviations = case.vote_deviations(plan);
        table.add(move |row| Cell::deviation(deviations[row])).header("Deviation");
        if case.plans.len() > 1 {
            table.head_columns_from(start, &plan.which.heading());
        }
    }
    table
}

/// The one list of a large body, with every quota and plan.
pub(super) fn every_member(cases: &[Case]) -> Table<'_> {
    let first = &cases[0];
    let mut table = named_rows(first);
    add_target(&mut table, first);
    add_votes(&mut table, first, first.main());
    for case in cases {
        for plan in &case.plans {
            let start = table.columns.len();
            let has_first_votes =
                case.is_main(plan) && case.request.weights == first.request.weights;
            if !has_first_votes {
                add_votes(&mut table, case, plan);
            }
            add_power(&mut table, case, plan);
            if cases.len() > 1 || case.plans.len() > 1 {
                table.head_columns_from(start, &case.heading_with_quota(plan));
            }
        }
    }
    table
}

pub(super) fn add_populations<'a>(table: &mut Table<'a>, case: &'a Case) {
    let Some(goal) = case.goal() else { return };
    let population = |row: usize| match goal.populations[row].as_str() {
        "" => Cell::Absent,
        people => Cell::exact(people),
    };
    let header = case.headers.populations_header();
    table.add(population).header(header).footer(sum_of(&goal.populations));
}

fn add_target<'a>(table: &mut Table<'a>, case: &'a Case) {
    if case.goal().is_some() {
        let column = table.add(|row| Cell::share(case.target(row)));
        column.header(capitalised(&case.yardstick())).summed(Summed::ByMember);
    }
}

fn add_votes<'a>(table: &mut Table<'a>, case: &Case, plan: &'a Plan) {
    table.add(|row| Cell::exact(&plan.voters[row].votes)).header(case.headers.votes_header());
    if case.goal().is_none() {
        let share = table.add(|row| Cell::share(plan.vote_share(row)));
        share.header(capitalised(&case.headers.share_name())).summed(Summed::ByMember);
    }
}

fn add_power<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    // A chair's own power is among the key figures.
    let has_outsider = case.has_outsider();
    let power = move |row: usize| {
        let voter = &plan.voters[row];
        Cell::share(if has_outsider { voter.power_among_districts() } else { voter.power })
    };
    table.add(power).header(plan.power_header()).summed(Summed::ByMember);
    if case.goal().is_some() {
        table.add(|row| Cell::deviation(plan.voters[row].deviation)).header("Deviation");
    }
    if case.is_main(plan) {
        voters::add_further_figures(table, case);
    }
    voters::add_role(table, plan);
}
