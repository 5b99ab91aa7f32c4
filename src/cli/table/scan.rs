//! The work on one batch, which any thread can do: filter the rows, parse their numbers, group them.
//!
//! A row that is plainly data gives just its number. Any other is held whole for the judge. So the
//! tests here only propose: holding a row needlessly costs time, and never changes the answer.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use foldhash::fast::RandomState;

use super::filter::{Test, Verdict};
use super::largest::Largest;
use super::listing::Listing;
use super::open::too_wide;
use crate::cli::detect::sums::Sum;
use crate::cli::detect::{Cell, Row, Style, labels, trim, trim_bytes};
use crate::cli::format::{Array, Batch, MAX_COLUMNS, Markup, Memory, Record, Stored, Value};
use crate::cli::message::Outcome;
use crate::cli::number::{Number, Numbers};
use crate::cli::options::{Action, Lines};
use crate::machine::vectorised;

/// This many rows at the end of a batch are held, in case the table ends there with its totals.
const TAIL_ROWS: usize = 16;

/// A note lists the lines of this many rows.
const LISTED_LINES: usize = 8;

pub(super) struct Scan {
    /// The column of the numbers.
    pub main: usize,
    pub style: Style,
    pub tests: Vec<Test>,
    /// The columns that sort the numbers into groups.
    pub groups: Vec<usize>,
    /// If there are any, plain rows are listed in order with these cells, and are not grouped.
    pub listed: Option<Vec<usize>>,
    pub first_line: u64,
    pub skipped: Lines,
    pub markup: Markup,
    pub hidden_rows: Option<Action>,
    pub skips_absent: bool,
    pub largest: Option<Largest>,
    pub lists_left_out: bool,
    /// Every row above this line is held.
    pub held_until: u64,
    /// What a plain row is like. There is none where every row with a number is data.
    pub shape: Option<Shape>,
    pub memory: Memory,
}

pub(super) struct Shape {
    /// How many fields a row may have.
    pub widths: RangeInclusive<usize>,
    /// Labels such as "mean" that name a series here.
    pub series: HashSet<String>,
}

/// The rows of a table in order: those that are held, and between them runs of those that are not.
pub(super) enum Entry {
    Row { row: Row, reason: Held },
    Run(Run),
}

/// Why a row is held.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Held {
    InDoubt,
    /// It is plain, and above [`Scan::held_until`].
    OnRequest,
    /// It is plain, and near the end of its batch. It is let go when the next batch comes.
    NearTheEnd,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Run {
    pub data: Sum,
    /// The rows that an option leaves out. A total may well include them.
    pub left_out: Sum,
    pub last_line: u64,
}

/// Counts of the rows, for the notes.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub matched: u64,
    pub unmatched: u64,
    /// For each condition, the first row that failed it.
    pub first_failures: Vec<Option<Row>>,
    pub hidden: u64,
    /// Those that matched, and are below the largest numbers that were wanted.
    pub too_small: usize,
    pub absent: u64,
    pub first_absent_lines: Vec<u64>,
    /// The line, the cells and the reason of each row that is not counted, if they were asked for.
    pub left_out: Vec<(u64, String, &'static str)>,
}

impl Tally {
    pub fn add_absent(&mut self, line: u64) {
        self.absent += 1;
        if self.first_absent_lines.len() < LISTED_LINES {
            self.first_absent_lines.push(line);
        }
    }

    pub fn list(&mut self, row: &Row, reason: &'static str) {
        self.left_out.push((
            row.line,
            row.filled().map(|cell| cell.text).collect::<Vec<_>>().join(", "),
            reason,
        ));
    }

    pub fn add(&mut self, other: Self) {
        self.left_out.extend(other.left_out);
        self.matched += other.matched;
        self.unmatched += other.unmatched;
        self.first_failures.resize(other.first_failures.len(), None);
        for (first, later) in self.first_failures.iter_mut().zip(other.first_failures) {
            *first = first.take().or(later);
        }
        self.hidden += other.hidden;
        self.too_small += other.too_small;
        self.absent += other.absent;
        self.first_absent_lines.extend(other.first_absent_lines);
        self.first_absent_lines.truncate(LISTED_LINES);
    }
}

/// What one batch comes to.
#[derive(Default)]
pub(super) struct Part {
    pub entries: Vec<Entry>,
    /// Each group's labels and numbers, in order of first appearance, held rows included.
    pub groups: Vec<(Vec<String>, Numbers)>,
    pub listing: Listing,
    pub tally: Tally,
    /// Whether it reaches the line from which all are skipped.
    pub is_last: bool,
}

/// What is remembered within a batch, so that each distinct text is looked at once.
#[derive(Default)]
struct Seen<'a> {
    labels: HashMap<&'a [u8], bool, RandomState>,
    /// From the cells of a group to its place in the part, or to nothing if one is not plain.
    groups: HashMap<Vec<u8>, Option<usize>, RandomState>,
    key: Vec<u8>,
}

impl Scan {
    pub fn part(&self, batch: &Batch) -> Outcome<Part> {
        self.memory.check_cancelled()?;
        let mut part = Part::default();
        part.tally.first_failures.resize(self.tests.len(), None);
        if let Some(numbers) = self.whole_array(batch) {
            part.tally.matched = batch.rows() as u64;
            part.tally.too_small = batch.rows() - numbers.len();
            part.groups.push((Vec::new(), numbers));
            return Ok(part);
        }
        if self.groups.is_empty() {
            part.groups.push(Default::default());
        }
        let filters =
            !self.tests.is_empty() || !self.skipped.0.is_empty() || !self.markup.rows.is_empty();
        if filters || self.listed.is_some() {
            vectorised(
                #[inline(always)]
                || self.add_rows::<true>(batch, part),
            )
        } else {
            vectorised(
                #[inline(always)]
                || self.add_rows::<false>(batch, part),
            )
        }
    }

    /// The constant lets the compiler drop the steps for filters and lists.
    #[inline(always)]
    fn add_rows<const IS_GENERAL: bool>(&self, batch: &Batch, mut part: Part) -> Outcome<Part> {
        let mut rows = batch.rows();
        if let Some(end) = self.skipped.all_from() {
            rows = (0..rows).take_while(|&index| batch.row(index).line() < end).count();
            part.is_last = rows < batch.rows();
        }
        let tail = if self.shape.is_some() { rows.saturating_sub(TAIL_ROWS) } else { rows };
        let has_gaps = !batch.has_a_row_on_each_line();
        let has_words = self.shape.is_some() && has_words_to_check(batch);
        let mut run = Run::default();
        if !IS_GENERAL && self.groups.is_empty() && !has_gaps && !has_words {
            (run, part.groups[0].1) = self.leading_run(batch, tail);
        }
        let mut matched = run.data.rows;
        let mut seen = Seen::default();
        if self.held_until == u64::MAX {
            part.entries.reserve(rows);
        }

        // In a loop of their own, the processor works on several numbers at once.
        let rest = matched as usize..rows;
        let mut numbers = Vec::with_capacity(rest.len());
        for index in rest.clone() {
            numbers.push(self.style.simple_number(batch.row(index).value(self.main)));
        }
        for (index, mut number) in rest.zip(numbers) {
            let record = batch.row(index);
            let line = record.line();
            if line < self.first_line {
                continue;
            }
            if number.is_none() {
                number = self.style.number(record.value(self.main));
            }
            if number.is_none() && self.shape.is_some() && is_blank(record) {
                continue;
            }
            let selection =
                if IS_GENERAL { self.select(record, &mut part.tally) } else { Some(true) };
            let Some(is_sure) = selection else {
                if self.lists_left_out {
                    part.tally.list(&hold(record)?, self.why_left_out(record));
                }
                run.left_out = run.left_out + rough(number);
                run.last_line = line;
                continue;
            };
            matched += 1;

            let group = if self.groups.is_empty() {
                Some(0)
            } else {
                self.group_of(record, &mut seen, &mut part.groups)
            };
            let may_span_lines =
                index + 1 == rows || has_gaps && batch.row(index + 1).line() > line + 1;
            let is_plain = is_sure
                && self.has_plain_shape(record, may_span_lines)
                && !(has_words && self.has_comment_or_label(record, &mut seen));
            let may_go = is_plain && line >= self.held_until;
            let mut take = |number, group: usize| match &self.listed {
                Some(columns) if IS_GENERAL => part.listing.push(record, number, columns),
                _ => {
                    part.groups[group].1.push(number);
                    true
                }
            };
            match (number, group) {
                (Some(number), Some(group)) if may_go && index < tail && take(number, group) => {
                    run.data = run.data + rough(Some(number));
                    run.last_line = line;
                }
                (None, _)
                    if may_go
                        && self.skips_absent
                        && self.listed.is_none()
                        && is_absent(record.value(self.main)) =>
                {
                    part.tally.add_absent(line);
                    run.last_line = line;
                }
                _ => {
                    if run.last_line > 0 {
                        part.entries.push(Entry::Run(std::mem::take(&mut run)));
                    }
                    let reason = match number.and(group) {
                        Some(_) if may_go => Held::NearTheEnd,
                        Some(_) if is_plain && self.shape.is_some() => Held::OnRequest,
                        _ => Held::InDoubt,
                    };
                    part.entries.push(Entry::Row { row: hold(record)?, reason });
                }
            }
        }
        if run.last_line > 0 {
            part.entries.push(Entry::Run(run));
        }
        let held = part.entries.iter().map(|entry| match entry {
            Entry::Row { row, reason } if *reason != Held::NearTheEnd => row.bytes(),
            _ => 0,
        });
        self.memory.charge(part.listing.bytes() + held.sum::<u64>())?;
        part.tally.matched += matched;
        Ok(part)
    }

    /// The plain rows with which a batch starts, if it has no words to check. In a log that is
    /// nearly all of them.
    #[inline(always)]
    fn leading_run(&self, batch: &Batch, max_rows: usize) -> (Run, Numbers) {
        let mut numbers = Numbers::default();
        if max_rows == 0 || batch.row(0).line() < self.held_until {
            return (Run::default(), numbers);
        }
        match self.style.number(batch.row(0).value(self.main)) {
            Some(Number::Integer(_)) => numbers.integers.reserve(max_rows),
            _ => numbers.reals.reserve(max_rows),
        }
        let mut data = Sum::default();
        for index in 0..max_rows {
            let record = batch.row(index);
            let number = self.style.simple_number(record.value(self.main));
            let Some(number) = number.filter(|_| self.has_plain_shape(record, false)) else {
                break;
            };
            numbers.push(number);
            data = data + rough(Some(number));
        }
        let last_line = numbers.len().checked_sub(1).map_or(0, |last| batch.row(last).line());
        (Run { data, left_out: Sum::default(), last_line }, numbers)
    }

    /// A column of binary numbers needs no look at its rows, if nothing filters or groups them.
    fn whole_array(&self, batch: &Batch) -> Option<Numbers> {
        let takes_all = self.tests.is_empty()
            && self.groups.is_empty()
            && self.listed.is_none()
            && self.skipped.0.is_empty();
        let mut numbers = Numbers::default();
        match batch.array(self.main).filter(|_| takes_all && self.held_until == 0)? {
            Array::Integers(integers) => {
                numbers.integers = self.values_to_keep(integers, |it| it as f64)?
            }
            Array::Reals(reals) => numbers.reals = self.values_to_keep(reals, |it| it)?,
        }
        Some(numbers)
    }

    /// Nothing if any is NaN.
    fn values_to_keep<T: Copy>(&self, values: &[T], as_real: impl Fn(T) -> f64) -> Option<Vec<T>> {
        if let Some(largest) = &self.largest {
            return largest.select(values, as_real);
        }
        let has_nan = values.iter().fold(false, |has_nan, &it| has_nan | as_real(it).is_nan());
        (!has_nan).then(|| values.to_vec())
    }

    /// Nothing if the options leave the row out, and else whether they surely keep it.
    #[inline(always)]
    fn select(&self, record: Record, tally: &mut Tally) -> Option<bool> {
        if self.skipped.contains(record.line()) {
            return None;
        }
        let mut is_sure = true;
        let mut has_failed = false;
        for (test, first_failure) in self.tests.iter().zip(&mut tally.first_failures) {
            let verdict = match test.apply_quickly(record.value(test.column)) {
                Some(verdict) => verdict,
                None => test.apply(record.value(test.column)),
            };
            match verdict {
                Verdict::Met => {}
                Verdict::Failed => {
                    has_failed = true;
                    first_failure.get_or_insert_with(|| Row::of(record));
                }
                Verdict::OtherCase | Verdict::Incomparable(_) => is_sure = false,
            }
        }
        if has_failed {
            tally.unmatched += 1;
            return None;
        }
        if !self.markup.rows.is_empty() && self.markup.has_line(record.line()) {
            if self.hidden_rows == Some(Action::Skip) {
                tally.matched += 1;
                tally.hidden += 1;
                return None;
            }
            is_sure &= self.hidden_rows.is_some();
        }
        Some(is_sure)
    }

    fn why_left_out(&self, record: Record) -> &'static str {
        let fails = |test: &Test| test.apply(record.value(test.column)) == Verdict::Failed;
        if self.skipped.contains(record.line()) {
            "left out on request"
        } else if self.tests.iter().any(fails) {
            "does not match the filter"
        } else {
            "hidden in the workbook"
        }
    }

    /// Whether the row has the usual width, and no stray quote.
    #[inline(always)]
    fn has_plain_shape(&self, record: Record, may_span_lines: bool) -> bool {
        let Some(shape) = &self.shape else { return true };
        shape.widths.contains(&record.width())
            && !(may_span_lines && Row::of(record).cells().any(holds_rows))
    }

    #[inline(always)]
    fn has_comment_or_label<'a>(&self, record: Record<'a>, seen: &mut Seen<'a>) -> bool {
        let Some(shape) = &self.shape else { return false };
        if record.texts().next().is_some_and(|text| trim_bytes(text).starts_with(b"#")) {
            return true;
        }
        for (column, text) in record.texts().enumerate() {
            if column != self.main && labels::may_be_label(text) && shape.is_label(text, seen) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn group_of(
        &self,
        record: Record,
        seen: &mut Seen,
        groups: &mut Vec<(Vec<String>, Numbers)>,
    ) -> Option<usize> {
        let key = match (self.groups.len(), self.groups.first().map(|&first| record.value(first))) {
            (1, Some(Value::Written(text, Stored::Text))) => text,
            _ => {
                write_key(record, &self.groups, &mut seen.key);
                &seen.key
            }
        };
        if let Some(&place) = seen.groups.get(key) {
            return place;
        }
        let key = key.to_vec();
        let place = self.add_group(record, groups);
        seen.groups.insert(key, place);
        place
    }

    #[cold]
    fn add_group(&self, record: Record, groups: &mut Vec<(Vec<String>, Numbers)>) -> Option<usize> {
        let cells = Row::new(0, self.groups.iter().map(|&column| record.value(column)));
        let is_plain = cells.is_readable();
        let place = is_plain.then_some(groups.len());
        if is_plain {
            groups.push((
                cells.cells().map(|cell| cell.text.to_owned()).collect(),
                Numbers::default(),
            ));
        }
        place
    }
}

impl Shape {
    #[inline(never)]
    fn is_label<'a>(&self, text: &'a [u8], seen: &mut Seen<'a>) -> bool {
        *seen.labels.entry(text).or_insert_with(|| {
            let text = String::from_utf8_lossy(text);
            labels::of(trim(&text)).is_some() && !self.series.contains(trim(&text))
        })
    }
}

/// False only if no row has a comment or a label. One loop over the batch is quicker than one a row.
#[inline(always)]
fn has_words_to_check(batch: &Batch) -> bool {
    for text in batch.texts() {
        if labels::may_be_label(text) {
            return true;
        }
    }
    batch.contains(b'#')
}

#[cold]
fn hold(record: Record) -> Outcome<Row> {
    if record.width() > MAX_COLUMNS { Err(too_wide(record.line())) } else { Ok(Row::of(record)) }
}

/// Each value follows a byte that is no part of any UTF-8, and says what kind it is.
fn write_key(record: Record, columns: &[usize], key: &mut Vec<u8>) {
    key.clear();
    for &column in columns {
        match record.value(column) {
            Value::Written(text, stored) => key.extend([0xff, stored as u8].iter().chain(text)),
            Value::Integer(integer) => key.extend([0xfe].into_iter().chain(integer.to_le_bytes())),
            Value::Real(real) => key.extend([0xfd].into_iter().chain(real.to_le_bytes())),
        }
    }
}

#[inline(always)]
fn rough(number: Option<Number>) -> Sum {
    number.map_or(Sum::default(), |number| Sum { value: number.roughly(), rows: 1, slack: 0.0 })
}

fn is_absent(value: Value) -> bool {
    match value {
        Value::Written(text, stored) => {
            str::from_utf8(text).is_ok_and(|text| Cell::new(trim(text), stored).is_absent())
        }
        Value::Real(real) => real.is_nan(),
        Value::Integer(_) => false,
    }
}

#[cold]
fn is_blank(record: Record) -> bool {
    (0..record.width()).all(|column| match record.value(column) {
        Value::Written(text, Stored::Text) => {
            str::from_utf8(text).is_ok_and(|it| trim(it).is_empty())
        }
        _ => false,
    })
}

/// Whether a line of a cell, other than its last, has a number after a delimiter.
pub(super) fn holds_rows(cell: Cell) -> bool {
    let lines = cell.text.lines().rev().skip(1);
    let mut fields = lines.flat_map(|line| line.split([',', ';', '\t', '|']).skip(1));
    fields.any(|field| Cell::new(field.trim(), Stored::Text).is_number())
}
