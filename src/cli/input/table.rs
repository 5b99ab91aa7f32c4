//! A table as people save it, read one row of data at a time.

use std::collections::VecDeque;

use super::Origin;
use super::format::delimited::Delimited;
use super::format::delimiter;
use super::format::workbook::{self, Sheet};
use super::guess::columns::Columns;
use super::guess::footer::{self, Footer, Sum};
use super::guess::style::Style;
use super::guess::{header, words};
use super::number::Written;
use super::options::{Action, Delimiter, TableOptions};
use super::row::{Row, Rows};
use super::source::Source;
use crate::cli::failure::Outcome;
use crate::cli::text::counted;
use crate::error::quoted;

/// The rows from which the header and the columns are worked out.
const SAMPLE_ROWS: usize = 1000;

/// The rows held back, since they may turn out to be a total and its footnotes.
const FOOTER_ROWS: usize = 32;

pub(crate) struct Table {
    pub origin: Origin,
    pub columns: Columns,
    options: TableOptions,
    delimiter: Delimiter,
    /// The most cells that a row may fill. More is a sign of a delimiter inside a cell.
    most_cells: usize,
    /// The cells in most rows of data, empty ones included.
    usual_cells: usize,
    sample: std::vec::IntoIter<Row>,
    rest: Box<dyn Rows>,
}

impl Table {
    /// Reads up to the first row of data. `titles` are the columns that the user named.
    pub fn open(source: Source, options: &TableOptions, titles: &[&str]) -> Outcome<Self> {
        let origin = source.origin.clone();
        let (mut rest, delimiter) = rows(source, options)?;
        let (mut sample, mut row) = (Vec::new(), Row::default());
        while sample.len() < SAMPLE_ROWS && rest.read(&mut row)? {
            if row.line > 1 || !row.cell(0).starts_with("sep=") {
                sample.push(row.clone());
            }
        }

        let layout = header::find(&sample, options.header_line, titles, &origin)?;
        let data = sample.split_off(layout.first_data);
        let header = layout.header.and_then(|_| sample.pop());
        if let Some(last) = sample.last() {
            let rows = counted(sample.len(), "row");
            origin.note(format_args!("skipped {rows} above the table, up to line {}", last.line));
        }
        if header.is_none() && data.is_empty() {
            return Err(origin.wrong("holds no table"));
        }
        let usual_cells = usual_length(&data);
        let most_cells = match (delimiter, &header) {
            (None, _) => usize::MAX,
            (_, Some(header)) => header.len(),
            (_, None) => usual_cells,
        };
        Ok(Self {
            columns: Columns::new(origin.clone(), header.as_ref(), &data),
            origin,
            options: options.clone(),
            delimiter: delimiter.unwrap_or(Delimiter::None),
            most_cells,
            usual_cells,
            sample: data.into_iter(),
            rest,
        })
    }

    pub fn style(&self, column: usize) -> Style {
        Style::new(
            self.origin.clone(),
            self.columns.describe(column),
            self.delimiter,
            self.options.decimal_mark,
        )
    }

    /// Calls `visit` with each row of data. `column` holds the numbers that a total would add up,
    /// and they are `additive` if they are parts of a whole.
    pub fn for_each_row(
        &mut self,
        column: usize,
        additive: bool,
        mut visit: impl FnMut(&Row) -> Outcome<()>,
    ) -> Outcome<()> {
        let may_have_total =
            self.options.total_row != Some(Action::Keep) && (additive || self.columns.len() > 1);
        let (mut held, mut row) = (VecDeque::new(), Row::default());
        let (mut sum, mut leading_total, mut comments) = (Sum::default(), None, 0);
        while self.next_row(&mut row)? {
            if self.is_comment(&row, column)? {
                comments += 1;
            } else if may_have_total
                && held.is_empty()
                && leading_total.is_none()
                && footer::is_labelled_total(&row)
            {
                leading_total = Some(row.clone());
            } else {
                // The oldest row's buffers are used again for the next.
                let oldest = if held.len() == FOOTER_ROWS { held.pop_front() } else { None };
                if let Some(oldest) = &oldest {
                    self.check(oldest, column, may_have_total)?;
                    visit(oldest)?;
                    if may_have_total {
                        sum.add(oldest.cell(column));
                    }
                }
                held.push_back(std::mem::replace(&mut row, oldest.unwrap_or_default()));
            }
        }
        if comments > 0 {
            self.origin
                .note(format_args!("skipped {} starting with #", counted(comments, "comment")));
        }

        let (origin, action, leading_total) =
            (&self.origin, self.options.total_row, leading_total.as_ref());
        let last = held.make_contiguous();
        let data =
            Footer { origin, column, action, additive, sum, leading_total }.data_rows(last)?;
        last[..data]
            .iter()
            .try_for_each(|row| self.check(row, column, may_have_total).and_then(|()| visit(row)))
    }

    fn next_row(&mut self, row: &mut Row) -> Outcome<bool> {
        let Some(sampled) = self.sample.next() else { return self.rest.read(row) };
        *row = sampled;
        Ok(true)
    }

    fn is_comment(&self, row: &Row, column: usize) -> Outcome<bool> {
        let Some(rest) = row.cell(0).strip_prefix('#') else { return Ok(false) };
        if let Some(action) = self.options.hash_rows {
            return Ok(action == Action::Skip);
        }
        let numbered =
            column > 0 && row.len() > 1 && rest.starts_with(|c: char| c.is_ascii_digit());
        if numbered || words::is_formula_error(row.cell(0)) {
            Ok(false)
        } else if rest.starts_with([' ', '#']) || !Written::is_number(row.cell(column)) {
            Ok(true)
        } else {
            let problem = "may be a name or a comment; give --hash-rows keep or --hash-rows skip";
            Err(self.origin.wrong_at(row.line, format_args!("{} {problem}", quoted(row.cell(0)))))
        }
    }

    fn check(&self, row: &Row, column: usize, may_have_total: bool) -> Outcome<()> {
        // An unquoted "1,234" may push nothing but an empty cell off the end.
        let splits_a_number = row.len() > self.most_cells.max(self.usual_cells)
            && self.delimiter == Delimiter::Comma
            && row.cell(column + 1).starts_with(|c: char| c.is_ascii_digit());
        let problem = if row.span() > self.most_cells || splits_a_number {
            let (cells, most) = (row.len(), self.most_cells);
            format!(
                "has {cells} cells where the table has {most}; quote any cell that holds the delimiter"
            )
        } else if may_have_total && footer::is_labelled_total(row) {
            "looks like a subtotal; remove it, or give --total-row keep if it is data".to_owned()
        } else {
            return Ok(());
        };
        Err(self.origin.wrong_at(row.line, format_args!("this row {problem}")))
    }
}

/// The rows of a workbook, or of text and with them its delimiter.
fn rows(mut source: Source, options: &TableOptions) -> Outcome<(Box<dyn Rows>, Option<Delimiter>)> {
    if source.peek(4)? == workbook::SIGNATURE {
        if options.delimiter.is_some() {
            return Err(source.origin.wrong("is a workbook, so --delimiter does not apply"));
        }
        return Ok((Box::new(Sheet::open(source, options.sheet.as_deref())?), None));
    } else if options.sheet.is_some() {
        return Err(source.origin.wrong("is no workbook, so --sheet does not apply"));
    }
    let mut text = source.into_text()?;
    let head = text.peek(1 << 18)?;
    let delimiter =
        options.delimiter.unwrap_or_else(|| delimiter::detect(&head, options.decimal_mark));
    Ok((Box::new(Delimited::new(text.bytes, delimiter, text.origin)), Some(delimiter)))
}

/// The median length of the rows that hold a number.
fn usual_length(rows: &[Row]) -> usize {
    let mut lengths: Vec<_> = rows.iter().filter(|row| row.has_number()).map(Row::len).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or(usize::MAX)
}
