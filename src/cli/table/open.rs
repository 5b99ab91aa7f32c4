//! Opens a table of any format, and finds its header and its columns in a sample of rows.

use std::io::Cursor;
use std::ops::ControlFlow;

use super::origin::Origin;
use crate::cli::detect::header::{self, Start};
use crate::cli::detect::{Columns, Row, Style, delimiter, words};
use crate::cli::format::{
    self, Chunks, Contents, Kind, MAX_COLUMNS, Memory, Opened, Source, Value, Wanted, delimited,
};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Lines, Opt, Options};
use crate::cli::text::counted;
use crate::error::quoted;

/// The header and the columns are worked out from this many rows, or from this much memory.
pub(super) const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: u64 = 8 << 20;

/// The delimiter is worked out from this much text.
const HEAD_BYTES: u64 = 1 << 16;

/// A front end is told of at most this many columns.
const MAX_OFFERED: usize = 200;

pub(in crate::cli) struct Table {
    pub origin: Origin,
    pub options: Options,
    pub columns: Columns,
    pub kind: Kind,
    /// The first rows of data. They are only looked at here, and are read again with the rest.
    pub sample: Vec<Row>,
    /// Once the rows are read: the line, the cells and the reason of each that was not counted.
    pub left_out: Vec<(u64, String, &'static str)>,
    /// The header, where it is one of the rows and so could come again.
    pub(super) header: Option<Row>,
    /// How many fields a row has.
    pub(super) width: usize,
    /// Where the data starts.
    pub(super) first_line: u64,
    pub(super) chunks: Chunks,
    pub(super) memory: Memory,
}

impl Table {
    /// Opens the table and calls `read`, whose result stands only if no question was asked.
    pub fn with<T>(
        source: Source,
        options: &Options,
        origin: Origin,
        read: impl FnOnce(Self) -> Outcome<T>,
    ) -> Outcome<T> {
        origin.finish(Self::open(source, options, origin.clone()).and_then(read))
    }

    fn open(source: Source, options: &Options, origin: Origin) -> Outcome<Self> {
        let memory = source.memory.clone();
        let mut contents = open_contents(source, options)?;
        check_options_apply(&contents.kind, options, &origin)?;
        for note in std::mem::take(&mut contents.notes) {
            origin.report(note);
        }
        let mut rows = sample(&mut contents.chunks, &Lines(options.skip_lines.clone()), &memory)?;
        if let Some(list) = as_a_list(&rows, &contents.kind, options) {
            let list = Source::stream(String::new(), Cursor::new(list), &memory);
            contents = delimited::open(list, Delimiter::None, Lines::default());
            rows = sample(&mut contents.chunks, &Lines::default(), &memory)?;
        }
        if let Some(row) = rows.iter().find(|row| row.len() > MAX_COLUMNS) {
            return Err(too_wide(row.line));
        }

        let names = match &contents.kind {
            Kind::Records { names, .. } => Some(names.iter().map(String::as_str).collect()),
            Kind::Map => Some(vec!["name", "value"]),
            Kind::Delimited(_) | Kind::Sheet(_) => None,
        };
        let names = names.map(|names: Vec<_>| Row::new(1, names.into_iter().map(Value::text)));
        let header = if names.is_some() { None } else { take_header(&mut rows, options, &origin)? };
        let mut table = Self {
            columns: Columns::new(names.as_ref().or(header.as_ref()), &rows),
            width: names.as_ref().or(header.as_ref()).map_or_else(|| usual_width(&rows), Row::len),
            first_line: rows.first().map_or(u64::MAX, |row| row.line),
            origin,
            options: options.clone(),
            kind: contents.kind,
            sample: rows,
            left_out: Vec::new(),
            header,
            chunks: contents.chunks,
            memory,
        };
        table.check_header()?;
        table.ignore_columns()?;
        let offered = (0..table.columns.len().min(MAX_OFFERED)).map(|index| {
            (table.columns.header(index).to_owned(), table.columns.for_an_option(index))
        });
        table.origin.log.found_columns(offered.collect());
        Ok(table)
    }

    fn check_header(&mut self) -> Outcome<()> {
        let Some(header) = &self.header else {
            let is_empty = self.sample.is_empty() && !self.is_written_by_a_program();
            return if is_empty {
                Err(Failure::input(Code::NoRows, "there is no table in it"))
            } else {
                Ok(())
            };
        };
        if let Some(column) = header.cells().position(|cell| cell.is_undecoded) {
            return Err(wrong_encoding(header, column).into());
        }
        // A log with nothing in it yet has no values, which is an answer.
        let is_a_log =
            header.span() == 1 || header.cells().any(|it| words::VALUE.occur_in(it.text));
        if self.sample.is_empty() && !is_a_log {
            let error = Message::error(Code::NoRows, "there is a header, and no rows below it");
            return Err(error.at_line(header.line).into());
        }

        let is_one_short = |row: &Row| row.span() == header.len() + 1;
        if self.delimiter().is_none()
            || self.sample.len() < 2
            || !self.sample.iter().all(is_one_short)
        {
            return Ok(());
        }
        // R writes its row numbers with no name above them.
        if !self.sample.iter().zip(1..).all(|(row, number)| row.cell(0).text.parse() == Ok(number))
        {
            let text = format!(
                "the header has {} and every row has {} fields; add the missing name, or quote any field that holds the delimiter",
                counted(header.len(), "name"),
                header.len() + 1
            );
            let skip =
                Suggestion::set(Opt::SkipLines, header.line).to("choose the columns by position");
            return Err(Message::error(Code::RowLength, text)
                .at_line(header.line)
                .suggest(skip)
                .into());
        }
        let names = std::iter::once(Value::EMPTY).chain(header.cells().map(|cell| cell.value()));
        self.columns = Columns::new(Some(&Row::new(header.line, names)), &self.sample);
        self.width += 1;
        Ok(())
    }

    fn ignore_columns(&mut self) -> Outcome<()> {
        for given in &self.options.skip_column {
            let column = self.columns.named(given, Opt::SkipColumn)?;
            self.columns.all[column].is_ignored = true;
        }
        if let Kind::Sheet(markup) = &self.kind {
            for (index, column) in self.columns.all.iter_mut().enumerate() {
                column.is_ignored |= markup.has_column(index);
            }
        }
        Ok(())
    }

    pub fn delimiter(&self) -> Option<Delimiter> {
        match self.kind {
            Kind::Delimited(delimiter) => Some(delimiter),
            _ => None,
        }
    }

    /// JSON and Parquet have no titles, comments or footnotes.
    pub fn is_written_by_a_program(&self) -> bool {
        matches!(self.kind, Kind::Records { .. } | Kind::Map)
    }

    /// How these rows write the numbers of a column.
    pub fn style(&self, rows: &[Row], column: usize) -> Style {
        let cells = rows.iter().map(|row| row.cell(column));
        Style::of(cells, self.delimiter(), self.options.decimal_mark)
    }
}

pub(super) fn too_wide(line: u64) -> Failure {
    let text = format!("this row has more fields than the limit of {MAX_COLUMNS}");
    Message::error(Code::TooLarge, text).at_line(line).into()
}

pub(super) fn wrong_encoding(row: &Row, column: usize) -> Message {
    let shown = quoted(row.cell(column).text);
    Message::error(Code::WhichEncoding, "this line is not valid UTF-8")
        .at_line(row.line)
        .in_column(column)
        .suggest(
            Suggestion::set(Opt::Encoding, "windows-1252").when(format_args!("{shown} is right")),
        )
        .suggest(
            Suggestion::option(Opt::Encoding).to("name another encoding, such as windows-1250"),
        )
}

pub(super) fn open_contents(source: Source, options: &Options) -> Outcome<Contents> {
    match format::open(source, options)? {
        Opened::Contents(contents) => Ok(contents),
        Opened::Text(mut text) => {
            let delimiter = delimiter::choose(&text.peek(HEAD_BYTES)?, options)?;
            Ok(delimited::open(text, delimiter, Lines(options.skip_lines.clone())))
        }
    }
}

/// Among several tables, an option that does not suit this one may be meant for another.
fn check_options_apply(kind: &Kind, options: &Options, origin: &Origin) -> Outcome<()> {
    let is_sheet = matches!(kind, Kind::Sheet(_));
    let is_delimited = matches!(kind, Kind::Delimited(_));
    let rules = [
        (Opt::Sheet, options.sheet.is_some() && !is_sheet, "is not a workbook"),
        (Opt::HiddenRows, options.hidden_rows.is_some() && !is_sheet, "is not a workbook"),
        (Opt::Delimiter, options.delimiter.is_some() && !is_delimited, "is not delimited text"),
        (
            Opt::HeaderLine,
            options.header_line.is_some() && !is_sheet && !is_delimited,
            "names its own columns",
        ),
        (
            Opt::HashRows,
            options.hash_rows.is_some() && !is_sheet && !is_delimited,
            "has no comments",
        ),
    ];
    for (option, _, reason) in rules.into_iter().filter(|&(_, is_broken, _)| is_broken) {
        let text = format!("it does not apply, since this file {reason}");
        if options.files.len() < 2 && options.queries_file.is_none() {
            return Err(Message::error(Code::OptionConflict, text).about(option).into());
        }
        origin.report(Message::note(Code::NoEffect, text).about(option));
    }
    Ok(())
}

/// The first rows that are not blank. Their chunks are put back, to be decoded again.
fn sample(chunks: &mut Chunks, skipped: &Lines, memory: &Memory) -> Outcome<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut bytes = 0;
    let mut is_full = false;
    let mut next_line = 1;
    let mut decoded = Vec::new();
    while !is_full && let Some(chunk) = chunks.next() {
        let chunk = chunk?;
        chunk.decode(Wanted::Sample(SAMPLE_ROWS), &mut |batch| {
            for record in (0..batch.rows()).map(|index| batch.row(index)) {
                // One line alone may be a list of numbers, so two are always taken.
                is_full = rows.len() >= SAMPLE_ROWS
                    || rows.len() > 1 && bytes > SAMPLE_BYTES
                    || skipped.all_from().is_some_and(|end| record.line() >= end);
                if is_full {
                    return ControlFlow::Break(());
                }
                let mut row = Row::of(record);
                let declares_delimiter = row.line == 1 && row.cell(0).text.starts_with("sep=");
                if row.span() > 0
                    && !skipped.contains(row.line)
                    && !declares_delimiter
                    && !row.is_code_fence()
                {
                    row.after_gap = row.line > next_line;
                    bytes += row.bytes();
                    rows.push(row);
                }
                if rows.last().is_some_and(|last| last.line == record.line())
                    || skipped.contains(record.line())
                {
                    next_line = record.line() + 1;
                }
            }
            ControlFlow::Continue(())
        })?;
        // The chunk is kept, though it may hold nothing but blank lines.
        memory.charge(1 << 18)?;
        decoded.push(Ok(chunk));
        is_full |= rows.len() >= SAMPLE_ROWS;
    }
    let rest = std::mem::replace(chunks, Box::new(std::iter::empty()));
    *chunks = Box::new(decoded.into_iter().chain(rest));
    Ok(rows)
}

/// A lone line of numbers, with each on a line of its own. "12,5" is one number.
fn as_a_list(rows: &[Row], kind: &Kind, options: &Options) -> Option<String> {
    let [line] = rows else { return None };
    let is_asked_otherwise =
        options.header_line.is_some() || options.across || !options.named_columns().is_empty();
    if is_asked_otherwise || !matches!(kind, Kind::Delimited(_) | Kind::Sheet(_)) {
        return None;
    }
    let is_number = |text: &str| Row::new(0, [Value::text(text)]).has_number();
    let mut numbers: Vec<_> = line.cells().take(line.span()).map(|cell| cell.text).collect();
    if numbers.len() <= 2 && is_number(&numbers.join(",")) {
        return None;
    }
    if let [only] = numbers[..] {
        numbers = only.split_whitespace().collect();
    }
    (numbers.len() > 1 && numbers.iter().all(|text| is_number(text))).then(|| numbers.join("\n"))
}

/// Removes the header, if there is one, with the rows above it and any row of units below it.
fn take_header(rows: &mut Vec<Row>, options: &Options, origin: &Origin) -> Outcome<Option<Row>> {
    let start = match options.header_line {
        None => header::find(rows, &options.named_columns())?,
        Some(0) => Start::Data(0),
        Some(line) => {
            Start::Header(rows.iter().position(|row| row.line == line).ok_or_else(|| {
                Message::invalid(
                    Opt::HeaderLine,
                    format_args!("line {line} is blank, skipped or too far down"),
                )
            })?)
        }
    };
    let (Start::Header(first) | Start::Data(first)) = start;
    if let Some(last) = rows.drain(..first).next_back() {
        let text =
            format!("skipped {} above the table, up to line {}", counted(first, "row"), last.line);
        origin.note(Code::RowsSkipped, text);
    }
    let Start::Header(_) = start else { return Ok(None) };
    let header = rows.remove(0);
    if rows.len() > 1 && header::is_units(&rows[0], &header) {
        let units = rows.remove(0);
        origin.note(Code::RowsSkipped, format_args!("skipped line {}, a row of units", units.line));
    }
    Ok(Some(header))
}

/// The median length of the rows that hold a number.
fn usual_width(rows: &[Row]) -> usize {
    let mut lengths: Vec<_> = rows.iter().filter(|row| row.has_number()).map(Row::len).collect();
    if lengths.is_empty() {
        lengths.extend(rows.iter().map(Row::len).max());
    }
    lengths.sort_unstable();
    lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or(1)
}
