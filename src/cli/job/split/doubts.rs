//! Warnings that a payment may not be divided as it was meant.

use crate::cli::detect::words;
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::cli::table::Table;
use crate::cli::text::{is_zero, name_or_position};
use crate::cli::view::claims::Claims;
use crate::cli::view::split::SplitAnswer;
use crate::decimal::Decimal;
use crate::error::quoted;

/// A warning offers at most this many other columns.
const MOST_RIVALS: usize = 4;

/// Where the job looks like a fund, and the default basis leaves someone with a claim unpaid.
pub(super) fn about_the_basis(options: &Options, answer: &SplitAnswer) -> Option<Message> {
    let SplitAnswer { request, reply, titles, .. } = answer;
    // Portions mean something only where a surplus is paid for.
    let has_portions = !request.portions.is_empty() || options.payer_portion.is_some();
    if options.basis.is_some() || has_portions {
        return None;
    }
    let has_bounds = !request.caps.is_empty() || !request.minimum.is_empty();
    let mut titles = titles.contributions.iter().chain(&titles.names);
    if !has_bounds && !titles.any(|title| words::CLAIM.occur_in(title)) {
        return None;
    }

    let surpluses = Claims::new(request);
    let is_passed_over = |&person: &usize| {
        let claim = Decimal::parse(&request.contributions[person], "");
        let has_claim = claim.is_ok_and(|claim| claim.digits > 0);
        has_claim && surpluses.is_nothing(person) && is_zero(&reply.payouts[person].amount)
    };
    let unpaid: Vec<_> = (0..reply.payouts.len()).filter(is_passed_over).collect();
    let &first = unpaid.first()?;
    let name = quoted(&name_or_position(&reply.payouts[first].name, first));
    let who = match unpaid.len() - 1 {
        0 => format!("{name} has a claim and gets"),
        others => format!("{name} and {others} more have claims and get"),
    };
    let cause = format!(
        "{who} nothing, since by default only what each put in beyond an equal share counts"
    );
    let pro_rata = Suggestion::set(Opt::Basis, "contribution").to("pay every claim in proportion");
    let confirm =
        Suggestion::set(Opt::Basis, "surplus").to("pay by what each put in beyond their share");
    Some(Message::warning(Code::WhichBasis, cause).suggest(pro_rata).suggest(confirm))
}

/// Where the `chosen` column was guessed, and another could as well hold the claims.
///
/// The user gave the caps and the kept columns another part, so one of those that are `spoken_for`
/// is a rival only where the chosen column has a doubtful title.
pub(super) fn ask_about_the_column(
    table: &Table,
    chosen: usize,
    never: &[usize],
    spoken_for: &[usize],
) {
    let columns = &table.columns;
    let title = &columns.all[chosen].header;
    let is_paid_out = words::PAID_OUT.occur_in(title);
    let says_what_it_is = words::AMOUNT.occur_in(title) || words::CLAIM.occur_in(title);

    let mut rivals = columns.matching(&[never, &[chosen]].concat(), |other| {
        let is_label = other.is_index || other.header.contains(['#', '%']);
        other.is_mostly_numbers() && !is_label && !words::NO_CLAIM.occur_in(&other.header)
    });
    rivals.retain(|rival| {
        let other = &columns.all[*rival].header;
        let has_claims = words::CLAIM.occur_in(other) && !words::PAID_OUT.occur_in(other);
        if !spoken_for.contains(rival) {
            return has_claims;
        }
        if says_what_it_is { has_claims && is_paid_out } else { words::AMOUNT.occur_in(other) }
    });
    let Some(&first) = rivals.first() else { return };

    let cause = format!(
        "the payment is divided by {}, though {} could as well hold the claims",
        columns.describe(chosen),
        columns.describe(first)
    );
    let choose =
        |column: usize| Suggestion::set(Opt::ContributionColumn, columns.for_an_option(column));
    let mut warning = Message::error(Code::WhichColumn, cause).in_column(first);
    for &rival in rivals.iter().take(MOST_RIVALS) {
        warning = warning.suggest(choose(rival));
    }
    table.origin.report(warning.suggest(choose(chosen).when("the choice is right")));
}
