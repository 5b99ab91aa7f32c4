//! How a number format shows a value: as a percentage, in a currency, and with how many places.
//!
//! A format may have several sections, each for some of the values: `0;-0;0%` shows 5 as it is.

use std::collections::HashMap;
use std::rc::Rc;

/// The format codes that binary workbooks refer to by number alone, less what does not matter here.
const BUILT_IN: [(u16, &str); 14] = [
    (1, "0"),
    (3, "0"),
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
    (45, "mm:ss"),
    (47, "mm:ss.0"),
];

pub(super) fn built_in() -> HashMap<u16, Rc<NumberFormat>> {
    BUILT_IN.into_iter().map(|(id, code)| (id, Rc::new(NumberFormat::from_code(code)))).collect()
}

/// As many as a spreadsheet can show.
pub(super) const MAX_PLACES: u32 = 30;

/// Longer text in a format is not a currency.
pub(super) const MAX_CURRENCY_BYTES: usize = 16;

#[derive(Debug, Clone, Default)]
pub(super) struct NumberFormat {
    /// The first whose condition a value meets is the one that shows it.
    pub sections: Vec<Section>,
    pub currency: Option<String>,
    /// Whether a time is a length of time, and not a time of day.
    pub is_duration: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Section {
    pub condition: Option<Condition>,
    pub shows: Shows,
    /// The count of decimal places, if it is fixed.
    pub places: Option<u32>,
}

impl Section {
    pub const fn of(shows: Shows) -> Self {
        Self { condition: None, shows, places: None }
    }
}

/// The currency that some literal text in a format is: "€", "R$", "CHF" or "kr".
pub(super) fn currency_in(literal: &str) -> Option<String> {
    const ABBREVIATIONS: [&str; 9] = ["kr", "zł", "Kč", "Ft", "lei", "Fr", "Rs", "Rp", "円"];
    let text = literal.trim_matches(|c: char| c.is_whitespace() || "()+-".contains(c));
    let has_sign = text.contains(|c| matches!(c, '$' | '¢'..='¥' | '฿' | '₠'..='⃀' | '￥'));
    let is_code = text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_known = ABBREVIATIONS.contains(&text.trim_end_matches('.'));
    (has_sign && text.chars().count() <= 4 || is_code || is_known).then(|| text.to_owned())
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
        let mut currency = None;
        let mut rest = code;
        // A fourth section is for text.
        while !rest.is_empty() && sections.len() < 3 {
            sections.push(take_section(&mut rest, &mut currency));
        }
        let usual_conditions: &[&str] = match sections.len() {
            2 => &[">=0"],
            3 => &[">0", "<0"],
            _ => &[],
        };
        for (section, usual) in sections.iter_mut().zip(usual_conditions) {
            section.condition = section.condition.or(Condition::parse(usual));
        }
        Self {
            sections,
            currency,
            is_duration: code.starts_with("mm:ss") || code.starts_with("m:ss"),
        }
    }

    pub fn has_percentages(&self) -> bool {
        self.sections.iter().any(|section| section.shows == Shows::Percentage)
    }

    /// A value whose own section shows no number goes by the first section that shows one.
    pub fn section_for(&self, value: f64) -> Option<&Section> {
        // Zero is the same on either scale, so it takes the unit of the positive values beside it.
        let value = if value == 0.0 { f64::MIN_POSITIVE } else { value };
        let applies =
            |section: &&Section| section.condition.is_none_or(|test| test.holds_for(value));
        let own = self.sections.iter().find(applies);
        own.into_iter().chain(&self.sections).find(|section| section.shows != Shows::NoNumber)
    }
}

/// Takes one section and its semicolon off the front of `code`. A sign that is quoted, escaped, or
/// that follows `_` or `*` as padding, is only text.
fn take_section(code: &mut &str, currency: &mut Option<String>) -> Section {
    let mut section = Section::of(Shows::NoNumber);
    // The signs that lay out the digits, and the text that is shown as it is.
    let mut digits = String::new();
    let mut literal = String::new();
    let mut rest = code.chars();
    while let Some(c) = rest.next() {
        match c {
            ';' => break,
            '%' => section.shows = Shows::Percentage,
            '0' | '#' | '?' | '.' | '/' | 'E' => digits.push(c),
            'G' if rest.as_str().starts_with("eneral") => {
                digits.push(c);
                rest.nth(5);
            }
            ',' => {}
            '_' | '*' => _ = rest.next(),
            '\\' => literal.extend(rest.next()),
            '"' => literal.extend(rest.by_ref().take_while(|&c| c != '"')),
            '[' => {
                let inside: String = rest.by_ref().take_while(|&c| c != ']').collect();
                section.condition = section.condition.or(Condition::parse(&inside));
                // A currency and a locale, of which either may be absent: `[$€-407]`.
                let symbol = inside.strip_prefix('$').and_then(|both| both.split('-').next());
                if let Some(symbol) = symbol.filter(|s| (1..=MAX_CURRENCY_BYTES).contains(&s.len()))
                {
                    currency.get_or_insert_with(|| symbol.trim().to_owned());
                }
            }
            _ => literal.push(c),
        }
    }
    *code = rest.as_str();

    if digits.contains(['0', '#', '?', 'G']) {
        if section.shows == Shows::NoNumber {
            section.shows = Shows::Number;
        }
        let fraction = digits.split_once('.').map_or("", |(_, fraction)| fraction);
        let is_fixed = !digits.contains(['G', 'E', '/']) && !fraction.contains(['#', '?']);
        section.places = is_fixed.then(|| MAX_PLACES.min(fraction.matches('0').count() as u32));
        *currency = currency.take().or_else(|| currency_in(&literal));
    }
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
            let is_percent = |value| format.section_for(value).unwrap().shows == Shows::Percentage;
            assert_eq!([5.0, 0.5, 0.0, -5.0].map(is_percent), want, "{code}");
        }
    }
}
