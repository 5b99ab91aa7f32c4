//! Lines and points between two axes.

use std::collections::BTreeSet;
use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Canvas, Drawn, FONT, LABEL_HEIGHT, NAME_COLUMNS, RULED, anchored, colour, guides,
    text_width, width_of, wrapped,
};
use crate::cli::document::chart::{Axis, Layer, Plot, Point};
use crate::cli::text::fitted;

/// Less the labels of any rules.
const HEIGHT: usize = 380;

/// The margins and the labels of the axes, in pixels.
const EDGE: i32 = 14;
const MIN_RIGHT_EDGE: i32 = 44;
const Y_LABELS_WIDTH: i32 = 76;

const MAX_TICKS: i32 = 8;

/// A longer title of an axis is cut short.
const TITLE_COLUMNS: usize = 80;

pub(super) fn height(plot: &Plot) -> usize {
    HEIGHT + guides::top_room(plot) as usize
}

pub(super) fn draw(area: &Area, plot: &Plot) -> Drawn {
    let right_edge = guides::right_room(plot).max(MIN_RIGHT_EDGE);
    let mut chart = ChartBuilder::on(area)
        .margin(EDGE)
        .margin_top(EDGE + guides::top_room(plot))
        .margin_right(right_edge)
        .x_label_area_size(46)
        .y_label_area_size(Y_LABELS_WIDTH)
        .build_cartesian_2d(divisible(&plot.x.range), divisible(&plot.y.range))?;
    chart
        .configure_mesh()
        .x_labels(ticks_that_fit(&plot.x, width_of(area) - EDGE - Y_LABELS_WIDTH - right_edge))
        .y_labels(MAX_TICKS as usize)
        .max_light_lines(0)
        .bold_line_style(RULED)
        .label_style(FONT)
        .x_desc(fitted(&plot.x.title, TITLE_COLUMNS))
        .y_desc(&plot.y.title)
        .x_label_formatter(&|&at| tick(&plot.x, at))
        .y_label_formatter(&|&at| tick(&plot.y, at))
        .draw()?;

    let canvas = chart.plotting_area();
    guides::draw(area, canvas, plot)?;
    let mut labels = Labels { plot, canvas, taken: Vec::new() };
    for (tone, layer) in &plot.layers {
        let colour = colour(*tone);
        // Of thousands of points on one pixel, one is enough.
        let mut pixels = BTreeSet::new();
        match layer {
            Layer::Line(points) => {
                canvas.draw(&PathElement::new(points.as_slice(), colour.stroke_width(2)))?;
            }
            Layer::Cloud(points) => {
                for point in points {
                    if pixels.insert(canvas.map_coordinate(point)) {
                        canvas.draw(&Circle::new(*point, 3, colour.mix(0.6).filled()))?;
                    }
                }
            }
            Layer::Marks(marks) => {
                for mark in marks {
                    if !pixels.insert(canvas.map_coordinate(&mark.point)) {
                        continue;
                    }
                    canvas.draw(&Circle::new(mark.point, 4, colour.filled()))?;
                    if let Some(label) = &mark.label {
                        labels.draw(label, mark.point, colour)?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn ticks_that_fit(axis: &Axis, width: i32) -> usize {
    let widest =
        text_width(&(axis.tick)(axis.range.start)).max(text_width(&(axis.tick)(axis.range.end)));
    (width / (widest + EDGE)).clamp(2, MAX_TICKS) as usize
}

/// The library cannot divide a range that is empty or lost in rounding.
fn divisible(range: &Range<f64>) -> Range<f64> {
    let least_end = range.start + 1e-9 * range.start.abs().max(1e-3);
    range.start..range.end.max(least_end)
}

/// A logarithmic axis is labelled at the powers of ten.
fn tick(axis: &Axis, at: f64) -> String {
    if !axis.is_logarithmic {
        return (axis.tick)(at);
    }
    let is_power_of_ten = (at - at.round()).abs() <= 1e-6;
    if is_power_of_ten { (axis.tick)(10f64.powf(at.round())) } else { String::new() }
}

/// Writes labels beside their points, and leaves out any that would cover another.
struct Labels<'a, 'b> {
    plot: &'a Plot,
    canvas: &'a Canvas<'b>,
    taken: Vec<Spot>,
}

/// Where a label stands, in pixels.
struct Spot {
    across: Range<i32>,
    down: Range<i32>,
}

impl Spot {
    fn covers(&self, other: &Self) -> bool {
        let overlap = |a: &Range<i32>, b: &Range<i32>| a.start < b.end && b.start < a.end;
        overlap(&self.across, &other.across) && overlap(&self.down, &other.down)
    }
}

impl Labels<'_, '_> {
    fn draw(&mut self, label: &str, point: Point, colour: RGBColor) -> Drawn {
        let lines = wrapped(label, NAME_COLUMNS);
        let width = lines.iter().map(|line| text_width(line)).max().unwrap_or(0);
        let height = lines.len() as i32 * LABEL_HEIGHT;
        let (side, (right, down)) = self.clear_side(point);
        // A label above its point grows upward.
        let mut down = if down < 0 { down + LABEL_HEIGHT - height } else { down };
        let (x, y) = self.canvas.map_coordinate(&point);
        let across = if right < 0 { x - width..x } else { x..x + width };
        let spot = Spot { across, down: y + down..y + down + height - 2 };
        if self.taken.iter().any(|other| other.covers(&spot)) {
            return Ok(());
        }
        self.taken.push(spot);
        for line in lines {
            let text = Text::new(line, (right, down), anchored(FONT, side).color(&colour));
            self.canvas.draw(&(EmptyElement::at(point) + text))?;
            down += LABEL_HEIGHT;
        }
        Ok(())
    }

    /// A label's anchor, and its offset in pixels. On a rising curve, below to the right and above
    /// to the left are clear. The first is taken unless an edge is near.
    fn clear_side(&self, (x, y): Point) -> (HPos, (i32, i32)) {
        let along = |at: f64, range: &Range<f64>| (at - range.start) / (range.end - range.start);
        let across = along(x, &self.plot.x.range);
        let is_at_the_foot = along(y, &self.plot.y.range) < 0.06;
        if across >= 0.85 || across >= 0.5 && is_at_the_foot {
            (HPos::Right, (-8, -10))
        } else if is_at_the_foot {
            (HPos::Left, (8, -10))
        } else {
            (HPos::Left, (8, 12))
        }
    }
}
