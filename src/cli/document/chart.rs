//! Charts as plain data.

pub(in crate::cli) type Point = (f64, f64);

pub(in crate::cli) struct Chart {
    /// The title, and then smaller lines.
    pub captions: Vec<String>,
    pub figure: Figure,
}

pub(in crate::cli) enum Figure {
    /// A group of bars for each name, one from each series. `label` writes a bar's figure.
    Bars {
        names: Vec<String>,
        series: Vec<Series>,
        label: fn(f64) -> String,
    },
    /// Rows of pieces laid end to end, each row with a label, and a line across them all.
    Stacks {
        rows: Vec<(Vec<Piece>, String)>,
        line: f64,
    },
    Plot {
        x: Axis,
        y: Axis,
        layers: Vec<(Tone, Layer)>,
        legend: Vec<(Tone, String)>,
    },
}

pub(in crate::cli) struct Piece {
    pub name: String,
    pub share: f64,
    /// Pieces with the same number have the same colour.
    pub colour: usize,
}

/// What a colour stands for.
#[derive(Debug, Clone, Copy)]
pub(in crate::cli) enum Tone {
    Yardstick,
    Present,
    Marked,
    Other,
    /// One of several that are alike.
    Nth(usize),
}

pub(in crate::cli) struct Series {
    pub name: String,
    pub tone: Tone,
    pub shares: Vec<Option<f64>>,
}

pub(in crate::cli) enum Layer {
    Line(Vec<Point>),
    /// Many points, which may cover each other.
    Cloud(Vec<Point>),
    /// A few points, each with a label that may be empty.
    Marks(Vec<(Point, String)>),
}

pub(in crate::cli) struct Axis {
    pub title: &'static str,
    pub range: (f64, f64),
    /// Whether positions are powers of ten.
    pub is_logarithmic: bool,
    /// Writes the value at a tick.
    pub tick: fn(f64) -> String,
}

/// The least and the greatest of some finite numbers.
pub(in crate::cli) fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = numbers.filter(|number| number.is_finite()).map(|number| (number, number));
    finite.reduce(|(low, high), (next, _)| (low.min(next), high.max(next))).unwrap_or_default()
}
