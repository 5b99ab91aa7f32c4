//! Who paid what for whom, or is owed what, from the tables that groups keep.
//!
//! Who shared an expense is in a column of [`lists`], or in a [`grid`] with a column for each
//! person. Every other column is then put to the tests of [`unused`], so that none that bears on the
//! shares is passed over.

mod grid;
mod layout;
mod lists;
mod marks;
mod people;
mod spliit;
mod splitwise;
mod unused;

use self::grid::Grid;
use self::layout::{Amounts, LedgerColumns};
use self::lists::Lists;
use self::people::People;
use crate::cli::detect::{Row, words};
use crate::cli::format::{Source, Stored};
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Condition, Opt, Options, READING_TABLES};
use crate::cli::table::{Origin, Places, Reading, Roster, Table};
use crate::cli::total::Total;
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::Expense;

#[derive(Default)]
pub(in crate::cli) struct Ledger {
    /// One for each person.
    pub names: Vec<String>,
    pub expenses: Vec<Expense>,
    /// One for each person, or none.
    pub portions: Vec<String>,
    /// What each is owed, where there are no expenses.
    pub balances: Vec<String>,
    /// The line of each expense, where they came from a table.
    pub places: Option<Places>,
}

/// What the flags say of a ledger. Columns are titles or positions.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::cli) struct Asked<'a> {
    pub name: Option<&'a str>,
    pub paid: Option<&'a str>,
    pub portion: Option<&'a str>,
    pub balance: Option<&'a str>,
    pub shared: Option<&'a str>,
    pub parts: Option<&'a str>,
    /// The columns that say nothing of the shares, whatever they look like.
    pub skipped: &'a [String],
    /// The amount of a row that meets any of these has the other sign.
    pub negated: &'a [Condition],
}

/// Who shared one expense, and by which parts. No sharers means everyone.
#[derive(Default)]
struct Shares {
    sharers: Vec<u32>,
    parts: Vec<String>,
}

impl Ledger {
    pub fn read(source: Source, options: &Options, asked: Asked, log: &Log) -> Outcome<Self> {
        let origin = Origin::new(&source.name, log);
        let mut source = origin.finish(source.decompressed())?;
        if !origin.finish(spliit::is_export(&mut source))? {
            return Table::with(source, options, origin, |table| Self::of_table(table, asked));
        }
        let is_about_tables = |option: Opt| option.declaration().section == READING_TABLES;
        if asked != Asked::default() || options.given().any(is_about_tables) {
            let cause =
                "an export from Spliit is read whole, so no option can pick its rows or columns";
            return origin.finish(Err(Failure::input(Code::OptionConflict, cause)));
        }
        origin.finish(spliit::read(source, &origin))
    }

    fn of_table(mut table: Table, asked: Asked) -> Outcome<Self> {
        spliit::refuse_csv(&table)?;
        if splitwise::is_export(&table.columns) && asked == Asked::default() {
            return splitwise::read(table);
        }
        let mut layout = LedgerColumns::find(&table, asked)?;
        // Each payer's rows are added up in any case, so all that is left of `--sum-by` is who paid.
        table.name_column(&[])?;
        let summed = table.options.sum_by.take();
        let texts = table.columns.matching(&[], |column| column.is_mostly_text());
        let mut roster =
            Roster::read(table, Reading { main: layout.amount, texts, ..Reading::default() })?;
        layout.find_payers(&mut roster, asked.name.or(summed.as_deref()))?;
        for column in roster.table.columns.matching(&[], |_| true) {
            let is_codes = || roster.rows.iter().all(|row| is_currency_code(row.cell(column).text));
            if layout.currencies.contains(&column) || is_codes() {
                check_one_currency(&roster.table, &roster.rows, column)?;
            }
        }
        match layout.meaning {
            Amounts::Paid => Self::of_expenses(&roster, &mut layout, asked.negated),
            Amounts::Balances => Self::of_balances(&roster, &layout, asked),
        }
    }

    fn of_balances(roster: &Roster, layout: &LedgerColumns, asked: Asked) -> Outcome<Self> {
        if !asked.negated.is_empty() || !asked.skipped.is_empty() {
            let cause =
                "the table holds balances, so no sign can be reversed and no column left out";
            return Err(Failure::input(Code::OptionConflict, cause));
        }
        let amounts = amounts(roster, layout.amount, "balances")?;
        let (people, owners) = People::of_payers(roster)?;

        let mut balances = vec![Total::default(); people.len()];
        for ((row, amount), owner) in roster.rows.iter().zip(&amounts).zip(owners) {
            let amount = Decimal::parse(amount, "the amount").map_err(|error| {
                roster.table.wrong_cell(Code::InvalidValue, row, layout.amount, error)
            })?;
            balances[owner as usize].add(amount);
        }
        let balances = balances.iter().map(Total::write).collect();
        Ok(Self { names: people.into_names(), balances, ..Self::default() })
    }

    fn of_expenses(
        roster: &Roster,
        layout: &mut LedgerColumns,
        negated: &[Condition],
    ) -> Outcome<Self> {
        let mut amounts = amounts(roster, layout.amount, "amounts paid")?;
        let is_negated = marks::negate(roster, negated, &mut amounts)?;
        let (mut people, payers) = People::of_payers(roster)?;

        let is_list_named = layout.shared.is_some();
        unused::find_sharers(roster, layout, &people)?;
        let mut shares = Lists::read(roster, layout, &mut people)?;
        if let Some(column) = layout.shared.filter(|_| !is_list_named) {
            add_payers_to_their_partners(roster, column, &payers, &mut shares);
        }
        if let Some(grid) = Grid::find(roster, layout, &people, &amounts)? {
            grid.read(roster, &mut people, &mut shares)?;
        }
        unused::check(roster, layout, &people, &payers, &amounts)?;

        let mut portions = Vec::new();
        if let Some(column) = layout.portion {
            portions = portions_of_people(roster, column, &payers, &people)?;
        }
        let mut expenses = Vec::new();
        for ((payer, amount), shares) in payers.into_iter().zip(amounts).zip(shares) {
            expenses.push(Expense { payer, amount, sharers: shares.sharers, parts: shares.parts });
        }
        marks::warn(roster, layout, &expenses, &is_negated);
        warn_of_parts_that_miss_the_amount(roster, &expenses);
        Ok(Self {
            names: people.into_names(),
            expenses,
            portions,
            places: Some(roster.places()),
            ..Self::default()
        })
    }
}

/// Under "Split with", a list that never has its own payer in it names the others who shared.
fn add_payers_to_their_partners(
    roster: &Roster,
    column: usize,
    payers: &[u32],
    all: &mut [Shares],
) {
    let says_with = words::WITH.occur_in(&roster.table.columns.all[column].header);
    let are_others = |(shares, payer): (&Shares, &u32)| {
        shares.parts.is_empty() && !shares.sharers.contains(payer)
    };
    if !says_with || !all.iter().zip(payers).all(are_others) {
        return;
    }
    for (shares, &payer) in all.iter_mut().zip(payers) {
        if !shares.sharers.is_empty() {
            shares.sharers.push(payer);
        }
    }
    let described = roster.table.columns.describe(column);
    roster
        .table
        .origin
        .note(Code::ReadAs, format_args!("each payer shares too, with those in {described}"));
}

/// The column's numbers. A stored 40.0 is a whole amount, and not one in tenths.
fn amounts(roster: &Roster, column: usize, what: &str) -> Outcome<Vec<String>> {
    let mut amounts = roster.decimals(column, what)?;
    roster.table.origin.finish(Ok(()))?;
    for (amount, row) in amounts.iter_mut().zip(&roster.rows) {
        if row.cell(column).stored == Stored::Number && amount.ends_with(".0") {
            amount.truncate(amount.len() - ".0".len());
        }
    }
    Ok(amounts)
}

/// Refuses rows that name two currencies in `column`.
fn check_one_currency(table: &Table, rows: &[Row], column: usize) -> Outcome<()> {
    let mut filled = rows.iter().filter(|row| !row.cell(column).text.is_empty());
    let Some(first) = filled.next().map(|row| row.cell(column).text) else { return Ok(()) };
    let Some(other) = filled.find(|row| !row.cell(column).text.eq_ignore_ascii_case(first)) else {
        return Ok(());
    };
    let cause = format!(
        "{} and {} are two currencies, which cannot be added",
        quoted(first),
        quoted(other.cell(column).text)
    );
    let condition = format!("{}={first}", table.columns.for_an_option(column));
    let error = Message::error(Code::MixedCurrencies, cause).at_line(other.line).in_column(column);
    Err(error.suggest(Suggestion::set(Opt::Where, condition).to("settle one at a time")).into())
}

fn is_currency_code(text: &str) -> bool {
    words::CURRENCY_CODE.has(text) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Each payer's portion, which must be the same in all of their rows. Anyone else has 1.
fn portions_of_people(
    roster: &Roster,
    column: usize,
    payers: &[u32],
    people: &People,
) -> Outcome<Vec<String>> {
    let written = roster.decimals(column, "portions")?;
    let mut portions: Vec<String> = Vec::new();
    for ((row, portion), &payer) in roster.rows.iter().zip(written).zip(payers) {
        match portions.get(payer as usize) {
            // Payers are numbered in the order of their first rows.
            None => portions.push(portion),
            Some(earlier) if are_equal(earlier, &portion) => {}
            Some(_) => {
                let cause = "this portion differs from that in an earlier row of the same name";
                return Err(roster.table.wrong_cell(Code::InvalidValue, row, column, cause));
            }
        }
    }
    if people.len() > portions.len() {
        roster.table.origin.note(
            Code::ReadAs,
            format_args!(
                "those who paid nothing, such as {}, have no row to give a portion, and count as 1",
                people.quoted(portions.len() as u32)
            ),
        );
    }
    portions.resize(people.len(), "1".to_owned());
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

fn is_one_digit(part: &str) -> bool {
    part.len() == 1
}

/// Whether some decimals add up to `amount`, whatever the signs, to within 0.01 for each.
fn add_up_to<'a>(parts: impl IntoIterator<Item = &'a str>, amount: &str) -> bool {
    // These floats only tell what a column is. No answer passes through them.
    let size = |text: &str| text.parse().map_or(0.0, f64::abs);
    let sizes: Vec<f64> = parts.into_iter().map(size).collect();
    (sizes.iter().sum::<f64>() - size(amount)).abs() <= 0.0101 * sizes.len() as f64
}

/// Where most rows' parts are amounts or percentages, a row whose parts do not add up has a slip.
fn warn_of_parts_that_miss_the_amount(roster: &Roster, expenses: &[Expense]) {
    let mut with_parts: Vec<(&Row, &Expense)> = roster.rows.iter().zip(expenses).collect();
    with_parts.retain(|(_, expense)| !expense.parts.is_empty());

    let adds_up = |expense: &Expense| {
        let parts = || expense.parts.iter().map(String::as_str);
        add_up_to(parts(), &expense.amount) || add_up_to(parts(), "100")
    };
    // Small whole numbers are shares, which add up to nothing in particular.
    let are_shares = |expense: &Expense| expense.parts.iter().all(|part| is_one_digit(part));
    let sound = with_parts.iter().filter(|(_, expense)| adds_up(expense)).count();
    let slip = with_parts.iter().find(|(_, expense)| !adds_up(expense) && !are_shares(expense));

    if let Some((row, expense)) = slip
        && 2 * sound >= with_parts.len()
    {
        let sum = Total::of(expense.parts.iter().map(|part| (part, 1)));
        let cause = format!(
            "the parts add up to {sum}, and not to the amount of {} as other rows' do; it is \
            divided in proportion to them",
            expense.amount
        );
        roster.table.origin.report(Message::warning(Code::InvalidParts, cause).at_line(row.line));
    }
}

/// Stops at a column that bears on the shares and cannot be used as it is.
fn refuse_column(
    roster: &Roster,
    column: usize,
    problem: &str,
    remedy: Option<Suggestion>,
) -> Failure {
    let columns = &roster.table.columns;
    let cause = format!("{} {problem}", columns.describe(column));
    let mut error = Message::error(Code::UnusedColumn, cause).in_column(column);
    error.suggestions.extend(remedy);
    Failure::from(error.suggest(skip_column(roster, column)))
}

fn skip_column(roster: &Roster, column: usize) -> Suggestion {
    let title = roster.table.columns.for_an_option(column);
    Suggestion::set(Opt::SkipColumn, title).when("it has no bearing on who owes what")
}
