//! The details of the sheets in an .xls, whose one stream is a series of binary records ([MS-XLS], 2.1.4).

use std::io::{Cursor, Read};
use std::rc::Rc;

use super::archive::damaged;
use super::details::{DETAIL_BYTES, Details, Place};
use super::number_format::{self, NumberFormat};
use super::record::{Record, cut_short};
use crate::cli::format::memory::Memory;
use crate::cli::message::Outcome;

/// The types of record that are read here ([MS-XLS], 2.3).
const FORMULA: u16 = 0x06;
const END: u16 = 0x0a;
const COLUMNS: u16 = 0x7d;
const SHEET: u16 = 0x85;
const SHORT_NUMBERS: u16 = 0xbd;
const STYLE: u16 = 0xe0;
const NUMBER: u16 = 0x203;
const ROW: u16 = 0x208;
const SHORT_NUMBER: u16 = 0x27e;
const FORMAT_CODE: u16 = 0x41e;
const START: u16 = 0x809;

/// The version that Excel has written since 1997.
const BIFF8: u16 = 0x600;

const ROW_IS_HIDDEN: u16 = 1 << 5;
const COLUMNS_ARE_HIDDEN: u16 = 1;
const TEXT_IS_UTF16: u8 = 1;

pub(super) struct Stream {
    bytes: Vec<u8>,
    /// Where the records of each sheet start.
    sheets: Vec<usize>,
    /// By style. There is none for General.
    formats: Vec<Option<Rc<NumberFormat>>>,
}

impl Stream {
    pub fn open(file: &[u8], memory: &Memory) -> Outcome<Self> {
        let mut parts = cfb::CompoundFile::open(Cursor::new(file)).map_err(damaged)?;
        let stream = parts.open_stream("Workbook").or_else(|_| parts.open_stream("Book"));
        memory.charge(file.len() as u64)?;
        let mut bytes = Vec::with_capacity(file.len());
        stream
            .and_then(|it| it.take(file.len() as u64).read_to_end(&mut bytes))
            .map_err(damaged)?;

        let mut by_id = number_format::built_in();
        let mut sheets = Vec::new();
        let mut formats = Vec::new();
        let mut is_biff8 = true;
        walk(&bytes, |kind, record| {
            memory.charge(DETAIL_BYTES)?;
            match kind {
                START => is_biff8 = record.u16_at(0)? == BIFF8,
                SHEET => sheets.push(record.u32_at(0)? as usize),
                FORMAT_CODE => {
                    let format = NumberFormat::from_code(&format_code(record, is_biff8)?);
                    by_id.insert(record.u16_at(0)?, Rc::new(format));
                }
                STYLE => formats.push(by_id.get(&record.u16_at(2)?).cloned()),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { bytes, sheets, formats })
    }

    /// `sheet` is its position in the workbook.
    pub fn details(&self, sheet: usize, memory: &Memory) -> Outcome<Details> {
        let records = self.sheets.get(sheet).and_then(|&start| self.bytes.get(start..));
        let mut details = Details::default();
        walk(records.ok_or_else(cut_short)?, |kind, record| {
            let field = |at| record.u16_at(at).map(u32::from);
            match kind {
                ROW if record.u16_at(12)? & ROW_IS_HIDDEN != 0 => {
                    details.markup.rows.push(field(0)?..field(0)? + 1);
                }
                COLUMNS if record.u16_at(8)? & COLUMNS_ARE_HIDDEN != 0 => {
                    details.markup.columns.push(field(0)?..field(2)? + 1);
                }
                FORMULA | NUMBER | SHORT_NUMBER | SHORT_NUMBERS => {
                    // Beside its row and columns, a series has six bytes for each style and number.
                    let cells = if kind == SHORT_NUMBERS {
                        record.0.len().saturating_sub(6) / 6
                    } else {
                        1
                    };
                    for (cell, column) in (0..cells).zip(field(2)?..) {
                        let style = field(4 + 6 * cell)? as usize;
                        if let Some(Some(format)) = self.formats.get(style) {
                            memory.charge(DETAIL_BYTES)?;
                            details
                                .formats
                                .insert(Place { row: field(0)?, column }, format.clone());
                        }
                    }
                }
                _ => {}
            }
            memory.charge(DETAIL_BYTES)
        })?;
        Ok(details)
    }
}

/// Text that is not UTF-16 has one byte for each character.
fn format_code(record: Record, is_biff8: bool) -> Outcome<String> {
    let (start, count) =
        if is_biff8 { (5, record.u16_at(2)?.into()) } else { (3, record.u8_at(2)?.into()) };
    if is_biff8 && record.u8_at(4)? & TEXT_IS_UTF16 != 0 {
        return record.utf16_at(start, count);
    }
    (start..start + count).map(|at| record.u8_at(at).map(char::from)).collect()
}

/// Shows the type and the body of each record to `visit`, up to the end of the sheet or of the
/// workbook's own records. A chart within a sheet has a start and an end of its own.
fn walk(mut rest: &[u8], mut visit: impl FnMut(u16, Record) -> Outcome<()>) -> Outcome<()> {
    let mut depth = 0;
    while let Some(header) = rest.split_off(..4).map(Record) {
        let kind = header.u16_at(0)?;
        let body = rest.split_off(..header.u16_at(2)?.into()).ok_or_else(cut_short)?;
        match kind {
            START => depth += 1,
            END if depth <= 1 => break,
            END => depth -= 1,
            _ => {}
        }
        if depth == 1 {
            visit(kind, Record(body))?;
        }
    }
    Ok(())
}
