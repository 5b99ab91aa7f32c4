//! Which values a number format shows as percentages, and whether it shows cents.
//!
//! A format may have several sections, each for some of the values: `0;-0;0%` shows 5 as it is.

/// The format codes that `.xlsb` files refer to by number alone, and that have a percent sign or
/// cents. Those with cents differ in ways that do not matter here.
pub(super) const BUILT_IN: [(u16, &str); 10] = [
    (9, "0%"),
    (10, "0.00%"),
    (2, "0.00"),
    (4, "0.00"),
    (7, "0.00"),
    (8, "0.00"),
    (39, "0.00"),
    (40, "0.00"),
    (43, "0.00"),
    (44, "0.00"),
];

#[derive(Debug, Clone, Default)]
pub(super) struct NumberFormat {
    /// The first whose condition a value meets is the one that shows it.
    pub sections: Vec<Section>,
    pub shows_cents: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Section {
    pub condition: Option<Condition>,
    pub shows: Shows,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shows {
    Number,
    Percentage,
    /// A dash, a word or nothing.
    NoNumber,
}

/// A comparison such as `>=0`: whether it holds below, at and above its bound.
#[derive(Debug, Clone, Copy)]
pub(super) struct Condition {
    bound: f64,
    below: bool,
    at: bool,
    above: bool,
}

impl Condition {
    pub fn parse(text: &str) -> Option<Self> {
        let bound = text.trim_start_matches(['<', '>', '=', '!']);
        let operator = &text[..text.len() - bound.len()];
        if operator.is_empty() {
            return None;
        }
        let operator = if operator == "!=" { "<>" } else { operator };
        Some(Self {
            bound: bound.trim().parse().ok()?,
            below: operator.contains('<'),
            at: operator.contains('='),
            above: operator.contains('>'),
        })
    }

    fn holds_for(self, value: f64) -> bool {
        self.below && value < self.bound
            || self.at && value == self.bound
            || self.above && value > self.bound
    }
}

impl NumberFormat {
    /// Reads a format code (ECMA-376, 18.8.31). Unless they give their own conditions, two sections
    /// are for values from zero up and for the rest, and three for positive, negative and zero.
    pub fn from_code(code: &str) -> Self {
        let mut sections = Vec::new();
        let mut rest = code;
        // A fourth section is for text.
        while !rest.is_empty() && sections.len() < 3 {
            sections.push(take_section(&mut rest));
        }
        let usual_conditions: &[&str] = match sections.len() {
            2 => &[">=0"],
            3 => &[">0", "<0"],
            _ => &[],
        };
        for (section, usual) in sections.iter_mut().zip(usual_conditions) {
            section.condition = section.condition.or(Condition::parse(usual));
        }
        Self { sections, shows_cents: code.contains(".00") && !code.contains('%') }
    }

    pub fn has_percentages(&self) -> bool {
        self.sections.iter().any(|section| section.shows == Shows::Percentage)
    }

    /// A value whose own section shows no number goes by the first section that shows one.
    pub fn is_percent(&self, value: f64) -> bool {
        // Zero is the same on either scale, so it takes the unit of the positive values beside it.
        let value = if value == 0.0 { f64::MIN_POSITIVE } else { value };
        let applies =
            |section: &&Section| section.condition.is_none_or(|test| test.holds_for(value));
        let own = self.sections.iter().find(applies);
        let mut shown = own.into_iter().chain(&self.sections).map(|section| section.shows);
        shown.find(|&shows| shows != Shows::NoNumber) == Some(Shows::Percentage)
    }
}

/// Takes one section and its semicolon off the front of `code`. A sign that is quoted, escaped, or
/// that follows `_` or `*` as padding, is only text.
fn take_section(code: &mut &str) -> Section {
    let mut section = Section { condition: None, shows: Shows::NoNumber };
    let mut rest = code.chars();
    while let Some(c) = rest.next() {
        match c {
            ';' => break,
            '%' => section.shows = Shows::Percentage,
            // The letter is the first of "General".
            '0' | '#' | '?' | 'G' if section.shows == Shows::NoNumber => {
                section.shows = Shows::Number;
            }
            '\\' | '_' | '*' => _ = rest.next(),
            '"' => _ = rest.find(|&c| c == '"'),
            '[' => {
                let inside: String = rest.by_ref().take_while(|&c| c != ']').collect();
                section.condition = section.condition.or(Condition::parse(&inside));
            }
            _ => {}
        }
    }
    *code = rest.as_str();
    section
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_section_that_shows_a_value_decides() {
        // For 5, 0.5, 0 and -5.
        for (code, want) in [
            ("0.0%", [true; 4]),
            ("General", [false; 4]),
            ("0;-0;0%", [false; 4]),
            (r#"0.0%;(0.0%);"-";@"#, [true; 4]),
            ("0%;;", [true; 4]),
            ("0%;@", [true; 4]),
            ("0%;[Red]-0", [true, true, true, false]),
            ("General;0%", [false, false, false, true]),
            ("[<1]0%;0", [false, true, true, true]),
            ("[>=1]0;[Blue][<0]0;0%", [false, true, true, false]),
            (r#"0"%;"\%_%;0"#, [false; 4]),
        ] {
            let format = NumberFormat::from_code(code);
            assert_eq!([5.0, 0.5, 0.0, -5.0].map(|value| format.is_percent(value)), want, "{code}");
        }
    }
}
