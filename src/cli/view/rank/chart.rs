//! The distribution of the values, with the queries and the quantiles marked.

use std::ops::Range;

use super::sample::SAMPLE_SIZE;
use super::{RankAnswer, Ranked, Reservoir};
use crate::cli::document::chart::{Axis, Chart, Figure, Layer, Mark, Plot, Point, Tone, extent};
use crate::cli::text::{brief, brief_percent, counted, percent};

/// One for each pixel of the chart's width.
const MOST_STEPS: usize = 860;

/// Of more groups than this, the largest are drawn.
pub(in crate::cli) const MOST_CURVES: usize = 8;

/// More labels than this would cover each other.
const MOST_LABELS: usize = 12;

/// Values that span more than this ratio, as latencies do, get a logarithmic axis.
const WIDEST_LINEAR_RATIO: f64 = 300.0;

/// One group that is drawn.
struct Curve<'a> {
    label: Option<String>,
    sample: &'a Reservoir,
    figures: Vec<Exact>,
}

/// A query or a quantile.
struct Exact {
    value: f64,
    share: f64,
    label: String,
}

/// Places values across the chart.
struct Scale {
    values: Range<f64>,
    is_logarithmic: bool,
}

impl Scale {
    fn new(values: Range<f64>) -> Self {
        let is_logarithmic = values.start > 0.0 && values.end > WIDEST_LINEAR_RATIO * values.start;
        Self { values, is_logarithmic }
    }

    /// From a little before the least value to a little after the greatest.
    fn range(&self) -> Range<f64> {
        let left = self.unbounded(self.values.start);
        let right = self.unbounded(self.values.end);
        let room = if self.values.is_empty() { 1.0 } else { 0.03 * (right - left) };
        left - room..right + room
    }

    /// An infinity goes to the edge.
    fn place(&self, value: f64) -> f64 {
        let range = self.range();
        self.unbounded(value).clamp(range.start, range.end)
    }

    fn unbounded(&self, value: f64) -> f64 {
        if self.is_logarithmic {
            value.max(self.values.start).log10()
        } else {
            // The width between two places must not overflow.
            value.clamp(-1e300, 1e300)
        }
    }
}

impl RankAnswer {
    pub(super) fn chart(&self) -> Chart {
        let curves: Vec<_> = self.groups.iter().filter_map(|group| self.curve(group)).collect();
        let sampled = curves.iter().flat_map(|curve| curve.sample.kept.iter().copied());
        let marked = curves.iter().flat_map(|curve| &curve.figures).map(|figure| figure.value);
        let scale = Scale::new(extent(sampled.chain(marked)));

        let mut layers = Vec::new();
        let mut legend = Vec::new();
        for (nth, curve) in curves.iter().enumerate() {
            let line_tone = if self.is_grouped() { Tone::Nth(nth) } else { Tone::Present };
            let mark_tone = if self.is_grouped() { Tone::Nth(nth) } else { Tone::Marked };
            let is_labelled = curve.figures.len() * curves.len() <= MOST_LABELS;
            let mark = |figure: &Exact| Mark {
                point: (scale.place(figure.value), figure.share),
                label: is_labelled.then(|| figure.label.clone()),
            };
            layers.push((line_tone, Layer::Line(steps(curve.sample, &scale))));
            layers.push((mark_tone, Layer::Marks(curve.figures.iter().map(mark).collect())));
            if let Some(label) = &curve.label {
                legend.push((line_tone, label.to_owned()));
            }
        }

        let x = Axis {
            title: if scale.is_logarithmic { "value (logarithmic)" } else { "value" },
            range: scale.range(),
            is_logarithmic: scale.is_logarithmic,
            tick: brief,
        };
        let y = Axis {
            title: "share of values",
            range: 0.0..1.02,
            is_logarithmic: false,
            tick: brief_percent,
        };
        let figure = Figure::Plot(Plot { x, y, layers, legend });
        Chart { captions: self.captions(&curves), figure }
    }

    fn curve<'a>(&self, group: &'a Ranked) -> Option<Curve<'a>> {
        let sample = group.sample.as_ref()?;
        let mut figures = Vec::new();
        for (place, query) in self.queries.iter().enumerate() {
            let share = group.share(place);
            let label = format!("{query}: {}", percent(share, 2));
            figures.push(Exact { value: query.roughly(), share, label });
        }
        let quantiles = self.shares.iter().zip(&group.reply.quantiles);
        figures.extend(quantiles.filter_map(|(share, value)| quantile(share, value)));
        Some(Curve { label: group.label(), sample, figures })
    }

    fn captions(&self, curves: &[Curve]) -> Vec<String> {
        let values = curves.iter().map(|curve| curve.sample.seen).sum();
        let mut title = format!("Distribution of {}", counted(values, "value"));
        if curves.len() < self.groups.len() {
            title += &format!(" in the largest {} of {} groups", curves.len(), self.groups.len());
        }
        let mut captions = vec![title];
        if curves.iter().any(|curve| curve.sample.seen > SAMPLE_SIZE) {
            captions
                .push(format!("A curve is from a sample of {SAMPLE_SIZE}; the marks are exact"));
        }
        captions
    }
}

fn quantile(share: &str, value: &str) -> Option<Exact> {
    let height = match share.strip_suffix('%') {
        Some(percentage) => percentage.parse::<f64>().ok()? / 100.0,
        None => share.parse().ok()?,
    };
    Some(Exact { value: value.parse().ok()?, share: height, label: format!("{share}: {value}") })
}

/// The share of the values up to each, as a staircase from edge to edge.
fn steps(sample: &Reservoir, scale: &Scale) -> Vec<Point> {
    let mut values = sample.kept.clone();
    values.sort_by(f64::total_cmp);
    let stride = values.len() / MOST_STEPS + 1;
    let last = values.len().checked_sub(1);

    let mut height = 0.0;
    let mut points = vec![(scale.range().start, height)];
    for i in (0..values.len()).step_by(stride).chain(last) {
        let across = scale.place(values[i]);
        points.push((across, height));
        height = (i + 1) as f64 / values.len() as f64;
        points.push((across, height));
    }
    points.push((scale.range().end, height));
    points
}
