//! Rows from an .xlsx workbook.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::Rows;
use crate::cli::failure::Outcome;
use crate::cli::input::row::{self, Row, Stored};
use crate::cli::input::source::Source;
use crate::error::quoted;

/// A workbook is a zip archive.
pub(crate) const SIGNATURE: &[u8] = b"PK\x03\x04";

/// The last column that a spreadsheet has.
const MOST_COLUMNS: u32 = 1 << 14;

/// The row and column, counted from 0, and the text.
type Cell = ((u32, u32), (String, Stored));

pub(crate) struct Sheet {
    cells: std::iter::Peekable<std::vec::IntoIter<Cell>>,
    last_line: u64,
}

impl Sheet {
    /// Opens the sheet named, or else the only visible one that holds numbers.
    pub fn open(mut source: Source, wanted: Option<&str>) -> Outcome<Self> {
        let origin = &source.origin;
        let unreadable = |error: XlsxError| {
            origin.wrong(format_args!("is not a readable .xlsx workbook: {error}"))
        };
        let mut bytes = Vec::new();
        source.bytes.read_to_end(&mut bytes).map_err(|error| origin.wrong(error))?;
        let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;

        let (all, mut found) = (book.sheets_metadata().to_vec(), Vec::new());
        for sheet in all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let named = wanted.map(|name| name.to_lowercase() == sheet.name.to_lowercase());
            if named.unwrap_or(sheet.visible == SheetVisible::Visible) {
                found.push((&sheet.name, cells(&mut book, &sheet.name).map_err(unreadable)?));
            }
        }
        if found.len() > 1 {
            found.retain(|(_, cells)| {
                cells
                    .iter()
                    .any(|(_, (text, stored))| row::Cell { text, stored: *stored }.is_number())
            });
        }
        let Ok([(name, cells)]) = <[_; 1]>::try_from(found) else {
            let names: Vec<_> = all.iter().map(|sheet| quoted(&sheet.name)).collect();
            return Err(origin.wrong(format_args!(
                "choose one of the sheets {} with --sheet",
                names.join(", ")
            )));
        };
        if all.len() > 1 {
            origin.note(format_args!("reading the sheet {}", quoted(name)));
        }
        Ok(Self { cells: cells.into_iter().peekable(), last_line: 0 })
    }
}

impl Rows for Sheet {
    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let Some(&((number, _), _)) = self.cells.peek() else { return Ok(false) };
        row.clear();
        while let Some(((_, column), (text, stored))) =
            self.cells.next_if(|((other, _), _)| *other == number)
        {
            (row.len()..column as usize).for_each(|_| row.push("", Stored::Text));
            row.push(&text, stored);
        }
        row.line = u64::from(number) + 1;
        row.after_gap = row.line > std::mem::replace(&mut self.last_line, row.line) + 1;
        Ok(true)
    }
}

fn cells(book: &mut Xlsx<Cursor<Vec<u8>>>, sheet: &str) -> Result<Vec<Cell>, XlsxError> {
    let mut reader = book.worksheet_cells_reader(sheet)?;
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let percent: Vec<bool> =
        formats.map(|format| format.is_some_and(|f| is_percent(&f.format_code))).collect();
    let mut cells = Vec::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let is_percent = percent.get(style) == Some(&true);
        let text = match cell.get_value() {
            &DataRef::Int(number) => (shown(number as f64, is_percent), Stored::Number),
            &DataRef::Float(number) => (shown(number, is_percent), Stored::Number),
            // A date is held as a count of days, which must not pass for a number.
            DataRef::DateTime(date) => (written(date), Stored::Date),
            other => (calamine::Data::from(other.clone()).to_string(), Stored::Text),
        };
        if !text.0.trim().is_empty() && cell.get_position().1 < MOST_COLUMNS {
            cells.push((cell.get_position(), text));
        }
    }
    cells.sort_by_key(|&(position, _)| position);
    Ok(cells)
}

/// Whether a number format multiplies by 100. A sign that is quoted, escaped, or that follows
/// `_` or `*` as padding, does not (ECMA-376, 18.8.31).
fn is_percent(format: &str) -> bool {
    let mut rest = format.chars();
    while let Some(c) = rest.next() {
        match c {
            '%' => return true,
            '\\' | '_' | '*' => _ = rest.next(),
            '"' => _ = rest.find(|&c| c == '"'),
            '[' => _ = rest.find(|&c| c == ']'),
            _ => {}
        }
    }
    false
}

fn written(date: &calamine::ExcelDateTime) -> String {
    match date.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, h, m, s, _) => {
            format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}")
        }
    }
}

/// A number as the formula bar shows it: to 15 significant digits, and 0.31 as 31% if so formatted.
fn shown(number: f64, is_percent: bool) -> String {
    let (number, sign) = if is_percent { (number * 100.0, "%") } else { (number, "") };
    let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    let rounded =
        if is_whole { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    format!("{rounded}{sign}")
}
