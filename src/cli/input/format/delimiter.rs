//! Works out what stands between the cells, from the start of the text.

use std::io::Cursor;

use super::delimited::Delimited;
use super::{Rows, logs};
use crate::cli::input::Origin;
use crate::cli::input::row::Row;
use crate::cli::input::source::decode;
use crate::cli::message::Outcome;
use crate::cli::options::{Delimiter, Mark, Options};

/// From the least likely to turn up by chance to the most.
const CANDIDATES: [Delimiter; 4] =
    [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Pipe, Delimiter::Comma];

/// Each candidate is tried on this many rows.
const TRIAL_ROWS: usize = 1000;

/// How well a delimiter splits the rows. The first field weighs most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// The rows that split, and then show a number.
    with_number: usize,
    /// The rows that split, and leave no other delimiter at the end of a cell.
    clean: usize,
}

/// The delimiter that was asked for, or else the one that `head` shows. Refuses a log that has none.
pub(super) fn choose(head: &[u8], options: &Options, origin: &Origin) -> Outcome<Delimiter> {
    if let Some(asked) = options.delimiter {
        return Ok(asked);
    }
    let delimiter = detect(head, options);

    let text = decode(head);
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()).take(TRIAL_ROWS) {
        if !line.trim().is_empty() && !line.starts_with('#') && !options.skips(number..=number) {
            lines.push(line);
        }
    }
    let rows = trial_rows(lines.join("\n").as_bytes(), delimiter);
    match logs::refusal(&lines, &rows, delimiter) {
        Some(error) => Err(origin.refuse(error)),
        None => Ok(delimiter),
    }
}

fn detect(head: &[u8], options: &Options) -> Delimiter {
    if let Some(declared) = declared(head) {
        return declared;
    }
    let scored = CANDIDATES.map(|candidate| (candidate, score(&trial_rows(head, candidate))));
    // Of equals `max_by_key` takes the last, and the first is wanted.
    match scored.into_iter().rev().max_by_key(|&(_, score)| score) {
        Some((best, score)) if best != Delimiter::Comma && score.with_number > 0 => best,
        // Rows that are only counted need hold no number.
        Some((best, score)) if options.count_by.is_some() && score.clean > 1 => best,
        _ if is_one_column(head, options.decimal_mark) => Delimiter::None,
        _ => Delimiter::Comma,
    }
}

/// Spreadsheets may name the delimiter on a first line of its own: "sep=;".
fn declared(head: &[u8]) -> Option<Delimiter> {
    let &byte = head.strip_prefix(b"sep=")?.first()?;
    CANDIDATES.into_iter().find(|candidate| candidate.byte() == byte)
}

/// The first rows that are no comments, up to any error. That shows again, with its line, when
/// the table is read in earnest.
fn trial_rows(head: &[u8], delimiter: Delimiter) -> Vec<Row> {
    let text = Cursor::new(head.to_vec());
    let mut reader = Delimited::new(text, delimiter, Options::default(), Origin::muted(""));
    let mut rows = Vec::new();
    let mut row = Row::default();
    while rows.len() < TRIAL_ROWS && matches!(reader.read(&mut row), Ok(true)) {
        if !row.starts_with_hash() {
            rows.push(row.clone());
        }
    }
    rows
}

fn score(rows: &[Row]) -> Score {
    let split: Vec<&Row> = rows.iter().filter(|row| row.len() > 1).collect();
    let is_clean = |row: &Row| !row.cells().any(|cell| cell.text.ends_with([',', ';']));
    let clean = split.iter().filter(|row| is_clean(row)).count();

    // A stray delimiter in a title or a note proves nothing: over a quarter of the rows must split.
    if 4 * split.len() <= rows.len() {
        return Score { with_number: 0, clean };
    }
    Score { with_number: split.iter().filter(|row| row.has_number()).count(), clean }
}

/// Whether the commas, if any, are inside numbers: "12,5" is one cell or two.
fn is_one_column(head: &[u8], mark: Option<Mark>) -> bool {
    let whole = trial_rows(head, Delimiter::None);
    let split = trial_rows(head, Delimiter::Comma);
    if whole.len() != split.len() {
        return false;
    }
    let is_number = |line: &Row| line.cell(0).is_number();
    let Some(first_number) = whole.iter().position(is_number) else { return false };

    let mut lines_with_comma = 0;
    for (line, cells) in whole.iter().zip(&split).skip(first_number) {
        if line.cell(0).text.contains(',') {
            // Only a writer of comma-separated text quotes a number for the sake of its comma.
            let is_quoted = cells.len() <= 1;
            if is_quoted || !is_number(line) {
                return false;
            }
            lines_with_comma += 1;
        }
    }
    match first_number.checked_sub(1) {
        Some(header) => split[header].span() == 1,
        None => lines_with_comma < whole.len() || mark == Some(Mark::Comma),
    }
}
