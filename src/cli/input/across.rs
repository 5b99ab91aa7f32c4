//! Voters that stand across the columns of one row, as parties do in a table of elections.

use super::Total;
use super::guess::{labels, words};
use super::places::Places;
use super::row::Row;
use super::table::{SkipEmpty, Table};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::{counted, listed};
use crate::decimal::Decimal;
use crate::error::quoted;

/// A note names at most this many columns.
const MOST_NAMED: usize = 12;

pub(crate) struct Across {
    pub names: Vec<String>,
    pub weights: Vec<String>,
    pub places: Places,
}

impl Across {
    pub fn read(mut table: Table) -> Outcome<Self> {
        let settled: Vec<usize> = table.selection.columns().collect();
        let candidates = table.columns.matching(&settled, |it| it.numbers > 0 && !it.is_index);
        let Some(&last) = candidates.last() else {
            return Err(table
                .origin
                .wrong(Code::WhichColumn, "has no columns of numbers to be the voters"));
        };
        let row = chosen_row(&mut table, last)?;

        let mut voters = Vec::new();
        let mut totals = Vec::new();
        for column in candidates {
            let title = &table.columns.all[column].title;
            // Other rows may have "33*" or "n/c", so the chosen row's cell counts too.
            let cell = row.cell(column);
            let is_figure =
                table.columns.all[column].is_mostly_numbers() || cell.starts_with_digit();
            if !is_figure || column == 0 && words::starts_with_year(cell.text) && is_label(title) {
                continue;
            }
            if title.is_empty() {
                let cause = format!("column {} has no title to name its voter", column + 1);
                let remedy = Suggestion::option(Opt::HeaderLine).to("say where the names are");
                return Err(table
                    .origin
                    .refuse(Message::error(Code::WhichHeader, cause).suggest(remedy)));
            }
            if row.cell(column).is_absent() {
                continue;
            }
            let mut style = table.style(column);
            let Some(decimal) = style.read(&row)? else {
                return Err(table.no_number(&row, column, SkipEmpty::Ignores));
            };
            let cell = Figure { column, decimal, unit: style.unit().map(str::to_owned) };
            if words::TOTAL.occur_in(title) {
                totals.push(cell);
            } else {
                voters.push(cell);
            }
        }

        check_one_unit(&voters, &row, &table)?;
        warn_of_totals(&voters, &totals, &row, &table);
        note_columns(&voters, &row, &table);
        let title = |voter: &Figure| table.columns.all[voter.column].title.clone();
        Ok(Self {
            names: voters.iter().map(title).collect(),
            places: Places { origin: table.origin.clone(), lines: vec![row.line; voters.len()] },
            weights: voters.into_iter().map(|voter| voter.decimal).collect(),
        })
    }
}

/// Whether a title could head the years, in the first column.
fn is_label(title: &str) -> bool {
    title.is_empty() || words::NO_VOTER.occur_in(title)
}

/// One number of the chosen row.
struct Figure {
    column: usize,
    decimal: String,
    unit: Option<String>,
}

/// The only row that is selected and has numbers.
fn chosen_row(table: &mut Table, column: usize) -> Outcome<Row> {
    let mut rows = Vec::new();
    let mut row = Row::default();
    while rows.len() < 2 && table.read(&mut row, column)? {
        if row.has_number() {
            table.check_cell_count(&row, column)?;
            rows.push(row.clone());
        }
    }
    if let [first, second] = &rows[..] {
        return Err(several_rows(first, second, table));
    }
    table.selection.finish()?;
    rows.pop().ok_or_else(|| table.origin.wrong(Code::NoRows, "has no rows of data"))
}

fn several_rows(first: &Row, second: &Row, table: &Table) -> Failure {
    let cause = format!(
        "the voters are the columns of one row, and both line {} and line {} have numbers",
        first.line, second.line
    );
    let mut error = Message::error(Code::WhichColumn, cause);
    let tells_apart = |&column: &usize| {
        let about = &table.columns.all[column];
        let is_label = about.is_index || about.is_mostly_text();
        is_label && first.cell(column).text != second.cell(column).text
    };
    if let Some(column) = (0..table.columns.len()).find(tells_apart) {
        let condition = format!("{}={}", table.columns.for_a_flag(column), first.cell(column).text);
        error = error.suggest(Suggestion::set(Opt::Where, condition).to("choose the first"));
    } else {
        let rest = Suggestion::set(Opt::SkipLines, format_args!("{}-", second.line));
        error = error.suggest(rest.to("choose the first"));
    }
    table.origin.refuse(error)
}

/// The remedy that makes a column no voter, since one in a condition never is.
fn leave_out(column: usize, row: &Row, table: &Table) -> Suggestion {
    let condition = format!("{}={}", table.columns.for_a_flag(column), row.cell(column).text);
    Suggestion::set(Opt::Where, condition).when("it is no voter")
}

/// Refuses a percentage among seats, such as the turnout.
fn check_one_unit(voters: &[Figure], row: &Row, table: &Table) -> Outcome<()> {
    let Some(usual) = voters.get(voters.len() / 2) else {
        return Err(table.origin.wrong_at(
            Code::MissingNumber,
            row.line,
            "no voter has a number in this row",
        ));
    };
    let Some(odd) = voters.iter().find(|voter| voter.unit != usual.unit) else { return Ok(()) };
    let cause = format!(
        "{} is in another unit than {}",
        table.columns.describe(odd.column),
        table.columns.describe(usual.column)
    );
    let error = Message::error(Code::MixedUnits, cause).at_line(row.line).in_column(odd.column);
    Err(table.origin.refuse(error.suggest(leave_out(odd.column, row, table))))
}

/// Warns where the voters do not add up to the row's total, or one of them looks like no voter.
fn warn_of_totals(voters: &[Figure], totals: &[Figure], row: &Row, table: &Table) {
    let mut sum = Total::default();
    for term in voters.iter().filter_map(|voter| Decimal::parse(&voter.decimal, "").ok()) {
        sum.add(term);
    }
    let is_the_sum =
        |total: &Figure| Decimal::parse(&total.decimal, "").is_ok_and(|it| sum.equals(it));
    if totals.iter().any(is_the_sum) {
        return;
    }

    let is_whole = |voter: &&Figure| !voter.decimal.contains('.');
    let are_most_whole = 2 * voters.iter().filter(is_whole).count() > voters.len();
    for voter in voters {
        let title = &table.columns.all[voter.column].title;
        let twice = Total::of([(&voter.decimal, 2)]);
        let is_half = Decimal::parse(&twice, "").is_ok_and(|twice| sum.equals(twice));
        let doubt = if is_half && voters.len() > 2 {
            "is the sum of the other columns"
        } else if words::NO_VOTER.occur_in(title) || labels::hints_at_summary(title) {
            "is not titled like a voter"
        } else if are_most_whole && !is_whole(&voter) {
            "has a fraction among whole numbers"
        } else {
            continue;
        };
        let cause = format!("{} {doubt}, and was counted", table.columns.describe(voter.column));
        let warning =
            Message::warning(Code::SumOfRows, cause).at_line(row.line).in_column(voter.column);
        table.origin.report(warning.suggest(leave_out(voter.column, row, table)));
    }

    if let Some(total) = totals.first() {
        let cause = format!(
            "the voters add up to {}, and {} has {}",
            sum.write(),
            table.columns.describe(total.column),
            total.decimal
        );
        table.origin.report(
            Message::warning(Code::TotalMismatch, cause).at_line(row.line).in_column(total.column),
        );
    }
}

fn note_columns(voters: &[Figure], row: &Row, table: &Table) {
    let columns: Vec<usize> = voters.iter().map(|voter| voter.column).collect();
    let others = table.columns.matching(&columns, |column| !column.title.is_empty());
    let mut titles: Vec<String> = others
        .iter()
        .take(MOST_NAMED)
        .map(|&column| quoted(&table.columns.all[column].title))
        .collect();
    if others.len() > MOST_NAMED {
        titles.push(format!("{} more", others.len() - MOST_NAMED));
    }

    let mut note =
        format!("the voters are {} of line {}", counted(voters.len(), "column"), row.line);
    if !titles.is_empty() {
        note += &format!(", and not {}", listed(&titles));
    }
    table.origin.note(Code::ColumnUsed, note);
}
