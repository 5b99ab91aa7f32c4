//! A payment, divided among those with a claim.

use super::questions::{ask_about_other_columns, ask_for_the_basis};
use crate::cli::arithmetic::Total;
use crate::cli::detect::words;
use crate::cli::format::Source;
use crate::cli::job::{Context, locate};
use crate::cli::ledger::money;
use crate::cli::message::{Code, Message, Outcome};
use crate::cli::options::{Format, Opt, Options};
use crate::cli::table::{Origin, Places, Reading, Role, Roster, Table};
use crate::cli::text::is_zero;
use crate::cli::view::split::{Headers, Kept, SplitAnswer};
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
    headers: Headers,
    /// Where they came from a table.
    places: Option<Places>,
    left_out: Vec<(u64, String, &'static str)>,
}

pub(super) fn answer(
    options: &Options,
    source: Option<Source>,
    context: &Context,
) -> Outcome<SplitAnswer> {
    let mut people = match source {
        Some(source) => {
            let origin = Origin::new(&source.name, context.log);
            Table::with(source, options, origin, |table| from_table(table, context))?
        }
        None => from_lists(options),
    };
    if let Some(cap) = &options.cap {
        people.caps.resize(people.contributions.len(), String::new());
        lower_caps(&mut people.caps, cap)?;
    }
    let decimals = options.decimals.or_else(|| cents(options, &people.contributions));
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
        decimals,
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
    let answer = SplitAnswer {
        request,
        reply,
        kept: people.kept,
        headers: people.headers,
        common_cap: options.cap.clone(),
        statement: context.statement(people.left_out),
    };
    Ok(answer)
}

/// A payment of 5 over amounts with cents is paid in cents.
fn cents(options: &Options, contributions: &[String]) -> Option<u32> {
    let places = |text: &String| Decimal::parse(text, "").map_or(0, |it| it.written_places);
    let has_fractions = contributions.iter().any(|it| it.contains('.'));
    (has_fractions && places(options.payment.as_ref()?) < money::CENTS).then_some(money::CENTS)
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
        headers: Headers::default(),
        places: None,
        left_out: Vec::new(),
    }
}

fn from_table(table: Table, context: &Context) -> Outcome<People> {
    let options = context.options;
    let mut kept_columns = Vec::new();
    for given in &options.keep {
        kept_columns.push(table.columns.named(given, Opt::Keep)?);
    }
    let role = Role::new(
        "portions",
        Opt::PortionColumn,
        options.portion_column.as_deref(),
        words::PORTION,
    );
    let portion_column = table.optional(role, &[])?;
    let cap_column = table.named(options.cap_column.as_deref(), Opt::CapColumn)?;
    let column = contribution_column(&table, portion_column, cap_column, &kept_columns)?;

    let numeric: Vec<_> = portion_column.into_iter().chain(cap_column).collect();
    let taken = [&numeric[..], &[column]].concat();
    // A kept column holds the names only where its header says so, and no other column could.
    let mut names = table.name_column(&[&taken[..], &kept_columns].concat())?;
    if names.is_none() {
        names = table.name_column(&taken)?.filter(|&it| {
            table.columns.all[it].has_header_of_names() && !table.columns.all[it].is_index
        });
    }
    let max_rows = context.connection.limits().map(|limits| limits.contributors);
    let reading = Reading {
        main: column,
        numeric,
        names,
        texts: kept_columns.clone(),
        max_rows,
        lists_left_out: options.report.is_some(),
        ..Reading::default()
    };
    let roster = Roster::read(table, reading)?;
    roster.check_names(&kept_columns);

    let contributions = roster.decimals(column, "contributions")?;
    let caps = match cap_column {
        Some(column) => roster.decimals_or_blanks(column, "caps")?,
        None => Vec::new(),
    };
    let is_pro_rata = options.basis == Some(Basis::Contribution);
    let portions = match portion_column {
        Some(_) if is_pro_rata && options.portion_column.is_none() => {
            let text = "the table's portions do not apply when every claim is paid in proportion";
            roster.table.origin.note(Code::UnusedColumn, text);
            Vec::new()
        }
        Some(column) => roster.decimals(column, "portions")?,
        None => Vec::new(),
    };
    money::check_currency(&roster.table, &roster.rows, column);
    ask_about_other_columns(&roster, column, &[&taken[..], names.as_slice()].concat());
    if options.basis.is_none() && portion_column.is_none() && options.payer_portion.is_none() {
        ask_for_the_basis(&roster, &contributions);
    }
    let mut kept = Vec::new();
    for column in kept_columns {
        kept.push(Kept {
            header: roster.header(Some(column)).unwrap_or_default(),
            cells: roster.texts(column)?,
        });
    }
    let headers = Headers {
        names: roster.header(roster.name_column),
        contributions: roster.header(Some(column)),
        caps: roster.header(cap_column),
    };
    Ok(People {
        names: roster.names(),
        contributions,
        portions,
        caps,
        kept,
        headers,
        places: Some(roster.places()),
        left_out: roster.table.left_out,
    })
}

/// The caps may be the contributions themselves: by their header, or where no other column is left.
fn contribution_column(
    table: &Table,
    portions: Option<usize>,
    caps: Option<usize>,
    kept: &[usize],
) -> Outcome<usize> {
    let role = Role::new(
        "contributions",
        Opt::ContributionColumn,
        table.options.contribution_column.as_deref(),
        words::AMOUNT,
    );
    let mut taken = [portions.as_slice(), kept].concat();
    // Where two headers fit, leaving the caps out below may settle it.
    if table.columns.fitting(role.words, &taken).len() != 1 {
        taken.extend(caps);
    }
    table
        .required(role, &taken)
        .or_else(|missing| caps.filter(|_| role.given.is_none()).ok_or(missing))
}
