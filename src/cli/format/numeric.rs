//! A rough test for numbers in text, for a format that must find the table within a file.

/// Whether the text is a number in some style, with any symbols around it: "1.5e3", "1 200,50 €".
pub(super) fn looks_numeric(text: &str) -> bool {
    let digits = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_separator = |c: char| c.is_whitespace() || ".,'’".contains(c);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && (digits.chars().all(|c| c.is_ascii_digit() || is_separator(c))
            || digits.parse::<f64>().is_ok())
}
