//! Warns where a sheet is read otherwise than its user sees it.

use std::ops::RangeInclusive;

use super::format::Markup;
use super::options::skip_lines;
use super::table::Table;
use crate::cli::message::{Code, Message, Suggestion};

impl Table {
    /// `data` are the lines from the first row of data to the last, and `columns` those in use.
    pub(super) fn warn_of_markup(&self, data: RangeInclusive<u64>, columns: &[usize]) {
        let Some(markup) = self.rest.markup() else { return };
        self.warn_of_hidden_rows(markup, &data);
        for &column in columns {
            self.warn_of_hidden_column(markup, column);
            self.warn_of_merged_cells(markup, column, &data);
        }
    }

    /// Whether a workbook's format shows the numbers in a column with two decimal places.
    pub(super) fn shows_cents(&self, column: usize) -> bool {
        self.rest
            .markup()
            .is_some_and(|markup| markup.columns_with_cents.contains(&(column as u32)))
    }

    fn is_read(&self, line: u64, data: &RangeInclusive<u64>) -> bool {
        data.contains(&line) && !self.options.skips(line..=line)
    }

    fn warn_of_hidden_rows(&self, markup: &Markup, data: &RangeInclusive<u64>) {
        let mut lines = markup
            .hidden_rows
            .iter()
            .flat_map(|rows| u64::from(rows.start) + 1..=u64::from(rows.end).min(*data.end()))
            .filter(|&line| self.is_read(line, data))
            .peekable();
        let Some(&first) = lines.peek() else { return };
        let warning =
            Message::warning(Code::HiddenRows, "this row is hidden, and is read like any other")
                .at_line(first)
                .suggest(skip_lines(lines).to("leave such rows out"));
        self.origin.report(warning);
    }

    fn warn_of_hidden_column(&self, markup: &Markup, column: usize) {
        if !markup.hidden_columns.iter().any(|hidden| hidden.contains(&(column as u32))) {
            return;
        }
        let cause = format!("{} is hidden, and is read", self.columns.describe(column));
        let mut warning = Message::warning(Code::HiddenRows, cause).in_column(column);
        if let Some(flag) = self.columns.flag_of(column) {
            warning = warning.suggest(Suggestion::option(flag).to("name another"));
        }
        self.origin.report(warning);
    }

    fn warn_of_merged_cells(&self, markup: &Markup, column: usize, data: &RangeInclusive<u64>) {
        let first_area = markup
            .merged
            .iter()
            .filter(|area| (area.first.column..=area.last.column).contains(&(column as u32)))
            .filter(|area| self.is_read(area.first.line(), data))
            .min_by_key(|area| area.first.row);
        let Some(area) = first_area else { return };

        let cause = format!(
            "cells of {} are merged, and only the first has the value; unmerge them",
            self.columns.describe(column)
        );
        let skip = skip_lines(area.first.line()..=area.last.line().max(area.first.line()));
        let warning = Message::warning(Code::HiddenRows, cause)
            .at_line(area.first.line())
            .in_column(column)
            .suggest(skip.when("they are no data"));
        self.origin.report(warning);
    }
}
