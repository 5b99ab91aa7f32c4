//! Who paid what for whom, or is owed what, from the tables that groups keep.

use std::collections::{BTreeMap, HashMap};

use super::guess::columns::{Column, Wanted};
use super::row::Row;
use super::{Roster, Table, Total, words};
use crate::cli::failure::Outcome;
use crate::decimal::Decimal;
use crate::error::quoted;

/// Splitwise writes a date, a description, a category, a cost and a currency, and then the people.
const COST: usize = 3;
const CURRENCY: usize = 4;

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

impl Ledger {
    pub fn read(mut table: Table, titles: Titles) -> Outcome<Self> {
        let (columns, origin) = (&table.columns, table.origin.clone());
        if let [column, ..] = columns.matching(&[], |column| {
            ["is reimbursement", "split mode"].contains(&&*column.title.to_lowercase())
        })[..]
        {
            let cause = format!(
                "{} marks an export from Spliit, whose cells are shares and not balances",
                columns.describe(column)
            );
            return Err(origin.wrong(format_args!(
                "{cause}; copy the balances that Spliit shows, and give --balance-column"
            )));
        }
        let is_figures = |column: &Column| column.numbers > column.texts;
        if let [date, _, _, cost, currency, people @ ..] = &columns.all[..]
            && titles == Titles::default()
            && people.len() > 1
            && date.dates > 0
            && currency.texts > currency.numbers
            && people.iter().chain([cost]).all(is_figures)
        {
            return Self::from_splitwise(table);
        }

        let named =
            |given: Option<&str>, flag| given.map(|given| columns.named(given, flag)).transpose();
        let (shared, balance) =
            (named(titles.shared, "--for-column")?, named(titles.balance, "--balance-column")?);
        let portion = columns.titled(
            Wanted::new("portions", "--portion-column", titles.portion, words::PORTION),
            &[],
            None,
        )?;
        let mut taken: Vec<_> = shared.into_iter().chain(portion).collect();
        let paid = Wanted::new("amounts", "--contribution-column", titles.paid, words::AMOUNT);
        let amount = balance.map_or_else(|| columns.required(paid, &taken), Ok)?;
        let is_balance = balance.is_some()
            || titles.paid.is_none()
                && shared.is_none()
                && words::BALANCE.occur_in(&columns.all[amount].title);
        let currencies = columns.matching(&[], |column| {
            column.texts > column.numbers && words::CURRENCY.occur_in(&column.title)
        });
        let sharers = columns
            .matching(&taken, |column| column.texts > 0 && words::SHARERS.occur_in(&column.title));
        if let (Some(&column), None, false) = (sharers.first(), shared, is_balance) {
            let (column, flag) = (columns.describe(column), columns.for_a_flag(column));
            origin.warn(format_args!("{column} is not used, so everyone shares everything; if it says who shared, give --for-column {flag}"));
        }
        taken.extend([amount].iter().chain(&currencies).chain(&sharers));
        let payer = table.options.sum_by.take();
        let roster = Roster::of_entries(table, amount, &taken, titles.name.or(payer.as_deref()))?;
        let is_code = |row: &Row, column| {
            Some(row.cell(column).text).is_some_and(|text| {
                words::CURRENCY_CODE.has(text) && text.bytes().all(|byte| byte.is_ascii_uppercase())
            })
        };
        for column in (0..roster.columns().len()).filter(|&column| {
            currencies.contains(&column) || roster.rows.iter().all(|row| is_code(row, column))
        }) {
            one_currency(&roster.table, &roster.rows, column)?;
        }
        Self::from_rows(&roster, amount, portion.filter(|_| !is_balance), shared, is_balance)
    }

    fn from_rows(
        roster: &Roster,
        amount: usize,
        portion: Option<usize>,
        shared: Option<usize>,
        is_balance: bool,
    ) -> Outcome<Self> {
        let (origin, mut ledger, mut people) =
            (&roster.table.origin, Self::default(), People::default());
        let amounts =
            roster.decimals(amount, if is_balance { "balances" } else { "amounts paid" })?;
        let portions = portion.map(|column| roster.decimals(column, "portions")).transpose()?;
        let mut payers = Vec::new();
        for (i, row) in roster.rows.iter().enumerate() {
            payers.push(match roster.names.get(i) {
                Some(name) if name.is_empty() => {
                    return Err(origin.wrong_at(row.line, "the name is empty, so nobody paid this"));
                }
                Some(name) => people.place(name),
                None => people.place(&(i + 1).to_string()),
            });
        }
        let (known, mut paid) = (people.names.len(), vec![Total::default(); people.names.len()]);
        for (i, (row, &payer)) in roster.rows.iter().zip(&payers).enumerate() {
            let amount = Decimal::parse(&amounts[i], "the amount")
                .map_err(|error| origin.wrong_at(row.line, error))?;
            paid[payer].add(amount);
            if let Some(portions) = &portions {
                ledger
                    .portions
                    .extend((payer == ledger.portions.len()).then(|| portions[i].clone()));
                if ledger.portions[payer] != portions[i] {
                    return Err(origin.wrong_at(
                        row.line,
                        "this portion differs from that in an earlier row of the same name",
                    ));
                }
            }
            let mut sharers = Vec::new();
            for name in shared
                .map_or("", |column| row.cell(column).text)
                .split(';')
                .map(str::trim)
                .filter(|name| !name.is_empty())
            {
                sharers.push(people.place(name));
                if sharers.last() >= Some(&known)
                    && (name.contains([',', '&', '/', '+'])
                        || name.contains(" and ")
                        || words::EVERYONE.has(name))
                {
                    let problem = format_args!(
                        "{} is not one name; put ; between names, and leave the cell empty for everyone",
                        quoted(name)
                    );
                    return Err(origin.wrong_at(row.line, problem));
                }
            }
            sharers.sort_unstable();
            sharers.dedup();
            if !is_balance {
                ledger.expenses.entry(sharers).or_default().add(amount);
            }
        }
        origin.warn_of_lookalikes(&people.names);
        ledger.amounts = paid.iter().map(Total::write).collect();
        ledger.amounts.resize(people.names.len(), "0".to_owned());
        ledger.portions.resize(portions.map_or(0, |_| people.names.len()), "1".to_owned());
        Ok(Self { names: people.names, ..ledger })
    }

    /// Each cell is what a person paid less what they used, so each row adds up to zero. A row with no cost is the total.
    fn from_splitwise(mut table: Table) -> Outcome<Self> {
        let (mut rows, mut row, people) =
            (Vec::new(), Row::default(), CURRENCY + 1..table.columns.len());
        while table.read(&mut row, CURRENCY + 1)? {
            table.check(&row, COST)?;
            rows.push(row.clone());
        }
        table.selection.finish()?;
        one_currency(&table, &rows, CURRENCY)?;
        let (mut sums, mut amounts) = (vec![Total::default(); rows.len()], Vec::new());
        let is_zero = |total: &Total| !total.write().contains(|digit| matches!(digit, '1'..='9'));
        let is_whole = table.options.conditions.is_empty() && table.options.skip_lines.is_empty();
        for column in people.clone() {
            let (mut style, mut balance) = (table.style(column), Total::default());
            style.decide(&rows)?;
            for (row, sum) in rows.iter().zip(&mut sums) {
                let text = style.read(row)?.ok_or_else(|| table.no_number(row, column))?;
                let amount = Decimal::parse(&text, "the amount")
                    .map_err(|error| table.origin.wrong_at(row.line, error))?;
                let (is_total, mut off) = (row.cell(COST).is_empty(), balance.clone());
                off.add(Decimal { negative: !amount.negative, ..amount });
                if is_total && is_whole && !is_zero(&off) {
                    let problem = format_args!(
                        "the total of {} is not the sum of its rows, {}",
                        table.columns.describe(column),
                        balance.write()
                    );
                    return Err(table.origin.wrong_at(row.line, problem));
                } else if !is_total {
                    sum.add(amount);
                    balance.add(amount);
                }
            }
            amounts.push(balance.write());
        }
        if let Some((row, sum)) = rows.iter().zip(&sums).find(|(_, sum)| !is_zero(sum)) {
            let problem = format!(
                "this is laid out like Splitwise's export, but the people's cells add up to {} and not to zero",
                sum.write()
            );
            return Err(table
                .origin
                .wrong_at(row.line, problem + "; for a ledger, give --contribution-column"));
        }
        table.origin.note("read as an export from Splitwise, with a column for each person");
        Ok(Self {
            names: people.map(|column| table.columns.all[column].title.clone()).collect(),
            amounts,
            ..Self::default()
        })
    }
}

fn one_currency(table: &Table, rows: &[Row], column: usize) -> Outcome<()> {
    let mut given = rows
        .iter()
        .map(|row| (row.line, row.cell(column).text))
        .filter(|(_, text)| !text.is_empty());
    let Some((_, first)) = given.next() else { return Ok(()) };
    let Some((line, other)) = given.find(|(_, other)| !other.eq_ignore_ascii_case(first)) else {
        return Ok(());
    };
    let advice =
        format!("settle one at a time, with --where {}={first}", table.columns.for_a_flag(column));
    Err(table.origin.wrong_at(
        line,
        format_args!(
            "{} and {} are two currencies, which cannot be added; {advice}",
            quoted(first),
            quoted(other)
        ),
    ))
}

#[derive(Default)]
struct People {
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl People {
    fn place(&mut self, name: &str) -> usize {
        let place = *self.places.entry(name.to_owned()).or_insert(self.names.len());
        self.names.extend((place == self.names.len()).then(|| name.to_owned()));
        place
    }
}
