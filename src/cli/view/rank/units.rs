//! Names the values after their column, and gives figures their unit.

use std::fmt::Display;

use super::RankAnswer;

impl RankAnswer {
    /// "latency (ms)", with `otherwise` for a column that has no title.
    pub(super) fn measure_title(&self, otherwise: &str) -> String {
        let title = &self.described.value_header;
        self.title_with_unit(if title.is_empty() { otherwise } else { title })
    }

    /// "Query (ms)", unless the title has the unit as a word already.
    pub(super) fn title_with_unit(&self, title: &str) -> String {
        let mut words = title.split([' ', '_', '(', ')', '[', ']']);
        match self.described.unit.as_deref() {
            Some(unit) if !words.any(|word| word == unit) => format!("{title} ({unit})"),
            _ => title.to_owned(),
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
