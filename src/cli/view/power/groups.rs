//! Voters together: the blocs, and the coalitions that can govern.

use std::borrow::Cow;

use super::{Case, voters};
use crate::cli::document::{Block, Cell, Table};
use crate::cli::input::Total;
use crate::cli::text::short_count;
use crate::proto::{Bloc, VoterPower};

pub(super) fn blocks(case: &Case) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if !case.reply.blocs.is_empty() {
        blocks.push(Block::Table(blocs(case)));
    }
    if let Some(table) = coalitions(case)
        && table.rows > 0
    {
        blocks.push(Block::Table(table));
    }
    if let Some(sentence) = count(case) {
        blocks.push(Block::Sentences(vec![sentence]));
    }
    blocks
}

pub(super) fn bloc_power(bloc: &Bloc) -> &VoterPower {
    bloc.power.as_ref().expect("the reply has been checked")
}

/// A voter by itself lends its bloc its name.
pub(super) fn bloc_name<'a>(case: &'a Case, bloc: &'a Bloc) -> Cow<'a, str> {
    match bloc_power(bloc).name.as_str() {
        "" => case.name(bloc.voters[0] as usize),
        label => label.into(),
    }
}

pub(super) fn bloc_votes(case: &Case, bloc: &Bloc) -> String {
    Total::of(bloc.voters.iter().map(|&voter| (&case.request.weights[voter as usize], 1)))
}

pub(super) fn blocs(case: &Case) -> Table<'_> {
    let blocs = &case.reply.blocs;
    let mut table = Table::new(blocs.len());
    table.add(|i| Cell::Text(bloc_name(case, &blocs[i]))).title("Bloc");
    table.add(|i| Cell::exact(blocs[i].voters.len())).title("Members");
    table.add(|i| Cell::exact(bloc_votes(case, &blocs[i]))).title("Votes");
    table.add(|i| Cell::share(bloc_power(&blocs[i]).banzhaf)).title("Power");
    voters::add_indices(&mut table, case, |i| bloc_power(&blocs[i]));
    table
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

pub(super) fn coalitions(case: &Case) -> Option<Table<'_>> {
    let listed = &case.reply.coalitions.as_ref()?.coalitions;
    let less_quota = format!("-{}", case.reply.quota);
    let margin = move |i: usize| Total::of([(&listed[i].votes, 1), (&less_quota, 1)]);
    let members = |i: usize| names(case, &listed[i].voters);

    let mut table = Table::new(listed.len());
    table.add(move |i| Cell::Names(semicolon_list(members(i)).into())).key("members");
    table.add(|i| Cell::exact(&listed[i].votes)).key("votes").title("Votes");
    table.add(move |i| Cell::exact(margin(i))).key("margin").title("Margin");
    table.add(move |i| Cell::Names(members(i).join(" + ").into())).title("Coalition");
    Some(table)
}

/// Says how many coalitions there are.
pub(super) fn count(case: &Case) -> Option<String> {
    let list = case.reply.coalitions.as_ref()?;
    let required = &case.request.coalitions.as_ref()?.must_include;
    let mut sentence = "Coalitions".to_owned();
    if !required.is_empty() {
        sentence += &format!(" with {}", names(case, required).join(" and "));
    }
    sentence +=
        &format!(" that pass a motion and need every member: {}.", short_count(&list.count));
    let listed = list.coalitions.len();
    if list.count != listed.to_string() {
        sentence += &format!(" The smallest {listed} are listed; --most-coalitions lists more.");
    }
    Some(sentence)
}
