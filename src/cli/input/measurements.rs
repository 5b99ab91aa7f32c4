//! A column of numbers to rank, streamed.
//!
//! The first rows are held back, since they decide the style of the numbers, and so are the last,
//! which may be a total and its footnotes. All between go by, in runs where they are plain.

use std::collections::VecDeque;

use super::format::Run;
use super::guess::columns::Wanted;
use super::guess::style::Style;
use super::guess::summaries::{self, FOOTER_ROWS, Sum};
use super::number::{Evidence, is_currency};
use super::options::{Action, Delimiter, Mark, TableOptions};
use super::roster::Roster;
use super::row::{Row, Stored};
use super::source::Source;
use super::table::{SAMPLE_BYTES, SAMPLE_ROWS, Table};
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

/// Takes the numbers of a column, which come in any order.
pub(crate) trait Sink {
    /// Whether it needs to know the line of each number, which takes much longer.
    const NEEDS_LINES: bool = false;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()>;

    fn many(&mut self, numbers: &Numbers) -> Outcome<()> {
        numbers.iter().try_for_each(|number| self.one(0, number))
    }

    /// Takes a row with its group and its name. It has no number if it is left out.
    fn row(&mut self, line: u64, _: [&str; 2], number: Option<Number>) -> Outcome<()> {
        number.map_or(Ok(()), |number| self.one(line, number))
    }

    /// Takes some numbers of a group, which appear no earlier than `line`.
    fn group(&mut self, line: u64, label: &str, numbers: &Numbers) -> Outcome<()> {
        numbers.iter().try_for_each(|number| self.row(line, [label, ""], Some(number)))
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
        let origin = table.origin.clone();
        table.options.skip_empty |= skip == Skip::Absent;
        let roster = Roster::read(table, column, &[column], labels.name)?;
        let (sums, groups) = (
            roster.decimals(column, wanted.what)?,
            group.map(|group| roster.labels(group)).transpose()?,
        );
        let number = |sum: &String| Number::parse(sum).map_err(|problem| origin.wrong(problem));
        return sums.iter().enumerate().try_for_each(|(i, sum)| {
            sink.row(
                i as u64,
                [groups.as_ref().map_or("", |groups| &groups[i]), &roster.names[i]],
                Some(number(sum)?),
            )
        });
    }
    table.origin.note(format_args!(
        "the {} are in {}",
        wanted.what,
        table.columns.describe(column)
    ));
    let skip = if options.skip_empty { Skip::Absent } else { skip };
    let mut reader =
        Reader { style: table.style(column), table, column, labels: [group, name], skip, sink };

    let mut rows = reader.first_rows()?;
    reader.style.decide(&rows)?;
    reader.style.explain(&rows);
    let unseen = reader.stream(&mut rows)?;
    let review = reader.table.review(column, &reader.style, false, unseen);
    review.leave_out(&mut rows)?;
    review.warn(&rows);
    reader.table.warn_of_markup(&rows, &[column]);
    let settled: Vec<_> =
        reader.table.selection.conditions.iter().map(|&(column, _)| column).chain(group).collect();
    review.warn_of_series(&rows, &reader.table.columns, &settled);
    rows.iter().try_for_each(|row| reader.take(row).map(drop))?;
    reader.table.selection.finish()
}

struct Reader<'a, S> {
    table: Table,
    column: usize,
    /// The columns of groups and of names.
    labels: [Option<usize>; 2],
    style: Style,
    skip: Skip,
    sink: &'a mut S,
}

impl<S: Sink> Reader<'_, S> {
    /// Reads a sample, and on from there while the decimal mark is in doubt.
    fn first_rows(&mut self) -> Outcome<Vec<Row>> {
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        let (mut is_sure, mut has_comma) = (self.style.mark.is_some(), false);
        while rows.len() < STYLE_ROWS
            && bytes < SAMPLE_BYTES
            && self.table.read(&mut row, self.column)?
        {
            let cell = row.cell(self.column);
            is_sure |= matches!(cell.number(), Some((_, Evidence::Only(_))));
            has_comma |= cell.text.contains(',');
            bytes += row.bytes();
            rows.push(row.clone());
            let takes_a_point =
                !has_comma && matches!(self.table.rest.delimiter(), None | Some(Delimiter::Comma));
            if rows.len() >= SAMPLE_ROWS && (is_sure || takes_a_point) {
                break;
            }
        }
        Ok(rows)
    }

    /// Takes the rest of the table but for its last rows, which join `rows`. Returns the sum of
    /// what was taken.
    fn stream(&mut self, rows: &mut Vec<Row>) -> Outcome<Sum> {
        let (mut held, mut row, mut sum) = (VecDeque::new(), Row::default(), Sum::default());
        let mark = self.style.mark.as_ref().map_or(Mark::Point, |&(mark, _)| mark);
        if let Some(pattern) =
            self.table.pattern(self.column, self.labels[0], mark).filter(|_| !S::NEEDS_LINES)
        {
            self.table.rest.look_ahead(&pattern);
        }
        loop {
            if let Some((run, line)) = self.take_run(mark)? {
                // More data follows the rows held, so they close nothing.
                for row in held.drain(..if run.sum.rows > 0 { held.len() } else { 0 }) {
                    sum = sum + self.take_unreviewed(&row)?;
                }
                self.sink.many(&run.numbers)?;
                (line..).zip(&run.groups).try_for_each(|(line, (label, numbers))| {
                    self.sink.group(line, label, numbers)
                })?;
                sum = sum + run.sum;
                continue;
            }
            match self.table.step(&mut row, self.column)? {
                None => break,
                Some(false) => continue,
                Some(true) => {}
            }
            // The oldest row's buffers are used again for the next.
            let oldest = if held.len() == FOOTER_ROWS { held.pop_front() } else { None };
            if let Some(oldest) = &oldest {
                sum = sum + self.take_unreviewed(oldest)?;
            }
            held.push_back(std::mem::replace(&mut row, oldest.unwrap_or_default()));
        }
        rows.extend(held);
        Ok(sum)
    }

    /// The run that starts here, if the careful reader would read each of its rows the same way.
    fn take_run(&mut self, mark: Mark) -> Outcome<Option<(Run, u64)>> {
        let (Table { rest, options, selection, .. }, style) = (&mut self.table, &mut self.style);
        let is_wanted = |run: &Run, line| {
            let fits_mark =
                !run.has_reals() || style.mark.as_ref().is_some_and(|decided| decided.0 == mark);
            let fits_unit = style.unit.as_ref().is_none_or(|(unit, _)| is_currency(unit));
            fits_mark && fits_unit && !options.skips(line..=line + run.lines - 1)
        };
        let Some((run, line)) = rest.take_run(&is_wanted)? else { return Ok(None) };
        style.bare_line = style.bare_line.or((run.sum.value != 0.0).then_some(line));
        selection.met += run.sum.rows as usize;
        selection.unmet += (run.lines - run.sum.rows) as usize;
        Ok(Some((run, line)))
    }

    /// Takes a row from the middle of a long table, where a total can be held against nothing.
    fn take_unreviewed(&mut self, row: &Row) -> Outcome<Sum> {
        let review = self.table.review(self.column, &self.style, false, Sum::default());
        match review.action {
            Some(Action::Keep) => self.take(row),
            _ if !summaries::is_labelled_total(row) => self.take(row),
            Some(Action::Skip) => Ok(Sum::default()),
            None => Err(review.doubt(row, "is labelled as a total, among the data")),
        }
    }

    fn take(&mut self, row: &Row) -> Outcome<Sum> {
        self.table.check(row, self.column)?;
        let (cell, labels) = (
            row.cell(self.column),
            self.labels.map(|column| column.map_or("", |column| row.cell(column).text)),
        );
        let (number, slack) = match self.style.read(row)? {
            Some(decimal) => {
                // A workbook holds doubles, and a whole one need not fit in 64 bits.
                let double = || {
                    decimal
                        .parse()
                        .ok()
                        .filter(|real: &f64| cell.stored == Stored::Number && real.is_finite())
                };
                let number = Number::parse(&decimal)
                    .or_else(|problem| double().map(Number::Real).ok_or(problem));
                let places = decimal.split_once('.').map(|(_, fraction)| fraction.len() as i32);
                let slack = places.map_or(0.0, |places| 0.1f64.powi(places));
                (number.map_err(|problem| self.table.origin.wrong_at(row.line, problem))?, slack)
            }
            None if self.skip == Skip::Absent && cell.is_absent()
                || self.skip == Skip::Empty && cell.is_empty() =>
            {
                self.table.selection.skip_absent(row.line);
                self.sink.row(row.line, labels, None)?;
                return Ok(Sum::default());
            }
            None => match Number::parse(cell.text) {
                Ok(infinity) if infinity.roughly().is_infinite() => (infinity, 0.0),
                _ => return Err(self.table.no_number(row, self.column)),
            },
        };
        self.sink.row(row.line, labels, Some(number))?;
        Ok(Sum { value: number.roughly(), rows: 1, slack })
    }
}
