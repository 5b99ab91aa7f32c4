//! Who paid what for whom, or is owed what, from the tables that groups keep.
//!
//! Every column has a role, is known to be [`harmless`], or gets a question. Who shared an expense
//! is in a column of [`lists`], or in a [`grid`] with a column for each person.

mod columns;
mod expenses;
mod grid;
pub(super) mod harmless;
mod lists;
mod model;
pub(super) mod money;
mod others;
mod people;
mod repayment;
mod spliit;
mod splitwise;

pub(super) use self::model::{Details, Ledger};
use crate::cli::format::Source;
use crate::cli::message::{Code, Log, Message, Outcome};
use crate::cli::options::{Opt, Options, READING_TABLES};
use crate::cli::table::{Origin, Table};

/// The options that give a column a role. An app's export needs none.
const COLUMN_OPTIONS: &[Opt] = &[
    Opt::NameColumn,
    Opt::ContributionColumn,
    Opt::PortionColumn,
    Opt::BalanceColumn,
    Opt::ForColumn,
    Opt::PartsColumn,
    Opt::Negate,
    Opt::People,
    Opt::SumBy,
];

pub(super) fn read(source: Source, options: &Options, log: &Log) -> Outcome<Ledger> {
    let origin = Origin::new(&source.name, log);
    let mut source = origin.finish(source.decompressed())?;
    if !origin.finish(spliit::is_export(&mut source))? {
        return Table::with(source, options, origin, from_table);
    }
    let picks = |option: &Opt| {
        COLUMN_OPTIONS.contains(option) || option.declaration().section == READING_TABLES
    };
    if let Some(option) = options.given().find(picks) {
        return origin.finish(Err(does_not_apply(option, "Spliit").into()));
    }
    origin.finish(spliit::read(source, &origin))
}

fn from_table(table: Table) -> Outcome<Ledger> {
    spliit::refuse_csv(&table)?;
    // Naming the amounts says that it is a list of expenses after all.
    if !splitwise::is_export(&table.columns) || table.options.contribution_column.is_some() {
        return expenses::read(table);
    }
    match table.options.first_of(&[COLUMN_OPTIONS, &[Opt::TotalRow]].concat()) {
        Some(option) => Err(does_not_apply(option, "Splitwise").into()),
        None => splitwise::read(table),
    }
}

fn does_not_apply(option: Opt, app: &str) -> Message {
    Message::error(Code::OptionConflict, format_args!("it does not apply to an export from {app}"))
        .about(option)
}
