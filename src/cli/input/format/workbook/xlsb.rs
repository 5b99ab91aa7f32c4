//! The markup of a sheet in an .xlsb, whose parts are series of binary records ([MS-XLSB], 2.1.4).

use std::collections::HashMap;

use super::Fallible;
use super::archive::Archive;
use super::markup::{Area, Markup, Place};
use super::percent::{self, NumberFormat};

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

const DAMAGED: &str = "a record is cut short";

/// What is known of a sheet's cells beside their values.
#[derive(Default)]
pub(super) struct SheetDetails {
    pub markup: Markup,
    formats: Vec<NumberFormat>,
    /// The index in `formats` of each cell whose format has percentages.
    styles: HashMap<Place, usize>,
}

impl SheetDetails {
    pub fn read(archive: &mut Archive, workbook: &str, sheet: &str) -> Fallible<Self> {
        let mut details = Self { formats: formats(archive)?, ..Self::default() };
        let relationship = relationship_of(archive, workbook, sheet)?;
        let part = archive.related_part(workbook, relationship)?;

        let mut place = Place::default();
        walk(archive, part, |kind, record| {
            match kind {
                ROW => {
                    place = Place { row: record.u32_at(0)?, column: 0 };
                    if record.u16_at(10)? & ROW_IS_HIDDEN != 0 {
                        details.markup.hidden_rows.push(place.row..place.row.saturating_add(1));
                    }
                }
                FIRST_CELL..=LAST_CELL => {
                    place.column = record.u32_at(0)?;
                    details.add_cell(&mut place, record.u32_at(4)?);
                }
                FIRST_SHORT_CELL..=LAST_SHORT_CELL => {
                    details.add_cell(&mut place, record.u32_at(0)?)
                }
                COLUMNS if record.u16_at(16)? & COLUMNS_ARE_HIDDEN != 0 => {
                    let columns = record.u32_at(0)?..record.u32_at(4)?.saturating_add(1);
                    details.markup.hidden_columns.push(columns);
                }
                MERGED_CELLS => {
                    let first = Place { row: record.u32_at(0)?, column: record.u32_at(8)? };
                    let last = Place { row: record.u32_at(4)?, column: record.u32_at(12)? };
                    details.markup.merged.push(Area { first, last });
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(details)
    }

    pub fn format_at(&self, place: Place) -> Option<&NumberFormat> {
        self.styles.get(&place).map(|&style| &self.formats[style])
    }

    /// Records the style of the cell at `place`, and moves on to the next column.
    fn add_cell(&mut self, place: &mut Place, flags: u32) {
        let style = (flags & STYLE_BITS) as usize;
        if self.formats.get(style).is_some_and(NumberFormat::has_percentages) {
            self.styles.insert(*place, style);
        }
        if self.formats.get(style).is_some_and(|format| format.shows_cents) {
            self.markup.columns_with_cents.insert(place.column);
        }
        place.column = place.column.saturating_add(1);
    }
}

/// calamine makes room for a record before it knows that the part holds so much.
pub(super) fn check_lengths(archive: &mut Archive, workbook: &str) -> Fallible<()> {
    for name in [workbook, "sharedStrings.bin", "styles.bin"] {
        if let Ok(part) = archive.part_ending(name) {
            walk(archive, part, |_, _| Ok(()))?;
        }
    }
    Ok(())
}

/// The number format of each cell style, in order.
fn formats(archive: &mut Archive) -> Fallible<Vec<NumberFormat>> {
    let Ok(part) = archive.part_ending("styles.bin") else { return Ok(Vec::new()) };
    let mut by_id = HashMap::new();
    for (id, code) in percent::BUILT_IN {
        by_id.insert(id, NumberFormat::from_code(code));
    }
    let mut formats = Vec::new();
    let mut is_in_cell_styles = false;
    walk(archive, part, |kind, record| {
        match kind {
            FORMAT_CODE => {
                by_id.insert(record.u16_at(0)?, NumberFormat::from_code(&record.text_at(2)?));
            }
            CELL_STYLES_START => is_in_cell_styles = true,
            CELL_STYLES_END => is_in_cell_styles = false,
            STYLE if is_in_cell_styles => {
                formats.push(by_id.get(&record.u16_at(2)?).cloned().unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(formats)
}

fn relationship_of(archive: &mut Archive, workbook: &str, sheet: &str) -> Fallible<Option<String>> {
    let mut found = None;
    let part = archive.part_ending(workbook)?;
    walk(archive, part, |kind, record| {
        // A sheet of macros has no relationship, and gives the greatest length for it.
        if kind == SHEET && record.u32_at(8)? != u32::MAX {
            let id = record.text_at(8)?;
            let name_at = 12 + 2 * record.u32_at(8)? as usize;
            if record.text_at(name_at)? == sheet {
                found = Some(id);
            }
        }
        Ok(())
    })?;
    Ok(found)
}

/// Shows the type and the body of each record of a part to `visit`, in order.
fn walk(
    archive: &mut Archive,
    part: usize,
    mut visit: impl FnMut(u32, Record) -> Fallible<()>,
) -> Fallible<()> {
    let bytes = archive.bytes_of(part)?;
    let mut rest = &bytes[..];
    while !rest.is_empty() {
        let kind = take_varint(&mut rest, 2)?;
        let length = take_varint(&mut rest, 4)?;
        let body = rest.split_off(..length as usize).ok_or(DAMAGED)?;
        visit(kind, Record(body))?;
    }
    Ok(())
}

/// Seven bits a byte, the lowest first. The top bit says that another byte follows.
fn take_varint(bytes: &mut &[u8], most_bytes: u32) -> Fallible<u32> {
    let mut value = 0;
    for place in 0..most_bytes {
        let byte = bytes.split_off_first().ok_or(DAMAGED)?;
        value |= u32::from(byte & 0x7f) << (7 * place);
        if byte & 0x80 == 0 {
            break;
        }
    }
    Ok(value)
}

#[derive(Clone, Copy)]
struct Record<'a>(&'a [u8]);

impl Record<'_> {
    fn bytes_at<const N: usize>(self, at: usize) -> Fallible<[u8; N]> {
        Ok(*self.0.get(at..).and_then(<[u8]>::first_chunk).ok_or(DAMAGED)?)
    }

    fn u16_at(self, at: usize) -> Fallible<u16> {
        self.bytes_at(at).map(u16::from_le_bytes)
    }

    fn u32_at(self, at: usize) -> Fallible<u32> {
        self.bytes_at(at).map(u32::from_le_bytes)
    }

    /// A count, and then so many units of UTF-16.
    fn text_at(self, at: usize) -> Fallible<String> {
        let count = self.u32_at(at)? as usize;
        let units = (0..count).map(|unit| self.u16_at(at + 4 + 2 * unit));
        Ok(String::from_utf16_lossy(&units.collect::<Fallible<Vec<_>>>()?))
    }
}
