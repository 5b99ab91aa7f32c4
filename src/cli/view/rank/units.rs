//! Names the values after their column, and gives figures their unit.

use std::fmt::Display;

use super::RankAnswer;

impl RankAnswer {
    /// "latency (ms)", with `otherwise` for a column that has no header.
    pub(super) fn measure_header(&self, otherwise: &str) -> String {
        let header = &self.described.value_header;
        self.header_with_unit(if header.is_empty() { otherwise } else { header })
    }

    /// "Query (ms)", unless the header has the unit as a word already.
    pub(super) fn header_with_unit(&self, header: &str) -> String {
        let mut words = header.split([' ', '_', '(', ')', '[', ']']);
        match self.described.unit.as_deref() {
            Some(unit) if !words.any(|word| word == unit) => format!("{header} ({unit})"),
            _ => header.to_owned(),
        }
    }

    /// "12 ms" or "12%".
    pub(super) fn with_unit(&self, figure: impl Display) -> String {
        match self.described.unit.as_deref() {
            None => figure.to_string(),
            Some("%") => format!("{figure}%"),
            Some(unit) => format!("{figure} {unit}"),
        }
    }
}
