//! SVG charts. The library escapes markup, and [`fitted`](crate::cli::text::fitted) the rest.

mod distribution;
mod power;

use std::path::{Path, PathBuf};

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

pub(in crate::cli) use self::distribution::{Sample, distribution};
pub(in crate::cli) use self::power::power;
use crate::cli::failure::{Failure, Outcome};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 860;
const PLOT_HEIGHT: u32 = 380;

// These stay apart under the common kinds of colour blindness.
const PLAIN: RGBColor = RGBColor(170, 170, 170);
const PRESENT: RGBColor = RGBColor(0, 114, 178);
const MARKED: RGBColor = RGBColor(213, 94, 0);
const RULED: RGBColor = RGBColor(232, 232, 232);

const TITLE_FONT: (&str, u32) = ("sans-serif", 21);
const FONT: (&str, u32) = ("sans-serif", 15);

/// Refuses another ending, so that a slip such as `--chart board.csv` overwrites nothing.
pub(in crate::cli) fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg =
        Path::new(text).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    if is_svg { Ok(text.into()) } else { Err("the chart is SVG, so its name must end in .svg") }
}

fn save(path: &Path, height: u32, draw: impl FnOnce(&Area) -> Drawn) -> Outcome<()> {
    let failed = |error: &dyn std::error::Error| {
        Failure::Other(format!("cannot write {}: {error}", path.display()))
    };
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        area.fill(&WHITE)
            .and_then(|()| draw(&area))
            .and_then(|()| area.present())
            .map_err(|error| failed(&error))?;
    }
    std::fs::write(path, svg).map_err(|error| failed(&error))
}

struct Axis<'a> {
    title: &'a str,
    low: f64,
    high: f64,
    label: &'a dyn Fn(&f64) -> String,
}

/// Draws a title, two axes and their grid.
fn plot<'a, 'b>(area: &'a Area<'b>, title: &str, x: Axis, y: Axis) -> Drawn<Plot<'a, 'b>> {
    // The library cannot divide a range that is empty or lost in rounding.
    let range = |axis: &Axis| axis.low..axis.high.max(axis.low + 1e-9 * axis.low.abs().max(1e-3));
    let mut plot = ChartBuilder::on(area)
        .caption(title, TITLE_FONT)
        .margin(14)
        .margin_right(44)
        .x_label_area_size(46)
        .y_label_area_size(76)
        .build_cartesian_2d(range(&x), range(&y))?;
    plot.configure_mesh()
        .x_labels(8)
        .y_labels(8)
        .max_light_lines(0)
        .bold_line_style(RULED)
        .label_style(FONT)
        .x_desc(x.title)
        .y_desc(y.title)
        .x_label_formatter(x.label)
        .y_label_formatter(y.label)
        .draw()?;
    Ok(plot)
}

/// A number to four significant digits, for an axis.
fn brief(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn brief_percent(share: &f64) -> String {
    format!("{}%", brief(100.0 * share))
}

/// The value at a tick of a logarithmic axis, if it is a power of ten.
fn decade(power: f64) -> Option<f64> {
    ((power - power.round()).abs() < 1e-6).then(|| 10f64.powf(power.round()))
}

/// The least and the greatest of some finite numbers.
fn extent(numbers: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = numbers.filter(|number| number.is_finite());
    finite
        .map(|number| (number, number))
        .reduce(|(low, high), (number, _)| (low.min(number), high.max(number)))
}
