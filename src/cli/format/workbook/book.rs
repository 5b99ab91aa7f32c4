//! calamine's reader for each kind of workbook, with the source of the details that it leaves out.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{Data, Ods, Range, Reader, Xls, XlsError, XlsOptions, Xlsb, Xlsx, XlsxError};

use super::archive::{Archive, damaged};
use super::details::{Area, Details, Place};
use super::number_format::NumberFormat;
use super::sheet::Sheet;
use super::{ods, xls, xlsb, xlsx};
use crate::cli::format::memory::Memory;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
/// How an .xls starts, and any workbook with a password.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// calamine holds every sheet of an .xls as a full rectangle, and copies the one that is read.
const XLS_CELL_BYTES: usize = 2 * size_of::<Data>();

type Bytes<'a> = Cursor<&'a [u8]>;

pub(super) enum Book<'a> {
    Xls(Box<Xls<Bytes<'a>>>, xls::Stream),
    /// With the format of each style, once a sheet has been read.
    Xlsx(Box<Xlsx<Bytes<'a>>>, xlsx::Parts<'a>, Vec<NumberFormat>),
    Xlsb(Box<Xlsb<Bytes<'a>>>, xlsb::Parts<'a>),
    Ods(Box<Ods<Bytes<'a>>>, HashMap<String, Details>),
}

impl<'a> Book<'a> {
    pub fn open(bytes: &'a [u8], memory: &Memory) -> Outcome<Self> {
        let cursor = Cursor::new(bytes);
        if !bytes.starts_with(ZIP) {
            return Self::open_xls(bytes, memory);
        }
        let mut archive = Archive::open(bytes, memory)?;
        if let Some(content) = archive.part_at("content.xml") {
            let details = ods::details(&mut archive, content, memory)?;
            return Ok(Self::Ods(Box::new(Ods::new(cursor).map_err(damaged)?), details));
        }
        match archive.main_part()? {
            Some(main) if main.to_lowercase().ends_with(".bin") => {
                let parts = xlsb::Parts::open(archive, &main)?;
                Ok(Self::Xlsb(Box::new(Xlsb::new(cursor).map_err(damaged)?), parts))
            }
            Some(main) if xlsx::is_workbook(&mut archive, &main)? => {
                let parts = xlsx::Parts::open(archive, &main)?;
                Ok(Self::Xlsx(Box::new(Xlsx::new(cursor).map_err(damaged)?), parts, Vec::new()))
            }
            _ => {
                let text = "it is a zip archive, but not an .xlsx, .xlsb or .ods";
                let unzip = Suggestion::run("unzip -p FILE | reckon ...").to("read a table in it");
                Err(Message::error(Code::UnsupportedFormat, text).suggest(unzip).into())
            }
        }
    }

    fn open_xls(bytes: &'a [u8], memory: &Memory) -> Outcome<Self> {
        // Only the reader of .xlsx can tell that this is one with a password.
        if let Err(XlsxError::Password) = Xlsx::new(Cursor::new(bytes)) {
            let text = "the workbook has a password; save a copy without it";
            return Err(Failure::input(Code::UnsupportedFormat, text));
        }
        // A filled cell takes about ten bytes of the file, which leaves room for many empty ones.
        let max_cells = bytes.len().clamp(1 << 20, 1 << 22);
        memory.charge((max_cells * XLS_CELL_BYTES) as u64)?;
        let mut options = XlsOptions::default();
        options.max_cells = max_cells;
        match Xls::new_with_options(Cursor::new(bytes), options) {
            Ok(reader) => Ok(Self::Xls(Box::new(reader), xls::Stream::open(bytes, memory)?)),
            Err(XlsError::CellLimitExceeded { .. }) => {
                let text = format!("it is past the limit of {max_cells} cells; save it as .xlsx");
                Err(Failure::input(Code::TooLarge, text))
            }
            Err(error) => Err(damaged(error)),
        }
    }

    pub fn sheets(&self) -> &[calamine::Sheet] {
        match self {
            Self::Xls(reader, _) => reader.sheets_metadata(),
            Self::Xlsx(reader, ..) => reader.sheets_metadata(),
            Self::Xlsb(reader, _) => reader.sheets_metadata(),
            Self::Ods(reader, _) => reader.sheets_metadata(),
        }
    }

    pub fn load(&mut self, name: &str, memory: Memory) -> Outcome<Sheet> {
        memory.check_cancelled()?;
        let mut sheet = Sheet::new(memory.clone());
        let details = match self {
            Self::Xls(reader, stream) => {
                let position = reader.sheets_metadata().iter().position(|it| it.name == name);
                let mut details = stream.details(position.unwrap_or_default(), &memory)?;
                for area in reader.merge_cells_by_sheet_name(name).map_err(damaged)? {
                    details.merged.push(Area { first: area.start.into(), last: area.end.into() });
                }
                push_range(&mut sheet, &reader.worksheet_range(name).map_err(damaged)?, &details)?;
                details
            }
            Self::Xlsx(reader, parts, formats) => {
                let details = parts.details(name, &memory)?;
                let mut cells = reader.worksheet_cells_reader(name).map_err(damaged)?;
                for style in cells.styles().iter().skip(formats.len()) {
                    let code = style.number_format.as_ref().map_or("", |code| &code.format_code);
                    formats.push(NumberFormat::from_code(code));
                }
                while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
                    let value = Data::from(cell.get_value().clone());
                    sheet.push(cell.get_position().into(), &value, formats.get(style))?;
                }
                details
            }
            Self::Xlsb(reader, parts) => {
                let details = parts.details(name, &memory)?;
                let mut cells = reader.worksheet_cells_reader(name).map_err(damaged)?;
                while let Some(cell) = cells.next_cell().map_err(damaged)? {
                    let place = cell.get_position().into();
                    let value = Data::from(cell.get_value().clone());
                    sheet.push(place, &value, details.format_at(place))?;
                }
                details
            }
            Self::Ods(reader, all_details) => {
                let details = all_details.remove(name).unwrap_or_default();
                push_range(&mut sheet, &reader.worksheet_range(name).map_err(damaged)?, &details)?;
                details
            }
        };
        sheet.apply(details)?;
        Ok(sheet)
    }
}

fn push_range(sheet: &mut Sheet, range: &Range<Data>, details: &Details) -> Outcome<()> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        let place = Place { row: top + row as u32, column: left + column as u32 };
        sheet.push(place, value, details.format_at(place))?;
    }
    Ok(())
}
