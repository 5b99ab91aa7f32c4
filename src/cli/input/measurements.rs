//! A column of numbers to rank, streamed.
//!
//! The first rows are held back, since they decide the style of the numbers, and so are the last,
//! which may be a total and its footnotes. All between go by, in runs where they are plain.

use std::collections::VecDeque;

use super::format::Run;
use super::guess::columns::Wanted;
use super::guess::style::Style;
use super::guess::summaries::{self, FOOTER_ROWS, Quantity, Sum};
use super::number::{Evidence, is_currency};
use super::options::{Action, Delimiter, Mark, TableOptions};
use super::roster::Roster;
use super::row::{Cell, Row, Stored};
use super::sample::{SAMPLE_BYTES, SAMPLE_ROWS};
use super::source::Source;
use super::table::{SkipEmpty, Step, Table};
use crate::cli::failure::Outcome;
use crate::cli::number::{Number, Numbers};

/// The most rows that the decimal mark is decided from. A later cell that contradicts it is an error.
const STYLE_ROWS: usize = 100_000;

/// Which cells without a number are left out. Any other is an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skip {
    Nothing,
    Empty,
    /// Also those that say "NaN" or "n/a".
    Absent,
}

impl Skip {
    fn covers(self, cell: Cell) -> bool {
        match self {
            Self::Nothing => false,
            Self::Empty => cell.is_empty(),
            Self::Absent => cell.is_absent(),
        }
    }
}

/// Takes the numbers of a column, which come in any order.
pub(crate) trait Sink {
    /// Whether it needs to know the line of each number, which takes much longer.
    const NEEDS_LINES: bool = false;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()>;

    fn many(&mut self, numbers: &Numbers) -> Outcome<()> {
        for number in numbers.iter() {
            self.one(0, number)?;
        }
        Ok(())
    }

    /// Takes a row with its group and its name. It has no number if it is left out.
    fn row(&mut self, line: u64, _: [&str; 2], number: Option<Number>) -> Outcome<()> {
        match number {
            Some(number) => self.one(line, number),
            None => Ok(()),
        }
    }

    /// Takes some numbers of a group, which appear no earlier than `line`.
    fn group(&mut self, line: u64, label: &str, numbers: &Numbers) -> Outcome<()> {
        for number in numbers.iter() {
            self.row(line, [label, ""], Some(number))?;
        }
        Ok(())
    }
}

impl Sink for Vec<(u64, Number)> {
    const NEEDS_LINES: bool = true;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.push((line, number));
        Ok(())
    }
}

/// The columns that say whose a number is, as flags name them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    pub group: Option<&'a str>,
    pub has_names: bool,
    pub name: Option<&'a str>,
}

/// Gives each number in the wanted column to `sink`.
pub(crate) fn read(
    source: Source,
    options: &TableOptions,
    wanted: Wanted,
    labels: Labels,
    skip: Skip,
    sink: &mut impl Sink,
) -> Outcome<()> {
    let titles: Vec<_> = [wanted.given, labels.group, labels.name].into_iter().flatten().collect();
    let mut table = Table::open(source, options, &titles)?;
    let group = labels.group.map(|given| table.columns.named(given, "--by")).transpose()?;
    let column = table.columns.required(wanted, group.as_slice())?;
    let name = if labels.has_names {
        table.columns.names(labels.name, &[column, group.unwrap_or(column)])?
    } else {
        None
    };

    if options.sum_by.is_some() {
        table.options.skip_empty |= skip == Skip::Absent;
        let roster = Roster::read(table, column, &[column], labels.name)?;
        return give_sums(&roster, column, group, wanted.what, sink);
    }

    table.note_column(wanted.what, column);
    let skip = if options.skip_empty { Skip::Absent } else { skip };
    let style = table.style(column);
    Reader { table, column, group, name, style, skip, sink }.read_all()
}

/// Gives `sink` the sum of each name's numbers, with its place among the names for a line.
fn give_sums(
    roster: &Roster,
    column: usize,
    group: Option<usize>,
    what: &str,
    sink: &mut impl Sink,
) -> Outcome<()> {
    let sums = roster.decimals(column, what)?;
    let groups = group.map(|group| roster.labels(group)).transpose()?;
    for (place, (sum, name)) in sums.iter().zip(&roster.names).enumerate() {
        let number = Number::parse(sum).map_err(|cause| roster.table.origin.wrong(cause))?;
        let group = groups.as_ref().map_or("", |groups| &groups[place]);
        sink.row(place as u64, [group, name], Some(number))?;
    }
    Ok(())
}

struct Reader<'a, S> {
    table: Table,
    /// The column of the numbers.
    column: usize,
    /// The column of their groups.
    group: Option<usize>,
    /// The column of their names.
    name: Option<usize>,
    style: Style,
    skip: Skip,
    sink: &'a mut S,
}

impl<S: Sink> Reader<'_, S> {
    fn read_all(mut self) -> Outcome<()> {
        let mut held = self.first_rows()?;
        self.style.decide(&held)?;
        self.style.explain(&held);

        let (middle, last_rows) = self.stream()?;
        held.extend(last_rows);

        self.review(&mut held, middle)?;
        for row in &held {
            self.take(row)?;
        }
        self.table.selection.finish()
    }

    /// Reads a sample, and on from there while the decimal mark is in doubt.
    fn first_rows(&mut self) -> Outcome<Vec<Row>> {
        let is_point_usual = matches!(self.table.rest.delimiter(), None | Some(Delimiter::Comma));
        let mut is_mark_sure = self.style.decided_mark().is_some();
        let mut has_comma = false;

        let mut rows = Vec::new();
        let mut row = Row::default();
        let mut bytes = 0;
        while rows.len() < STYLE_ROWS
            && bytes < SAMPLE_BYTES
            && self.table.read(&mut row, self.column)?
        {
            let cell = row.cell(self.column);
            is_mark_sure |= matches!(cell.number(), Some((_, Evidence::Only(_))));
            has_comma |= cell.text.contains(',');
            bytes += row.bytes();
            rows.push(row.clone());

            if rows.len() >= SAMPLE_ROWS && (is_mark_sure || is_point_usual && !has_comma) {
                break;
            }
        }
        Ok(rows)
    }

    /// Takes the rest of the table but for its last rows. Returns the sum of what was taken, and
    /// those rows.
    fn stream(&mut self) -> Outcome<(Sum, VecDeque<Row>)> {
        let mark = self.style.mark();
        if !S::NEEDS_LINES
            && let Some(pattern) = self.table.pattern(self.column, self.group, mark)
        {
            self.table.rest.look_ahead(&pattern);
        }

        let mut sum = Sum::default();
        let mut last_rows = VecDeque::new();
        let mut row = Row::default();
        loop {
            if let Some((run, line)) = self.next_run(mark)? {
                // More data follows the rows held, so they are no footer.
                if run.sum.rows > 0 {
                    for row in last_rows.drain(..) {
                        sum = sum + self.take_unreviewed(&row)?;
                    }
                }
                sum = sum + self.take_run(&run, line)?;
                continue;
            }

            match self.table.step(&mut row, self.column)? {
                Step::End => return Ok((sum, last_rows)),
                Step::LeftOut => continue,
                Step::Selected => last_rows.push_back(std::mem::take(&mut row)),
            }
            if last_rows.len() > FOOTER_ROWS
                && let Some(oldest) = last_rows.pop_front()
            {
                sum = sum + self.take_unreviewed(&oldest)?;
                // Its buffers serve again for the next row.
                row = oldest;
            }
        }
    }

    /// The run that starts here and its line, if the careful reader would read each of its rows the
    /// same way. Runs were found with this `mark`.
    fn next_run(&mut self, mark: Mark) -> Outcome<Option<(Run, u64)>> {
        let style = &self.style;
        let options = &self.table.options;
        self.table.rest.take_run(&|run, line| {
            let fits_mark = !run.has_reals() || style.decided_mark() == Some(mark);
            let fits_unit = style.unit().is_none_or(is_currency);
            fits_mark && fits_unit && !options.skips(line..=line + run.lines - 1)
        })
    }

    fn take_run(&mut self, run: &Run, first_line: u64) -> Outcome<Sum> {
        if run.sum.value != 0.0 {
            self.style.saw_bare_number(first_line);
        }
        self.table.selection.count_run(run);

        self.sink.many(&run.numbers)?;
        // These are not the groups' own lines, but they are in the same order.
        for (line, (label, numbers)) in (first_line..).zip(&run.groups) {
            self.sink.group(line, label, numbers)?;
        }
        Ok(run.sum)
    }

    /// Takes the totals and remarks out of the rows that were held, and warns of any doubts.
    /// `middle` is the sum of all the other rows.
    fn review(&self, held: &mut Vec<Row>, middle: Sum) -> Outcome<()> {
        let table = &self.table;
        let review = table.review(self.column, &self.style, Quantity::Measurements, middle);
        review.leave_out(held)?;
        review.warn(held);
        table.warn_of_markup(held, &[self.column]);

        let settled: Vec<usize> = table.selection.columns().chain(self.group).collect();
        review.warn_of_series(held, &table.columns, &settled);
        Ok(())
    }

    /// Takes a row from the middle of a long table, where there is no sum to check a total against.
    fn take_unreviewed(&mut self, row: &Row) -> Outcome<Sum> {
        let action = self.table.options.total_row;
        if action == Some(Action::Keep) || !summaries::is_labelled_total(row) {
            return self.take(row);
        }
        if action == Some(Action::Skip) {
            return Ok(Sum::default());
        }
        let review =
            self.table.review(self.column, &self.style, Quantity::Measurements, Sum::default());
        Err(review.doubt(row, "is labelled as a total, among the data"))
    }

    /// Gives a row of data to the sink, and returns what it adds to the column's sum.
    fn take(&mut self, row: &Row) -> Outcome<Sum> {
        self.table.check_cell_count(row, self.column)?;
        let cell = row.cell(self.column);
        let text_in = |column: Option<usize>| column.map_or("", |column| row.cell(column).text);
        let labels = [text_in(self.group), text_in(self.name)];

        let decimal = self.style.read(row)?;
        let number = match &decimal {
            Some(decimal) => parse_number(decimal, cell.stored)
                .map_err(|cause| self.table.wrong_cell(row, self.column, cause))?,
            None if self.skip.covers(cell) => {
                self.table.selection.skip_absent(row.line);
                self.sink.row(row.line, labels, None)?;
                return Ok(Sum::default());
            }
            None => match Number::parse(cell.text) {
                Ok(infinity) if infinity.roughly().is_infinite() => infinity,
                _ => return Err(self.table.no_number(row, self.column, SkipEmpty::Checks)),
            },
        };

        self.sink.row(row.line, labels, Some(number))?;
        let slack = decimal.as_deref().map_or(0.0, last_place);
        Ok(Sum { value: number.roughly(), rows: 1, slack })
    }
}

/// A workbook holds doubles, so a whole number that is stored as one need not fit in 64 bits.
fn parse_number(decimal: &str, stored: Stored) -> Result<Number, String> {
    Number::parse(decimal).or_else(|cause| match decimal.parse::<f64>() {
        Ok(real) if stored == Stored::Number && real.is_finite() => Ok(Number::Real(real)),
        _ => Err(cause),
    })
}

/// 0.01 for "1.25", and zero for a whole number.
fn last_place(decimal: &str) -> f64 {
    match decimal.split_once('.') {
        Some((_, fraction)) => 0.1f64.powi(fraction.len() as i32),
        None => 0.0,
    }
}
