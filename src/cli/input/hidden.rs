//! Warns where a sheet is read otherwise than its user sees it.

use std::ops::Range;

use super::format::Markup;
use super::row::Row;
use super::table::Table;

impl Table {
    /// `rows` are those of the data, from its first to its last, and `columns` those in use.
    pub(super) fn warn_of_markup(&self, rows: &[Row], columns: &[usize]) {
        let (Some(Markup { hidden_rows, hidden_columns, merged, .. }), Some(first), Some(last)) =
            (self.rest.markup(), rows.first(), rows.last())
        else {
            return;
        };
        let is_data = |line: &u64| {
            (first.line..=last.line).contains(line) && !self.options.skips(*line..=*line)
        };
        let lines =
            |rows: &Range<u32>| u64::from(rows.start) + 1..=u64::from(rows.end).min(last.line);
        let hidden: Vec<_> = hidden_rows.iter().flat_map(lines).filter(is_data).take(101).collect();
        if let Some(&line) = hidden.first() {
            let listed: Vec<_> = hidden.iter().take(100).map(u64::to_string).collect();
            let more = if hidden.len() > listed.len() { ",..." } else { "" };
            let advice =
                format!("to leave such rows out, give --skip-lines {}{more}", listed.join(","));
            self.origin.warn_at(
                line,
                format_args!("this row is hidden, and is read like any other; {advice}"),
            );
        }
        for &column in columns {
            let (named, at) = (self.columns.describe(column), column as u32);
            if hidden_columns.iter().any(|hidden| hidden.contains(&at)) {
                self.origin.warn(format_args!("{named} is hidden, and is read; a flag such as --column or --weight-column names another"));
            }
            let covering =
                merged.iter().filter(|area| (area.first.column..=area.last.column).contains(&at));
            if let Some(line) = covering.map(|area| area.first.line()).filter(is_data).min() {
                let doubt =
                    format!("cells of {named} are merged, and only the first has the value");
                self.origin
                    .warn_at(line, format_args!("{doubt}; unmerge them, or give --skip-lines"));
            }
        }
    }
}
