//! The distribution of the values, with the queries marked.

use super::RankView;
use crate::cli::document::chart::{Axis, Chart, Figure, Layer, Tone, extent};
use crate::cli::number::Number;
use crate::cli::text::{brief, brief_percent, counted, percent};

/// Enough to draw the curve to within a pixel or two.
const SAMPLE_SIZE: usize = 50_000;

const MOST_STEPS: usize = 860;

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

    pub fn chart(self, view: &RankView) -> Chart {
        let Self { kept: mut values, seen, .. } = self;
        values.sort_by(f64::total_cmp);
        let numbers =
            || values.iter().copied().chain(view.queries.iter().map(|query| query.roughly()));
        let (least, greatest) = extent(numbers());

        // Latencies and the like span several orders of magnitude.
        let is_logarithmic = least > 0.0 && greatest > 300.0 * least;
        let place = |value: f64| {
            if is_logarithmic { value.max(least).log10() } else { value.clamp(-1e300, 1e300) }
        };
        let room = if greatest > least { 0.03 * (place(greatest) - place(least)) } else { 1.0 };
        let (left, right) = (place(least) - room, place(greatest) + room);
        let at = |value: f64| place(value).clamp(left, right);

        let mut steps = vec![(left, 0.0)];
        for i in (0..values.len())
            .step_by(values.len() / MOST_STEPS + 1)
            .chain(values.len().checked_sub(1))
        {
            let (x, below) = (at(values[i]), steps[steps.len() - 1].1);
            steps.extend([(x, below), (x, (i + 1) as f64 / values.len() as f64)]);
        }
        steps.push((right, steps[steps.len() - 1].1));

        let mut title = format!("Distribution of {}", counted(seen, "value"));
        if seen > values.len() {
            title += &format!(" (curve from a sample of {}; marks exact)", values.len());
        }
        let mark = |(i, query): (usize, &Number)| {
            let label = (view.queries.len() <= MOST_LABELS)
                .then(|| format!("{query}: {}", percent(view.share(i), 2)));
            ((at(query.roughly()), view.share(i)), label.unwrap_or_default())
        };
        let marks = Layer::Marks(view.queries.iter().enumerate().map(mark).collect());
        let name = if is_logarithmic { "value (logarithmic)" } else { "value" };
        let x = Axis { title: name, range: (left, right), is_logarithmic, tick: brief };
        let y = Axis {
            title: "share of values",
            range: (0.0, 1.02),
            is_logarithmic: false,
            tick: brief_percent,
        };
        let layers = vec![(Tone::Present, Layer::Line(steps)), (Tone::Marked, marks)];
        Chart { captions: vec![title], figure: Figure::Plot { x, y, layers, legend: Vec::new() } }
    }
}
