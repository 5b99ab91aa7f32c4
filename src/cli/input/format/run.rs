//! Runs of plain rows, which any format may find on other threads.
//!
//! A plain row reads the same in any context: it is surely data, and its number is written in bare
//! digits. Every other row is left to the careful reader.

use std::collections::VecDeque;
use std::ops::Range;

use indexmap::IndexMap;

use crate::cli::input::condition::PlainTest;
use crate::cli::input::guess::summaries::Sum;
use crate::cli::input::selection::Absences;
use crate::cli::number::{Number, Numbers};
use crate::cli::options::Mark;

/// A shorter run takes more memory than its rows, and is left to the careful reader.
pub(super) const FEWEST_LINES: u64 = 16;

/// Stands between the labels of a row's groups in their key. It is no part of any UTF-8.
const LABEL_END: u8 = 0xff;

/// What the head of a table has shown that its rows are like.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    /// How many cells a row has.
    pub cells: usize,
    /// The column of the numbers.
    pub column: usize,
    pub mark: Mark,
    /// The columns of words. A row that fills none of them has no name, and is not plain.
    pub name_columns: Vec<usize>,
    /// The columns before the number that hold only ids and dates. Words there are not plain.
    pub digit_columns: Vec<usize>,
    /// At most 64.
    pub conditions: Vec<PlainTest>,
    /// The columns that sort the numbers into groups.
    pub groups: Vec<usize>,
    /// Whether a row with an empty cell for its number is left out, and so may be plain.
    pub skips_empty: bool,
}

/// Plain rows that follow each other.
#[derive(Debug, Default)]
pub(crate) struct Run {
    /// Where they are in their block.
    pub(super) bytes: Range<usize>,
    pub lines: u64,
    /// Of the rows that met the conditions, unless they are in groups.
    pub numbers: Numbers,
    /// The labels of each group with its numbers, in order of first appearance.
    pub groups: Vec<(Vec<String>, Numbers)>,
    pub sum: Sum,
    /// The rows that met the conditions and have no number. Their lines count from 0.
    pub absences: Absences,
    /// A bit for each condition that some row failed. The lowest is for the first.
    pub failed_conditions: u64,
    /// Whether the file itself says that these are numbers, so that no decimal mark bears on them.
    pub(super) has_only_stored_numbers: bool,
}

impl Run {
    /// Whether some number may have been read by the pattern's decimal mark.
    pub fn relies_on_mark(&self) -> bool {
        let has_reals = !self.numbers.reals.is_empty()
            || self.groups.iter().any(|(_, numbers)| !numbers.reals.is_empty());
        has_reals && !self.has_only_stored_numbers
    }

    /// How many rows met the conditions.
    pub fn selected(&self) -> u64 {
        self.sum.rows + self.absences.count
    }
}

/// A run that is still growing.
#[derive(Default)]
pub(super) struct OpenRun {
    run: Run,
    groups: IndexMap<Vec<u8>, Numbers, foldhash::fast::RandomState>,
    /// Where the key of a row in several groups is put together.
    key: Vec<u8>,
    are_labels_exact: bool,
}

impl OpenRun {
    /// For a format that gives each label just as the careful reader has it, also beyond ASCII.
    pub fn with_exact_labels() -> Self {
        Self { are_labels_exact: true, ..Self::default() }
    }

    /// Adds a row that is surely data. `number` comes with the value of its last decimal place, and
    /// is absent for an empty cell. `cell` gives the text in a column, less its padding. Returns
    /// false, with nothing added, if the row needs the careful reader after all.
    #[inline(always)]
    pub fn add<'a>(
        &mut self,
        pattern: &Pattern,
        number: Option<(Number, f64)>,
        cell: impl Fn(usize) -> &'a [u8],
    ) -> bool {
        let mut failed = 0;
        for (place, test) in pattern.conditions.iter().enumerate() {
            let Some(is_met) = test.is_met_by(cell(test.column)) else { return false };
            failed |= u64::from(!is_met) << place;
        }
        self.add_tested(pattern, failed, number, cell)
    }

    /// Likewise, once the conditions have been applied. `failed` has a bit for each that was not met,
    /// and `cell` is asked only for the columns of the groups.
    #[inline(always)]
    pub fn add_tested<'a>(
        &mut self,
        pattern: &Pattern,
        failed: u64,
        number: Option<(Number, f64)>,
        cell: impl Fn(usize) -> &'a [u8],
    ) -> bool {
        if failed != 0 {
            self.run.failed_conditions |= failed;
        } else if let Some((number, slack)) = number {
            let Some(numbers) = self.numbers_of_group(&pattern.groups, cell) else { return false };
            numbers.push(number);
            self.run.sum = self.run.sum + Sum { value: number.roughly(), rows: 1, slack };
        } else if pattern.skips_empty {
            self.run.absences.add(self.run.lines);
        } else {
            return false;
        }
        self.run.lines += 1;
        true
    }

    /// Gives nothing for a label beyond ASCII, if it has yet to be decoded and trimmed.
    #[inline(always)]
    fn numbers_of_group<'a>(
        &mut self,
        columns: &[usize],
        cell: impl Fn(usize) -> &'a [u8],
    ) -> Option<&mut Numbers> {
        let key = match *columns {
            [] => return Some(&mut self.run.numbers),
            [only] => cell(only),
            [first, ref others @ ..] => {
                self.key.clear();
                self.key.extend(cell(first));
                for &column in others {
                    self.key.push(LABEL_END);
                    self.key.extend(cell(column));
                }
                &self.key
            }
        };
        if let Some(place) = self.groups.get_index_of(key) {
            return Some(&mut self.groups[place]);
        }
        if !self.are_labels_exact && !columns.iter().all(|&column| cell(column).is_ascii()) {
            return None;
        }
        Some(self.groups.entry(key.to_vec()).or_default())
    }

    /// Adds the run, which spans `bytes`, to `runs` unless it is short. Then starts afresh.
    #[inline(always)]
    pub fn close(&mut self, bytes: Range<usize>, runs: &mut VecDeque<Run>) {
        if self.run.lines == 0 {
            return;
        }
        let mut run = std::mem::take(&mut self.run);
        if run.lines < FEWEST_LINES {
            self.groups.clear();
            return;
        }
        run.bytes = bytes;
        for (key, numbers) in self.groups.drain(..) {
            let labels = key.split(|&byte| byte == LABEL_END).map(String::from_utf8_lossy);
            run.groups.push((labels.map(String::from).collect(), numbers));
        }
        runs.push_back(run);
    }
}
