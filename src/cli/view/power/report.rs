//! The sections of a report: what was found, the figures behind it, and how they were reached.

use num_bigint::BigUint;

use super::allotment::sum;
use super::{Allotment, Kind, PowerView, charts, groups, summary, voters};
use crate::cli::document::{Block, Cell, Section, Table};
use crate::cli::text::{percent, short_count};
use crate::proto::fairness_goal::Search;

/// `warnings` are all that the run gave, so that the reader has them too.
pub(in crate::cli) fn sections<'a>(
    views: &'a [PowerView],
    warnings: Vec<String>,
) -> Vec<Section<'a>> {
    let section =
        |heading: &str, blocks| Section { heading: heading.to_owned(), blocks, charts: Vec::new() };
    let mut finding = vec![Block::Sentences(views.iter().map(finding).collect())];
    if views.len() > 1 {
        finding.extend(voters::blocks(&views[0], voters::overview(views)));
    }
    let mut sections = vec![section("Finding", finding)];
    sections.extend(
        (!warnings.is_empty()).then(|| section("Warnings", vec![Block::Sentences(warnings)])),
    );
    for view in views {
        let (quota, mut blocks) =
            (&view.request.quota, vec![Block::Sentences(summary::sentences(view))]);
        blocks.extend(voters::blocks(view, with_totals(view)));
        blocks.extend(groups::blocks(view));
        sections.push(Section {
            charts: charts(view),
            ..section(&format!("At a quota of {quota}"), blocks)
        });
        sections.extend(
            runners_up(view).map(|blocks| section(&format!("Runners-up at {quota}"), blocks)),
        );
    }
    sections.push(section("Method and limits", vec![Block::Sentences(method(&views[0]))]));
    sections
}

fn finding(view: &PowerView) -> String {
    let strongest = view
        .largest_first()
        .into_iter()
        .rev()
        .filter_map(|voter| Some((voter, view.present().power[voter]?)));
    let plain = strongest.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(voter, power)| {
        let (name, votes) = (view.name(voter), percent(view.present().vote_share(voter), 2));
        format!(
            "No voter has more power than {name}, with {} of it on {votes} of the votes.",
            percent(power, 2)
        )
    });
    let lines = match view.allotment(Kind::Proposed) {
        Some(plan) => {
            [summary::proposal(view, plan)].into_iter().chain(summary::proof(view)).collect()
        }
        None => plain
            .into_iter()
            .chain(groups::count(view))
            .chain(summary::verdict(view))
            .collect::<Vec<_>>(),
    };
    format!(
        "At {}, a motion needs {}. {}",
        view.request.quota,
        view.present().votes_needed(),
        lines.join(" ")
    )
}

/// The table of voters, with every plan's swings, and a last row that counts every member.
fn with_totals<'a>(view: &'a PowerView) -> Table<'a> {
    let (mut table, headcounts) = (voters::table(view), &view.request.headcounts);
    let mut totals = vec![("name".to_owned(), "Total".to_owned())];
    totals.push(("headcount".to_owned(), headcounts.iter().sum::<u32>().to_string()));
    totals.extend(view.goal().map(|goal| ("population".to_owned(), sum(&goal.populations, &[]))));
    table.columns.retain(|column| column.key != "swings");
    for allotment in &view.allotments {
        let kind = allotment.kind;
        totals.push((kind.key("weight"), allotment.total_votes()));
        let Some((reply, total)) = allotment.reply.zip(total_swings(allotment, headcounts)) else {
            continue;
        };
        table.add(kind.key("swings"), kind.title("Swings"), |i| {
            Cell::Count(&reply.voters[i].swings)
        });
        let place = table.columns.iter().position(|column| column.key == kind.key("banzhaf"));
        table.columns[place.unwrap_or(0)..].rotate_right(1);
        totals.push((kind.key("swings"), short_count(&total.to_string())));
    }
    for (key, total) in totals {
        table
            .columns
            .iter_mut()
            .filter(|column| column.key == key)
            .for_each(|column| column.footer.clone_from(&total));
    }
    table
}

fn total_swings(allotment: &Allotment, headcounts: &[u32]) -> Option<BigUint> {
    let voters = allotment.reply?.voters.iter().zip(headcounts.iter().chain(std::iter::repeat(&1)));
    voters.map(|(voter, &members)| Some(voter.swings.parse::<BigUint>().ok()? * members)).sum()
}

fn runners_up<'a>(view: &'a PowerView) -> Option<Vec<Block<'a>>> {
    let plans = Some(&view.reply.plans).filter(|plans| plans.len() > 1)?;
    let figure = |place: usize| view.measured(plans[place].deviation.unwrap_or_default().measured);
    if view.reply.quota_curve.is_some() {
        let line = |place: usize| {
            format!(
                "A quota of {} has a {} of {}.",
                plans[place].quota,
                view.measure_name(),
                figure(place)
            )
        };
        return Some(vec![Block::Sentences((1..plans.len()).map(line).collect())]);
    }
    let mut table = Table::new(view.reply.voters.len(), "");
    table.add("", "Votes of", |i| Cell::Text(view.name(i)));
    table.columns[0].footer = view.measure_name().to_owned();
    for (place, plan) in plans.iter().enumerate() {
        let title = if place == 0 { "Proposed".to_owned() } else { format!("Plan {}", place + 1) };
        table.add("", title, |i| Cell::exact(&plan.weights[i]));
        table.columns[place + 1].footer = figure(place);
    }
    Some(voters::blocks(view, table))
}

fn method(view: &PowerView) -> Vec<String> {
    let search = view.goal().and_then(|goal| goal.search.as_ref());
    let measure = format!("The search looks for the lowest {}.", view.measure_name());
    let paragraphs = [
        (
            true,
            "A swing is a way for the others to vote in which a member's own vote settles the outcome. \
            A member's power is its share of all swings: the Banzhaf index.",
        ),
        (
            true,
            "The model takes every member to vote yes or no with equal chance, independently of the rest. \
            It measures the power that the rules give, and knows nothing of absences or of who sets the agenda.",
        ),
        (
            !view.reply.estimated,
            "Swings are counted exactly. Percentages are rounded only for printing.",
        ),
        (
            view.reply.estimated,
            "The body is too large to count, or an estimate was asked for. With at least 99.9% \
            confidence, all the ranges shown hold at once.",
        ),
        (
            view.goal().is_some(),
            "A deviation is a member's power over the share that it ought to have, less one. \
            A gap is that power less that share, in percentage points.",
        ),
        (search.is_some(), &measure),
        (
            matches!(search, Some(Search::WeightSearch(_))),
            "Every district gets at least one vote, equal populations \
            get equal votes, and a larger one never gets fewer. A member with no district keeps its votes. \
            Unless a plan is said to be proved, a fairer one may exist.",
        ),
        (true, "Nothing here says what any law requires or allows."),
    ];
    paragraphs
        .into_iter()
        .filter(|&(applies, _)| applies)
        .map(|(_, text)| text.to_owned())
        .collect()
}
