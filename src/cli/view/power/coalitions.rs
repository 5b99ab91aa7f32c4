//! The coalitions that can govern, and what some named voters hold together.

use std::borrow::Cow;

use super::plan::Which;
use super::rules::RuleView;
use super::{Case, refusals, summary};
use crate::cli::document::chart::{Chart, Figure, Piece, Stack, Stacks};
use crate::cli::document::colour::Colour;
use crate::cli::document::{Block, Cell, Table};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::{is_zero, listed, separated, short_count};
use crate::proto::Coalition;
use crate::proto::CoalitionList;

const MAX_DRAWN: usize = 25;

/// The pale bar that is drawn behind each coalition.
#[derive(PartialEq)]
enum Track {
    None,
    AllVotes,
}

pub(super) fn blocks(case: &Case) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if let Some(sentences) = together(case) {
        blocks.push(Block::Sentences(sentences));
    }
    if let Some(table) = table(case)
        && table.rows > 0
    {
        blocks.push(Block::Table(table));
    }
    match cut_note(case) {
        Some(note) => blocks.push(Block::Advice(note)),
        None => blocks.extend(count(case).map(|sentence| Block::Sentences(vec![sentence]))),
    }
    blocks
}

/// There is one only where some coalitions are not listed.
pub(super) fn cut_note(case: &Case) -> Option<Message> {
    case.reply.coalitions.as_ref().filter(|list| is_cut(list))?;
    let note = Message::note(Code::ListCut, count(case)?.trim_end_matches('.'));
    Some(note.suggest(Suggestion::option(Opt::MostCoalitions).to("list more")))
}

fn is_cut(list: &CoalitionList) -> bool {
    list.count != list.coalitions.len().to_string()
}

fn names<'a>(case: &'a Case, voters: &[u32]) -> Vec<Cow<'a, str>> {
    voters.iter().map(|&voter| case.name(voter as usize)).collect()
}

/// Names with `;` between them. One that could be misread is quoted, as a cell of CSV would be.
fn semicolon_list(names: Vec<Cow<str>>) -> String {
    let quote = |name: Cow<str>| {
        if name.contains(';') || name.starts_with('"') {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into_owned()
        }
    };
    names.into_iter().map(quote).collect::<Vec<_>>().join(";")
}

/// A coalition's votes under the rule at this place among all the rules.
fn votes_under(coalition: &Coalition, rule: usize) -> &String {
    match rule.checked_sub(1) {
        None => &coalition.votes,
        Some(further) => &coalition.further_votes[further],
    }
}

pub(super) fn table(case: &Case) -> Option<Table<'_>> {
    let listed = &case.reply.coalitions.as_ref()?.coalitions;
    let members = |i: usize| names(case, &listed[i].voters);

    let mut table = Table::new(listed.len());
    table.add(move |i| Cell::Names(semicolon_list(members(i)).into())).key("members");
    for (place, rule) in case.rules.iter().enumerate() {
        let suffix = if place == 0 { String::new() } else { format!("_{}", place + 1) };
        let start = table.columns.len();
        let votes = move |i: usize| Cell::exact(votes_under(&listed[i], place));
        table.add(votes).key(format!("votes{suffix}")).header("Votes");
        let margin = move |i: usize| Cell::exact(rule.margin(votes_under(&listed[i], place)));
        table.add(margin).key(format!("margin{suffix}")).header("Margin");
        if case.has_further_rules() {
            table.head_columns_from(start, &rule.heading());
        }
    }
    table.add(move |i| Cell::Names(members(i).join(" + ").into())).header("Coalition");
    Some(table)
}

/// What those who must be included hold by themselves, and whether that is enough.
pub(super) fn together(case: &Case) -> Option<Vec<String>> {
    let list = case.reply.coalitions.as_ref()?;
    let included = list.included.as_ref()?;
    let voters = &case.request.coalitions.as_ref()?.must_include;
    let who = subject(case, voters);
    let (holds, they) = if voters.len() == 1 { ("holds", "it") } else { ("together hold", "they") };

    let mut sentences = Vec::new();
    for (place, rule) in case.rules.iter().enumerate() {
        let standing = standing(rule, votes_under(included, place));
        sentences.push(match place {
            0 => format!("{who} {holds} {standing}."),
            _ => format!("By {}: {standing}.", rule.counts),
        });
    }
    sentences.push(match (refusals::among(case, voters), list.included_pass) {
        (Some(rivals), can_pass) => {
            let apart = format!("But {} will not work together", case.in_words(&rivals));
            if can_pass {
                format!("{apart}, so only some of them can pass a motion.")
            } else {
                format!("{apart}, and they cannot pass a motion.")
            }
        }
        (None, true) => format!("So {they} can pass a motion with no one else."),
        (None, false) => format!("So {they} cannot pass a motion alone."),
    });
    Some(sentences)
}

/// "North and South", or "Voters 1 and 2".
fn subject(case: &Case, voters: &[u32]) -> String {
    let who = listed(&names(case, voters));
    let goes_by_position = |name: &Cow<str>| name.chars().all(|c| c.is_ascii_digit() || c == '/');
    match voters {
        _ if !names(case, voters).iter().all(goes_by_position) => who,
        [_] => format!("Voter {who}"),
        _ => format!("Voters {who}"),
    }
}

/// "413 votes, 97 more than the 316 needed".
fn standing(rule: &RuleView, votes: &String) -> String {
    let margin = rule.margin(votes);
    let against = match margin.strip_prefix('-') {
        Some(lack) => format!("{lack} short of"),
        None if is_zero(&margin) => "just".to_owned(),
        None => format!("{margin} more than"),
    };
    let unit = if rule.counts_heads {
        ""
    } else if votes == "1" {
        " vote"
    } else {
        " votes"
    };
    format!("{votes}{unit}, {against} the {} needed", rule.needed)
}

/// " with Harbour and without Meadow", or nothing.
fn restriction(case: &Case) -> String {
    let Some(query) = &case.request.coalitions else { return String::new() };
    let mut clauses = Vec::new();
    if !query.must_include.is_empty() {
        clauses.push(format!(" with {}", listed(&names(case, &query.must_include))));
    }
    if !query.must_exclude.is_empty() {
        clauses.push(format!(" without {}", listed(&names(case, &query.must_exclude))));
    }
    clauses.join(" and")
}

/// Says how many coalitions there are.
pub(super) fn count(case: &Case) -> Option<String> {
    let list = case.reply.coalitions.as_ref()?;
    if list.included_pass && list.count == "0" {
        let sentence = "Not all of them are needed, so they are not among the coalitions that need \
            every member.";
        return Some(sentence.to_owned());
    }
    let mut sentence = format!(
        "Coalitions{} that pass a motion and need every member: {}.",
        restriction(case),
        short_count(&list.count)
    );
    if is_cut(list) {
        let listed = list.coalitions.len();
        sentence += &format!(" The smallest {listed} are listed.");
    }
    Some(sentence)
}

/// Those who must be included, by themselves, and then the coalitions that are listed.
pub(super) fn charts(case: &Case) -> Vec<Chart> {
    let Some(list) = &case.reply.coalitions else { return Vec::new() };
    let mut charts = Vec::new();
    if let Some(included) = &list.included {
        let verdict = match list.included_pass {
            _ if refusals::among(case, &included.voters).is_some() => "they will not work together",
            true => "enough to pass a motion",
            false => "not enough to pass a motion",
        };
        let title = format!("{}: {verdict}", subject(case, &included.voters));
        charts.push(chart(case, title, &[included], Track::AllVotes));
    }

    let drawn: Vec<&Coalition> = list.coalitions.iter().take(MAX_DRAWN).collect();
    if !drawn.is_empty() {
        let title = format!("Who can govern{}", restriction(case));
        let mut chart = chart(case, title, &drawn, Track::None);
        if list.count != drawn.len().to_string() {
            let count = short_count(&list.count);
            chart.captions.insert(1, format!("The smallest {} of {count} coalitions", drawn.len()));
        }
        charts.push(chart);
    }
    charts
}

/// Each coalition's members laid end to end, against the quota.
fn chart(case: &Case, title: String, drawn: &[&Coalition], track: Track) -> Chart {
    let plan = case.main();
    let colours = colours(case);
    let mut parties = case.largest_first();
    parties.retain(|&voter| drawn.iter().any(|it| it.voters.contains(&(voter as u32))));
    let piece = |&voter: &usize| Piece {
        name: case.name(voter).into(),
        figure: separated(&plan.voters[voter].votes),
        share: plan.vote_share(voter).unwrap_or(0.0),
        colour: colours[voter],
    };
    let stack = |coalition: &&Coalition| {
        let is_member = |&place: &usize| coalition.voters.contains(&(parties[place] as u32));
        let pieces = (0..parties.len()).filter(is_member).collect();
        Stack { pieces, label: separated(&coalition.votes) }
    };

    let mut captions = vec![title];
    captions.extend(refusals::in_one_paragraph(case));
    if case.plan(Which::Changed).is_some() {
        captions.push(summary::what_changed(case));
    }
    if case.has_further_rules() {
        captions.push(format!("A motion needs {}.", RuleView::all_in_words(&case.rules)));
    }
    let mut line_label =
        format!("{} of {} needed", separated(&plan.quota), separated(&plan.total_votes));
    if case.has_further_rules() {
        line_label += " under the first rule";
    }
    let stacks = Stacks {
        pieces: parties.iter().map(piece).collect(),
        rows: drawn.iter().map(stack).collect(),
        // Where only another rule can pass a motion, the quota may be above all the votes.
        line: plan.share(&plan.quota).unwrap_or(1.0),
        line_label,
        track: if track == Track::AllVotes { 1.0 } else { 0.0 },
    };
    Chart { captions, figure: Figure::Stacks(stacks) }
}

/// A colour for each voter: its own, or else the next that is unlike any party's own.
fn colours(case: &Case) -> Vec<Colour> {
    let is_free = |colour: &Colour| !case.colours.iter().flatten().any(|own| own.is_near(*colour));
    let mut spare: Vec<Colour> = Colour::palette().filter(is_free).collect();
    if spare.is_empty() {
        spare.extend(Colour::palette());
    }

    let mut colours = case.colours.clone();
    colours.resize(case.rows(), None);
    let mut spare = spare.into_iter().cycle();
    for voter in case.largest_first() {
        if colours[voter].is_none() {
            colours[voter] = spare.next();
        }
    }
    colours.into_iter().flatten().collect()
}
