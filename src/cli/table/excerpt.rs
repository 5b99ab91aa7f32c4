//! A table's cells as they stand in its file, for a front end to show.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::open::open_contents;
use crate::cli::detect::Row;
use crate::cli::format::{Chunks, Kind, Record, Source, Wanted};
use crate::cli::options::Options;
use crate::cli::text::fitted;

/// The cells of the rows on these lines, as far as the table can be read, to show beside a question.
pub(in crate::cli) fn excerpt(
    lines: &[u64],
    source: Source,
    options: &Options,
) -> BTreeMap<u64, Vec<String>> {
    const MAX_CELLS: usize = 20;
    const WIDEST_CELL: usize = 60;

    let last_line = lines.iter().copied().max().unwrap_or(0);
    let mut found = BTreeMap::new();
    let Ok(contents) = open_contents(source, options) else { return found };
    read_while(contents.chunks, |record| {
        if lines.contains(&record.line()) {
            let row = Row::of(record);
            let cells = row.cells().take(MAX_CELLS).map(|it| fitted(it.text, WIDEST_CELL));
            found.insert(row.line, cells.collect());
        }
        record.line() < last_line
    });
    found
}

/// Every cell of a small table, with each row on its own line. There are none if a grid of them
/// would lose something: hidden rows or columns, or text in an unknown encoding.
pub(in crate::cli) fn all_cells(source: Source, options: &Options) -> Option<Vec<Vec<String>>> {
    const MAX_CELLS: usize = 3000;

    let contents = open_contents(source, options).ok()?;
    let mut rows = match contents.kind {
        Kind::Sheet(markup) if !markup.rows.is_empty() || !markup.columns.is_empty() => {
            return None;
        }
        Kind::Sheet(_) | Kind::Delimited(_) => Vec::new(),
        // The header takes a line, so the rows would have other numbers.
        _ if !options.skip_lines.is_empty() => return None,
        Kind::Records { names, .. } => vec![names],
        Kind::Map => vec![vec!["name".to_owned(), "value".to_owned()]],
    };
    let mut width = 1;
    let is_whole = read_while(contents.chunks, |record| {
        width = width.max(record.width());
        if (record.line() as usize).saturating_mul(width) > MAX_CELLS {
            return false;
        }
        let row = Row::of(record);
        rows.resize(rows.len().max(row.line as usize - 1), Vec::new());
        rows.push(row.cells().map(|cell| cell.text.replace(['\r', '\n'], " ")).collect());
        row.cells().all(|cell| !cell.is_undecoded)
    });
    while rows.last().is_some_and(|row| row.iter().all(String::is_empty)) {
        rows.pop();
    }
    is_whole.then_some(rows)
}

/// Returns whether the end was reached, with no error.
fn read_while(chunks: Chunks, mut visit: impl FnMut(Record) -> bool) -> bool {
    let mut goes_on = true;
    for chunk in chunks {
        let decoded = chunk.and_then(|chunk| {
            chunk.decode(Wanted::All, &mut |batch| {
                goes_on = (0..batch.rows()).all(|index| visit(batch.row(index)));
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        if decoded.is_err() || !goes_on {
            return false;
        }
    }
    true
}
