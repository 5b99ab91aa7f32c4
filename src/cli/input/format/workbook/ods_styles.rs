//! The number formats of an .ods, by the names of the cell styles that use them.
//!
//! A cell's value type follows only the last section of its format, so it does not say whether the
//! cell is shown as a percentage.

use std::collections::HashMap;

use super::archive::Node;
use super::percent::{Condition, NumberFormat, Section, Shows};

/// A style inherits through at most this many others, so a circle of them ends.
const MOST_ANCESTORS: usize = 16;

/// More than any spreadsheet allows, and few enough to look through for each cell.
const MOST_SECTIONS: usize = 8;

#[derive(Default)]
pub(super) struct Styles {
    cell_styles: HashMap<String, CellStyle>,
    data_styles: HashMap<String, DataStyle>,
    /// The data style being read, with its name.
    open: Option<(String, DataStyle)>,
}

struct CellStyle {
    parent: Option<String>,
    data_style: Option<String>,
}

struct DataStyle {
    shows: Shows,
    shows_cents: bool,
    /// The names of the data styles that stand in for this one, each under its condition.
    others: Vec<(Condition, String)>,
}

impl Styles {
    pub fn visit(&mut self, node: &Node) {
        match *node {
            Node::Start("style", attributes)
                if attributes.get("family").as_deref() == Some("table-cell") =>
            {
                let style = CellStyle {
                    parent: attributes.get("parent-style-name"),
                    data_style: attributes.get("data-style-name"),
                };
                self.cell_styles.insert(attributes.get("name").unwrap_or_default(), style);
            }
            Node::Start(element, attributes) if is_data_style(element) => {
                let shows =
                    if element == "percentage-style" { Shows::Percentage } else { Shows::NoNumber };
                let name = attributes.get("name").unwrap_or_default();
                self.open =
                    Some((name, DataStyle { shows, shows_cents: false, others: Vec::new() }));
            }
            Node::Start("number" | "scientific-number" | "fraction", attributes) => {
                if let Some((_, style)) = &mut self.open
                    && style.shows == Shows::NoNumber
                {
                    style.shows = Shows::Number;
                    style.shows_cents = attributes.get("decimal-places").as_deref() == Some("2");
                }
            }
            Node::Start("map", attributes) => {
                if let Some((_, style)) = &mut self.open
                    && style.others.len() < MOST_SECTIONS
                    && let Some(condition) = attributes.get("condition").and_then(parse_condition)
                    && let Some(name) = attributes.get("apply-style-name")
                {
                    style.others.push((condition, name));
                }
            }
            Node::End(element) if is_data_style(element) => {
                if let Some((name, style)) = self.open.take() {
                    self.data_styles.insert(name, style);
                }
            }
            _ => {}
        }
    }

    pub fn format_of(&self, cell_style: &str) -> Option<NumberFormat> {
        let lineage = std::iter::successors(self.cell_styles.get(cell_style), |style| {
            self.cell_styles.get(style.parent.as_ref()?)
        });
        let name = lineage.take(MOST_ANCESTORS).find_map(|style| style.data_style.as_ref())?;
        let style = self.data_styles.get(name)?;

        let mut sections = Vec::new();
        for (condition, other) in &style.others {
            let shows = self.data_styles.get(other)?.shows;
            sections.push(Section { condition: Some(*condition), shows });
        }
        sections.push(Section { condition: None, shows: style.shows });
        Some(NumberFormat { sections, shows_cents: style.shows_cents })
    }
}

fn is_data_style(element: &str) -> bool {
    matches!(element, "number-style" | "percentage-style" | "currency-style" | "text-style")
}

/// Reads a condition such as "value()>=0".
fn parse_condition(text: String) -> Option<Condition> {
    Condition::parse(text.strip_prefix("value()")?.trim())
}
