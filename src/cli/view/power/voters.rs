//! The voters, a row each, with the proposed plan beside the present one.

use super::PowerView;
use crate::cli::document::{Block, Cell, Table};
use crate::cli::text::significant_percent;
use crate::proto::Interval;
use crate::proto::voter_power::Role;

/// A longer list, or an estimate of more than twice the second figure, is cut to the largest.
const MOST_ROWS: usize = 250;
const LARGEST: usize = 20;

const KEY_ORDER: &str = "name weight swings banzhaf penrose power_to_prevent power_to_initiate role \
    shapley_shubik population target relative_deviation proposed_quota proposed_weight \
    proposed_banzhaf proposed_relative_deviation estimated penrose_low penrose_high";

pub(super) fn blocks<'a>(view: &'a PowerView) -> Vec<Block<'a>> {
    let (voters, mut table) = (&view.reply.voters, columns(view));
    table.is_marked = Box::new(|i| voters[i].role() == Role::Dummy);
    let is_cut =
        !view.all && voters.len() > if view.reply.estimated { 2 * LARGEST } else { MOST_ROWS };
    let mut listed = view.largest_first();
    let rest = listed.split_off(if is_cut { LARGEST } else { voters.len() });
    if listed.iter().any(|&i| view.vote_shares[i] > 0.0 && view.vote_shares[i] < 0.001) {
        table.places = 4;
    }
    table.cut = is_cut.then_some((listed, rest));
    let cut = format!(
        "These are the largest {LARGEST} of {} voters; --all lists them all.",
        voters.len()
    );
    std::iter::once(Block::Table(table))
        .chain(is_cut.then(|| Block::Sentences(vec![cut])))
        .collect()
}

fn columns<'a>(view: &'a PowerView) -> Table<'a> {
    let (voters, estimated, weights) =
        (&view.reply.voters, view.reply.estimated, &view.request.weights);
    let only_if = |is_shown: bool, title| if is_shown { title } else { "" };
    let mut table = Table::new(voters.len(), KEY_ORDER);
    table.add("name", "Voter", |i| Cell::Text(view.name(i)));
    if let Some(goal) = view.goal() {
        let population = |i| Cell::exact(goal.populations.get(i).unwrap_or(&weights[i]));
        table.add("population", only_if(!goal.populations.is_empty(), "Population"), population);
        let title = if goal.square_root { "Target" } else { "Share" };
        table.add("target", title, |i| Cell::Share(voters[i].target));
    }
    table.add("weight", "Votes", |i| Cell::exact(&weights[i]));
    table.add("", only_if(view.goal().is_none(), "Share"), |i| {
        Cell::Share(Some(view.vote_shares[i]))
    });
    let title = if estimated { "Power (est.)" } else { "Power" };
    table.add("banzhaf", title, |i| Cell::Share(voters[i].banzhaf));
    if view.goal().is_some() {
        table.add("relative_deviation", "Deviation", |i| {
            Cell::Deviation(voters[i].relative_deviation)
        });
    }
    let title = only_if(!estimated && view.plan().is_none(), "Swings");
    table.add("swings", title, |i| Cell::Count(&voters[i].swings));
    table.add("penrose", "", |i| Cell::Share(voters[i].penrose));
    table.add("power_to_prevent", "", |i| Cell::Share(voters[i].power_to_prevent));
    table.add("power_to_initiate", "", |i| Cell::Share(voters[i].power_to_initiate));
    if estimated {
        let bounds = |i: usize| voters[i].penrose_bounds.unwrap_or_default();
        table.add("estimated", "", |_| Cell::exact(true));
        table.add("penrose_low", "", move |i| Cell::Share(Some(bounds(i).low)));
        table.add("penrose_high", "", move |i| Cell::Share(Some(bounds(i).high)));
        table.add("", "Chance to decide", move |i| range(bounds(i)));
    }
    if !view.request.indices.is_empty() {
        table.add("shapley_shubik", "Shapley-Shubik", |i| Cell::Share(voters[i].shapley_shubik));
    }
    let title = only_if(voters.iter().any(|voter| voter.role() != Role::Unspecified), "Role");
    table.add("role", title, |i| match voters[i].role() {
        Role::Unspecified => Cell::Text("".into()),
        role => Cell::Text(role.as_str_name().to_lowercase().into()),
    });
    if let Some(plan) = view.plan() {
        let keeps_votes = view.reply.quota_curve.is_some();
        table.add("proposed_quota", "", |_| Cell::exact(&plan.quota));
        table.add("proposed_weight", only_if(!keeps_votes, "New votes"), |i| {
            Cell::exact(&plan.weights[i])
        });
        table.add("proposed_banzhaf", "New power", |i| Cell::Share(Some(plan.banzhaf[i])));
        table.add("proposed_relative_deviation", "New deviation", move |i| {
            Cell::Deviation(voters[i].target.map(|_| plan.relative_deviations[i]))
        });
    }
    table
}

/// Rounded outward, so that what is shown still holds.
fn range(Interval { low, high }: Interval) -> Cell<'static> {
    let (low, high) = (significant_percent(low, f64::floor), significant_percent(high, f64::ceil));
    Cell::exact(format_args!("{low} to {high}"))
}
