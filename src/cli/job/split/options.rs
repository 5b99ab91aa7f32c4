//! What a job about money may ask. Each option is a flag of `reckon split`.

use clap::Args;

use crate::cli::input::Condition;
use crate::cli::job::parsers::{one_of, trimmed};
use crate::cli::job::{Context, OUTPUT};
use crate::cli::view::statement::Statement;
use crate::proto::split_payment_request::{Basis, Rounding};

pub(in crate::cli) const PEOPLE: &str = "The people";
const DIVIDING: &str = "Dividing a payment";
const SETTLING: &str = "Settling up";

#[derive(Debug, Default, Args)]
pub(in crate::cli) struct SplitOptions {
    /// What each put in, instead of a table
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(allow_hyphen_values = true, help_heading = PEOPLE)]
    pub contributions: Vec<String>,

    /// The contributors' names, beside --contributions
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(help_heading = PEOPLE)]
    pub names: Vec<String>,

    /// How much each used, beside --contributions [default: 1 each]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(allow_hyphen_values = true, help_heading = PEOPLE)]
    pub portions: Vec<String>,

    /// The column of contributions: its title, or its position from 1
    #[arg(long, value_name = "COLUMN", help_heading = PEOPLE)]
    pub contribution_column: Option<String>,

    /// The column of names
    #[arg(long, value_name = "COLUMN", help_heading = PEOPLE)]
    pub name_column: Option<String>,

    /// The column of portions
    #[arg(long, value_name = "COLUMN", help_heading = PEOPLE)]
    pub portion_column: Option<String>,

    /// The sum to divide. Its decimal places are those of the payouts: 100, or 100.00
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, help_heading = DIVIDING)]
    pub payment: Option<String>,

    /// Pay in proportion to what each put in beyond what they used, or to all that they put in [default: surplus]
    #[arg(long, help_heading = DIVIDING)]
    #[arg(value_parser = one_of(&["surplus", "contribution"], Basis::from_str_name))]
    pub basis: Option<Basis>,

    /// Round down and report what is left, or hand that to the largest remainders [default: down]
    #[arg(long, help_heading = DIVIDING)]
    #[arg(value_parser = one_of(&["down", "largest-remainder"], Rounding::from_str_name))]
    pub rounding: Option<Rounding>,

    /// How much the payer used, on the scale of the portions [default: 1]
    #[arg(long, value_name = "PORTION", allow_hyphen_values = true, help_heading = DIVIDING)]
    pub payer_portion: Option<String>,

    /// The most that anyone may get. With --cap-column, the lower of the two holds
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, help_heading = DIVIDING)]
    pub cap: Option<String>,

    /// The column of the most that each may get, which may be that of the contributions
    #[arg(long, value_name = "COLUMN", help_heading = DIVIDING)]
    pub cap_column: Option<String>,

    /// Whoever would get less than this gets nothing, and the rest share it
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, help_heading = DIVIDING)]
    pub minimum: Option<String>,

    /// Copy this column, such as a claim's id, into each row of the answer. May be repeated
    #[arg(long, value_name = "COLUMN", help_heading = DIVIDING)]
    pub keep: Vec<String>,

    /// Say who pays whom, in the fewest transfers, instead of dividing a payment
    #[arg(long, help_heading = SETTLING)]
    pub settle: bool,

    /// The column that lists who shared each expense, as in Ida;Max or Ida:2;Max:1. Empty means everyone
    #[arg(long, value_name = "COLUMN", help_heading = SETTLING)]
    pub for_column: Option<String>,

    /// The column with a part for each of those, as in 2;1
    #[arg(long, value_name = "COLUMN", help_heading = SETTLING)]
    pub parts_column: Option<String>,

    /// A column that has no bearing on who owes what, whatever it looks like. May be repeated
    #[arg(long, value_name = "COLUMN", help_heading = SETTLING)]
    pub skip_column: Vec<String>,

    /// Reverse the sign of the amount in the rows that meet this, such as income. May be repeated
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = Condition::parse)]
    #[arg(help_heading = SETTLING)]
    pub negate: Vec<Condition>,

    /// The column of what each is owed, negative for a debt
    #[arg(long, value_name = "COLUMN", help_heading = SETTLING)]
    pub balance_column: Option<String>,

    /// The decimal places of the payouts [default: as the payment is written]
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    pub decimals: Option<u32>,

    /// The title of the report
    #[arg(long, value_name = "TEXT", help_heading = OUTPUT)]
    pub title: Option<String>,

    /// A line under that title: who made it, when, from which source. May be repeated
    #[arg(long, value_name = "TEXT", help_heading = OUTPUT)]
    pub note: Vec<String>,
}

impl SplitOptions {
    /// Every option, and whether it is set.
    pub(in crate::cli::job) fn listed(&self) -> Vec<(&'static str, bool)> {
        vec![
            ("--contributions", !self.contributions.is_empty()),
            ("--names", !self.names.is_empty()),
            ("--portions", !self.portions.is_empty()),
            ("--contribution-column", self.contribution_column.is_some()),
            ("--name-column", self.name_column.is_some()),
            ("--portion-column", self.portion_column.is_some()),
            ("--payment", self.payment.is_some()),
            ("--basis", self.basis.is_some()),
            ("--rounding", self.rounding.is_some()),
            ("--payer-portion", self.payer_portion.is_some()),
            ("--cap", self.cap.is_some()),
            ("--cap-column", self.cap_column.is_some()),
            ("--minimum", self.minimum.is_some()),
            ("--keep", !self.keep.is_empty()),
            ("--settle", self.settle),
            ("--for-column", self.for_column.is_some()),
            ("--parts-column", self.parts_column.is_some()),
            ("--skip-column", !self.skip_column.is_empty()),
            ("--negate", !self.negate.is_empty()),
            ("--balance-column", self.balance_column.is_some()),
            ("--decimals", self.decimals.is_some()),
            ("--title", self.title.is_some()),
            ("--note", !self.note.is_empty()),
        ]
    }

    /// What the statement needs, if one is asked for. It has the warnings given so far.
    pub(super) fn statement(&self, context: &Context) -> Option<Statement> {
        context.job.files.report.then(|| Statement {
            title: self.title.clone(),
            notes: self.note.clone(),
            command: context.job.command.clone(),
            warnings: context.diagnostics.warnings(),
        })
    }

    /// The titles of the columns that options name, which help to find the header.
    pub(super) fn named_titles(&self) -> Vec<&str> {
        let titles = [
            &self.contribution_column,
            &self.name_column,
            &self.portion_column,
            &self.cap_column,
            &self.balance_column,
            &self.for_column,
            &self.parts_column,
        ];
        titles.into_iter().flatten().chain(&self.keep).map(String::as_str).collect()
    }
}
