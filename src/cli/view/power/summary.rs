//! What the figures come to, in plain sentences.

use super::plan::{Plan, Which};
use super::rules::RuleView;
use super::{Case, refusals, roles};
use crate::cli::document::chart::extent;
use crate::cli::text::{capitalised, percent, short_count, signed_percent, significant_percent};
use crate::proto::fairness_goal::Search;

pub(super) const ESTIMATES: &str = "These figures are estimates, and not exact counts.";
const PROPORTIONAL: &str =
    "No votes were given, so the baseline is a plan with votes in proportion to population.";

/// A paragraph for each plan.
pub(super) fn paragraphs(case: &Case) -> Vec<Vec<String>> {
    match &case.plans[..] {
        [_] => vec![of_only_plan(case)],
        plans => {
            let mut paragraphs: Vec<_> = plans.iter().map(|it| of_named_plan(case, it)).collect();
            paragraphs[0].splice(..0, refusals::sentences(case));
            paragraphs
        }
    }
}

fn of_only_plan(case: &Case) -> Vec<String> {
    let mut sentences = refusals::sentences(case);
    sentences.push(passing(case));
    if case.reply.estimated {
        sentences.push(ESTIMATES.to_owned());
    }
    sentences.extend(roles::of_only_plan(case));
    sentences.extend(audit(case, case.present(), "Power"));
    sentences.extend(vote_audit(case, case.present(), &capitalised(&case.headers.share_name())));
    sentences
}

fn of_named_plan(case: &Case, plan: &Plan) -> Vec<String> {
    let subject = format!("The {} plan", plan.which.name());
    let mut sentences = vec![format!(
        "{subject} needs {}{}; {} of the ways to vote pass a motion.",
        plan.votes_needed(),
        condition(case),
        chance_to_pass(plan)
    )];
    if plan.is_estimated {
        sentences.push(format!("{subject}'s figures are estimates, and not exact counts."));
    }
    sentences.extend(roles::of_named_plan(case, plan, &subject));
    sentences.extend(audit(case, plan, "Its power"));
    if case.has_own_votes(plan) {
        sentences.extend(vote_audit(case, plan, &format!("Its {}", case.headers.share_name())));
    }
    match plan.which {
        Which::Changed => sentences.insert(0, what_changed(case)),
        Which::Proposed => {
            sentences.extend(gain(case, plan));
            sentences.extend(proof(case, plan));
        }
        Which::WithVeto => {
            sentences.extend(against_proposed(case, plan));
            sentences.extend(proof(case, plan));
        }
        Which::Present | Which::Proportional | Which::Compared => {}
    }
    sentences
}

/// Says what the changed plan is.
pub(super) fn what_changed(case: &Case) -> String {
    let differs = |&row: &usize| case.main().voters[row].votes != case.present().voters[row].votes;
    let changed: Vec<_> = (0..case.rows()).filter(differs).collect();
    let baseline = case.baseline.name();
    match changed[..] {
        [] => format!("The changed plan has the same votes as the {baseline} one."),
        [row] => format!(
            "The changed plan is the {baseline} one with {} votes for {}, in place of {}.",
            case.main().voters[row].votes,
            case.in_words(&changed),
            case.present().voters[row].votes
        ),
        _ => format!(
            "The changed plan is the {baseline} one with other votes for {}.",
            case.in_words(&changed)
        ),
    }
}

/// How to read the table, where that is not plain.
pub(super) fn legend(case: &Case) -> Vec<String> {
    let mut sentences = Vec::new();
    if case.baseline == Which::Proportional {
        sentences.push(PROPORTIONAL);
    }
    if case.request.headcounts.iter().any(|&count| count > 1) {
        sentences.push("A row's votes, shares and power are those of one of its members.");
    }
    if case.rules.iter().skip(1).any(|rule| !rule.counts_heads) {
        sentences
            .push("Votes and shares are those of the first rule, and power is under them all.");
    }
    if case.has_outsider() {
        sentences.push(
            "Shares and deviations are among the districts, which are the voters with a population.",
        );
    }
    sentences.into_iter().map(String::from).collect()
}

/// What a motion needs besides its votes, to follow them in a sentence.
pub(super) fn condition(case: &Case) -> &'static str {
    if case.has_further_rules() {
        " under the first rule"
    } else if !case.request.rivals.is_empty() {
        " with no two rivals among them"
    } else {
        ""
    }
}

pub(super) fn chance_to_pass(plan: &Plan) -> String {
    if plan.is_estimated {
        format!("about {}", significant_percent(plan.power_to_act, f64::round))
    } else {
        percent(plan.power_to_act, 2)
    }
}

fn passing(case: &Case) -> String {
    let quota = &case.reply.quota;
    let lead = if case.has_further_rules() {
        format!("A motion needs {}. Under these rules,", RuleView::all_in_words(&case.rules))
    } else {
        format!("A motion needs {quota} votes{};", condition(case))
    };
    let share = chance_to_pass(case.present());
    if case.reply.estimated {
        return format!("{lead} {share} of the ways to vote pass it.");
    }
    let count = short_count(&case.reply.winning_coalitions);
    format!("{lead} {count} of the ways to vote ({share}) pass it.")
}

fn audit(case: &Case, plan: &Plan, subject: &str) -> Vec<String> {
    let Some(deviation) = plan.deviation else { return Vec::new() };
    let points = |gap: f64| signed_percent(gap).replace('%', "");
    vec![
        format!(
            "{subject} deviates from {} by {} to {}.",
            case.yardstick(),
            signed_percent(deviation.lowest_relative),
            signed_percent(deviation.highest_relative),
        ),
        format!(
            "In percentage points the gaps are {} to {}, a range of {:.2}.",
            points(deviation.lowest_absolute),
            points(deviation.highest_absolute),
            100.0 * (deviation.highest_absolute - deviation.lowest_absolute),
        ),
    ]
}

fn vote_audit(case: &Case, plan: &Plan, subject: &str) -> Option<String> {
    Some(format!("{subject} deviates from population share by {}.", vote_deviations(case, plan)?))
}

/// The furthest that a district's share of the votes is from its share of the people, up or down.
pub(super) fn worst_vote_deviation(case: &Case, plan: &Plan) -> Option<f64> {
    case.vote_deviations(plan).into_iter().flatten().map(f64::abs).reduce(f64::max)
}

/// "-3.10% to +2.85%", where there are populations and the votes are not simply in proportion to them.
pub(super) fn vote_deviations(case: &Case, plan: &Plan) -> Option<String> {
    let deviations: Vec<_> = case.vote_deviations(plan).into_iter().flatten().collect();
    if deviations.is_empty() || plan.which == Which::Proportional {
        return None;
    }
    let range = extent(deviations.into_iter());
    Some(format!("{} to {}", signed_percent(range.start), signed_percent(range.end)))
}

/// How much fairer the proposed plan is than the baseline.
fn gain(case: &Case, proposed: &Plan) -> Option<String> {
    let measure = case.measure_name();
    let after = proposed.measured()?;
    let to = case.measured(after);
    let Some(before) = case.present().measured() else {
        return Some(format!("Its {measure} is {to}."));
    };
    let from = case.measured(before);
    Some(if case.is_fairer(after, before) {
        format!("It cuts the {measure} from {from} to {to}.")
    } else if case.is_fairer(before, after) {
        format!("It is less fair: the {measure} would go from {from} to {to}.")
    } else {
        format!("It is no fairer: the {measure} would stay at {to}.")
    })
}

fn against_proposed(case: &Case, alternative: &Plan) -> Option<String> {
    Some(format!(
        "Its {} is {}, against {} for the proposed plan.",
        case.measure_name(),
        case.measured(alternative.measured()?),
        case.measured(case.plan(Which::Proposed)?.measured()?)
    ))
}

/// Whether there is no better plan than one that a search found.
pub(super) fn proof(case: &Case, plan: &Plan) -> Vec<String> {
    let Some(goal) = case.goal() else { return Vec::new() };
    let limit = match &goal.search {
        _ if goal.allow_veto || plan.which == Which::WithVeto => "",
        // A member with no district keeps its votes, and so any veto that it has.
        Some(Search::WeightSearch(search)) if search.no_veto && !case.has_outsider() => {
            " with no veto"
        }
        _ => " with no new veto",
    };
    let mut sentences = vec![match (&case.reply.quota_curve, plan.is_proved) {
        (Some(_), true) => format!("Proved: no quota in the range{limit} is fairer."),
        (Some(_), false) => "Not proved: a quota between those tried may be fairer.".to_owned(),
        (None, true) => format!(
            "Proved: within the same limits, no plan of {} votes{limit} is fairer.",
            plan.total_votes
        ),
        (None, false) => {
            format!("This is the best plan found{limit}, and is not proved to be the fairest.")
        }
    }];
    let tolerance = &goal.tolerance;
    if plan.misses_tolerance {
        sentences.push(format!("No plan{limit} was found within {tolerance}."));
    } else if !tolerance.is_empty() {
        sentences.push(format!("None with fewer votes was found within {tolerance}."));
    }
    sentences
}
