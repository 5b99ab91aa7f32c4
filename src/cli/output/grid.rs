//! A table for people: names on the left, figures on the right.

use std::io::{self, Write};

use anstyle::Style;
use comfy_table::{CellAlignment, Table, presets};

use crate::cli::text::fitted;

/// Any wider and one long name would push the figures off the screen.
const WIDEST_CELL: usize = 48;

/// A column's title, and its cell for a row.
type Column<'a, R> = (&'a str, Box<dyn Fn(R) -> String + 'a>);

pub(super) struct Grid<'a, R> {
    columns: Vec<Column<'a, R>>,
    /// The columns that hold words.
    left: Vec<usize>,
}

impl<'a, R: Copy> Grid<'a, R> {
    pub fn new() -> Self {
        Self { columns: Vec::new(), left: Vec::new() }
    }

    pub fn words(&mut self, title: &'a str, cell: impl Fn(R) -> String + 'a) {
        self.left.push(self.columns.len());
        self.figures(title, move |row| fitted(&cell(row), WIDEST_CELL));
    }

    pub fn figures(&mut self, title: &'a str, cell: impl Fn(R) -> String + 'a) {
        self.columns.push((title, Box::new(cell)));
    }

    pub fn write(
        &self,
        rows: &[R],
        style: impl Fn(R) -> Style,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(self.columns.iter().map(|&(title, _)| title));
        for &row in rows {
            table.add_row(self.columns.iter().map(|(_, cell)| fitted(&cell(row), usize::MAX)));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if self.left.contains(&index) {
                CellAlignment::Left
            } else {
                CellAlignment::Right
            });
        }
        let styles = std::iter::once(Style::new().bold()).chain(rows.iter().map(|&row| style(row)));
        table
            .lines()
            .zip(styles)
            .try_for_each(|(line, style)| writeln!(out, "{style}{}{style:#}", line.trim_end()))
    }
}
