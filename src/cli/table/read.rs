//! The one loop over a table's batches, whatever its format.

use std::collections::{HashMap, HashSet};

use super::filter::Test;
use super::judge::Judge;
use super::largest::Largest;
use super::listing::{Listed, Listing};
use super::open::{SAMPLE_ROWS, Table};
use super::parallel::map_batches;
use super::reading::Reading;
use super::scan::{Entry, Held, Run, Scan, Shape, Tally};
use crate::cli::detect::labels::{self, Label};
use crate::cli::detect::sums::Sum;
use crate::cli::detect::{Row, Style};
use crate::cli::format::Kind;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::number::Numbers;
use crate::cli::options::{Action, Delimiter, Lines, Opt, Relation};
use crate::cli::text::counted;
use crate::error::quoted;

/// When this many rows of a stream are not plainly data, the judge looks at them before more are read.
const JUDGED_AT_ONCE: usize = 50_000;

/// Takes some numbers of the group with these labels.
pub(super) type Take<'a> = dyn FnMut(&[String], Numbers) -> Outcome<()> + 'a;

/// What becomes of the rows that are plainly data.
enum Plain<'a, 'b> {
    /// They are held like any other.
    Held,
    Grouped(&'a mut Take<'b>),
    /// They are listed with their cells in these columns.
    Listed(&'a [usize], &'a mut Vec<Listing>),
}

impl Table {
    /// All the rows of data, of which there is at least one.
    pub fn rows(&mut self, reading: &Reading) -> Outcome<Vec<Row>> {
        let (rows, mut tally) = self.read(reading, Plain::Held)?;
        self.left_out = std::mem::take(&mut tally.left_out);
        self.left_out.sort();
        self.check_filter(&tally)?;
        if rows.is_empty() && !self.origin.log.has_errors() {
            return Err(Failure::input(Code::NoRows, "there are no rows of data"));
        }
        Ok(rows)
    }

    /// Gives `take` the numbers of each group of `reading.texts`. Holds only a few rows at a time.
    pub(super) fn stream(&mut self, reading: &Reading, take: &mut Take) -> Outcome<Tally> {
        let style = self.style(&self.sample, reading.main);
        self.note_style(&self.sample, reading.main, &style);
        let (rows, tally) = self.read(reading, Plain::Grouped(take))?;
        for (row, number) in rows.iter().zip(self.numbers(&rows, reading.main, &style)) {
            take(&labels_of(row, reading), Numbers::from_iter(number))?;
        }
        Ok(tally)
    }

    /// Calls `visit` with every row of data in order, and its cells in `columns`.
    pub(super) fn list(
        &mut self,
        reading: &Reading,
        columns: &[usize],
        mut visit: impl FnMut(Listed) -> Outcome<()>,
    ) -> Outcome<()> {
        let style = self.style(&self.sample, reading.main);
        self.note_style(&self.sample, reading.main, &style);
        let mut listings = Vec::new();
        let (rows, tally) = self.read(reading, Plain::Listed(columns, &mut listings))?;
        self.check_filter(&tally)?;

        let numbers = self.numbers(&rows, reading.main, &style);
        let listed_cells =
            |row: &Row| Row::new(row.line, columns.iter().map(|&it| row.cell(it).value()));
        let rows: Vec<_> = rows.iter().map(listed_cells).collect();
        let held = rows.iter().zip(numbers);
        let mut held = held
            .map(|(cells, number)| Listed { line: cells.line, number, cells, first_cell: 0 })
            .peekable();
        for listing in listings {
            for row in listing.rows() {
                while let Some(earlier) = held.next_if(|it| it.line <= row.line) {
                    visit(earlier)?;
                }
                visit(row)?;
            }
        }
        held.try_for_each(visit)
    }

    /// Returns the rows of data that were held.
    fn read(&mut self, reading: &Reading, mut plain: Plain) -> Outcome<(Vec<Row>, Tally)> {
        let is_streaming = !matches!(plain, Plain::Held);
        let scan = self.scan(reading, &plain)?;
        let style = scan.style.clone();
        let tests = scan.tests.clone();
        let series = self.series(reading, &tests);
        let mut wanted = [&reading.texts[..], &[reading.main]].concat();
        wanted.extend(tests.iter().map(|test| test.column).chain(reading.names));
        let wanted = (is_streaming && self.is_written_by_a_program()).then_some(wanted);
        let chunks = std::mem::replace(&mut self.chunks, Box::new(std::iter::empty()));

        // Where no row is let go, each batch keeps its own list. One long list would be copied as it grew.
        let mut batches = Vec::new();
        let mut entries = Vec::new();
        let mut tally = Tally::default();
        let mut tail_start = 0;
        let mut next_judgement = JUDGED_AT_ONCE;
        for part in map_batches(chunks, wanted, move |batch| scan.part(batch))? {
            let part = part?;
            match &mut plain {
                Plain::Held => {}
                Plain::Listed(_, listings) => listings.push(part.listing),
                Plain::Grouped(take) => {
                    if part.groups.iter().any(|(_, numbers)| numbers.len() > 0) {
                        release_tail(&mut entries, tail_start, reading, &style, take)?;
                        tail_start = entries.len();
                    }
                    for (labels, numbers) in part.groups {
                        take(&labels, numbers)?;
                    }
                }
            }
            if is_streaming {
                entries.extend(part.entries);
            } else {
                batches.push(part.entries);
            }
            tally.add(part.tally);
            if let Some(max_rows) = reading.max_rows
                && tally.matched > max_rows as u64 + SAMPLE_ROWS as u64
            {
                let text =
                    format!("there are more rows than the limit of {max_rows} for one request");
                return Err(Failure::input(Code::TooLarge, text));
            }

            // A long stream is not read to its end just to find more questions.
            let is_due = is_streaming && entries.len() >= next_judgement;
            if is_due {
                next_judgement *= 4;
                if Judge::new(self, reading, &tests, &series).would_ask(&entries, &style) {
                    break;
                }
            }
            if part.is_last
                || is_streaming
                    && self.origin.log.has_errors()
                    && tally.matched > JUDGED_AT_ONCE as u64
            {
                break;
            }
        }
        batches.push(entries);
        let rows = Judge::new(self, reading, &tests, &series).data_rows(batches, &mut tally);
        self.note_left_out(&tally);
        Ok((rows, tally))
    }

    fn scan(&self, reading: &Reading, plain: &Plain) -> Outcome<Scan> {
        let mut tests = Vec::new();
        for condition in &self.options.conditions {
            tests.push(Test::new(self, condition, Opt::Where)?);
        }
        let widths = match self.delimiter() {
            Some(Delimiter::Space) => self.width..=self.width,
            Some(_) => 0..=self.sample.iter().map(Row::len).min().unwrap_or(0).max(self.width),
            None => 0..=usize::MAX,
        };
        let is_written_by_hand = !self.is_written_by_a_program();
        Ok(Scan {
            main: reading.main,
            style: self.style(&self.sample, reading.main),
            groups: if let Plain::Grouped(_) = plain { reading.texts.clone() } else { Vec::new() },
            listed: if let Plain::Listed(columns, _) = plain {
                Some(columns.to_vec())
            } else {
                None
            },
            first_line: if is_written_by_hand { self.first_line } else { 0 },
            skipped: Lines(self.options.skip_lines.clone()),
            markup: if let Kind::Sheet(markup) = &self.kind {
                markup.clone()
            } else {
                Default::default()
            },
            hidden_rows: self.options.hidden_rows,
            skips_absent: self.skips_absent(),
            largest: reading.largest_needed.map(Largest::new),
            lists_left_out: reading.lists_left_out,
            held_until: match plain {
                Plain::Held => u64::MAX,
                _ if is_written_by_hand => self.first_line.saturating_add(SAMPLE_ROWS as u64),
                _ => 0,
            },
            shape: is_written_by_hand
                .then(|| Shape { widths, series: self.series(reading, &tests) }),
            tests,
            memory: self.memory.clone(),
        })
    }

    pub(super) fn skips_absent(&self) -> bool {
        self.options.skip_empty || self.options.skip_nan
    }

    /// The words such as "mean" or "total" that are values of a column here, and no labels.
    fn series(&self, reading: &Reading, tests: &[Test]) -> HashSet<String> {
        let mut counts = HashMap::<_, usize>::new();
        for row in &self.sample {
            for (column, cell) in row.cells().enumerate() {
                if let Some(label) = labels::of(cell.text) {
                    *counts.entry((cell.text, label == Label::Statistic, column)).or_default() += 1;
                }
            }
        }
        let keeps_all = self.options.total_row == Some(Action::Keep);
        counts.retain(|&(_, is_statistic, column), &mut count| {
            let is_a_group = reading.are_measurements && reading.texts.contains(&column);
            keeps_all
                || count > 1
                    && (is_statistic
                        || is_a_group
                        || count >= self.sample.len().min(self.sample.len() / 2 + 2))
        });
        let mut series: HashSet<_> = counts.into_keys().map(|(text, ..)| text.to_owned()).collect();
        let asked_for =
            tests.iter().map(|test| &test.condition).filter(|it| it.relation == Relation::Equal);
        series.extend(asked_for.map(|condition| condition.value.clone()));
        series
    }

    /// Refuses a filter that no row matches, and warns of an exclusion that left nothing out.
    pub(super) fn check_filter(&self, tally: &Tally) -> Outcome<()> {
        if self.origin.log.has_errors() {
            return Ok(());
        }
        for (condition, failure) in self.options.conditions.iter().zip(&tally.first_failures) {
            match failure {
                Some(row) if tally.matched == 0 => {
                    let text = format!(
                        "no row matches the filter; line {} has {}",
                        row.line,
                        row.quoted()
                    );
                    let change = Suggestion::option(Opt::Where).to("change the filter");
                    return Err(Message::error(Code::NoMatch, text).suggest(change).into());
                }
                None if condition.relation == Relation::Unequal && !condition.value.is_empty() => {
                    let text = format!(
                        "no row has {} in column {}, so nothing was left out",
                        quoted(&condition.value),
                        quoted(&condition.column)
                    );
                    self.origin.report(Message::warning(Code::NoEffect, text).about(Opt::Where));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn note_left_out(&self, tally: &Tally) {
        let lines: Vec<_> = tally.first_absent_lines.iter().map(u64::to_string).collect();
        let more = if tally.absent > lines.len() as u64 { ", ..." } else { "" };
        for (count, which) in [
            (tally.absent, &format!("with no number (line {}{more})", lines.join(", "))[..]),
            (tally.hidden, "that the workbook hides"),
            (tally.unmatched, "that the filter leaves out"),
        ] {
            if count > 0 {
                self.origin.note(
                    Code::RowsSkipped,
                    format_args!("skipped {} {which}", counted(count as usize, "row")),
                );
            }
        }
    }
}

fn labels_of(row: &Row, reading: &Reading) -> Vec<String> {
    reading.texts.iter().map(|&column| row.cell(column).text.to_owned()).collect()
}

/// More data has followed the plain rows from `start` on, so they are no totals. They join a run.
fn release_tail(
    entries: &mut Vec<Entry>,
    start: usize,
    reading: &Reading,
    style: &Style,
    take: &mut Take,
) -> Outcome<()> {
    for entry in entries.split_off(start) {
        let run = match entry {
            Entry::Row { row, reason: Held::NearTheEnd } => {
                let number = style.number(row.cell(reading.main).value());
                take(&labels_of(&row, reading), Numbers::from_iter(number))?;
                let data =
                    Sum { value: number.map_or(0.0, |it| it.roughly()), rows: 1, slack: 0.0 };
                Run { data, left_out: Sum::default(), last_line: row.line }
            }
            Entry::Run(run) => run,
            held => {
                entries.push(held);
                continue;
            }
        };
        match entries.last_mut() {
            Some(Entry::Run(last)) => {
                *last = Run {
                    data: last.data + run.data,
                    left_out: last.left_out + run.left_out,
                    ..run
                };
            }
            _ => entries.push(Entry::Run(run)),
        }
    }
    Ok(())
}
