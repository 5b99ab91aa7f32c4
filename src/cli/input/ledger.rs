//! Who paid what for whom, or is owed what, from the tables that groups keep.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::guess::columns::{Columns, Wanted};
use super::roster::Namesakes;
use super::row::Row;
use super::{Origin, Roster, Table, Total, splitwise, words};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::Outcome;
use crate::decimal::Decimal;
use crate::error::quoted;

#[derive(Default)]
pub(crate) struct Ledger {
    /// One for each person, or none.
    pub names: Vec<String>,
    /// What each paid; or is owed, where there are no expenses.
    pub amounts: Vec<String>,
    /// One for each person, or none.
    pub portions: Vec<String>,
    /// The sum that each set of people shared. The empty set is everyone.
    pub expenses: BTreeMap<Vec<usize>, Total>,
}

/// The columns that flags name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Titles<'a> {
    pub name: Option<&'a str>,
    pub paid: Option<&'a str>,
    pub portion: Option<&'a str>,
    pub balance: Option<&'a str>,
    pub shared: Option<&'a str>,
}

/// Names, each at the place that is that person's number.
type People = IndexSet<String>;

impl Ledger {
    pub fn read(mut table: Table, titles: Titles) -> Outcome<Self> {
        refuse_spliit(&table)?;
        if splitwise::is_export(&table.columns) {
            if titles == Titles::default() {
                let splitwise::Balances { names, amounts } = splitwise::read(table)?;
                return Ok(Self { names, amounts, ..Self::default() });
            }
            table.origin.warn(
                "this is laid out like Splitwise's export, but a column is named, so the people's \
                 own columns are not read; if it is one, name no column",
            );
        }

        let layout = LedgerColumns::find(&table.columns, titles, &table.origin)?;
        // Each payer's rows are added up in any case, so all that is left of `--sum-by` is who paid.
        // It must still name a column, and the same one as `--name-column`.
        table.summed_column(titles.name)?;
        let summed = table.options.sum_by.take();
        let payers = titles.name.or(summed.as_deref());
        let roster =
            Roster::new(table, layout.amount, &layout.not_names, payers, Namesakes::Expected)?;

        if payers.is_none() {
            roster.warn_of_other_names();
        }
        for column in 0..roster.columns().len() {
            let is_codes = || roster.rows.iter().all(|row| is_currency_code(row.cell(column).text));
            if layout.currencies.contains(&column) || is_codes() {
                roster.table.check_one_currency(&roster.rows, column)?;
            }
        }
        Self::from_rows(&roster, &layout)
    }

    fn from_rows(roster: &Roster, layout: &LedgerColumns) -> Outcome<Self> {
        let what = match layout.meaning {
            Amounts::Paid => "amounts paid",
            Amounts::Balances => "balances",
        };
        let amounts = roster.decimals(layout.amount, what)?;

        // The payers get their numbers first. Those who only shared come after them.
        let mut people = People::new();
        let payers = number_payers(roster, &mut people)?;
        let payer_count = people.len();

        let mut paid = vec![Total::default(); payer_count];
        let mut expenses = BTreeMap::<_, Total>::new();
        for ((row, amount), &payer) in roster.rows.iter().zip(&amounts).zip(&payers) {
            let amount = Decimal::parse(amount, "the amount")
                .map_err(|error| roster.table.wrong_cell(row, layout.amount, error))?;
            paid[payer].add(amount);

            let sharers = match layout.shared {
                Some(column) => {
                    number_sharers(&roster.table, row, column, &mut people, payer_count)?
                }
                None => Vec::new(),
            };
            if layout.meaning == Amounts::Paid {
                expenses.entry(sharers).or_default().add(amount);
            }
        }

        let mut portions = Vec::new();
        if let Some(column) = layout.portion {
            portions = portions_of_payers(roster, column, &payers)?;
            portions.resize(people.len(), "1".to_owned());
        }
        let mut amounts: Vec<String> = paid.iter().map(Total::write).collect();
        amounts.resize(people.len(), "0".to_owned());

        roster.table.origin.warn_of_lookalikes(&people);
        Ok(Self { names: people.into_iter().collect(), amounts, portions, expenses })
    }
}

/// What the amounts of a table are.
#[derive(Clone, Copy, PartialEq)]
enum Amounts {
    Paid,
    Balances,
}

/// Which column of a ledger holds what.
struct LedgerColumns {
    amount: usize,
    meaning: Amounts,
    portion: Option<usize>,
    /// Who shared each expense.
    shared: Option<usize>,
    /// Those that are titled as currencies.
    currencies: Vec<usize>,
    /// Those in which the payers are not to be sought.
    not_names: Vec<usize>,
}

impl LedgerColumns {
    fn find(columns: &Columns, titles: Titles, origin: &Origin) -> Outcome<Self> {
        let named =
            |given: Option<&str>, flag| given.map(|given| columns.named(given, flag)).transpose();
        let shared = named(titles.shared, "--for-column")?;
        let balance = named(titles.balance, "--balance-column")?;
        let portions = Wanted::new("portions", "--portion-column", titles.portion, words::PORTION);
        let mut portion = columns.titled(portions, &[], None)?;
        let mut taken: Vec<usize> = [shared, portion].into_iter().flatten().collect();

        let paid = Wanted::new("amounts", "--contribution-column", titles.paid, words::AMOUNT);
        let amount = match balance {
            Some(column) => column,
            None => columns.required(paid, &taken)?,
        };
        let flags_imply_payments = titles.paid.is_some() || shared.is_some();
        let is_titled_as_balance = words::BALANCE.occur_in(&columns.all[amount].title);
        let meaning = if balance.is_some() || (is_titled_as_balance && !flags_imply_payments) {
            Amounts::Balances
        } else {
            Amounts::Paid
        };
        if meaning == Amounts::Balances
            && let Some(column) = portion.take()
        {
            let cause = format!(
                "{} is not used, since portions have no effect on the balances in {}",
                columns.describe(column),
                columns.describe(amount)
            );
            let as_paid = Remedy::set("--contribution-column", columns.for_a_flag(amount))
                .when("those are amounts paid");
            let mut warning = Diagnostic::warning(cause).in_column(column);
            if balance.is_none() {
                warning = warning.remedy(as_paid);
            }
            origin.report(warning);
        }

        let like_sharers = columns
            .matching(&taken, |column| column.texts > 0 && words::SHARERS.occur_in(&column.title));
        if let Some(&column) = like_sharers.first()
            && shared.is_none()
            && meaning == Amounts::Paid
        {
            let cause =
                format!("{} is not used, so everyone shares everything", columns.describe(column));
            let use_it =
                Remedy::set("--for-column", columns.for_a_flag(column)).when("it says who shared");
            origin.report(Diagnostic::warning(cause).in_column(column).remedy(use_it));
        }

        let currencies = columns.matching(&[], |column| {
            column.is_mostly_text() && words::CURRENCY.occur_in(&column.title)
        });
        taken.push(amount);
        taken.extend(&currencies);
        taken.extend(like_sharers);
        Ok(Self { amount, meaning, portion, shared, currencies, not_names: taken })
    }
}

/// Spliit's export is laid out like Splitwise's, and means something else.
fn refuse_spliit(table: &Table) -> Outcome<()> {
    let telltales = table.columns.matching(&[], |column| {
        matches!(column.title.to_lowercase().as_str(), "is reimbursement" | "split mode")
    });
    let Some(&column) = telltales.first() else { return Ok(()) };
    let cause = format!(
        "{} marks an export from Spliit, whose cells are shares and not balances; \
         copy the balances that Spliit shows into a table of their own",
        table.columns.describe(column)
    );
    let read_copy = Remedy::give("--balance-column").to("read that table");
    Err(table.origin.refuse(Diagnostic::error(cause).in_column(column).remedy(read_copy)))
}

fn is_currency_code(text: &str) -> bool {
    words::CURRENCY_CODE.has(text) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The number of each row's payer. In a table without names, each row is a person.
fn number_payers(roster: &Roster, people: &mut People) -> Outcome<Vec<usize>> {
    let mut payers = Vec::new();
    for (place, row) in roster.rows.iter().enumerate() {
        let name = roster.names.get(place).cloned().unwrap_or_else(|| (place + 1).to_string());
        if name.is_empty() {
            return Err(roster
                .table
                .origin
                .wrong_at(row.line, "the name is empty, so nobody paid this"));
        }
        let (payer, _) = people.insert_full(name);
        payers.push(payer);
    }
    Ok(payers)
}

/// The numbers, ascending, of the people in a cell such as "Ona; Pim".
fn number_sharers(
    table: &Table,
    row: &Row,
    column: usize,
    people: &mut People,
    payer_count: usize,
) -> Outcome<Vec<usize>> {
    let mut sharers = Vec::new();
    for name in row.cell(column).text.split(';').map(str::trim).filter(|name| !name.is_empty()) {
        let (person, _) = people.insert_full(name.to_owned());
        let is_payer = person < payer_count;
        if !is_payer && looks_like_several(name) {
            let cause = format!(
                "{} is not one name; put ; between names, and leave the cell empty for everyone",
                quoted(name)
            );
            return Err(table.wrong_cell(row, column, cause));
        }
        sharers.push(person);
    }
    sharers.sort_unstable();
    sharers.dedup();
    Ok(sharers)
}

fn looks_like_several(name: &str) -> bool {
    name.contains([',', '&', '/', '+']) || name.contains(" and ") || words::EVERYONE.has(name)
}

/// Each payer's portion, which must be the same in all of their rows.
fn portions_of_payers(roster: &Roster, column: usize, payers: &[usize]) -> Outcome<Vec<String>> {
    let written = roster.decimals(column, "portions")?;
    let mut portions: Vec<String> = Vec::new();
    for ((row, portion), &payer) in roster.rows.iter().zip(written).zip(payers) {
        match portions.get(payer) {
            // Payers are numbered in the order of their first rows.
            None => portions.push(portion),
            Some(earlier) if are_equal(earlier, &portion) => {}
            Some(_) => {
                let cause = "this portion differs from that in an earlier row of the same name";
                return Err(roster.table.wrong_cell(row, column, cause));
            }
        }
    }
    Ok(portions)
}

/// Whether two decimals have the same value, as "1" and "1.0" have.
fn are_equal(one: &str, other: &str) -> bool {
    let value = |text| {
        let Decimal { negative, digits, exponent, .. } = Decimal::parse(text, "").ok()?;
        Some((negative, digits, exponent))
    };
    one == other || (value(one).is_some() && value(one) == value(other))
}
