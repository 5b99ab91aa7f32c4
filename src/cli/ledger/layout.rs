//! Which column of a ledger holds what.

use std::collections::HashSet;

use super::Asked;
use super::people::{is_list, loose_items};
use crate::cli::detect::words;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::{Role, Roster, Table};

/// What the amounts of a table are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Amounts {
    Paid,
    Balances,
}

pub(super) struct LedgerColumns {
    pub amount: usize,
    pub meaning: Amounts,
    /// There is none where each row is a person with no name.
    pub payer: Option<usize>,
    /// Whether a flag or a title says that the payers are there.
    pub is_payer_sure: bool,
    pub portion: Option<usize>,
    /// Who shared each expense.
    pub shared: Option<usize>,
    /// A number for each of those.
    pub parts: Option<usize>,
    /// The columns that are each one person's.
    pub grid: Vec<usize>,
    /// Those that are titled as currencies.
    pub currencies: Vec<usize>,
    pub skipped: Vec<usize>,
}

impl LedgerColumns {
    /// Finds those that titles and flags tell. The rest need the rows.
    pub fn find(table: &Table, asked: Asked) -> Outcome<Self> {
        let columns = &table.columns;
        let named =
            |given: Option<&str>, flag| given.map(|given| columns.named(given, flag)).transpose();
        let shared = named(asked.shared, Opt::ForColumn)?;
        let parts = named(asked.parts, Opt::PartsColumn)?;
        let balance = named(asked.balance, Opt::BalanceColumn)?;
        let mut skipped = Vec::new();
        for given in asked.skipped {
            skipped.push(columns.named(given, Opt::SkipColumn)?);
        }

        let mut taken: Vec<usize> =
            shared.into_iter().chain(parts).chain(skipped.clone()).collect();
        let portions = Role::new("portions", Opt::PortionColumn, asked.portion, words::PORTION);
        let portion = table.optional(portions, &taken)?;
        taken.extend(portion);

        let paid = Role::new("amounts", Opt::ContributionColumn, asked.paid, words::AMOUNT);
        let amount = match balance {
            Some(column) => column,
            None => find_amounts(table, paid, &taken)?,
        };
        let flags_imply_payments = asked.paid.is_some() || shared.is_some() || parts.is_some();
        let is_titled_as_balance = words::BALANCE.occur_in(&columns.all[amount].header);
        let meaning = if balance.is_some() || (is_titled_as_balance && !flags_imply_payments) {
            Amounts::Balances
        } else {
            Amounts::Paid
        };
        let currencies = columns.matching(&[], |column| {
            column.is_mostly_text() && words::CURRENCY.occur_in(&column.header)
        });

        let mut layout = Self {
            amount,
            meaning,
            payer: None,
            is_payer_sure: false,
            portion,
            shared,
            parts,
            grid: Vec::new(),
            currencies,
            skipped,
        };
        if meaning == Amounts::Balances {
            layout.drop_portions(table, balance.is_none());
        }
        Ok(layout)
    }

    fn drop_portions(&mut self, table: &Table, may_be_paid: bool) {
        let Some(column) = self.portion.take() else { return };
        let columns = &table.columns;
        let cause = format!(
            "{} is not used, since portions have no effect on the balances in {}",
            columns.describe(column),
            columns.describe(self.amount)
        );
        let mut warning = Message::warning(Code::UnusedColumn, cause).in_column(column);
        if may_be_paid {
            let as_paid =
                Suggestion::set(Opt::ContributionColumn, columns.for_an_option(self.amount));
            warning = warning.suggest(as_paid.when("those are amounts paid"));
        }
        table.origin.report(warning);
    }

    /// The columns that are read.
    fn used(&self) -> Vec<usize> {
        let single = [Some(self.amount), self.payer, self.portion, self.shared, self.parts];
        single.into_iter().flatten().chain(self.grid.iter().copied()).collect()
    }

    /// The columns that nothing reads, and that the user has not set aside.
    pub fn unused(&self, roster: &Roster) -> Vec<usize> {
        let spoken_for = [self.used(), self.skipped.clone(), self.currencies.clone()].concat();
        roster.table.columns.matching(&spoken_for, |_| true)
    }

    /// Chooses the column of payers, unless it is `given`, and names the roster's rows from it.
    pub fn find_payers(&mut self, roster: &mut Roster, given: Option<&str>) -> Outcome<()> {
        let columns = &roster.table.columns;
        let mut candidates = self.unused(roster);
        let titled = candidates.iter().copied().filter(|&column| {
            let column = &columns.all[column];
            column.could_be_names() && is_titled_as_payers(&column.header)
        });
        // Of "payer_id" and "payer_name", the second.
        let titled =
            titled.min_by_key(|&column| words::INDEX.occur_in(&columns.all[column].header));

        self.payer = if given.is_some() {
            roster.table.named(given, Opt::NameColumn)?
        } else if titled.is_some() {
            titled
        } else {
            let lists = columns_of_lists(roster, &candidates);
            candidates.retain(|column| {
                !lists.contains(column) && !words::SHARERS.occur_in(&columns.all[*column].header)
            });
            let lists = [lists, Vec::from_iter(self.shared)].concat();
            let others = columns.matching(&candidates, |_| true);
            named_in_lists(roster, &candidates, &lists).or(columns.names(&others))
        };

        let Some(payer) = self.payer else { return Ok(()) };
        self.is_payer_sure =
            given.is_some() || titled.is_some() || columns.all[payer].has_header_of_names();
        let what = if self.meaning == Amounts::Paid { "payers" } else { "names" };
        roster.table.take(payer, Opt::NameColumn);
        roster.table.note_column(what, payer);
        roster.name_column = Some(payer);
        Ok(())
    }
}

/// A ledger's amounts may be titled "cost" or "total" too, beside a column for each person.
fn find_amounts(table: &Table, wanted: Role, taken: &[usize]) -> Outcome<usize> {
    let has_usual_header = !table.columns.fitting(wanted.words, taken).is_empty();
    match table.columns.fitting(words::COST, taken)[..] {
        [column] if wanted.given.is_none() && !has_usual_header => Ok(column),
        _ => table.required(wanted, taken),
    }
}

/// "Payer", "Paid by" or "Who paid".
pub(super) fn is_titled_as_payers(title: &str) -> bool {
    words::PAYER.occur_in(title)
        || words::PAID.occur_in(title) && words::BY_WHOM.occur_in(title)
        || title.eq_ignore_ascii_case("from")
}

fn sampled_cells(roster: &Roster, column: usize) -> impl Iterator<Item = &str> {
    roster.rows.iter().take(1000).map(move |row| row.cell(column).text)
}

/// The columns in which some cell is a list of what stands alone in a cell of another.
fn columns_of_lists(roster: &Roster, candidates: &[usize]) -> Vec<usize> {
    let mut lists = candidates.to_vec();
    lists.retain(|&column| roster.table.columns.all[column].could_be_names());
    let alone: HashSet<&str> =
        lists.iter().flat_map(|&column| sampled_cells(roster, column)).collect();
    lists.retain(|&column| {
        sampled_cells(roster, column).any(|cell| is_list(cell, |item| alone.contains(item)))
    });
    lists
}

/// The one candidate most of whose cells are named in the `lists`.
fn named_in_lists(roster: &Roster, candidates: &[usize], lists: &[usize]) -> Option<usize> {
    let cells = lists.iter().flat_map(|&column| sampled_cells(roster, column));
    let listed: HashSet<&str> = cells.flat_map(loose_items).collect();
    let rows = roster.rows.len().min(1000);
    let mut named = candidates.iter().copied().filter(|&column| {
        2 * sampled_cells(roster, column).filter(|cell| listed.contains(cell)).count() > rows
    });
    named.next().filter(|_| named.next().is_none())
}
