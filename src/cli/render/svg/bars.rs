//! Bars that lie on their sides, in a group for each name.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Canvas, Drawn, FONT, LABEL_HEIGHT, MARGIN, NAME_COLUMNS, RULED, anchored, colour, scaled,
    text_width, width_of, wrapped,
};
use crate::cli::document::chart::{Bars, Tone, extent};
use crate::cli::text::brief_percent;

const BAR_HEIGHT: usize = 10;
const AXIS_HEIGHT: usize = 50;
const FIGURE_FONT: (&str, u32) = (FONT.0, 12);

/// The axis reaches at least this far, even where every bar is empty.
const SHORTEST_AXIS: f64 = 1e-4;

pub(super) fn height(bars: &Bars, width: i32) -> usize {
    frame_height(bars, width, BAR_HEIGHT * (bars.series.len() + 1))
}

/// Each row is at least `row_height` high, and has room for the longest name.
pub(super) fn frame_height(bars: &Bars, width: i32, row_height: usize) -> usize {
    let lines = names(bars, width).iter().map(Vec::len).max().unwrap_or(0);
    AXIS_HEIGHT + bars.names.len() * row_height.max(lines * LABEL_HEIGHT as usize + 4)
}

pub(super) fn draw(area: &Area, bars: &Bars) -> Drawn {
    let area = draw_frame(area, bars)?;
    let slot = 1.0 / (bars.series.len() + 1) as f64;
    for place in 0..bars.names.len() {
        let row = place as f64;
        for (nth, series) in bars.series.iter().enumerate() {
            let Some(share) = series.shares[place] else { continue };
            let top = row + (nth as f64 + 0.5) * slot;
            let corners = [(0.0, top), (share, top + 0.85 * slot)];
            area.draw(&Rectangle::new(corners, colour(series.tone).filled()))?;
            let figure = beyond_the_end((bars.label)(share), share);
            area.draw(&(EmptyElement::at((share, top + 0.5 * slot)) + figure))?;
        }
    }
    Ok(())
}

/// Draws the axis, the names and the line at zero. On the canvas that it returns, positions across
/// are shares, and each name has a row of height 1.
pub(super) fn draw_frame<'a>(area: &Area<'a>, bars: &Bars) -> Drawn<Canvas<'a>> {
    let width = width_of(area);
    let names = names(bars, width);
    let widest_name = names.iter().flatten().map(|line| text_width(line)).max().unwrap_or(0);
    let rows = names.len() as f64;

    let shares = bars.series.iter().flat_map(|series| series.shares.iter().flatten().copied());
    let reach = extent(shares.chain([0.0, SHORTEST_AXIS]));
    let room_for_figures = (reach.end - reach.start) / scaled(10, width) as f64;
    let left = if reach.start < 0.0 { reach.start - room_for_figures } else { 0.0 };
    let right = reach.end + room_for_figures;

    let mut chart = ChartBuilder::on(area)
        .margin_left(MARGIN + widest_name)
        .margin_right(MARGIN)
        .margin_bottom(14)
        .x_label_area_size(36)
        .build_cartesian_2d(left..right, rows..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .x_labels(scaled(8, width).max(4))
        .max_light_lines(0)
        .bold_line_style(RULED)
        .label_style(FONT)
        .x_label_formatter(&tick)
        .draw()?;

    let canvas = chart.plotting_area().clone();
    for (place, name) in names.into_iter().enumerate() {
        let row = place as f64;
        let mut down = (1 - name.len() as i32) * LABEL_HEIGHT / 2;
        for line in name {
            let line = Text::new(line, (-8, down), anchored(FONT, HPos::Right));
            canvas.draw(&(EmptyElement::at((left, row + 0.5)) + line))?;
            down += LABEL_HEIGHT;
        }
        canvas.draw(&PathElement::new([(left, row), (right, row)], RULED))?;
    }
    canvas.draw(&PathElement::new([(0.0, 0.0), (0.0, rows)], colour(Tone::Yardstick)))?;
    Ok(canvas)
}

/// The lines of each name.
fn names(bars: &Bars, width: i32) -> Vec<Vec<String>> {
    bars.names.iter().map(|name| wrapped(name, scaled(NAME_COLUMNS, width))).collect()
}

fn beyond_the_end(figure: String, share: f64) -> Text<'static, (i32, i32), String> {
    if share < 0.0 {
        Text::new(figure, (-4, 0), anchored(FIGURE_FONT, HPos::Right))
    } else {
        Text::new(figure, (4, 0), anchored(FIGURE_FONT, HPos::Left))
    }
}

/// The library's ticks carry the noise of its sums, which would show at zero.
fn tick(share: &f64) -> String {
    brief_percent((share * 1e12).round() / 1e12)
}
