//! A payment, divided among those with a claim.

use super::doubts;
use crate::cli::input::{Places, Roster, Table, Total, Wanted, words};
use crate::cli::job::{Context, locate};
use crate::cli::message::{Code, Message, Outcome};
use crate::cli::options::{Format, Opt, Options};
use crate::cli::text::is_zero;
use crate::cli::view::split::{Kept, SplitAnswer, Titles};
use crate::decimal::Decimal;
use crate::proto::SplitPaymentRequest;
use crate::proto::split_payment_request::{Basis, Rounding};

/// Each list has one entry for each person, or is empty.
struct People {
    names: Vec<String>,
    contributions: Vec<String>,
    portions: Vec<String>,
    caps: Vec<String>,
    kept: Vec<Kept>,
    titles: Titles,
    /// Where they came from a table.
    places: Option<Places>,
}

pub(super) fn answer(
    options: &Options,
    table: Option<Table>,
    context: &Context,
) -> Outcome<SplitAnswer> {
    let mut people = match table {
        Some(table) => from_table(options, table)?,
        None => from_lists(options),
    };
    if let Some(cap) = &options.cap {
        people.caps.resize(people.contributions.len(), String::new());
        lower_caps(&mut people.caps, cap)?;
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
    if options.format == Some(Format::Csv) && !is_zero(&reply.leftover) {
        context
            .log
            .report(Message::note(Code::LeftOver, format!("{} is left over", reply.leftover)));
    }
    let mut answer = SplitAnswer {
        request,
        reply,
        kept: people.kept,
        titles: people.titles,
        common_cap: options.cap.clone(),
        statement: None,
    };
    if let Some(warning) = doubts::about_the_basis(options, &answer) {
        context.log.report(warning);
    }
    answer.statement = context.statement();
    Ok(answer)
}

/// Puts `cap` in place of each cap that is higher, or empty.
fn lower_caps(caps: &mut [String], cap: &str) -> Outcome<()> {
    let mut common = Total::default();
    common.add(Decimal::parse_non_negative(cap, Opt::Cap)?);
    for own in caps {
        // One that cannot be read stays, and is refused with its line.
        let is_higher = Decimal::parse(own, "").is_ok_and(|own| common.compare(own).is_lt());
        if own.is_empty() || is_higher {
            cap.clone_into(own);
        }
    }
    Ok(())
}

fn from_lists(options: &Options) -> People {
    People {
        names: options.names.clone(),
        contributions: options.contributions.clone(),
        portions: options.portions.clone(),
        caps: Vec::new(),
        kept: Vec::new(),
        titles: Titles::default(),
        places: None,
    }
}

fn from_table(options: &Options, mut table: Table) -> Outcome<People> {
    let mut kept_columns = Vec::new();
    for title in &options.keep {
        kept_columns.push(table.columns.named(title, Opt::Keep)?);
    }
    let given = options.portion_column.as_deref();
    let wanted = Wanted::new("portions", Opt::PortionColumn, given, words::PORTION);
    let portion_column = table.columns.titled(wanted, &[], None)?;
    let cap_column = match &options.cap_column {
        Some(title) => Some(table.columns.named(title, Opt::CapColumn)?),
        None => None,
    };
    let column = contribution_column(options, &table, portion_column, cap_column, &kept_columns)?;
    let is_guessed = options.contribution_column.is_none() && table.columns.counts.is_none();
    let spoken_for = [cap_column.as_slice(), &kept_columns].concat();
    if is_guessed
        && let Some(warning) =
            doubts::about_the_column(&table, column, portion_column.as_slice(), &spoken_for)
    {
        table.origin.report(warning);
    }

    table.may_be_empty = cap_column;
    let origin = table.origin.clone();
    let numeric: Vec<_> =
        [Some(column), portion_column, cap_column].into_iter().flatten().collect();
    let name_flag = options.name_column.as_deref();
    let (roster, cells) = Roster::read_keeping(table, column, &numeric, &kept_columns, name_flag)?;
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
            origin.note(
                Code::UnusedColumn,
                "the table's portions do not apply when every claim is paid in proportion",
            );
            Vec::new()
        }
        Some(column) => roster.decimals(column, "portions")?,
        None => Vec::new(),
    };
    let mut kept = Vec::new();
    for (column, cells) in kept_columns.into_iter().zip(cells) {
        kept.push(Kept { title: roster.columns().all[column].title.clone(), cells });
    }
    let title = |column: usize| {
        let title = &roster.columns().all[column].title;
        (!title.is_empty()).then(|| title.clone())
    };
    let titles = Titles {
        names: roster.name_column.and_then(title),
        contributions: title(column),
        caps: cap_column.and_then(title),
    };
    let places = Some(roster.places());
    Ok(People { names: roster.names, contributions, portions, caps, kept, titles, places })
}

/// The caps may be the contributions themselves: by their title, or where no other column is left.
fn contribution_column(
    options: &Options,
    table: &Table,
    portions: Option<usize>,
    caps: Option<usize>,
    kept: &[usize],
) -> Outcome<usize> {
    let given = options.contribution_column.as_deref();
    let wanted = Wanted::new("contributions", Opt::ContributionColumn, given, words::AMOUNT);
    let mut taken = [portions.as_slice(), kept].concat();
    // Where two titles fit, leaving the caps out below may settle it.
    if let Ok(Some(column)) = table.columns.titled(wanted, &taken, None) {
        return Ok(column);
    }
    taken.extend(caps);
    let found = table.columns.titled_or_only(wanted, &taken)?;
    found.or(caps).ok_or_else(|| table.columns.missing(wanted))
}
