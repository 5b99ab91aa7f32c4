//! The number formats of an .ods, by the names of the cell styles that use them.
//!
//! A cell's value type follows only the last section of its format, so it does not say whether the
//! cell is shown as a percentage.

use std::collections::HashMap;

use super::archive::{Attributes, Node};
use super::number_format::{
    Condition, MAX_CURRENCY_BYTES, MAX_PLACES, NumberFormat, Section, Shows, currency_in,
};

/// A style inherits through at most this many others, so a circle of them ends.
const MAX_ANCESTORS: usize = 16;

/// More than any spreadsheet allows, and few enough to look through for each cell.
const MAX_SECTIONS: usize = 8;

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
    section: Section,
    currency: Option<String>,
    /// Whether the text being read is a currency's symbol.
    is_in_symbol: bool,
    is_duration: bool,
    /// Whether hours past 24 are shown as they are.
    counts_hours: bool,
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
                let name = attributes.get("name").unwrap_or_default();
                self.open = Some((name, DataStyle::new(element, attributes)));
            }
            Node::End(element) if is_data_style(element) => {
                if let Some((name, style)) = self.open.take() {
                    self.data_styles.insert(name, style);
                }
            }
            _ => {
                if let Some((_, style)) = &mut self.open {
                    style.visit(node);
                }
            }
        }
    }

    pub fn format_of(&self, cell_style: &str) -> Option<NumberFormat> {
        let lineage = std::iter::successors(self.cell_styles.get(cell_style), |style| {
            self.cell_styles.get(style.parent.as_ref()?)
        });
        let name = lineage.take(MAX_ANCESTORS).find_map(|style| style.data_style.as_ref())?;
        let style = self.data_styles.get(name)?;

        let mut sections = Vec::new();
        for (condition, other) in &style.others {
            let section = self.data_styles.get(other)?.section;
            sections.push(Section { condition: Some(*condition), ..section });
        }
        sections.push(style.section);
        let currency = style.currency.clone();
        Some(NumberFormat { sections, currency, is_duration: style.is_duration })
    }
}

impl DataStyle {
    fn new(element: &str, attributes: Attributes) -> Self {
        let shows = if element == "percentage-style" { Shows::Percentage } else { Shows::NoNumber };
        Self {
            section: Section::of(shows),
            currency: None,
            is_in_symbol: false,
            is_duration: element == "time-style",
            counts_hours: attributes.get("truncate-on-overflow").as_deref() == Some("false"),
            others: Vec::new(),
        }
    }

    fn visit(&mut self, node: &Node) {
        match *node {
            Node::Start(element @ ("number" | "scientific-number" | "fraction"), attributes) => {
                if self.section.shows == Shows::NoNumber {
                    self.section.shows = Shows::Number;
                }
                let places = attributes.number("decimal-places");
                let min_places = attributes.number("min-decimal-places").or(places);
                if element == "number" && min_places == places {
                    self.section.places = places.map(|places| places.min(MAX_PLACES));
                }
            }
            Node::Start("hours", _) => self.is_duration &= self.counts_hours,
            Node::Start("currency-symbol", _) => self.is_in_symbol = true,
            Node::End("currency-symbol") => self.is_in_symbol = false,
            Node::Text(text) if self.is_in_symbol && text.len() <= MAX_CURRENCY_BYTES => {
                self.currency = Some(text.trim().to_owned());
            }
            Node::Text(text) if self.currency.is_none() => self.currency = currency_in(text),
            Node::Start("map", attributes) if self.others.len() < MAX_SECTIONS => {
                let condition = attributes.get("condition").and_then(parse_condition);
                self.others.extend(condition.zip(attributes.get("apply-style-name")));
            }
            _ => {}
        }
    }
}

fn is_data_style(element: &str) -> bool {
    matches!(
        element,
        "number-style" | "percentage-style" | "currency-style" | "text-style" | "time-style"
    )
}

/// Reads a condition such as "value()>=0".
fn parse_condition(text: String) -> Option<Condition> {
    Condition::parse(text.strip_prefix("value()")?.trim())
}
