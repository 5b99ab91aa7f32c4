//! The distribution of the values, with the queries and the quantiles marked.

use super::{Answer, RankView};
use crate::cli::document::chart::{Axis, Chart, Figure, Layer, Point, Tone, extent};
use crate::cli::number::Number;
use crate::cli::text::{brief, brief_percent, counted, percent};

/// Enough to draw the curve to within a pixel or two.
const SAMPLE_SIZE: usize = 50_000;

const MOST_STEPS: usize = 860;

/// Of more groups than this, the largest are drawn.
pub(in crate::cli) const MOST_CURVES: usize = 8;

/// More labels than this would cover each other.
const MOST_LABELS: usize = 12;

/// An even, seeded sample of a stream of any length.
pub(in crate::cli) struct Sample {
    kept: Vec<f64>,
    seen: usize,
    random: fastrand::Rng,
}

impl Sample {
    pub fn new() -> Self {
        Self { kept: Vec::new(), seen: 0, random: fastrand::Rng::with_seed(0) }
    }

    pub fn offer(&mut self, value: f64) {
        self.seen += 1;
        if self.kept.len() < SAMPLE_SIZE {
            self.kept.push(value);
        } else if let Some(slot) = self.kept.get_mut(self.random.usize(..self.seen)) {
            *slot = value;
        }
    }

    /// The share of the values up to each, with `at` to place them between the two ends.
    fn steps(&self, at: impl Fn(f64) -> f64, (left, right): (f64, f64)) -> Vec<Point> {
        let (mut values, mut steps) = (self.kept.clone(), vec![(left, 0.0)]);
        values.sort_by(f64::total_cmp);
        for i in (0..values.len())
            .step_by(values.len() / MOST_STEPS + 1)
            .chain(values.len().checked_sub(1))
        {
            let (x, below) = (at(values[i]), steps[steps.len() - 1].1);
            steps.extend([(x, below), (x, (i + 1) as f64 / values.len() as f64)]);
        }
        steps.push((right, steps[steps.len() - 1].1));
        steps
    }
}

impl RankView<'_> {
    /// Each query and quantile: its value, its share and its label.
    fn marks(&self, answer: &Answer) -> Vec<(f64, f64, String)> {
        let query = |(i, query): (usize, &Number)| {
            (query.roughly(), answer.share(i), format!("{query}: {}", percent(answer.share(i), 2)))
        };
        let quantile = |(share, value): (&String, &String)| {
            let height = share.strip_suffix('%').map_or(share.parse(), |percent| {
                percent.parse().map(|percent: f64| percent / 100.0)
            });
            Some((value.parse().ok()?, height.ok()?, format!("{share}: {value}")))
        };
        let quantiles = self.shares.iter().zip(&answer.reply.quantiles).filter_map(quantile);
        self.queries.iter().enumerate().map(query).chain(quantiles).collect()
    }

    pub fn chart(&self) -> Chart {
        let drawn: Vec<_> = self
            .answers
            .iter()
            .filter_map(|answer| Some((answer, answer.sample.as_ref()?, self.marks(answer))))
            .collect();
        let numbers = drawn.iter().flat_map(|(_, sample, marks)| {
            sample.kept.iter().copied().chain(marks.iter().map(|mark| mark.0))
        });
        let (least, greatest) = extent(numbers);

        // Latencies and the like span several orders of magnitude.
        let is_logarithmic = least > 0.0 && greatest > 300.0 * least;
        let place = |value: f64| {
            if is_logarithmic { value.max(least).log10() } else { value.clamp(-1e300, 1e300) }
        };
        let room = if greatest > least { 0.03 * (place(greatest) - place(least)) } else { 1.0 };
        let range = (place(least) - room, place(greatest) + room);
        let at = |value: f64| place(value).clamp(range.0, range.1);

        let (mut layers, mut legend) = (Vec::new(), Vec::new());
        for (nth, (answer, sample, marks)) in drawn.iter().enumerate() {
            let [line, dots] =
                if self.is_grouped() { [Tone::Nth(nth); 2] } else { [Tone::Present, Tone::Marked] };
            let is_labelled = marks.len() * drawn.len() <= MOST_LABELS;
            let mark = |(value, share, label): &(f64, f64, String)| {
                ((at(*value), *share), if is_labelled { label.clone() } else { String::new() })
            };
            layers.extend([
                (line, Layer::Line(sample.steps(at, range))),
                (dots, Layer::Marks(marks.iter().map(mark).collect())),
            ]);
            legend.extend(answer.label.clone().map(|label| (line, label)));
        }
        let mut title = format!(
            "Distribution of {}",
            counted(drawn.iter().map(|(_, sample, _)| sample.seen).sum(), "value")
        );
        if drawn.len() < self.answers.len() {
            title += &format!(" in the largest {} of {} groups", drawn.len(), self.answers.len());
        }
        let is_sampled = drawn.iter().any(|(_, sample, _)| sample.seen > SAMPLE_SIZE);
        let captions =
            [title]
                .into_iter()
                .chain(is_sampled.then(|| {
                    format!("A curve is from a sample of {SAMPLE_SIZE}; the marks are exact")
                }))
                .collect();
        let name = if is_logarithmic { "value (logarithmic)" } else { "value" };
        let x = Axis { title: name, range, is_logarithmic, tick: brief };
        let y = Axis {
            title: "share of values",
            range: (0.0, 1.02),
            is_logarithmic: false,
            tick: brief_percent,
        };
        Chart { captions, figure: Figure::Plot { x, y, layers, legend } }
    }
}
