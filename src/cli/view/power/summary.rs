//! What the figures come to, in plain sentences.

use super::Case;
use super::plan::{Plan, Which};
use crate::cli::text::{counted, percent, short_count, signed_percent, significant_percent};
use crate::proto::fairness_goal::Search;
use crate::proto::voter_power::Role;

pub(super) fn findings(case: &Case) -> Vec<String> {
    let mut sentences = vec![passing(case)];
    if case.reply.estimated {
        sentences.push("These figures are estimates, and not exact counts.".to_owned());
    }
    sentences.extend(fewest(case));
    sentences.extend(dummies(case));
    if let Some(earlier) = case.plan(Which::Earlier) {
        sentences.push(format!("Before the change, a motion needed {}.", earlier.votes_needed()));
    }
    sentences.extend(verdict(case));
    sentences
}

/// How fair each plan is.
pub(super) fn verdict(case: &Case) -> Vec<String> {
    let mut sentences = Vec::new();
    for plan in &case.plans {
        if plan.which == Which::Proposed {
            sentences.push(proposal(case, plan));
        }
        sentences.extend(audit(case, plan));
    }
    sentences.extend(proof(case));
    sentences
}

/// How to read the table, where that is not plain.
pub(super) fn legend(case: &Case) -> Vec<String> {
    let mut sentences = Vec::new();
    if case.request.headcounts.iter().any(|&count| count > 1) {
        sentences.push("A row's votes, shares and power are those of one of its members.");
    }
    if case.has_outsider() {
        sentences.push(
            "Shares and deviations are among the districts, which are the voters with a population.",
        );
    }
    sentences.into_iter().map(String::from).collect()
}

fn passing(case: &Case) -> String {
    let Case { request, reply, .. } = case;
    let quota = &reply.quota;
    let lead = if !request.also_required.is_empty() || !request.alternatives.is_empty() {
        format!("The first rule needs {quota} votes. Under all the rules,")
    } else if !request.rivals.is_empty() {
        format!("A motion needs {quota} votes with no two rivals among them;")
    } else {
        format!("A motion needs {quota} votes;")
    };
    if reply.estimated {
        let share = significant_percent(reply.power_to_act, f64::round);
        return format!("{lead} about {share} of the ways to vote pass it.");
    }
    let count = short_count(&reply.winning_coalitions);
    let share = percent(reply.power_to_act, 2);
    format!("{lead} {count} of the ways to vote ({share}) pass it.")
}

fn fewest(case: &Case) -> Option<String> {
    let pass = case.reply.fewest_to_pass?;
    let block = case.reply.fewest_to_block?;
    let voters = counted(pass as usize, "voter");
    Some(format!("As few as {voters} can pass a motion, and {block} can block one."))
}

fn dummies(case: &Case) -> Option<String> {
    let is_dummy = |&row: &usize| case.present().voters[row].role == Role::Dummy;
    let all: u32 = (0..case.rows()).map(|row| case.members(row)).sum();
    match (0..case.rows()).filter(is_dummy).map(|row| case.members(row)).sum() {
        0u32 => None,
        1 => Some(format!("1 of {all} voters is a dummy: its vote never changes an outcome.")),
        many => Some(format!(
            "{many} of {all} voters are dummies: their votes never change an outcome."
        )),
    }
}

fn audit(case: &Case, plan: &Plan) -> Option<String> {
    let deviation = plan.deviation?;
    let lead = match plan.which {
        Which::Present => "Power".to_owned(),
        Which::Proposed => "Its power".to_owned(),
        Which::Earlier => "Before the change, power".to_owned(),
        Which::Compared => {
            format!("Under the compared plan, with {} to pass, power", plan.votes_needed())
        }
    };
    let points = |gap: f64| signed_percent(gap).replace('%', "");
    Some(format!(
        "{lead} deviates from {} by {} to {}; in percentage points, by {} to {}, a range of {:.2}.",
        case.yardstick(),
        signed_percent(deviation.lowest_relative),
        signed_percent(deviation.highest_relative),
        points(deviation.lowest_absolute),
        points(deviation.highest_absolute),
        100.0 * (deviation.highest_absolute - deviation.lowest_absolute),
    ))
}

/// Whether there is no better plan.
pub(super) fn proof(case: &Case) -> Option<String> {
    let is_proved = case.reply.plans.first()?.proved_fairest;
    let goal = case.goal()?;
    let total = &case.plan(Which::Proposed)?.total_votes;
    let mut sentence = match (goal.search.as_ref()?, is_proved) {
        (Search::QuotaSearch(_), true) => "Proved: no quota in the range is fairer.".to_owned(),
        (Search::QuotaSearch(_), false) => {
            "Not proved: a quota between the steps may be fairer.".to_owned()
        }
        (_, true) => format!("Proved: within the same limits, no plan of {total} votes is fairer."),
        (_, false) => {
            "This is the best plan found, and is not proved to be the fairest.".to_owned()
        }
    };
    if !goal.tolerance.is_empty() {
        sentence += &format!(" No plan with fewer votes was found within {}.", goal.tolerance);
    }
    Some(sentence)
}

pub(super) fn proposal(case: &Case, plan: &Plan) -> String {
    let needed = plan.votes_needed();
    let change = match &case.reply.quota_curve {
        Some(curve) => format!("A quota of {needed}, the fairest in steps of {},", curve.step),
        None => format!("The new plan, with {needed} to pass,"),
    };
    let measure = format!("the {} from {}", case.measure_name(), case.yardstick());
    let after = plan.deviation.unwrap_or_default().measured;
    let to = case.measured(after);
    let Some(before) = case.reply.deviation else {
        return format!("{change} makes {measure} {to}.");
    };
    let from = case.measured(before.measured);
    if after < before.measured && from != to {
        format!("{change} cuts {measure} from {from} to {to}.")
    } else {
        format!("{change} is no fairer: {measure} is {from} now, and would be {to}.")
    }
}
