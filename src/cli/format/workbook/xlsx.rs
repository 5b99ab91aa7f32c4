//! The details of the sheets in an .xlsx.

use std::collections::HashMap;

use super::archive::{Archive, Attributes, Node, damaged};
use super::details::{Area, DETAIL_BYTES, Details, Place};
use crate::cli::format::memory::Memory;
use crate::cli::message::Outcome;

/// Whether the main part at `path` is that of a workbook, and not of a letter or of slides.
pub(super) fn is_workbook(archive: &mut Archive, path: &str) -> Outcome<bool> {
    let mut has_workbook = false;
    archive.walk(archive.part_ending(path)?, |node| {
        has_workbook |= matches!(node, Node::Start("workbook", _));
        Ok(())
    })?;
    Ok(has_workbook)
}

pub(super) struct Parts<'a> {
    archive: Archive<'a>,
    /// The path of each sheet, by its name.
    sheets: HashMap<String, String>,
    asks_to_calculate: bool,
}

impl<'a> Parts<'a> {
    /// `workbook` is the path of the main part.
    pub fn open(mut archive: Archive<'a>, workbook: &str) -> Outcome<Self> {
        let mut paths = archive.relationships(workbook)?;
        let mut sheets = HashMap::new();
        let mut asks_to_calculate = false;
        archive.walk(archive.part_ending(workbook)?, |node| {
            match node {
                Node::Start("sheet", attributes) => {
                    let path = attributes.get("id").and_then(|id| paths.remove(&id));
                    sheets.extend(attributes.get("name").zip(path));
                }
                Node::Start("calcPr", attributes) => {
                    asks_to_calculate = attributes.is_true("fullCalcOnLoad");
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { archive, sheets, asks_to_calculate })
    }

    pub fn details(&mut self, sheet: &str, memory: &Memory) -> Outcome<Details> {
        let path = self.sheets.get(sheet).ok_or_else(|| damaged("a sheet has no part"))?;
        let mut scan = SheetScan::default();
        // The text is charged only to learn that calamine will have room for any one cell.
        let text_memory = memory.scope();
        self.archive.walk(self.archive.part_ending(path)?, |node| {
            match node {
                Node::Text(text) => text_memory.charge(2 * text.len() as u64)?,
                Node::Start("col" | "row" | "f" | "mergeCell", _) => memory.charge(DETAIL_BYTES)?,
                _ => {}
            }
            scan.visit(node);
            Ok(())
        })?;

        // A program that cannot calculate saves 0 for every formula, and asks for the book to be
        // calculated when it is opened.
        if self.asks_to_calculate && !scan.has_other_result {
            scan.details.uncalculated.extend(scan.zero_results);
        }
        Ok(scan.details)
    }
}

#[derive(Default)]
struct SheetScan {
    details: Details,
    /// Of the cell being read. A row or a cell that gives no place follows the one before it.
    place: Place,
    cell: OpenCell,
    /// The formulas whose saved result is 0.
    zero_results: Vec<Place>,
    /// Whether any formula has another number as its result.
    has_other_result: bool,
}

/// The cell being read.
#[derive(Default)]
struct OpenCell {
    is_formula: bool,
    is_text: bool,
    /// A formula's saved result, once its element has started.
    result: Option<String>,
}

impl SheetScan {
    fn visit(&mut self, node: Node) {
        match node {
            Node::Start("col", attributes) if attributes.is_true("hidden") => {
                let first = attributes.number("min").unwrap_or(0);
                let last = attributes.number("max").unwrap_or(0);
                self.details.markup.columns.push(first.saturating_sub(1)..last);
            }
            Node::Start("row", attributes) => self.start_row(attributes),
            Node::End("row") => self.place.row = self.place.row.saturating_add(1),
            Node::Start("c", attributes) => self.start_cell(attributes),
            Node::End("c") => self.end_cell(),
            Node::Start("f", _) => self.cell.is_formula = true,
            Node::Start("v", _) if self.cell.is_formula => self.cell.result = Some(String::new()),
            Node::Text(text) => {
                if let Some(result) = &mut self.cell.result {
                    result.push_str(text.trim());
                }
            }
            Node::Start("mergeCell", attributes) => {
                if let Some(area) = attributes.get("ref").as_deref().and_then(parse_area) {
                    self.details.merged.push(area);
                }
            }
            _ => {}
        }
    }

    fn start_row(&mut self, attributes: Attributes) {
        let row = attributes.number("r").map_or(self.place.row, |line| line.saturating_sub(1));
        self.place = Place { row, column: 0 };
        if attributes.is_true("hidden") {
            self.details.markup.rows.push(row..row.saturating_add(1));
        }
    }

    fn start_cell(&mut self, attributes: Attributes) {
        if let Some(place) = attributes.get("r").as_deref().and_then(parse_place) {
            self.place = place;
        }
        let is_text = attributes.get("t").is_some_and(|cell_type| cell_type != "n");
        self.cell = OpenCell { is_text, ..OpenCell::default() };
    }

    fn end_cell(&mut self) {
        let result = self.cell.result.take().unwrap_or_default();
        if self.cell.is_formula && !self.cell.is_text {
            match result.as_str() {
                "" => self.details.uncalculated.push(self.place),
                "0" => self.zero_results.push(self.place),
                _ => self.has_other_result = true,
            }
        }
        self.place.column = self.place.column.saturating_add(1);
    }
}

/// Reads an area such as "B7:C9".
fn parse_area(name: &str) -> Option<Area> {
    let (first, last) = name.split_once(':')?;
    Some(Area { first: parse_place(first)?, last: parse_place(last)? })
}

/// Reads a place such as "B7". Columns run from A to Z, then from AA, and have at most three letters.
fn parse_place(name: &str) -> Option<Place> {
    let letter_count = name.find(|c: char| !c.is_ascii_uppercase())?;
    if !(1..=3).contains(&letter_count) {
        return None;
    }
    let (letters, digits) = name.split_at(letter_count);
    let column =
        letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'A') + 1);
    let line: u32 = digits.parse().ok()?;
    Some(Place { row: line.checked_sub(1)?, column: column - 1 })
}
