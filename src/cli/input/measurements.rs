//! A column of numbers to rank, streamed.

use super::guess::columns::Wanted;
use super::guess::style::Style;
use super::options::TableOptions;
use super::source::Source;
use super::table::Table;
use super::{Origin, words};
use crate::cli::failure::Outcome;
use crate::cli::number::Number;
use crate::error::quoted;

/// The cells that the number style is decided from. A later cell that contradicts it is an error.
const STYLE_CELLS: usize = 100_000;

/// What to do with a cell that is empty, or says "NaN" or "n/a".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Skip,
    /// With advice to add to the error.
    Refuse(&'static str),
}

/// Calls `visit` with each number in the wanted column, in order.
pub(crate) fn read(
    source: Source,
    options: &TableOptions,
    wanted: Wanted,
    missing: Missing,
    visit: impl FnMut(Number) -> Outcome<()>,
) -> Outcome<()> {
    let mut table = Table::open(source, options, wanted.given.as_slice())?;
    let column = table.columns.required(wanted, &[])?;
    table.origin.note(format_args!(
        "the {} are in {}",
        wanted.what,
        table.columns.describe(column)
    ));

    let (origin, style) = (table.origin.clone(), table.style(column));
    let mut reader = Reader { origin, style, missing, skipped: 0, decimal: String::new(), visit };
    let mut undecided = Some(Vec::new());
    table.for_each_row(column, false, |row| {
        let Some(cells) = &mut undecided else { return reader.read(row.line, row.cell(column)) };
        cells.push((row.line, row.cell(column).to_owned()));
        undecided
            .take_if(|cells| cells.len() == STYLE_CELLS)
            .map_or(Ok(()), |cells| reader.start(&cells))
    })?;
    reader.start(&undecided.unwrap_or_default())?;
    if reader.skipped > 0 {
        reader.origin.note(format_args!("skipped missing values: {}", reader.skipped));
    }
    Ok(())
}

struct Reader<F> {
    origin: Origin,
    style: Style,
    missing: Missing,
    skipped: u64,
    decimal: String,
    visit: F,
}

impl<F: FnMut(Number) -> Outcome<()>> Reader<F> {
    fn start(&mut self, cells: &[(u64, String)]) -> Outcome<()> {
        self.style.decide(cells.iter().map(|(line, cell)| (*line, cell.as_str())))?;
        cells.iter().try_for_each(|(line, cell)| self.read(*line, cell))
    }

    fn read(&mut self, line: u64, cell: &str) -> Outcome<()> {
        if !cell.ends_with(|c: char| c.is_ascii_digit()) {
            match (self.missing, words::is_missing(cell), Number::parse(cell)) {
                (Missing::Skip, true, _) => {
                    self.skipped += 1;
                    return Ok(());
                }
                (Missing::Refuse(advice), true, _) => {
                    let cell =
                        if cell.is_empty() { "an empty cell".to_owned() } else { quoted(cell) };
                    let problem = format_args!("{cell} is not a number{advice}");
                    return Err(self.origin.wrong_at(line, problem));
                }
                (_, _, Ok(infinity)) if infinity.roughly().is_infinite() => {
                    return (self.visit)(infinity);
                }
                _ => {}
            }
        }
        self.style.read(line, cell, &mut self.decimal)?;
        (self.visit)(
            Number::parse(&self.decimal).map_err(|problem| self.origin.wrong_at(line, problem))?,
        )
    }
}
