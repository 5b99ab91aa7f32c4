//! Charts as SVG. The library escapes markup, and [`printable`] the rest.

mod bars;
mod dots;
mod guides;
mod head;
mod plot;
mod stacks;

use std::io;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::chart::{Chart, Figure, Tone};
use crate::cli::text::printable;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// An area with axes.
type Canvas<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;

/// Sizes are in pixels. A chart is drawn at one of these widths: the second is for a phone.
pub(in crate::cli) const WIDE: i32 = 860;
pub(in crate::cli) const NARROW: i32 = 410;
const MARGIN: i32 = 24;
const LINE_HEIGHT: usize = 24;
/// That of a name or a label on several lines.
const LABEL_HEIGHT: i32 = 16;

/// About the width of a letter.
const COLUMN_WIDTH: usize = 7;

/// A longer name is wrapped.
const NAME_COLUMNS: usize = 34;

const FONT: (&str, u32) = ("sans-serif", 15);
const RULED: RGBColor = RGBColor(232, 232, 232);

/// These stay apart under the common kinds of colour blindness.
const BLUE: RGBColor = RGBColor(0, 114, 178);
const VERMILION: RGBColor = RGBColor(213, 94, 0);
const GREEN: RGBColor = RGBColor(0, 158, 115);
const PURPLE: RGBColor = RGBColor(106, 61, 154);
const GREY: RGBColor = RGBColor(170, 170, 170);
const PINK: RGBColor = RGBColor(204, 121, 167);
const AMBER: RGBColor = RGBColor(230, 159, 0);
const SKY: RGBColor = RGBColor(86, 180, 233);

fn colour(tone: Tone) -> RGBColor {
    const IN_TURN: [RGBColor; 8] = [BLUE, VERMILION, GREEN, GREY, PINK, AMBER, SKY, BLACK];
    match tone {
        Tone::Yardstick => GREY,
        Tone::Present => BLUE,
        Tone::Marked => VERMILION,
        Tone::Other => GREEN,
        Tone::Alternative => PURPLE,
        Tone::Nth(nth) => IN_TURN[nth % IN_TURN.len()],
        Tone::Own(own) => RGBColor(own.red, own.green, own.blue),
    }
}

/// Draws the charts one below the other.
pub(in crate::cli) fn draw(charts: &[Chart], width: i32) -> io::Result<String> {
    let mut svg = String::new();
    let size = (width as u32, charts.iter().map(|chart| height(chart, width)).sum());
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    draw_on(page, charts).map_err(io::Error::other)?;
    Ok(svg)
}

fn draw_on(mut page: Area, charts: &[Chart]) -> Drawn {
    let width = width_of(&page);
    page.fill(&WHITE)?;
    for chart in charts {
        let (area, rest) = page.split_vertically(height(chart, width));
        let (top, below) = area.split_vertically(head::height(chart, width) as u32);
        head::draw(&top, chart)?;
        match &chart.figure {
            Figure::Bars(figure) => bars::draw(&below, figure)?,
            Figure::Dots(figure) => dots::draw(&below, figure)?,
            Figure::Stacks(figure) => stacks::draw(&below, figure)?,
            Figure::Plot(figure) => plot::draw(&below, figure)?,
        }
        page = rest;
    }
    page.present()
}

fn height(chart: &Chart, width: i32) -> u32 {
    let figure = match &chart.figure {
        Figure::Bars(figure) => bars::height(figure, width),
        Figure::Dots(figure) => dots::height(figure, width),
        Figure::Stacks(figure) => stacks::height(figure),
        Figure::Plot(figure) => plot::height(figure),
    };
    (head::height(chart, width) + figure) as u32
}

fn width_of(area: &Area) -> i32 {
    area.dim_in_pixel().0 as i32
}

/// The share of so many `columns` of a wide chart that one of this `width` has room for.
fn scaled(columns: usize, width: i32) -> usize {
    columns * width as usize / WIDE as usize
}

/// The viewer chooses the font, so this is a generous guess.
fn text_width(text: &str) -> i32 {
    let capitals = text.matches(char::is_uppercase).count();
    (COLUMN_WIDTH * text.width() + 4 * capitals) as i32
}

/// Users' text in lines of at most so many columns.
fn wrapped(text: &str, columns: usize) -> Vec<String> {
    textwrap::wrap(&printable(text), columns).into_iter().map(String::from).collect()
}

/// Text whose `side` is at its point, and which is centred on that from top to bottom.
fn anchored(font: (&'static str, u32), side: HPos) -> TextStyle<'static> {
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}
