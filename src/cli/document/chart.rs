//! Charts as plain data.

use std::ops::Range;

use super::colour::Colour;

/// Across, and then up.
pub(in crate::cli) type Point = (f64, f64);

pub(in crate::cli) struct Chart {
    /// The title, and then smaller lines.
    pub captions: Vec<String>,
    pub figure: Figure,
}

pub(in crate::cli) enum Figure {
    Bars(Bars),
    /// The same figures in less room: one line for each name, with a dot from each series.
    Dots(Bars),
    Stacks(Stacks),
    Plot(Plot),
}

/// What a colour stands for.
#[derive(Debug, Clone, Copy)]
pub(in crate::cli) enum Tone {
    Yardstick,
    Present,
    Marked,
    Other,
    Alternative,
    /// One of several that are alike.
    Nth(usize),
    /// A party's own.
    Own(Colour),
}

/// A group of bars for each name, one from each series.
pub(in crate::cli) struct Bars {
    pub names: Vec<String>,
    pub series: Vec<Series>,
    /// Writes a bar's figure.
    pub label: fn(f64) -> String,
}

pub(in crate::cli) struct Series {
    pub name: String,
    pub tone: Tone,
    pub shares: Vec<Option<f64>>,
}

/// Rows of pieces laid end to end, and a line across them all.
pub(in crate::cli) struct Stacks {
    /// Each piece that any row has.
    pub pieces: Vec<Piece>,
    pub rows: Vec<Stack>,
    /// The length of a pale bar behind each row, or zero for none.
    pub track: f64,
    pub line: f64,
    pub line_label: String,
}

pub(in crate::cli) struct Stack {
    /// Places in [`Stacks::pieces`], from left to right.
    pub pieces: Vec<usize>,
    pub label: String,
}

pub(in crate::cli) struct Piece {
    pub name: String,
    pub figure: String,
    pub share: f64,
    pub colour: Colour,
}

pub(in crate::cli) struct Plot {
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<(Tone, Layer)>,
    pub legend: Vec<(Tone, String)>,
    pub rules: Vec<Rule>,
    pub levels: Vec<Level>,
}

impl Plot {
    /// With no legend, rules or levels.
    pub fn new(x: Axis, y: Axis, layers: Vec<(Tone, Layer)>) -> Self {
        Self { x, y, layers, legend: Vec::new(), rules: Vec::new(), levels: Vec::new() }
    }
}

/// An upright line, labelled above the plot.
pub(in crate::cli) struct Rule {
    pub across: f64,
    /// Its lines, from the top.
    pub label: Vec<String>,
}

/// A line from a point to the right edge of the plot, labelled there.
pub(in crate::cli) struct Level {
    pub start: Point,
    pub label: String,
}

pub(in crate::cli) enum Layer {
    Line(Vec<Point>),
    /// Many points, which may cover each other.
    Cloud(Vec<Point>),
    /// A few points that stand out.
    Marks(Vec<Mark>),
}

pub(in crate::cli) struct Mark {
    pub point: Point,
    pub label: Option<String>,
}

pub(in crate::cli) struct Axis {
    pub title: String,
    pub range: Range<f64>,
    /// Whether positions are powers of ten.
    pub is_logarithmic: bool,
    /// Writes the value at a tick.
    pub tick: fn(f64) -> String,
}

/// From the least to the greatest of the numbers that are finite.
pub(in crate::cli) fn extent(numbers: impl Iterator<Item = f64>) -> Range<f64> {
    let mut finite = numbers.filter(|number| number.is_finite());
    let first = finite.next().unwrap_or_default();
    finite.fold(first..first, |range, next| range.start.min(next)..range.end.max(next))
}
