//! Labelled lines across a plot.
//!
//! The labels stand outside the axes, above them or to their right, where no curve can cross them.
//! Labels that would overlap move apart, and a short stroke leads from each to its line.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Canvas, Drawn, FONT, LABEL_HEIGHT, MARGIN, NAME_COLUMNS, anchored, text_width, width_of,
};
use crate::cli::document::chart::{Level, Plot, Rule};
use crate::cli::text::fitted;

const INK: RGBColor = RGBColor(90, 90, 90);

/// Sizes are in pixels.
const LABEL_GAP: i32 = 10;
/// From the edge of the axes to a label.
const LEADER: i32 = 26;

/// The room that the labels of the rules take above the axes.
pub(super) fn top_room(plot: &Plot) -> i32 {
    let lines = plot.rules.iter().map(|rule| rule.label.len() as i32).max();
    lines.map_or(0, |lines| lines * LABEL_HEIGHT + LEADER)
}

/// The room that the labels of the levels take to the right of the axes.
pub(super) fn right_room(plot: &Plot) -> i32 {
    let widest = plot.levels.iter().map(|level| width(&level.label)).max();
    widest.map_or(0, |widest| widest + LEADER + MARGIN)
}

/// `canvas` is the part of `area` between the axes.
pub(super) fn draw(area: &Area, canvas: &Canvas, plot: &Plot) -> Drawn {
    let (left, top) = area.get_base_pixel();
    let (across, down) = canvas.get_pixel_range();
    let frame =
        Frame { area, top: down.start - top, bottom: down.end - top, right: across.end - left };
    let pixel = |point| {
        let (x, y) = canvas.map_coordinate(&point);
        (x - left, y - top)
    };

    let mut rules: Vec<_> =
        plot.rules.iter().map(|rule| (pixel((rule.across, plot.y.range.start)).0, rule)).collect();
    rules.sort_by(|(_, a), (_, b)| a.across.total_cmp(&b.across));
    frame.draw_rules(&rules)?;

    let mut levels: Vec<_> = plot.levels.iter().map(|level| (pixel(level.start), level)).collect();
    levels.sort_by(|(_, a), (_, b)| b.start.1.total_cmp(&a.start.1));
    frame.draw_levels(&levels)
}

/// The edges of the axes, in the pixels of `area`.
struct Frame<'a, 'b> {
    area: &'a Area<'b>,
    top: i32,
    bottom: i32,
    right: i32,
}

impl Frame<'_, '_> {
    /// They come from left to right.
    fn draw_rules(&self, rules: &[(i32, &Rule)]) -> Drawn {
        let room = |rule: &Rule| rule.label.iter().map(|line| width(line)).max().unwrap_or(0);
        let wishes: Vec<_> = rules
            .iter()
            .map(|&(x, rule)| Span { middle: x, size: room(rule) + LABEL_GAP })
            .collect();

        for (&(x, rule), middle) in rules.iter().zip(spread(&wishes, 0, width_of(self.area))) {
            self.area.draw(&DashedPathElement::new(
                [(x, self.top), (x, self.bottom)],
                6,
                4,
                INK,
            ))?;
            let mut y = self.top - LEADER;
            self.area.draw(&PathElement::new([(x, self.top), (middle, y + 3)], INK))?;
            for line in rule.label.iter().rev() {
                self.write(line, (middle, y - LABEL_HEIGHT / 2), HPos::Center)?;
                y -= LABEL_HEIGHT;
            }
        }
        Ok(())
    }

    /// They come from top to bottom.
    fn draw_levels(&self, levels: &[((i32, i32), &Level)]) -> Drawn {
        let wishes: Vec<_> =
            levels.iter().map(|&((_, y), _)| Span { middle: y, size: LABEL_HEIGHT }).collect();

        for (&((x, y), level), middle) in levels.iter().zip(spread(&wishes, self.top, self.bottom))
        {
            self.area.draw(&DashedPathElement::new([(x, y), (self.right, y)], 2, 4, INK))?;
            let label_left = self.right + LEADER;
            self.area.draw(&PathElement::new([(self.right, y), (label_left - 3, middle)], INK))?;
            self.write(&level.label, (label_left, middle), HPos::Left)?;
        }
        Ok(())
    }

    fn write(&self, label: &str, at: (i32, i32), side: HPos) -> Drawn {
        self.area.draw(&Text::new(fitted(label, NAME_COLUMNS), at, anchored(FONT, side)))
    }
}

/// Digits are wider than the average letter.
fn width(label: &str) -> i32 {
    text_width(&fitted(label, NAME_COLUMNS)) * 9 / 8
}

/// The stretch of an edge that a label takes.
struct Span {
    middle: i32,
    size: i32,
}

/// The middles of spans in order, moved so that they lie apart between `start` and `end`.
///
/// Pushing them all forward gives one such layout, and pushing them all back another. Halfway
/// between the two, a crowd of labels is centred on its lines.
fn spread(wishes: &[Span], start: i32, end: i32) -> Vec<i32> {
    let push_forward = |middles: &mut [i32]| {
        let mut free_from = start;
        for (middle, span) in middles.iter_mut().zip(wishes) {
            *middle = (*middle).max(free_from + span.size / 2);
            free_from = *middle + span.size / 2;
        }
    };
    let push_back = |middles: &mut [i32]| {
        let mut free_to = end;
        for (middle, span) in middles.iter_mut().zip(wishes).rev() {
            *middle = (*middle).min(free_to - span.size / 2);
            free_to = *middle - span.size / 2;
        }
    };

    let mut late: Vec<_> = wishes.iter().map(|span| span.middle).collect();
    let mut early = late.clone();
    push_forward(&mut late);
    push_back(&mut late);
    push_back(&mut early);
    push_forward(&mut early);
    early.iter().zip(late).map(|(early, late)| (early + late).div_euclid(2)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(500))]

        #[test]
        fn labels_that_fit_lie_apart_and_inside(mut wanted in prop::collection::vec((0..800, 5..40), 0..10)) {
            wanted.sort_unstable();
            let spans = Vec::from_iter(wanted.iter().map(|&(middle, half)| Span { middle, size: 2 * half }));
            let mut free_from = 0;
            for (middle, span) in spread(&spans, 0, 800).into_iter().zip(&spans) {
                prop_assert!(middle - span.size / 2 >= free_from);
                free_from = middle + span.size / 2;
            }
            prop_assert!(free_from <= 800);
        }
    }
}
