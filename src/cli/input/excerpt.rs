//! Some rows of a table as they stand, to show beside a doubt about them.

use std::collections::BTreeMap;

use super::row::Row;
use super::{Source, format};
use crate::cli::options::Options;
use crate::cli::text::fitted;

const MOST_CELLS: usize = 20;
const WIDEST_CELL: usize = 60;

/// The cells of the rows on these lines, as far as the table can be read.
pub(crate) fn rows_on(
    lines: &[u64],
    source: Source,
    options: &Options,
) -> BTreeMap<u64, Vec<String>> {
    let mut found = BTreeMap::new();
    let Ok(mut rows) = format::open(source, options, &[]) else { return found };
    let last_line = lines.iter().copied().max().unwrap_or(0);
    let mut row = Row::default();
    while row.line < last_line && matches!(rows.read(&mut row), Ok(true)) {
        if lines.contains(&row.line) {
            let cells = row.cells().take(MOST_CELLS).map(|cell| fitted(cell.text, WIDEST_CELL));
            found.insert(row.line, cells.collect());
        }
    }
    found
}
