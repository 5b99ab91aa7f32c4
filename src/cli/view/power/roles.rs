//! Who has a veto or no say at all under a plan, and how few can decide, in plain sentences.

use super::Case;
use super::plan::Plan;
use crate::cli::arithmetic::{Total, roughly};
use crate::cli::text::counted;
use crate::proto::voter_power::Role;

/// The roles that deserve a sentence, the gravest first.
pub(super) const ROLES: [Role; 3] = [Role::Dictator, Role::Veto, Role::Dummy];

/// Each sentence starts with `subject`, which names the plan: "The present plan".
pub(super) fn of_named_plan(case: &Case, plan: &Plan, subject: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    if let (Some(pass), Some(block)) = (plan.fewest_to_pass, plan.fewest_to_block) {
        let voters = counted(pass as usize, "voter");
        sentences.push(format!(
            "{subject} lets as few as {voters} pass a motion, and {block} block one."
        ));
    }
    for role in ROLES {
        let holders = plan.holders(role);
        if !holders.is_empty() {
            sentences.push(format!("{subject} {}.", confers(case, role, &holders)));
        }
    }
    // An estimate gives a role only where it is certain, so it cannot show that there is none.
    if !plan.has_roles() && !plan.is_estimated {
        sentences.push(format!("{subject} has no veto and no dummy."));
    }
    sentences
}

/// What a plan does to these rows: "gives Ashford a veto: no motion passes without it".
pub(super) fn confers(case: &Case, role: Role, holders: &[usize]) -> String {
    let names = case.in_words(holders);
    let is_one = case.members_in(holders.iter().copied()) == 1;
    match (role, is_one) {
        (Role::Dictator, _) => format!("makes {names} a dictator: it alone decides every motion"),
        (Role::Veto, true) => format!("gives {names} a veto: no motion passes without it"),
        (Role::Veto, false) => format!("gives {names} a veto each: any one can block any motion"),
        (_, true) => format!("makes {names} a dummy: its vote never changes an outcome"),
        (_, false) => format!("makes {names} dummies: their votes never change an outcome"),
    }
}

/// Where there is only one plan, it needs no name, and a role that nobody has needs no word.
pub(super) fn of_only_plan(case: &Case) -> Vec<String> {
    let plan = case.present();
    let mut sentences = Vec::new();
    if let (Some(pass), Some(block)) = (plan.fewest_to_pass, plan.fewest_to_block) {
        let voters = counted(pass as usize, "voter");
        sentences.push(format!("As few as {voters} can pass a motion, and {block} can block one."));
    }
    sentences.extend(nakamoto(case, plan));
    for role in ROLES {
        let holders = plan.holders(role);
        if !holders.is_empty() {
            sentences.push(holds(case, role, &holders));
        }
    }
    sentences
}

/// Names the fewest who can block a motion, who are those with the most votes. The term is
/// used only of stakes and shares.
pub(super) fn nakamoto(case: &Case, plan: &Plan) -> Option<String> {
    let fewest =
        plan.fewest_to_block.filter(|&fewest| fewest > 0 && case.headers.are_holdings())?;
    let mut rows = Vec::from_iter(0..case.rows());
    let votes: Vec<f64> = plan.voters.iter().map(|voter| roughly(&voter.votes)).collect();
    // Digits that a float has lost still tell two holders apart.
    rows.sort_by(|&one, &other| {
        let exactly = || Total::order(&plan.voters[other].votes, &plan.voters[one].votes);
        votes[other].total_cmp(&votes[one]).then_with(exactly)
    });

    let mut blockers = Vec::new();
    let mut members = 0;
    for row in rows {
        if members >= fewest {
            break;
        }
        members += case.members(row);
        blockers.push(row);
    }
    let mut who = case.in_words(&blockers);
    if members > fewest {
        let (&last, whole) = blockers.split_last().expect("someone has members");
        let needed = case.members(last) - (members - fewest);
        who = format!("{needed} of {}", case.in_words(&[last]));
        if !whole.is_empty() {
            who = format!("{}, with {who},", case.in_words(whole));
        }
    }
    Some(format!("The Nakamoto coefficient at this quota is {fewest}: {who} can block."))
}

fn holds(case: &Case, role: Role, holders: &[usize]) -> String {
    let names = case.as_subject(holders);
    let all = case.members_in(0..case.rows());
    match (role, case.members_in(holders.iter().copied())) {
        (Role::Dictator, _) => format!("{names} is a dictator: it alone decides every motion."),
        (Role::Veto, 1) => format!("{names} has a veto: no motion passes without it."),
        (Role::Veto, _) => format!("{names} each have a veto: any one can block any motion."),
        (_, 1) => format!("{names} is a dummy: its vote never changes an outcome."),
        (_, many) => {
            format!("{names} are dummies, {many} of {all}: their votes never change an outcome.")
        }
    }
}
