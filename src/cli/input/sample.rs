//! The first rows of a table, sorted into the header, the data, and what is neither.

use super::Origin;
use super::format::Rows;
use super::guess::header::{self, Start};
use super::guess::words;
use super::row::{Row, Stored};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::cli::text::counted;

/// The rows from which the header and the columns are worked out.
pub(super) const SAMPLE_ROWS: usize = 1000;

/// The most memory that a sample takes, however wide its rows are.
pub(super) const SAMPLE_BYTES: usize = 16 << 20;

/// As many as a spreadsheet has. A lone line of numbers may be longer.
pub(super) const MOST_COLUMNS: usize = 1 << 14;

pub(super) struct Sample {
    pub header: Option<Row>,
    pub data: Vec<Row>,
}

impl Sample {
    /// `named` are the columns that the user named.
    pub fn read(
        source: &mut dyn Rows,
        options: &Options,
        named: &[&str],
        origin: &Origin,
    ) -> Outcome<Self> {
        let mut rows = first_rows(source, options, origin)?;
        let has_own_titles = source.titles().is_some();
        if let Some(titles) = source.titles() {
            rows.insert(0, header_of(titles));
        } else if named.is_empty()
            && options.header_line.is_none()
            && let [line] = &rows[..]
            && let Some(column) = as_a_column(line, origin)
        {
            rows = column;
        }
        if let [only] = &rows[..] {
            check_width(only, origin)?;
        }

        let start = match options.header_line {
            _ if has_own_titles => Start::Header(0),
            None => header::find(&rows, named, origin)?,
            Some(0) => Start::Data(0),
            Some(line) => Start::Header(place_of_header(&rows, line, origin)?),
        };
        let mut sample = Self::from_start(rows, start, origin);
        sample.check_has_rows(origin)?;
        if !has_own_titles {
            sample.skip_units(origin);
        }
        Ok(sample)
    }

    fn from_start(mut rows: Vec<Row>, start: Start, origin: &Origin) -> Self {
        let (Start::Header(first) | Start::Data(first)) = start;
        let mut data = rows.split_off(first);
        if let Some(last) = rows.last() {
            let skipped = counted(rows.len(), "row");
            origin.note(
                Code::RowsSkipped,
                format_args!("skipped {skipped} above the table, up to line {}", last.line),
            );
        }
        let header = match start {
            Start::Header(_) => Some(data.remove(0)),
            Start::Data(_) => None,
        };
        Self { header, data }
    }

    /// Only a list of values may be empty, as a log with nothing in it yet.
    fn check_has_rows(&self, origin: &Origin) -> Outcome<()> {
        if !self.data.is_empty() {
            return Ok(());
        }
        let Some(header) = &self.header else {
            return Err(origin.wrong(Code::NoRows, "holds no table"));
        };
        if header.span() > 1 && !header.cells().any(|cell| words::VALUE.occur_in(cell.text)) {
            return Err(origin.wrong_at(
                Code::NoRows,
                header.line,
                "there is a header, and no rows below it",
            ));
        }
        Ok(())
    }

    fn skip_units(&mut self, origin: &Origin) {
        if let Some(header) = &self.header
            && self.data.len() > 1
            && header::is_units(&self.data[0], header)
        {
            let units = self.data.remove(0);
            origin.note(
                Code::RowsSkipped,
                format_args!("skipped line {}, a row of units", units.line),
            );
        }
    }

    /// Whether there are numbers, and the file itself says of each that it is one.
    pub fn has_only_stored_numbers(&self) -> bool {
        let cells = self.data.iter().flat_map(Row::cells);
        let mut numbers = cells.filter(|cell| cell.is_number()).peekable();
        numbers.peek().is_some() && numbers.all(|cell| cell.stored == Stored::Number)
    }

    /// The median length of the rows that hold a number.
    pub fn usual_cells(&self) -> usize {
        let mut lengths: Vec<_> =
            self.data.iter().filter(|row| row.has_number()).map(Row::len).collect();
        if lengths.is_empty() {
            return usize::MAX;
        }
        lengths.sort_unstable();
        lengths[(lengths.len() - 1) / 2]
    }
}

/// Reads on to a line that is not to be skipped, if any is left.
pub(super) fn next_row(source: &mut dyn Rows, row: &mut Row, options: &Options) -> Outcome<bool> {
    while source.read(row)? && !options.skips_all_from(row.line) {
        if !options.skips(row.line..=row.line) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn check_width(row: &Row, origin: &Origin) -> Outcome<()> {
    if row.len() > MOST_COLUMNS {
        let cause = format!("this row has {} cells, and the limit is {MOST_COLUMNS}", row.len());
        return Err(origin.wrong_at(Code::TooLarge, row.line, cause));
    }
    Ok(())
}

/// At least two rows, where there are that many, since one alone may be a list of numbers.
fn first_rows(source: &mut dyn Rows, options: &Options, origin: &Origin) -> Outcome<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut row = Row::default();
    let mut bytes = 0;
    while next_row(source, &mut row, options)? {
        let declares_delimiter = row.line <= 1 && row.cell(0).text.starts_with("sep=");
        if declares_delimiter {
            continue;
        }
        // The first row may be of any length until a second one follows it.
        if let Some(first) = rows.first() {
            check_width(first, origin)?;
            check_width(&row, origin)?;
        }
        bytes += row.bytes();
        rows.push(row.clone());
        if rows.len() >= SAMPLE_ROWS || rows.len() >= 2 && bytes >= SAMPLE_BYTES {
            break;
        }
    }
    Ok(rows)
}

fn header_of(titles: &[String]) -> Row {
    let mut header = Row::on_line(1);
    for title in titles {
        header.push(title, Stored::Text);
    }
    header
}

fn place_of_header(rows: &[Row], line: u64, origin: &Origin) -> Outcome<usize> {
    rows.iter().position(|row| row.line == line).ok_or_else(|| {
        let error = Message::error(
            Code::WhichHeader,
            "this line is given as the header, but is blank, skipped or too far down",
        )
        .at_line(line)
        .suggest(Suggestion::option(Opt::HeaderLine).to("name another"));
        origin.refuse(error)
    })
}

/// Turns a lone line of numbers into a column. A line that is also one number, such as "12,5",
/// stays in doubt.
fn as_a_column(line: &Row, origin: &Origin) -> Option<Vec<Row>> {
    let row_of = |text: &str, stored| {
        let mut row = Row::on_line(line.line);
        row.push(text, stored);
        row
    };

    let is_one_cell = line.span() == 1;
    let column: Vec<Row> = if is_one_cell {
        line.cell(0).text.split_whitespace().map(|word| row_of(word, Stored::Text)).collect()
    } else {
        line.cells().take(line.span()).map(|cell| row_of(cell.text, cell.stored)).collect()
    };

    if is_one_cell || column.len() == 2 {
        let joined = line.filled().map(|cell| cell.text).collect::<Vec<_>>().join(",");
        if row_of(&joined, Stored::Text).has_number() {
            if column.len() > 2 {
                let cause = "read as one number with its thousands set apart; for several, put commas between them";
                origin.warn_at(Code::ReadAs, line.line, cause);
            }
            return None;
        }
    }
    (column.len() > 1 && column.iter().all(Row::has_number)).then_some(column)
}
