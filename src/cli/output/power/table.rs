//! The voters, a row each, with the proposed plan beside the present one.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::PowerView;
use crate::cli::output::grid::Grid;
use crate::cli::text::{percent, short_count, signed_percent, significant_percent};
use crate::proto::Interval;
use crate::proto::voter_power::Role;

/// A longer list, or an estimate of more than twice the second figure, is cut to the largest.
const MOST_ROWS: usize = 250;
const LARGEST: usize = 20;

/// One voter, or the rest of them together.
type Row<'a> = &'a [usize];

pub(super) fn write(view: &PowerView, out: &mut dyn Write) -> io::Result<()> {
    let count = view.reply.voters.len();
    let is_cut = !view.all && count > if view.reply.estimated { 2 * LARGEST } else { MOST_ROWS };
    let order = if is_cut { view.largest_first() } else { Vec::from_iter(0..count) };
    let (listed, rest) = order.split_at(if is_cut { LARGEST } else { count });
    let rows: Vec<Row> = listed.chunks(1).chain(is_cut.then_some(rest)).collect();

    let is_fine = listed.iter().any(|&i| view.vote_shares[i] > 0.0 && view.vote_shares[i] < 0.001);
    let style = |row: Row| match row {
        &[i] if view.reply.voters[i].role() == Role::Dummy => AnsiColor::Red.on_default(),
        _ => Style::new(),
    };
    columns(view, if is_fine { 4 } else { 2 }).write(&rows, style, out)?;
    if is_cut {
        writeln!(
            out,
            "\nThese are the largest {LARGEST} of {count} voters; --all lists them all."
        )?;
    }
    Ok(())
}

/// A cell that the row of the rest leaves empty.
fn each(cell: impl Fn(usize) -> String) -> impl Fn(Row) -> String {
    move |row| if let &[voter] = row { cell(voter) } else { String::new() }
}

/// A share, which the row of the rest adds up.
fn summed(places: usize, share: impl Fn(usize) -> Option<f64>) -> impl Fn(Row) -> String {
    move |row| {
        let sum = row.iter().filter_map(|&voter| share(voter)).reduce(|a, b| a + b);
        sum.map_or_else(|| "-".to_owned(), |sum| percent(sum, places))
    }
}

fn deviation(figure: impl Fn(usize) -> Option<f64>) -> impl Fn(Row) -> String {
    each(move |voter| figure(voter).map_or_else(|| "-".to_owned(), signed_percent))
}

fn columns<'a>(view: &'a PowerView, places: usize) -> Grid<'a, Row<'a>> {
    let (voters, estimated) = (&view.reply.voters, view.reply.estimated);
    let mut grid = Grid::new();
    grid.words("Voter", |row: Row| match row {
        &[i] => view.name(i).into(),
        rest => format!("the other {}", rest.len()),
    });
    let votes = each(|i| view.request.weights[i].clone());
    if let Some(goal) = view.goal() {
        if !goal.populations.is_empty() {
            grid.figures("Population", each(|i| view.population(i).to_owned()));
        }
        grid.figures(
            if goal.square_root { "Target" } else { "Share" },
            summed(places, |i| voters[i].target),
        );
        grid.figures("Votes", votes);
    } else {
        grid.figures("Votes", votes);
        grid.figures("Share", summed(places, |i| Some(view.vote_shares[i])));
    }
    grid.figures(
        if estimated { "Power (est.)" } else { "Power" },
        summed(places, |i| voters[i].banzhaf),
    );
    if view.goal().is_some() {
        grid.figures("Deviation", deviation(|i| voters[i].relative_deviation));
    }

    if estimated {
        // Rounded outward, so that what is shown still holds.
        let range = |Interval { low, high }| {
            let [low, high] =
                [significant_percent(low, f64::floor), significant_percent(high, f64::ceil)];
            format!("{low} to {high}")
        };
        let bounds = move |i: usize| voters[i].penrose_bounds.map(range).unwrap_or_default();
        grid.figures("Chance to decide", each(bounds));
    } else if view.plan().is_none() {
        grid.figures("Swings", each(|i| short_count(&voters[i].swings)));
    }
    if view.has_shapley_shubik() {
        grid.figures("Shapley-Shubik", summed(places, |i| voters[i].shapley_shubik));
    }
    if voters.iter().any(|voter| voter.role() != Role::Unspecified) {
        grid.words("Role", each(|i| view.role(i).to_owned()));
    }
    if let Some(plan) = view.plan() {
        if view.reply.quota_curve.is_none() {
            grid.figures("New votes", each(|i| plan.weights[i].clone()));
        }
        grid.figures("New power", summed(places, |i| Some(plan.banzhaf[i])));
        grid.figures("New deviation", deviation(|i| view.planned_deviation(i)));
    }
    grid
}
