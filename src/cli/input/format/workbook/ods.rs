//! The markup of the sheets in an .ods, which are all in one part.
//!
//! A row or a cell may say that it repeats, and calamine would make every copy. So this also
//! measures what they come to, and refuses a book that is past the limits.

use std::collections::HashMap;
use std::ops::Range;

use super::archive::{Archive, Attributes, Node};
use super::markup::{Area, Markup, Place};
use super::ods_styles::Styles;
use super::{Fallible, check_size};

/// The markup of each sheet, by its name.
pub(super) fn markups(archive: &mut Archive, content: usize) -> Fallible<HashMap<String, Markup>> {
    let mut scan = BookScan::default();
    if let Some(shared_styles) = archive.part_at("styles.xml") {
        archive.walk(shared_styles, |node| {
            scan.styles.visit(&node);
            Ok(())
        })?;
    }
    archive.walk(content, |node| scan.visit(node))?;
    Ok(scan.markups)
}

#[derive(Default)]
struct BookScan {
    markups: HashMap<String, Markup>,
    styles: Styles,
    sheet: OpenSheet,
    /// The cell being read, if it has a formula and no value.
    formula: Option<Formula>,
    /// In the sheets that have ended.
    cells: u64,
    text_bytes: u64,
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
    markup: Markup,
    /// The rows that the latest element stands for, with its repeats.
    rows: Range<u32>,
    /// Likewise the columns.
    columns: Range<u32>,
    /// The style of the cells that name none: in the latest row, and else by their columns.
    row_style: Option<String>,
    column_styles: Vec<(Range<u32>, Option<String>)>,
    /// Up to the last row that is filled.
    height: u64,
    /// Up to the last column that is filled.
    width: u64,
}

impl BookScan {
    fn visit(&mut self, node: Node) -> Fallible<()> {
        self.styles.visit(&node);
        let sheet = &mut self.sheet;
        match node {
            Node::Start("table", attributes) => {
                let name = attributes.get("name").unwrap_or_default();
                let markup = std::mem::take(&mut sheet.markup);
                *sheet = OpenSheet { name, markup, ..OpenSheet::default() };
            }
            Node::End("table") => {
                self.cells += sheet.height * sheet.width;
                self.markups.insert(sheet.name.clone(), std::mem::take(&mut sheet.markup));
            }
            Node::Start("table-column", attributes) => {
                sheet.next_columns(attributes);
                let style = attributes.get("default-cell-style-name");
                sheet.column_styles.push((sheet.columns.clone(), style));
                if is_hidden(attributes) {
                    sheet.markup.hidden_columns.push(sheet.columns.clone());
                }
            }
            Node::Start("table-row", attributes) => {
                sheet.next_rows(attributes);
                sheet.row_style = attributes.get("default-cell-style-name");
                if is_hidden(attributes) {
                    sheet.markup.hidden_rows.push(sheet.rows.clone());
                }
            }
            Node::Start("table-cell" | "covered-table-cell", attributes) => {
                sheet.next_columns(attributes);
                sheet.record_merge(attributes);
                self.record_value(attributes)?;
            }
            Node::Start("p", _) => {
                if let Some(formula) = &mut self.formula {
                    formula.has_paragraph = true;
                }
            }
            Node::End("table-cell" | "covered-table-cell") => {
                if let Some(formula) = self.formula.take()
                    && (formula.has_text || !formula.has_paragraph)
                {
                    sheet.markup.uncalculated.extend(places(&sheet.rows, &sheet.columns));
                }
            }
            Node::Text(text) => {
                if let Some(formula) = &mut self.formula {
                    formula.has_text |= !text.trim().is_empty();
                }
                let copies = (sheet.rows.len() as u64).saturating_mul(sheet.columns.len() as u64);
                let bytes = copies.saturating_mul(text.trim().len() as u64);
                self.text_bytes = self.text_bytes.saturating_add(bytes);
            }
            _ => {}
        }
        check_size(self.cells, self.text_bytes)
    }

    fn record_value(&mut self, cell: Attributes) -> Fallible<()> {
        let value_type = cell.get("value-type");
        if value_type.is_none() && cell.get("formula").is_none() {
            return Ok(());
        }
        let sheet = &mut self.sheet;
        sheet.height = sheet.rows.end.into();
        sheet.width = sheet.width.max(sheet.columns.end.into());
        check_size(self.cells.saturating_add(sheet.height * sheet.width), self.text_bytes)?;

        match value_type.as_deref() {
            None => self.formula = Some(Formula::default()),
            Some(kind @ ("float" | "percentage" | "currency")) => {
                self.record_format(cell, kind == "percentage");
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn record_format(&mut self, cell: Attributes, is_typed_so: bool) {
        let sheet = &mut self.sheet;
        let own_style = cell.get("style-name");
        let value = cell.get("value").and_then(|value| value.parse().ok()).unwrap_or(0.0);
        for column in sheet.columns.clone() {
            let style = own_style.as_deref().or_else(|| sheet.default_style(column));
            let format = style.and_then(|style| self.styles.format_of(style));
            if format.as_ref().is_some_and(|format| format.shows_cents) {
                sheet.markup.columns_with_cents.insert(column);
            }
            let is_percent = match format {
                Some(format) if format.has_percentages() => format.is_percent(value),
                _ => is_typed_so,
            };
            if is_percent {
                sheet.markup.percentages.extend(places(&sheet.rows, &(column..column + 1)));
            }
        }
    }
}

impl OpenSheet {
    fn default_style(&self, column: u32) -> Option<&str> {
        let at = self.column_styles.partition_point(|(columns, _)| columns.end <= column);
        self.row_style.as_deref().or_else(|| self.column_styles.get(at)?.1.as_deref())
    }

    fn next_rows(&mut self, element: Attributes) {
        let repeats = element.number("number-rows-repeated").unwrap_or(1);
        self.rows = self.rows.end..self.rows.end.saturating_add(repeats);
        self.columns = 0..0;
    }

    fn next_columns(&mut self, element: Attributes) {
        let repeats = element.number("number-columns-repeated").unwrap_or(1);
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
            self.markup.merged.push(Area { first, last });
        }
    }
}

fn places(rows: &Range<u32>, columns: &Range<u32>) -> impl Iterator<Item = Place> {
    rows.clone().flat_map(|row| columns.clone().map(move |column| Place { row, column }))
}

fn is_hidden(element: Attributes) -> bool {
    element.get("visibility").is_some_and(|visibility| visibility != "visible")
}
