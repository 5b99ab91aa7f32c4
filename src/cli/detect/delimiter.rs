//! Works out what separates the fields, from the start of the text.

use super::row::Row;
use crate::cli::format::delimited;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Delimiter, Lines, Mark, Opt, Options};

/// From the least likely to turn up by chance to the most.
const CANDIDATES: [Delimiter; 4] =
    [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Pipe, Delimiter::Comma];

/// Each candidate is tried on this many lines, and on this many fields of each.
const TRIAL_LINES: usize = 200;
const TRIAL_FIELDS: usize = 200;

/// How well a delimiter splits the rows. The first field weighs most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// The rows that split, and then show a number.
    with_number: usize,
    /// The rows that split, and leave no other delimiter at the end of a field.
    clean: usize,
}

/// The delimiter that was asked for, or else the one that `head` shows.
pub(in crate::cli) fn choose(head: &[u8], options: &Options) -> Outcome<Delimiter> {
    if let Some(delimiter) = options.delimiter.or_else(|| declared(head)) {
        return Ok(delimiter);
    }
    let skipped = Lines(options.skip_lines.clone());
    let mut text = Vec::new();
    for (line, bytes) in (1..).zip(head.split_inclusive(|&byte| byte == b'\n')) {
        if !skipped.contains(line) {
            text.extend(bytes);
        }
    }
    text.truncate(
        text.split_inclusive(|&byte| byte == b'\n').take(TRIAL_LINES).map(<[u8]>::len).sum(),
    );
    text.push(b'\n');

    let scored = CANDIDATES.map(|candidate| (candidate, score(&trial_rows(&text, candidate))));
    // Of equals `max_by_key` takes the last, and the first is wanted.
    let delimiter = match scored.into_iter().rev().max_by_key(|&(_, score)| score) {
        Some((best, score)) if best != Delimiter::Comma && score.with_number > 0 => best,
        // Rows that are only counted need hold no number.
        Some((best, score)) if options.count_by.is_some() && score.clean > 1 => best,
        _ if is_one_column(&text, options.decimal_mark) => Delimiter::None,
        _ => Delimiter::Comma,
    };
    ask_about_spaces(&text, delimiter)?;
    Ok(delimiter)
}

/// Spreadsheets may name the delimiter on a first line of its own: "sep=;".
fn declared(head: &[u8]) -> Option<Delimiter> {
    let &byte = head.strip_prefix(b"sep=")?.first()?;
    CANDIDATES.into_iter().find(|candidate| candidate.byte() == byte)
}

/// The rows that are neither blank nor comments.
fn trial_rows(text: &[u8], delimiter: Delimiter) -> Vec<Row> {
    let batch = delimited::split(text, delimiter);
    let mut rows = Vec::new();
    for record in (0..batch.rows().min(TRIAL_LINES)).map(|index| batch.row(index)) {
        let values = (0..record.width().min(TRIAL_FIELDS)).map(|column| record.value(column));
        let row = Row::new(record.line(), values);
        if row.span() > 0 && !row.starts_with_hash() && !row.is_code_fence() {
            rows.push(row);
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

/// Whether the commas, if any, are inside numbers: "12,5" is one field or two.
fn is_one_column(text: &[u8], mark: Option<Mark>) -> bool {
    let whole = trial_rows(text, Delimiter::None);
    let split = trial_rows(text, Delimiter::Comma);
    if whole.len() != split.len() {
        return false;
    }
    let is_number = |line: &Row| line.cell(0).is_number();
    let Some(first_number) = whole.iter().position(is_number) else { return false };

    let mut lines_with_comma = 0;
    for (line, fields) in whole.iter().zip(&split).skip(first_number) {
        if line.cell(0).text.contains(',') {
            // Only a writer of comma-separated text quotes a number for the sake of its comma.
            let is_quoted = fields.len() <= 1;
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

/// Spaces are never assumed, since names hold them. They are offered where they give most rows a
/// number and the `delimiter` does not.
fn ask_about_spaces(text: &[u8], delimiter: Delimiter) -> Outcome<()> {
    let rows = trial_rows(text, delimiter);
    let most_have_numbers =
        |rows: &[Row]| 2 * rows.iter().filter(|row| row.has_number()).count() > rows.len();
    let splits = |row: &Row| row.len() > 1 && !row.cell(0).text.contains(['"', '[']);
    // Titles and footnotes may outnumber the rows of a short table.
    let is_table =
        rows.first().is_some_and(splits) || rows.iter().any(|row| splits(row) && row.has_number());
    let spaced = trial_rows(text, Delimiter::Space);
    // A lone line of numbers is a list.
    let is_list = matches!(&spaced[..], [only] if only.texts().next().is_none());
    // A quoted field of an access log, or of logfmt, may hold commas and numbers between them.
    let is_logged = |row: &&Row| {
        let text = row.cell(0).text;
        text.contains("] \"") && text.contains(" HTTP/")
            || text.contains("=\"") && text.matches('"').count() % 2 == 1
    };
    let is_log =
        delimiter != Delimiter::Tab && 2 * rows.iter().filter(is_logged).count() > rows.len();
    if !is_log && (is_table || is_list || most_have_numbers(&rows) || !most_have_numbers(&spaced)) {
        return Ok(());
    }
    let error = Message::error(Code::WhichDelimiter, "the fields seem to be separated by spaces")
        .suggest(Suggestion::set(Opt::Delimiter, "space").to("split the lines at spaces"))
        .suggest(Suggestion::set(Opt::Delimiter, "none").when("each line is one field"));
    Err(error.into())
}
