//! The captions and the legend above a chart.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Drawn, FONT, LINE_HEIGHT, MARGIN, anchored, colour, dots, scaled, text_width, width_of,
    wrapped,
};
use crate::cli::document::chart::{Chart, Figure, Piece, Tone};

const TITLE_FONT: (&str, u32) = ("sans-serif", 21);

/// The most that fits on a line of a wide chart.
const TITLE_COLUMNS: usize = 84;
const CAPTION_COLUMNS: usize = 120;
const LEGEND_COLUMNS: usize = 102;

/// From the left of a patch of colour to its name. There is as much again after the name.
const PATCH_ROOM: i32 = 18;

/// One line of what a colour stands for. Only the first has the colour.
struct Entry {
    tone: Option<Tone>,
    name: String,
}

impl Entry {
    fn lines(tone: Tone, name: &str, width: i32) -> Vec<Self> {
        let lines = wrapped(name, scaled(LEGEND_COLUMNS, width)).into_iter().enumerate();
        lines.map(|(place, name)| Self { tone: (place == 0).then_some(tone), name }).collect()
    }

    fn width(&self) -> i32 {
        text_width(&self.name) + 2 * PATCH_ROOM
    }
}

pub(super) fn height(chart: &Chart, width: i32) -> usize {
    10 + LINE_HEIGHT * (captions(chart, width).len() + legend(chart, width).len())
}

pub(super) fn draw(area: &Area, chart: &Chart) -> Drawn {
    let width = width_of(area);
    let middle = width / 2;
    let mut y = 20;
    for (line, font) in captions(chart, width) {
        area.draw(&Text::new(line, (middle, y), anchored(font, HPos::Center)))?;
        y += LINE_HEIGHT as i32;
    }
    let legend = legend(chart, width);
    let widths = legend.iter().map(|line| line.iter().map(Entry::width).sum::<i32>());
    let left = middle - widths.max().unwrap_or(0) / 2 + PATCH_ROOM;
    for line in legend {
        let mut x = left;
        for entry in line {
            match (entry.tone, &chart.figure) {
                (Some(tone), Figure::Dots(_)) => area.draw(&dots::marker(tone, (x + 6, y - 1)))?,
                (Some(tone), _) => {
                    let patch = [(x, y - 7), (x + 12, y + 5)];
                    area.draw(&Rectangle::new(patch, colour(tone).filled()))?;
                    area.draw(&Rectangle::new(patch, BLACK.mix(0.25)))?;
                }
                (None, _) => {}
            }
            let style = anchored(FONT, HPos::Left);
            area.draw(&Text::new(entry.name.as_str(), (x + PATCH_ROOM, y), style))?;
            x += entry.width();
        }
        y += LINE_HEIGHT as i32;
    }
    Ok(())
}

/// The captions in lines that fit, each with its font.
fn captions(chart: &Chart, width: i32) -> Vec<(String, (&'static str, u32))> {
    let mut lines = Vec::new();
    for (place, caption) in chart.captions.iter().enumerate() {
        let font = if place == 0 { TITLE_FONT } else { FONT };
        let columns = if place == 0 { TITLE_COLUMNS } else { CAPTION_COLUMNS };
        lines.extend(wrapped(caption, scaled(columns, width)).into_iter().map(|line| (line, font)));
    }
    lines
}

/// The entries, in lines that fit.
fn legend(chart: &Chart, width: i32) -> Vec<Vec<Entry>> {
    let names = match &chart.figure {
        Figure::Bars(bars) | Figure::Dots(bars) => {
            bars.series.iter().map(|series| (series.tone, series.name.clone())).collect()
        }
        Figure::Plot(plot) => plot.legend.clone(),
        Figure::Stacks(stacks) => {
            let name = |piece: &Piece| {
                (Tone::Own(piece.colour), format!("{} {}", piece.name, piece.figure))
            };
            stacks.pieces.iter().map(name).collect()
        }
    };
    in_lines(names, width)
}

/// Short names share a line. One that wraps has its lines to itself.
fn in_lines(names: Vec<(Tone, String)>, width: i32) -> Vec<Vec<Entry>> {
    let mut lines: Vec<Vec<Entry>> = Vec::new();
    let mut room = 0;
    for (tone, name) in names {
        let entries = Entry::lines(tone, &name, width);
        let needed = if let [entry] = &entries[..] { entry.width() } else { width };
        match lines.last_mut() {
            Some(line) if needed <= room => line.extend(entries),
            _ => {
                lines.extend(entries.into_iter().map(|entry| vec![entry]));
                room = width - MARGIN;
            }
        }
        room -= needed;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::super::NARROW;
    use super::*;
    use crate::cli::document::colour::Colour;

    #[test]
    fn a_name_that_wraps_shares_no_line() {
        let long = "The party of the farmers, fishers and foresters of the north";
        let tone = Tone::Own(Colour::parse("red").unwrap());
        let names = ["A", "B", long, "C", "D"].map(|name| (tone, name.to_owned()));
        let lines = in_lines(names.into(), NARROW);
        assert_eq!(Vec::from_iter(lines.iter().map(Vec::len)), [2, 1, 1, 2]);
    }
}
