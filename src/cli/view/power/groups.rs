//! The blocs, each voting as one.

use std::borrow::Cow;

use super::{Case, voters};
use crate::cli::arithmetic::sum_of;
use crate::cli::document::{Cell, Table};
use crate::proto::{Bloc, VoterPower};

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
    sum_of(bloc.voters.iter().map(|&voter| &case.request.weights[voter as usize]))
}

pub(super) fn blocs(case: &Case) -> Table<'_> {
    let blocs = &case.reply.blocs;
    let mut table = Table::new(blocs.len());
    table.add(|i| Cell::Text(bloc_name(case, &blocs[i]))).header("Bloc");
    table.add(|i| Cell::exact(blocs[i].voters.len())).header("Members");
    table.add(|i| Cell::exact(bloc_votes(case, &blocs[i]))).header("Votes");
    table.add(|i| Cell::share(bloc_power(&blocs[i]).banzhaf)).header("Power");
    voters::add_indices(&mut table, case, |i| bloc_power(&blocs[i]));
    table
}
