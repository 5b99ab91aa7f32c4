//! Voters that stand across the columns of one row, as parties do in a table of elections.

use super::cells::Blanks;
use super::open::Table;
use super::origin::{Places, skip_lines};
use super::reading::Reading;
use crate::cli::arithmetic::Total;
use crate::cli::detect::{Row, labels, words};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::counted;

pub(in crate::cli) struct Across {
    pub names: Vec<String>,
    pub weights: Vec<String>,
    pub places: Places,
}

/// One number of the chosen row.
struct Figure {
    column: usize,
    decimal: String,
    unit: String,
}

impl Across {
    pub fn read(mut table: Table) -> Outcome<Self> {
        // A party's seats may well look like years or a counter, so only a header makes an index.
        let is_index = |header: &str| header == "#" || words::INDEX.are_all_of(header);
        let candidates = table
            .columns
            .matching(&table.settled_columns(), |it| it.numbers > 0 && !is_index(&it.header));
        let Some(&main) = candidates.last() else {
            return Err(Failure::input(
                Code::WhichColumn,
                "there are no columns of numbers to be the voters",
            ));
        };
        let row = chosen_row(&mut table, main)?;

        let mut voters = Vec::new();
        let mut totals = Vec::new();
        for column in candidates {
            let header = table.columns.header(column);
            let cell = row.cell(column);
            let is_year = column == 0
                && words::starts_with_year(cell.text)
                && (header.is_empty() || words::NO_VOTER.occur_in(header));
            // Other rows may have "33*" or "n/c", so the chosen row's cell counts too.
            let is_figure =
                table.columns.all[column].is_mostly_numbers() || cell.starts_with_digit();
            if is_year || !is_figure || cell.is_absent() {
                continue;
            }
            if header.is_empty() {
                let text = format!("column {} has no header to name its voter", column + 1);
                let header_line = Suggestion::option(Opt::HeaderLine).to("say where the names are");
                return Err(Message::error(Code::WhichHeader, text).suggest(header_line).into());
            }
            let row = std::slice::from_ref(&row);
            let decimal = table.decimals(row, column, Blanks::Refused).remove(0);
            let figure = Figure { column, decimal, unit: table.style(row, column).unit };
            if words::TOTAL.occur_in(header) { totals.push(figure) } else { voters.push(figure) }
        }
        if voters.is_empty() {
            return Err(table.origin.wrong_at(
                Code::MissingNumber,
                row.line,
                "no voter has a number in this row",
            ));
        }
        if table.options.total_row.is_none() {
            check_voters(&voters, &totals, &row, &table);
        }
        let text =
            format!("the voters are {} of line {}", counted(voters.len(), "column"), row.line);
        table.origin.note(Code::ColumnUsed, text);
        Ok(Self {
            names: voters
                .iter()
                .map(|voter| table.columns.header(voter.column).to_owned())
                .collect(),
            places: Places { origin: table.origin.clone(), lines: vec![row.line; voters.len()] },
            weights: voters.into_iter().map(|voter| voter.decimal).collect(),
        })
    }
}

/// The only row that is selected and has numbers.
fn chosen_row(table: &mut Table, main: usize) -> Outcome<Row> {
    // A party may have no seats in the chosen year.
    table.options.skip_empty = true;
    let mut rows = table.rows(&Reading {
        main,
        are_measurements: true,
        keeps_absent: true,
        ..Reading::default()
    })?;
    rows.retain(Row::has_number);
    let [first, second, ..] = &rows[..] else {
        return table
            .origin
            .finish(Ok(rows.pop()))?
            .ok_or_else(|| Failure::input(Code::NoRows, "there are no rows of data"));
    };
    let text = format!(
        "the voters are the columns of one row, and both line {} and line {} have numbers",
        first.line, second.line
    );
    let keys = table.columns.matching(&[], |column| column.is_index || column.is_mostly_text());
    let choice = match keys.into_iter().find(|&key| first.cell(key).text != second.cell(key).text) {
        Some(key) => Suggestion::set(
            Opt::Where,
            format_args!("{}={}", table.columns.for_an_option(key), first.cell(key).text),
        ),
        None => skip_lines(rows[1..].iter().map(|row| row.line)),
    };
    Err(Message::error(Code::WhichColumn, text).suggest(choice.to("choose the first")).into())
}

/// Unless the voters add up to the row's total, asks about each column that looks like no voter.
fn check_voters(voters: &[Figure], totals: &[Figure], row: &Row, table: &Table) {
    let sum = Total::of(voters.iter().map(|voter| (&voter.decimal, 1)));
    if totals.iter().any(|total| Total::order(&total.decimal, &sum).is_eq()) {
        return;
    }
    let keep =
        || vec![Suggestion::set(Opt::TotalRow, "keep").when("the voters are right as they are")];
    let is_whole = |voter: &&Figure| !voter.decimal.contains('.');
    let are_most_whole = 2 * voters.iter().filter(is_whole).count() > voters.len();
    let usual_unit = &voters[voters.len() / 2].unit;
    for voter in voters {
        let header = table.columns.header(voter.column);
        let is_half = Total::order(&Total::of([(&voter.decimal, 2)]), &sum).is_eq();
        let problem = if voter.unit != *usual_unit {
            "is in another unit than the other voters"
        } else if is_half && voters.len() > 3 && sum != "100" {
            "is the sum of the other columns"
        } else if words::NO_VOTER.occur_in(header) || labels::of(header).is_some() {
            "does not look like a voter"
        } else if are_most_whole && !is_whole(&voter) {
            "has a fraction among whole numbers"
        } else {
            continue;
        };
        table.ask_about_column(Code::UnusedColumn, voter.column, problem, keep());
    }
    if let Some(total) = totals.first() {
        let problem =
            format!("has {} on line {}, and the voters add up to {sum}", total.decimal, row.line);
        table.ask_about_column(Code::TotalMismatch, total.column, &problem, Vec::new());
    }
}
