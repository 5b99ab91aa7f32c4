//! Finds the runs of plain rows in a row group, a batch of rows at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use parquet::errors::Result;

use super::chunk::{Chunk, Slice};
use super::facts::{FactFinder, Facts};
use super::figures::{Figure, last_places, sum_of};
use super::file::File;
use super::kind::Kind;
use super::values::Values;
use crate::cli::input::format::label::Label;
use crate::cli::input::format::run::{FEWEST_LINES, Pattern, Run};
use crate::cli::number::{EXACT_IN_A_DOUBLE, Numbers};

/// So few that what is known of them stays in the processor's cache.
const BATCH_ROWS: usize = 1 << 13;

/// The runs among some rows. Rows are counted from 0 through the whole file.
#[derive(Default)]
pub(super) struct Batch {
    /// Each with its first row.
    pub runs: VecDeque<(u64, Run)>,
    /// The row after the last that was looked at.
    pub end: u64,
}

pub(super) struct RowGroupSearch<'a> {
    pattern: &'a Pattern,
    /// Those that are left to search.
    rows: Range<u64>,
    group_start: u64,
    numbers: Chunk,
    kind: Kind,
    are_numbers_text: bool,
    /// Values that take work to read, which are mostly a dictionary, and the figure of each.
    known_values: Option<Arc<Values>>,
    known_figures: Vec<Figure>,
    finder: FactFinder<'a>,
    facts: Facts,
    /// For each group, by its number: its place among those of the open run, if it has one.
    group_places: Vec<Option<u32>>,
}

impl<'a> RowGroupSearch<'a> {
    /// `rows` are within the row group.
    pub fn open(
        file: &File,
        row_group: usize,
        rows: Range<u64>,
        pattern: &'a Pattern,
    ) -> Result<Self> {
        let group_start = file.row_groups[row_group].start;
        let mut numbers = file.chunk(row_group, pattern.column)?;
        numbers.skip((rows.start - group_start) as usize)?;
        Ok(Self {
            pattern,
            rows,
            group_start,
            numbers,
            kind: file.schema.columns[pattern.column].kind,
            are_numbers_text: file.is_text(pattern.column),
            known_values: None,
            known_figures: Vec::new(),
            finder: FactFinder::open(file, row_group, pattern)?,
            facts: Facts::default(),
            group_places: Vec::new(),
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        let Range { start, end } = self.rows;
        if start == end {
            return Ok(None);
        }
        let slice = self.numbers.read((end - start).min(BATCH_ROWS as u64) as usize)?;
        let places = &slice.places[..];
        self.finder.find((start - self.group_start) as usize, places.len(), &mut self.facts)?;
        self.rows.start += places.len() as u64;

        let whole = if self.facts.take_every_row() { whole_run(self.kind, &slice) } else { None };
        let mut runs = match (whole, self.kind, &*slice.values) {
            (Some(run), ..) => VecDeque::from([(start, run)]),
            (None, Kind::Bare, Values::Double(reals)) => self.runs(start, places, |place| {
                reals.get(place).map_or(Figure::Empty, |&real| Figure::of_double(real))
            }),
            (None, Kind::Bare, Values::Int64(integers)) => self.runs(start, places, |place| {
                integers.get(place).map_or(Figure::Empty, |&integer| Figure::of_integer(integer))
            }),
            _ => {
                let figures = self.take_figures(&slice.values);
                let runs = self.runs(start, places, |place| figures[place]);
                self.known_figures = figures;
                runs
            }
        };
        for (_, run) in &mut runs {
            run.has_only_stored_numbers = !self.are_numbers_text;
            if let Values::Double(_) = *slice.values {
                let in_groups = run.groups.iter().map(|(_, numbers)| numbers);
                let all = in_groups.chain([&run.numbers]);
                run.sum.slack = all.map(|numbers| last_places(&numbers.reals)).sum();
            }
        }
        Ok(Some(Batch { runs, end: self.rows.start }))
    }

    /// The figure of each value, and last that of null.
    fn take_figures(&mut self, values: &Arc<Values>) -> Vec<Figure> {
        let mut figures = std::mem::take(&mut self.known_figures);
        if !self.known_values.as_ref().is_some_and(|known| Arc::ptr_eq(known, values)) {
            let mut text = String::new();
            figures.clear();
            for place in 0..=values.len() {
                figures.push(Figure::of(
                    self.kind,
                    values.get(place),
                    self.pattern.mark,
                    &mut text,
                ));
            }
            self.known_values = Some(Arc::clone(values));
        }
        figures
    }

    /// `places` has an entry for each row from `first_row` on, and `figure` reads the value there.
    fn runs(
        &mut self,
        first_row: u64,
        places: &[u32],
        figure: impl Fn(usize) -> Figure,
    ) -> VecDeque<(u64, Run)> {
        let mut runs = VecDeque::new();
        let mut start = 0;
        while start < places.len() {
            let run = self.run_from(start, places, &figure);
            let length = run.lines as usize;
            if run.lines >= FEWEST_LINES {
                runs.push_back((first_row + start as u64, run));
            }
            // The row that ended the run is not plain.
            start += length + 1;
        }
        runs
    }

    /// The run that starts at a row of the batch. It may be empty.
    fn run_from(&mut self, start: usize, places: &[u32], figure: impl Fn(usize) -> Figure) -> Run {
        let Facts { labels, failed, groups } = &self.facts;
        let mut run = Run::default();
        let mut sum = run.sum;
        let mut numbers = Numbers::default();
        let mut grouped: Vec<(u32, Numbers)> = Vec::new();

        let mut row = start;
        while row < places.len() && labels[row] != Label::Doubtful {
            let failed = failed.get(row).copied().unwrap_or(0);
            match figure(places[row] as usize) {
                Figure::Unknown => break,
                _ if failed != 0 => run.failed_conditions |= failed,
                Figure::Empty if self.pattern.skips_empty => run.absences.add((row - start) as u64),
                Figure::Empty => break,
                Figure::Number(number, slack) => {
                    match groups.get(row) {
                        Some(&group) => {
                            numbers_of(group, &mut grouped, &mut self.group_places).push(number)
                        }
                        None => numbers.push(number),
                    }
                    sum.value += number.roughly();
                    sum.slack += slack;
                    sum.rows += 1;
                }
            }
            row += 1;
        }

        run.lines = (row - start) as u64;
        run.sum = sum;
        run.numbers = numbers;
        for (group, numbers) in grouped {
            self.group_places[group as usize] = None;
            run.groups.push((self.finder.labels_of(group), numbers));
        }
        run
    }
}

/// All the rows of a slice as one run, if each has a plain number. This is the usual case, and its
/// loops have no branch, so they take several rows at once.
fn whole_run(kind: Kind, slice: &Slice) -> Option<Run> {
    let mut run = Run::default();
    match (kind, &*slice.values) {
        (Kind::Bare, Values::Double(reals)) => {
            let reals = gathered(reals, &slice.places)?;
            let is_plain = |real: &f64| real.abs() < EXACT_IN_A_DOUBLE as f64;
            if !reals.iter().fold(true, |all, real| all & is_plain(real)) {
                return None;
            }
            run.sum.value = sum_of(&reals, |real| real);
            run.numbers.reals = reals;
        }
        (Kind::Bare, Values::Int64(integers)) => {
            run.numbers.integers = gathered(integers, &slice.places)?;
            run.sum.value = sum_of(&run.numbers.integers, |integer| integer as f64);
        }
        _ => return None,
    }
    run.lines = slice.places.len() as u64;
    run.sum.rows = run.lines;
    Some(run)
}

/// The values at these places, unless one is null.
fn gathered<T: Copy>(values: &[T], places: &[u32]) -> Option<Vec<T>> {
    let has_null = places.iter().fold(false, |any, &place| any | (place >= values.len() as u32));
    (!has_null).then(|| places.iter().map(|&place| values[place as usize]).collect())
}

/// `grouped` has each group of a run with its numbers, and `places` says where.
#[inline(always)]
fn numbers_of<'a>(
    group: u32,
    grouped: &'a mut Vec<(u32, Numbers)>,
    places: &mut Vec<Option<u32>>,
) -> &'a mut Numbers {
    if places.len() <= group as usize {
        places.resize(group as usize + 1, None);
    }
    let place = *places[group as usize].get_or_insert_with(|| {
        grouped.push((group, Numbers::default()));
        grouped.len() as u32 - 1
    });
    &mut grouped[place as usize].1
}
