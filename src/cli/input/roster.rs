//! A table of people, read whole: the voters of a body, or the contributors to a payment.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};

use super::guess::columns::{Column, Columns};
use super::guess::summaries::Sum;
use super::places::Places;
use super::row::Row;
use super::table::{SAMPLE_ROWS, Table};
use super::totals::Total;
use crate::cli::failure::Outcome;
use crate::decimal::Decimal;
use crate::error::quoted;

/// A table that is read whole may take this much memory: some ten million short rows.
const MOST_BYTES: usize = 1 << 30;

pub(crate) struct Roster {
    pub(super) table: Table,
    pub(super) rows: Vec<Row>,
    /// With `--sum-by`: the entry that each row is added to.
    entries: Option<Vec<usize>>,
    /// One for each entry, or none.
    pub names: Vec<String>,
}

impl Roster {
    /// `main` is the column that a total row would add up. Names are sought in none of `numeric`.
    pub fn read(
        table: Table,
        main: usize,
        numeric: &[usize],
        name_flag: Option<&str>,
    ) -> Outcome<Self> {
        Self::new(table, main, numeric, name_flag, false)
    }

    /// Likewise for a ledger, where names may repeat.
    pub(super) fn of_entries(
        table: Table,
        main: usize,
        numeric: &[usize],
        name_flag: Option<&str>,
    ) -> Outcome<Self> {
        Self::new(table, main, numeric, name_flag, true)
    }

    fn new(
        mut table: Table,
        main: usize,
        numeric: &[usize],
        name_flag: Option<&str>,
        may_repeat: bool,
    ) -> Outcome<Self> {
        let summed = table
            .options
            .sum_by
            .as_ref()
            .map(|by| table.columns.named(by, "--sum-by"))
            .transpose()?;
        let names = table.columns.names(name_flag, numeric)?;
        if name_flag.is_some() && summed.is_some_and(|summed| names != Some(summed)) {
            return Err(table.origin.wrong("--sum-by names the rows, so leave --name-column out"));
        }
        let names = summed.or(names);
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        while table.read(&mut row, main)? {
            bytes += row.bytes();
            if bytes > MOST_BYTES {
                return Err(table
                    .origin
                    .wrong_at(row.line, "the table is past the limit of 1 GiB"));
            }
            rows.push(row.clone());
        }
        let mut style = table.style(main);
        style.decide(&rows)?;
        let review = table.review(main, &style, true, Sum::default());
        review.leave_out(&mut rows)?;
        review.warn(&rows);
        let mut used: Vec<_> = numeric.iter().copied().chain(names).collect();
        used.dedup();
        table.warn_of_markup(&rows, &used);
        rows.iter().try_for_each(|row| table.check(row, main))?;
        if table.options.skip_empty {
            let absent = rows.extract_if(.., |row| row.cell(main).is_absent());
            absent.for_each(|row| table.selection.skip_absent(row.line));
        }
        table.selection.finish()?;
        if rows.is_empty() {
            return Err(table.origin.wrong("has no rows of data"));
        }
        let column = |column| rows.iter().map(|row| row.cell(column).text.to_owned()).collect();
        let mut roster =
            Self { names: names.map_or_else(Vec::new, column), table, rows, entries: None };
        match (summed, names) {
            (Some(column), _) => roster.merge_namesakes(column)?,
            (None, Some(column)) => {
                roster.warn_of_duplicates(column, name_flag.is_some(), may_repeat)
            }
            (None, None) => {}
        }
        Ok(roster)
    }

    fn merge_namesakes(&mut self, column: usize) -> Outcome<()> {
        if let Some(row) = self.rows.iter().find(|row| row.cell(column).is_empty()) {
            let column = self.table.columns.describe(column);
            let problem = format!(
                "{column} is empty, so --sum-by cannot tell whose row this is; fill it in, or give --skip-lines {}",
                row.line
            );
            return Err(self.table.origin.wrong_at(row.line, problem));
        }
        let (mut places, mut names) = (HashMap::new(), Vec::new());
        let place = |name: &String| {
            *places.entry(name.clone()).or_insert_with(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        self.entries = Some(self.names.iter().map(place).collect());
        self.table.origin.warn_of_lookalikes(&names);
        self.names = names;
        Ok(())
    }

    pub fn columns(&self) -> &Columns {
        &self.table.columns
    }

    fn warn_of_duplicates(&self, column: usize, is_chosen: bool, may_repeat: bool) {
        let mut first_lines = HashMap::with_capacity(self.names.len());
        let mut repeats = self.names.iter().zip(&self.rows).filter_map(|(name, row)| {
            let first = *first_lines.entry(name).or_insert(row.line);
            (first != row.line && !name.is_empty()).then_some((name, first, row.line))
        });
        if let Some((name, first, again)) = repeats.next() {
            if may_repeat {
                return;
            }
            let more = Some(repeats.count())
                .filter(|&more| more > 0)
                .map(|more| format!(" (and {more} more)"));
            let problem = format!(
                "duplicate name {} on lines {first} and {again}{}",
                quoted(name),
                more.unwrap_or_default()
            );
            let advice = format!(
                "--sum-by {} adds them up, and --where picks some",
                self.table.columns.for_a_flag(column)
            );
            self.table.origin.warn(format_args!("{problem}; each row counts by itself; {advice}"));
        } else if !is_chosen && !self.table.columns.is_titled_as_names(column) {
            // These may be things bought, and the people may be in a column that repeats.
            let (columns, rows) = (&self.table.columns, self.rows.len().min(SAMPLE_ROWS));
            let repeats = |other: &Column| {
                other.texts > other.numbers && (2..other.texts.min(rows)).contains(&other.distinct)
            };
            if let Some(&other) = columns.matching(&[column], repeats).first() {
                let (names, flag, other) =
                    (columns.describe(column), columns.for_a_flag(other), columns.describe(other));
                let doubt = format!("the names are taken from {names}, and {other} repeats");
                self.table
                    .origin
                    .warn(format_args!("{doubt}; if that has the people, give --sum-by {flag}"));
            }
        }
    }

    /// The column's numbers, as the protocol writes them.
    pub fn decimals(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, false)
    }

    /// Likewise, with an empty entry for each cell that is empty or says "n/a".
    pub fn decimals_or_blanks(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, true)
    }

    /// The column's numbers, each of which must count at least one member.
    pub fn headcounts(&self, column: usize) -> Outcome<Vec<u32>> {
        let count = |(entry, text): (usize, &String)| {
            let whole =
                Decimal::parse_non_negative(text, "").ok().and_then(|count| count.in_units(0));
            whole.and_then(|count| count.try_into().ok()).filter(|&count| count > 0).ok_or_else(
                || {
                    let problem = format_args!(
                        "the headcount {} is not a whole number of at least 1",
                        quoted(text)
                    );
                    self.table.origin.wrong_at(self.places().lines[entry], problem)
                },
            )
        };
        self.decimals(column, "headcounts")?.iter().enumerate().map(count).collect()
    }

    /// The column's text, which must be the same in all the rows of an entry. "n/a" is none.
    pub fn labels(&self, column: usize) -> Outcome<Vec<String>> {
        let mut labels = Vec::new();
        for (place, row) in self.rows.iter().enumerate() {
            let label = if row.cell(column).is_absent() { "" } else { row.cell(column).text };
            match labels.get(self.entry(place)) {
                None => labels.push(label.to_owned()),
                Some(first) if first == label => {}
                Some(first) => {
                    let problem = format!(
                        "{} differs from {} in an earlier row of the same name",
                        quoted(label),
                        quoted(first)
                    );
                    return Err(self.table.origin.wrong_at(row.line, problem));
                }
            }
        }
        let distinct: BTreeSet<_> = labels.iter().cloned().collect();
        self.table.origin.warn_of_lookalikes(&Vec::from_iter(distinct));
        Ok(labels)
    }

    /// Where the entries stand, which is all that need be kept once their columns are read.
    pub fn places(&self) -> Places {
        let mut lines = Vec::new();
        for (place, row) in self.rows.iter().enumerate() {
            if self.entry(place) == lines.len() {
                lines.push(row.line);
            }
        }
        Places { origin: self.table.origin.clone(), lines }
    }

    /// The entry that a row belongs to. Entries are in the order of their first rows.
    fn entry(&self, row: usize) -> usize {
        self.entries.as_ref().map_or(row, |entries| entries[row])
    }

    fn read_column(&self, column: usize, what: &str, may_be_blank: bool) -> Outcome<Vec<String>> {
        let (table, mut style) = (&self.table, self.table.style(column));
        style.decide(&self.rows)?;
        style.explain(&self.rows);
        let read = |row: &Row| {
            let blank = || (may_be_blank && row.cell(column).is_absent()).then(String::new);
            style.read(row)?.or_else(blank).ok_or_else(|| table.no_number(row, column))
        };
        let decimals: Vec<String> = self.rows.iter().map(read).collect::<Outcome<_>>()?;
        table.origin.note(format_args!("the {what} are in {}", table.columns.describe(column)));
        if style.unit.is_some_and(|(unit, _)| unit == "%") {
            let sum: f64 = decimals.iter().filter_map(|decimal| decimal.parse::<f64>().ok()).sum();
            table.origin.note(format_args!(
                "the {what} are percentages, read as points that add up to {sum:.2}"
            ));
        }
        let Some(entries) = &self.entries else { return Ok(decimals) };
        let mut totals = vec![Total::default(); self.names.len()];
        for ((decimal, row), &entry) in decimals
            .iter()
            .zip(&self.rows)
            .zip(entries)
            .filter(|((decimal, _), _)| !decimal.is_empty())
        {
            let term = Decimal::parse(decimal, what)
                .map_err(|error| table.origin.wrong_at(row.line, error))?;
            totals[entry].add(term);
        }
        Ok(totals.iter().map(Total::write).collect())
    }
}
