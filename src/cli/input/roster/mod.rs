//! A table of people, read whole: the voters of a body, or the contributors to a payment.
//!
//! Each person is an *entry*. That is one row, or with `--sum-by` all the rows of one name.

mod repeats;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::Total;
use super::guess::columns::Columns;
use super::guess::judge::{Judge, Quantity};
use super::guess::words;
use super::places::Places;
use super::row::Row;
use super::table::{SkipEmpty, Table};
use crate::cli::document::colour::Colour;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::decimal::Decimal;
use crate::error::quoted;

/// A table that is read whole may take this much memory: some ten million short rows.
const MOST_BYTES: usize = 1 << 30;

pub(crate) struct Roster {
    pub(super) table: Table,
    pub(super) rows: Vec<Row>,
    /// The column that a total row would add up.
    main: usize,
    /// With `--sum-by`: the entry that each row is added to.
    entries: Option<Vec<usize>>,
    /// One for each entry, or none.
    pub names: Vec<String>,
    pub name_column: Option<usize>,
}

/// What to make of a cell that is empty or says "n/a".
#[derive(Clone, Copy, PartialEq)]
enum Blanks {
    Allowed,
    Refused,
}

impl Roster {
    /// `main` is the column that a total row would add up. Names are sought in none of `numeric`.
    pub fn read(
        table: Table,
        main: usize,
        numeric: &[usize],
        name_flag: Option<&str>,
    ) -> Outcome<Self> {
        let roster = Self::with_names(table, main, numeric, name_flag)?;
        if let Some(column) = roster.name_column.filter(|_| roster.entries.is_none()) {
            roster.warn_of_repeats(column, name_flag.is_none());
        }
        Ok(roster)
    }

    /// Like [`Self::read`], with no word on names that repeat.
    pub(super) fn with_names(
        table: Table,
        main: usize,
        numeric: &[usize],
        name_flag: Option<&str>,
    ) -> Outcome<Self> {
        let summed = table.summed_column(name_flag)?;
        let name_column = match summed {
            Some(column) => Some(column),
            None => table.columns.names(name_flag, numeric)?,
        };

        let mut used: Vec<usize> = numeric.iter().copied().chain(name_column).collect();
        used.dedup();
        let mut roster = Self::without_names(table, main, &used)?;
        if let Some(column) = summed {
            roster.merge_namesakes(column)?;
        } else if let Some(column) = name_column {
            roster.take_names_from(column);
        }
        Ok(roster)
    }

    /// Only the rows, each an entry. `used` are the columns that will be read.
    pub(super) fn without_names(mut table: Table, main: usize, used: &[usize]) -> Outcome<Self> {
        let rows = read_data(&mut table, main, used)?;
        Ok(Self { table, rows, main, entries: None, names: Vec::new(), name_column: None })
    }

    pub(super) fn take_names_from(&mut self, column: usize) {
        self.name_column = Some(column);
        self.names = self.rows.iter().map(|row| row.cell(column).text.to_owned()).collect();
    }

    pub fn columns(&self) -> &Columns {
        &self.table.columns
    }

    /// The column's numbers, as the protocol writes them.
    pub fn decimals(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, Blanks::Refused)
    }

    /// Likewise, with an empty entry for each cell that is empty or says "n/a".
    pub fn decimals_or_blanks(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, Blanks::Allowed)
    }

    /// The column's numbers, each of which must count at least one member.
    pub fn headcounts(&self, column: usize) -> Outcome<Vec<u32>> {
        let mut headcounts = Vec::new();
        for (text, row) in self.decimals(column, "headcounts")?.iter().zip(self.first_rows()) {
            let Some(headcount) = parse_headcount(text) else {
                let cause =
                    format!("the headcount {} is not a whole number of at least 1", quoted(text));
                return Err(self.table.wrong_cell(Code::InvalidValue, row, column, cause));
            };
            headcounts.push(headcount);
        }
        Ok(headcounts)
    }

    /// The column's text, which must be the same in all the rows of an entry. Only an empty cell is
    /// none, since "NA" may be North America.
    pub fn labels(&self, column: usize) -> Outcome<Vec<String>> {
        let mut labels: Vec<String> = Vec::new();
        for (place, row) in self.rows.iter().enumerate() {
            let label = row.cell(column).text;
            match labels.get(self.entry(place)) {
                None => labels.push(label.to_owned()),
                Some(earlier) if earlier == label => {}
                Some(earlier) => {
                    let cause = format!(
                        "{} differs from {} in an earlier row of the same name",
                        quoted(label),
                        quoted(earlier)
                    );
                    return Err(self.table.wrong_cell(Code::InvalidValue, row, column, cause));
                }
            }
        }
        self.table.origin.warn_of_lookalikes(BTreeSet::from_iter(&labels));
        Ok(labels)
    }

    /// The column's colours. An empty cell leaves the choice to the chart.
    pub fn colours(&self, column: usize) -> Outcome<Vec<Option<Colour>>> {
        let mut colours = Vec::new();
        for row in self.first_rows() {
            let cell = row.cell(column);
            let colour = Colour::parse(cell.text);
            if colour.is_none() && !cell.is_absent() {
                let text = quoted(cell.text);
                let cause = format!("{text} is not a colour; write one such as #e3000f or red");
                return Err(self.table.wrong_cell(Code::InvalidValue, row, column, cause));
            }
            colours.push(colour);
        }
        Ok(colours)
    }

    /// Whether the column's title or its cells say that it is in percent.
    pub fn has_percentages(&self, column: usize) -> bool {
        let title = &self.columns().all[column].title;
        let has_sign = self.rows.iter().any(|row| row.cell(column).text.ends_with('%'));
        has_sign || title.contains('%') || words::PERCENT.occur_in(title)
    }

    /// Where the entries stand, which is all that need be kept once their columns are read.
    pub fn places(&self) -> Places {
        let lines = self.first_rows().iter().map(|row| row.line).collect();
        Places { origin: self.table.origin.clone(), lines }
    }

    /// The entry that a row belongs to. Entries are in the order of their first rows.
    fn entry(&self, row: usize) -> usize {
        self.entries.as_ref().map_or(row, |entries| entries[row])
    }

    /// The first row of each entry.
    fn first_rows(&self) -> Vec<&Row> {
        let mut first_rows = Vec::new();
        for (place, row) in self.rows.iter().enumerate() {
            if self.entry(place) == first_rows.len() {
                first_rows.push(row);
            }
        }
        first_rows
    }

    /// Makes one entry of all the rows that have the same name in `column`.
    fn merge_namesakes(&mut self, column: usize) -> Outcome<()> {
        // From a name in Unicode's composed form to the name as it was first written.
        let mut names = IndexMap::<String, &str, foldhash::fast::RandomState>::default();
        let mut entries = Vec::with_capacity(self.rows.len());
        for row in &self.rows {
            let cell = row.cell(column);
            if cell.is_empty() {
                let cause = format!(
                    "{} is empty, so this row has no name to be added up under; fill it in",
                    self.columns().describe(column)
                );
                let skip = Suggestion::set(Opt::SkipLines, row.line).when("it is no data");
                let error = Message::error(Code::UnnamedRow, cause)
                    .at_line(row.line)
                    .in_column(column)
                    .suggest(skip);
                return Err(self.table.origin.refuse(error));
            }
            let slot = names.entry(cell.text.nfc().collect());
            entries.push(slot.index());
            slot.or_insert(cell.text);
        }
        self.names = names.into_values().map(str::to_owned).collect();
        self.name_column = Some(column);
        self.entries = Some(entries);
        self.table.origin.warn_of_lookalikes(&self.names);
        Ok(())
    }

    fn read_column(&self, column: usize, what: &str, blanks: Blanks) -> Outcome<Vec<String>> {
        let table = &self.table;
        let mut style = table.style(column);
        style.decide(&self.rows)?;
        style.explain(&self.rows);

        let skip_empty = if column == self.main { SkipEmpty::Checks } else { SkipEmpty::Ignores };
        let mut decimals = Vec::with_capacity(self.rows.len());
        for row in &self.rows {
            match style.read(row)? {
                Some(decimal) => decimals.push(decimal),
                None if blanks == Blanks::Allowed && row.cell(column).is_absent() => {
                    decimals.push(String::new())
                }
                None => return Err(table.no_number(row, column, skip_empty)),
            }
        }

        table.note_column(what, column);
        if style.unit() == Some("%") {
            let sum: f64 = decimals.iter().filter_map(|decimal| decimal.parse::<f64>().ok()).sum();
            table.origin.note(
                Code::ReadAs,
                format_args!("the {what} are percentages, read as points that add up to {sum:.2}"),
            );
        }

        if self.entries.is_some() { self.add_up(&decimals, column, what) } else { Ok(decimals) }
    }

    /// From a decimal for each row to their sum for each entry. An entry of blanks stays blank.
    fn add_up(&self, decimals: &[String], column: usize, what: &str) -> Outcome<Vec<String>> {
        let mut totals = vec![Total::default(); self.names.len()];
        for (place, (decimal, row)) in decimals.iter().zip(&self.rows).enumerate() {
            if !decimal.is_empty() {
                let term = Decimal::parse(decimal, what).map_err(|error| {
                    self.table.wrong_cell(Code::InvalidValue, row, column, error)
                })?;
                totals[self.entry(place)].add(term);
            }
        }
        Ok(totals.iter().map(Total::write).collect())
    }
}

/// The rows that are selected and are data, of which there is at least one. `main` is the column
/// that a total would add up, and `used` are all that will be read.
fn read_data(table: &mut Table, main: usize, used: &[usize]) -> Outcome<Vec<Row>> {
    let selected = read_selected(table, main)?;
    let mut style = table.style(main);
    style.decide(&selected)?;

    let rules = table.rules(main, &style, Quantity::PartsOfAWhole, &selected);
    let mut judge = Judge::new(rules, &selected);
    let mut rows = Vec::with_capacity(selected.len());
    for row in selected {
        rows.extend(judge.show(row)?);
    }
    rows.extend(judge.finish()?);
    if let Some((first, last)) = rows.first().zip(rows.last()) {
        table.warn_of_markup(first.line..=last.line, used);
    }

    for row in &rows {
        table.check_cell_count(row, main)?;
    }
    if table.options.skip_empty {
        for row in rows.extract_if(.., |row| row.cell(main).is_absent()) {
            table.selection.skip_absent(row.line);
        }
    }
    table.selection.finish()?;

    if rows.is_empty() {
        return Err(table.origin.wrong(Code::NoRows, "has no rows of data"));
    }
    Ok(rows)
}

fn read_selected(table: &mut Table, main: usize) -> Outcome<Vec<Row>> {
    let mut rows = Vec::new();
    let mut row = Row::default();
    let mut bytes = 0;
    while table.read(&mut row, main)? {
        bytes += row.bytes();
        if bytes > MOST_BYTES {
            return Err(table.origin.wrong_at(
                Code::TooLarge,
                row.line,
                "the table is past the limit of 1 GiB",
            ));
        }
        rows.push(row.clone());
    }
    Ok(rows)
}

fn parse_headcount(text: &str) -> Option<u32> {
    let whole = Decimal::parse_non_negative(text, "").ok()?.in_units(0)?;
    u32::try_from(whole).ok().filter(|&headcount| headcount > 0)
}
