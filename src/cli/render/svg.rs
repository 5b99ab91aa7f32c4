//! Charts as SVG. The library escapes markup, and [`fitted`] the rest.

use std::collections::BTreeSet;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::chart::{Axis, Chart, Figure, Layer, Piece, Series, Tone, extent};
use crate::cli::text::{brief_percent, fitted};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 860;
const PLOT_HEIGHT: usize = 380;
const LINE_HEIGHT: usize = 24;
const BAR_HEIGHT: usize = 10;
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
        Tone::Other => RGBColor(0, 158, 115),
        Tone::Nth(nth @ ..4) => {
            colour([Tone::Present, Tone::Marked, Tone::Other, Tone::Yardstick][nth])
        }
        Tone::Nth(nth) => {
            [RGBColor(204, 121, 167), RGBColor(230, 159, 0), RGBColor(86, 180, 233), BLACK][nth % 4]
        }
    }
}

/// Draws the charts one below the other.
pub(in crate::cli) fn draw(charts: &[Chart]) -> std::io::Result<String> {
    let draw = |mut rest: Area| {
        rest.fill(&WHITE)?;
        for chart in charts {
            let area;
            (area, rest) = rest.split_vertically(height(chart));
            let area = head(&area, chart)?;
            match &chart.figure {
                Figure::Bars { names, series, label } => bars(&area, series, names, *label)?,
                Figure::Stacks { rows, line } => stacks(&area, rows, *line)?,
                Figure::Plot { x, y, layers, .. } => plot(&area, [x, y], layers)?,
            }
        }
        rest.present()
    };
    let (mut svg, size) = (String::new(), (WIDTH, charts.iter().map(height).sum()));
    draw(SVGBackend::with_string(&mut svg, size).into_drawing_area())
        .map_err(std::io::Error::other)?;
    Ok(svg)
}

fn height(chart: &Chart) -> u32 {
    let figure = match &chart.figure {
        Figure::Bars { names, series, .. } => 50 + names.len() * BAR_HEIGHT * (series.len() + 1),
        Figure::Stacks { rows, .. } => 20 + rows.len() * LINE_HEIGHT,
        Figure::Plot { .. } => PLOT_HEIGHT,
    };
    (head_height(chart) + figure) as u32
}

fn head_height(chart: &Chart) -> usize {
    10 + LINE_HEIGHT * (chart.captions.len() + legend(chart).len())
}

/// The viewer chooses the font, so this is a generous guess.
fn width(text: &str) -> i32 {
    (7 * text.width() + 4 * text.matches(char::is_uppercase).count()) as i32
}

/// What each colour stands for, in lines that fit.
fn legend(chart: &Chart) -> Vec<Vec<(Tone, String)>> {
    let entries: Vec<_> = match &chart.figure {
        Figure::Bars { series, .. } => {
            series.iter().map(|series| (series.tone, &series.name)).collect()
        }
        Figure::Stacks { .. } => Vec::new(),
        Figure::Plot { legend, .. } => legend.iter().map(|(tone, name)| (*tone, name)).collect(),
    };
    let (mut lines, mut room) = (Vec::<Vec<_>>::new(), 0);
    for (tone, name) in entries {
        let name = fitted(name, 3 * NAME_COLUMNS);
        if room < width(&name) + 36 {
            room = WIDTH as i32 - 24;
            lines.push(Vec::new());
        }
        room -= width(&name) + 36;
        lines.last_mut().expect("a line was begun").push((tone, name));
    }
    lines
}

/// Writes the captions and the legend, and returns the area below them.
fn head<'a>(
    area: &Area<'a>,
    chart: &Chart,
) -> Result<Area<'a>, DrawingAreaErrorKind<std::io::Error>> {
    let (middle, mut heights) = (WIDTH as i32 / 2, (20..).step_by(LINE_HEIGHT));
    for ((place, caption), y) in chart.captions.iter().enumerate().zip(&mut heights) {
        let (font, columns) = if place == 0 { (TITLE_FONT, 90) } else { (FONT, 130) };
        area.draw(&Text::new(fitted(caption, columns), (middle, y), anchored(font, HPos::Center)))?;
    }
    for (line, y) in legend(chart).into_iter().zip(heights) {
        let mut x = middle - line.iter().map(|(_, name)| width(name) + 36).sum::<i32>() / 2 + 18;
        for (tone, name) in line {
            area.draw(&Rectangle::new([(x, y - 7), (x + 12, y + 5)], colour(tone).filled()))?;
            area.draw(&Text::new(&name[..], (x + 18, y), anchored(FONT, HPos::Left)))?;
            x += width(&name) + 36;
        }
    }
    Ok(area.split_vertically(head_height(chart) as u32).1)
}

fn bars(area: &Area, series: &[Series], names: &[String], label: fn(f64) -> String) -> Drawn {
    let names: Vec<_> = names.iter().map(|name| fitted(name, NAME_COLUMNS)).collect();
    let shares = series.iter().flat_map(|series| series.shares.iter().flatten().copied());
    let (low, high) = extent(shares.chain([0.0, 1e-4]));
    let room = 0.1 * (high - low);
    let (left, rows) = (if low < 0.0 { low - room } else { 0.0 }, names.len() as f64);
    let mut chart = ChartBuilder::on(area)
        .margin_left(24 + names.iter().map(|name| width(name)).max().unwrap_or(0))
        .margin_right(24)
        .margin_bottom(14)
        .x_label_area_size(36)
        .build_cartesian_2d(left..high + room, rows..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().x_labels(8).max_light_lines(0).bold_line_style(RULED);
    mesh.label_style(FONT)
        .x_label_formatter(&|&share| brief_percent((share * 1e12).round() / 1e12))
        .draw()?;

    let (area, slot) = (chart.plotting_area(), 1.0 / (series.len() + 1) as f64);
    for (row, (voter, name)) in (0..).map(f64::from).zip(names.iter().enumerate()) {
        let name = Text::new(name.clone(), (-8, 0), anchored(FONT, HPos::Right));
        area.draw(&(EmptyElement::at((left, row + 0.5)) + name))?;
        area.draw(&PathElement::new([(left, row), (high + room, row)], RULED))?;
        for (place, Series { tone, shares, .. }) in (0..).map(f64::from).zip(series) {
            let (top, Some(share)) = (row + (place + 0.5) * slot, shares[voter]) else { continue };
            let (offset, side) = if share < 0.0 { (-4, HPos::Right) } else { (4, HPos::Left) };
            let figure = Text::new(label(share), (offset, 0), anchored((FONT.0, 12), side));
            area.draw(&Rectangle::new(
                [(0.0, top), (share, top + 0.85 * slot)],
                colour(*tone).filled(),
            ))?;
            area.draw(&(EmptyElement::at((share, top + 0.5 * slot)) + figure))?;
        }
    }
    area.draw(&PathElement::new([(0.0, 0.0), (0.0, rows)], colour(Tone::Yardstick)))
}

fn stacks(area: &Area, rows: &[(Vec<Piece>, String)], line: f64) -> Drawn {
    let longest = rows
        .iter()
        .map(|(pieces, _)| pieces.iter().map(|piece| piece.share).sum())
        .fold(line.max(1e-9), f64::max);
    let room =
        WIDTH as i32 - 60 - rows.iter().map(|(_, label)| width(label)).max().unwrap_or(0).min(200);
    let x = |share: f64| 24 + (f64::from(room) * share / longest) as i32;
    for ((pieces, label), top) in rows.iter().zip((4..).step_by(LINE_HEIGHT)) {
        let mut end = 0.0;
        for Piece { name, share, colour } in pieces {
            let (left, right) = (x(end), x(end + share));
            area.draw(&Rectangle::new(
                [(left, top), (right - 1, top + 20)],
                Palette99::pick(*colour).mix(0.4).filled(),
            ))?;
            let name = Some(fitted(name, (right - left) as usize / 7))
                .filter(|_| right - left > 20)
                .unwrap_or_default();
            area.draw(&Text::new(name, (left + 3, top + 11), anchored((FONT.0, 13), HPos::Left)))?;
            end += share;
        }
        area.draw(&Text::new(
            &label[..],
            (x(end.max(line)) + 6, top + 11),
            anchored(FONT, HPos::Left),
        ))?;
    }
    area.draw(&PathElement::new(
        [(x(line), 0), (x(line), (rows.len() * LINE_HEIGHT) as i32 + 4)],
        BLACK,
    ))
}

fn anchored(font: (&'static str, u32), side: HPos) -> TextStyle<'static> {
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}

fn plot(area: &Area, [x, y]: [&Axis; 2], layers: &[(Tone, Layer)]) -> Drawn {
    // The library cannot divide a range that is empty or lost in rounding.
    let range = |(low, high): (f64, f64)| low..high.max(low + 1e-9 * low.abs().max(1e-3));
    let mut builder = ChartBuilder::on(area);
    builder.margin(14).margin_right(44);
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

    let (area, mut labelled) = (plot.plotting_area(), Vec::<(i32, i32, i32)>::new());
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
                    // A label that would cover another is left out.
                    let (label, (across, down)) =
                        (fitted(label, NAME_COLUMNS), area.map_coordinate(point));
                    let start = if offset.0 < 0 { across - width(&label) } else { across };
                    let (end, down) = (start + width(&label), down + offset.1);
                    let is_clear = labelled.iter().all(|&(from, to, height)| {
                        to <= start || end <= from || height.abs_diff(down) > 13
                    });
                    labelled.extend(is_clear.then_some((start, end, down)));
                    let label = Text::new(
                        if is_clear { label } else { String::new() },
                        offset,
                        anchored(FONT, side).color(&colour),
                    );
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
