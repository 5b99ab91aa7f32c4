//! Voters together: the blocs, and the coalitions that can govern.

use super::{PowerView, voters};
use crate::cli::document::chart::{Chart, Figure, Piece};
use crate::cli::document::{Block, Cell, Table};
use crate::cli::input::Total;
use crate::cli::text::short_count;
use crate::proto::Coalition;

const MOST_DRAWN: usize = 25;

pub(super) fn blocks<'a>(view: &'a PowerView) -> Vec<Block<'a>> {
    let listed = coalitions(view).filter(|table| table.rows > 0);
    let tables = blocs(view).into_iter().chain(listed).map(Block::Table);
    tables.chain(count(view).map(|sentence| Block::Sentences(vec![sentence]))).collect()
}

fn names(view: &PowerView, voters: &[u32], between: &str) -> String {
    voters.iter().map(|&voter| view.name(voter as usize)).collect::<Vec<_>>().join(between)
}

fn blocs<'a>(view: &'a PowerView) -> Option<Table<'a>> {
    let blocs = Some(&view.reply.blocs)
        .filter(|blocs| !blocs.is_empty() && blocs.iter().all(|bloc| bloc.power.is_some()))?;
    let power = |i: usize| blocs[i].power.as_ref().expect("each has its power");
    let mut table = Table::new(blocs.len(), "");
    table.add("", "Bloc", move |i| match &power(i).name[..] {
        "" => Cell::Text(view.name(blocs[i].voters[0] as usize)),
        label => Cell::Text(label.into()),
    });
    table.add("", "Members", |i| Cell::exact(blocs[i].voters.len()));
    table.add("", "Votes", |i| {
        Cell::exact(Total::of(
            blocs[i].voters.iter().map(|&voter| (&view.request.weights[voter as usize], 1)),
        ))
    });
    table.add("", "Power", move |i| Cell::Share(power(i).banzhaf));
    voters::add_further(&mut table, view, power);
    Some(table)
}

pub(super) fn coalitions<'a>(view: &'a PowerView) -> Option<Table<'a>> {
    let (listed, short) =
        (&view.reply.coalitions.as_ref()?.coalitions, format!("-{}", view.reply.quota));
    let mut table = Table::new(listed.len(), "members");
    table.add("votes", "Votes", |i| Cell::exact(&listed[i].votes));
    table.add("margin", "Margin", move |i| {
        Cell::exact(Total::of([(&listed[i].votes, 1), (&short, 1)]))
    });
    table.add("", "Coalition", |i| Cell::Names(names(view, &listed[i].voters, " + ").into()));
    table.add("members", "", |i| Cell::Names(names(view, &listed[i].voters, ";").into()));
    Some(table)
}

pub(super) fn count(view: &PowerView) -> Option<String> {
    let (list, query) = view.reply.coalitions.as_ref().zip(view.request.coalitions.as_ref())?;
    let with = if query.must_include.is_empty() {
        String::new()
    } else {
        format!(" with {}", names(view, &query.must_include, " and "))
    };
    let (count, listed) = (short_count(&list.count), list.coalitions.len());
    let mut sentence =
        format!("Coalitions{with} that pass a motion and need every member: {count}.");
    if count != listed.to_string() {
        sentence += &format!(" The smallest {listed} are listed; --most-coalitions lists more.");
    }
    Some(sentence)
}

pub(super) fn chart(view: &PowerView) -> Option<Chart> {
    let list = view.reply.coalitions.as_ref().filter(|list| !list.coalitions.is_empty())?;
    let mut ranks = vec![0; view.reply.voters.len()];
    view.largest_first().into_iter().enumerate().for_each(|(rank, voter)| ranks[voter] = rank);
    let row = |coalition: &Coalition| {
        let piece = |voter: usize| Piece {
            name: view.name(voter).into(),
            share: view.present().vote_share(voter),
            colour: ranks[voter],
        };
        let mut pieces: Vec<_> =
            coalition.voters.iter().map(|&voter| piece(voter as usize)).collect();
        pieces.sort_by_key(|piece| piece.colour);
        (pieces, coalition.votes.clone())
    };
    let rows: Vec<_> = list.coalitions.iter().take(MOST_DRAWN).map(row).collect();
    let title =
        format!("Who can govern: {} of {} coalitions", rows.len(), short_count(&list.count));
    let captions = vec![title, format!("The line is the quota: {}", view.present().votes_needed())];
    Some(Chart {
        captions,
        figure: Figure::Stacks { rows, line: view.present().share(&view.reply.quota) },
    })
}
