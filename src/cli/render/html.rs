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
    let is_text: Vec<_> = table.titled().map(|column| table.is_text(column)).collect();
    let head = [table.margin(|column| &column.heading), table.margin(|column| &column.title)];
    let row = |cells: &[String]| {
        html! {
            @for (cell, &is_text) in cells.iter().zip(&is_text) { td class=[is_text.then_some("text")] { (cell) } }
        }
    };
    html! {
        div { table {
            thead {
                @for cells in head.iter().flatten() {
                    tr { @for (cell, &is_text) in cells.iter().zip(&is_text) { th class=[is_text.then_some("text")] { (cell) } } }
                }
            }
            @for (cells, is_marked) in table.lines() { tr class=[is_marked.then_some("marked")] { (row(&cells)) } }
            @if let Some(cells) = table.margin(|column| &column.footer) { tr.footer { (row(&cells)) } }
        } }
    }
}
