//! Text for people. Styles are dropped unless the output is a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::{Block, Table};
use crate::cli::text::printable;

const COLUMN_GAP: &str = "  ";

pub(super) fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    for (place, block) in blocks.iter().enumerate() {
        if place > 0 {
            writeln!(out)?;
        }
        match block {
            Block::Table(table) => write_table(table, out)?,
            Block::Sentences(sentences) => {
                for sentence in sentences {
                    writeln!(out, "{}", printable(sentence))?;
                }
            }
        }
    }
    Ok(())
}

/// Makes each row twice, to measure it and to write it, so that a long table is never held as text.
fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let text_columns = table.text_columns();
    let mut widths = vec![0; text_columns.len()];
    for (cells, _) in styled_lines(table) {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().max(*width);
        }
    }

    for (cells, style) in styled_lines(table) {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.width());
            if text_columns[column] {
                line.extend([cell, &*padding, COLUMN_GAP]);
            } else {
                line.extend([&*padding, cell, COLUMN_GAP]);
            }
        }
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}

fn styled_lines(table: &Table) -> impl Iterator<Item = (Vec<String>, Style)> {
    let bold = |cells| (cells, Style::new().bold());
    let rows = table.lines().map(|line| {
        let style = if line.is_marked { AnsiColor::Red.on_default() } else { Style::new() };
        (line.cells, style)
    });
    table.head().into_iter().map(bold).chain(rows).chain(table.foot().map(bold))
}
