//! Quantiles with as many digits as people need. CSV and JSON have them all.

use std::collections::HashSet;

use crate::cli::arithmetic::places_of;

/// A figure keeps at least this many significant digits, and this many decimal places.
const MIN_DIGITS: usize = 4;
const MIN_PLACES: usize = 2;

/// A double has no more.
const MAX_DIGITS: usize = 17;

/// Figures are padded with zeros to line up, unless that takes more places than this.
const MAX_ALIGNED_PLACES: usize = 6;

/// How the figures of one answer are written.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    digits: usize,
    /// The places that figures are padded to.
    aligned_places: usize,
    /// Whether any figure loses a digit.
    pub is_lossy: bool,
}

impl Rounding {
    /// With the fewest digits at which figures that differ still look different.
    pub fn of<'a>(figures: impl Iterator<Item = &'a str>) -> Self {
        let exact: HashSet<_> = figures.collect();
        let all_rounded =
            |digits| exact.iter().map(|figure| rounded(figure, digits, 0)).collect::<HashSet<_>>();
        let digits = (MIN_DIGITS..MAX_DIGITS)
            .find(|&digits| all_rounded(digits).len() == exact.len())
            .unwrap_or(MAX_DIGITS);

        let max_places =
            all_rounded(digits).iter().map(|figure| places_of(figure)).max().unwrap_or(0);
        let aligned_places = if max_places <= MAX_ALIGNED_PLACES { max_places } else { 0 };
        let is_lossy =
            exact.iter().any(|figure| rounded(figure, digits, aligned_places) != *figure);
        Self { digits, aligned_places, is_lossy }
    }

    /// For a label.
    pub fn short(&self, figure: &str) -> String {
        rounded(figure, self.digits, self.aligned_places)
    }

    /// For a column.
    pub fn aligned(&self, figure: &str) -> String {
        let mut text = self.short(figure);
        let missing = self.aligned_places.saturating_sub(places_of(&text));
        if missing > 0 && is_plain(&text) {
            if !text.contains('.') {
                text.push('.');
            }
            text.push_str(&"0".repeat(missing));
        }
        text
    }
}

fn is_plain(figure: &str) -> bool {
    figure.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte))
}

/// To so many significant digits, or to `min_places` if that keeps more. No zeros trail.
fn rounded(figure: &str, digits: usize, min_places: usize) -> String {
    let Ok(number) = figure.parse::<f64>() else { return figure.to_owned() };
    let whole_digits = number.abs().log10().floor() + 1.0;
    let wanted = ((digits as f64 - whole_digits) as usize).max(min_places).max(MIN_PLACES);
    // Past 15 digits the double would change the digits that are kept.
    if !is_plain(figure) || places_of(figure) <= wanted || whole_digits + wanted as f64 > 15.0 {
        return figure.to_owned();
    }
    format!("{number:.wanted$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_line_up_and_stay_apart() {
        for (exact, want) in [
            ("90 732.1899999999996 1234.567", "90.00 732.19 1234.57"),
            ("12 9007199254740993", "12 9007199254740993"),
            ("0.00123456 0.5 -2.25 0", "0.001235 0.500000 -2.250000 0.000000"),
            ("1.000011111 1.000022222", "1.00001 1.00002"),
            ("0.0000000123456 5 inf", "0.00000001235 5 inf"),
            ("9007199254740993.125 0.30000000000000004", "9007199254740993.125 0.300"),
        ] {
            let rounding = Rounding::of(exact.split(' '));
            let shown: Vec<_> = exact.split(' ').map(|figure| rounding.aligned(figure)).collect();
            assert_eq!(shown.join(" "), want);
        }
    }
}
