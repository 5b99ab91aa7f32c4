//! The number style of one column: its decimal mark, decided once, and its one unit.

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::number::{Evidence, Written, is_currency};
use crate::cli::input::options::{Delimiter, Mark};
use crate::cli::input::row::Row;
use crate::error::quoted;

pub(crate) struct Style {
    origin: Origin,
    /// The column's position, and how messages name it.
    column: (usize, String),
    delimiter: Delimiter,
    /// The decimal mark, and what decided it.
    pub mark: Option<(Mark, String)>,
    /// The first unit, and its line.
    pub unit: Option<(String, u64)>,
    /// The first number other than zero that has no unit.
    pub bare_line: Option<u64>,
}

impl Style {
    pub fn new(
        origin: Origin,
        column: (usize, String),
        delimiter: Delimiter,
        mark: Option<Mark>,
    ) -> Self {
        let mark = mark.map(|mark| (mark, "--decimal-mark".to_owned()));
        Self { origin, column, delimiter, mark, unit: None, bare_line: None }
    }

    /// Settles the decimal mark, if these rows bear on it.
    pub fn decide<'a>(&mut self, rows: impl IntoIterator<Item = &'a Row>) -> Outcome<()> {
        let (mut sure, mut doubtful, mut has_whole) =
            (Vec::new(), Vec::new(), self.bare_line.is_some());
        for row in rows.into_iter().take_while(|_| self.mark.is_none()) {
            match row.cell(self.column.0).number() {
                Some((_, Evidence::Only(mark))) => sure.push((row, mark)),
                Some((_, Evidence::Ambiguous(mark))) => doubtful.push((row, mark)),
                number => has_whole |= number.is_some_and(|(number, _)| !number.is_zero()),
            }
        }
        let in_commas = self.delimiter == Delimiter::Comma;
        let (row, mark) = match (sure.first(), doubtful.first()) {
            (None, None) => return Ok(()),
            // In a comma-separated file, one slip such as "2,80" must not turn "3,100" into 3.1.
            (Some((_, Mark::Comma)), Some(&(row, Mark::Comma)))
                if in_commas && doubtful.len() > sure.len() =>
            {
                return Err(self.ambiguous(row, Mark::Comma));
            }
            (Some(&witness), _) => witness,
            // Whole numbers beside such cells suggest that the separator stands before the thousands.
            (_, Some(&(row, separator)))
                if in_commas
                    || self.delimiter != Delimiter::Semicolon
                        && has_whole == (separator == Mark::Comma) =>
            {
                (row, Mark::Point)
            }
            (_, Some(&(row, separator))) => return Err(self.ambiguous(row, separator)),
        };
        self.mark =
            Some((mark, format!("{} on line {}", quoted(row.cell(self.column.0).text), row.line)));
        Ok(())
    }

    /// Says how a number is read, where that could surprise.
    pub fn explain(&self, rows: &[Row]) {
        let Some((mark, _)) = self.mark else { return };
        let cells = rows.iter().map(|row| row.cell(self.column.0));
        let surprise = cells.filter_map(|cell| Some((cell.text, cell.number()?))).find(
            |(_, (_, evidence))| {
                matches!(evidence, Evidence::Ambiguous(_) | Evidence::Only(Mark::Comma))
            },
        );
        if let Some((text, (number, _))) = surprise
            && let Some(decimal) = number.decimal(mark).filter(|decimal| decimal != text)
        {
            self.origin.note(format_args!(
                "in {}, {} is read as {decimal}",
                self.column.1,
                quoted(text)
            ));
        }
    }

    fn ambiguous(&self, row: &Row, mark: Mark) -> Failure {
        let advice = "give --decimal-mark point or --decimal-mark comma";
        self.wrong(
            row,
            format!("may have a decimal {} or a thousands separator; {advice}", mark.name()),
        )
    }

    fn wrong(&self, row: &Row, problem: String) -> Failure {
        let (cell, column) = (quoted(row.cell(self.column.0).text), &self.column.1);
        self.origin.wrong_at(row.line, format_args!("{cell} in {column} {problem}"))
    }

    /// The row's number as the protocol writes it, or nothing if its cell holds none.
    pub fn read(&mut self, row: &Row) -> Outcome<Option<String>> {
        let Some((number, evidence)) = row.cell(self.column.0).number() else { return Ok(None) };
        if evidence != Evidence::Nothing {
            self.decide([row])?;
        }
        self.check_unit(row, &number)?;
        let (mark, why) = self.mark.as_ref().map_or((Mark::Point, ""), |(mark, why)| (*mark, why));
        let advice = "write the column in one style, or give --decimal-mark";
        let misfit =
            || format!("does not fit the decimal {} that {why} set; {advice}", mark.name());
        number.decimal(mark).map(Some).ok_or_else(|| self.wrong(row, misfit()))
    }

    /// Refuses two units. Only a currency goes without saying in some of the cells.
    fn check_unit(&mut self, row: &Row, number: &Written) -> Outcome<()> {
        if !number.unit.is_empty() {
            self.unit.get_or_insert_with(|| (number.unit.to_owned(), row.line));
        } else if !number.is_zero() {
            self.bare_line.get_or_insert(row.line);
        }
        let other = match (&self.unit, self.bare_line) {
            (Some((unit, first)), _) if !number.unit.is_empty() && unit != number.unit => *first,
            (Some((unit, first)), Some(bare)) if !is_currency(unit) => bare.min(*first),
            _ => return Ok(()),
        };
        Err(self.wrong(row, format!("is not in the unit of line {other}")))
    }
}
