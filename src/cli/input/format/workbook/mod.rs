//! Rows from an .xlsx, .xlsb, .xls or .ods workbook. calamine reads the values, and [`xlsx`],
//! [`xlsb`] and [`ods`] the [`Markup`] that it leaves out.

mod archive;
mod cells;
mod markup;
mod ods;
mod ods_styles;
mod percent;
mod xlsb;
mod xlsx;

use std::collections::{HashMap, VecDeque};
use std::io::Cursor;

use calamine::{Data, Ods, Range, Reader, SheetType, SheetVisible, Xls, Xlsb, Xlsx};

use self::archive::Archive;
pub(crate) use self::markup::Markup;
use self::markup::{Area, Place};
use self::percent::NumberFormat;
use super::{Rows, panics};
use crate::cli::input::row::{Row, Stored};
use crate::cli::input::source::Source;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

const ZIP: &[u8] = b"PK\x03\x04";
/// How an .xls starts, and any workbook with a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
pub(super) const SIGNATURES: [&[u8]; 2] = [ZIP, COMPOUND_FILE];

/// The limits on one sheet. Empty cells count up to the last that is filled in their row.
const MOST_CELLS: u64 = 20_000_000;
const MOST_TEXT_BYTES: u64 = 256 << 20;

type Bytes<'a> = Cursor<&'a [u8]>;
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// calamine's reader, and where the markup comes from.
enum Book<'a> {
    Xls(Box<Xls<Bytes<'a>>>),
    /// With the path of the main part.
    Xlsx(Box<Xlsx<Bytes<'a>>>, Archive<'a>, String),
    Xlsb(Box<Xlsb<Bytes<'a>>>, Archive<'a>, String),
    Ods(Box<Ods<Bytes<'a>>>, HashMap<String, Markup>),
}

impl<'a> Book<'a> {
    fn open(bytes: &'a [u8]) -> Fallible<Self> {
        if !bytes.starts_with(ZIP) {
            // Only the reader of .xlsx can tell that this is one with a password.
            if let Err(locked @ calamine::XlsxError::Password) = Xlsx::new(Cursor::new(bytes)) {
                return Err(format!("{locked}; save a copy without the password").into());
            }
            return Ok(Self::Xls(Box::new(Xls::new(Cursor::new(bytes))?)));
        }

        let mut archive = Archive::open(bytes)?;
        if let Some(content) = archive.part_at("content.xml") {
            let markups = ods::markups(&mut archive, content)?;
            return Ok(Self::Ods(Box::new(Ods::new(Cursor::new(bytes))?), markups));
        }
        match archive.main_part()? {
            Some(main) if main.to_lowercase().ends_with(".bin") => {
                xlsb::check_lengths(&mut archive, &main)?;
                Ok(Self::Xlsb(Box::new(Xlsb::new(Cursor::new(bytes))?), archive, main))
            }
            Some(main) if xlsx::is_workbook(&mut archive, &main)? => {
                Ok(Self::Xlsx(Box::new(Xlsx::new(Cursor::new(bytes))?), archive, main))
            }
            _ => {
                let cause = "it is a zip archive, but no .xlsx, .xlsb or .ods; save it as one of \
                    those, or unpack it in a pipe: unzip -p FILE | reckon ...";
                Err(cause.into())
            }
        }
    }

    fn sheets(&self) -> &[calamine::Sheet] {
        match self {
            Self::Xls(reader) => reader.sheets_metadata(),
            Self::Xlsx(reader, ..) => reader.sheets_metadata(),
            Self::Xlsb(reader, ..) => reader.sheets_metadata(),
            Self::Ods(reader, _) => reader.sheets_metadata(),
        }
    }

    fn load(&mut self, name: &str) -> Fallible<Sheet> {
        let mut sheet = Sheet::default();
        match self {
            Self::Xls(reader) => {
                sheet.push_range(&reader.worksheet_range(name)?)?;
                for area in reader.merge_cells_by_sheet_name(name)?.iter() {
                    sheet
                        .markup
                        .merged
                        .push(Area { first: area.start.into(), last: area.end.into() });
                }
            }
            Self::Xlsx(reader, archive, main) => {
                sheet.markup = xlsx::markup(archive, main, name)?;
                sheet.push_xlsx_cells(reader, name)?;
            }
            Self::Xlsb(reader, archive, main) => {
                let details = xlsb::SheetDetails::read(archive, main, name)?;
                sheet.push_xlsb_cells(reader, name, &details)?;
                sheet.markup = details.markup;
            }
            Self::Ods(reader, markups) => {
                sheet.markup = markups.remove(name).unwrap_or_default();
                sheet.push_range(&reader.worksheet_range(name)?)?;
            }
        }

        // A cell with no saved result may lie below all that calamine gives.
        if let Some(line) = sheet.markup.uncalculated.last().map(|place| place.line())
            && sheet.rows.back().is_none_or(|last| last.line < line)
        {
            let cause = format!(
                "line {line} has a formula with no saved result; recalculate it and save it"
            );
            return Err(cause.into());
        }
        Ok(sheet)
    }
}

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
        let origin = source.origin.clone();
        let bytes = source.read_whole()?;
        let unreadable = |error| {
            origin.wrong(Code::DamagedFile, format_args!("cannot be read as a workbook: {error}"))
        };
        let mut book = guarded(|| Book::open(&bytes)).map_err(unreadable)?;
        let all = book.sheets().to_vec();

        let mut found = None;
        for entry in all.iter().filter(|entry| is_candidate(entry, wanted)) {
            let sheet = guarded(|| book.load(&entry.name)).map_err(unreadable)?;
            let is_table =
                all.len() == 1 || wanted.is_some() || sheet.rows.iter().any(Row::has_number);
            if !is_table {
                continue;
            }
            if found.is_some() {
                return Err(
                    origin.refuse(ask_for_sheet("several sheets could hold the table", &all))
                );
            }
            found = Some((&entry.name, sheet));
        }

        let Some((name, sheet)) = found else {
            let cause = match wanted {
                Some(wanted) => format!("has no sheet {}", quoted(wanted)),
                None => "no visible sheet holds numbers".to_owned(),
            };
            return Err(origin.refuse(ask_for_sheet(&cause, &all)));
        };
        if all.len() > 1 {
            origin.note(Code::ReadAs, format_args!("reading the sheet {}", quoted(name)));
        }
        if matches!(book, Book::Xls(_)) {
            origin.note(
                Code::ReadAs,
                "in an .xls, hidden rows are read like any other, and 31% is read as 0.31",
            );
        }
        Ok(sheet)
    }

    /// An .xlsx is read a cell at a time, since only so does calamine give each cell's style.
    fn push_xlsx_cells(&mut self, book: &mut Xlsx<Bytes>, name: &str) -> Fallible<()> {
        let mut reader = book.worksheet_cells_reader(name)?;
        let mut formats = Vec::new();
        for style in reader.styles() {
            let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
            formats.push(NumberFormat::from_code(code));
        }

        while let Some((cell, style)) = reader.next_cell_with_style_id()? {
            let value = Data::from(cell.get_value().clone());
            let is_percent = cells::is_percent(&value, formats.get(style));
            let place = Place::from(cell.get_position());
            if formats.get(style).is_some_and(|format| format.shows_cents) {
                self.markup.columns_with_cents.insert(place.column);
            }
            self.push(place, value, is_percent)?;
        }
        Ok(())
    }

    fn push_xlsb_cells(
        &mut self,
        book: &mut Xlsb<Bytes>,
        name: &str,
        details: &xlsb::SheetDetails,
    ) -> Fallible<()> {
        let mut reader = book.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell()? {
            let place = cell.get_position().into();
            let value = Data::from(cell.get_value().clone());
            let is_percent = cells::is_percent(&value, details.format_at(place));
            self.push(place, value, is_percent)?;
        }
        Ok(())
    }

    fn push_range(&mut self, range: &Range<Data>) -> Fallible<()> {
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.cells() {
            let place = Place { row: top + row as u32, column: left + column as u32 };
            self.push(place, value.clone(), self.markup.percentages.contains(&place))?;
        }
        Ok(())
    }

    /// Adds a cell. They come row by row, from left to right.
    fn push(&mut self, place: Place, value: Data, is_percent: bool) -> Fallible<()> {
        let (text, stored) = if self.markup.uncalculated.contains(&place) {
            (String::new(), Stored::Uncalculated)
        } else {
            cells::typed(value, is_percent)
        };
        if text.trim().is_empty() && stored != Stored::Uncalculated {
            return Ok(());
        }

        let line = place.line();
        let column = place.column as usize;
        let last_line = self.rows.back().map_or(0, |last| last.line);
        if line > last_line {
            let mut row = Row::on_line(line);
            row.after_gap = line > last_line + 1;
            self.rows.push_back(row);
        }
        let row = match self.rows.back_mut() {
            Some(row) if row.line == line && row.len() <= column => row,
            _ => return Err("its cells are out of order; open it and save it again".into()),
        };

        self.cells += (column + 1 - row.len()) as u64;
        self.text_bytes += text.len() as u64;
        check_size(self.cells, self.text_bytes)?;

        while row.len() < column {
            row.push("", Stored::Text);
        }
        row.push(&text, stored);
        Ok(())
    }
}

impl Rows for Sheet {
    fn markup(&self) -> Option<&Markup> {
        Some(&self.markup)
    }

    fn read(&mut self, row: &mut Row) -> Outcome<bool> {
        let Some(next) = self.rows.pop_front() else { return Ok(false) };
        *row = next;
        Ok(true)
    }
}

/// calamine panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    panics::caught(read).unwrap_or_else(|| Err("it is damaged".into()))
}

fn is_candidate(sheet: &calamine::Sheet, wanted: Option<&str>) -> bool {
    let is_meant = match wanted {
        Some(name) => name.to_lowercase() == sheet.name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    };
    is_meant && sheet.typ == SheetType::WorkSheet
}

fn ask_for_sheet(cause: &str, sheets: &[calamine::Sheet]) -> Message {
    let mut error = Message::error(Code::WhichSheet, cause);
    for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        error = error.suggest(Suggestion::set(Opt::Sheet, &sheet.name));
    }
    error
}

fn check_size(cells: u64, text_bytes: u64) -> Fallible<()> {
    if cells > MOST_CELLS || text_bytes > MOST_TEXT_BYTES {
        let cause =
            "a sheet is past the limit of 20 million cells and 256 MiB of text; save it as CSV";
        return Err(cause.into());
    }
    Ok(())
}
