//! Works out what stands between the cells, from the start of the text.

use super::Rows;
use super::delimited::Delimited;
use crate::cli::input::Origin;
use crate::cli::input::options::{Delimiter, Mark};
use crate::cli::input::row::Row;

/// From the least likely to turn up by chance to the most.
const CANDIDATES: [Delimiter; 4] =
    [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Pipe, Delimiter::Comma];

pub(crate) fn detect(head: &[u8], mark: Option<Mark>) -> Delimiter {
    // Spreadsheets may name the delimiter on a first line of its own.
    let named = head.strip_prefix(b"sep=").and_then(|rest| rest.first());
    if let Some(&named) = CANDIDATES.iter().find(|candidate| Some(&candidate.byte()) == named) {
        return named;
    }
    let scored = CANDIDATES.map(|candidate| (candidate, score(&rows(head, candidate))));
    match scored.into_iter().rev().max_by_key(|&(_, score)| score) {
        Some((best, (split, _))) if best != Delimiter::Comma && split > 0 => best,
        _ if is_one_column(head, mark) => Delimiter::None,
        _ => Delimiter::Comma,
    }
}

fn rows(head: &[u8], delimiter: Delimiter) -> Vec<Row> {
    let mut reader = Delimited::new(
        std::io::Cursor::new(head.to_vec()),
        delimiter,
        Default::default(),
        Origin::muted(""),
    );
    // Any error shows again, with its line, when the table is read in earnest.
    let next = || {
        let mut row = Row::default();
        reader.read(&mut row).is_ok_and(|found| found).then_some(row)
    };
    std::iter::from_fn(next).filter(|row| !row.starts_with_hash()).take(1000).collect()
}

/// How many rows split and show a number, and how many split cleanly.
fn score(rows: &[Row]) -> (usize, usize) {
    let split = || rows.iter().filter(|row| row.len() > 1);
    let clean = |row: &&Row| !row.cells().any(|cell| cell.text.ends_with([',', ';']));
    let numbers = split().filter(|row| row.has_number()).count();
    // A stray delimiter in a title or a note proves nothing.
    let plausible = 4 * split().count() > rows.len();
    (if plausible { numbers } else { 0 }, split().filter(clean).count())
}

/// Whether the commas, if any, are inside numbers: "12,5" is one cell or two.
fn is_one_column(head: &[u8], mark: Option<Mark>) -> bool {
    let (lines, split) = (rows(head, Delimiter::None), rows(head, Delimiter::Comma));
    let is_number = |line: &Row| line.cell(0).is_number();
    let Some(first) = lines.iter().position(is_number).filter(|_| lines.len() == split.len())
    else {
        return false;
    };
    let with_comma: Vec<_> =
        (first..lines.len()).filter(|&i| lines[i].cell(0).text.contains(',')).collect();
    // Only a writer of comma-separated text quotes a number for the sake of its comma.
    let inside_a_bare_number = |&i: &usize| is_number(&lines[i]) && split[i].len() > 1;
    if !with_comma.iter().all(inside_a_bare_number) {
        return false;
    }
    match first.checked_sub(1) {
        Some(header) => split[header].span() == 1,
        None => with_comma.len() < lines.len() || mark == Some(Mark::Comma),
    }
}
