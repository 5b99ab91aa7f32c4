//! `reckon split`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::{Context, OUTPUT, contest, hold_back, locate, one_of, settle, trimmed};
use crate::cli::client::Client;
use crate::cli::console;
use crate::cli::failure::Outcome;
use crate::cli::input::ledger::{Ledger, Titles};
use crate::cli::input::{Places, Roster, Total, Wanted, words};
use crate::cli::render::{self, Format};
use crate::cli::view::split as view;
use crate::decimal::Decimal;
use crate::proto::split_payment_request::{Basis, Rounding};
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

const EXAMPLES: &str = "\
Examples:
  reckon split --contributions 7,13 --payment 100.00
  reckon split trip.csv --settle --for-column for
  reckon split claims.csv --payment 5000.00 --basis contribution --cap-column loss --minimum 10
  reckon split investors.xlsx --payment 1e6 --decimals 2 --basis contribution
  echo 3 10 10 10 | reckon split --contest";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("columns").multiple(true).conflicts_with("contributions")))]
#[command(group(ArgGroup::new("choices").multiple(true).conflicts_with("contest")))]
pub(in crate::cli) struct Arguments {
    /// A table of contributors: CSV, a workbook, JSON lines or Parquet [default: standard input]
    #[arg(group = "columns")]
    file: Option<PathBuf>,

    /// The sum to divide. Its decimal places are those of the payouts: 100, or 100.00
    #[arg(
        long,
        group = "choices",
        value_name = "AMOUNT",
        required_unless_present_any = ["contest", "settle"],
        allow_hyphen_values = true
    )]
    #[arg(help_heading = DIVIDING)]
    payment: Option<String>,

    /// What each put in, instead of a table
    #[arg(long, group = "choices", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = trimmed, allow_hyphen_values = true, help_heading = PEOPLE)]
    contributions: Vec<String>,

    /// The contributors' names, beside --contributions
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "contributions", conflicts_with_all = ["columns", "contest"])]
    #[arg(help_heading = PEOPLE)]
    names: Vec<String>,

    /// How much each used, beside --contributions [default: 1 each]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "contributions", conflicts_with_all = ["columns", "contest"], allow_hyphen_values = true)]
    #[arg(help_heading = PEOPLE)]
    portions: Vec<String>,

    /// The column of contributions: its title, or its position from 1
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = PEOPLE)]
    contribution_column: Option<String>,

    /// The column of names
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = PEOPLE)]
    name_column: Option<String>,

    /// The column of portions
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = PEOPLE)]
    portion_column: Option<String>,

    /// Pay in proportion to what each put in beyond what they used, or to all that they put in
    #[arg(long, group = "choices", default_value = "surplus")]
    #[arg(value_parser = one_of("surplus contribution", Basis::from_str_name))]
    #[arg(help_heading = DIVIDING)]
    basis: Basis,

    /// Round down and report what is left, or hand that to the largest remainders
    #[arg(long, group = "choices", default_value = "down")]
    #[arg(value_parser = one_of("down largest-remainder", Rounding::from_str_name))]
    #[arg(help_heading = DIVIDING)]
    rounding: Rounding,

    /// The decimal places of the payouts [default: as the payment is written]
    #[arg(long, group = "choices", value_name = "N", help_heading = OUTPUT)]
    decimals: Option<u32>,

    /// How much the payer used, on the scale of the portions [default: 1]
    #[arg(long, group = "choices", value_name = "PORTION", allow_hyphen_values = true)]
    #[arg(help_heading = DIVIDING)]
    payer_portion: Option<String>,

    /// The most that anyone may get
    #[arg(long, group = "choices", value_name = "AMOUNT", allow_hyphen_values = true)]
    #[arg(help_heading = DIVIDING)]
    cap: Option<String>,

    /// The column of the most that each may get, which may be that of the contributions
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", conflicts_with = "cap")]
    #[arg(help_heading = DIVIDING)]
    cap_column: Option<String>,

    /// Whoever would get less than this gets nothing, and the rest share it
    #[arg(long, group = "choices", value_name = "AMOUNT", allow_hyphen_values = true)]
    #[arg(help_heading = DIVIDING)]
    minimum: Option<String>,

    /// Read contest text: a count, and then the amounts. The payment is 100
    #[arg(long, help_heading = PEOPLE)]
    contest: bool,

    /// Say who pays whom, in the fewest transfers, instead of dividing a payment
    #[arg(long, group = "choices", help_heading = SETTLING)]
    #[arg(conflicts_with_all = PAYING)]
    settle: bool,

    /// The column that lists who shared each expense, split by ";". Empty means everyone
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = SETTLING)]
    #[arg(requires = "settle", conflicts_with_all = PAYING)]
    for_column: Option<String>,

    /// The column of what each is owed, negative for a debt
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN", help_heading = SETTLING)]
    #[arg(requires = "settle", conflicts_with_all = PAYING, conflicts_with_all = ["for_column", "contribution_column", "portion_column"])]
    balance_column: Option<String>,
}

const DIVIDING: &str = "Dividing a payment";
const PEOPLE: &str = "The people";
const SETTLING: &str = "Settling up";

/// The flags that are about a payment.
const PAYING: [&str; 7] =
    ["payment", "basis", "rounding", "payer_portion", "cap", "cap_column", "minimum"];

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::split(arguments.file.as_deref(), context.for_contest()?);
    } else if arguments.settle {
        return settle::run(&arguments.ledger(context)?, arguments.decimals, context);
    }
    let mut request = arguments.request();
    let places = if request.contributions.is_empty() {
        Some(arguments.read_table(&mut request, context)?)
    } else {
        context.reads_no_table();
        None
    };
    if let Some(cap) = &arguments.cap {
        Decimal::parse_non_negative(cap, "--cap")?;
        request.caps = vec![cap.clone(); request.contributions.len()];
    }
    let names = match arguments.rounding {
        // Here names settle ties, so the server needs them.
        Rounding::LargestRemainder => Vec::new(),
        _ => hold_back(&mut request.names, request.contributions.len()),
    };
    let ask = |request: &SplitPaymentRequest| {
        let names = if names.is_empty() { &request.names } else { &names };
        let called = context.connection.call(Client::split_payment, request);
        called.map_err(|failure| locate(places.as_ref(), names, failure))
    };
    // Only the same split with no minimum tells who was dropped from who had no claim.
    let claims = |reply: SplitPaymentResponse| -> Vec<bool> {
        reply.payouts.iter().map(|payout| payout.share > 0.0).collect()
    };
    let has_claim = arguments.minimum.is_some().then(|| ask(&request).map(claims)).transpose()?;
    request.minimum = arguments.minimum.clone().unwrap_or_default();
    let mut reply = ask(&request)?;
    reply.payouts.iter_mut().zip(names).for_each(|(payout, name)| payout.name = name);

    view::leftover(&reply)
        .filter(|_| context.format == Format::Csv)
        .into_iter()
        .for_each(console::note);
    render::print(&view::document(&request, &reply, has_claim.as_deref()), context.format)
}

impl Arguments {
    fn ledger(&self, context: &Context) -> Outcome<Ledger> {
        if self.contributions.is_empty() {
            let given = [
                &self.name_column,
                &self.contribution_column,
                &self.portion_column,
                &self.balance_column,
                &self.for_column,
            ];
            let [name, paid, portion, balance, shared] = given.map(Option::as_deref);
            let table = context.open_table(self.file.as_deref(), given.into_iter().flatten())?;
            return Ledger::read(table, Titles { name, paid, portion, balance, shared });
        }
        context.reads_no_table();
        let mut all = Total::default();
        self.contributions.iter().try_for_each(|paid| {
            Decimal::parse(paid, "--contributions").map(|paid| all.add(paid))
        })?;
        let (names, amounts, portions) =
            (self.names.clone(), self.contributions.clone(), self.portions.clone());
        Ok(Ledger { names, amounts, portions, expenses: [(Vec::new(), all)].into() })
    }

    fn request(&self) -> SplitPaymentRequest {
        SplitPaymentRequest {
            contributions: self.contributions.clone(),
            payment: self.payment.clone().unwrap_or_default(),
            names: self.names.clone(),
            basis: self.basis.into(),
            rounding: self.rounding.into(),
            decimals: self.decimals,
            portions: self.portions.clone(),
            payer_portion: self.payer_portion.clone().unwrap_or_default(),
            ..Default::default()
        }
    }

    fn read_table(&self, request: &mut SplitPaymentRequest, context: &Context) -> Outcome<Places> {
        let columns =
            [&self.contribution_column, &self.name_column, &self.portion_column, &self.cap_column];
        let table = context.open_table(self.file.as_deref(), columns.into_iter().flatten())?;

        let given = self.portion_column.as_deref();
        let portion = Wanted::new("portions", "--portion-column", given, words::PORTION);
        let given = self.contribution_column.as_deref();
        let amount = Wanted::new("contributions", "--contribution-column", given, words::AMOUNT);
        let portion = table.columns.titled(portion, &[], None)?;
        let cap = self
            .cap_column
            .as_ref()
            .map(|given| table.columns.named(given, "--cap-column"))
            .transpose()?;
        // The caps may be the contributions themselves, where no other column is.
        let others = [portion.as_slice(), cap.as_slice()].concat();
        let found = table.columns.titled(amount, portion.as_slice(), None).ok().flatten();
        let found =
            if found.is_some() { found } else { table.columns.titled_or_only(amount, &others)? };
        let amount = found.or(cap).ok_or_else(|| table.columns.missing(amount))?;
        let numeric = [amount, portion.unwrap_or(amount), cap.unwrap_or(amount)];
        let roster = Roster::read(table, amount, &numeric, self.name_column.as_deref())?;
        request.contributions = roster.decimals(amount, "contributions")?;
        request.caps =
            cap.map_or(Ok(Vec::new()), |column| roster.decimals_or_blanks(column, "caps"))?;
        match portion {
            Some(_) if self.basis == Basis::Contribution && self.portion_column.is_none() => {
                console::note("the table's portions do not apply to --basis contribution");
            }
            Some(column) => request.portions = roster.decimals(column, "portions")?,
            None => {}
        }
        let places = roster.places();
        request.names = roster.names;
        Ok(places)
    }
}
