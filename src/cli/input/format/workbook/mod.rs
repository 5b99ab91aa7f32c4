//! Rows from an .xlsx, .xls or .ods workbook. calamine reads the values, and [`markup`] what it
//! leaves out.

mod cells;
mod markup;

use std::collections::VecDeque;
use std::io::Cursor;

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};

pub(crate) use self::markup::Markup;
use self::markup::{Archive, Place};
use super::Rows;
use crate::cli::failure::Outcome;
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::Source;
use crate::error::quoted;

/// A zip archive, and the compound file of an .xls or of any workbook with a password.
const ZIP: &[u8] = b"PK\x03\x04";
pub(super) const SIGNATURES: [&[u8]; 2] = [ZIP, b"\xd0\xcf\x11\xe0"];

/// The limits on one sheet. Empty cells count up to the last that is filled in their row.
const MOST_CELLS: u64 = 20_000_000;
const MOST_TEXT_BYTES: u64 = 256 << 20;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
pub(super) struct Sheet {
    rows: VecDeque<Row>,
    markup: Markup,
    cells: u64,
    text_bytes: u64,
}

impl Sheet {
    /// Opens the sheet named, or else the only visible one that holds numbers.
    pub fn open(source: Source, wanted: Option<&str>) -> Outcome<Self> {
        let (origin, bytes) = (source.origin.clone(), source.read_whole()?);
        let unreadable =
            |error| origin.wrong(format_args!("cannot be read as a workbook: {error}"));
        let (mut book, mut archive) = open(&bytes).map_err(unreadable)?;

        let (all, mut found) = (book.sheets_metadata().to_vec(), Vec::new());
        for sheet in all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let named = wanted.map(|name| name.to_lowercase() == sheet.name.to_lowercase());
            if named.unwrap_or(sheet.visible == SheetVisible::Visible) && found.len() < 2 {
                let read =
                    Self::load(&mut book, archive.as_mut(), &sheet.name).map_err(unreadable)?;
                let is_table =
                    all.len() == 1 || named.is_some() || read.rows.iter().any(Row::has_number);
                found.extend(is_table.then_some((&sheet.name, read)));
            }
        }
        let Ok([(name, sheet)]) = <[_; 1]>::try_from(found) else {
            let names: Vec<_> = all.iter().map(|sheet| quoted(&sheet.name)).collect();
            return Err(origin.wrong(format_args!(
                "choose one of the sheets {} with --sheet",
                names.join(", ")
            )));
        };
        if all.len() > 1 {
            origin.note(format_args!("reading the sheet {}", quoted(name)));
        }
        if archive.is_none() {
            origin.note("in an .xls, hidden rows are read like any other, and 31% is read as 0.31");
        }
        Ok(sheet)
    }

    fn load(book: &mut Book, archive: Option<&mut Archive>, name: &str) -> Fallible<Self> {
        let mut markup =
            archive.map(|archive| archive.markup(name)).transpose()?.unwrap_or_default();
        let mut sheet = Self::default();
        if let Sheets::Xlsx(book) = book {
            let mut reader = book.worksheet_cells_reader(name)?;
            let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
            let percent: Vec<bool> = formats
                .map(|format| format.is_some_and(|f| cells::is_percent(&f.format_code)))
                .collect();
            while let Some((cell, style)) = reader.next_cell_with_style_id()? {
                let value = Data::from(cell.get_value().clone());
                sheet.push(
                    cell.get_position(),
                    value,
                    percent.get(style) == Some(&true),
                    &markup,
                )?;
            }
        } else {
            let range = book.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.cells() {
                let place = (top + row as u32, left + column as u32);
                sheet.push(place, value.clone(), markup.percentages.contains(&place), &markup)?;
            }
        }
        if let Sheets::Xls(book) = book {
            let merged = book.merge_cells_by_sheet_name(name)?;
            markup.merged.extend(merged.iter().map(|area| (area.start, area.end)));
        }
        // A cell with no saved result may lie outside what calamine gives.
        if let Some((row, _)) = markup
            .uncalculated
            .last()
            .filter(|(row, _)| sheet.rows.back().is_none_or(|last| last.line <= u64::from(*row)))
        {
            return Err(format!(
                "line {} has a formula with no saved result; recalculate it and save it",
                row + 1
            )
            .into());
        }
        Ok(Self { markup, ..sheet })
    }

    /// Adds a cell. They come row by row, from left to right.
    fn push(
        &mut self,
        place: Place,
        value: Data,
        is_percent: bool,
        markup: &Markup,
    ) -> Fallible<()> {
        let (line, column) = (u64::from(place.0) + 1, place.1 as usize);
        let (text, stored) = match markup.uncalculated.contains(&place) {
            true => (String::new(), Stored::Uncalculated),
            false => cells::typed(value, is_percent),
        };
        if text.trim().is_empty() && stored != Stored::Uncalculated {
            return Ok(());
        }
        let (last_line, last_len) = self.rows.back().map_or((0, 0), |last| (last.line, last.len()));
        if (line, column) < (last_line, last_len) {
            return Err("its cells are out of order; open it and save it again".into());
        } else if line > last_line {
            let mut row = Row::default();
            (row.line, row.after_gap) = (line, line > last_line + 1);
            self.rows.push_back(row);
        }
        let row = self.rows.back_mut().expect("the row has been added");
        self.cells += (column + 1 - row.len()) as u64;
        self.text_bytes += text.len() as u64;
        check_size(self.cells, self.text_bytes)?;
        (row.len()..column).for_each(|_| row.push("", Stored::Text));
        row.push(&text, stored);
        Ok(())
    }
}

fn check_size(cells: u64, text_bytes: u64) -> Fallible<()> {
    let limit = "a sheet is past the limit of 20 million cells and 256 MiB of text; save it as CSV";
    if cells > MOST_CELLS || text_bytes > MOST_TEXT_BYTES { Err(limit.into()) } else { Ok(()) }
}

fn open(bytes: &[u8]) -> Fallible<(Book<'_>, Option<Archive<'_>>)> {
    if !bytes.starts_with(ZIP) {
        // An .xlsx with a password is such a file too, and only its own reader can tell.
        if let Err(locked @ calamine::XlsxError::Password) = Xlsx::new(Cursor::new(bytes)) {
            return Err(format!("{locked}; save a copy without the password").into());
        }
        return Ok((Sheets::Xls(Xls::new(Cursor::new(bytes))?), None));
    }
    let archive = Archive::open(bytes)?;
    let book = match archive.is_ods() {
        true => Sheets::Ods(Ods::new(Cursor::new(bytes))?),
        false => Sheets::Xlsx(Xlsx::new(Cursor::new(bytes))?),
    };
    Ok((book, Some(archive)))
}

impl Rows for Sheet {
    fn markup(&self) -> Option<&Markup> {
        Some(&self.markup)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        Ok(self.rows.pop_front().map(|next| *row = next).is_some())
    }
}
