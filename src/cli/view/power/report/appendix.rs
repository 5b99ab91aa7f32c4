//! What an expert needs to check a report: the method, the swings and the command.

use num_bigint::BigUint;

use super::Subject;
use super::tables::named_rows;
use crate::cli::document::Cell;
use crate::cli::document::report::{Part, Section};
use crate::cli::text::short_count;
use crate::cli::view::power::Case;
use crate::cli::view::power::plan::Plan;
use crate::proto::FairnessGoal;
use crate::proto::fairness_goal::Search;

const SWINGS: &str = "A swing is a way for the others to vote in which a member's own vote settles \
    the outcome. A member's power is its share of all swings: the Banzhaf index. A dummy has no \
    swings, nothing passes without a member who has a veto, and a dictator decides alone.";
const MODEL: &str = "The model takes every member to vote yes or no with equal chance, \
    independently of the rest. It measures the power that the rules give, and knows nothing of \
    absences or of who sets the agenda.";
const EXACT: &str = "Swings are counted exactly. Percentages are rounded only for printing.";
const ESTIMATED: &str = "The body is too large to count, or an estimate was asked for. With at \
    least 99.9% confidence, all the ranges shown hold at once.";
const DEVIATIONS: &str = "A deviation is a member's power over the share that it ought to have, \
    less one: with 10% of the people and 11% of the power, it is +10%. A gap is that power less that \
    share, here 1 percentage point. The deviation of votes is worked out in the same way.";
const LIMITS_ON_VOTES: &str = "Every district gets at least one vote, equal populations get equal \
    votes, and a larger one never gets fewer. A member with no district keeps its votes. Unless a \
    plan is said to be proved, a fairer one may exist.";
const NO_NEW_VETO: &str = "It proposes no plan that gives a member a new veto.";
const LAW: &str = "Nothing here says what any law requires or allows.";

const TOO_LARGE: &str = "The CSV output of that command lists every member's power and swings.";

pub(super) fn section<'a>(subject: Subject<'a>, command: &str) -> Section<'a> {
    let mut parts = vec![Part::Subheading("Method and limits".to_owned())];
    parts.extend(method(&subject.cases[0]).into_iter().map(Part::Paragraph));

    parts.push(Part::Subheading("To make this report again".to_owned()));
    parts.push(Part::Paragraph(format!(
        "With Reckon {} and the same limits, this command gives the same figures:",
        env!("CARGO_PKG_VERSION")
    )));
    parts.push(Part::Command(command.to_owned()));

    if subject.is_large {
        parts.push(Part::Paragraph(TOO_LARGE.to_owned()));
    } else {
        parts.extend(swings(subject));
    }
    Section::new("Appendix", parts)
}

fn method(case: &Case) -> Vec<String> {
    let accuracy = if case.reply.estimated { ESTIMATED } else { EXACT };
    let mut paragraphs = Vec::from([SWINGS, MODEL, accuracy].map(String::from));
    if let Some(goal) = case.goal() {
        paragraphs.push(DEVIATIONS.to_owned());
        paragraphs.extend(search(case, goal));
    }
    paragraphs.push(LAW.to_owned());
    paragraphs
}

/// What a search looks for, and within which limits.
fn search(case: &Case, goal: &FairnessGoal) -> Option<String> {
    let mut sentences = vec![format!("The search looks for the lowest {}.", case.measure_name())];
    let search = goal.search.as_ref()?;
    if !goal.allow_veto {
        sentences.push(NO_NEW_VETO.to_owned());
    }
    if let Search::WeightSearch(search) = search {
        if !goal.vote_tolerance.is_empty() {
            sentences.push(format!(
                "Each share of the votes is kept within {} of its {}.",
                goal.vote_tolerance,
                case.yardstick()
            ));
        }
        if search.most_votes_each > 0 {
            sentences.push(format!(
                "No district's member gets more than {} votes.",
                search.most_votes_each
            ));
        }
        sentences.push(LIMITS_ON_VOTES.to_owned());
    }
    Some(sentences.join(" "))
}

/// Every plan's swings. An estimate has none.
fn swings(subject: Subject<'_>) -> Vec<Part<'_>> {
    let first = &subject.cases[0];
    let mut table = named_rows(first);
    table.columns[0].footer("All members");
    for case in subject.cases {
        for plan in &case.plans {
            let Some(total) = total_swings(case, plan) else { continue };
            table
                .add(|row| Cell::Count(&plan.voters[row].swings))
                .heading(format!("At {}", case.quota_as_written()))
                .header(plan.which.heading())
                .footer(short_count(&total.to_string()));
        }
    }
    if table.columns.len() == 1 {
        return Vec::new();
    }
    subject.listing.arrange(first, &mut table);
    vec![Part::Subheading("Swings".to_owned()), Part::Table(table)]
}

fn total_swings(case: &Case, plan: &Plan) -> Option<BigUint> {
    let swings = |row: usize| plan.voters[row].swings.parse::<BigUint>().ok();
    (0..case.rows()).map(|row| Some(swings(row)? * case.members(row))).sum()
}
