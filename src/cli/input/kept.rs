//! Columns that are copied from a table of people into the answer, such as a claim's id.

use foldhash::{HashMap, HashMapExt};

use super::guess::columns::{Column, Columns};
use super::roster::Roster;
use super::table::Table;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

impl Roster {
    /// Like [`Self::read`], with the cells of each `kept` column. Namesakes whom those cells tell
    /// apart are different people.
    pub fn read_keeping(
        table: Table,
        main: usize,
        numeric: &[usize],
        kept: &[usize],
        name_flag: Option<&str>,
    ) -> Outcome<(Self, Vec<Vec<String>>)> {
        if kept.is_empty() {
            return Ok((Self::read(table, main, numeric, name_flag)?, Vec::new()));
        }
        let taken = never_names(&table.columns, numeric, kept);
        let roster = Self::with_names(table, main, &taken, name_flag)?;
        let mut cells = Vec::new();
        for &column in kept {
            cells.push(roster.kept_cells(column)?);
        }
        roster.warn_of_namesakes_that_match(&cells);
        Ok((roster, cells))
    }

    fn has_merged_rows(&self) -> bool {
        self.name_column.is_some() && self.names.len() < self.rows.len()
    }

    fn kept_cells(&self, column: usize) -> Outcome<Vec<String>> {
        if self.has_merged_rows() {
            return self.labels(column);
        }
        Ok(self.rows.iter().map(|row| row.cell(column).text.to_owned()).collect())
    }

    fn warn_of_namesakes_that_match(&self, kept: &[Vec<String>]) {
        let Some(column) = self.name_column else { return };
        let mut first_lines = HashMap::new();
        for (entry, (name, row)) in self.names.iter().zip(&self.rows).enumerate() {
            let cells: Vec<_> = kept.iter().map(|cells| &cells[entry]).collect();
            let first_line = *first_lines.entry((name, cells)).or_insert(row.line);
            if first_line == row.line || name.is_empty() {
                continue;
            }
            let cause = format!(
                "duplicate name {} on lines {first_line} and {}, which the kept columns do not \
                 tell apart; each row counts by itself",
                quoted(name),
                row.line
            );
            let skip = Suggestion::set(Opt::SkipLines, row.line).when("it was entered twice");
            let warning =
                Message::warning(Code::RepeatedName, cause).at_line(row.line).in_column(column);
            self.table.origin.report(warning.suggest(skip));
            return;
        }
    }
}

/// A kept column holds the names only where its title says so, and no other column could.
fn never_names(columns: &Columns, numeric: &[usize], kept: &[usize]) -> Vec<usize> {
    let mut taken = [numeric, kept].concat();
    if columns.matching(&taken, Column::could_be_names).is_empty() {
        taken.retain(|&column| {
            let has_names = columns.is_titled_as_names(column) && !columns.all[column].is_index;
            numeric.contains(&column) || !has_names
        });
    }
    taken
}
