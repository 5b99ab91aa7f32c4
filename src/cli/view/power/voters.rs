//! The voters, a row each, with any other plan beside the present one.

use super::{Allotment, Kind, PowerView};
use crate::cli::document::{Block, Cell, Table};
use crate::cli::text::significant_percent;
use crate::proto::compute_power_request::Index;
use crate::proto::voter_power::Role;
use crate::proto::{Interval, VoterPower};

/// A longer list, or an estimate of more than twice the second figure, is cut to the largest.
const MOST_ROWS: usize = 250;
const LARGEST: usize = 20;

const KEY_ORDER: &str = "name weight swings banzhaf penrose power_to_prevent power_to_initiate role \
    shapley_shubik population target relative_deviation proposed_quota proposed_weight \
    proposed_banzhaf proposed_relative_deviation estimated penrose_low penrose_high";

/// The table, cut to a length that people can read.
pub(super) fn blocks<'a>(view: &PowerView, mut table: Table<'a>) -> Vec<Block<'a>> {
    let voters = table.rows;
    let is_cut = !view.all && voters > if view.reply.estimated { 2 * LARGEST } else { MOST_ROWS };
    let mut listed = view.largest_first();
    let rest = listed.split_off(if is_cut { LARGEST } else { voters });
    if listed.iter().any(|&i| (f64::MIN_POSITIVE..0.001).contains(&view.present().vote_share(i))) {
        table.places = 4;
    }
    table.cut = is_cut.then_some((listed, rest));
    let cut = format!("These are the largest {LARGEST} of {voters} voters; --all lists them all.");
    std::iter::once(Block::Table(table))
        .chain(is_cut.then(|| Block::Sentences(vec![cut])))
        .collect()
}

/// Everything about one quota.
pub(super) fn table<'a>(view: &'a PowerView) -> Table<'a> {
    let (mut table, voters) = (districts(view), &view.reply.voters);
    table.is_marked = Box::new(|i| voters[i].role() == Role::Dummy);
    add_allotment(&mut table, view, view.present());
    add_indices(&mut table, view);
    for allotment in &view.allotments[1..] {
        table.add(allotment.kind.key("quota"), "", |_| Cell::exact(allotment.quota));
        add_allotment(&mut table, view, allotment);
    }
    table
}

/// For people: the main figures of each quota, side by side.
pub(super) fn overview<'a>(views: &'a [PowerView]) -> Table<'a> {
    let (mut table, first) = (districts(&views[0]), views[0].present());
    let shares_votes = views.iter().all(|view| view.present().weights == first.weights);
    table.add("", only_if(shares_votes, "Votes"), |i| Cell::exact(&first.weights[i]));
    for view in views {
        let start = table.columns.len();
        // A proposal stands for the present plan, whose figures are in the sentences.
        for allotment in &view.allotments[usize::from(view.plan().is_some())..] {
            let kind = allotment.kind;
            let has_votes =
                if kind == Kind::Present { !shares_votes } else { changes_votes(view, kind) };
            table.add("", only_if(has_votes, kind.title("Votes")), |i| {
                Cell::exact(&allotment.weights[i])
            });
            match view.goal() {
                Some(_) => table.add("", "Deviation", |i| Cell::Deviation(allotment.deviations[i])),
                None => table.add("", view.power_title(), |i| Cell::Share(allotment.power[i])),
            }
        }
        table.columns[start..]
            .iter_mut()
            .for_each(|column| column.heading.clone_from(&view.request.quota));
    }
    table
}

fn only_if(is_shown: bool, title: impl Into<String>) -> String {
    if is_shown { title.into() } else { String::new() }
}

fn changes_votes(view: &PowerView, kind: Kind) -> bool {
    kind != Kind::Proposed || view.reply.quota_curve.is_none()
}

/// What holds under any plan and quota.
fn districts<'a>(view: &'a PowerView) -> Table<'a> {
    let (voters, request) = (&view.reply.voters, view.request);
    let mut table = Table::new(voters.len(), KEY_ORDER);
    table.repeats = &request.headcounts;
    table.add("name", "Voter", |i| Cell::Text(view.name(i)));
    if !request.headcounts.is_empty() {
        table.add("headcount", "Members", |i| Cell::exact(request.headcounts[i]));
    }
    if let Some(goal) = view.goal() {
        let population = |i| Cell::exact(goal.populations.get(i).unwrap_or(&request.weights[i]));
        table.add("population", only_if(view.has_populations(), "Population"), population);
        let title = if goal.square_root { "Target" } else { "Share" };
        table.add("target", title, |i| Cell::Share(voters[i].target));
    }
    table
}

fn add_allotment<'a>(table: &mut Table<'a>, view: &'a PowerView, allotment: &'a Allotment) {
    let (kind, goal) = (allotment.kind, view.goal());
    let has_votes = changes_votes(view, kind);
    table.add(kind.key("weight"), only_if(has_votes, kind.title("Votes")), |i| {
        Cell::exact(&allotment.weights[i])
    });
    let title = match goal {
        None => kind.title("Share"),
        Some(goal) => only_if(
            has_votes && (view.has_populations() || goal.square_root),
            kind.title("Vote share"),
        ),
    };
    table.add("", title, |i| Cell::Share(Some(allotment.vote_share(i))));
    table.add(kind.key("banzhaf"), kind.title(view.power_title()), |i| {
        Cell::Share(allotment.power[i])
    });
    if goal.is_none() && !view.request.headcounts.is_empty() {
        table.add("", kind.title("Together"), |i| {
            Cell::Share(
                allotment.power[i].map(|power| power * f64::from(view.request.headcounts[i])),
            )
        });
    }
    if goal.is_some() {
        table.add("", only_if(view.has_outsider(), "Among districts"), |i| {
            Cell::Share(
                view.reply.voters[i]
                    .target
                    .zip(allotment.deviations[i])
                    .map(|(target, off)| target * (1.0 + off)),
            )
        });
        table.add(kind.key("relative_deviation"), kind.title("Deviation"), |i| {
            Cell::Deviation(allotment.deviations[i])
        });
    }
}

/// The present plan's further figures.
fn add_indices<'a>(table: &mut Table<'a>, view: &'a PowerView) {
    let (voters, estimated) = (&view.reply.voters, view.reply.estimated);
    let title = only_if(!estimated && view.allotments.len() == 1, "Swings");
    table.add("swings", title, |i| Cell::Count(&voters[i].swings));
    table.add("penrose", "", |i| Cell::Share(voters[i].penrose));
    table.add("power_to_prevent", "", |i| Cell::Share(voters[i].power_to_prevent));
    table.add("power_to_initiate", "", |i| Cell::Share(voters[i].power_to_initiate));
    if estimated {
        let bounds = |i: usize| voters[i].penrose_bounds.unwrap_or_default();
        table.add("estimated", "", |_| Cell::exact(true));
        table.add("penrose_low", "", move |i| Cell::Share(Some(bounds(i).low)));
        table.add("penrose_high", "", move |i| Cell::Share(Some(bounds(i).high)));
        if voters.iter().all(|voter| voter.banzhaf_bounds.is_some()) {
            let shares = |i: usize| voters[i].banzhaf_bounds.unwrap_or_default();
            table.add("banzhaf_low", "", move |i| Cell::Share(Some(shares(i).low)));
            table.add("banzhaf_high", "", move |i| Cell::Share(Some(shares(i).high)));
            table.add("", "Power lies within", move |i| range(shares(i)));
        }
        table.add("", "Chance to decide", move |i| range(bounds(i)));
    }
    add_further(table, view, |i| &voters[i]);
    if !view.reply.blocs.is_empty() {
        table.add("bloc", "Bloc", |i| Cell::Text(view.request.blocs[i][..].into()));
        table.add("", "Decides alone", |i| Cell::Share(voters[i].penrose));
        table.add("banzhaf_owen", "Decides with blocs", |i| Cell::Share(voters[i].banzhaf_owen));
        if voters[0].owen.is_some() {
            table.add("owen", "Owen", |i| Cell::Share(voters[i].owen));
        }
        let blocs =
            |i: usize| view.reply.blocs.iter().find(|bloc| bloc.voters.contains(&(i as u32)));
        table.add("bloc_banzhaf", "", move |i| {
            Cell::Share(blocs(i).and_then(|bloc| bloc.power.as_ref()?.banzhaf))
        });
    }
    let title = only_if(voters.iter().any(|voter| voter.role() != Role::Unspecified), "Role");
    table.add("role", title, |i| match voters[i].role() {
        Role::Unspecified => Cell::Text("".into()),
        role => Cell::Text(role.as_str_name().to_lowercase().into()),
    });
}

/// The indices that were asked for, of each row's `voter`.
pub(super) fn add_further<'a>(
    table: &mut Table<'a>,
    view: &PowerView,
    voter: impl Fn(usize) -> &'a VoterPower + Copy + 'a,
) {
    let mut add = |index: Index, title, figure: fn(&VoterPower) -> Option<f64>| {
        if view.request.indices.contains(&index.into()) {
            table.add(index.as_str_name().to_lowercase(), title, move |i| {
                Cell::Share(figure(voter(i)))
            });
        }
    };
    add(Index::ShapleyShubik, "Shapley-Shubik", |voter| voter.shapley_shubik);
    add(Index::Holler, "Holler", |voter| voter.holler);
    add(Index::DeeganPackel, "Deegan-Packel", |voter| voter.deegan_packel);
    add(Index::Johnston, "Johnston", |voter| voter.johnston);
}

impl PowerView<'_> {
    fn power_title(&self) -> &'static str {
        if self.reply.estimated { "Power (est.)" } else { "Power" }
    }
}

/// Rounded outward, so that what is shown still holds.
fn range(Interval { low, high }: Interval) -> Cell<'static> {
    let (low, high) = (significant_percent(low, f64::floor), significant_percent(high, f64::ceil));
    Cell::exact(format_args!("{low} to {high}"))
}
