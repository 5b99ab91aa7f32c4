//! The sections of a report: what was found, the figures behind it, and how they were reached.

use num_bigint::BigUint;

use super::plan::{Plan, Which, sum};
use super::{Case, PowerAnswer, charts, groups, summary, voters};
use crate::cli::document::{Block, Cell, Report, Section, Table};
use crate::cli::text::{percent, short_count};
use crate::proto::fairness_goal::Search;

pub(super) fn report<'a>(answer: &'a PowerAnswer, command: &str) -> Report<'a> {
    let cases = &answer.cases;
    let mut blocks = vec![Block::Sentences(cases.iter().map(finding).collect())];
    if cases.len() > 1 {
        blocks.extend(answer.readable(&cases[0], voters::overview(cases)));
    }
    let mut sections = vec![Section::new("Finding", blocks)];
    if !answer.warnings.is_empty() {
        let warnings = answer.warnings.iter().map(ToString::to_string).collect();
        sections.push(Section::new("Warnings", vec![Block::Sentences(warnings)]));
    }
    for case in cases {
        let quota = &case.request.quota;
        let sentences = [summary::findings(case), summary::legend(case)].concat();
        let mut blocks = vec![Block::Sentences(sentences)];
        blocks.extend(answer.readable(case, with_totals(case)));
        blocks.extend(groups::blocks(case));
        let heading = format!("At a quota of {quota}");
        sections.push(Section { heading, blocks, charts: charts::charts(case) });
        if case.reply.plans.len() > 1 {
            sections.push(Section::new(format!("Runners-up at {quota}"), runners_up(answer, case)));
        }
    }
    sections.push(Section::new("Method and limits", vec![Block::Sentences(method(&cases[0]))]));
    Report {
        title: answer.title.clone().unwrap_or_else(|| "Voting power".to_owned()),
        sections,
        command: command.to_owned(),
    }
}

fn finding(case: &Case) -> String {
    let needed = case.present().votes_needed();
    let mut sentences = vec![format!("At {}, a motion needs {needed}.", case.request.quota)];
    if let Some(plan) = case.plan(Which::Proposed) {
        sentences.push(summary::proposal(case, plan));
        sentences.extend(summary::proof(case));
    } else {
        sentences.extend(strongest(case));
        sentences.extend(groups::count(case));
        sentences.extend(summary::verdict(case));
    }
    sentences.join(" ")
}

fn strongest(case: &Case) -> Option<String> {
    let present = case.present();
    let power = |voter: usize| present.voters[voter].power.unwrap_or(0.0);
    // Of equals `max_by` takes the last, which is then the one with the most votes.
    let smallest_first = case.largest_first().into_iter().rev();
    let voter = smallest_first.max_by(|&one, &other| power(one).total_cmp(&power(other)))?;
    Some(format!(
        "No voter has more power than {}, with {} of it on {} of the votes.",
        case.name(voter),
        percent(present.voters[voter].power?, 2),
        percent(present.vote_share(voter)?, 2)
    ))
}

/// The table of voters, with every plan's swings, and a last row that counts every member.
fn with_totals(case: &Case) -> Table<'_> {
    let mut table = voters::table(case);
    table.columns.retain(|column| column.key.as_deref() != Some("swings"));
    set_footer(&mut table, "name", "Total");
    set_footer(&mut table, "headcount", case.request.headcounts.iter().sum::<u32>().to_string());
    if let Some(goal) = case.goal() {
        set_footer(&mut table, "population", sum(&goal.populations, &[]));
    }
    for plan in &case.plans {
        set_footer(&mut table, &plan.which.key("weight"), &plan.total_votes);
        if let Some(total) = total_swings(case, plan) {
            let column = table.add(|i| Cell::Count(&plan.voters[i].swings));
            column.title(plan.which.title("Swings")).footer(short_count(&total.to_string()));
            // It stands before the power that comes of it.
            let power = Some(plan.which.key("banzhaf"));
            let place = table.columns.iter().position(|column| column.key == power);
            table.columns[place.unwrap_or(0)..].rotate_right(1);
        }
    }
    table
}

fn set_footer(table: &mut Table, key: &str, footer: impl Into<String>) {
    if let Some(column) = table.columns.iter_mut().find(|column| column.key.as_deref() == Some(key))
    {
        column.footer(footer);
    }
}

/// An estimate has none.
fn total_swings(case: &Case, plan: &Plan) -> Option<BigUint> {
    let of_row =
        |row: usize| Some(plan.voters[row].swings.parse::<BigUint>().ok()? * case.members(row));
    (0..case.rows()).map(of_row).sum()
}

fn runners_up<'a>(answer: &PowerAnswer, case: &'a Case) -> Vec<Block<'a>> {
    let plans = &case.reply.plans;
    let measure = case.measure_name();
    let figure = |place: usize| case.measured(plans[place].deviation.unwrap_or_default().measured);
    if case.reply.quota_curve.is_some() {
        let sentence = |place: usize| {
            format!("A quota of {} has a {measure} of {}.", plans[place].quota, figure(place))
        };
        return vec![Block::Sentences((1..plans.len()).map(sentence).collect())];
    }
    let mut table = Table::new(case.rows());
    table.add(|i| Cell::Text(case.name(i))).title("Votes of").footer(measure);
    for (place, plan) in plans.iter().enumerate() {
        let title = if place == 0 { "Proposed".to_owned() } else { format!("Plan {}", place + 1) };
        table.add(|i| Cell::exact(&plan.weights[i])).title(title).footer(figure(place));
    }
    answer.readable(case, table)
}

const SWINGS: &str = "A swing is a way for the others to vote in which a member's own vote settles \
    the outcome. A member's power is its share of all swings: the Banzhaf index.";
const MODEL: &str = "The model takes every member to vote yes or no with equal chance, \
    independently of the rest. It measures the power that the rules give, and knows nothing of \
    absences or of who sets the agenda.";
const EXACT: &str = "Swings are counted exactly. Percentages are rounded only for printing.";
const ESTIMATED: &str = "The body is too large to count, or an estimate was asked for. With at \
    least 99.9% confidence, all the ranges shown hold at once.";
const DEVIATIONS: &str = "A deviation is a member's power over the share that it ought to have, \
    less one. A gap is that power less that share, in percentage points.";
const LIMITS_ON_VOTES: &str = "Every district gets at least one vote, equal populations get equal \
    votes, and a larger one never gets fewer. A member with no district keeps its votes. Unless a \
    plan is said to be proved, a fairer one may exist.";
const LAW: &str = "Nothing here says what any law requires or allows.";

fn method(case: &Case) -> Vec<String> {
    let measure = format!("The search looks for the lowest {}.", case.measure_name());
    let mut paragraphs = vec![SWINGS, MODEL, if case.reply.estimated { ESTIMATED } else { EXACT }];
    if let Some(goal) = case.goal() {
        paragraphs.push(DEVIATIONS);
        match goal.search {
            Some(Search::QuotaSearch(_)) => paragraphs.push(&measure),
            Some(Search::WeightSearch(_)) => paragraphs.extend([&measure, LIMITS_ON_VOTES]),
            None => {}
        }
    }
    paragraphs.push(LAW);
    paragraphs.into_iter().map(String::from).collect()
}
