//! A table as people save it: its columns, and then its rows one at a time.

use super::Origin;
use super::format::{self, Pattern, Rows};
use super::guess::columns::Columns;
use super::guess::style::Style;
use super::guess::summaries::{Review, Sum};
use super::guess::{header, words};
use super::options::{Delimiter, Mark, TableOptions};
use super::row::{Kind, Row, Stored};
use super::selection::Selection;
use super::source::Source;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::text::counted;
use crate::error::quoted;

/// The rows from which the header and the columns are worked out.
pub(super) const SAMPLE_ROWS: usize = 1000;

/// The most memory that a sample takes, however wide its rows are.
pub(super) const SAMPLE_BYTES: usize = 16 << 20;

/// As many as a spreadsheet has. A lone line of numbers may be longer.
pub(super) const MOST_COLUMNS: usize = 1 << 14;

pub(crate) struct Table {
    pub origin: Origin,
    pub columns: Columns,
    pub(super) options: TableOptions,
    /// The most cells that a row may fill. More is a sign of a delimiter inside a cell.
    most_cells: usize,
    /// The cells in most rows of data, empty ones included.
    pub(super) usual_cells: usize,
    sample: std::vec::IntoIter<Row>,
    pub(super) rest: Box<dyn Rows>,
    pub(super) selection: Selection,
}

impl Table {
    /// Reads up to the first row of data. `titles` are the columns that the user named.
    pub fn open(source: Source, options: &TableOptions, titles: &[&str]) -> Outcome<Self> {
        let origin = source.origin.clone();
        let mut rest = format::open(source, options)?;
        let mut sample = sample(&mut *rest, options, &origin)?;
        if let Some(titles) = rest.titles() {
            let mut header = Row::default();
            header.line = 1;
            titles.iter().for_each(|title| header.push(title, Stored::Text));
            sample.insert(0, header);
        } else if titles.is_empty() && options.header_line.is_none() {
            sample = as_a_column(sample, &origin);
        }
        check_width(sample.first().filter(|_| sample.len() == 1), &origin)?;

        let (header, start) = match options.header_line {
            None if rest.titles().is_some() => (Some(0), 1),
            None => header::find(&sample, titles, &origin)?,
            Some(0) => (None, 0),
            Some(line) => match sample.iter().position(|row| row.line == line) {
                Some(header) => (Some(header), header + 1),
                None => {
                    return Err(
                        origin.wrong_at(line, "--header-line names a blank or distant line")
                    );
                }
            },
        };
        let mut data = sample.split_off(start);
        let header = header.and_then(|_| sample.pop());
        if let Some(last) = sample.last() {
            let rows = counted(sample.len(), "row");
            origin.note(format_args!("skipped {rows} above the table, up to line {}", last.line));
        }
        match (&header, &data[..]) {
            (None, []) => return Err(origin.wrong("holds no table")),
            (Some(header), [])
                if header.span() > 1
                    && !header.cells().any(|cell| words::VALUE.occur_in(cell.text)) =>
            {
                return Err(origin.wrong_at(header.line, "there is a header, and no rows below it"));
            }
            (Some(header), [units, _, ..])
                if rest.titles().is_none() && header::is_units(units, header) =>
            {
                origin.note(format_args!("skipped line {}, a row of units", data.remove(0).line));
            }
            _ => {}
        }
        let usual_cells = usual_length(&data);
        let most_cells =
            rest.delimiter().map_or(usize::MAX, |_| header.as_ref().map_or(usual_cells, Row::len));
        let (columns, options) =
            (Columns::new(origin.clone(), header.as_ref(), &data), options.clone());
        let selection = Selection::new(origin.clone(), &options, &columns)?;
        Ok(Self {
            origin,
            columns,
            options,
            most_cells,
            usual_cells,
            sample: data.into_iter(),
            rest,
            selection,
        })
    }

    pub fn style(&self, column: usize) -> Style {
        let (named, delimiter) =
            (self.columns.describe(column), self.rest.delimiter().unwrap_or(Delimiter::None));
        Style::new(self.origin.clone(), (column, named), delimiter, self.options.decimal_mark)
    }

    /// How totals are told in `column`. Its numbers are `additive` if they are parts of a whole.
    pub(super) fn review(
        &self,
        column: usize,
        style: &Style,
        additive: bool,
        unseen: Sum,
    ) -> Review<'_> {
        let mark = style.mark.as_ref().map_or(Mark::Point, |&(mark, _)| mark);
        let is_filtered =
            !self.options.conditions.is_empty() || !self.options.skip_lines.is_empty();
        Review {
            origin: &self.origin,
            column,
            mark,
            action: self.options.total_row,
            additive,
            is_filtered,
            unseen,
        }
    }

    /// What plain rows are like in this table, once its sample has been read.
    pub(super) fn pattern(
        &self,
        column: usize,
        group: Option<usize>,
        mark: Mark,
    ) -> Option<Pattern> {
        let (delimiter, cells) = (self.rest.delimiter()?.byte(), self.usual_cells);
        let label = self
            .columns
            .all
            .iter()
            .take(cells)
            .position(|column| column.texts > column.numbers + column.dates);
        let conditions = self.selection.conditions.clone();
        let fits =
            conditions.iter().map(|&(at, _)| at).chain([column]).chain(group).all(|at| at < cells)
                && cells <= self.most_cells.min(MOST_COLUMNS);
        (fits && self.sample.len() == 0).then_some(Pattern {
            delimiter,
            cells,
            column,
            mark,
            label,
            conditions,
            group,
        })
    }

    /// Overwrites `row` with the next that is selected. `column` holds the numbers.
    pub(super) fn read(&mut self, row: &mut Row, column: usize) -> Outcome<bool> {
        while let Some(is_selected) = self.step(row, column)? {
            if is_selected {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Overwrites `row` with the next, if there is one, and says whether it is selected.
    pub(super) fn step(&mut self, row: &mut Row, column: usize) -> Outcome<Option<bool>> {
        match self.sample.next() {
            Some(sampled) => *row = sampled,
            None if next_row(&mut *self.rest, row, &self.options)? => {
                check_width([&*row], &self.origin)?
            }
            None => return Ok(None),
        }
        self.selection.keeps(row, column).map(Some)
    }

    /// Refuses a row of data that has more cells than the table.
    pub(super) fn check(&self, row: &Row, column: usize) -> Outcome<()> {
        // An unquoted "1,234" may push nothing but an empty cell off the end.
        let splits_a_number = row.len() > self.most_cells.max(self.usual_cells)
            && self.rest.delimiter() == Some(Delimiter::Comma)
            && row.cell(column + 1).starts_with_digit();
        if row.span() <= self.most_cells && !splits_a_number {
            return Ok(());
        }
        let (cells, most) = (row.len(), self.most_cells);
        Err(self.wrong(row, format!("this row has {cells} cells where the table has {most}; quote any cell that holds the delimiter")))
    }

    /// Says why a row has no number in `column`.
    pub(super) fn no_number(&self, row: &Row, column: usize) -> Failure {
        let (cell, column, line) = (row.cell(column), self.columns.describe(column), row.line);
        const SKIP_EMPTY: &str = "give --skip-empty to leave such rows out";
        let text = quoted(cell.text);
        self.wrong(row, match cell.stored {
            Stored::Uncalculated => format!("{column} has a formula with no saved result; open the workbook, recalculate it and save it"),
            Stored::Date => format!("{text} in {column} is a date, and not a number"),
            _ if cell.is_empty() => format!("{column} is empty; {SKIP_EMPTY}"),
            _ if cell.is_absent() => format!("{text} in {column} is not a number; {SKIP_EMPTY}"),
            _ if cell.text.contains('"') => format!("{text} in {column} has a stray quote"),
            _ if line == 1 && self.rest.titles().is_none() => format!("{text} in {column} is not a number; if this line is a header or a title, give --header-line 1"),
            _ => format!("{text} in {column} is not a number; mend it, or give --skip-lines {line}"),
        })
    }

    /// Words alone below a blank row are more likely the start of something else than a slip.
    fn wrong(&self, row: &Row, mut problem: String) -> Failure {
        if row.after_gap && row.filled().all(|cell| cell.kind() == Kind::Text && !cell.is_absent())
        {
            problem += &format!(". If a second table starts here, give --skip-lines {}-", row.line);
        }
        self.origin.wrong_at(row.line, problem)
    }
}

/// Reads on to a line that is not to be skipped, if any is left.
fn next_row(rows: &mut dyn Rows, row: &mut Row, options: &TableOptions) -> Outcome<bool> {
    let is_cut_off = |line| {
        options.skip_lines.iter().any(|lines| lines.contains(&line) && *lines.end() == u64::MAX)
    };
    while rows.read(row)? && !is_cut_off(row.line) {
        if !options.skips(row.line..=row.line) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn sample(rows: &mut dyn Rows, options: &TableOptions, origin: &Origin) -> Outcome<Vec<Row>> {
    let (mut sample, mut row, mut bytes) = (Vec::<Row>::new(), Row::default(), 0);
    while (sample.len() < 2 || sample.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES)
        && next_row(rows, &mut row, options)?
    {
        if row.line > 1 || !row.cell(0).text.starts_with("sep=") {
            check_width(sample.first().into_iter().flat_map(|first| [first, &row]), origin)?;
            bytes += row.bytes();
            sample.push(row.clone());
        }
    }
    Ok(sample)
}

fn check_width<'a>(rows: impl IntoIterator<Item = &'a Row>, origin: &Origin) -> Outcome<()> {
    let Some(row) = rows.into_iter().find(|row| row.len() > MOST_COLUMNS) else { return Ok(()) };
    let problem = format_args!("this row has {} cells, and the limit is {MOST_COLUMNS}", row.len());
    Err(origin.wrong_at(row.line, problem))
}

/// Turns a lone line of numbers into a column. A line that is also one number, such as "12,5",
/// stays in doubt.
fn as_a_column(rows: Vec<Row>, origin: &Origin) -> Vec<Row> {
    let [row] = &rows[..] else { return rows };
    let entry = |text: &str, stored| {
        let mut entry = Row::default();
        entry.line = row.line;
        entry.push(text, stored);
        entry
    };
    let mut entries: Vec<_> =
        row.cells().take(row.span()).map(|cell| entry(cell.text, cell.stored)).collect();
    let joined = row.filled().take(9).map(|cell| cell.text).collect::<Vec<_>>().join(",");
    if entries.len() == 1 {
        entries = joined.split_whitespace().map(|word| entry(word, Stored::Text)).collect();
    }
    let is_one =
        (row.span() == 1 || entries.len() == 2) && entry(&joined, Stored::Text).has_number();
    if is_one && row.span() == 1 && entries.len() > 2 {
        origin.warn_at(
            row.line,
            "read as one number with its thousands set apart; for several, put commas between them",
        );
    }
    if entries.len() > 1 && !is_one && entries.iter().all(Row::has_number) { entries } else { rows }
}

/// The median length of the rows that hold a number.
fn usual_length(rows: &[Row]) -> usize {
    let mut lengths: Vec<_> = rows.iter().filter(|row| row.has_number()).map(Row::len).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or(usize::MAX)
}
