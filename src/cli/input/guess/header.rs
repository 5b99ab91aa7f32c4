//! Finds the header, and where the data starts, among a table's first rows.

use super::words::{self, NAME};
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::number::Written;
use crate::cli::input::row::Row;

/// A header is looked for in this many rows.
const SEARCHED_ROWS: usize = 50;

/// Positions among the rows given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub header: Option<usize>,
    pub first_data: usize,
}

impl Layout {
    fn under(header: usize) -> Self {
        Self { header: Some(header), first_data: header + 1 }
    }
}

/// `line` is the header's, if the user gave it. `titles` are the columns that the user named.
pub(crate) fn find(
    rows: &[Row],
    line: Option<u64>,
    titles: &[&str],
    origin: &Origin,
) -> Outcome<Layout> {
    match line {
        Some(0) => return Ok(Layout { header: None, first_data: 0 }),
        Some(line) => {
            let header = rows.iter().position(|row| row.line == line).map(Layout::under);
            return header.ok_or_else(|| {
                origin.wrong_at(line, "--header-line names a blank or distant line")
            });
        }
        None => {}
    }
    let top = Top::new(rows);
    let Some(header) = top.known_header(titles).or_else(|| top.plain_header()) else {
        let first_data = top.titles_end();
        if let [first, rest @ ..] = &rows[first_data..]
            && may_be_titled_by_years(first, rest)
        {
            let line = first.line;
            let problem = format_args!(
                "this row may be data, or a header of years; give --header-line {line} or --header-line 0"
            );
            return Err(origin.wrong_at(line, problem));
        }
        return Ok(Layout { header: None, first_data });
    };
    if top.data_runs_into(header) {
        let line = rows[header].line;
        let problem = format_args!(
            "this looks like a header, but the rows above it look like data; if it is the header, \
             give --header-line {line}"
        );
        return Err(origin.wrong_at(line, problem));
    }
    Ok(Layout::under(header))
}

/// The rows where a header may be.
struct Top<'a> {
    rows: &'a [Row],
    /// The column where the data starts, if it has more than one.
    left_column: Option<usize>,
}

impl<'a> Top<'a> {
    fn new(all: &'a [Row]) -> Self {
        let data: Vec<_> =
            all.iter().filter(|row| row.has_number() && !row.starts_with_hash()).collect();
        let wide = 2 * data.iter().filter(|row| row.filled().count() > 1).count() > data.len();
        let left =
            data.iter().filter_map(|row| row.cells().position(|cell| !cell.is_empty())).min();
        Self { rows: &all[..all.len().min(SEARCHED_ROWS)], left_column: left.filter(|_| wide) }
    }

    /// A title or a remark fills only the first cell of a wider table.
    fn is_narrow(&self, row: &Row) -> bool {
        self.left_column.is_some_and(|left| row.span() <= left + 1)
    }

    /// Whether a row could be one of the table's own.
    fn is_data(&self, row: &Row) -> bool {
        let looks_numeric = |cell: &str| {
            let unsigned = cell.trim_start_matches(['-', '+']);
            unsigned.starts_with(|c: char| c.is_ascii_digit())
                || Written::is_number(cell)
                || words::is_missing(cell)
                || words::is_formula_error(cell)
                || ["inf", "infinity"].iter().any(|word| unsigned.eq_ignore_ascii_case(word))
        };
        let is_remark = row.starts_with_hash() && !words::is_formula_error(row.cell(0));
        !is_remark
            && !self.is_narrow(row)
            && !words::is_about(row.label())
            && row.filled().any(looks_numeric)
    }

    /// The first of the rows that read most like a header.
    fn known_header(&self, titles: &[&str]) -> Option<usize> {
        let score = |row: &Row| {
            let is_named =
                |cell: &str| titles.iter().any(|title| title.to_lowercase() == cell.to_lowercase());
            // Years may be titles ("town,2010,2020"), but only beside a sure one.
            let dated = row.cells().any(|cell| NAME.make_up(cell)) && !words::is_about(row.label());
            let is_figure = |cell: &str| Written::is_number(cell) && !(dated && is_year(cell));
            let named = row
                .filled()
                .any(|cell| is_named(cell) && (is_year(cell) || !Written::is_number(cell)));
            if !named && (self.is_narrow(row) || row.cells().any(is_figure)) {
                return 0;
            }
            let score =
                2 * row.cells().map(words::title_score).sum::<u32>() + 100 * u32::from(named);
            match row.starts_with_hash() {
                // "# of Seats" is a title, but a comment that mentions seats is not.
                true if row.cells().all(|cell| words::title_score(cell) < 2) && !named => 0,
                true => score - 1,
                false => score,
            }
        };
        let best = (0..self.rows.len()).rev().max_by_key(|&i| score(&self.rows[i]))?;
        // Merged cells over groups of columns leave gaps, and the titles proper stand below.
        let completes = |below: &Row| {
            let is_fuller = below.filled().count() > self.rows[best].filled().count();
            is_fuller && below.cells().any(|cell| words::title_score(cell) == 2) && score(below) > 0
        };
        let best = best + usize::from(self.rows.get(best + 1).is_some_and(completes));
        // A title that only mentions a known word loses to a header that stands apart below it.
        let outdone = score(&self.rows[best]) <= 2
            && self
                .plain_header()
                .is_some_and(|plain| plain < best || plain > best && self.rows[plain].after_gap);
        (score(&self.rows[best]) > 0 && !outdone).then_some(best)
    }

    /// A row of text above the data. Where there are several with no gap between them, it is
    /// the first, so that a bad first entry is an error and not a header.
    fn plain_header(&self) -> Option<usize> {
        let data = self.rows.iter().position(|row| self.is_data(row));
        let is_text =
            |row: &Row| !row.starts_with_hash() && !self.is_narrow(row) && !row.has_number();
        let mut header = None;
        let mut replaceable = true;
        for (i, row) in self.rows[..data.unwrap_or(self.rows.len())].iter().enumerate() {
            replaceable |= row.after_gap;
            if replaceable && is_text(row) {
                (header, replaceable) = (Some(i), words::is_about(row.label()));
            }
        }
        header
    }

    /// Whether nothing sets the rows above `header` apart as a summary.
    fn data_runs_into(&self, header: usize) -> bool {
        let above = || self.rows[..header].iter().filter(|row| !row.starts_with_hash());
        let data = above().filter(|row| self.is_data(row)).count();
        let is_sure = self.rows[header].cells().any(|cell| words::title_score(cell) == 2);
        let set_apart = self.rows[header].after_gap || data < above().count();
        data > usize::from(is_sure) && !(set_apart && data <= 8)
    }

    /// Where the data starts in a table with no header: after any titles that are surely such.
    fn titles_end(&self) -> usize {
        let data = self.rows.iter().position(|row| self.is_data(row)).unwrap_or(0);
        let is_title = |row: &Row| row.starts_with_hash() || row.len() == 1 && self.is_narrow(row);
        let after_gap = (1..=data).rev().find(|&i| self.rows[i].after_gap).unwrap_or(0);
        let titles = self.rows[after_gap..data]
            .iter()
            .take_while(|row| is_title(row) && !row.starts_with_hash());
        after_gap + titles.count()
    }
}

/// Whether a row is a label and then years ("Canton,2020"), above rows that do not hold years.
fn may_be_titled_by_years(first: &Row, rest: &[Row]) -> bool {
    let columns: Vec<_> = (0..first.len()).filter(|&i| Written::is_number(first.cell(i))).collect();
    let holds_years = |row: &Row| columns.iter().all(|&i| is_year(row.cell(i)));
    let has_word =
        first.filled().any(|cell| cell.len() > 3 && !cell.contains(|c: char| c.is_ascii_digit()));
    has_word && !rest.is_empty() && holds_years(first) && !rest.iter().any(holds_years)
}

fn is_year(cell: &str) -> bool {
    cell.len() == 4 && words::starts_with_year(cell)
}
