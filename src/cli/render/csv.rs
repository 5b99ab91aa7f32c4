//! CSV that a spreadsheet can open without running anything.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::budget::Workers;
use crate::cli::document::{Cell, Table};
use crate::cli::number::Number;
use crate::cli::text::printable;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Each thread formats this many rows at a time.
const PIECE_ROWS: usize = 1 << 13;

pub(in crate::cli) fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut columns = Vec::new();
    for column in &table.columns {
        if let Some(key) = &column.key {
            columns.push((key, &column.cell));
        }
    }
    let place = |key: &str| table.key_order.iter().position(|&leading| leading == key);
    columns.sort_by_key(|(key, _)| place(key).unwrap_or(usize::MAX));

    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(columns.iter().map(|(key, _)| defused(key).into_owned()))?;
    out.write_all(&text_of(header))?;

    let piece = |rows: &[usize]| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut record = csv::ByteRecord::new();
        for &row in rows {
            record.clear();
            for (_, cell) in &columns {
                add_field(cell(row), &mut record);
            }
            writer.write_byte_record(&record).expect("every row has every column");
        }
        Ok(text_of(writer))
    };
    let workers = Workers::on_every_core();
    for rows in Vec::from_iter(table.listed_rows()).chunks(4 * workers.threads * PIECE_ROWS) {
        for text in workers.map(rows.chunks(PIECE_ROWS), piece).map_err(io::Error::other)? {
            out.write_all(&text)?;
        }
    }
    Ok(())
}

fn text_of(writer: csv::Writer<Vec<u8>>) -> Vec<u8> {
    writer.into_inner().expect("writing to memory does not fail")
}

fn defused(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(FORMULA_SIGNS);
    if is_formula { format!("'{text}").into() } else { text }
}

fn add_field(cell: Cell, record: &mut csv::ByteRecord) {
    let mut add = |text: &str| record.push_field(text.as_bytes());
    match cell {
        Cell::Text(text) | Cell::Names(text) => add(&defused(&text)),
        Cell::Exact(number) => add(&number),
        Cell::Count(digits) => add(digits),
        Cell::Number(Number::Integer(integer)) => add(itoa::Buffer::new().format(integer)),
        Cell::Number(number) => add(&number.to_string()),
        // Both give the fewest digits that read back as the same double. `ryu` is three times as
        // fast, but in this range it writes no exponent.
        Cell::Share(real) | Cell::Deviation(real) | Cell::Real(real) => match real.abs() {
            1e-5..1e-4 => add(&format!("{real:?}")),
            _ => add(ryu::Buffer::new().format(real)),
        },
        Cell::Absent => add(""),
    }
}
