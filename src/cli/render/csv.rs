//! CSV that a spreadsheet can open without running anything.

use std::io::{self, Write};

use crate::cli::document::{Cell, Table};
use crate::cli::text::printable;

pub(super) fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    // The conversion that the crate offers would hide a closed pipe.
    let cause = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);

    let mut columns: Vec<_> =
        table.columns.iter().filter(|column| !column.key.is_empty()).collect();

    columns.sort_by_key(|column| {
        table.key_order.split_whitespace().position(|key| key == column.key).unwrap_or(usize::MAX)
    });
    writer.write_record(columns.iter().map(|column| &column.key)).map_err(cause)?;
    for row in 0..table.rows {
        writer
            .write_record(columns.iter().map(|column| field((column.cell)(row))))
            .map_err(cause)?;
    }
    writer.flush()
}

fn field(cell: Cell) -> String {
    match cell {
        // What would be taken for a formula gets an apostrophe before it.
        Cell::Text(text) | Cell::Names(text) => {
            let (text, signs) = (printable(&text), ['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if text.trim_start().starts_with(signs) { format!("'{text}") } else { text.into() }
        }
        Cell::Exact(number) => number.into(),
        Cell::Count(digits) => digits.to_owned(),
        // The fewest digits that read back as the same double.
        Cell::Share(real) | Cell::Deviation(real) | Cell::Real(real) => {
            real.map(|real| format!("{real:?}")).unwrap_or_default()
        }
    }
}
