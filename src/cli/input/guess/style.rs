//! The number style of one column, decided once from its delimiter and all its cells.

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Origin;
use crate::cli::input::number::{Evidence, Written};
use crate::cli::input::options::{Delimiter, Mark};
use crate::error::quoted;

pub(crate) struct Style {
    origin: Origin,
    /// The column, as messages name it.
    column: String,
    delimiter: Delimiter,
    /// The decimal mark, and what decided it.
    mark: Option<(Mark, String)>,
    /// The first currency or percent sign, and its line.
    unit: Option<(String, u64)>,
    /// The first number other than zero that has no unit.
    bare_line: Option<u64>,
}

/// A cell that is evidence, and how many like it there are.
#[derive(Clone, Copy)]
struct Witness<'a> {
    line: u64,
    cell: &'a str,
    mark: Mark,
    count: usize,
}

impl Style {
    pub(crate) fn new(
        origin: Origin,
        column: String,
        delimiter: Delimiter,
        mark: Option<Mark>,
    ) -> Self {
        let mark = mark.map(|mark| (mark, "--decimal-mark".to_owned()));
        Self { origin, column, delimiter, mark, unit: None, bare_line: None }
    }

    /// Settles the decimal mark, if these cells, each with its line, bear on it.
    pub fn decide<'a>(&mut self, cells: impl Iterator<Item = (u64, &'a str)>) -> Outcome<()> {
        if self.mark.is_some() {
            return Ok(());
        }
        let (mut sure, mut doubtful, mut has_whole) = (None, None, self.bare_line.is_some());
        for (line, cell) in cells {
            let (witness, mark) = match Written::parse(cell) {
                Some((_, Evidence::Only(mark))) => (&mut sure, mark),
                Some((_, Evidence::Ambiguous(mark))) => (&mut doubtful, mark),
                Some((number, Evidence::Nothing)) => {
                    has_whole |= !number.is_zero();
                    continue;
                }
                None => continue,
            };
            witness.get_or_insert(Witness { line, cell, mark, count: 0 }).count += 1;
        }

        let (mark, witness) = match (sure, doubtful) {
            (None, None) => return Ok(()),
            // In a comma-separated file, one slip such as "2,80" must not turn "3,100" into 3.1.
            (Some(sure), Some(doubtful))
                if self.delimiter == Delimiter::Comma
                    && (sure.mark, doubtful.mark) == (Mark::Comma, Mark::Comma)
                    && doubtful.count > sure.count =>
            {
                return Err(self.ambiguous(doubtful));
            }
            (Some(sure), _) => (sure.mark, sure),
            (None, Some(doubtful)) if self.point_is_safe(doubtful.mark, has_whole) => {
                (Mark::Point, doubtful)
            }
            (None, Some(doubtful)) => return Err(self.ambiguous(doubtful)),
        };
        if mark == Mark::Comma || doubtful.is_some() {
            let (shown, mut decimal) = (doubtful.unwrap_or(witness), String::new());
            if Written::parse(shown.cell)
                .is_some_and(|(number, _)| number.write(mark, &mut decimal))
                && decimal != shown.cell
            {
                self.origin.note(format_args!(
                    "in {}, {} is read as {decimal}",
                    self.column,
                    quoted(shown.cell)
                ));
            }
        }
        self.mark = Some((mark, format!("{} on line {}", quoted(witness.cell), witness.line)));
        Ok(())
    }

    /// Whether the decimal mark is a point, where every separator could be read either way.
    ///
    /// Whole numbers beside such cells suggest that the separator stands before the thousands.
    fn point_is_safe(&self, separator: Mark, has_whole: bool) -> bool {
        match self.delimiter {
            Delimiter::Comma => true,
            Delimiter::Semicolon => false,
            _ => has_whole == (separator == Mark::Comma),
        }
    }

    fn ambiguous(&self, witness: Witness) -> Failure {
        let problem = format_args!(
            "{} in {} may have a decimal {} or a thousands separator; give --decimal-mark point \
             or --decimal-mark comma",
            quoted(witness.cell),
            self.column,
            witness.mark.name()
        );
        self.origin.wrong_at(witness.line, problem)
    }

    /// Overwrites `decimal` with the cell's number, as the protocol writes it.
    pub fn read(&mut self, line: u64, cell: &str, decimal: &mut String) -> Outcome<()> {
        let Some((number, evidence)) = Written::parse(cell) else {
            let problem = match cell {
                "" => format!("{} is empty", self.column),
                _ => format!("{} in {} is not a number", quoted(cell), self.column),
            };
            let hint = if line == 1 {
                "; if this line is a header or a title, give --header-line 1"
            } else {
                ""
            };
            return Err(self.origin.wrong_at(line, problem + hint));
        };
        if evidence != Evidence::Nothing {
            self.decide([(line, cell)].into_iter())?;
        }
        self.check_unit(line, cell, &number)?;
        decimal.clear();
        let (mark, because) =
            self.mark.as_ref().map_or((Mark::Point, ""), |(mark, why)| (*mark, why));
        if number.write(mark, decimal) {
            return Ok(());
        }
        let problem = format_args!(
            "{} in {} does not fit the decimal {} that {because} set; write the column in one \
             style, or give --decimal-mark",
            quoted(cell),
            self.column,
            mark.name()
        );
        Err(self.origin.wrong_at(line, problem))
    }

    /// Refuses two currencies, and percentages beside plain numbers.
    fn check_unit(&mut self, line: u64, cell: &str, number: &Written) -> Outcome<()> {
        if !number.unit.is_empty() {
            self.unit.get_or_insert_with(|| (number.unit.to_owned(), line));
        } else if self.bare_line.is_none() && !number.is_zero() {
            self.bare_line = Some(line);
        }
        let other_line = match (&self.unit, self.bare_line) {
            (Some((unit, first)), _) if !number.unit.is_empty() && unit != number.unit => *first,
            (Some((unit, first)), Some(bare)) if unit == "%" => bare.min(*first),
            _ => return Ok(()),
        };
        let (cell, column) = (quoted(cell), &self.column);
        Err(self.origin.wrong_at(
            line,
            format_args!("{cell} in {column} is not in the unit of line {other_line}"),
        ))
    }

    pub fn is_percent(&self) -> bool {
        self.unit.as_ref().is_some_and(|(unit, _)| unit == "%")
    }
}
