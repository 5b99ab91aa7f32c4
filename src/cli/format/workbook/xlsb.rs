//! The details of the sheets in an .xlsb, whose parts are series of binary records ([MS-XLSB], 2.1.4).

use std::collections::HashMap;
use std::rc::Rc;

use super::archive::{Archive, damaged};
use super::details::{Area, DETAIL_BYTES, Details, Place};
use super::number_format::{self, NumberFormat};
use super::record::{Record, cut_short};
use crate::cli::format::memory::Memory;
use crate::cli::message::Outcome;

/// The types of record that are read here ([MS-XLSB], 2.3.2).
const ROW: u32 = 0;
const FIRST_CELL: u32 = 1;
const LAST_CELL: u32 = 11;
/// A short cell has no column, and follows the cell before it.
const FIRST_SHORT_CELL: u32 = 12;
const LAST_SHORT_CELL: u32 = 18;
const FORMAT_CODE: u32 = 44;
const STYLE: u32 = 47;
const COLUMNS: u32 = 60;
const SHEET: u32 = 156;
const MERGED_CELLS: u32 = 176;
const CELL_STYLES_START: u32 = 617;
const CELL_STYLES_END: u32 = 618;

const ROW_IS_HIDDEN: u16 = 1 << 12;
const COLUMNS_ARE_HIDDEN: u16 = 1;

/// The low bits of a cell's field of flags, which are the index of its style.
const STYLE_BITS: u32 = 0x00ff_ffff;

pub(super) struct Parts<'a> {
    archive: Archive<'a>,
    /// The path of each sheet, by its name.
    sheets: HashMap<String, String>,
    /// By style. There is none for General.
    formats: Vec<Option<Rc<NumberFormat>>>,
}

impl<'a> Parts<'a> {
    /// `workbook` is the path of the main part.
    pub fn open(mut archive: Archive<'a>, workbook: &str) -> Outcome<Self> {
        // calamine makes room for a record before it knows that the part holds so much.
        if let Ok(strings) = archive.part_ending("sharedStrings.bin") {
            walk(&mut archive, strings, |_, _| Ok(()))?;
        }
        let sheets = sheet_paths(&mut archive, workbook)?;
        let formats = formats(&mut archive)?;
        Ok(Self { archive, sheets, formats })
    }

    pub fn details(&mut self, sheet: &str, memory: &Memory) -> Outcome<Details> {
        let path = self.sheets.get(sheet).ok_or_else(|| damaged("a sheet has no part"))?;
        let part = self.archive.part_ending(path)?;
        let mut details = Details::default();
        // Records the format of the cell at `place`, and moves on to the next column.
        let mut add_cell = |place: &mut Place, flags: u32| {
            if let Some(Some(format)) = self.formats.get((flags & STYLE_BITS) as usize) {
                details.formats.insert(*place, format.clone());
            }
            place.column = place.column.saturating_add(1);
        };

        let mut place = Place::default();
        walk(&mut self.archive, part, |kind, record| {
            memory.charge(DETAIL_BYTES)?;
            match kind {
                ROW => {
                    place = Place { row: record.u32_at(0)?, column: 0 };
                    if record.u16_at(10)? & ROW_IS_HIDDEN != 0 {
                        details.markup.rows.push(place.row..place.row.saturating_add(1));
                    }
                }
                FIRST_CELL..=LAST_CELL => {
                    place.column = record.u32_at(0)?;
                    add_cell(&mut place, record.u32_at(4)?);
                }
                FIRST_SHORT_CELL..=LAST_SHORT_CELL => add_cell(&mut place, record.u32_at(0)?),
                COLUMNS if record.u16_at(16)? & COLUMNS_ARE_HIDDEN != 0 => {
                    let columns = record.u32_at(0)?..record.u32_at(4)?.saturating_add(1);
                    details.markup.columns.push(columns);
                }
                MERGED_CELLS => {
                    let first = Place { row: record.u32_at(0)?, column: record.u32_at(8)? };
                    let last = Place { row: record.u32_at(4)?, column: record.u32_at(12)? };
                    details.merged.push(Area { first, last });
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(details)
    }
}

/// The number format of each cell style, in order.
fn formats(archive: &mut Archive) -> Outcome<Vec<Option<Rc<NumberFormat>>>> {
    let Ok(part) = archive.part_ending("styles.bin") else { return Ok(Vec::new()) };
    let mut by_id = number_format::built_in();
    let mut formats = Vec::new();
    let mut is_in_cell_styles = false;
    walk(archive, part, |kind, record| {
        match kind {
            FORMAT_CODE => {
                let format = NumberFormat::from_code(&text_at(record, 2)?);
                by_id.insert(record.u16_at(0)?, Rc::new(format));
            }
            CELL_STYLES_START => is_in_cell_styles = true,
            CELL_STYLES_END => is_in_cell_styles = false,
            STYLE if is_in_cell_styles => {
                formats.push(by_id.get(&record.u16_at(2)?).cloned());
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(formats)
}

fn sheet_paths(archive: &mut Archive, workbook: &str) -> Outcome<HashMap<String, String>> {
    let mut paths = archive.relationships(workbook)?;
    let mut sheets = HashMap::new();
    let part = archive.part_ending(workbook)?;
    walk(archive, part, |kind, record| {
        // A sheet of macros has no relationship, and gives the greatest length for it.
        if kind == SHEET && record.u32_at(8)? != u32::MAX {
            let id = text_at(record, 8)?;
            let name_at = 12 + 2 * record.u32_at(8)? as usize;
            if let Some(path) = paths.remove(&id) {
                sheets.insert(text_at(record, name_at)?, path);
            }
        }
        Ok(())
    })?;
    Ok(sheets)
}

/// Shows the type and the body of each record of a part to `visit`, in order.
fn walk(
    archive: &mut Archive,
    part: usize,
    mut visit: impl FnMut(u32, Record) -> Outcome<()>,
) -> Outcome<()> {
    let memory = archive.memory.scope();
    let bytes = archive.bytes_of(part, &memory)?;
    let mut rest = &bytes[..];
    while !rest.is_empty() {
        let kind = take_varint(&mut rest, 2)?;
        let length = take_varint(&mut rest, 4)?;
        let body = rest.split_off(..length as usize).ok_or_else(cut_short)?;
        visit(kind, Record(body))?;
    }
    Ok(())
}

/// Seven bits a byte, the lowest first. The top bit says that another byte follows.
fn take_varint(bytes: &mut &[u8], max_bytes: u32) -> Outcome<u32> {
    let mut value = 0;
    for place in 0..max_bytes {
        let byte = bytes.split_off_first().ok_or_else(cut_short)?;
        value |= u32::from(byte & 0x7f) << (7 * place);
        if byte & 0x80 == 0 {
            break;
        }
    }
    Ok(value)
}

/// A count, and then so many units of UTF-16.
fn text_at(record: Record, at: usize) -> Outcome<String> {
    record.utf16_at(at + 4, record.u32_at(at)? as usize)
}
