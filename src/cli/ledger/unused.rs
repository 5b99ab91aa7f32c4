//! Tests of structure for the columns that no flag names. One that holds the group's names, or a
//! number for each sharer, is either used or stops the job.

use std::collections::HashMap;

use super::grid::{are_amounts, could_be_a_person, is_short_for_a_name};
use super::layout::LedgerColumns;
use super::lists::numbers_in;
use super::people::{People, loose_items};
use super::{refuse_column, skip_column};
use crate::cli::detect::{Row, Written, words};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::Roster;

/// Takes the columns that say who shared, and by which parts, where no flag names them.
pub(super) fn find_sharers(
    roster: &Roster,
    layout: &mut LedgerColumns,
    payers: &People,
) -> Outcome<()> {
    let columns = &roster.table.columns;
    for column in layout.unused(roster) {
        let title = &columns.all[column].header;
        let is_titled = words::SHARERS.occur_in(title) && !words::EXCEPT.occur_in(title);
        let use_it = Suggestion::set(Opt::ForColumn, columns.for_an_option(column));
        let use_it = Some(use_it.when("it says who shared")).filter(|_| layout.shared.is_none());

        if !holds_names(roster, layout, column, payers, is_titled) {
            let may_hold_others = columns.all[column].could_be_names() && words::FOR.has(title);
            if let Some(use_it) = use_it.filter(|_| may_hold_others) {
                warn_of(roster, column, "is not used, so everyone shares everything", use_it);
            }
        } else if words::AUTHOR.occur_in(title) {
            let described = columns.describe(column);
            roster
                .table
                .origin
                .note(Code::UnusedColumn, format_args!("{described} has names, and is not used"));
        } else if words::EXCEPT.occur_in(title) {
            let problem = "seems to say who did not share, which is not read; list who did instead";
            return Err(refuse_column(roster, column, problem, None));
        } else if is_titled && layout.shared.is_none() {
            layout.shared = Some(column);
        } else {
            let problem = "holds the group's names, and is not used";
            return Err(refuse_column(roster, column, problem, use_it));
        }
    }

    if let Some(shared) = layout.shared {
        roster.table.take(shared, Opt::ForColumn);
        roster.table.note_column("sharers", shared);
    }
    find_parts(roster, layout)
}

/// Whether any cell of a column is a payer's name, or a list with one in it.
fn holds_names(
    roster: &Roster,
    layout: &LedgerColumns,
    column: usize,
    payers: &People,
    is_titled: bool,
) -> bool {
    let Some(payer) = layout.payer else { return false };
    let repeats_payer = |row: &Row| row.cell(column).text == row.cell(payer).text;
    if roster.rows.iter().all(repeats_payer) && !is_titled {
        return false;
    }
    let is_payer = |name: &str| {
        payers.has(name) || is_titled && name.split([' ', '=', '(']).any(|word| payers.has(word))
    };
    roster.rows.iter().map(|row| row.cell(column).text).any(|cell| {
        // In a description, such as "Wine and cake for Al and Bo", few of the pieces are names.
        let items = loose_items(cell).count();
        let names = loose_items(cell).filter(|item| is_payer(item)).count();
        let is_mostly_names = names == items || cell.contains([';', ',']) && 2 * names >= items;
        payers.has(cell) || names > 0 && (is_titled || is_mostly_names)
    })
}

fn find_parts(roster: &Roster, layout: &mut LedgerColumns) -> Outcome<()> {
    for column in layout.unused(roster) {
        let mut cells = roster.rows.iter().map(|row| row.cell(column).text);
        // "60/40" could be a date, under another title.
        let is_titled = words::PARTS.occur_in(&roster.table.columns.all[column].header);
        let separators: &[char] = if is_titled { &[';', '|', '/', ':'] } else { &[';', '|'] };
        let is_sure_list = |cell: &str| cell.contains(separators) && numbers(cell, 2) > 1;
        let is_sure = cells.any(is_sure_list);
        let fits_sharers =
            layout.shared.is_some_and(|shared| has_one_for_each(roster, column, shared));

        if is_sure && fits_sharers && layout.parts.is_none() {
            layout.parts = Some(column);
        } else if is_sure || fits_sharers {
            let use_it =
                Suggestion::set(Opt::PartsColumn, roster.table.columns.for_an_option(column));
            let can_be_used = layout.shared.is_some() && layout.parts.is_none();
            let use_it = Some(use_it.when("they are the sharers' parts")).filter(|_| can_be_used);
            let problem = "has several numbers for an expense, and is not used";
            return Err(refuse_column(roster, column, problem, use_it));
        }
    }

    let Some(parts) = layout.parts else { return Ok(()) };
    if layout.shared.is_none() {
        let cause = "there are parts, and no column says whose they are";
        let error = Message::error(Code::WhichColumn, cause)
            .suggest(Suggestion::option(Opt::ForColumn).to("name it"));
        return Err(Failure::from(error));
    }
    roster.table.take(parts, Opt::PartsColumn);
    roster.table.note_column("parts", parts);
    Ok(())
}

/// How many numbers a cell lists, for so many sharers. It is none if anything else is among them.
fn numbers(cell: &str, sharers: usize) -> usize {
    let pieces = numbers_in(cell, sharers);
    if pieces.iter().all(|piece| Written::parse(piece).is_some()) { pieces.len() } else { 0 }
}

/// Whether each filled cell has as many numbers as its row has names, and some have several.
fn has_one_for_each(roster: &Roster, column: usize, shared: usize) -> bool {
    let about = &roster.table.columns.all[column];
    // "12,50" and "10:30" are no two parts, unless the title says so.
    let has_only_numbers_and_dates = about.texts == about.dates;
    if has_only_numbers_and_dates && !words::PARTS.occur_in(&about.header) {
        return false;
    }
    let mut has_several = false;
    for row in roster.rows.iter().filter(|row| !row.cell(column).is_empty()) {
        let sharers = loose_items(row.cell(shared).text).count();
        if numbers(row.cell(column).text, sharers) != sharers {
            return false;
        }
        has_several |= sharers > 1;
    }
    has_several
}

/// Tests the columns of plain numbers that are left, once the shares have been read.
pub(super) fn check(
    roster: &Roster,
    layout: &LedgerColumns,
    people: &People,
    payers: &[u32],
    amounts: &[String],
) -> Outcome<()> {
    let columns = &roster.table.columns;
    let mut numeric = layout.unused(roster);
    numeric.retain(|&column| {
        let column = &columns.all[column];
        column.is_mostly_numbers() && !column.is_index
    });

    check_for_a_grid(roster, layout, people, amounts)?;
    for column in numeric {
        let is_titled = words::PARTS.occur_in(&columns.all[column].header);
        if is_titled && layout.portion.is_none() && differs_by_payer(roster, column, payers) {
            let use_it = Suggestion::set(Opt::PortionColumn, columns.for_an_option(column));
            let use_it = use_it.when("it says how much each payer used");
            warn_of(roster, column, "has a number for each person, and is not used", use_it);
        }
    }
    Ok(())
}

/// Stops at columns that look like one for each person, though no title has a payer's name.
fn check_for_a_grid(
    roster: &Roster,
    layout: &LedgerColumns,
    people: &People,
    amounts: &[String],
) -> Outcome<()> {
    let columns = &roster.table.columns;
    let mut suspects = layout.unused(roster);
    suspects.retain(|&column| {
        let about = &columns.all[column];
        about.numbers + about.texts > 0 && could_be_a_person(roster, column)
    });
    let Some(&first) = suspects.first() else { return Ok(()) };

    let is_short_name = |&column: &usize| is_short_for_a_name(&columns.all[column].header, people);
    let has_only_ticks = |&column: &usize| {
        let mut cells = roster.rows.iter().map(|row| row.cell(column));
        cells.all(|cell| cell.is_empty() || matches!(cell.text, "x" | "X" | "✓" | "✔" | "0" | "1"))
    };
    let is_grid = suspects.len() > 1
        && (are_amounts(roster, &suspects, amounts)
            || suspects.iter().all(has_only_ticks)
            || suspects.iter().filter(|column| is_short_name(column)).count() > 1);
    if is_grid {
        let problem = if layout.is_payer_sure {
            "and others look like a column for each person, but no title has a payer's name; write \
            each name the same way in both, and give each payer a column"
        } else {
            "and others look like a column for each person, and no column is titled as the \
            payers'; give each expense a row with its payer"
        };
        return Err(refuse_column(roster, first, problem, None));
    }

    let title = &columns.all[layout.amount].header;
    let is_amount_sure = words::AMOUNT.occur_in(title) || words::COST.occur_in(title);
    if !layout.is_payer_sure && !is_amount_sure {
        let cause = format!(
            "{} is not used; if each column has what one person paid, give each expense a row with \
            its payer instead",
            columns.describe(first)
        );
        let warning = Message::warning(Code::UnusedColumn, cause).in_column(first);
        roster.table.origin.report(warning.suggest(skip_column(roster, first)));
    }
    Ok(())
}

/// Whether each payer has one value in a column, and not all the same.
fn differs_by_payer(roster: &Roster, column: usize, payers: &[u32]) -> bool {
    let mut values = HashMap::new();
    for (row, payer) in roster.rows.iter().zip(payers) {
        let text = row.cell(column).text;
        if *values.entry(payer).or_insert(text) != text {
            return false;
        }
    }
    values.values().any(|&text| text != roster.rows[0].cell(column).text)
}

fn warn_of(roster: &Roster, column: usize, problem: &str, use_it: Suggestion) {
    let cause = format!("{} {problem}", roster.table.columns.describe(column));
    let warning = Message::warning(Code::UnusedColumn, cause).in_column(column).suggest(use_it);
    roster.table.origin.report(warning.suggest(skip_column(roster, column)));
}
