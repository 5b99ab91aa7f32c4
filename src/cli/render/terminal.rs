//! Text for people. Styles are dropped unless the output is a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::cli::document::{Block, Table};

pub(super) fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    for (place, block) in blocks.iter().enumerate() {
        out.write_all(if place > 0 { b"\n" } else { b"" })?;
        match block {
            Block::Table(table) => write_table(table, out)?,
            Block::Sentences(lines) => writeln!(out, "{}", lines.join("\n"))?,
        }
    }
    Ok(())
}

/// Makes each row twice, to measure it and to write it, so that a long table is never held as text.
fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let (titles, is_text): (Vec<_>, Vec<_>) =
        table.titles().map(|(title, is_text)| (title.to_owned(), is_text)).unzip();
    let mut widths: Vec<usize> = titles.iter().map(|title| title.width()).collect();
    for (cells, _) in table.lines() {
        widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let style = |is_marked| if is_marked { AnsiColor::Red.on_default() } else { Style::new() };
    let rows = table.lines().map(|(cells, is_marked)| (cells, style(is_marked)));
    for (cells, style) in std::iter::once((titles, Style::new().bold())).chain(rows) {
        let mut line = String::new();
        for ((cell, width), &is_text) in cells.iter().zip(&widths).zip(&is_text) {
            let gap = " ".repeat(width - cell.width());
            line.extend(if is_text { [cell, &*gap, "  "] } else { [&*gap, cell, "  "] });
        }
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}
