//! Rows of pieces laid end to end, against a line.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, FONT, MARGIN, RULED, anchored, colour, text_width, width_of};
use crate::cli::document::chart::{Piece, Stack, Stacks, Tone};
use crate::cli::text::printable;

/// The room above the rows, for the line's label.
const TOP: i32 = 36;
const ROW_HEIGHT: i32 = 30;
const PIECE_HEIGHT: i32 = 24;
const PIECE_FONT: (&str, u32) = (FONT.0, 14);

/// The least room on each side of a piece's label.
const PADDING: i32 = 2;

/// The most room that is kept for the labels at the rows' ends.
const WIDEST_LABEL: i32 = 200;

pub(super) fn height(stacks: &Stacks) -> usize {
    (TOP + 16) as usize + stacks.rows.len() * ROW_HEIGHT as usize
}

pub(super) fn draw(area: &Area, stacks: &Stacks) -> Drawn {
    let length = |row: &Stack| row.pieces.iter().map(|&piece| stacks.pieces[piece].share).sum();
    let longest =
        stacks.rows.iter().map(length).fold(stacks.line.max(stacks.track).max(1e-9), f64::max);
    let widest_label = stacks.rows.iter().map(|row| text_width(&row.label)).max().unwrap_or(0);
    let room = width_of(area) - 2 * MARGIN - 12 - widest_label.min(WIDEST_LABEL);
    let x = |share: f64| MARGIN + (f64::from(room) * share / longest).round() as i32;
    let line = x(stacks.line);

    let mut top = TOP;
    for row in &stacks.rows {
        if stacks.track > 0.0 {
            let corners = [(x(0.0), top), (x(stacks.track), top + PIECE_HEIGHT)];
            area.draw(&Rectangle::new(corners, RULED.filled()))?;
        }
        let mut end = 0.0;
        for piece in row.pieces.iter().map(|&piece| &stacks.pieces[piece]) {
            draw_piece(area, piece, x(end)..x(end + piece.share), top, line)?;
            end += piece.share;
        }
        let has_room_before_line = x(end) + text_width(&row.label) + 16 < line;
        let label_start = if has_room_before_line { x(end) } else { x(end).max(line) };
        let point = (label_start + 8, top + PIECE_HEIGHT / 2 + 1);
        area.draw(&Text::new(row.label.as_str(), point, anchored(FONT, HPos::Left)))?;
        top += ROW_HEIGHT;
    }

    // A pale edge keeps the line in sight over a dark piece.
    let ends = [(line, TOP - 10), (line, top)];
    area.draw(&PathElement::new(ends, WHITE.stroke_width(4)))?;
    area.draw(&PathElement::new(ends, BLACK.stroke_width(2)))?;
    let half = text_width(&stacks.line_label) / 2;
    let middle = line.min(width_of(area) - MARGIN - half).max(MARGIN + half);
    area.draw(&Text::new(stacks.line_label.as_str(), (middle, 14), anchored(FONT, HPos::Center)))
}

fn draw_piece(area: &Area, piece: &Piece, span: Range<i32>, top: i32, line: i32) -> Drawn {
    let right = (span.end - 1).max(span.start + 1);
    let corners = [(span.start, top), (right, top + PIECE_HEIGHT)];
    area.draw(&Rectangle::new(corners, colour(Tone::Own(piece.colour)).filled()))?;
    area.draw(&Rectangle::new(corners, BLACK.mix(0.2)))?;

    let clear = clear_of_line(span, line);
    let labels = [format!("{} {}", printable(&piece.name), piece.figure), piece.figure.clone()];
    let fits = |label: &String| text_width(label) + 2 * PADDING <= clear.end - clear.start;
    // The legend has whatever does not fit here.
    let Some(label) = labels.into_iter().find(fits) else { return Ok(()) };
    let ink = if piece.colour.is_light() { &BLACK } else { &WHITE };
    let style = anchored(PIECE_FONT, HPos::Center).color(ink);
    area.draw(&Text::new(
        label,
        (clear.start.midpoint(clear.end), top + PIECE_HEIGHT / 2 + 1),
        style,
    ))
}

/// The wider of a piece's two sides, where the line cuts it.
fn clear_of_line(span: Range<i32>, line: i32) -> Range<i32> {
    if !span.contains(&line) {
        span
    } else if line - span.start >= span.end - line {
        span.start..line - PADDING
    } else {
        line + PADDING..span.end
    }
}
