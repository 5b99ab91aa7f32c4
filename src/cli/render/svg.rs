//! Charts as SVG. The library escapes markup, and [`fitted`] the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::chart::{Axis, Chart, Layer, Series, Tone};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::text::{brief_percent, fitted, percent};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 860;
const PLOT_HEIGHT: u32 = 420;
const BAR_HEIGHT: usize = 9;
const NAME_COLUMNS: usize = 34;

const RULED: RGBColor = RGBColor(232, 232, 232);
const TITLE_FONT: (&str, u32) = ("sans-serif", 21);
const FONT: (&str, u32) = ("sans-serif", 15);

/// These stay apart under the common kinds of colour blindness.
fn colour(tone: Tone) -> RGBColor {
    match tone {
        Tone::Yardstick => RGBColor(170, 170, 170),
        Tone::Present => RGBColor(0, 114, 178),
        Tone::Marked => RGBColor(213, 94, 0),
    }
}

/// Refuses another ending, so that a slip such as `--chart board.csv` overwrites nothing.
pub(in crate::cli) fn path(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg =
        Path::new(text).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    if is_svg { Ok(text.into()) } else { Err("the chart is SVG, so its name must end in .svg") }
}

/// Draws the charts one below the other.
pub(in crate::cli) fn save(path: &Path, charts: &[Chart]) -> Outcome<()> {
    let height = |chart: &Chart| match chart {
        Chart::Bars { names, series, .. } => {
            (120 + names.len() * BAR_HEIGHT * (series.len() + 1)) as u32
        }
        Chart::Plot { .. } => PLOT_HEIGHT,
    };
    let draw = |mut rest: Area| {
        rest.fill(&WHITE)?;
        for chart in charts {
            let area;
            (area, rest) = rest.split_vertically(height(chart));
            match chart {
                Chart::Bars { title, names, series } => {
                    bars(&area.titled(title, TITLE_FONT)?, series, names)?
                }
                Chart::Plot { title, x, y, layers } => plot(&area, title, [x, y], layers)?,
            }
        }
        rest.present()
    };
    let (mut svg, size) = (String::new(), (WIDTH, charts.iter().map(height).sum()));
    let drawn = draw(SVGBackend::with_string(&mut svg, size).into_drawing_area());
    let saved = drawn.map_err(std::io::Error::other).and_then(|()| std::fs::write(path, svg));
    saved.map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}

fn bars(area: &Area, series: &[Series], names: &[String]) -> Drawn {
    let names: Vec<_> = names.iter().map(|name| fitted(name, NAME_COLUMNS)).collect();
    // The viewer chooses the font, so this is a generous guess at the width of a name.
    let width = |name: &String| 7 * name.width() + 5 * name.matches(char::is_uppercase).count();
    let names_width = 24 + names.iter().map(width).max().unwrap_or(0) as i32;
    let mut left = names_width.min(300);
    for Series { name, tone, .. } in series {
        area.draw(&Rectangle::new([(left, 12), (left + 12, 24)], colour(*tone).filled()))?;
        area.draw(&Text::new(*name, (left + 18, 18), anchored(FONT, HPos::Left)))?;
        left += 44 + 7 * name.len() as i32;
    }

    let shares = series.iter().flat_map(|series| series.shares.iter().copied());
    let (widest, rows) = (shares.fold(1e-9, f64::max), names.len() as f64);
    let mut chart = ChartBuilder::on(area)
        .margin_top(36)
        .margin_left(names_width)
        .margin_right(24)
        .x_label_area_size(36)
        .build_cartesian_2d(0.0..1.1 * widest, rows..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().x_labels(8).max_light_lines(0).bold_line_style(RULED);
    mesh.label_style(FONT).x_label_formatter(&|&share| brief_percent(share)).draw()?;

    let slot = 1.0 / (series.len() + 1) as f64;
    for (row, (voter, name)) in (0..).map(f64::from).zip(names.iter().enumerate()) {
        let label = Text::new(name.clone(), (-8, 0), anchored(FONT, HPos::Right));
        chart.plotting_area().draw(&(EmptyElement::at((0.0, row + 0.5)) + label))?;
        for (place, Series { tone, shares, .. }) in (0..).map(f64::from).zip(series) {
            let (top, share) = (row + (place + 0.5) * slot, shares[voter]);
            let figure = Text::new(percent(share, 2), (4, 0), anchored((FONT.0, 11), HPos::Left));
            chart.plotting_area().draw(&Rectangle::new(
                [(0.0, top), (share, top + 0.85 * slot)],
                colour(*tone).filled(),
            ))?;
            chart.plotting_area().draw(&(EmptyElement::at((share, top + 0.5 * slot)) + figure))?;
        }
    }
    Ok(())
}

fn anchored(font: (&'static str, u32), side: HPos) -> TextStyle<'static> {
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}

fn plot(area: &Area, title: &str, [x, y]: [&Axis; 2], layers: &[(Tone, Layer)]) -> Drawn {
    // The library cannot divide a range that is empty or lost in rounding.
    let range = |(low, high): (f64, f64)| low..high.max(low + 1e-9 * low.abs().max(1e-3));
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, TITLE_FONT).margin(14).margin_right(44);
    let mut plot = builder
        .x_label_area_size(46)
        .y_label_area_size(76)
        .build_cartesian_2d(range(x.range), range(y.range))?;
    let (x_tick, y_tick) = (|&at: &f64| tick(x, at), |&at: &f64| tick(y, at));
    let mut mesh = plot.configure_mesh();
    mesh.x_labels(8).y_labels(8).max_light_lines(0).bold_line_style(RULED).label_style(FONT);
    mesh.x_desc(x.title)
        .y_desc(y.title)
        .x_label_formatter(&x_tick)
        .y_label_formatter(&y_tick)
        .draw()?;

    let area = plot.plotting_area();
    for (tone, layer) in layers {
        // Of thousands of points on one pixel, one is enough.
        let (colour, mut pixels) = (colour(*tone), BTreeSet::new());
        let mut is_new = |point| pixels.insert(area.map_coordinate(point));
        match layer {
            Layer::Line(points) => {
                area.draw(&PathElement::new(&points[..], colour.stroke_width(2)))?
            }
            Layer::Cloud(points) => {
                for &point in points.iter().filter(|point| is_new(point)) {
                    area.draw(&Circle::new(point, 3, colour.mix(0.6).filled()))?;
                }
            }
            Layer::Marks(marks) => {
                for (point, label) in marks.iter().filter(|(point, _)| is_new(point)) {
                    // On a rising curve, below to the right and above to the left are clear.
                    let share = |at: f64, (low, high): (f64, f64)| (at - low) / (high - low);
                    let (side, offset) = match (share(point.0, x.range), share(point.1, y.range)) {
                        (0.85.., _) | (0.5.., ..0.06) => (HPos::Right, (-8, -10)),
                        (_, height) => (HPos::Left, (8, if height < 0.06 { -10 } else { 12 })),
                    };
                    let label =
                        Text::new(label.clone(), offset, anchored(FONT, side).color(&colour));
                    area.draw(
                        &(EmptyElement::at(*point)
                            + Circle::new((0, 0), 4, colour.filled())
                            + label),
                    )?;
                }
            }
        }
    }
    Ok(())
}

/// A logarithmic axis is labelled at the powers of ten.
fn tick(axis: &Axis, at: f64) -> String {
    match axis.is_logarithmic {
        true if (at - at.round()).abs() > 1e-6 => String::new(),
        true => (axis.tick)(10f64.powf(at.round())),
        false => (axis.tick)(at),
    }
}
