//! Reads the numbers of a column in the rows of data, and asks about the cells that have none.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::open::Table;
use super::origin::skip_lines;
use super::parallel::tabulate;
use crate::cli::detect::{Content, Evidence, Problem, Row, Style};
use crate::cli::format::Stored;
use crate::cli::message::{Code, Failure, Message, Suggestion};
use crate::cli::number::Number;
use crate::cli::options::{Mark, Opt};
use crate::cli::text::counted;
use crate::error::quoted;

/// What to make of a cell that is empty or says "n/a".
#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli) enum Blanks {
    Allowed,
    /// A question, which `--skip-empty` settles.
    MayBeSkipped,
    Refused,
}

/// The rows with each problem. Cells that are absent are kept apart from other cells with no number.
type Wrong<'a> = BTreeMap<(Problem, bool), Vec<&'a Row>>;

impl Table {
    /// The numbers as the protocol writes them. A blank is empty, and so is a cell in question.
    pub fn decimals(&self, rows: &[Row], column: usize, blanks: Blanks) -> Vec<String> {
        let style = self.style(rows, column);
        self.note_style(rows, column, &style);
        let decimal = |place: usize| style.decimal(rows[place].cell(column)).unwrap_or_default();
        let decimals = tabulate(rows.len(), decimal);
        let mut wrong = Wrong::new();
        for (row, _) in rows.iter().zip(&decimals).filter(|(_, decimal)| decimal.is_empty()) {
            let cell = row.cell(column);
            if let Err(problem) = style.decimal(cell)
                && !(blanks == Blanks::Allowed && cell.is_absent())
            {
                wrong.entry((problem, cell.is_absent())).or_default().push(row);
            }
        }
        self.ask_about_cells(wrong, column, &style, blanks);
        decimals
    }

    /// The values to rank. There is none in a row that is left out or in question.
    pub(super) fn numbers(
        &self,
        rows: &[Row],
        column: usize,
        style: &Style,
    ) -> Vec<Option<Number>> {
        let mut wrong = Wrong::new();
        let mut numbers = Vec::with_capacity(rows.len());
        for row in rows {
            let cell = row.cell(column);
            let number = style.number(cell.value());
            if number.is_none() && !(self.skips_absent() && cell.is_absent()) {
                let problem = style.decimal(cell).err().unwrap_or(Problem::NoNumber);
                wrong.entry((problem, cell.is_absent())).or_default().push(row);
            }
            numbers.push(number);
        }
        self.ask_about_cells(wrong, column, style, Blanks::MayBeSkipped);
        numbers
    }

    fn ask_about_cells(&self, wrong: Wrong, column: usize, style: &Style, blanks: Blanks) {
        for ((problem, _), rows) in wrong {
            let mut question = self.question(problem, &rows, column, style, blanks);
            if rows.len() > 1 {
                question.text += &format!(" (and {} like it)", counted(rows.len() - 1, "more row"));
            }
            self.origin.report(question.at_line(rows[0].line).in_column(column));
        }
    }

    fn question(
        &self,
        problem: Problem,
        rows: &[&Row],
        column: usize,
        style: &Style,
        blanks: Blanks,
    ) -> Message {
        let row = rows[0];
        let cell = row.cell(column);
        let described = self.columns.describe(column);
        let error = |code, problem: &str| {
            Message::error(code, format_args!("{} in {described} {problem}", quoted(cell.text)))
        };
        let use_mark = |mark: Mark| {
            let read =
                Style { mark: Some(mark), ..style.clone() }.decimal(cell).unwrap_or_default();
            Suggestion::set(Opt::DecimalMark, mark.name()).when(format_args!("it is {read}"))
        };
        let skip = skip_lines(rows.iter().map(|row| row.line));
        let mut question = match (problem, style.mark) {
            (Problem::OtherUnit, _) if style.unit.is_empty() => {
                return error(Code::MixedUnits, "has a unit, and the rows above it have none")
                    .suggest(skip);
            }
            (Problem::OtherUnit, _) => {
                return error(
                    Code::MixedUnits,
                    &format!("is not in {}, as other rows are", quoted(&style.unit)),
                )
                .suggest(skip);
            }
            (Problem::OtherMark, Some(mark)) => {
                let problem = format!(
                    "does not fit a decimal {}, as other rows do; write the column in one style",
                    mark.name()
                );
                return error(Code::DecimalSeparator, &problem).suggest(use_mark(mark.other()));
            }
            (Problem::Ambiguous | Problem::OtherMark, _) => {
                return error(
                    Code::DecimalSeparator,
                    "may have a decimal separator or a thousands separator",
                )
                .suggest(use_mark(Mark::Point))
                .suggest(use_mark(Mark::Comma));
            }
            _ if cell.stored == Stored::Uncalculated => {
                let text = format!(
                    "{described} has a formula with no saved result; open the workbook, recalculate it and save it"
                );
                return Message::error(Code::MissingNumber, text);
            }
            _ if cell.is_empty() => {
                Message::error(Code::MissingNumber, format_args!("{described} is empty"))
            }
            _ if cell.is_absent() => error(Code::MissingNumber, "is not a number"),
            _ if cell.stored == Stored::List => {
                error(Code::NotANumber, "is a list, and not one number")
            }
            _ if cell.content() == Content::Date => {
                error(Code::NotANumber, "is a date, and not a number")
            }
            _ if cell.is_number() => {
                error(Code::InvalidValue, "is outside the range of a 64-bit integer or a double")
            }
            _ if cell.text.contains('"') => error(Code::StrayQuote, "has a stray quote"),
            _ => error(Code::NotANumber, "is not a number"),
        };

        let is_words =
            row.filled().all(|cell| cell.content() == Content::Text && !cell.is_absent());
        if row.after_gap && is_words {
            let rest = Suggestion::set(Opt::SkipLines, format_args!("{}-", row.line));
            question = question.suggest(rest.when("a second table starts here"));
        } else if row.line == 1 && self.header.is_none() && !self.is_written_by_a_program() {
            question = question
                .suggest(Suggestion::set(Opt::HeaderLine, 1).when("this line is the header"));
        }
        if cell.is_absent() && blanks == Blanks::MayBeSkipped {
            question
                .suggest(Suggestion::option(Opt::SkipEmpty).to("leave out the rows with no number"))
        } else {
            question.suggest(skip)
        }
    }

    /// Says how a number is read, where that could surprise.
    pub(super) fn note_style(&self, rows: &[Row], column: usize, style: &Style) {
        let mut cells = rows.iter().map(|row| row.cell(column));
        if self.options.decimal_mark.is_some()
            && !rows.is_empty()
            && cells.clone().all(|cell| cell.stored == Stored::Number)
        {
            let text = format!(
                "it has no effect on {}, whose numbers are not stored as text",
                self.columns.describe(column)
            );
            self.origin.report(Message::warning(Code::NoEffect, text).about(Opt::DecimalMark));
        }
        let surprising = cells.find(|cell| {
            cell.text.bytes().any(|byte| matches!(byte, b',' | b'.'))
                && matches!(
                    cell.number(),
                    Some((_, Evidence::Ambiguous(_) | Evidence::Only(Mark::Comma)))
                )
        });
        if let Some(cell) = surprising
            && let Ok(decimal) = style.decimal(cell)
            && decimal != cell.text
        {
            let text = format!(
                "in {}, {} is read as {decimal}",
                self.columns.describe(column),
                quoted(cell.text)
            );
            self.origin.report(Message::note(Code::ReadAs, text).in_column(column));
        }
    }

    /// Stops at one cell, for a cause that no option settles.
    pub fn wrong_cell(&self, code: Code, row: &Row, column: usize, text: impl Display) -> Failure {
        Message::error(code, text).at_line(row.line).in_column(column).into()
    }
}
