//! Places values across the chart.

use std::ops::Range;

use crate::cli::document::chart::{Axis, extent};
use crate::cli::text::brief;

/// Where the greatest value is more than this many times the median, as with latencies, a linear
/// axis would squeeze half the values against its left edge.
const MAX_LINEAR_SKEW: f64 = 15.0;

/// A logarithmic axis is labelled only at powers of ten, so it needs to cross two of them.
const MIN_DECADES: f64 = 2.0;

pub(super) struct Scale {
    /// In the axis's own terms, which may be powers of ten.
    pub range: Range<f64>,
    pub is_logarithmic: bool,
}

impl Scale {
    /// From a little before the least of the values and the marks to a little after the greatest.
    pub fn new(values: &[f64], marks: &[f64]) -> Self {
        let all = || values.iter().chain(marks).copied();
        let whole = extent(all());
        let mut positive: Vec<_> = values.iter().copied().filter(|&value| value > 0.0).collect();
        positive.sort_by(f64::total_cmp);
        let median = positive.get(positive.len().saturating_sub(1) / 2);
        let is_logarithmic =
            whole.start >= 0.0 && median.is_some_and(|median| whole.end > MAX_LINEAR_SKEW * median);

        let mut range = if is_logarithmic {
            // The logarithm of zero is not finite, and so is left out.
            extent(all().map(f64::log10))
        } else {
            // The width between two places must not overflow.
            whole.start.clamp(-1e300, 1e300)..whole.end.clamp(-1e300, 1e300)
        };
        if is_logarithmic && range.end - range.start < MIN_DECADES {
            range.start = range.start.floor();
        }
        let room = if range.is_empty() { 1.0 } else { 0.03 * (range.end - range.start) };
        Self { range: range.start - room..range.end + room, is_logarithmic }
    }

    /// An infinity goes to the edge, as does zero on a logarithmic axis.
    pub fn place(&self, value: f64) -> f64 {
        let place = if self.is_logarithmic { value.max(0.0).log10() } else { value };
        place.clamp(self.range.start, self.range.end)
    }

    pub fn axis(&self, name: &str) -> Axis {
        let Range { start, end } = self.range;
        let is_narrow = !self.is_logarithmic && end - start < 0.01 * start.abs();
        Axis {
            title: if self.is_logarithmic { format!("{name}, logarithmic") } else { name.into() },
            range: start..end,
            is_logarithmic: self.is_logarithmic,
            tick: if is_narrow { in_full } else { brief },
        }
    }
}

/// For ticks that differ only in their later digits.
fn in_full(number: f64) -> String {
    let rounded: f64 = format!("{number:.13e}").parse().unwrap_or(number);
    if (1e-4..1e16).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
