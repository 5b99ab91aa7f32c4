//! The schedule to adopt: each district's population, members and votes under each quota.

use super::Subject;
use super::tables::add_populations;
use crate::cli::arithmetic::Total;
use crate::cli::document::report::Part;
use crate::cli::document::{Cell, Table};
use crate::cli::view::power::plan::Which;

pub(super) fn parts(subject: Subject<'_>) -> Vec<Part<'_>> {
    let first = &subject.cases[0];
    let mut table = Table::new(first.rows());
    let names = table.add(|row| Cell::Text(first.name(row)));
    names.header(first.headers.names_header()).footer("Total").footer("Votes needed");
    if first.has_populations() {
        add_populations(&mut table, first);
    }
    let all_members = first.members_in(0..first.rows());
    let has_several_members = all_members as usize > first.rows();
    if has_several_members {
        let members = table.add(|row| Cell::exact(first.members(row)));
        members.header("Members").footer(all_members.to_string());
    }

    for case in subject.cases {
        let Some(plan) = case.plan(Which::Proposed) else { continue };
        let start = table.columns.len();
        if has_several_members {
            table.add(|row| Cell::exact(&plan.voters[row].votes)).header("Votes each");
        }
        let of_row = |row: usize| Total::of([(&plan.voters[row].votes, case.members(row))]);
        table
            .add(move |row| Cell::exact(of_row(row)))
            .header(if has_several_members { "Votes in all" } else { "Votes" })
            .footer(&plan.total_votes)
            .footer(&plan.quota);
        let relation = if case.has_own_votes(plan) { "At" } else { "In place of" };
        table.head_columns_from(start, &format!("{relation} {}", case.quota_as_written()));
    }
    subject.listing.arrange(first, &mut table);
    vec![Part::Table(table)]
}
