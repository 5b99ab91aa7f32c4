//! One line for each name, with a dot from each series.

use plotters::prelude::*;

use super::bars::{draw_frame, frame_height};
use super::{Area, Drawn, colour};
use crate::cli::document::chart::{Bars, Tone};

const ROW_HEIGHT: usize = 20;

pub(super) fn height(dots: &Bars, width: i32) -> usize {
    frame_height(dots, width, ROW_HEIGHT)
}

pub(super) fn draw(area: &Area, dots: &Bars) -> Drawn {
    let canvas = draw_frame(area, dots)?;
    let points = |shares: &[Option<f64>]| -> Vec<(f64, f64)> {
        let rows = shares.iter().enumerate();
        rows.filter_map(|(row, share)| Some(((*share)?, row as f64 + 0.5))).collect()
    };
    // The stems go first, so that none crosses a dot.
    for series in &dots.series {
        let stem = colour(series.tone).mix(0.3).stroke_width(2);
        for (share, row) in points(&series.shares) {
            canvas.draw(&PathElement::new([(0.0, row), (share, row)], stem))?;
        }
    }
    for series in &dots.series {
        for point in points(&series.shares) {
            canvas.draw(&(EmptyElement::at(point) + marker(series.tone, (0, 0))))?;
        }
    }
    Ok(())
}

/// Each tone has a shape of its own, to tell it by in black and white.
pub(super) fn marker(tone: Tone, (x, y): (i32, i32)) -> Polygon<(i32, i32)> {
    const SQUARE: &[(i32, i32)] = &[(-5, -5), (5, -5), (5, 5), (-5, 5)];
    const TRIANGLE: &[(i32, i32)] = &[(0, -7), (6, 5), (-6, 5)];
    const DIAMOND: &[(i32, i32)] = &[(0, -6), (6, 0), (0, 6), (-6, 0)];
    const WEDGE: &[(i32, i32)] = &[(0, 6), (5, -4), (-5, -4)];
    let corners = match tone {
        Tone::Other => TRIANGLE,
        Tone::Marked => DIAMOND,
        Tone::Alternative => WEDGE,
        Tone::Present | Tone::Yardstick | Tone::Nth(_) | Tone::Own(_) => SQUARE,
    };
    let corners: Vec<_> = corners.iter().map(|(right, down)| (x + right, y + down)).collect();
    Polygon::new(corners, colour(tone).filled())
}
