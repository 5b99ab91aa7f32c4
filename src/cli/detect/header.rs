//! Finds the header, and where the data starts, among a table's first rows.

use super::number::is_currency;
use super::row::{Cell, Content, Row};
use super::words::{self, NAME, is_column_name};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::unit::is_measure;

/// A header is looked for in this many rows.
const SEARCHED_ROWS: usize = 50;

/// The most rows like data that may stand above a header, as a summary.
const MAX_SUMMARY_ROWS: usize = 8;

/// What a cell adds to its row's score as a header: for a name of known words alone, for one that
/// mentions such a word, and for one that the user named.
const SURE_SCORE: u32 = 4;
const MENTION_SCORE: u32 = 2;
const NAMED_SCORE: u32 = 100;

/// Those that head columns, in rising order.
const PERCENTILES: [&str; 16] = [
    "1", "5", "10", "25", "50", "66", "75", "80", "90", "95", "98", "99", "99.5", "99.9", "99.99",
    "100",
];

/// The row, by its position, with which a table starts. The rows above it are skipped.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Start {
    Header(usize),
    /// There is no header.
    Data(usize),
}

/// `named` are the columns that the user named.
pub(in crate::cli) fn find(rows: &[Row], named: &[&str]) -> Outcome<Start> {
    let top = Top::new(rows);
    if let Some(header) = top.known_header(named).or(top.plain_header()) {
        top.check_rows_above(header)?;
        return Ok(Start::Header(header));
    }
    let start = top.captions_end();
    if let [first, rest @ ..] = &rows[start..] {
        check_first_is_data(first, rest)?;
    }
    Ok(Start::Data(start))
}

/// Whether a row below the header gives the columns' units: it has no number, and either no name
/// or nothing but units. A line drawn under the header, as in Markdown, passes for one.
pub(in crate::cli) fn is_units(row: &Row, header: &Row) -> bool {
    let present: Vec<Cell> = row.filled().filter(|cell| !cell.is_absent()).collect();
    if row.has_number() {
        return false;
    }
    let is_nameless = row.cell(0).is_absent() && !header.cell(0).is_empty() && header.span() > 1;
    let says_units = matches!(row.label().to_lowercase().as_str(), "unit" | "units");
    is_nameless
        || says_units
        || !present.is_empty() && present.iter().all(|cell| is_unit(cell.text))
}

fn is_unit(text: &str) -> bool {
    let is_underline = text.chars().all(|c| matches!(c, '-' | ':' | '='));
    is_underline || text.starts_with(['(', '[', '%']) || is_measure(text) || is_currency(text)
}

fn has_column_name(row: &Row) -> bool {
    row.cells().any(|cell| is_column_name(cell.text))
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
        let wide_rows = data.iter().filter(|row| row.filled().count() > 1).count();
        let left_column = if 2 * wide_rows > data.len() {
            data.iter().filter_map(|row| row.cells().position(|cell| !cell.is_empty())).min()
        } else {
            None
        };
        Self { rows: &all[..all.len().min(SEARCHED_ROWS)], left_column }
    }

    /// A caption fills only the first cell of a wider table.
    fn is_caption(&self, row: &Row) -> bool {
        self.left_column.is_some_and(|left| row.span() <= left + 1)
    }

    /// Whether a row could be one of the table's own.
    fn is_data(&self, row: &Row) -> bool {
        let first = row.filled().next().map_or("", |cell| cell.text);
        if words::is_formula_error(first) {
            return true;
        }
        let is_remark = row.starts_with_hash() || self.is_caption(row) || words::is_about(first);
        !is_remark && row.filled().any(is_value)
    }

    /// The first of the rows whose words read most like a header.
    fn known_header(&self, named: &[&str]) -> Option<usize> {
        let scores: Vec<u32> = self.rows.iter().map(|row| self.score(row, named)).collect();
        let highest = scores.iter().max()?;
        let mut best = scores.iter().position(|score| score == highest)?;

        // Merged cells over groups of columns leave gaps, and the names proper stand below.
        if let Some(below) = self.rows.get(best + 1)
            && below.filled().count() > self.rows[best].filled().count()
            && has_column_name(below)
            && scores[best + 1] > 0
        {
            best += 1;
        }

        // A row that only mentions a known word loses to a header above it, or apart below it.
        let has_rival = self
            .plain_header()
            .is_some_and(|plain| plain < best || plain > best && self.rows[plain].after_gap);
        let score_to_beat = if has_rival { MENTION_SCORE } else { 0 };
        (scores[best] > score_to_beat).then_some(best)
    }

    /// How much a row reads like a header.
    fn score(&self, row: &Row, named: &[&str]) -> u32 {
        let score: u32 = row.cells().map(|cell| name_score(cell.text)).sum();
        if has_named_column(row, named) {
            return score + NAMED_SCORE;
        }

        // Years or percentiles are names only beside a sure one, as in "Town, 2010, 2020".
        let numbers_are_names = has_number_names(row)
            && row.texts().any(|text| NAME.make_up(text))
            && !words::is_about(row.label());
        if self.is_caption(row) || row.has_number() && !numbers_are_names {
            return 0;
        }

        // "# of Seats" is a name, but a comment that mentions seats is not. Of two rows with the
        // same words, the one without "#" wins.
        if row.starts_with_hash() {
            return if has_column_name(row) { score - 1 } else { 0 };
        }
        score
    }

    /// A row of text above the data. Where there are several with no gap between them, it is
    /// the first, so that a bad first entry is an error and not a header.
    fn plain_header(&self) -> Option<usize> {
        let mut header = None;
        let mut is_replaceable = true;
        for (place, row) in self.rows.iter().take_while(|row| !self.is_data(row)).enumerate() {
            is_replaceable |= row.after_gap;
            let is_words = !row.starts_with_hash() && !self.is_caption(row) && !row.has_number();
            if is_replaceable && is_words {
                header = Some(place);
                is_replaceable = words::is_about(row.label());
            }
        }
        header
    }

    /// Rows like data above a header must be few, and set apart as a summary.
    fn check_rows_above(&self, header: usize) -> Outcome<()> {
        let above: Vec<_> =
            self.rows[..header].iter().filter(|row| !row.starts_with_hash()).collect();
        let header = &self.rows[header];
        let like_data = above.iter().filter(|row| self.is_data(row)).count();

        let is_summary =
            like_data <= MAX_SUMMARY_ROWS && (header.after_gap || like_data < above.len());
        if like_data == 0 || is_summary {
            return Ok(());
        }
        let error = Message::error(
            Code::WhichHeader,
            "this looks like a header, but the rows above it look like data",
        )
        .at_line(header.line)
        .suggest(Suggestion::set(Opt::HeaderLine, header.line).when("it is the header"))
        .suggest(Suggestion::set(Opt::HeaderLine, 0).when("the table has no header"));
        Err(error.into())
    }

    /// Where the data starts in a table with no header.
    fn captions_end(&self) -> usize {
        let data = self.rows.iter().position(|row| self.is_data(row)).unwrap_or(0);
        let last_gap = (1..=data).rev().find(|&place| self.rows[place].after_gap).unwrap_or(0);
        let is_caption =
            |row: &Row| row.len() == 1 && self.is_caption(row) && !row.starts_with_hash();
        last_gap + self.rows[last_gap..data].iter().take_while(|row| is_caption(row)).count()
    }
}

/// Whether a cell holds a value, however badly written, and not a word.
fn is_value(cell: Cell) -> bool {
    cell.content() != Content::Text
        || cell.starts_with_digit()
        || cell.is_absent()
        || cell.text.parse().is_ok_and(f64::is_infinite)
}

fn name_score(text: &str) -> u32 {
    if is_column_name(text) {
        SURE_SCORE
    } else if words::mentions_numbers(text) {
        MENTION_SCORE
    } else {
        0
    }
}

/// Whether a row has a name that the user named. A number there may be a column's position.
fn has_named_column(row: &Row, named: &[&str]) -> bool {
    row.filled().any(|cell| {
        let is_named = named.iter().any(|name| name.to_lowercase() == cell.text.to_lowercase());
        is_named && (!cell.is_number() || has_number_names(row))
    })
}

fn is_year(text: &str) -> bool {
    text.len() == 4 && words::starts_with_year(text)
}

/// Whether a row's numbers are such as head columns: years, or percentiles.
fn has_number_names(row: &Row) -> bool {
    let numbers: Vec<_> =
        row.cells().filter(|cell| cell.is_number()).map(|cell| cell.text).collect();
    !numbers.is_empty()
        && (numbers.iter().all(|number| is_year(number)) || are_percentiles(&numbers))
}

/// Whether they are well-known percentiles that rise to the nineties. A lone one needs its "%".
fn are_percentiles(numbers: &[&str]) -> bool {
    // Each search goes on from where the last one ended.
    let mut known = PERCENTILES.iter();
    let rise = numbers.iter().all(|number| known.any(|&next| next == number.trim_end_matches('%')));
    let is_high = numbers.iter().any(|number| number.len() > 1 && number.starts_with('9'));
    rise && is_high && (numbers.len() > 1 || numbers[0].ends_with('%'))
}

/// A first row of years or percentiles, above rows that are neither, may be a header after all.
fn check_first_is_data(first: &Row, rest: &[Row]) -> Outcome<()> {
    if !has_number_names(first) || rest.is_empty() || rest.iter().any(has_number_names) {
        return Ok(());
    }
    // A lone number is the first of a list, and "A, 2020" is a voter.
    let has_word =
        first.texts().any(|text| text.len() > 3 && !text.contains(|c: char| c.is_ascii_digit()));
    if !has_word && first.cells().filter(|cell| cell.is_number()).count() < 2 {
        return Ok(());
    }
    let error = Message::error(Code::WhichHeader, "this row may be data, or a header of numbers")
        .at_line(first.line)
        .suggest(Suggestion::set(Opt::HeaderLine, first.line).when("it is the header"))
        .suggest(Suggestion::set(Opt::HeaderLine, 0).when("it is data"));
    Err(error.into())
}
