//! Finds the header, and where the data starts, among a table's first rows.

use super::words::{self, NAME, title_score};
use crate::cli::failure::Outcome;
use crate::cli::input::Origin;
use crate::cli::input::number::{is_currency, is_measure};
use crate::cli::input::row::{Cell, Kind, Row};

/// A header is looked for in this many rows.
const SEARCHED_ROWS: usize = 50;

/// The position of the header, and of the first row below it or below any captions. `named` are
/// the columns that the user named.
pub(crate) fn find(
    rows: &[Row],
    named: &[&str],
    origin: &Origin,
) -> Outcome<(Option<usize>, usize)> {
    let top = Top::new(rows);
    let Some(header) = top.known_header(named).or(top.plain_header()) else {
        let first = top.captions_end();
        return rows
            .get(first)
            .map_or(Ok(()), |row| check_untitled(row, &rows[first + 1..], origin))
            .map(|()| (None, first));
    };
    // Rows like data above it must be few, and set apart as a summary.
    let above: Vec<_> = rows[..header].iter().filter(|row| !row.starts_with_hash()).collect();
    let data = above.iter().filter(|row| top.is_data(row)).count();
    let is_apart = data <= 8 && (rows[header].after_gap || data < above.len());
    if data > usize::from(is_sure(&rows[header])) && !is_apart {
        let (line, doubt) =
            (rows[header].line, "this looks like a header, but the rows above it look like data");
        return Err(
            origin.wrong_at(line, format!("{doubt}; if it is one, give --header-line {line}"))
        );
    }
    Ok((Some(header), header + 1))
}

/// Whether a row below the header gives the columns' units: it has no number, and either no name
/// or nothing but units.
pub(crate) fn is_units(row: &Row, header: &Row) -> bool {
    let is_unit =
        |text: &str| text.starts_with(['(', '[', '%']) || is_measure(text) || is_currency(text);
    let mut said = row.filled().filter(|cell| !cell.is_absent()).peekable();
    let is_nameless = row.cell(0).is_absent() && !header.cell(0).is_empty()
        || ["unit", "units"].contains(&&*row.label().to_lowercase());
    !row.has_number()
        && said.peek().is_some()
        && (is_nameless || said.all(|cell| is_unit(cell.text)))
}

fn is_sure(row: &Row) -> bool {
    row.cells().any(|cell| title_score(cell.text) == 2)
}

/// The rows where a header may be.
struct Top<'a> {
    rows: &'a [Row],
    /// The column where the data starts, if it has more than one.
    left: Option<usize>,
}

impl<'a> Top<'a> {
    fn new(all: &'a [Row]) -> Self {
        let data: Vec<_> =
            all.iter().filter(|row| row.has_number() && !row.starts_with_hash()).collect();
        let wide = 2 * data.iter().filter(|row| row.filled().count() > 1).count() > data.len();
        let left =
            data.iter().filter_map(|row| row.cells().position(|cell| !cell.is_empty())).min();
        Self { rows: &all[..all.len().min(SEARCHED_ROWS)], left: left.filter(|_| wide) }
    }

    /// A caption fills only the first cell of a wider table.
    fn is_caption(&self, row: &Row) -> bool {
        self.left.is_some_and(|left| row.span() <= left + 1)
    }

    /// Whether a row could be one of the table's own.
    fn is_data(&self, row: &Row) -> bool {
        let is_value = |cell: Cell| {
            let is_infinite = cell.text.parse().is_ok_and(f64::is_infinite);
            cell.kind() != Kind::Text || cell.starts_with_digit() || cell.is_absent() || is_infinite
        };
        let first = row.filled().next().map_or("", |cell| cell.text);
        let is_remark = row.starts_with_hash() || self.is_caption(row) || words::is_about(first);
        words::is_formula_error(first) || !is_remark && row.filled().any(is_value)
    }

    /// The first of the rows that read most like a header.
    fn known_header(&self, named: &[&str]) -> Option<usize> {
        let score = |row: &Row| {
            // A column's position is no title, and years or percentiles are titles only beside a sure one.
            let is_title = |cell: Cell| {
                named.iter().any(|title| title.to_lowercase() == cell.text.to_lowercase())
            };
            let is_named =
                row.filled().any(|cell| is_title(cell) && (!cell.is_number() || has_headings(row)));
            let is_headed = has_headings(row)
                && row.texts().any(|text| NAME.make_up(text))
                && !words::is_about(row.label());
            // "# of Seats" is a title, but a comment that mentions seats is not.
            let is_comment = row.starts_with_hash() && !is_sure(row);
            let is_other = self.is_caption(row) || row.has_number() && !is_headed || is_comment;
            let words = 2 * row.cells().map(|cell| title_score(cell.text)).sum::<u32>();
            if is_named {
                words + 100
            } else if is_other {
                0
            } else {
                words - u32::from(row.starts_with_hash())
            }
        };
        let best = (0..self.rows.len()).rev().max_by_key(|&i| score(&self.rows[i]))?;
        // Merged cells over groups of columns leave gaps, and the titles proper stand below.
        let is_fuller = |below: &Row| below.filled().count() > self.rows[best].filled().count();
        let completes = |below: &Row| is_fuller(below) && is_sure(below) && score(below) > 0;
        let best = best + usize::from(self.rows.get(best + 1).is_some_and(completes));
        // A row that only mentions a known word loses to a header above it, or apart below it.
        let wins = |plain: usize| plain < best || plain > best && self.rows[plain].after_gap;
        let least = if self.plain_header().is_some_and(wins) { 3 } else { 1 };
        (score(&self.rows[best]) >= least).then_some(best)
    }

    /// A row of text above the data. Where there are several with no gap between them, it is
    /// the first, so that a bad first entry is an error and not a header.
    fn plain_header(&self) -> Option<usize> {
        let (mut header, mut is_replaceable) = (None, true);
        for (i, row) in self.rows.iter().take_while(|row| !self.is_data(row)).enumerate() {
            is_replaceable |= row.after_gap;
            if is_replaceable
                && !row.starts_with_hash()
                && !self.is_caption(row)
                && !row.has_number()
            {
                (header, is_replaceable) = (Some(i), words::is_about(row.label()));
            }
        }
        header
    }

    /// Where the data starts in a table with no header.
    fn captions_end(&self) -> usize {
        let data = self.rows.iter().position(|row| self.is_data(row)).unwrap_or(0);
        let gap = (1..=data).rev().find(|&i| self.rows[i].after_gap).unwrap_or(0);
        let is_caption =
            |row: &&Row| row.len() == 1 && self.is_caption(row) && !row.starts_with_hash();
        gap + self.rows[gap..data].iter().take_while(is_caption).count()
    }
}

fn is_year(text: &str) -> bool {
    text.len() == 4 && words::starts_with_year(text)
}

/// Whether a row's numbers are such as head columns: years, or percentiles that rise.
fn has_headings(row: &Row) -> bool {
    const PERCENTILES: &str = "1 5 10 25 50 66 75 80 90 95 98 99 99.5 99.9 99.99 100";
    let numbers: Vec<_> =
        row.cells().filter(|cell| cell.is_number()).map(|cell| cell.text).collect();
    let mut known = PERCENTILES.split(' ');
    let rise = numbers.iter().all(|number| known.any(|next| next == number.trim_end_matches('%')));
    let is_high = numbers.iter().any(|number| number.len() > 1 && number.starts_with('9'));
    !numbers.is_empty() && numbers.iter().all(|number| is_year(number))
        || rise && is_high && (numbers.len() > 1 || numbers[0].ends_with('%'))
}

/// A first row of years or percentiles, above rows that are neither, may be a header after all.
fn check_untitled(first: &Row, rest: &[Row], origin: &Origin) -> Outcome<()> {
    if !has_headings(first) || rest.is_empty() || rest.iter().any(has_headings) {
        return Ok(());
    }
    let line = first.line;
    let doubt = format!(
        "this row may be data, or a header of numbers; give --header-line {line} or --header-line 0"
    );
    let has_word =
        first.texts().any(|text| text.len() > 3 && !text.contains(|c: char| c.is_ascii_digit()));
    if has_word && first.cells().any(|cell| is_year(cell.text)) {
        return Err(origin.wrong_at(line, doubt));
    }
    origin.warn_at(line, doubt);
    Ok(())
}
