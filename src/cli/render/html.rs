//! A report as one HTML file that needs nothing else. The library escapes all text.

use std::io;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::svg;
use crate::cli::document::{Block, Report, Table};
use crate::cli::text::printable;

pub(in crate::cli) fn write(Report { title, sections, command }: &Report) -> io::Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (printable(title)) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (printable(title)) }
                @for section in sections {
                    h2 { (printable(&section.heading)) }
                    @for block in &section.blocks {
                        @match block {
                            Block::Table(rows) => (table(rows)),
                            Block::Sentences(lines) => @for line in lines { p { (printable(line)) } },
                        }
                    }
                    @for chart in section.charts.chunks(1) {
                        figure { (PreEscaped(svg::draw(chart)?)) }
                    }
                }
                h2 { "To make this report again" }
                p { "With Reckon " (env!("CARGO_PKG_VERSION")) " and the same limits, this command gives the same figures:" }
                pre { (printable(command)) }
            }
        }
    };
    Ok(page.into_string())
}

fn table(table: &Table) -> Markup {
    let text_columns = table.text_columns();
    let class = |column: usize| text_columns[column].then_some("text");
    let row = |cells: &[String]| {
        html! {
            @for (column, cell) in cells.iter().enumerate() {
                td class=[class(column)] { (cell) }
            }
        }
    };
    html! {
        div { table {
            thead {
                @for cells in table.head() {
                    tr {
                        @for (column, cell) in cells.iter().enumerate() {
                            th class=[class(column)] { (cell) }
                        }
                    }
                }
            }
            @for line in table.lines() {
                tr.marked[line.is_marked] { (row(&line.cells)) }
            }
            @if let Some(cells) = table.foot() {
                tr.footer { (row(&cells)) }
            }
        } }
    }
}
