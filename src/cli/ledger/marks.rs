//! Rows that a column marks as something else than an expense: income, a repayment, or deleted.

use super::layout::LedgerColumns;
use super::skip_column;
use crate::cli::detect::words::Words;
use crate::cli::detect::{Cell, Content, words};
use crate::cli::format::Stored;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Condition, Opt};
use crate::cli::table::{Roster, Test, Verdict};
use crate::error::quoted;
use crate::proto::Expense;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Income,
    Repayment,
    Deleted,
    Settled,
    Personal,
}

const KINDS: [(Kind, Words); 5] = [
    (Kind::Income, words::INCOME),
    (Kind::Repayment, words::REPAYMENT),
    (Kind::Deleted, words::DELETED),
    (Kind::Settled, words::SETTLED),
    (Kind::Personal, words::PERSONAL),
];

/// Reverses the sign of each amount whose row meets a condition. Returns which rows did.
pub(super) fn negate(
    roster: &Roster,
    conditions: &[Condition],
    amounts: &mut [String],
) -> Outcome<Vec<bool>> {
    let table = &roster.table;
    let mut is_negated = vec![false; amounts.len()];
    for condition in conditions {
        let test = Test::new(table, condition, Opt::Negate)?;
        let column = test.column;
        let mut is_ever_met = false;
        for (row, is_negated) in roster.rows.iter().zip(&mut is_negated) {
            match test.apply(row.cell(column).value()) {
                Verdict::Met => {
                    *is_negated = true;
                    is_ever_met = true;
                }
                Verdict::Failed => {}
                Verdict::OtherCase => {
                    let cause = format!(
                        "{} differs only in letter case from {}",
                        quoted(row.cell(column).text),
                        quoted(&condition.value)
                    );
                    return Err(table.wrong_cell(Code::FilterCase, row, column, cause));
                }
                Verdict::Incomparable(reason) => {
                    let cause = format!("{} is {reason}", quoted(row.cell(column).text));
                    return Err(table.wrong_cell(Code::NotComparable, row, column, cause));
                }
            }
        }
        if !is_ever_met {
            let condition = quoted(&condition.to_string());
            let text = format!("no row matches {condition}, so no sign is reversed");
            table.origin.report(Message::warning(Code::NoEffect, text));
        }
    }

    for (amount, _) in amounts.iter_mut().zip(&is_negated).filter(|&(_, &is_negated)| is_negated) {
        *amount = match amount.strip_prefix('-') {
            Some(size) => size.to_owned(),
            None => format!("-{amount}"),
        };
    }
    Ok(is_negated)
}

/// Warns of each mark on a row that would be counted wrongly.
pub(super) fn warn(
    roster: &Roster,
    layout: &LedgerColumns,
    expenses: &[Expense],
    is_negated: &[bool],
) {
    for column in layout.unused(roster) {
        let marks = Marks::of(roster, column);
        let mut warned_of = Vec::new();
        for ((row, expense), &is_negated) in roster.rows.iter().zip(expenses).zip(is_negated) {
            let cell = row.cell(column).text;
            let Some(kind) = marks.kind_of(cell) else { continue };
            let is_counted_rightly = match kind {
                Kind::Income => is_negated || expense.amount.starts_with('-'),
                Kind::Repayment => expense.sharers.len() == 1,
                Kind::Personal => expense.sharers == [expense.payer],
                Kind::Deleted | Kind::Settled => false,
            };
            if !is_counted_rightly && !warned_of.contains(&kind) {
                warned_of.push(kind);
                let warning = warning(roster, column, cell, kind, &marks);
                roster.table.origin.report(warning.at_line(row.line));
            }
        }
    }
    if !is_negated.contains(&true) {
        warn_of_signs(roster, layout.amount, expenses);
    }
}

/// How one column marks its rows.
struct Marks {
    /// What a yes means, under a title such as "deleted".
    by_title: Option<Kind>,
    /// Whether it sorts the rows into kinds, so that "transfer" is not a way to pay.
    has_kinds: bool,
    has_empty_cells: bool,
    /// Whether its title asks if a row is shared, so that a no is the mark.
    asks_if_shared: bool,
}

impl Marks {
    fn of(roster: &Roster, column: usize) -> Self {
        let title = &roster.table.columns.all[column].header;
        let cells = || roster.rows.iter().map(|row| row.cell(column));
        let by_title = KINDS.iter().find(|(_, words)| words.occur_in(title));
        let is_way_to_pay = cells().any(|cell| words::WAY_TO_PAY.occur_in(cell.text));
        let has_expenses = cells().any(|cell| words::EXPENSE.has(cell.text));
        Self {
            by_title: by_title.map(|&(kind, _)| kind),
            has_kinds: !is_way_to_pay && (has_expenses || words::KIND.occur_in(title)),
            asks_if_shared: words::SHARED.occur_in(title),
            has_empty_cells: cells().any(|cell| cell.is_empty()),
        }
    }

    fn kind_of(&self, cell: &str) -> Option<Kind> {
        if self.asks_if_shared && words::NO.has(cell) {
            return Some(Kind::Personal);
        }
        if let Some(kind) = self.by_title {
            let is_yes = cell == "1" || words::YES.has(cell) || is_date(cell);
            return is_yes.then_some(kind);
        }
        // Elsewhere a cell must be the one word, and not a description that has it.
        let says = |words: Words| words.has(cell) || self.has_kinds && words.occur_in(cell);
        if self.has_kinds && says(words::TRANSFER) {
            return Some(Kind::Repayment);
        }
        KINDS.iter().find(|&&(_, words)| says(words)).map(|&(kind, _)| kind)
    }
}

/// Under a title such as "deleted_at", a date is a yes.
fn is_date(text: &str) -> bool {
    Cell::new(text, Stored::Text).content() == Content::Date
}

fn warning(roster: &Roster, column: usize, cell: &str, kind: Kind, marks: &Marks) -> Message {
    let columns = &roster.table.columns;
    let title = columns.for_an_option(column);
    let meaning = match kind {
        Kind::Income => "income",
        Kind::Repayment => "a repayment",
        Kind::Deleted => "deleted",
        Kind::Settled => "settled",
        Kind::Personal => "not shared",
    };
    let mut cause = format!(
        "{} in {} seems to mark this row as {meaning}, and it is counted as an expense",
        quoted(cell),
        columns.describe(column)
    );
    if kind == Kind::Repayment {
        cause += "; a repayment counts rightly with the one repaid as its only sharer";
    }

    let mut warning = Message::warning(Code::UnusedColumn, cause).in_column(column);
    if kind == Kind::Income {
        let negate = Suggestion::set(Opt::Negate, format_args!("{title}={cell}"));
        warning = warning.suggest(negate.when("the payer received it for the group"));
    }
    let others = if marks.by_title.is_some() && marks.has_empty_cells && is_date(cell) {
        format!("{title}=")
    } else {
        format!("{title}!={cell}")
    };
    warning
        .suggest(Suggestion::set(Opt::Where, others).when("such rows do not count"))
        .suggest(skip_column(roster, column))
}

/// A bank writes what was spent with a minus sign, which would turn every transfer round.
fn warn_of_signs(roster: &Roster, column: usize, expenses: &[Expense]) {
    let negative = expenses.iter().filter(|expense| expense.amount.starts_with('-')).count();
    if 2 * negative <= expenses.len() {
        return;
    }
    let columns = &roster.table.columns;
    let cause = format!(
        "most amounts in {} are negative, and count as money that the payer received",
        columns.describe(column)
    );
    let every_row = format!("{}!=", columns.for_an_option(column));
    let negate = Suggestion::set(Opt::Negate, every_row).when("they are what was spent");
    roster
        .table
        .origin
        .report(Message::warning(Code::NegativeAmounts, cause).in_column(column).suggest(negate));
}
