//! The voters, a row each, with any other plan beside the present one.

use super::Case;
use super::plan::{Plan, Which, role_name};
use crate::cli::document::{Cell, Column, Summed, Table};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::{capitalised, significant_percent};
use crate::proto::compute_power_request::Index;
use crate::proto::voter_power::Role;
use crate::proto::{Interval, VoterPower};

/// A longer list is cut to its largest voters.
const MAX_ROWS: usize = 250;
const MAX_ESTIMATED_ROWS: usize = 40;
const LARGEST: usize = 20;

/// A share below this needs more decimal places than usual.
const TINY_SHARE: f64 = 0.001;

const KEY_ORDER: &[&str] = &[
    "name",
    "weight",
    "swings",
    "banzhaf",
    "penrose",
    "power_to_prevent",
    "power_to_initiate",
    "role",
    "shapley_shubik",
    "population",
    "target",
    "relative_deviation",
    "proposed_quota",
    "proposed_weight",
    "proposed_banzhaf",
    "proposed_relative_deviation",
    "estimated",
    "penrose_low",
    "penrose_high",
];

/// Which voters a table lists.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Listing {
    /// Every one, however many there are.
    pub is_whole: bool,
    /// The largest first, and not in the order of the input.
    pub is_sorted: bool,
}

impl Listing {
    /// Puts the rows in order, and gives their shares digits enough.
    pub(super) fn arrange(self, case: &Case, table: &mut Table) {
        if self.is_sorted {
            table.listed = Some(case.largest_first());
        }
        table.places = places_for(case, 0..table.rows);
    }

    /// Likewise, and cuts a long table to its largest voters. Returns a remark if it does.
    pub(super) fn arrange_and_cut(self, case: &Case, table: &mut Table) -> Option<Message> {
        let rows = table.rows;
        let max_rows = if case.reply.estimated { MAX_ESTIMATED_ROWS } else { MAX_ROWS };
        if self.is_whole || rows <= max_rows {
            self.arrange(case, table);
            return None;
        }
        let mut listed = case.largest_first();
        table.summed_up = listed.split_off(LARGEST);
        table.places = places_for(case, listed.iter().copied());
        table.listed = Some(listed);
        let text = format!("These are the largest {LARGEST} of {rows} voters");
        Some(
            Message::note(Code::ListCut, text)
                .suggest(Suggestion::option(Opt::All).to("list them all")),
        )
    }
}

fn places_for(case: &Case, voters: impl Iterator<Item = usize>) -> usize {
    // A chair's single vote is no reason to lengthen every share.
    let districts = voters.filter(|&voter| case.goal().is_none() || case.target(voter).is_some());
    let mut shares = districts.filter_map(|voter| case.main().vote_share(voter));
    if shares.any(|share| 0.0 < share && share < TINY_SHARE) { 4 } else { 2 }
}

/// Everything about one quota.
pub(super) fn table(case: &Case) -> Table<'_> {
    let mut table = districts(case);
    let main = case.main();
    table.is_marked = Box::new(|i| main.voters[i].role == Role::Dummy);
    for plan in &case.plans {
        let start = table.columns.len();
        if case.is_main(plan) {
            add_plan(&mut table, case, plan);
            add_banzhaf_family(&mut table, case);
            add_further_figures(&mut table, case);
            add_role(&mut table, plan).key("role");
        } else {
            table.add(|_| Cell::exact(&plan.quota)).key = case.key(plan, "quota");
            add_plan(&mut table, case, plan);
            add_role(&mut table, plan);
        }
        if case.plans.len() > 1 {
            table.head_columns_from(start, &plan.which.heading());
        }
    }
    table
}

pub(super) fn add_role<'a, 't>(table: &'t mut Table<'a>, plan: &'a Plan) -> &'t mut Column<'a> {
    let role = |i: usize| Cell::Text(role_name(plan.voters[i].role).into());
    table.add(role).header_if(plan.has_roles(), "Role")
}

/// The main plan's bounds, further indices, and power within blocs.
pub(super) fn add_further_figures<'a>(table: &mut Table<'a>, case: &'a Case) {
    if case.reply.estimated {
        add_bounds(table, &case.reply.voters);
    }
    add_indices(table, case, |i| &case.reply.voters[i]);
    if case.reply.estimated && case.request.indices.contains(&Index::ShapleyShubik.into()) {
        add_shapley_shubik_bounds(table, &case.reply.voters);
    }
    if !case.reply.blocs.is_empty() {
        add_blocs(table, case);
    }
}

/// For people: the main figures of each quota, side by side.
pub(super) fn overview(cases: &[Case]) -> Table<'_> {
    let first = &cases[0];
    let mut table = districts(first);
    let share_votes = cases.iter().all(|case| case.request.weights == first.request.weights);
    table.add(|i| Cell::exact(&first.request.weights[i])).header_if(share_votes, "Votes");
    if first.plans.len() > 1 {
        let votes = table.columns.len() - 1;
        table.head_columns_from(votes, &first.main().which.heading());
    }
    for case in cases {
        for plan in &case.plans {
            let is_main = case.is_main(plan);
            // A proposal stands for the plan that it started from, whose figures are in the sentences.
            if is_main && case.plan(Which::Proposed).is_some() {
                continue;
            }
            let start = table.columns.len();
            let has_votes = if is_main { !share_votes } else { case.has_own_votes(plan) };
            table.add(|i| Cell::exact(&plan.voters[i].votes)).header_if(has_votes, "Votes");
            let power = |i: usize| Cell::share(plan.voters[i].power);
            table.add(power).header(plan.power_header()).summed(Summed::ByMember);
            if case.goal().is_some() {
                table.add(|i| Cell::deviation(plan.voters[i].deviation)).header("Deviation");
            }
            // Its veto is the reason why the alternative is not proposed.
            if plan.which == Which::WithVeto {
                add_role(&mut table, plan);
            }
            table.head_columns_from(start, &case.heading_with_quota(plan));
        }
    }
    table
}

/// What holds under any plan and quota.
fn districts(case: &Case) -> Table<'_> {
    let request = &case.request;
    let mut table = Table::new(case.rows());
    table.key_order = KEY_ORDER;
    table.headcounts = &request.headcounts;
    table.add(|i| Cell::Text(case.name(i))).key("name").header("Voter");
    if !request.headcounts.is_empty() {
        table.add(|i| Cell::exact(case.members(i))).key("headcount").header("Members");
    }
    if let Some(goal) = case.goal() {
        let population = |i| Cell::exact(goal.populations.get(i).unwrap_or(&request.weights[i]));
        // Beside several plans there is no room for what the input has already.
        let is_shown = case.has_populations() && case.plans.len() == 1;
        table.add(population).key("population").header_if(is_shown, "Population");
        table
            .add(|i| Cell::share(case.target(i)))
            .key("target")
            .header(if goal.square_root { "Target" } else { "Share" })
            .summed(Summed::ByMember);
    }
    table
}

fn add_plan<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    let has_votes = case.has_own_votes(plan);
    let header = if case.headers.unit() == "total" { "Votes" } else { case.headers.unit() };
    let votes =
        table.add(|i| Cell::exact(&plan.voters[i].votes)).header_if(has_votes, capitalised(header));
    votes.key = case.key(plan, "weight");

    let vote_share = table.add(|i| Cell::share(plan.vote_share(i))).summed(Summed::ByMember);
    if let Some(goal) = case.goal() {
        // Otherwise the target is the vote share, and has its column already.
        let differs_from_target = case.has_populations() || goal.square_root;
        // Beside another plan there is no room, and a sentence says how far off it is.
        vote_share.header_if(
            differs_from_target && case.plans.len() == 1,
            capitalised(&case.headers.share_name()),
        );
    } else {
        vote_share.header("Share");
    }

    let power = table.add(|i| Cell::share(plan.voters[i].power));
    power.header(plan.power_header()).summed(Summed::ByMember);
    power.key = case.key(plan, "banzhaf");

    if case.goal().is_some() {
        add_deviations(table, case, plan);
    } else if !case.request.headcounts.is_empty() {
        let together = |i: usize| Some(plan.voters[i].power? * f64::from(case.members(i)));
        table.add(move |i| Cell::share(together(i))).header("Together").summed(Summed::ByRow);
    }
}

fn add_deviations<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    if case.has_outsider() {
        let column = table.add(|i| Cell::share(plan.voters[i].power_among_districts()));
        column.header("Among districts").summed(Summed::ByMember);
    }
    let deviation = table.add(|i| Cell::deviation(plan.voters[i].deviation)).header("Deviation");
    deviation.key = case.key(plan, "relative_deviation");
}

fn add_banzhaf_family<'a>(table: &mut Table<'a>, case: &'a Case) {
    let voters = &case.reply.voters;
    let shows_swings = !case.reply.estimated && case.plans.len() == 1;
    table.add(|i| Cell::Count(&voters[i].swings)).key("swings").header_if(shows_swings, "Swings");
    table.add(|i| Cell::share(voters[i].penrose)).key("penrose");
    table.add(|i| Cell::share(voters[i].power_to_prevent)).key("power_to_prevent");
    table.add(|i| Cell::share(voters[i].power_to_initiate)).key("power_to_initiate");
}

fn add_bounds<'a>(table: &mut Table<'a>, voters: &'a [VoterPower]) {
    let chance = |i: usize| voters[i].penrose_bounds.unwrap_or_default();
    table.add(|_| Cell::exact(true)).key("estimated");
    table.add(move |i| Cell::Share(chance(i).low)).key("penrose_low");
    table.add(move |i| Cell::Share(chance(i).high)).key("penrose_high");
    if voters.iter().all(|voter| voter.banzhaf_bounds.is_some()) {
        let power = |i: usize| voters[i].banzhaf_bounds.unwrap_or_default();
        table.add(move |i| Cell::Share(power(i).low)).key("banzhaf_low");
        table.add(move |i| Cell::Share(power(i).high)).key("banzhaf_high");
        table.add(move |i| range(power(i))).header("Power lies within");
    }
    table.add(move |i| range(chance(i))).header("Chance to decide");
}

fn add_shapley_shubik_bounds<'a>(table: &mut Table<'a>, voters: &'a [VoterPower]) {
    let bounds = |i: usize| voters[i].shapley_shubik_bounds;
    table.add(move |i| Cell::share(bounds(i).map(|bounds| bounds.low))).key("shapley_shubik_low");
    table.add(move |i| Cell::share(bounds(i).map(|bounds| bounds.high))).key("shapley_shubik_high");
    if voters.iter().all(|voter| voter.shapley_shubik_bounds.is_some()) {
        table.add(move |i| range(bounds(i).unwrap_or_default())).header("Shapley-Shubik within");
    }
}

/// Rounded outward, so that what is shown still holds.
fn range(bounds: Interval) -> Cell<'static> {
    let low = significant_percent(bounds.low, f64::floor);
    let high = significant_percent(bounds.high, f64::ceil);
    Cell::exact(format_args!("{low} to {high}"))
}

/// The indices that were asked for, of each row's `voter`.
pub(super) fn add_indices<'a>(
    table: &mut Table<'a>,
    case: &Case,
    voter: impl Fn(usize) -> &'a VoterPower + Copy + Send + Sync + 'a,
) {
    let mut add = |index: Index, header, figure: fn(&VoterPower) -> Option<f64>| {
        if case.request.indices.contains(&index.into()) {
            let column = table.add(move |i| Cell::share(figure(voter(i))));
            column.key(index.as_str_name().to_lowercase()).header(header).summed(Summed::ByMember);
        }
    };
    add(Index::ShapleyShubik, "Shapley-Shubik", |voter| voter.shapley_shubik);
    add(Index::Holler, "Holler", |voter| voter.holler);
    add(Index::DeeganPackel, "Deegan-Packel", |voter| voter.deegan_packel);
    add(Index::Johnston, "Johnston", |voter| voter.johnston);
}

fn add_blocs<'a>(table: &mut Table<'a>, case: &'a Case) {
    let voters = &case.reply.voters;
    table.add(|i| Cell::Text(case.request.blocs[i].as_str().into())).key("bloc").header("Bloc");
    table.add(|i| Cell::share(voters[i].penrose)).header("Decides alone");
    let with_blocs = |i: usize| Cell::share(voters[i].banzhaf_owen);
    table.add(with_blocs).key("banzhaf_owen").header("Decides with blocs");
    if voters[0].owen.is_some() {
        let owen = |i: usize| Cell::share(voters[i].owen);
        table.add(owen).key("owen").header("Owen").summed(Summed::ByMember);
    }

    let mut power_of_bloc = vec![None; voters.len()];
    for bloc in &case.reply.blocs {
        for &member in &bloc.voters {
            power_of_bloc[member as usize] = bloc.power.as_ref().and_then(|power| power.banzhaf);
        }
    }
    table.add(move |i| Cell::share(power_of_bloc[i])).key("bloc_banzhaf");
}
