//! A report as one HTML file that needs nothing else. The library escapes all text.

use std::io;
use std::slice;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use super::panels::{panels, under_one_heading};
use super::svg;
use crate::cli::document::report::{Part, Report};
use crate::cli::document::{Medium, Table};
use crate::cli::text::printable;

/// How many digits fit across a table in the sizes that report.css sets: on A4 or Letter, and for a
/// narrow table on a phone.
const DIGITS_ON_PAPER: usize = 104;
const DIGITS_ON_A_PHONE: usize = 58;

/// A table of no more rows is kept on one page. To keep a longer one whole would leave large gaps,
/// so that is done only for one that must be seen to add up.
const MAX_UNBROKEN_ROWS: usize = 12;
const MAX_UNBROKEN_ROWS_WITH_TOTALS: usize = 30;

/// The padding of a cell, in digits.
const CELL_PADDING: usize = 2;

/// Text wraps, so its column needs no more room than this.
const TEXT_DIGITS: usize = 14;

/// The longest code that is kept on one line. An IBAN or a UUID fits.
const CODE_DIGITS: usize = 36;

pub(in crate::cli) fn write(report: &Report) -> io::Result<String> {
    let title = printable(&report.title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    @for note in &report.notes {
                        p { (printable(note)) }
                    }
                }
                @for section in &report.sections {
                    section {
                        h2 { (printable(&section.heading)) }
                        @for each in &section.parts {
                            (part(each)?)
                        }
                    }
                }
            }
        }
    };
    Ok(page.into_string())
}

/// One table for a screen, with at most so many rows, in panels of at most so many digits across.
pub(in crate::cli) fn on_a_screen(table: &Table, max_rows: usize, max_digits: usize) -> String {
    let is_cut = table.listed_rows().count() > max_rows;
    let markup = html! {
        (Sheet::with_rows(table, max_rows).in_panels("panel", max_digits))
        @if is_cut {
            p.remark { "These are the first " (max_rows) " rows. The CSV has them all." }
        }
    };
    markup.into_string()
}

fn part(part: &Part) -> io::Result<Markup> {
    Ok(match part {
        Part::Subheading(text) => html! { h3 { (printable(text)) } },
        Part::Lead(text) => html! { p.lead { (printable(text)) } },
        Part::Alert(text) => html! { p.alert { (printable(text)) } },
        Part::Paragraph(text) => html! { p { (printable(text)) } },
        Part::Remark(text) => html! { p.remark { (printable(text)) } },
        Part::Command(text) => command(&printable(text)),
        Part::Table(table) => Sheet::new(table).in_panels("wide", DIGITS_ON_PAPER),
        Part::NarrowTable(table) => Sheet::new(table).in_panels("narrow", DIGITS_ON_A_PHONE),
        Part::Chart(chart) => {
            html! { figure { (PreEscaped(svg::draw(slice::from_ref(chart), svg::WIDE)?)) } }
        }
    })
}

/// Each word is a box of its own, so that no line breaks inside a flag.
fn command(text: &str) -> Markup {
    html! {
        pre {
            @for word in text.split_inclusive(' ') {
                span { (word) }
            }
        }
    }
}

/// A table, written out.
struct Sheet {
    headings: Vec<Option<String>>,
    headers: Vec<String>,
    rows: Vec<Vec<String>>,
    footers: Vec<Vec<String>>,
    is_text: Vec<bool>,
}

impl Sheet {
    fn new(table: &Table) -> Self {
        Self::with_rows(table, usize::MAX)
    }

    fn with_rows(table: &Table, max_rows: usize) -> Self {
        Self {
            headings: table.headings(Medium::Page),
            headers: table.headers(Medium::Page),
            rows: table.lines(Medium::Page).take(max_rows).map(|line| line.cells).collect(),
            footers: table.footers(Medium::Page),
            is_text: table.text_columns(),
        }
    }

    fn in_panels(&self, class: &str, max_digits: usize) -> Markup {
        let widths: Vec<_> = (0..self.headers.len()).map(|column| self.width(column)).collect();
        html! {
            @for panel in panels(&widths, &self.headings, max_digits) {
                div class=(class) { (self.panel(&panel)) }
            }
        }
    }

    /// The least room that a column takes. Its title wraps between words.
    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().chain(&self.footers).map(|cells| cells[column].as_str());
        let room = |text: &str| if self.wraps(column, text) { TEXT_DIGITS } else { text.width() };
        CELL_PADDING + cells.chain(self.headers[column].split(' ')).map(room).max().unwrap_or(0)
    }

    /// Long text wraps. A code such as an account number stays whole, unless it names the row.
    fn wraps(&self, column: usize, text: &str) -> bool {
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        let is_code = column > 0 && has_digit && !text.contains(' ') && text.width() <= CODE_DIGITS;
        self.is_text[column] && text.width() > TEXT_DIGITS && !is_code
    }

    fn panel(&self, columns: &[usize]) -> Markup {
        let has_headings = columns.iter().any(|&column| self.headings[column].is_some());
        let max_unbroken_rows =
            if self.footers.is_empty() { MAX_UNBROKEN_ROWS } else { MAX_UNBROKEN_ROWS_WITH_TOTALS };
        html! {
            table.short[self.rows.len() <= max_unbroken_rows] {
                thead {
                    @if has_headings {
                        tr.headings {
                            @for group in under_one_heading(columns, &self.headings) {
                                th colspan=(group.len()) {
                                    @if let Some(heading) = &self.headings[group[0]] {
                                        span { (heading) }
                                    }
                                }
                            }
                        }
                    }
                    tr {
                        @for &column in columns {
                            th.text[self.is_text[column]] scope="col" { (self.headers[column]) }
                        }
                    }
                }
                tbody { (self.lines(&self.rows, columns)) }
                // Not a `tfoot`, which would be printed again on every page.
                @if !self.footers.is_empty() {
                    tbody.totals { (self.lines(&self.footers, columns)) }
                }
            }
        }
    }

    fn lines(&self, lines: &[Vec<String>], columns: &[usize]) -> Markup {
        html! {
            @for cells in lines {
                tr {
                    @for &column in columns {
                        @let cell = &cells[column];
                        @let is_role = self.headers[column] == "Role" && !cell.is_empty();
                        td.text[self.is_text[column]].long[self.wraps(column, cell)].role[is_role] {
                            (cell)
                        }
                    }
                }
            }
        }
    }
}
