//! Knows the kinds of text that would be misread as a table with the usual delimiters: access logs
//! and other cells between spaces, logfmt and LTSV.

use super::spaced;
use crate::cli::input::guess::words::VALUE;
use crate::cli::input::row::{Cell, Row, Stored};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::{Delimiter, Opt};

/// A key and its value.
type Pair<'a> = (&'a str, &'a str);

/// Why `lines` are no table, if they are none. `rows` are what `delimiter` makes of them.
pub(super) fn refusal(lines: &[&str], rows: &[Row], delimiter: Delimiter) -> Option<Message> {
    let in_most_lines = |test: &dyn Fn(&str) -> bool| {
        is_most(lines.iter().filter(|line| test(line)).count(), lines)
    };
    let is_split = in_most_lines(&|line| {
        split_outside_quotes(line, char::from(delimiter.byte())).nth(1).is_some()
    });
    let with_number = rows.iter().filter(|row| row.has_number()).count();
    if is_split && is_most(with_number, lines) {
        return None;
    }
    // With a header above them, these are the cells of a table.
    let has_header = is_split && with_number > 0 && !lines[0].contains(['=', ':']);
    if has_header {
        return None;
    }

    if in_most_lines(&|line| !ltsv_pairs(line).is_empty()) {
        let key = likely_key(lines.iter().flat_map(|line| ltsv_pairs(line)));
        return Some(Message::error(
            Code::UnsupportedFormat,
            format_args!(
                "is LTSV, with label:value pairs, which is not read; take one label's values in a pipe: \
             tr '\\t' '\\n' < FILE | sed -n 's/^{key}://p' | reckon ..."
            ),
        ));
    }
    if in_most_lines(&|line| !logfmt_pairs(line).is_empty()) {
        let key = likely_key(lines.iter().flat_map(|line| logfmt_pairs(line)));
        return Some(Message::error(
            Code::UnsupportedFormat,
            format_args!(
                "is logfmt, with key=value pairs, which is not read; take one key's values in a pipe: \
             sed -nE 's/^(.* )?{key}=([^ ]*).*/\\2/p' FILE | reckon ..."
            ),
        ));
    }

    if !in_most_lines(&has_number_between_spaces) {
        return None;
    }
    let use_spaces = Suggestion::set(Opt::Delimiter, "space");
    if in_most_lines(&is_request) {
        let cause = "looks like an access log, with spaces between its cells";
        return Some(Message::error(Code::WhichDelimiter, cause).suggest(use_spaces));
    }
    // A lone line of numbers is a list.
    if with_number == 0 && !is_split && lines.len() > 1 {
        let error = Message::error(
            Code::WhichDelimiter,
            "no line is a number, and spaces seem to part the cells",
        );
        let keep_lines = Suggestion::set(Opt::Delimiter, "none").when("each line is one cell");
        return Some(error.suggest(use_spaces).suggest(keep_lines));
    }
    None
}

fn is_most(count: usize, lines: &[&str]) -> bool {
    2 * count > lines.len()
}

/// Whether a line has a quoted request, as a web server writes it.
fn is_request(line: &str) -> bool {
    line.contains("] \"") || line.contains(" \"") && line.contains(" HTTP/")
}

fn has_number_between_spaces(line: &str) -> bool {
    let mut row = Row::default();
    spaced::read(line, &mut row).is_ok() && row.len() > 1 && row.has_number()
}

fn split_outside_quotes(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    line.split(move |c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == separator && !is_quoted
    })
}

/// None unless they are at least half of the line, which may start with a time and a level.
fn logfmt_pairs(line: &str) -> Vec<Pair<'_>> {
    let words: Vec<_> = split_outside_quotes(line, ' ').filter(|word| !word.is_empty()).collect();
    let pairs: Vec<_> = words.iter().filter_map(|word| pair(word, '=')).collect();
    if 2 * pairs.len() >= words.len() { pairs } else { Vec::new() }
}

/// None unless there are several, and nothing else.
fn ltsv_pairs(line: &str) -> Vec<Pair<'_>> {
    let pairs: Option<Vec<_>> = line.split('\t').map(|field| pair(field, ':')).collect();
    pairs.filter(|pairs| pairs.len() > 1).unwrap_or_default()
}

/// A key has only such characters as are safe in the command that a refusal shows.
fn pair(text: &str, sign: char) -> Option<Pair<'_>> {
    let (key, value) = text.split_once(sign)?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    is_key.then_some((key, value.trim_matches('"')))
}

/// The key to show in an example: of those with numbers, one that is named like a measurement.
fn likely_key<'a>(pairs: impl Iterator<Item = Pair<'a>>) -> &'a str {
    let numeric = pairs.filter(|&(_, text)| Cell { text, stored: Stored::Text }.is_number());
    let fit = |key: &&str| (VALUE.occur_in(key), key.contains("time") || *key == "took");
    numeric.map(|(key, _)| key).max_by_key(fit).unwrap_or("KEY")
}
