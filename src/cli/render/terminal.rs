//! Text for people. Styles are dropped unless the output is a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

use super::panels::{panels, under_one_heading};
use crate::cli::document::{Block, Medium, Table};
use crate::cli::text::printable;

/// Sentences wrap here, and a table with headings is split. Any other keeps a row on one line.
const LINE_COLUMNS: usize = 100;

const COLUMN_GAP: &str = "  ";

pub(super) fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    for (place, block) in blocks.iter().enumerate() {
        let continues_paragraph = place > 0
            && matches!(block, Block::Advice(_))
            && !matches!(blocks[place - 1], Block::Table(_));
        if place > 0 && !continues_paragraph {
            writeln!(out)?;
        }
        match block {
            Block::Table(table) => write_table(table, out)?,
            Block::Sentences(sentences) => write_sentences(sentences, out)?,
            Block::Advice(message) => {
                write_sentences(&[format!("{}.", message.text)], out)?;
                for suggestion in &message.suggestions {
                    writeln!(out, "  {}", printable(&suggestion.to_string()))?;
                }
            }
        }
    }
    Ok(())
}

fn write_sentences(sentences: &[String], out: &mut dyn Write) -> io::Result<()> {
    // A flag or a long number must stay in one piece.
    let wrapping = Options::new(LINE_COLUMNS)
        .subsequent_indent("  ")
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    for sentence in sentences {
        writeln!(out, "{}", textwrap::fill(&printable(sentence), &wrapping))?;
    }
    Ok(())
}

/// Makes each row anew to measure it and to write it, so that a long table is never held as text.
fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let grid = Grid::new(table);
    let has_headings = grid.headings.iter().any(Option::is_some);
    let most = if has_headings { LINE_COLUMNS + COLUMN_GAP.len() } else { usize::MAX };
    let spaced: Vec<_> = grid.widths.iter().map(|width| width + COLUMN_GAP.len()).collect();

    for (place, panel) in panels(&spaced, &grid.headings, most).iter().enumerate() {
        if place > 0 {
            writeln!(out)?;
        }
        if panel.iter().any(|&column| grid.headings[column].is_some()) {
            write_line(&grid.line_of_headings(panel), Style::new().bold(), out)?;
        }
        for (cells, style) in styled_lines(table) {
            write_line(&grid.line(&cells, panel), style, out)?;
        }
    }
    Ok(())
}

fn write_line(line: &str, style: Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{style}{}{style:#}", line.trim_end())
}

fn styled_lines(table: &Table) -> impl Iterator<Item = (Vec<String>, Style)> {
    let bold = |cells| (cells, Style::new().bold());
    let rows = table.lines(Medium::Terminal).map(|line| {
        let style = if line.is_marked { AnsiColor::Red.on_default() } else { Style::new() };
        (line.cells, style)
    });
    let footers = table.footers(Medium::Terminal).into_iter().map(bold);
    [bold(table.headers(Medium::Terminal))].into_iter().chain(rows).chain(footers)
}

/// Each list has one entry for each column.
struct Grid {
    widths: Vec<usize>,
    is_text: Vec<bool>,
    headings: Vec<Option<String>>,
}

impl Grid {
    fn new(table: &Table) -> Self {
        let is_text = table.text_columns();
        let headings = table.headings(Medium::Terminal);
        let mut grid = Self { widths: vec![0; is_text.len()], is_text, headings };
        for (cells, _) in styled_lines(table) {
            for (width, cell) in grid.widths.iter_mut().zip(cells) {
                *width = cell.width().max(*width);
            }
        }

        // A heading that is wider than its columns widens the first of them.
        let all = Vec::from_iter(0..grid.widths.len());
        for group in under_one_heading(&all, &grid.headings) {
            let needed = grid.headings[group[0]].as_deref().map_or(0, str::width);
            grid.widths[group[0]] += needed.saturating_sub(grid.span(group));
        }
        grid
    }

    /// The width of some neighbouring columns, with the gaps between them.
    fn span(&self, columns: &[usize]) -> usize {
        let widths: usize = columns.iter().map(|&column| self.widths[column]).sum();
        widths + COLUMN_GAP.len() * (columns.len() - 1)
    }

    /// Each heading, with a rule to the end of its columns: `Present ----------`.
    fn line_of_headings(&self, panel: &[usize]) -> String {
        let mut line = String::new();
        for group in under_one_heading(panel, &self.headings) {
            let span = self.span(group);
            match &self.headings[group[0]] {
                None => line += &" ".repeat(span),
                Some(heading) => {
                    line += heading;
                    let rest = span.saturating_sub(heading.width());
                    line.extend((0..rest).map(|place| if place == 0 { ' ' } else { '-' }));
                }
            }
            line += COLUMN_GAP;
        }
        line
    }

    fn line(&self, cells: &[String], panel: &[usize]) -> String {
        let mut line = String::new();
        for &column in panel {
            let cell = cells[column].as_str();
            let padding = " ".repeat(self.widths[column] - cell.width());
            if self.is_text[column] {
                line.extend([cell, &padding, COLUMN_GAP]);
            } else {
                line.extend([&padding, cell, COLUMN_GAP]);
            }
        }
        line
    }
}
