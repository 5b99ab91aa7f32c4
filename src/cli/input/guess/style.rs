//! The number style of one column: its decimal mark, decided once, and its one unit.

use crate::cli::input::Origin;
use crate::cli::input::number::{Evidence, Written, is_currency};
use crate::cli::input::row::Row;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Mark, Opt};
use crate::error::quoted;

pub(crate) struct Style {
    origin: Origin,
    column: usize,
    /// The column as messages name it.
    described: String,
    delimiter: Delimiter,
    decision: Option<Decision>,
    first_unit: Option<Unit>,
    /// The line of the first number other than zero that has no unit.
    first_bare_line: Option<u64>,
}

struct Decision {
    mark: Mark,
    /// Completes "the decimal point that ...".
    reason: String,
    /// Whether some cell fits no other mark.
    is_proved: bool,
}

struct Unit {
    name: String,
    line: u64,
}

impl Style {
    /// `asked` is the mark that the user gave.
    pub fn new(
        origin: Origin,
        column: usize,
        described: String,
        delimiter: Delimiter,
        asked: Option<Mark>,
    ) -> Self {
        let decision = asked.map(|mark| Decision {
            mark,
            reason: "was asked for".to_owned(),
            is_proved: false,
        });
        Self {
            origin,
            column,
            described,
            delimiter,
            decision,
            first_unit: None,
            first_bare_line: None,
        }
    }

    pub fn decided_mark(&self) -> Option<Mark> {
        self.decision.as_ref().map(|decision| decision.mark)
    }

    /// A point, until something decides otherwise.
    pub fn mark(&self) -> Mark {
        self.decided_mark().unwrap_or(Mark::Point)
    }

    /// The unit of the numbers read so far.
    pub fn unit(&self) -> Option<&str> {
        self.first_unit.as_ref().map(|unit| unit.name.as_str())
    }

    /// Records that a number other than zero stands on this line with no unit.
    pub fn saw_bare_number(&mut self, line: u64) {
        self.first_bare_line.get_or_insert(line);
    }

    /// Settles the decimal mark, if these rows bear on it.
    pub fn decide<'a>(&mut self, rows: impl IntoIterator<Item = &'a Row>) -> Outcome<()> {
        if self.decision.is_some() {
            return Ok(());
        }
        let mut sure = Vec::new();
        let mut ambiguous = Vec::new();
        let mut has_whole_numbers = self.first_bare_line.is_some();
        for row in rows {
            match row.cell(self.column).number() {
                Some((_, Evidence::Only(mark))) => sure.push((row, mark)),
                Some((_, Evidence::Ambiguous(separator))) => ambiguous.push((row, separator)),
                Some((number, Evidence::Nothing)) => has_whole_numbers |= !number.is_zero(),
                None => {}
            }
        }

        if let Some(&(witness, mark)) = sure.first() {
            // In a comma-separated file, one slip such as "2,80" must not turn "3,100" into 3.1.
            if mark == Mark::Comma
                && self.delimiter == Delimiter::Comma
                && ambiguous.len() > sure.len()
                && let (row, Mark::Comma) = ambiguous[0]
            {
                return Err(self.refuse_ambiguous(row, Mark::Comma));
            }
            self.decision = Some(Decision { mark, reason: self.set_by(witness), is_proved: true });
        } else if let Some(&(row, separator)) = ambiguous.first() {
            if !self.may_assume_point(separator, has_whole_numbers) {
                return Err(self.refuse_ambiguous(row, separator));
            }
            self.decision =
                Some(Decision { mark: Mark::Point, reason: self.set_by(row), is_proved: false });
        }
        Ok(())
    }

    /// Whether the mark is a point, where each `separator` could be read either way. Whole numbers
    /// beside such cells suggest that it stands before the thousands.
    fn may_assume_point(&self, separator: Mark, has_whole_numbers: bool) -> bool {
        match (self.delimiter, separator) {
            (Delimiter::Comma, _) => true,
            (Delimiter::Semicolon, _) => false,
            (_, Mark::Comma) => has_whole_numbers,
            (_, Mark::Point) => !has_whole_numbers,
        }
    }

    fn set_by(&self, row: &Row) -> String {
        format!("{} on line {} set", quoted(row.cell(self.column).text), row.line)
    }

    /// Says how a number is read, where that could surprise.
    pub fn explain(&self, rows: &[Row]) {
        let Some(mark) = self.decided_mark() else { return };
        for cell in rows.iter().map(|row| row.cell(self.column)) {
            let Some((number, Evidence::Ambiguous(_) | Evidence::Only(Mark::Comma))) =
                cell.number()
            else {
                continue;
            };
            if let Some(decimal) = number.decimal(mark)
                && decimal != cell.text
            {
                let cause =
                    format!("in {}, {} is read as {decimal}", self.described, quoted(cell.text));
                self.origin.report(Message::note(Code::ReadAs, cause).in_column(self.column));
            }
            return;
        }
    }

    /// The row's number as the protocol writes it, or nothing if its cell holds none.
    pub fn read(&mut self, row: &Row) -> Outcome<Option<String>> {
        let Some((number, evidence)) = row.cell(self.column).number() else { return Ok(None) };
        if evidence != Evidence::Nothing {
            self.decide([row])?;
        }
        self.check_unit(row, &number)?;
        match number.decimal(self.mark()) {
            Some(decimal) => Ok(Some(decimal)),
            None => Err(self.refuse_other_mark(row)),
        }
    }

    /// Refuses two units. Only a currency goes without saying in some of the cells.
    fn check_unit(&mut self, row: &Row, number: &Written) -> Outcome<()> {
        let has_unit = !number.unit.is_empty();
        if has_unit {
            self.first_unit
                .get_or_insert_with(|| Unit { name: number.unit.to_owned(), line: row.line });
        } else if !number.is_zero() {
            self.saw_bare_number(row.line);
        }

        let Some(unit) = &self.first_unit else { return Ok(()) };
        let other_line = match self.first_bare_line {
            _ if has_unit && unit.name != number.unit => unit.line,
            Some(bare_line) if !is_currency(&unit.name) => bare_line.min(unit.line),
            _ => return Ok(()),
        };
        Err(self
            .origin
            .refuse(self.error(row, &format!("is not in the unit of line {other_line}"))))
    }

    fn refuse_ambiguous(&self, row: &Row, separator: Mark) -> Failure {
        let error = self
            .error(
                row,
                &format!("may have a decimal {} or a thousands separator", separator.name()),
            )
            .suggest(Suggestion::set(Opt::DecimalMark, Mark::Point.name()))
            .suggest(Suggestion::set(Opt::DecimalMark, Mark::Comma.name()));
        self.origin.refuse(error)
    }

    fn refuse_other_mark(&self, row: &Row) -> Failure {
        let mark = self.mark();
        let reason = self.decision.as_ref().map_or("is assumed", |decision| &decision.reason);
        let problem = format!(
            "does not fit the decimal {} that {reason}; write the column in one style",
            mark.name()
        );
        let mut error = self.error(row, &problem);
        if !self.decision.as_ref().is_some_and(|decision| decision.is_proved) {
            let other = mark.other().name();
            error = error.suggest(
                Suggestion::set(Opt::DecimalMark, other)
                    .when(format_args!("its mark is a {other}")),
            );
        }
        self.origin.refuse(error)
    }

    fn error(&self, row: &Row, problem: &str) -> Message {
        let cell = quoted(row.cell(self.column).text);
        let cause = format!("{cell} in {} {problem}", self.described);
        Message::error(Code::DecimalSeparator, cause).at_line(row.line).in_column(self.column)
    }
}
