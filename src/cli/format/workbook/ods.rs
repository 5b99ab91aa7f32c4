//! The details of the sheets in an .ods, which are all in one part.
//!
//! A row or a cell may say that it repeats, and calamine would make every copy. So this also
//! charges for what they come to.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::archive::{Archive, Attributes, Node, damaged};
use super::details::{Area, DETAIL_BYTES, Details, Place};
use super::number_format::{MAX_CURRENCY_BYTES, NumberFormat, Section, Shows};
use super::ods_styles::Styles;
use crate::cli::format::memory::Memory;
use crate::cli::message::Outcome;

/// calamine holds a value and a formula for each cell of a sheet's rectangle, and copies them.
const CELL_BYTES: u64 = 112 + DETAIL_BYTES;
const TEXT_COPIES: u64 = 2;

/// A style, or a sheet with nothing in it.
const ELEMENT_BYTES: u64 = 512;

/// The attributes that calamine takes a cell's contents from.
const CONTENT_ATTRIBUTES: [&str; 7] =
    ["value-type", "value", "string-value", "date-value", "time-value", "boolean-value", "formula"];

/// The details of each sheet, by its name.
pub(super) fn details(
    archive: &mut Archive,
    content: usize,
    memory: &Memory,
) -> Outcome<HashMap<String, Details>> {
    let mut scan = BookScan { memory: memory.clone(), ..BookScan::default() };
    if let Some(shared_styles) = archive.part_at("styles.xml") {
        archive.walk(shared_styles, |node| {
            scan.styles.visit(&node);
            Ok(())
        })?;
    }
    archive.walk(content, |node| scan.visit(node))?;
    Ok(scan.sheets)
}

#[derive(Default)]
struct BookScan {
    sheets: HashMap<String, Details>,
    styles: Styles,
    /// By a cell's style, its value type and its currency.
    formats: HashMap<[Option<String>; 3], Rc<NumberFormat>>,
    sheet: OpenSheet,
    is_in_sheet: bool,
    /// The cell being read, if it has a formula and no value.
    formula: Option<Formula>,
    memory: Memory,
}

/// LibreOffice saves an empty result as a paragraph with no text. A program that cannot calculate
/// saves no paragraph.
#[derive(Default)]
struct Formula {
    has_paragraph: bool,
    has_text: bool,
}

/// The sheet being read.
#[derive(Default)]
struct OpenSheet {
    name: String,
    details: Details,
    /// The rows that the latest element stands for, with its repeats.
    rows: Range<u32>,
    /// Likewise the columns.
    columns: Range<u32>,
    /// How many cells the one being read stands for, if it is filled.
    copies: u64,
    /// The style of the cells that name none: in the latest row, and else by their columns.
    row_style: Option<String>,
    column_styles: Vec<(Range<u32>, Option<String>)>,
    /// Up to the last row that is filled.
    height: u64,
    /// Up to the last column that is filled.
    width: u64,
}

impl BookScan {
    fn visit(&mut self, node: Node) -> Outcome<()> {
        self.styles.visit(&node);
        let sheet = &mut self.sheet;
        match node {
            Node::Start("table", attributes) => {
                if std::mem::replace(&mut self.is_in_sheet, true) {
                    return Err(damaged("a cell holds a table"));
                }
                let name = attributes.get("name").unwrap_or_default();
                self.memory.charge(ELEMENT_BYTES + 4 * name.len() as u64)?;
                *sheet = OpenSheet { name, ..OpenSheet::default() };
            }
            Node::End("table") => {
                self.is_in_sheet = false;
                let sheet = std::mem::take(sheet);
                self.sheets.insert(sheet.name, sheet.details);
            }
            Node::Start(element, _) if element.ends_with("style") => {
                self.memory.charge(ELEMENT_BYTES)?;
            }
            Node::Start("table-column", attributes) => {
                self.memory.charge(4 * DETAIL_BYTES)?;
                sheet.next_columns(attributes);
                let style = attributes.get("default-cell-style-name");
                sheet.column_styles.push((sheet.columns.clone(), style));
                if is_hidden(attributes) {
                    sheet.details.markup.columns.push(sheet.columns.clone());
                }
            }
            Node::Start("table-row", attributes) => {
                self.memory.charge(DETAIL_BYTES)?;
                sheet.next_rows(attributes);
                sheet.row_style = attributes.get("default-cell-style-name");
                if is_hidden(attributes) {
                    sheet.details.markup.rows.push(sheet.rows.clone());
                }
            }
            Node::Start("table-cell" | "covered-table-cell", attributes) => {
                sheet.next_columns(attributes);
                self.record_value(attributes)?;
            }
            Node::Start("s", spaces) => self.charge_text(spaces.number("c").unwrap_or(1).into())?,
            Node::Start("tab" | "line-break", _) => self.charge_text(1)?,
            Node::Start("p", _) => {
                if let Some(formula) = &mut self.formula {
                    formula.has_paragraph = true;
                }
            }
            Node::End("table-cell" | "covered-table-cell") => {
                sheet.copies = 0;
                if let Some(formula) = self.formula.take()
                    && (formula.has_text || !formula.has_paragraph)
                {
                    sheet.details.uncalculated.extend(places(&sheet.rows, &sheet.columns));
                }
            }
            Node::Text(text) => {
                if let Some(formula) = &mut self.formula {
                    formula.has_text |= !text.trim().is_empty();
                }
                self.charge_text(text.len() as u64)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn charge_text(&self, bytes: u64) -> Outcome<()> {
        self.memory.charge(self.sheet.copies.saturating_mul(bytes * TEXT_COPIES))
    }

    fn record_value(&mut self, cell: Attributes) -> Outcome<()> {
        let contents = CONTENT_ATTRIBUTES.map(|name| cell.get(name));
        if contents.iter().all(Option::is_none) {
            return Ok(());
        }
        let sheet = &mut self.sheet;
        let charged_cells = sheet.height * sheet.width;
        sheet.height = sheet.rows.end.into();
        sheet.width = sheet.width.max(sheet.columns.end.into());
        sheet.copies = sheet.rows.len() as u64 * sheet.columns.len() as u64;
        let new_cells = sheet.height * sheet.width - charged_cells;
        self.memory.charge(new_cells.saturating_mul(CELL_BYTES))?;
        sheet.record_merge(cell);

        let [value_type, .., formula] = &contents;
        let text_bytes: usize = contents[2..].iter().flatten().map(String::len).sum();
        self.charge_text(text_bytes as u64)?;
        match value_type.as_deref() {
            None if formula.is_some() => self.formula = Some(Formula::default()),
            Some("float" | "percentage" | "currency" | "time") => self.record_format(cell)?,
            _ => {}
        }
        Ok(())
    }

    fn record_format(&mut self, cell: Attributes) -> Outcome<()> {
        let sheet = &mut self.sheet;
        let own_style = cell.get("style-name");
        for column in sheet.columns.clone() {
            let style = own_style.as_deref().or_else(|| sheet.default_style(column));
            let key = [style.map(String::from), cell.get("value-type"), cell.get("currency")];
            if !self.formats.contains_key(&key) {
                let key_bytes: usize = key.iter().flatten().map(String::len).sum();
                self.memory.charge(ELEMENT_BYTES + key_bytes as u64)?;
                let format = style.and_then(|style| self.styles.format_of(style));
                self.formats.insert(key.clone(), Rc::new(completed(format, cell)));
            }
            for place in places(&sheet.rows, &(column..column + 1)) {
                sheet.details.formats.insert(place, self.formats[&key].clone());
            }
        }
        Ok(())
    }
}

/// Adds what a cell says of itself and its style does not.
fn completed(format: Option<NumberFormat>, cell: Attributes) -> NumberFormat {
    let mut format = format.unwrap_or_default();
    if cell.get("value-type").as_deref() == Some("percentage") && !format.has_percentages() {
        format.sections = vec![Section::of(Shows::Percentage)];
    }
    let code = cell.get("currency").filter(|code| (1..=MAX_CURRENCY_BYTES).contains(&code.len()));
    format.currency = format.currency.or(code);
    format
}

impl OpenSheet {
    fn default_style(&self, column: u32) -> Option<&str> {
        let at = self.column_styles.partition_point(|(columns, _)| columns.end <= column);
        self.row_style.as_deref().or_else(|| self.column_styles.get(at)?.1.as_deref())
    }

    fn next_rows(&mut self, element: Attributes) {
        let repeats = element.number("number-rows-repeated").unwrap_or(1).max(1);
        self.rows = self.rows.end..self.rows.end.saturating_add(repeats);
        self.columns = 0..0;
    }

    fn next_columns(&mut self, element: Attributes) {
        let repeats = element.number("number-columns-repeated").unwrap_or(1).max(1);
        self.columns = self.columns.end..self.columns.end.saturating_add(repeats);
    }

    fn record_merge(&mut self, cell: Attributes) {
        let down = cell.number("number-rows-spanned").unwrap_or(1).saturating_sub(1);
        let across = cell.number("number-columns-spanned").unwrap_or(1).saturating_sub(1);
        if down > 0 || across > 0 {
            let first = Place { row: self.rows.start, column: self.columns.start };
            let last = Place {
                row: first.row.saturating_add(down),
                column: first.column.saturating_add(across),
            };
            self.details.merged.push(Area { first, last });
        }
    }
}

fn places(rows: &Range<u32>, columns: &Range<u32>) -> impl Iterator<Item = Place> {
    rows.clone().flat_map(|row| columns.clone().map(move |column| Place { row, column }))
}

fn is_hidden(element: Attributes) -> bool {
    element.get("visibility").is_some_and(|visibility| visibility != "visible")
}
