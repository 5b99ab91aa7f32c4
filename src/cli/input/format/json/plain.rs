//! Finds the runs of plain rows in a block of JSON lines.
//!
//! Here a plain row is a valid object that fills its line, repeats no key, has no label like a
//! total's, and has bare digits for its number.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::keys::{Cells, Keys};
use super::scan::Scanner;
use crate::cli::input::format::digits;
use crate::cli::input::format::label::Label;
use crate::cli::input::format::look_ahead::RunFinder;
use crate::cli::input::format::plain::BlockWithRuns;
use crate::cli::input::format::run::{OpenRun, Pattern};
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number};

#[derive(Clone)]
pub(super) struct PlainObjects {
    pub keys: Keys,
    pub pattern: Pattern,
}

impl RunFinder for PlainObjects {
    fn find_runs(&self, block: &mut BlockWithRuns, from: usize) {
        // A total would stand in the last block.
        if block.is_last {
            return;
        }
        let mut search = LineSearch {
            keys: &self.keys,
            pattern: &self.pattern,
            json: Scanner { text: &block.bytes },
            cells: Cells::default(),
            group_labels: vec![Cow::default(); self.pattern.cells],
            has_escapes: memchr(b'\\', &block.bytes).is_some(),
            open: OpenRun::with_exact_labels(),
            has_numbers_in_strings: false,
        };
        let mut runs = VecDeque::new();
        let mut run_start = from;
        let mut start = from;
        for line_feed in memchr_iter(b'\n', &block.bytes[from..]) {
            let end = from + line_feed;
            if search.add_if_plain(start..end).is_none() {
                search.open.close(run_start..start, &mut runs);
                run_start = end + 1;
            }
            start = end + 1;
        }
        search.open.close(run_start..start, &mut runs);

        for run in &mut runs {
            run.has_only_stored_numbers = !search.has_numbers_in_strings;
        }
        block.runs = runs;
    }
}

struct LineSearch<'a> {
    keys: &'a Keys,
    pattern: &'a Pattern,
    /// The whole block, so that the scanner can read 16 bytes at once up to the end of a line.
    json: Scanner<'a>,
    /// Those of the current line.
    cells: Cells,
    /// The text of each column that groups the rows, in that column's place.
    group_labels: Vec<Cow<'a, [u8]>>,
    /// Whether the block has a backslash anywhere. Most have none, and then no string is searched.
    has_escapes: bool,
    open: OpenRun,
    has_numbers_in_strings: bool,
}

impl<'a> LineSearch<'a> {
    /// Gives nothing, and adds nothing, if the line needs the careful reader.
    #[inline(always)]
    fn add_if_plain(&mut self, line: Range<usize>) -> Option<()> {
        let json = self.json;
        let start = json.after_spaces(line.start);
        if start >= line.end {
            return None;
        }
        let end = self.keys.locate(json, start, &mut self.cells)?;
        let fills_line = end <= line.end && json.after_spaces(end) > line.end;
        if !fills_line || !self.cells.repeated.is_empty() || !self.has_plain_label() {
            return None;
        }

        let number = self.number()?;
        let failed = self.failed_conditions()?;
        for &column in &self.pattern.groups {
            self.group_labels[column] = self.exact_text(column)?;
        }
        let label = |column: usize| &*self.group_labels[column];
        self.open.add_tested(self.pattern, failed, number, label).then_some(())
    }

    #[inline(always)]
    fn has_plain_label(&self) -> bool {
        for (column, range) in self.cells.ranges.iter().enumerate() {
            let value = &self.json.text[range.clone()];
            let label = match value.first() {
                Some(b'"') => Label::of(&self.text(column)),
                // These are words to the careful reader, and no summary's label has a digit.
                Some(b'{' | b'[') if value.iter().any(u8::is_ascii_digit) => Label::Plain,
                Some(b'{' | b'[') => Label::of(value),
                _ => Label::Unsettled,
            };
            if label != Label::Unsettled {
                return label == Label::Plain;
            }
        }
        true
    }

    /// The number and the value of its last place. The inner option is empty where the cell is.
    #[inline(always)]
    fn number(&mut self) -> Option<Option<(Number, f64)>> {
        let range = self.cells.ranges[self.pattern.column].clone();
        match self.json.text[range.clone()] {
            [] | [b'n', ..] | [b'"', b'"'] => Some(None),
            [b'"', ..] => {
                self.has_numbers_in_strings = true;
                let mark = self.pattern.mark.symbol() as u8;
                digits::read(self.json.text, range.start + 1..range.end - 1, mark).map(Some)
            }
            _ => digits::read(self.json.text, range, b'.').map(Some),
        }
    }

    /// A bit for each condition that the row fails.
    #[inline(always)]
    fn failed_conditions(&self) -> Option<u64> {
        let mut failed = 0;
        for (place, test) in self.pattern.conditions.iter().enumerate() {
            let is_met = test
                .is_met_by_exact(&self.exact_text(test.column)?)
                .or_else(|| test.is_met_by_real(self.stored_real(test.column)?));
            failed |= u64::from(!is_met?) << place;
        }
        Some(failed)
    }

    /// The double of a JSON number, if it has so few digits that the double stands for it alone.
    #[inline(always)]
    fn stored_real(&self, column: usize) -> Option<f64> {
        let range = self.cells.ranges[column].clone();
        if range.is_empty() {
            return None;
        }
        match digits::read(self.json.text, range.clone(), b'.')?.0 {
            Number::Integer(whole) => {
                (whole.unsigned_abs() < EXACT_IN_A_DOUBLE).then_some(whole as f64)
            }
            Number::Real(real) => (range.len() <= f64::DIGITS as usize).then_some(real),
        }
    }

    /// A cell as the careful reader has it, if that is sure.
    #[inline(always)]
    fn exact_text(&self, column: usize) -> Option<Cow<'a, [u8]>> {
        let text = self.text(column);
        (text.is_ascii() || is_kept_as_it_is(&text)).then_some(text)
    }

    /// A cell as the careful reader has it, provided that it is ASCII.
    #[inline(always)]
    fn text(&self, column: usize) -> Cow<'a, [u8]> {
        let range = self.cells.ranges[column].clone();
        match &self.json.text[range.clone()] {
            [b'"', inner @ .., _] if self.has_escapes && inner.contains(&b'\\') => {
                trimmed(self.json.unquoted(range).as_bytes()).to_vec().into()
            }
            [b'"', inner @ .., _] => trimmed(inner).into(),
            [b'n', ..] => Cow::default(),
            other => other.into(),
        }
    }
}

/// Whether text is UTF-8 that has no padding around it, nor any full-width digit to be narrowed.
fn is_kept_as_it_is(text: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(text) else { return false };
    let is_visible = |c: char| c.is_alphanumeric() || c.is_ascii_graphic();
    text.starts_with(is_visible)
        && text.ends_with(is_visible)
        && !text.contains(|c| ('０'..='９').contains(&c))
}

/// Takes off what a row takes off its cells, as far as that is ASCII.
#[inline(always)]
fn trimmed(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t'..=b'\r' | 0x1a, rest @ ..] = text {
        text = rest;
    }
    while let [rest @ .., b' ' | b'\t'..=b'\r' | 0x1a] = text {
        text = rest;
    }
    text
}
