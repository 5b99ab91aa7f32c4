//! A table of people, read whole: the voters of a body, or the claimants to a payment.
//!
//! Each person is an *entry*. That is one row, or with `--sum-by` all the rows of one name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use unicode_normalization::UnicodeNormalization;

use super::cells::Blanks;
use super::open::Table;
use super::origin::{Places, skip_lines};
use super::parallel::tabulate;
use super::reading::Reading;
use crate::cli::arithmetic::Total;
use crate::cli::detect::{Row, words};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Subcommand};
use crate::cli::text::counted;
use crate::decimal::Decimal;
use crate::error::quoted;

pub(in crate::cli) struct Roster {
    pub table: Table,
    pub rows: Vec<Row>,
    pub name_column: Option<usize>,
    main: usize,
    /// The first row of each entry.
    first_rows: Vec<usize>,
    /// With `--sum-by`: the entry that each row is added to.
    entries: Option<Vec<usize>>,
}

/// Names that differ only in case, spacing or Unicode form have the same key.
pub(in crate::cli) fn name_key(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase()) {
        return name.into();
    }
    if name.is_ascii() {
        return name
            .chars()
            .filter(|c| !c.is_whitespace())
            .map(|c| c.to_ascii_lowercase())
            .collect();
    }
    name.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

impl Table {
    /// The column that names the rows. It is looked for in none of the `taken`.
    pub fn name_column(&self, taken: &[usize]) -> Outcome<Option<usize>> {
        let named = self.named(self.options.name_column.as_deref(), Opt::NameColumn)?;
        let (given, option) = match (&self.options.sum_by, &self.options.count_by) {
            (Some(given), _) => (given, Opt::SumBy),
            (_, Some(given)) => (given, Opt::CountBy),
            _ => {
                return Ok(
                    named.or_else(|| Some(self.take(self.columns.names(taken)?, Opt::NameColumn)))
                );
            }
        };
        let summed = self.columns.named(given, option)?;
        if named.is_some_and(|named| named != summed) {
            return Err(Message::conflict(Opt::NameColumn, option).into());
        }
        Ok(Some(summed))
    }
}

impl Roster {
    pub fn read(mut table: Table, mut reading: Reading) -> Outcome<Self> {
        let is_summed = table.options.sum_by.is_some() || table.options.count_by.is_some();
        if is_summed {
            reading.max_rows = None;
        }
        let rows = table.rows(&reading)?;
        let first_rows = (0..rows.len()).collect();
        let mut roster = Self {
            table,
            rows,
            name_column: reading.names,
            main: reading.main,
            first_rows,
            entries: None,
        };
        if let Some(column) = reading.names.filter(|_| is_summed) {
            roster.merge_namesakes(column)?;
        }
        Ok(roster)
    }

    /// The first row of each entry.
    pub fn first_rows(&self) -> impl Iterator<Item = &Row> {
        self.first_rows.iter().map(|&place| &self.rows[place])
    }

    /// One for each entry, or none.
    pub fn names(&self) -> Vec<String> {
        let Some(column) = self.name_column else { return Vec::new() };
        self.map_entries(|row| row.cell(column).text.to_owned())
    }

    /// A value for each entry, from its first row.
    fn map_entries<T: Clone + Default + Send>(&self, map: impl Fn(&Row) -> T + Sync) -> Vec<T> {
        let Self { rows, first_rows, .. } = self;
        tabulate(first_rows.len(), |entry| map(&rows[first_rows[entry]]))
    }

    /// The header of a column, if it has one.
    pub fn header(&self, column: Option<usize>) -> Option<String> {
        let header = &self.table.columns.all.get(column?)?.header;
        (!header.is_empty()).then(|| header.clone())
    }

    /// Where the entries stand, which is all that need be kept once their columns are read.
    pub fn places(&self) -> Places {
        Places {
            origin: self.table.origin.clone(),
            lines: self.first_rows().map(|row| row.line).collect(),
        }
    }

    /// Each entry's number, as the protocol writes it.
    pub fn decimals(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        let blanks = if column == self.main { Blanks::MayBeSkipped } else { Blanks::Refused };
        self.read_column(column, what, blanks)
    }

    /// Likewise, with an empty entry for each cell that is empty or says "n/a".
    pub fn decimals_or_blanks(&self, column: usize, what: &str) -> Outcome<Vec<String>> {
        self.read_column(column, what, Blanks::Allowed)
    }

    fn read_column(&self, column: usize, what: &str, blanks: Blanks) -> Outcome<Vec<String>> {
        self.table.note_column(what, column);
        let decimals = self.table.decimals(&self.rows, column, blanks);
        let Some(entries) = &self.entries else { return Ok(decimals) };
        let mut totals = vec![Total::default(); self.first_rows.len()];
        for ((decimal, row), &entry) in decimals.iter().zip(&self.rows).zip(entries) {
            if !decimal.is_empty() {
                let term = Decimal::parse(decimal, what);
                totals[entry].add(term.map_err(|error| {
                    self.table.wrong_cell(Code::InvalidValue, row, column, error)
                })?);
            }
        }
        Ok(totals.iter().map(Total::write).collect())
    }

    /// Each entry's text, which must be the same in all of its rows.
    pub fn texts(&self, column: usize) -> Outcome<Vec<String>> {
        let texts = self.map_entries(|row| row.cell(column).text.to_owned());
        for (row, &entry) in self.rows.iter().zip(self.entries.iter().flatten()) {
            let text = row.cell(column).text;
            if name_key(text) != name_key(&texts[entry]) {
                let cause = format!(
                    "{} differs from {} in an earlier row of the same name",
                    quoted(text),
                    quoted(&texts[entry])
                );
                return Err(self.table.wrong_cell(Code::InvalidValue, row, column, cause));
            }
        }
        Ok(texts)
    }

    /// Makes one entry of all the rows that have the same name.
    fn merge_namesakes(&mut self, column: usize) -> Outcome<()> {
        let mut places = HashMap::<_, _, RandomState>::default();
        let mut entries = Vec::with_capacity(self.rows.len());
        self.first_rows.clear();
        for (place, row) in self.rows.iter().enumerate() {
            if row.cell(column).is_empty() {
                let text = format!(
                    "{} is empty, so this row has no name to be added up under",
                    self.table.columns.describe(column)
                );
                let error =
                    Message::error(Code::UnnamedRow, text).at_line(row.line).in_column(column);
                return Err(error.suggest(skip_lines([row.line])).into());
            }
            entries.push(*places.entry(name_key(row.cell(column).text)).or_insert_with(|| {
                self.first_rows.push(place);
                self.first_rows.len() - 1
            }));
        }
        self.entries = Some(entries);
        Ok(())
    }

    /// Asks unless each row is one person: no name holds a line break, and none repeats with the
    /// same cells in the `kept` columns.
    pub fn check_names(&self, kept: &[usize]) {
        let table = &self.table;
        let Some(column) = self.name_column.filter(|_| table.options.repeated_names.is_none())
        else {
            return;
        };
        let keep = Suggestion::set(Opt::RepeatedNames, "keep");
        if let Some(row) = self.first_rows().find(|row| row.cell(column).has_line_break()) {
            let text = format!(
                "the name {} has a line break, and may be two names",
                quoted(row.cell(column).text)
            );
            let question =
                Message::error(Code::RepeatedName, text).at_line(row.line).in_column(column);
            table.origin.report(
                question
                    .suggest(keep.clone().when("it is one name"))
                    .suggest(skip_lines([row.line])),
            );
        }

        // Sorting hashes is far quicker than a map of a million names, and only equal ones need that map.
        let hasher = RandomState::default();
        let hash = |row: &Row| hasher.hash_one(name_key(row.cell(column).text));
        let mut hashes = self.map_entries(hash);
        hashes.sort_unstable();
        let shared: HashSet<u64, RandomState> =
            hashes.windows(2).filter(|it| it[0] == it[1]).map(|it| it[0]).collect();
        let may_repeat = |row: &&Row| {
            !shared.is_empty() && shared.contains(&hash(row)) && !row.cell(column).is_empty()
        };

        let mut first_lines = HashMap::<_, _, RandomState>::default();
        let mut repeats = Vec::new();
        for row in self.first_rows().filter(may_repeat) {
            let key = (
                name_key(row.cell(column).text),
                Vec::from_iter(kept.iter().map(|&it| row.cell(it).text)),
            );
            let first_line = *first_lines.entry(key).or_insert(row.line);
            if first_line != row.line {
                repeats.push((row, first_line));
            }
        }
        let Some(&(row, first_line)) = repeats.first() else { return };
        let mut text = format!("{} is on line {first_line} too", quoted(row.cell(column).text));
        if repeats.len() > 1 {
            text += &format!(" (and {} like it)", counted(repeats.len() - 1, "more row"));
        }
        let mut question = Message::error(Code::RepeatedName, text)
            .at_line(row.line)
            .in_column(column)
            .suggest(table.set_to(Opt::SumBy, column).to("add up the rows of each name"))
            .suggest(keep.when("they are different people"));
        let unique =
            table.columns.matching(&[column], |it| it.could_be_names() && it.has_unique_values());
        if let Some(&other) = unique.first().filter(|_| table.options.name_column.is_none()) {
            let condition = format!("the names are in {}", table.columns.describe(other));
            question = question.suggest(table.set_to(Opt::NameColumn, other).when(condition));
        }
        if table.options.subcommand == Subcommand::Power
            && !words::WEIGHT.occur_in(table.columns.header(self.main))
        {
            question =
                question.suggest(table.set_to(Opt::CountBy, column).when("each row is one seat"));
        }
        table.origin.report(question);
    }
}
