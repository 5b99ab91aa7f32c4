//! The plans of one quota side by side, with a row for each figure.

use crate::cli::document::{Cell, Table};
use crate::cli::text::{capitalised, percent, signed_percent};
use crate::cli::view::power::plan::Plan;
use crate::cli::view::power::{Case, summary};

/// The name of a figure, and its value under each plan.
type Row = (String, Vec<Option<String>>);

pub(super) fn table(case: &Case) -> Table<'_> {
    let mut rows = rows(case);
    rows.retain(|(_, figures)| figures.iter().any(Option::is_some));

    let mut table = Table::new(rows.len());
    let names: Vec<_> = rows.iter().map(|(name, _)| name.clone()).collect();
    table
        .add(move |row| Cell::Text(names[row].clone().into()))
        .header(format!("At {}", case.quota_as_written()));
    for (place, plan) in case.plans.iter().enumerate() {
        let figures: Vec<_> = rows.iter().map(|(_, figures)| figures[place].clone()).collect();
        let cell = move |row: usize| figures[row].as_ref().map_or(Cell::Absent, Cell::exact);
        table.add(cell).header(plan.which.heading());
    }
    table
}

fn rows(case: &Case) -> Vec<Row> {
    let row = |name: &str, figure: &dyn Fn(&Plan) -> Option<String>| {
        (capitalised(name), case.plans.iter().map(figure).collect())
    };
    let yardstick = case.yardstick();
    let mut rows = vec![
        row("total votes", &|plan| Some(plan.total_votes.clone())),
        row(&format!("votes needed{}", summary::condition(case)), &|plan| Some(plan.quota.clone())),
        row("ways to vote that pass", &|plan| Some(summary::chance_to_pass(plan))),
        row(case.measure_name(), &|plan| Some(case.measured(plan.measured()?))),
        row(&format!("power against {yardstick}"), &power_deviations),
        row("range of the gaps, in points", &range_of_gaps),
        row("votes against population share", &|plan| summary::vote_deviations(case, plan)),
    ];
    for outsider in case.outsiders() {
        let name = format!("power of {}, with no population", case.in_words(&[outsider]));
        rows.push(row(&name, &|plan| Some(percent(plan.voters[outsider].power?, 2))));
    }
    rows
}

fn power_deviations(plan: &Plan) -> Option<String> {
    let deviation = plan.deviation?;
    let lowest = signed_percent(deviation.lowest_relative);
    Some(format!("{lowest} to {}", signed_percent(deviation.highest_relative)))
}

fn range_of_gaps(plan: &Plan) -> Option<String> {
    let deviation = plan.deviation?;
    Some(percent(deviation.highest_absolute - deviation.lowest_absolute, 2).replace('%', ""))
}
