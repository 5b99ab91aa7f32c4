//! The voters, a row each, with any other plan beside the present one.

use super::Case;
use super::plan::{Plan, Which};
use crate::cli::document::{Block, Cell, Summed, Table};
use crate::cli::text::significant_percent;
use crate::proto::compute_power_request::Index;
use crate::proto::voter_power::Role;
use crate::proto::{Interval, VoterPower};

/// A longer list is cut to its largest voters.
const MOST_ROWS: usize = 250;
const MOST_ESTIMATED_ROWS: usize = 40;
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

/// The table with digits enough for its rows, and cut to the largest where it is long.
pub(super) fn readable<'a>(case: &Case, mut table: Table<'a>, lists_all: bool) -> Vec<Block<'a>> {
    let rows = table.rows;
    let most_rows = if case.reply.estimated { MOST_ESTIMATED_ROWS } else { MOST_ROWS };
    if lists_all || rows <= most_rows {
        table.places = places_for(case, 0..rows);
        return vec![Block::Table(table)];
    }
    let mut listed = case.largest_first();
    table.summed_up = listed.split_off(LARGEST);
    table.places = places_for(case, listed.iter().copied());
    table.listed = Some(listed);
    let remark = format!("These are the largest {LARGEST} of {rows} voters; --all lists them all.");
    vec![Block::Table(table), Block::Sentences(vec![remark])]
}

fn places_for(case: &Case, voters: impl Iterator<Item = usize>) -> usize {
    let mut shares = voters.filter_map(|voter| case.present().vote_share(voter));
    if shares.any(|share| 0.0 < share && share < TINY_SHARE) { 4 } else { 2 }
}

/// Everything about one quota.
pub(super) fn table(case: &Case) -> Table<'_> {
    let mut table = districts(case);
    let present = case.present();
    table.is_marked = Box::new(|i| present.voters[i].role == Role::Dummy);
    add_plan(&mut table, case, present);
    add_banzhaf_family(&mut table, case);
    if case.reply.estimated {
        add_bounds(&mut table, &case.reply.voters);
    }
    add_indices(&mut table, case, |i| &case.reply.voters[i]);
    if !case.reply.blocs.is_empty() {
        add_blocs(&mut table, case);
    }
    let has_roles = present.voters.iter().any(|voter| voter.role != Role::Unspecified);
    let role = |i: usize| Cell::Text(role_name(present.voters[i].role).into());
    table.add(role).key("role").title_if(has_roles, "Role");

    for plan in &case.plans[1..] {
        table.add(|_| Cell::exact(&plan.quota)).key(plan.which.key("quota"));
        add_plan(&mut table, case, plan);
    }
    table
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Unspecified => "",
        Role::Dummy => "dummy",
        Role::Veto => "veto",
        Role::Dictator => "dictator",
    }
}

/// For people: the main figures of each quota, side by side.
pub(super) fn overview(cases: &[Case]) -> Table<'_> {
    let first = &cases[0];
    let mut table = districts(first);
    let share_votes = cases.iter().all(|case| case.request.weights == first.request.weights);
    table.add(|i| Cell::exact(&first.request.weights[i])).title_if(share_votes, "Votes");
    for case in cases {
        let start = table.columns.len();
        for plan in &case.plans {
            let is_present = plan.which == Which::Present;
            // A proposal stands for the present plan, whose figures are in the sentences.
            if is_present && case.plan(Which::Proposed).is_some() {
                continue;
            }
            let has_votes = if is_present { !share_votes } else { case.has_own_votes(plan) };
            let votes = |i: usize| Cell::exact(&plan.voters[i].votes);
            table.add(votes).title_if(has_votes, plan.which.title("Votes"));
            if case.goal().is_some() {
                table.add(|i| Cell::deviation(plan.voters[i].deviation)).title("Deviation");
            } else {
                let power = |i: usize| Cell::share(plan.voters[i].power);
                table.add(power).title(plan.power_title()).summed(Summed::ByMember);
            }
        }
        for column in &mut table.columns[start..] {
            column.heading.clone_from(&case.request.quota);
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
    table.add(|i| Cell::Text(case.name(i))).key("name").title("Voter");
    if !request.headcounts.is_empty() {
        table.add(|i| Cell::exact(case.members(i))).key("headcount").title("Members");
    }
    if let Some(goal) = case.goal() {
        let population = |i| Cell::exact(goal.populations.get(i).unwrap_or(&request.weights[i]));
        table.add(population).key("population").title_if(case.has_populations(), "Population");
        table
            .add(|i| Cell::share(case.target(i)))
            .key("target")
            .title(if goal.square_root { "Target" } else { "Share" })
            .summed(Summed::ByMember);
    }
    table
}

fn add_plan<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    let which = plan.which;
    let has_votes = case.has_own_votes(plan);
    table
        .add(|i| Cell::exact(&plan.voters[i].votes))
        .key(which.key("weight"))
        .title_if(has_votes, which.title("Votes"));

    let vote_share = table.add(|i| Cell::share(plan.vote_share(i))).summed(Summed::ByMember);
    if let Some(goal) = case.goal() {
        // Otherwise the target is the vote share, and has its column already.
        let differs_from_target = case.has_populations() || goal.square_root;
        vote_share.title_if(has_votes && differs_from_target, which.title("Vote share"));
    } else {
        vote_share.title(which.title("Share"));
    }

    table
        .add(|i| Cell::share(plan.voters[i].power))
        .key(which.key("banzhaf"))
        .title(which.title(plan.power_title()))
        .summed(Summed::ByMember);

    if case.goal().is_some() {
        add_deviations(table, case, plan);
    } else if !case.request.headcounts.is_empty() {
        let together = |i: usize| Some(plan.voters[i].power? * f64::from(case.members(i)));
        let column = table.add(move |i| Cell::share(together(i)));
        column.title(which.title("Together")).summed(Summed::ByRow);
    }
}

fn add_deviations<'a>(table: &mut Table<'a>, case: &'a Case, plan: &'a Plan) {
    if case.has_outsider() {
        let among_districts = |i: usize| Some(case.target(i)? * (1.0 + plan.voters[i].deviation?));
        let column = table.add(move |i| Cell::share(among_districts(i)));
        column.title("Among districts").summed(Summed::ByMember);
    }
    table
        .add(|i| Cell::deviation(plan.voters[i].deviation))
        .key(plan.which.key("relative_deviation"))
        .title(plan.which.title("Deviation"));
}

fn add_banzhaf_family<'a>(table: &mut Table<'a>, case: &'a Case) {
    let voters = &case.reply.voters;
    let shows_swings = !case.reply.estimated && case.plans.len() == 1;
    table.add(|i| Cell::Count(&voters[i].swings)).key("swings").title_if(shows_swings, "Swings");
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
        table.add(move |i| range(power(i))).title("Power lies within");
    }
    table.add(move |i| range(chance(i))).title("Chance to decide");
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
    voter: impl Fn(usize) -> &'a VoterPower + Copy + 'a,
) {
    let mut add = |index: Index, title, figure: fn(&VoterPower) -> Option<f64>| {
        if case.request.indices.contains(&index.into()) {
            let column = table.add(move |i| Cell::share(figure(voter(i))));
            column.key(index.as_str_name().to_lowercase()).title(title).summed(Summed::ByMember);
        }
    };
    add(Index::ShapleyShubik, "Shapley-Shubik", |voter| voter.shapley_shubik);
    add(Index::Holler, "Holler", |voter| voter.holler);
    add(Index::DeeganPackel, "Deegan-Packel", |voter| voter.deegan_packel);
    add(Index::Johnston, "Johnston", |voter| voter.johnston);
}

fn add_blocs<'a>(table: &mut Table<'a>, case: &'a Case) {
    let voters = &case.reply.voters;
    table.add(|i| Cell::Text(case.request.blocs[i].as_str().into())).key("bloc").title("Bloc");
    table.add(|i| Cell::share(voters[i].penrose)).title("Decides alone");
    let with_blocs = |i: usize| Cell::share(voters[i].banzhaf_owen);
    table.add(with_blocs).key("banzhaf_owen").title("Decides with blocs");
    if voters[0].owen.is_some() {
        let owen = |i: usize| Cell::share(voters[i].owen);
        table.add(owen).key("owen").title("Owen").summed(Summed::ByMember);
    }

    let mut power_of_bloc = vec![None; voters.len()];
    for bloc in &case.reply.blocs {
        for &member in &bloc.voters {
            power_of_bloc[member as usize] = bloc.power.as_ref().and_then(|power| power.banzhaf);
        }
    }
    table.add(move |i| Cell::share(power_of_bloc[i])).key("bloc_banzhaf");
}
