//! The questions about a table of claims: which rule divides the payment, and what its other columns are.

use crate::cli::arithmetic::Total;
use crate::cli::detect::{Cell, Column, words};
use crate::cli::ledger::{harmless, money};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::Roster;
use crate::cli::text::is_zero;

/// The two rules agree only where all who put something in put in the same.
pub(super) fn ask_for_the_basis(roster: &Roster, contributions: &[String]) {
    let mut claims = contributions.iter().filter(|it| !is_zero(it));
    let Some(first) = claims.next() else { return };
    if claims.all(|other| Total::order(first, other).is_eq()) {
        return;
    }
    let by_contribution = "pay in proportion to each amount, as for claims or shares";
    let by_surplus =
        "repay only what each put in beyond an equal share, as when a newcomer joins a shared bill";
    roster.table.origin.report(
        Message::error(
            Code::WhichBasis,
            "the payment can be divided by two rules, which pay differently here",
        )
        .suggest(Suggestion::set(Opt::Basis, "contribution").to(by_contribution))
        .suggest(Suggestion::set(Opt::Basis, "surplus").to(by_surplus)),
    );
}

pub(super) fn ask_about_other_columns(roster: &Roster, amounts: usize, with_a_role: &[usize]) {
    const MAX_QUESTIONS: usize = 20;
    let table = &roster.table;
    let options = &table.options;
    let are_amounts_named = options.contribution_column.is_some() || options.count_by.is_some();
    let could_be_claims = |column: &Column| {
        !are_amounts_named && column.is_candidate() && !column.header.ends_with('#')
    };
    // A claim may well be for a "Ticket refund".
    let describes_a_claim =
        |_, cell: Cell| harmless::says_income(cell.text) && cell.text.contains(' ');
    let mut others = harmless::unaccounted(roster, with_a_role);
    others.retain(|&other| {
        let about = &table.columns.all[other];
        let is_harmless = about.is_mostly_numbers() && are_amounts_named
            || money::is_currency_column(table, other)
            || harmless::is_harmless(roster, other, describes_a_claim);
        !is_harmless
            || could_be_claims(about)
                && words::CLAIM.occur_in(&about.header)
                && !harmless::is_descriptive(&about.header)
    });
    // The caps may be the claims, beside what has been paid already.
    if table.columns.all.get(amounts).is_some_and(|it| words::PAID_OUT.occur_in(&it.header)) {
        let claims = table.columns.matching(&[&others[..], &[amounts]].concat(), |it| {
            could_be_claims(it) && words::CLAIM.occur_in(&it.header)
        });
        others.extend(claims);
    }
    for other in others.into_iter().take(MAX_QUESTIONS) {
        let mut readings = Vec::new();
        if could_be_claims(&table.columns.all[other]) {
            for column in [other, amounts] {
                let condition = format!("the payment goes by {}", table.columns.describe(column));
                readings.push(table.set_to(Opt::ContributionColumn, column).when(condition));
            }
        }
        harmless::ask(roster, other, readings);
    }
}
