//! The distribution of the values, with the queries marked.

use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{
    Axis, FONT, MARKED, PLOT_HEIGHT, PRESENT, WIDTH, brief, brief_percent, decade, extent, plot,
    save,
};
use crate::cli::failure::Outcome;
use crate::cli::output::RankView;
use crate::cli::text::{counted, percent};

/// Enough to draw the curve to within a pixel or two.
const SAMPLE_SIZE: usize = 50_000;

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
}

pub(in crate::cli) fn distribution(path: &Path, sample: Sample, view: &RankView) -> Outcome<()> {
    let Sample { kept: mut values, seen, .. } = sample;
    values.sort_by(f64::total_cmp);
    let numbers = || values.iter().copied().chain(view.queries.iter().map(|query| query.roughly()));
    let (least, greatest) = extent(numbers()).unwrap_or_default();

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
        .step_by(values.len() / WIDTH as usize + 1)
        .chain(values.len().checked_sub(1))
    {
        let (x, below) = (at(values[i]), steps[steps.len() - 1].1);
        steps.extend([(x, below), (x, (i + 1) as f64 / values.len() as f64)]);
    }
    steps.push((right, steps[steps.len() - 1].1));

    let sampled = if seen > values.len() {
        format!(" (curve from a sample of {}; marks exact)", values.len())
    } else {
        String::new()
    };
    let label = |&x: &f64| match is_logarithmic {
        true => decade(x).map(brief).unwrap_or_default(),
        false => brief(x),
    };
    save(path, PLOT_HEIGHT + 80, |area| {
        let x = Axis {
            title: if is_logarithmic { "value (logarithmic)" } else { "value" },
            low: left,
            high: right,
            label: &label,
        };
        let y = Axis { title: "share of values", low: 0.0, high: 1.02, label: &brief_percent };
        let mut plot =
            plot(area, &format!("Distribution of {}{sampled}", counted(seen, "value")), x, y)?;
        plot.draw_series(LineSeries::new(steps, PRESENT.stroke_width(2)))?;

        let mut pixels = std::collections::BTreeSet::new();
        for (i, query) in view.queries.iter().enumerate() {
            let point = (at(query.roughly()), view.share(i));
            if !pixels.insert(plot.backend_coord(&point)) {
                continue;
            }
            plot.plotting_area().draw(&Circle::new(point, 4, MARKED.filled()))?;
            if view.queries.len() <= MOST_LABELS {
                // The curve rises, so below to the right and above to the left are clear of it.
                let near_edge = point.1 < 0.06 || point.0 > right - 0.15 * (right - left);
                let (side, offset) = if near_edge && point.0 > left.midpoint(right) {
                    (HPos::Right, (-8, -10))
                } else {
                    (HPos::Left, (8, if near_edge { -10 } else { 12 }))
                };
                let style = TextStyle::from(FONT).color(&MARKED).pos(Pos::new(side, VPos::Center));
                let text = Text::new(format!("{query}: {}", percent(point.1, 2)), offset, style);
                plot.plotting_area().draw(&(EmptyElement::at(point) + text))?;
            }
        }
        Ok(())
    })
}
