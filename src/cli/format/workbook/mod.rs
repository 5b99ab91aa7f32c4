//! An .xlsx, .xlsb, .xls or .ods workbook. calamine reads the values, and [`xlsx`], [`xlsb`],
//! [`xls`] and [`ods`] the details that it leaves out.

mod archive;
mod book;
mod cells;
mod details;
mod number_format;
mod ods;
mod ods_styles;
mod record;
mod sheet;
#[cfg(test)]
mod tests;
mod xls;
mod xlsb;
mod xlsx;

use calamine::{SheetType, SheetVisible};

use self::archive::damaged;
use self::book::{Book, COMPOUND_FILE, ZIP};
use super::contents::Contents;
use super::panics;
use super::source::Source;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

pub(super) const SIGNATURES: [&[u8]; 2] = [ZIP, COMPOUND_FILE];

/// With more sheets, one must be named. calamine finds each by a linear search.
const MAX_SEARCHED_SHEETS: usize = 1000;

const MAX_SUGGESTED_SHEETS: usize = 40;

/// Opens the `sheet` that is named, or else the only visible one that holds numbers.
pub(super) fn open(mut source: Source, sheet: Option<&str>) -> Outcome<Contents> {
    // calamine panics on some damaged files.
    panics::caught(|| read(&mut source, sheet)).unwrap_or_else(|| Err(damaged("it is damaged")))
}

fn read(source: &mut Source, wanted: Option<&str>) -> Outcome<Contents> {
    // Only the chosen sheet outlives this function.
    let sheets_memory = source.memory.clone();
    source.memory = sheets_memory.scope();
    let bytes = source.read_whole()?;
    let mut book = Book::open(&bytes, &source.memory)?;

    let all = book.sheets().to_vec();
    let candidates: Vec<_> = all.iter().filter(|entry| is_candidate(entry, wanted)).collect();
    let several = || ask_for_sheet("several sheets could hold the table", &all);
    if candidates.len() > MAX_SEARCHED_SHEETS {
        return Err(several());
    }
    let mut found = None;
    for entry in candidates {
        let sheet = book.load(&entry.name, sheets_memory.scope())?;
        let is_table = all.len() == 1 || wanted.is_some() || sheet.has_number();
        if is_table && found.replace((&entry.name, sheet)).is_some() {
            return Err(several());
        }
    }
    let Some((name, sheet)) = found else {
        let cause = match wanted {
            Some(wanted) => format!("has no sheet {}", quoted(wanted)),
            None => "no visible sheet holds numbers".to_owned(),
        };
        return Err(ask_for_sheet(&cause, &all));
    };

    let mut notes = Vec::new();
    if all.len() > 1 {
        notes.push(Message::note(Code::ReadAs, format!("reading the sheet {}", quoted(name))));
    }
    Ok(sheet.into_contents(notes))
}

fn is_candidate(sheet: &calamine::Sheet, wanted: Option<&str>) -> bool {
    let is_meant = match wanted {
        Some(name) => name.to_lowercase() == sheet.name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    };
    is_meant && sheet.typ == SheetType::WorkSheet
}

fn ask_for_sheet(cause: &str, sheets: &[calamine::Sheet]) -> Failure {
    let mut error = Message::error(Code::WhichSheet, cause);
    let worksheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    for sheet in worksheets.take(MAX_SUGGESTED_SHEETS) {
        error = error.suggest(Suggestion::set(Opt::Sheet, &sheet.name));
    }
    error.into()
}
