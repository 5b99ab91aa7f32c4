//! Text for people. Styles are dropped unless the output is a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::{Block, Table};
use crate::cli::text::printable;

pub(super) fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    for (place, block) in blocks.iter().enumerate() {
        out.write_all(if place > 0 { b"\n" } else { b"" })?;
        match block {
            Block::Table(table) => write_table(table, out)?,
            Block::Sentences(lines) => {
                lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?
            }
        }
    }
    Ok(())
}

/// Makes each row twice, to measure it and to write it, so that a long table is never held as text.
fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let is_text: Vec<_> = table.titled().map(|column| table.is_text(column)).collect();
    let style = |is_marked| if is_marked { AnsiColor::Red.on_default() } else { Style::new() };
    let lines = || {
        let margin =
            |part| table.margin(part).map(|cells| (cells, Style::new().bold())).into_iter();
        let rows = table.lines().map(|(cells, is_marked)| (cells, style(is_marked)));
        let head = margin(|column| &column.heading).chain(margin(|column| &column.title));
        head.chain(rows).chain(margin(|column| &column.footer))
    };
    let mut widths = vec![0; is_text.len()];
    for (cells, _) in lines() {
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    for (cells, style) in lines() {
        let mut line = String::new();
        for ((cell, width), &is_text) in cells.iter().zip(&widths).zip(&is_text) {
            let gap = " ".repeat(width - cell.width());
            line.extend(if is_text { [cell, &*gap, "  "] } else { [&*gap, cell, "  "] });
        }
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}
