//! CSV that a spreadsheet can open without running anything.

use std::io::{self, Write};

use crate::cli::document::{Cell, Table};
use crate::cli::text::printable;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(in crate::cli) fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut columns = Vec::new();
    for column in &table.columns {
        if let Some(key) = &column.key {
            columns.push((key, &column.cell));
        }
    }
    let place = |key: &str| table.key_order.iter().position(|&leading| leading == key);
    columns.sort_by_key(|(key, _)| place(key).unwrap_or(usize::MAX));

    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(columns.iter().map(|(key, _)| defused(key))).map_err(io_error)?;
    for row in table.listed_rows() {
        let fields = columns.iter().map(|(_, cell)| field(cell(row)));
        writer.write_record(fields).map_err(io_error)?;
    }
    writer.flush()
}

/// The conversion that the crate offers would hide a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn defused(text: &str) -> String {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(FORMULA_SIGNS);
    if is_formula { format!("'{text}") } else { text.into() }
}

fn field(cell: Cell) -> String {
    match cell {
        Cell::Text(text) | Cell::Names(text) => defused(&text),
        Cell::Exact(number) => number.into(),
        Cell::Count(digits) => digits.to_owned(),
        // The fewest digits that read back as the same double.
        Cell::Share(real) | Cell::Deviation(real) | Cell::Real(real) => format!("{real:?}"),
        Cell::Absent => String::new(),
    }
}
