//! A column of numbers to rank, from one table or from several.

use super::cells::Blanks;
use super::choose::Role;
use super::open::Table;
use super::origin::Origin;
use super::reading::Reading;
use super::roster::Roster;
use super::scan::Tally;
use crate::cli::detect::{Column, is_currency, words};
use crate::cli::format::{Kind, Source};
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Suggestion};
use crate::cli::number::{Number, Numbers, parse_count};
use crate::cli::options::{Opt, Options};
use crate::cli::unit::is_measure;

use crate::error::quoted;

/// Groups the rows by their file, unless the table has a column with this header.
const FILE: &str = "file";

/// The options that describe one table's rows or layout, and could misread another.
const FIRST_TABLE_ONLY: &[Opt] = &[
    Opt::Where,
    Opt::SkipLines,
    Opt::SkipColumn,
    Opt::SumBy,
    Opt::CountBy,
    Opt::CountColumn,
    Opt::By,
    Opt::Delimiter,
    Opt::HeaderLine,
    Opt::TotalRow,
    Opt::HashRows,
];

/// Takes the values of a table.
pub(in crate::cli) trait Sink {
    /// Groups come in the order of their first rows, at first perhaps with no numbers.
    fn numbers(&mut self, group: &[&str], numbers: Numbers) -> Outcome<()>;

    /// Called instead, in the order of the rows, where the options need whole rows.
    fn row(&mut self, row: Measurement) -> Outcome<()> {
        self.numbers(&row.group, Numbers::from_iter(row.value))
    }

    /// How many of the largest values it needs of at most `rows`, if not all.
    fn largest_needed(&self, _rows: usize) -> Option<usize> {
        None
    }

    /// Called at the end, with the number of values that it was not given for that reason.
    fn add_too_small(&mut self, _count: usize) -> Outcome<()> {
        Ok(())
    }
}

#[derive(Default)]
pub(in crate::cli) struct Measurement<'a> {
    pub group: Vec<&'a str>,
    pub name: &'a str,
    pub kept: Vec<&'a str>,
    /// There is none in a row that is left out.
    pub value: Option<Number>,
    /// With `--count-column`: how often the value occurs.
    pub count: Option<u32>,
}

impl<'a> Measurement<'a> {
    pub fn of(group: &[&'a str], value: Number) -> Self {
        Self { group: group.to_vec(), value: Some(value), ..Self::default() }
    }
}

/// The headers of the columns that were read, each empty where there is none, and the values' unit.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Headers {
    pub values: String,
    pub groups: Vec<String>,
    pub kept: Vec<String>,
    pub unit: String,
}

/// Later tables must have the columns that were found in the first, by their headers.
pub(in crate::cli) fn read_values(
    sources: impl Iterator<Item = Outcome<Source>>,
    options: &Options,
    log: &Log,
    sink: &mut impl Sink,
) -> Outcome<Headers> {
    let mut options = options.clone();
    let mut first: Option<Headers> = None;
    let mut tally = Tally::default();
    let mut sources = sources.peekable();
    while let Some(source) = sources.next() {
        let source = source?;
        let is_last = sources.peek().is_none();
        let mut origin = Origin::new(&source.name, log);
        if options.files.len() > 1 {
            origin.unusable_options = &[Opt::SkipLines, Opt::SumBy, Opt::CountBy];
        }
        options = Table::with(source, &options, origin, |mut table| {
            let layout = Layout::find(&table)?;
            let headers = layout.headers(&table);
            match &first {
                Some(first) => check_same_unit(first, &headers)?,
                None => table.note_column("values", layout.values),
            }
            let is_only_table = first.is_none() && is_last;
            first.get_or_insert(headers);
            let next_options = layout.by_headers(&table);
            if table.options.first_of(&[Opt::SumBy, Opt::CountBy, Opt::CountColumn]).is_some() {
                layout.read_rows(table, sink)?;
            } else if table.options.each {
                layout.list(&mut table, sink)?;
            } else {
                tally.add(layout.stream(&mut table, is_only_table, sink)?);
                if is_last {
                    table.check_filter(&tally)?;
                }
            }
            Ok(next_options)
        })?;
    }
    Ok(first.unwrap_or_default())
}

/// Empty cells are left out, since the column may be shorter than another beside it.
pub(in crate::cli) fn read_queries(
    source: Source,
    options: &Options,
    log: &Log,
) -> Outcome<Vec<Number>> {
    let mut origin = Origin::new(&source.name, log);
    let mut options = Options { skip_empty: true, ..options.clone() };
    if options.reads_table() {
        origin.unusable_options = FIRST_TABLE_ONLY;
        options = options.without(FIRST_TABLE_ONLY);
    }
    Table::with(source, &options, origin, |mut table| {
        let role =
            Role::new("queries", Opt::QueryColumn, options.query_column.as_deref(), words::QUERY);
        let main = table.required(role, &[])?;
        table.note_column(role.what, main);
        let rows = table.rows(&Reading { main, are_measurements: true, ..Reading::default() })?;
        Ok(table.numbers(&rows, main, &table.style(&rows, main)).into_iter().flatten().collect())
    })
}

fn check_same_unit(first: &Headers, later: &Headers) -> Outcome<()> {
    // A header matches one that adds a unit, as "latency (µs)" does.
    let has_other_header =
        !first.values.is_empty() && first.values.to_lowercase() != later.values.to_lowercase();
    let goes_without_saying = [&first.unit, &later.unit].iter().any(|unit| unit.is_empty())
        && (is_currency(&first.unit) || is_currency(&later.unit));
    if !has_other_header && (first.unit == later.unit || goes_without_saying) {
        return Ok(());
    }
    let described = |it: &Headers| quoted(format!("{} {}", it.values, it.unit).trim());
    let text = format!(
        "its values are {}, and those of the first file are {}",
        described(later),
        described(first)
    );
    Err(Failure::input(Code::MixedUnits, text))
}

/// Which columns of one table are read.
struct Layout {
    values: usize,
    /// A column for each `--by`, or none where that is the file.
    groups: Vec<Option<usize>>,
    name: Option<usize>,
    kept: Vec<usize>,
    counts: Option<usize>,
    /// The columns whose header says that they hold each value's count, unit or metric. One that
    /// varies is a question.
    watched: Vec<usize>,
    file: String,
}

impl Layout {
    fn find(table: &Table) -> Outcome<Self> {
        let options = &table.options;
        let mut groups = Vec::new();
        for given in &options.by {
            let is_file =
                given.eq_ignore_ascii_case(FILE) && table.columns.with_header(given).is_empty();
            groups.push(if is_file { None } else { table.named(Some(given), Opt::By)? });
        }
        let mut kept = Vec::new();
        for given in &options.keep {
            kept.push(table.columns.named(given, Opt::Keep)?);
        }
        let counts = table.named(options.count_column.as_deref(), Opt::CountColumn)?;

        let mut taken: Vec<_> = groups.iter().copied().flatten().chain(counts).collect();
        let role = Role::new("values", Opt::Column, options.column.as_deref(), words::VALUE);
        let values = table.required(role, &taken)?;
        taken.push(values);
        let needs_names = options.each || options.sum_by.is_some() || options.count_by.is_some();
        let name = if needs_names { table.name_column(&taken)? } else { None };
        taken.extend(table.settled_columns().into_iter().chain(name));
        let mut watched = series_columns(table, &taken);
        if counts.is_none() && !needs_names {
            watched.extend(count_columns(table, values, &taken));
        }
        ask_about_a_lone_record(table);
        Ok(Self {
            values,
            groups,
            name,
            kept,
            counts,
            watched,
            file: table.origin.name().to_owned(),
        })
    }

    fn headers(&self, table: &Table) -> Headers {
        let header = |column: usize| {
            table.columns.all.get(column).map_or("Count", |it| &it.header).to_owned()
        };
        Headers {
            values: header(self.values),
            groups: self.groups.iter().map(|group| group.map_or(FILE.to_owned(), header)).collect(),
            kept: self.kept.iter().copied().map(header).collect(),
            unit: table.style(&table.sample, self.values).unit,
        }
    }

    /// The options for the next table, with each column named by its header here.
    fn by_headers(&self, table: &Table) -> Options {
        let mut options = table.options.clone();
        let header = |column: usize| {
            Some(table.columns.all.get(column)?.header.clone()).filter(|it| !it.is_empty())
        };
        options.column = header(self.values).or(options.column);
        options.name_column = self.name.and_then(header).or(options.name_column);
        let filtered = options.conditions.iter_mut().map(|condition| &mut condition.column);
        for given in options
            .by
            .iter_mut()
            .chain(&mut options.keep)
            .chain(&mut options.count_column)
            .chain(filtered)
        {
            if let Some(header) = table.columns.named(given, Opt::By).ok().and_then(header) {
                *given = header;
            }
        }
        options
    }

    fn reading(&self) -> Reading {
        Reading {
            main: self.values,
            names: self.name,
            texts: self
                .groups
                .iter()
                .flatten()
                .chain(&self.watched)
                .chain(&self.kept)
                .copied()
                .collect(),
            are_measurements: true,
            keeps_absent: true,
            ..Reading::default()
        }
    }

    /// `cells` starts with those of the table's own columns among the groups.
    fn group<'a>(&'a self, mut cells: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let label = |group: &Option<usize>| {
            if group.is_some() { cells.next().unwrap_or_default() } else { &self.file }
        };
        self.groups.iter().map(label).collect()
    }

    fn stream(
        &self,
        table: &mut Table,
        is_only_table: bool,
        sink: &mut impl Sink,
    ) -> Outcome<Tally> {
        let mut reading = self.reading();
        if is_only_table && let Kind::Records { rows: Some(rows), .. } = table.kind {
            reading.largest_needed = sink.largest_needed(rows);
        }
        let mut watch = Watch::new(&self.watched);
        let own_groups = self.groups.iter().flatten().count();
        let tally = table.stream(&reading, &mut |labels, numbers| {
            if numbers.len() > 0 {
                watch.see(labels[own_groups..].iter().map(String::as_str));
            }
            sink.numbers(&self.group(labels.iter().map(String::as_str)), numbers)
        })?;
        sink.add_too_small(tally.too_small)?;
        watch.ask(table);
        Ok(tally)
    }

    fn list(&self, table: &mut Table, sink: &mut impl Sink) -> Outcome<()> {
        let reading = self.reading();
        let columns = [&reading.texts, self.name.as_slice()].concat();
        let watched = self.groups.iter().flatten().count();
        let kept = watched + self.watched.len();
        let name = kept + self.kept.len();
        let mut watch = Watch::new(&self.watched);
        table.list(&reading, &columns, |row| {
            let text = |place| row.text(place);
            watch.see((watched..kept).map(text));
            sink.row(Measurement {
                group: self.group((0..watched).map(text)),
                name: self.name.map_or("", |_| text(name)),
                kept: (kept..name).map(text).collect(),
                value: row.number,
                count: None,
            })
        })?;
        watch.ask(table);
        Ok(())
    }

    fn read_rows(&self, table: Table, sink: &mut impl Sink) -> Outcome<()> {
        let is_summed = table.options.sum_by.is_some() || table.options.count_by.is_some();
        let roster = Roster::read(table, Reading { keeps_absent: !is_summed, ..self.reading() })?;
        let table = &roster.table;
        let values = if is_summed {
            for &column in self.groups.iter().flatten().chain(&self.kept) {
                roster.texts(column)?;
            }
            let sums =
                roster.decimals(self.values, "values")?.into_iter().filter(|sum| !sum.is_empty());
            let sums = sums.map(|sum| Number::parse(&sum).map(Some));
            sums.collect::<Result<_, _>>()
                .map_err(|cause| Failure::input(Code::InvalidValue, cause))?
        } else {
            let style = table.style(&roster.rows, self.values);
            table.note_style(&roster.rows, self.values, &style);
            table.numbers(&roster.rows, self.values, &style)
        };
        let counts =
            self.counts.map(|column| table.decimals(&roster.rows, column, Blanks::Refused));

        let mut watch = Watch::new(&self.watched);
        for row in &roster.rows {
            watch.see(self.watched.iter().map(|&column| row.cell(column).text));
        }
        watch.ask(table);
        table.origin.finish(Ok(()))?;

        for (place, (row, value)) in roster.first_rows().zip(values).enumerate() {
            let text = |&column: &usize| row.cell(column).text;
            let count = match counts.as_ref().zip(self.counts) {
                Some((counts, column)) => Some(parse_count(&counts[place]).ok_or_else(|| {
                    let cause = format!(
                        "the count {} is not a whole number from 0 to {}",
                        quoted(text(&column)),
                        u32::MAX
                    );
                    table.wrong_cell(Code::InvalidValue, row, column, cause)
                })?),
                None => None,
            };
            sink.row(Measurement {
                group: self.group(self.groups.iter().flatten().map(text)),
                name: self.name.as_ref().map_or("", text),
                kept: self.kept.iter().map(text).collect(),
                value,
                count,
            })?;
        }
        Ok(())
    }
}

/// The columns that may say what each value measures. "Time unit" does if it holds units.
fn series_columns(table: &Table, taken: &[usize]) -> Vec<usize> {
    let mut found = table.columns.matching(taken, |column| {
        !column.is_mostly_numbers() && words::SERIES.occur_in(&column.header)
    });
    found.retain(|&column| {
        let mut cells = table.sample.iter().map(|row| row.cell(column).text);
        words::SERIES.are_all_of(table.columns.header(column))
            || cells.any(|text| is_measure(text) || is_currency(text))
    });
    found
}

/// The columns that may say how often each value occurs. A log's "retry count" does not.
fn count_columns(table: &Table, values: usize, taken: &[usize]) -> Vec<usize> {
    let columns = &table.columns;
    let is_histogram = columns.all.get(values).is_some_and(Column::has_unique_values)
        && columns.matching(taken, |column| !column.is_candidate()).is_empty();
    columns.matching(taken, |column| {
        let says_count = words::FREQUENCY.are_all_of(&column.header)
            || is_histogram && words::COUNTED.occur_in(&column.header);
        says_count && column.is_mostly_numbers()
    })
}

/// One JSON object of numbers may be a log with one line, whose keys measure different things.
fn ask_about_a_lone_record(table: &Table) {
    let mut keys = table.sample.iter().map(|row| row.cell(0).text);
    if matches!(table.kind, Kind::Map)
        && table.options.column.is_none()
        && let Some(key) = keys.find(|key| words::VALUE.occur_in(key))
    {
        let question = Message::error(
            Code::WhichColumn,
            "this object may be one record, or a map of names to values",
        )
        .suggest(Suggestion::set(Opt::Column, key).when("it is one record"))
        .suggest(Suggestion::set(Opt::Column, 2).when("it is a map"));
        table.origin.report(question);
    }
}

/// The first two values in each of some columns.
struct Watch(Vec<(usize, Vec<String>)>);

impl Watch {
    fn new(columns: &[usize]) -> Self {
        Self(columns.iter().map(|&column| (column, Vec::new())).collect())
    }

    fn see<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        for ((_, seen), cell) in self.0.iter_mut().zip(cells) {
            if seen.len() < 2 && !cell.is_empty() && seen.first().is_none_or(|first| first != cell)
            {
                seen.push(cell.to_owned());
            }
        }
    }

    fn ask(&self, table: &Table) {
        for (column, seen) in &self.0 {
            let [first, second] = &seen[..] else { continue };
            if table.columns.all[*column].is_mostly_numbers() {
                let counts = table
                    .set_to(Opt::CountColumn, *column)
                    .when("it says how often each value occurs");
                table.ask_about_column(
                    Code::UnusedColumn,
                    *column,
                    "may say how often each value occurs",
                    vec![counts],
                );
                continue;
            }
            let problem = format!(
                "has both {} and {}, so the values may measure different things",
                quoted(first),
                quoted(second)
            );
            let filter = Suggestion::set(
                Opt::Where,
                format_args!("{}={first}", table.columns.for_an_option(*column)),
            );
            let readings = vec![
                filter.to("pick one"),
                table.set_to(Opt::By, *column).to("get an answer for each"),
            ];
            table.ask_about_column(Code::MixedSeries, *column, &problem, readings);
        }
    }
}
