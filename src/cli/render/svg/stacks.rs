//! Rows of pieces laid end to end, against a line.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, COLUMN_WIDTH, Drawn, FONT, LINE_HEIGHT, MARGIN, WIDTH, anchored, text_width};
use crate::cli::document::chart::{Piece, Stack, Stacks};
use crate::cli::text::fitted;

const TOP: i32 = 4;
const PIECE_HEIGHT: i32 = 20;
const PIECE_FONT: (&str, u32) = (FONT.0, 13);

/// From the top of a row to the middle of its text.
const TEXT_DROP: i32 = 11;

/// A piece no wider than this has no room for a name.
const NARROW: i32 = 20;

/// The most room that is kept for the labels at the rows' ends.
const WIDEST_LABEL: i32 = 200;

pub(super) fn height(stacks: &Stacks) -> usize {
    20 + stacks.rows.len() * LINE_HEIGHT
}

pub(super) fn draw(area: &Area, stacks: &Stacks) -> Drawn {
    let length = |row: &Stack| row.pieces.iter().map(|piece| piece.share).sum();
    let longest = stacks.rows.iter().map(length).fold(stacks.line.max(1e-9), f64::max);
    let widest_label = stacks.rows.iter().map(|row| text_width(&row.label)).max().unwrap_or(0);
    let room = WIDTH - 60 - widest_label.min(WIDEST_LABEL);
    let x = |share: f64| MARGIN + (f64::from(room) * share / longest) as i32;

    let mut top = TOP;
    for row in &stacks.rows {
        let mut end = 0.0;
        for piece in &row.pieces {
            draw_piece(area, piece, x(end), x(end + piece.share), top)?;
            end += piece.share;
        }
        let point = (x(end.max(stacks.line)) + 6, top + TEXT_DROP);
        area.draw(&Text::new(row.label.as_str(), point, anchored(FONT, HPos::Left)))?;
        top += LINE_HEIGHT as i32;
    }
    area.draw(&PathElement::new([(x(stacks.line), 0), (x(stacks.line), top)], BLACK))
}

fn draw_piece(area: &Area, piece: &Piece, left: i32, right: i32, top: i32) -> Drawn {
    let corners = [(left, top), (right - 1, top + PIECE_HEIGHT)];
    area.draw(&Rectangle::new(corners, Palette99::pick(piece.colour).mix(0.4).filled()))?;
    if right - left <= NARROW {
        return Ok(());
    }
    let name = fitted(&piece.name, (right - left) as usize / COLUMN_WIDTH);
    area.draw(&Text::new(name, (left + 3, top + TEXT_DROP), anchored(PIECE_FONT, HPos::Left)))
}
