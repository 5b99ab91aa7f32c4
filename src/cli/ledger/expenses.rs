//! Reads a table with a row for each expense, or for each balance.

use super::columns::{LedgerColumns, PARTS};
use super::grid::Grid;
use super::harmless;
use super::lists::{Lists, numbers_in};
use super::model::{Details, Ledger, Shares};
use super::money;
use super::others::Others;
use super::people::People;
use super::repayment;
use crate::cli::arithmetic::{Total, negated, sum_of};
use crate::cli::detect::words::Words;
use crate::cli::detect::{Row, Written, is_currency};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Mark, Opt};
use crate::cli::table::{Reading, Roster, Table, Test, Verdict, skip_lines};
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::Expense;

pub(super) fn read(mut table: Table) -> Outcome<Ledger> {
    let mut columns = LedgerColumns::find(&table)?;
    // Each payer's rows are added up in any case, so all that is left of `--sum-by` is who paid.
    table.options.sum_by = None;
    let reading = Reading {
        main: columns.amounts,
        names: columns.payers,
        texts: columns.sharers.into_iter().chain(columns.parts).collect(),
        are_expenses: !columns.are_balances,
        lists_left_out: table.options.report.is_some(),
        ..Reading::default()
    };
    let roster = Roster::read(table, reading)?;
    let table = &roster.table;
    let mut amounts = roster.decimals(
        columns.amounts,
        if columns.are_balances { "balances" } else { "amounts paid" },
    )?;
    let is_in_whole_units = money::is_in_whole_units(table, &roster.rows, columns.amounts);
    let min_places = if is_in_whole_units { 0 } else { money::CENTS };
    money::round_calculated(table, &roster.rows, columns.amounts, min_places, &mut amounts);
    negate(&roster, &mut amounts)?;

    let mut people = People::new(table.options.people.as_ref().map_or(&[], |list| &list.0));
    let name = |(number, row): (usize, &Row)| match columns.payers {
        Some(column) => people.add(row.cell(column).text, row.line),
        None => people.add(&number.to_string(), row.line),
    };
    let payers: Vec<u32> = (1..).zip(&roster.rows).map(name).collect();
    let payer_count = people.len();
    if let Some(column) = columns.payers {
        table.note_column(if columns.are_balances { "names" } else { "payers" }, column);
    }

    let mut shares = read_lists(&roster, &mut columns, &mut people, &payers)?;
    let mut with_a_role = columns.with_a_role();
    let mut grid = Grid::default();
    if !columns.are_balances && columns.payers.is_some() {
        grid = Grid::find(
            &roster,
            &harmless::unaccounted(&roster, &with_a_role),
            &people,
            &payers,
            &amounts,
        );
        grid.read(&roster, &mut people, &mut shares)?;
        with_a_role.extend(
            grid.columns.iter().map(|&(column, _)| column).chain(grid.redundant.iter().copied()),
        );
    }

    let mut ledger =
        Ledger { is_in_whole_units, left_out: table.left_out.clone(), ..Ledger::default() };
    people.ask_about_names(payer_count, columns.sharers, table);
    ask_about_parts(&roster, &shares, &amounts);
    for ((payer, amount), Shares { sharers, parts, .. }) in
        payers.into_iter().zip(amounts).zip(shares)
    {
        ledger.expenses.push(Expense { payer, amount, sharers, parts });
    }
    Others {
        roster: &roster,
        columns: &columns,
        grid: &grid,
        people: &people,
        expenses: &ledger.expenses,
    }
    .ask(&with_a_role);
    if !columns.are_balances {
        ask_about_signs(&roster, columns.amounts, &ledger.expenses);
    }
    if let Some(column) = columns.portions {
        ledger.portions = portions(&roster, column, &ledger.expenses, &people)?;
    }

    ledger.names = people.names().map(str::to_owned).collect();
    if columns.are_balances {
        ledger.balances = balances(&roster, std::mem::take(&mut ledger.expenses), people.len())?;
    } else {
        ledger.details = details(&roster, &with_a_role, &ledger.expenses, &people);
        ledger.places = Some(roster.places());
    }
    Ok(ledger)
}

/// Reverses the sign of each amount whose row meets a condition of `--negate`.
fn negate(roster: &Roster, amounts: &mut [String]) -> Outcome<()> {
    let table = &roster.table;
    let mut is_negated = vec![false; amounts.len()];
    for condition in &table.options.negate {
        let test = Test::new(table, condition, Opt::Negate)?;
        let mut is_ever_met = false;
        for (row, is_negated) in roster.rows.iter().zip(&mut is_negated) {
            let cell = row.cell(test.column);
            let wrong = |code, problem: &str| {
                table.wrong_cell(
                    code,
                    row,
                    test.column,
                    format_args!("{} is {problem}", quoted(cell.text)),
                )
            };
            match test.apply(cell.value()) {
                Verdict::Met => (*is_negated, is_ever_met) = (true, true),
                Verdict::Failed => {}
                Verdict::OtherCase
                    if table.options.negate.iter().any(|other| other.value == cell.text) => {}
                Verdict::OtherCase => {
                    return Err(wrong(
                        Code::FilterCase,
                        &format!("{} in another letter case", quoted(&condition.value)),
                    ));
                }
                Verdict::Incomparable(reason) => return Err(wrong(Code::NotComparable, reason)),
            }
        }
        if !is_ever_met {
            let text = format!(
                "no row matches {}, so no sign is reversed",
                quoted(&condition.to_string())
            );
            table.origin.report(Message::warning(Code::NoEffect, text).about(Opt::Negate));
        }
    }
    for (amount, _) in amounts.iter_mut().zip(is_negated).filter(|&(_, is_negated)| is_negated) {
        *amount = negated(amount);
    }
    Ok(())
}

/// The shares of each row. Takes a column of parts too, where its header and its cells both fit.
fn read_lists(
    roster: &Roster,
    columns: &mut LedgerColumns,
    people: &mut People,
    payers: &[u32],
) -> Outcome<Vec<Shares>> {
    let table = &roster.table;
    let Some(column) = columns.sharers else {
        return Ok(payers.iter().map(|_| Shares::default()).collect());
    };
    table.note_column("sharers", column);
    let mark = table.style(&roster.rows, columns.amounts).mark.unwrap_or(Mark::Point);
    let has_commas_in_names = people.names().any(|name| name.contains(','));
    let mut lists = Lists { people, has_commas_in_names, mark };

    // A cell that is in doubt may be settled by the names in a later one.
    let first_try: Vec<_> =
        roster.rows.iter().map(|row| lists.shares(row.cell(column).text, row.line)).collect();
    let mut all = Vec::new();
    for (row, shares) in roster.rows.iter().zip(first_try) {
        let shares = shares.or_else(|_| lists.shares(row.cell(column).text, row.line));
        all.push(
            shares.map_err(|cause| table.wrong_cell(Code::InvalidSharers, row, column, cause))?,
        );
    }

    let fits = |&other: &usize| {
        let mut filled =
            roster.rows.iter().zip(&all).filter(|(row, _)| !row.cell(other).is_empty()).peekable();
        PARTS.occur_in(table.columns.header(other))
            && filled.peek().is_some()
            && filled.all(|(row, shares)| {
                let numbers = numbers_in(row.cell(other).text, shares.sharers.len());
                numbers.len() == shares.sharers.len()
                    && numbers.iter().all(|it| Written::parse(it).is_some())
            })
    };
    columns.parts = columns
        .parts
        .or_else(|| harmless::unaccounted(roster, &columns.with_a_role()).into_iter().find(fits));
    if let Some(parts) = columns.parts {
        table.note_column("parts", table.take(parts, Opt::PartsColumn));
        for (row, shares) in roster.rows.iter().zip(&mut all) {
            let with_parts = lists.add_parts(std::mem::take(shares), row.cell(parts).text);
            *shares = with_parts
                .map_err(|cause| table.wrong_cell(Code::InvalidParts, row, parts, cause))?;
        }
    }

    // Under "Split with", a list that never has its own payer in it names the others who shared.
    let are_others = |(shares, payer): (&Shares, &u32)| {
        shares.parts.is_empty() && !shares.sharers.contains(payer)
    };
    if table.options.for_column.is_none()
        && Words("with").occur_in(table.columns.header(column))
        && all.iter().zip(payers).all(are_others)
    {
        for (shares, &payer) in
            all.iter_mut().zip(payers).filter(|(shares, _)| !shares.sharers.is_empty())
        {
            shares.sharers.push(payer);
        }
        table.origin.note(
            Code::ReadAs,
            format_args!("each payer shares too, with those in {}", table.columns.describe(column)),
        );
    }
    Ok(all)
}

/// Percentages must add up to 100, and sums of money to the amount. Other parts are only ratios.
fn ask_about_parts(roster: &Roster, shares: &[Shares], amounts: &[String]) {
    let mut with_parts: Vec<_> = roster.rows.iter().zip(shares).zip(amounts).collect();
    with_parts.retain(|((_, shares), _)| !shares.parts.is_empty());
    let add_up_to = |shares: &Shares, sum: &str| {
        money::add_up_to(shares.parts.iter().filter_map(|it| it.parse().ok()), sum)
    };
    let exact = with_parts
        .iter()
        .filter(|((_, shares), amount)| add_up_to(shares, amount) || add_up_to(shares, "100"))
        .count();
    let is_wrong = |shares: &Shares, amount: &str| {
        let is_money = is_currency(&shares.unit)
            || shares
                .parts
                .iter()
                .any(|part| part.rsplit_once('.').is_some_and(|(_, cents)| cents.len() == 2));
        let are_small_counts = shares.parts.iter().all(|part| part.len() == 1);
        if shares.unit == "%" {
            // Three thirds may be written as 33% each.
            let are_equal = shares.parts.iter().all(|it| *it == shares.parts[0]);
            return !(add_up_to(shares, "100") || are_equal && add_up_to(shares, "99"));
        }
        let adds_up = [amount, "100", "1"].iter().any(|sum| add_up_to(shares, sum));
        !adds_up && (is_money || !are_small_counts && 2 * exact >= with_parts.len())
    };
    let wrong: Vec<_> =
        with_parts.iter().filter(|((_, shares), amount)| is_wrong(shares, amount)).collect();
    let Some(((row, shares), amount)) = wrong.first() else { return };
    let sum = sum_of(&shares.parts);
    let expected =
        if shares.unit == "%" { "100%".to_owned() } else { format!("the amount of {amount}") };
    let text = format!(
        "the parts add up to {sum}, and not to {expected}; correct them, or write them as small whole shares"
    );
    let skip = skip_lines(wrong.iter().map(|((row, _), _)| row.line));
    roster
        .table
        .origin
        .report(Message::error(Code::InvalidParts, text).at_line(row.line).suggest(skip));
}

/// A bank writes what was spent with a minus sign, which would turn every transfer round.
fn ask_about_signs(roster: &Roster, column: usize, expenses: &[Expense]) {
    let table = &roster.table;
    let negative = expenses.iter().filter(|expense| expense.amount.starts_with('-')).count();
    if 2 * negative <= expenses.len()
        || table.options.contribution_column.is_some()
        || !table.options.negate.is_empty()
    {
        return;
    }
    let text = format!("most amounts in {} are negative", table.columns.describe(column));
    let every_row =
        Suggestion::set(Opt::Negate, format_args!("{}!=", table.columns.for_an_option(column)));
    let question = Message::error(Code::NegativeAmounts, text)
        .in_column(column)
        .suggest(every_row.when("a minus sign marks what was spent"))
        .suggest(
            table
                .set_to(Opt::ContributionColumn, column)
                .when("a minus sign marks what the payer received"),
        );
    table.origin.report(question);
}

/// Each payer's portion, which must be the same in all of their rows. Anyone else has 1.
fn portions(
    roster: &Roster,
    column: usize,
    expenses: &[Expense],
    people: &People,
) -> Outcome<Vec<String>> {
    let mut portions: Vec<Option<String>> = vec![None; people.len()];
    for ((row, portion), expense) in
        roster.rows.iter().zip(roster.decimals(column, "portions")?).zip(expenses)
    {
        let earlier = portions[expense.payer as usize].get_or_insert_with(|| portion.clone());
        if Total::order(earlier, &portion).is_ne() && !portion.is_empty() {
            let cause = "this portion differs from that in an earlier row of the same name";
            return Err(roster.table.wrong_cell(Code::InvalidValue, row, column, cause));
        }
    }
    if let Some(person) = portions.iter().position(Option::is_none) {
        let text = format!(
            "those who paid nothing, such as {}, have a portion of 1",
            quoted(people.name(person as u32))
        );
        roster.table.origin.note(Code::DefaultUsed, text);
    }
    Ok(portions.into_iter().map(|portion| portion.unwrap_or_else(|| "1".to_owned())).collect())
}

fn balances(roster: &Roster, rows: Vec<Expense>, people: usize) -> Outcome<Vec<String>> {
    roster.table.origin.finish(Ok(()))?;
    let mut balances = vec![Total::default(); people];
    for (row, Expense { payer, amount, .. }) in roster.rows.iter().zip(rows) {
        let amount = Decimal::parse(&amount, "the balance");
        balances[payer as usize].add(
            amount.map_err(|error| {
                roster.table.origin.wrong_at(Code::InvalidValue, row.line, error)
            })?,
        );
    }
    Ok(balances
        .iter()
        .map(Total::write)
        .map(|sum| if sum.is_empty() { "0".to_owned() } else { sum })
        .collect())
}

/// Each row's date and description, and whether its words say that it pays one person back.
fn details(
    roster: &Roster,
    with_a_role: &[usize],
    expenses: &[Expense],
    people: &People,
) -> Vec<Details> {
    const DESCRIBING_COLUMNS: usize = 3;
    if roster.table.options.report.is_none() {
        return Vec::new();
    }
    let mut describing = roster
        .table
        .columns
        .matching(with_a_role, |it| it.is_mostly_text() && it.distinct > 1 || it.dates > 0);
    describing.retain(|&column| !roster.table.settled_columns().contains(&column));
    describing.truncate(DESCRIBING_COLUMNS);
    let of_row = |(row, expense): (&Row, &Expense)| {
        let cells =
            describing.iter().map(|&column| row.cell(column).text).filter(|text| !text.is_empty());
        let says_so = row.texts().any(|text| repayment::is_hinted(text, people));
        let is_for_another = matches!(expense.sharers[..], [only] if only != expense.payer);
        Details {
            description: cells.collect::<Vec<_>>().join(", "),
            is_repayment: is_for_another && says_so,
        }
    };
    roster.rows.iter().zip(expenses).map(of_row).collect()
}
