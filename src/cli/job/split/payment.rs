//! A payment, divided among those with a claim.

use super::SplitOptions;
use crate::cli::diagnostic::Diagnostic;
use crate::cli::failure::Outcome;
use crate::cli::input::{Places, Roster, Table, Wanted, words};
use crate::cli::job::{Context, locate};
use crate::cli::render::Format;
use crate::cli::text::is_zero;
use crate::cli::view::split::SplitAnswer;
use crate::decimal::Decimal;
use crate::proto::SplitPaymentRequest;
use crate::proto::split_payment_request::{Basis, Rounding};

/// Each list has one entry for each person, or is empty.
struct People {
    names: Vec<String>,
    contributions: Vec<String>,
    portions: Vec<String>,
    caps: Vec<String>,
    /// Where they came from a table.
    places: Option<Places>,
}

pub(super) fn answer(
    options: &SplitOptions,
    table: Option<Table>,
    context: &Context,
) -> Outcome<SplitAnswer> {
    let mut people = match table {
        Some(table) => from_table(options, table)?,
        None => from_lists(options),
    };
    if let Some(cap) = &options.cap {
        Decimal::parse_non_negative(cap, "--cap")?;
        people.caps = vec![cap.clone(); people.contributions.len()];
    }
    // Names use up the message's limit, so they are sent only where they settle ties.
    let settles_ties = options.rounding == Some(Rounding::LargestRemainder);
    let request = SplitPaymentRequest {
        names: if settles_ties { people.names.clone() } else { Vec::new() },
        contributions: people.contributions,
        portions: people.portions,
        caps: people.caps,
        payment: options.payment.clone().unwrap_or_default(),
        basis: options.basis.unwrap_or_default().into(),
        rounding: options.rounding.unwrap_or_default().into(),
        decimals: options.decimals,
        payer_portion: options.payer_portion.clone().unwrap_or_default(),
        minimum: options.minimum.clone().unwrap_or_default(),
        ..Default::default()
    };

    let called = context.connection.call(&request);
    let mut reply = called
        .map_err(|failure| locate::on_its_row(failure, people.places.as_ref(), &people.names))?;
    for (payout, name) in reply.payouts.iter_mut().zip(people.names) {
        payout.name = name;
    }
    // CSV has no place for this.
    if context.job.format == Format::Csv && !is_zero(&reply.leftover) {
        context.diagnostics.report(Diagnostic::note(format!("{} is left over", reply.leftover)));
    }
    Ok(SplitAnswer { request, reply })
}

fn from_lists(options: &SplitOptions) -> People {
    People {
        names: options.names.clone(),
        contributions: options.contributions.clone(),
        portions: options.portions.clone(),
        caps: Vec::new(),
        places: None,
    }
}

fn from_table(options: &SplitOptions, mut table: Table) -> Outcome<People> {
    let given = options.portion_column.as_deref();
    let wanted = Wanted::new("portions", "--portion-column", given, words::PORTION);
    let portion_column = table.columns.titled(wanted, &[], None)?;
    let cap_column = match &options.cap_column {
        Some(title) => Some(table.columns.named(title, "--cap-column")?),
        None => None,
    };
    let column = contribution_column(options, &table, portion_column, cap_column)?;

    table.may_be_empty = cap_column;
    let origin = table.origin.clone();
    let numeric: Vec<_> =
        [Some(column), portion_column, cap_column].into_iter().flatten().collect();
    let roster = Roster::read(table, column, &numeric, options.name_column.as_deref())?;
    if options.name_column.is_none() {
        roster.warn_of_other_names();
    }
    let contributions = roster.decimals(column, "contributions")?;
    let caps = match cap_column {
        Some(column) => roster.decimals_or_blanks(column, "caps")?,
        None => Vec::new(),
    };
    let is_pro_rata = options.basis == Some(Basis::Contribution);
    let portions = match portion_column {
        Some(_) if is_pro_rata && options.portion_column.is_none() => {
            origin.note("the table's portions do not apply to --basis contribution");
            Vec::new()
        }
        Some(column) => roster.decimals(column, "portions")?,
        None => Vec::new(),
    };
    let places = Some(roster.places());
    Ok(People { names: roster.names, contributions, portions, caps, places })
}

/// The caps may be the contributions themselves: by their title, or where no other column is left.
fn contribution_column(
    options: &SplitOptions,
    table: &Table,
    portions: Option<usize>,
    caps: Option<usize>,
) -> Outcome<usize> {
    let given = options.contribution_column.as_deref();
    let wanted = Wanted::new("contributions", "--contribution-column", given, words::AMOUNT);
    // Where two titles fit, leaving the caps out below may settle it.
    if let Ok(Some(column)) = table.columns.titled(wanted, portions.as_slice(), None) {
        return Ok(column);
    }
    let taken = [portions.as_slice(), caps.as_slice()].concat();
    let found = table.columns.titled_or_only(wanted, &taken)?;
    found.or(caps).ok_or_else(|| table.columns.missing(wanted))
}
