//! A column of numbers to rank, streamed from one table or from several.
//!
//! The first rows are held back, since they decide the style of the numbers. The rest go by, in
//! runs where they are plain: see [`Run`].

use super::format::Run;
use super::guess::columns::Wanted;
use super::guess::judge::{FOOTER_ROWS, Judge, Quantity};
use super::guess::series;
use super::guess::style::Style;
use super::layout::{Labels, Layout, Titles};
use super::number::{Evidence, is_currency};
use super::roster::Roster;
use super::row::{Cell, Row, Stored};
use super::sample::{SAMPLE_BYTES, SAMPLE_ROWS};
use super::selection::Tally;
use super::source::Source;
use super::table::{SkipEmpty, Step, Table};
use crate::cli::message::{Code, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::cli::options::{Delimiter, Options};
use crate::error::quoted;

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

/// Takes the numbers of a column. They come in the order of their rows if it needs lines.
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

    /// Takes a row with its labels. It has no number if it is left out.
    fn row(&mut self, line: u64, _: &RowLabels, number: Option<Number>) -> Outcome<()> {
        match number {
            Some(number) => self.one(line, number),
            None => Ok(()),
        }
    }

    /// Takes some numbers of a group. Groups come in the order of their first rows.
    fn group(&mut self, _labels: &[&str], numbers: &Numbers) -> Outcome<()> {
        self.many(numbers)
    }
}

/// The cells that say whose a number is.
#[derive(Default)]
pub(crate) struct RowLabels<'a> {
    pub groups: Vec<&'a str>,
    pub name: &'a str,
    pub kept: Vec<&'a str>,
}

/// What the numbers that were read are called.
#[derive(Debug, Clone, Default)]
pub(crate) struct Described {
    pub titles: Titles,
    /// As the cells write it: "ms", "$" or "%".
    pub unit: Option<String>,
}

impl Sink for Vec<(u64, Number)> {
    const NEEDS_LINES: bool = true;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.push((line, number));
        Ok(())
    }
}

/// Gives each number in the wanted column of each table to `sink`. Later tables must have the
/// columns that were found in the first, by their titles.
pub(crate) fn read(
    sources: impl IntoIterator<Item = Outcome<Source>>,
    options: &Options,
    wanted: Wanted,
    labels: Labels,
    skip: Skip,
    sink: &mut impl Sink,
) -> Outcome<Described> {
    let skip = if options.skip_empty { Skip::Absent } else { skip };
    let mut described: Option<Described> = None;
    let mut tally = Tally::default();
    let mut first_origin = None;

    for source in sources {
        let earlier = described.as_ref().map(|described| &described.titles);
        let (mut table, layout) = Layout::open(source?, options, wanted, labels, earlier)?;
        let titles = layout.titles(&table);
        if options.sum_by.is_some() || options.count_by.is_some() {
            table.options.skip_empty |= skip == Skip::Absent;
            let roster = Roster::read(table, layout.column, &[layout.column], labels.name)?;
            give_sums(&roster, &layout, wanted.what, sink)?;
            return Ok(Described { titles, unit: None });
        }

        if earlier.is_none() {
            table.note_column(wanted.what, layout.column);
        }
        let style = table.style(layout.column);
        let mut reader = Reader { table, layout, style, skip, sink };
        reader.read_all(earlier.is_none())?;
        tally.add(&reader.table.selection.tally);

        if let Some(first) = earlier.filter(|first| first.names_other_values_than(&titles)) {
            reader.table.origin.warn(Code::MixedUnits, format_args!(
                "its values are titled {}, and those of the first file {}; all are taken to be in \
                one unit",
                quoted(&titles.values),
                quoted(&first.values)
            ));
        }
        let unit = reader.style.unit().map(str::to_owned);
        let described = described.get_or_insert(Described { titles, unit: unit.clone() });
        reader.check_same_unit(described)?;
        first_origin.get_or_insert(reader.table.origin);
    }
    if let Some(origin) = first_origin {
        tally.check(&options.conditions, &origin)?;
    }
    Ok(described.unwrap_or_default())
}

/// Gives `sink` the sum of each name's numbers, with its place among the names for a line.
fn give_sums(roster: &Roster, layout: &Layout, what: &str, sink: &mut impl Sink) -> Outcome<()> {
    let sums = roster.decimals(layout.column, what)?;
    let mut texts = vec![Vec::new(); roster.columns().len()];
    for column in layout.group_columns().into_iter().chain(layout.kept.iter().copied()) {
        texts[column] = roster.labels(column)?;
    }
    for (place, (sum, name)) in sums.iter().zip(&roster.names).enumerate() {
        let number = Number::parse(sum)
            .map_err(|cause| roster.table.origin.wrong(Code::InvalidValue, cause))?;
        let text_in = |column: usize| texts[column][place].as_str();
        let labels = RowLabels {
            groups: layout.group_labels(layout.group_columns().into_iter().map(text_in)),
            name,
            kept: layout.kept.iter().copied().map(text_in).collect(),
        };
        sink.row(place as u64, &labels, Some(number))?;
    }
    Ok(())
}

struct Reader<'a, S> {
    table: Table,
    layout: Layout,
    style: Style,
    skip: Skip,
    sink: &'a mut S,
}

impl<S: Sink> Reader<'_, S> {
    fn read_all(&mut self, is_first_table: bool) -> Outcome<()> {
        let column = self.layout.column;
        let first_rows = self.first_rows()?;
        self.style.decide(&first_rows)?;
        self.style.explain(&first_rows);
        let rules = self.table.rules(column, &self.style, Quantity::Measurements, &first_rows);
        if is_first_table {
            let mut settled = self.layout.group_columns();
            settled.extend(self.table.selection.columns());
            series::report(&first_rows, &rules, &self.table.columns, &settled);
        }

        let first_line = first_rows.first().map(|row| row.line);
        let mut judge = Judge::new(rules, &first_rows);
        for row in first_rows {
            self.show(row, &mut judge)?;
        }
        self.stream(&mut judge)?;
        let last_rows = judge.finish()?;
        for row in &last_rows {
            self.take(row)?;
        }

        if let Some((first_line, last)) = first_line.zip(last_rows.last()) {
            self.table.warn_of_markup(first_line..=last.line, &[column]);
        }
        self.table.selection.note_left_out();
        Ok(())
    }

    /// Refuses a table whose numbers are in another unit than those of the first.
    fn check_same_unit(&self, first: &Described) -> Outcome<()> {
        match (first.unit.as_deref(), self.style.unit()) {
            (Some(earlier), Some(unit)) if earlier != unit => Err(self.table.origin.wrong(
                Code::MixedUnits,
                format_args!(
                    "its numbers are in {}, and those of the first file in {}",
                    quoted(unit),
                    quoted(earlier)
                ),
            )),
            (Some(unit), None) | (None, Some(unit)) if !is_currency(unit) => {
                self.table.origin.warn(
                    Code::MixedUnits,
                    format_args!(
                        "only some of the files say {}, and all are taken to be in that unit",
                        quoted(unit)
                    ),
                );
                Ok(())
            }
            _ => Ok(()),
        }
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
            && self.table.read(&mut row, self.layout.column)?
        {
            let cell = row.cell(self.layout.column);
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

    /// Shows the judge the rest of the table.
    fn stream(&mut self, judge: &mut Judge) -> Outcome<()> {
        let groups = self.layout.group_columns();
        if !S::NEEDS_LINES
            && let Some(pattern) =
                self.table.pattern(&judge.rules, &groups, self.skip != Skip::Nothing)
        {
            self.table.rest.look_ahead(&pattern);
        }
        loop {
            if let Some((run, line)) = self.next_run(judge)? {
                self.take_run(&run, line, judge)?;
                continue;
            }
            let mut row = Row::default();
            match self.table.step(&mut row, self.layout.column)? {
                Step::End => return Ok(()),
                Step::LeftOut => {}
                Step::Selected => self.show(row, judge)?,
            }
        }
    }

    fn show(&mut self, row: Row, judge: &mut Judge) -> Outcome<()> {
        match judge.show(row)? {
            Some(data) => self.take(&data),
            None => Ok(()),
        }
    }

    /// The run that starts here and its line, if the careful reader would read each of its rows the
    /// same way.
    fn next_run(&mut self, judge: &Judge) -> Outcome<Option<(Run, u64)>> {
        let style = &self.style;
        let options = &self.table.options;
        self.table.rest.take_run(&|run, line| {
            let fits_mark = !run.relies_on_mark() || style.decided_mark() == Some(judge.rules.mark);
            let fits_unit = style.unit().is_none_or(is_currency);
            // The table may end where lines are skipped, and then its footer stands just above.
            let is_near_a_cut = options.skips(line..=line + run.lines + FOOTER_ROWS as u64);
            fits_mark && fits_unit && !is_near_a_cut && judge.accepts_a_run()
        })
    }

    fn take_run(&mut self, run: &Run, first_line: u64, judge: &mut Judge) -> Outcome<()> {
        if run.selected() > 0 {
            for row in judge.show_run(run.sum)? {
                self.take(&row)?;
            }
        }
        if run.sum.value != 0.0 {
            self.style.saw_bare_number(first_line);
        }
        self.table.selection.count_run(run, first_line);

        self.sink.group(&self.layout.group_labels([]), &run.numbers)?;
        for (cells, numbers) in &run.groups {
            let labels = self.layout.group_labels(cells.iter().map(String::as_str));
            self.sink.group(&labels, numbers)?;
        }
        Ok(())
    }

    /// Gives a row of data to the sink.
    fn take(&mut self, row: &Row) -> Outcome<()> {
        let column = self.layout.column;
        self.table.check_cell_count(row, column)?;
        let cell = row.cell(column);
        let number = match self.style.read(row)? {
            Some(decimal) => {
                let parsed = parse_number(&decimal, cell.stored);
                Some(parsed.map_err(|cause| {
                    self.table.wrong_cell(Code::InvalidValue, row, column, cause)
                })?)
            }
            None if self.skip.covers(cell) => {
                self.table.selection.skip_absent(row.line);
                None
            }
            None => match Number::parse(cell.text) {
                Ok(infinity) if infinity.roughly().is_infinite() => Some(infinity),
                _ => return Err(self.table.no_number(row, column, SkipEmpty::Checks)),
            },
        };

        let text_in = |column: usize| row.cell(column).text;
        let labels = RowLabels {
            groups: self.layout.group_labels(self.layout.group_columns().into_iter().map(text_in)),
            name: self.layout.name.map_or("", text_in),
            kept: self.layout.kept.iter().copied().map(text_in).collect(),
        };
        self.sink.row(row.line, &labels, number)
    }
}

/// A whole number past 64 bits is taken only where it is a stored double, written out: the double
/// must give the very same digits back.
fn parse_number(decimal: &str, stored: Stored) -> Result<Number, String> {
    Number::parse(decimal).or_else(|cause| match decimal.parse::<f64>() {
        Ok(real) if stored == Stored::Number && real.to_string() == decimal => {
            Ok(Number::Real(real))
        }
        _ => Err(cause),
    })
}
