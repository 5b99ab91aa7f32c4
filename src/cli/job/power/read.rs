//! The voters, from a table or from lists in options.

use std::collections::BTreeMap;

use super::columns::{VoterColumns, has_percentages};
use super::voters::{RuleWeights, Voters};
use crate::cli::detect::words::Words;
use crate::cli::document::colour::Colour;
use crate::cli::job::Context;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::number::parse_count;
use crate::cli::options::{Opt, Options};
use crate::cli::table::{Across, Places, Reading, Roster, Table, name_key};
use crate::cli::view::power::Headers;
use crate::error::{one_each_or_none, quoted};

const COLOUR: Words = Words("colour color");

pub(super) struct Input {
    pub voters: Voters,
    /// The line of each voter, where they came from a table.
    pub places: Option<Places>,
    pub headers: Headers,
}

pub(super) fn from_lists(options: &Options) -> Outcome<Input> {
    let Options { weights, names, populations, headcounts, .. } = options;
    one_each_or_none(Opt::Names, names.len(), weights.len())?;
    one_each_or_none(Opt::Populations, populations.len(), weights.len())?;
    one_each_or_none(Opt::Headcounts, headcounts.len(), weights.len())?;
    if let Some(header) = options.rule_columns().next() {
        return Err(Failure::input(
            Code::UnknownColumn,
            format_args!("the column {} needs a table", quoted(header)),
        ));
    }
    let voters = Voters {
        names: names.clone(),
        weights: vec![weights.clone()],
        populations: populations.clone(),
        headcounts: headcounts.clone(),
        ..Voters::default()
    };
    Ok(Input { voters, places: None, headers: Headers::default() })
}

pub(super) fn from_table(table: Table, context: &Context) -> Outcome<Input> {
    let options = context.options;
    if options.across {
        return from_columns(options, table);
    }
    let layout = VoterColumns::find(&table)?;
    let reading = Reading {
        main: layout.weights[0],
        numeric: layout.weights[1..]
            .iter()
            .chain(&layout.compared)
            .chain(&layout.populations)
            .chain(&layout.headcounts)
            .copied()
            .collect(),
        names: table.name_column(&layout.taken())?,
        texts: layout.blocs.into_iter().collect(),
        max_rows: context.connection.limits().map(|limits| limits.voters),
        ..Reading::default()
    };
    let roster = Roster::read(table, reading)?;
    roster.check_names(&[]);
    layout.ask_about_headcounts(&roster);

    let mut voters = Voters { names: roster.names(), ..Voters::default() };
    if let Some(column) = layout.populations {
        // A voter with no district, such as a chair, has no population.
        voters.populations = roster.decimals_or_blanks(column, "populations")?;
    }
    voters.is_census = layout.is_census();
    if voters.is_census {
        voters.weights.push(baseline(&roster, &layout, &voters.populations)?);
    } else {
        for &column in &layout.weights {
            voters.weights.push(roster.decimals(column, "weights")?);
        }
    }
    for &column in &layout.compared {
        voters.compared.push(roster.decimals(column, "compared weights")?);
    }
    for (header, &column) in &layout.of_rules {
        let weights = match layout.weights.iter().position(|&votes| votes == column) {
            Some(place) if layout.populations != Some(column) => RuleWeights::Votes(place),
            _ => RuleWeights::Own(roster.decimals(column, "weights of a further rule")?),
        };
        voters.rule_weights.insert(header.clone(), weights);
    }
    if let Some(column) = layout.blocs {
        voters.blocs = same_spelling(roster.texts(column)?);
    }
    if let Some(column) = layout.colours {
        voters.colours = colours(&roster, column)?;
    } else if let [column] = roster
        .table
        .columns
        .matching(&roster.table.settled_columns(), |it| COLOUR.are_all_of(&it.header))[..]
    {
        // Under such a header there may be other things than colours.
        if let Ok(colours) = colours(&roster, column) {
            voters.colours = colours;
            roster.table.take(column, Opt::ColourColumn);
        }
    }
    voters.are_percentages = has_percentages(&roster, layout.weights[0]);
    if layout.headcounts.is_none() {
        layout.ask_about_missing_holders(&roster);
    }

    if let Some(column) = layout.headcounts {
        voters.headcounts = headcounts(&roster, column)?;
        for (weights, _) in voters
            .weights
            .iter_mut()
            .zip(&layout.weights)
            .filter(|(_, it)| layout.populations == Some(**it))
        {
            divide_among_members(weights, &voters.populations, &voters.headcounts)?;
            let note = "a member's votes are the row's population over its members, rounded";
            context.log.report(Message::note(Code::ReadAs, note));
        }
    }
    let votes = match layout.weights[..] {
        [only] if layout.populations != Some(only) => Some(only),
        _ => None,
    };
    let headers = Headers {
        names: roster.header(roster.name_column),
        // A table that is counted has a row for each seat.
        votes: options.count_by.as_ref().map(|_| "seats".to_owned()).or(roster.header(votes)),
        populations: roster.header(layout.populations),
    };
    Ok(Input { voters, places: Some(roster.places()), headers })
}

fn from_columns(options: &Options, table: Table) -> Outcome<Input> {
    if let Some(header) = options.rule_columns().next() {
        let cause = format!("each column is a voter, so {} cannot be a rule's", quoted(header));
        return Err(Message::invalid(Opt::Across, cause).into());
    }
    let Across { names, weights, places } = Across::read(table)?;
    let voters = Voters { names, weights: vec![weights], ..Voters::default() };
    // No header says what the cells count.
    let headers = Headers { votes: Some("weight".to_owned()), ..Headers::default() };
    Ok(Input { voters, places: Some(places), headers })
}

/// Each row's population, or else its own cell of votes, which may be empty too.
fn baseline(
    roster: &Roster,
    layout: &VoterColumns,
    populations: &[String],
) -> Outcome<Vec<String>> {
    let mut votes = populations.to_vec();
    if let Some(column) = layout.kept_votes {
        for (votes, kept) in votes
            .iter_mut()
            .zip(roster.decimals_or_blanks(column, "votes of those with no population")?)
        {
            if votes.is_empty() {
                *votes = kept;
            }
        }
    }
    Ok(votes)
}

/// Gives labels that differ only in case or spacing their first spelling.
fn same_spelling(labels: Vec<String>) -> Vec<String> {
    let mut spellings = BTreeMap::new();
    labels
        .iter()
        .map(|label| spellings.entry(name_key(label)).or_insert(label).to_string())
        .collect()
}

fn headcounts(roster: &Roster, column: usize) -> Outcome<Vec<u32>> {
    let decimals = roster.decimals(column, "headcounts")?;
    // A cell that is in question would be refused a second time below.
    roster.table.origin.finish(Ok(()))?;
    let mut headcounts = Vec::new();
    for (text, row) in decimals.iter().zip(roster.first_rows()) {
        let Some(headcount @ 1..) = parse_count(text) else {
            let cause =
                format!("the headcount {} is not a whole number of at least 1", quoted(text));
            return Err(roster.table.wrong_cell(Code::InvalidValue, row, column, cause));
        };
        headcounts.push(headcount);
    }
    Ok(headcounts)
}

/// An empty cell leaves the choice to the chart.
fn colours(roster: &Roster, column: usize) -> Outcome<Vec<Option<Colour>>> {
    let mut colours = Vec::new();
    for row in roster.first_rows() {
        let cell = row.cell(column);
        let colour = Colour::parse(cell.text);
        if colour.is_none() && !cell.is_absent() {
            let cause =
                format!("{} is not a colour; write one such as #e3000f or red", quoted(cell.text));
            return Err(roster.table.wrong_cell(Code::InvalidValue, row, column, cause));
        }
        colours.push(colour);
    }
    Ok(colours)
}

/// Each district's population over its members, rounded.
fn divide_among_members(
    votes: &mut [String],
    populations: &[String],
    headcounts: &[u32],
) -> Outcome<()> {
    for ((votes, population), &members) in votes.iter_mut().zip(populations).zip(headcounts) {
        if population.is_empty() {
            continue;
        }
        let Ok(people) = population.parse::<u64>() else {
            let cause = "populations that are not whole cannot stand in for votes";
            return Err(Message::error(Code::WhichColumn, cause)
                .suggest(Suggestion::option(Opt::WeightColumn))
                .into());
        };
        let members = u128::from(members);
        *votes = ((u128::from(people) + members / 2) / members).to_string();
    }
    Ok(())
}
