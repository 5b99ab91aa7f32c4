//! What the columns beside the numbers say of each row of a row group: whether it is surely data,
//! which conditions it fails, and which group it is in. No other column is read.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use parquet::errors::Result;

use super::answers::Answers;
use super::file::File;
use super::kind::Kind;
use super::values::Value;
use crate::cli::input::condition::PlainTest;
use crate::cli::input::format::Pattern;
use crate::cli::input::format::label::Label;
use crate::cli::input::row::Row;
use crate::cli::number::EXACT_IN_A_DOUBLE;

/// An entry for each row of a batch.
#[derive(Default)]
pub(super) struct Facts {
    /// The careful reader has to take those that are [`Label::Doubtful`], for whatever cause.
    pub labels: Vec<Label>,
    /// A bit for each condition that the row fails. Empty if there are no conditions.
    pub failed: Vec<u64>,
    /// See [`FactFinder::labels_of`]. Empty if there are no groups.
    pub groups: Vec<u32>,
}

impl Facts {
    /// Whether no row is in doubt, and there are neither conditions nor groups.
    pub fn take_every_row(&self) -> bool {
        let has_doubt =
            self.labels.iter().fold(false, |any, &label| any | (label == Label::Doubtful));
        !has_doubt && self.failed.is_empty() && self.groups.is_empty()
    }
}

pub(super) struct FactFinder<'a> {
    texts: Vec<Answers<Label>>,
    conditions: Vec<ConditionColumn<'a>>,
    groups: Vec<GroupColumn>,
    /// Where several columns group the rows: the number of a label in each.
    combinations: IndexSet<Vec<u32>, RandomState>,
    cells: CellWriter,
}

struct ConditionColumn<'a> {
    test: &'a PlainTest,
    kind: Kind,
    is_met: Answers<Option<bool>>,
}

struct GroupColumn {
    kind: Kind,
    labels: IndexSet<String, RandomState>,
    numbers: Answers<u32>,
}

impl<'a> FactFinder<'a> {
    pub fn open(file: &File, row_group: usize, pattern: &'a Pattern) -> Result<Self> {
        let kind_of = |column: usize| file.schema.columns[column].kind;
        let mut texts = Vec::new();
        for column in (0..file.schema.columns.len()).filter(|&column| file.is_text(column)) {
            texts.push(Answers::new(file.chunk(row_group, column)?));
        }
        let mut conditions = Vec::new();
        for test in &pattern.conditions {
            let is_met = Answers::new(file.chunk(row_group, test.column)?);
            conditions.push(ConditionColumn { test, kind: kind_of(test.column), is_met });
        }
        let mut groups = Vec::new();
        for &column in &pattern.groups {
            let numbers = Answers::new(file.chunk(row_group, column)?);
            groups.push(GroupColumn {
                kind: kind_of(column),
                labels: IndexSet::default(),
                numbers,
            });
        }
        let cells = CellWriter::default();
        Ok(Self { texts, conditions, groups, combinations: IndexSet::default(), cells })
    }

    /// Overwrites `facts` with those of so many rows from `start`.
    pub fn find(&mut self, start: usize, rows: usize, facts: &mut Facts) -> Result<()> {
        self.find_labels(start, rows, &mut facts.labels)?;
        self.apply_conditions(start, rows, facts)?;
        self.find_groups(start, rows, &mut facts.groups)
    }

    /// The labels of a group, by its number in [`Facts::groups`].
    pub fn labels_of(&self, group: u32) -> Vec<String> {
        let alone = [group];
        let numbers =
            if self.groups.len() == 1 { &alone[..] } else { &self.combinations[group as usize] };
        let columns = self.groups.iter().zip(numbers);
        columns.map(|(column, &number)| column.labels[number as usize].clone()).collect()
    }

    /// A column of text is decoded only if those before it leave some row unsettled.
    fn find_labels(&mut self, start: usize, rows: usize, labels: &mut Vec<Label>) -> Result<()> {
        labels.clear();
        labels.resize(rows, Label::Unsettled);
        for column in &mut self.texts {
            let answers = column.for_rows(start, rows, |value| match value {
                Value::Bytes(text) => Label::of(text),
                _ => Label::Unsettled,
            })?;
            let mut is_any_unsettled = false;
            for (label, &answer) in labels.iter_mut().zip(answers) {
                *label = if *label == Label::Unsettled { answer } else { *label };
                is_any_unsettled |= *label == Label::Unsettled;
            }
            if !is_any_unsettled {
                break;
            }
        }
        Ok(())
    }

    fn apply_conditions(&mut self, start: usize, rows: usize, facts: &mut Facts) -> Result<()> {
        facts.failed.clear();
        for (place, ConditionColumn { test, kind, is_met }) in
            self.conditions.iter_mut().enumerate()
        {
            let answers = is_met.for_rows(start, rows, |value| {
                let as_number = exact_real(*kind, value).and_then(|real| test.is_met_by_real(real));
                as_number.or_else(|| test.is_met_by_exact(self.cells.text(*kind, value).as_bytes()))
            })?;
            facts.failed.resize(rows, 0);
            for (failed, &answer) in facts.failed.iter_mut().zip(answers) {
                *failed |= u64::from(answer == Some(false)) << place;
            }
            for (label, answer) in facts.labels.iter_mut().zip(answers) {
                *label = if answer.is_none() { Label::Doubtful } else { *label };
            }
        }
        Ok(())
    }

    fn find_groups(&mut self, start: usize, rows: usize, groups: &mut Vec<u32>) -> Result<()> {
        let mut columns = Vec::new();
        for GroupColumn { kind, labels, numbers } in &mut self.groups {
            columns.push(numbers.for_rows(start, rows, |value| {
                let label = self.cells.text(*kind, value);
                let known = labels.get_index_of(label);
                known.unwrap_or_else(|| labels.insert_full(label.to_owned()).0) as u32
            })?);
        }

        groups.clear();
        match columns[..] {
            [] => {}
            [only] => groups.extend(only),
            _ => {
                let mut key = Vec::new();
                for row in 0..rows {
                    key.clear();
                    key.extend(columns.iter().map(|numbers| numbers[row]));
                    let known = self.combinations.get_index_of(&key);
                    let number =
                        known.unwrap_or_else(|| self.combinations.insert_full(key.clone()).0);
                    groups.push(number as u32);
                }
            }
        }
        Ok(())
    }
}

/// A double that is in the same order, among short decimals, as the cell of this value.
#[inline]
fn exact_real(kind: Kind, value: Value) -> Option<f64> {
    match (kind, value) {
        (Kind::Bare, Value::Int32(integer)) => Some(integer.into()),
        (Kind::Bare, Value::Int64(integer)) if integer.unsigned_abs() < EXACT_IN_A_DOUBLE => {
            Some(integer as f64)
        }
        // The careful reader's decimals hold neither the very large nor the very small.
        (Kind::Bare, Value::Double(real)) if real == 0.0 || (1e-9..1e15).contains(&real.abs()) => {
            Some(real)
        }
        _ => None,
    }
}

/// Writes a value just as the careful reader has it in a row.
#[derive(Default)]
struct CellWriter {
    text: String,
    row: Row,
}

impl CellWriter {
    fn text(&mut self, kind: Kind, value: Value) -> &str {
        let stored = kind.write(value, &mut self.text);
        self.row.clear();
        self.row.push(&self.text, stored);
        self.row.cell(0).text
    }
}
