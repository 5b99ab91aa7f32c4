//! The distribution of the values, with the queries and the quantiles marked.

use unicode_width::UnicodeWidthStr;

use super::rounding::Rounding;
use super::sample::SAMPLE_SIZE;
use super::scale::Scale;
use super::{RankAnswer, Ranked, Reservoir};
use crate::cli::document::chart::{
    Axis, Chart, Figure, Layer, Level, Mark, Plot, Point, Rule, Tone,
};
use crate::cli::text::{brief_percent, counted, percent};
use crate::rank::percentile::Ties;

/// One for each pixel of the chart's width.
const MAX_STEPS: usize = 860;

/// Of more groups than this, the largest are drawn.
pub(in crate::cli) const MAX_CURVES: usize = 8;

/// The most quantiles whose labels fit beside the chart.
const MAX_LEVELS: usize = 15;

/// The letters that fit in the labels of the queries, side by side above the chart.
const RULE_COLUMNS: usize = 96;

/// The letters that fit in an entry of the legend, and in the group's name there if figures follow.
const LEGEND_COLUMNS: usize = 100;

/// One group that is drawn.
struct Curve<'a> {
    group: &'a Ranked,
    sample: &'a Reservoir,
}

/// What goes into the chart.
struct Drawing<'a> {
    answer: &'a RankAnswer,
    curves: Vec<Curve<'a>>,
    rounding: Rounding,
    /// Those that there is room to label, by their places in the answer.
    queries: Vec<usize>,
    quantiles: Vec<usize>,
}

impl RankAnswer {
    pub(super) fn chart(&self) -> Chart {
        let curve = |group| Some(Curve { group, sample: Option::as_ref(&group.sample)? });
        let mut drawing = Drawing {
            answer: self,
            curves: self.groups.iter().filter_map(curve).collect(),
            rounding: self.rounding(),
            queries: Vec::new(),
            quantiles: Vec::new(),
        };
        drawing.choose_marks();
        drawing.chart()
    }
}

impl Drawing<'_> {
    fn choose_marks(&mut self) {
        let answer = self.answer;
        let widths = (0..answer.queries.len()).map(|query| self.bound(query).width());
        let label_columns = widths.max().unwrap_or(0).max("100.0%".len()) + 2;
        let queries = answer.queries.iter().map(|query| query.roughly());
        self.queries = evenly_chosen(queries, (RULE_COLUMNS / label_columns).max(1));
        self.quantiles = evenly_chosen(answer.shares.iter().map(|share| height(share)), MAX_LEVELS);
    }

    fn chart(&self) -> Chart {
        let answer = self.answer;
        let values: Vec<_> =
            self.curves.iter().flat_map(|curve| &curve.sample.kept).copied().collect();
        let marks = self.curves.iter().flat_map(|curve| self.marks(curve.group));
        let scale = Scale::new(&values, &Vec::from_iter(marks.map(|(value, _)| value)));
        let y = Axis {
            title: "share of values".to_owned(),
            range: 0.0..1.02,
            is_logarithmic: false,
            tick: brief_percent,
        };
        let mut plot = Plot::new(scale.axis(&answer.measure_header("value")), y, Vec::new());

        // The marks come last, so that no curve covers one.
        let mut dots = Vec::new();
        for (nth, curve) in self.curves.iter().enumerate() {
            let line_tone = if answer.is_grouped() { Tone::Nth(nth) } else { Tone::Present };
            let mark_tone = if answer.is_grouped() { Tone::Nth(nth) } else { Tone::Marked };
            let mark = |(value, share)| Mark { point: (scale.place(value), share), label: None };
            plot.layers.push((line_tone, Layer::Line(steps(curve.sample, &scale))));
            dots.push((mark_tone, Layer::Marks(self.marks(curve.group).map(mark).collect())));
        }
        plot.layers.extend(dots);
        plot.legend = self.legend();
        plot.rules = self.queries.iter().map(|&query| self.rule(query, &scale)).collect();
        plot.levels =
            self.quantiles.iter().filter_map(|&place| self.level(place, &scale)).collect();

        let mut captions = self.captions();
        if scale.is_logarithmic && values.contains(&0.0) {
            captions.push("Zero is drawn at the left edge".to_owned());
        }
        Chart { captions, figure: Figure::Plot(plot) }
    }

    /// The value and the share of each query and quantile that is drawn.
    fn marks(&self, group: &Ranked) -> impl Iterator<Item = Point> {
        let queries = self
            .queries
            .iter()
            .map(|&query| (self.answer.queries[query].roughly(), group.share(query)));
        queries.chain(self.quantiles.iter().filter_map(|&place| self.quantile_mark(group, place)))
    }

    fn quantile_mark(&self, group: &Ranked, place: usize) -> Option<Point> {
        let value = group.reply.quantiles.get(place)?.parse().ok()?;
        Some((value, height(&self.answer.shares[place])))
    }

    /// The group whose figures the labels give. Those of several are in the legend.
    fn only_group(&self) -> Option<&Ranked> {
        (!self.answer.is_grouped()).then(|| &self.answer.groups[0])
    }

    fn rule(&self, query: usize, scale: &Scale) -> Rule {
        let mut label = vec![self.bound(query)];
        if let Some(group) = self.only_group() {
            label.push(percent(group.share(query), 1));
        }
        Rule { across: scale.place(self.answer.queries[query].roughly()), label }
    }

    fn level(&self, place: usize, scale: &Scale) -> Option<Level> {
        let marks = self.curves.iter().filter_map(|curve| self.quantile_mark(curve.group, place));
        let (value, share) = marks.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let label = match self.only_group() {
            Some(group) => self.quantile_figure(group, place),
            None => percentile_name(share),
        };
        Some(Level { start: (scale.place(value), share), label })
    }

    /// "≤ 200 ms".
    fn bound(&self, query: usize) -> String {
        let sign = match self.answer.ties {
            Ties::Included => '≤',
            Ties::Excluded => '<',
        };
        format!("{sign} {}", self.answer.with_unit(self.answer.queries[query]))
    }

    /// "p99: 812 ms".
    fn quantile_figure(&self, group: &Ranked, place: usize) -> String {
        let value = self.rounding.short(group.reply.quantiles.get(place).map_or("-", |text| text));
        let name = percentile_name(height(&self.answer.shares[place]));
        format!("{name}: {}", self.answer.with_unit(value))
    }

    /// The name of each group, with its figures if those of every group fit.
    fn legend(&self) -> Vec<(Tone, String)> {
        let mut names = Vec::new();
        let mut with_figures = Vec::new();
        for (nth, Curve { group, .. }) in self.curves.iter().enumerate() {
            let Some(name) = group.label() else { continue };
            let mut figures = Vec::new();
            for &query in &self.queries {
                figures.push(format!("{} {}", percent(group.share(query), 1), self.bound(query)));
            }
            for &place in &self.quantiles {
                figures.push(self.quantile_figure(group, place));
            }
            let entry = format!("{name} ({})", figures.join(", "));
            names.push((Tone::Nth(nth), name));
            with_figures.push((Tone::Nth(nth), entry));
        }
        let has_figures = !self.queries.is_empty() || !self.quantiles.is_empty();
        let all_fit = with_figures.iter().all(|(_, entry)| entry.width() <= LEGEND_COLUMNS);
        if has_figures && all_fit { with_figures } else { names }
    }

    fn captions(&self) -> Vec<String> {
        let RankAnswer { groups, queries, shares, .. } = self.answer;
        let values = self.curves.iter().map(|curve| curve.sample.seen).sum();
        let mut title = format!("Distribution of {}", counted(values, "value"));
        if self.curves.len() < groups.len() {
            title += &format!(" in the largest {} of {} groups", self.curves.len(), groups.len());
        }
        let mut captions = vec![title];
        if self.curves.iter().any(|curve| curve.sample.seen > SAMPLE_SIZE) {
            captions
                .push(format!("A curve is from a sample of {SAMPLE_SIZE}; the marks are exact"));
        }
        for (drawn, all, what) in [
            (self.queries.len(), queries.len(), "queries"),
            (self.quantiles.len(), shares.len(), "quantiles"),
        ] {
            if drawn < all {
                captions.push(format!("There is room to mark {drawn} of the {all} {what}"));
            }
        }
        captions
    }
}

/// The places of at most so many of the `numbers`, at even steps from the least to the greatest.
fn evenly_chosen(numbers: impl Iterator<Item = f64>, most: usize) -> Vec<usize> {
    let mut sorted: Vec<_> = numbers.enumerate().collect();
    sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
    let count = sorted.len().min(most);
    let steps = count.saturating_sub(1).max(1);
    (0..count).map(|step| sorted[step * (sorted.len() - 1) / steps].0).collect()
}

/// A share such as "0.99" or "99%", which the server has accepted.
fn height(share: &str) -> f64 {
    let number = |text: &str| text.trim().parse().unwrap_or(0.0);
    if let Some(percentage) = share.strip_suffix('%') {
        number(percentage) / 100.0
    } else if let Some((above, below)) = share.split_once('/') {
        number(above) / number(below)
    } else {
        number(share)
    }
}

/// "p99.9".
fn percentile_name(share: f64) -> String {
    format!("p{}", (share * 1e8).round() / 1e6)
}

/// The share of the values up to each, as a staircase from edge to edge.
fn steps(sample: &Reservoir, scale: &Scale) -> Vec<Point> {
    let mut values = sample.kept.clone();
    values.sort_by(f64::total_cmp);
    let stride = values.len() / MAX_STEPS + 1;
    let last = values.len().checked_sub(1);

    let mut height = 0.0;
    let mut points = vec![(scale.range.start, height)];
    for i in (0..values.len()).step_by(stride).chain(last) {
        let across = scale.place(values[i]);
        points.push((across, height));
        height = (i + 1) as f64 / values.len() as f64;
        points.push((across, height));
    }
    points.push((scale.range.end, height));
    points
}
